import { check, type TransformSettings } from '../api/index.js'
import { isUsable } from '../base/checks.js'
import { MAX_TRIANGLES, MAX_VERTICES } from '../geometry/shapes/limits.js'
import { checkScale } from '../state/hierarchy/transforms.js'
import type { SceneGeometry, SceneGltfMesh, SceneInlineMesh, SceneMesh } from './format.js'
import { checkRecord, checkText, indexBelow, listUpTo } from './json.js'

/** A `SceneMesh` outside a file: an inline mesh holds its geometry itself, not an index. */
export type NodeMesh = Exclude<SceneMesh, SceneInlineMesh> | (Omit<SceneInlineMesh, 'geometry'> & NodeTriangles)

/** A `NodeMesh` as the game may give it, with three.js vectors and quaternions. */
export type NodeMeshInput<Mesh = NodeMesh> = Mesh extends SceneGltfMesh
  ? Omit<Mesh, 'pose'> & { pose?: TransformSettings }
  : Omit<Mesh, keyof TransformSettings> & TransformSettings

interface NodeTriangles {
  geometry: SceneGeometry
}

/** A cache of checked, frozen geometries, so that one that many meshes share is checked and copied once. */
const checkedGeometries = /* @__PURE__ */ new WeakMap<object, SceneGeometry>()

function numbersUpTo(limit: number): check.Check<number[]> {
  return (value, field) =>
    Array.from(listUpTo(limit)(value, field), (item, at) =>
      isUsable(item) ? item : check.finite(item, `${field}[${at}]`),
    )
}

export const checkGeometry: check.Check<SceneGeometry> = (value, field) => {
  const known = checkedGeometries.get(checkRecord(value, field))
  if (known) return known
  const perVertex = numbersUpTo(3 * MAX_VERTICES)
  const checks = { vertices: perVertex, indices: numbersUpTo(3 * MAX_TRIANGLES), normals: perVertex, uvs: perVertex }
  const given = check.settings<SceneGeometry>(checks)(value, field)
  const vertices = check.required(given.vertices, `${field}.vertices`)
  const indices = check.required(given.indices, `${field}.indices`)
  const count = Math.floor(vertices.length / 3)
  const lengths = { vertices: 3 * count, indices: indices.length - (indices.length % 3), normals: 3 * count }
  for (const key of ['vertices', 'indices', 'normals', 'uvs'] as const) {
    const list = Object.freeze(given[key])
    if (!list || list.length === (key === 'uvs' ? 2 * count : lengths[key])) continue
    const wanted = `${key === 'uvs' ? 'two' : 'three'} numbers for each ${key === 'indices' ? 'triangle' : 'vertex'}`
    check.refuse(`${field}.${key}`, wanted, list)
  }
  const bad = indices.findIndex((index) => !Number.isInteger(index) || index < 0 || index >= count)
  if (bad >= 0) indexBelow(count, 'a vertex')(indices[bad], `${field}.indices[${bad}]`)
  const geometry = Object.freeze({ ...given, vertices, indices })
  checkedGeometries.set(geometry, geometry)
  return geometry
}

const checkColor: check.Check<number[]> = (value, field) =>
  check.listOf(check.between(0, 1))(check.vector(value, field), field)

/** Returns the check of a mesh whose `geometry` is whatever `geometryOf` takes. */
export function checkMeshWith(geometryOf: check.Check<SceneGeometry>): check.Check<NodeMesh> {
  const type = check.oneOf(['primitive', 'inline', 'collider', 'model', 'gltf'])
  const primitive = check.oneOf(['cube', 'sphere', 'capsule', 'cylinder', 'plane', 'quad'])
  const placement = { position: check.vector, rotation: check.rotation, scale: checkScale }
  const look = { type, ...placement, color: checkColor, visible: check.boolean }
  const checkPrimitive = check.settings({ ...look, primitive })
  const checkInline = check.settings({ ...look, geometry: geometryOf })
  const checkModel = check.settings({ ...look, file: check.name, name: checkText, id: checkText })
  const pose = check.settings(placement)
  const checkGltf = check.settings({ type, node: check.wholeNumber(0, 2 ** 31), pose, visible: check.boolean })

  return (value, field) => {
    const mesh = checkRecord(value, field)
    switch (type(mesh.type, `${field}.type`)) {
      case 'primitive': {
        const given = checkPrimitive(mesh, field)
        return { ...given, type: 'primitive', primitive: primitive(mesh.primitive, `${field}.primitive`) }
      }
      case 'inline':
        return { ...checkInline(mesh, field), type: 'inline', geometry: geometryOf(mesh.geometry, `${field}.geometry`) }
      case 'collider':
        return { ...check.settings(look)(mesh, field), type: 'collider' }
      case 'model':
        return { ...checkModel(mesh, field), type: 'model', file: check.name(mesh.file, `${field}.file`) }
      case 'gltf':
        return { ...checkGltf(mesh, field), type: 'gltf', node: check.nonNegative(mesh.node, `${field}.node`) }
    }
  }
}
