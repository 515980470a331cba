import type { SceneGltfMesh, SceneNode } from '@bitphys/core'
import { Matrix4, type Object3D, Quaternion, Vector3 } from 'three'
import { cloneNodes, type GltfMatch, type LoadedGltf } from './match-gltf.js'

/** A node of the scene that a glTF is to draw. */
interface Wanted {
  node: number
  name: string
  /** In the glTF that was imported. */
  index: number
  /** Its world matrix there, if the scene has recorded it. */
  matrix: Matrix4 | undefined
}

/** Matrices whose elements differ by less than this share differ by rounding. */
const ROUNDING = 1e-5

/** The loader gives an unnamed node the name of its mesh, but not in `userData`. */
function nameOf({ userData }: Object3D): string {
  return typeof userData.name === 'string' ? userData.name : ''
}

function matrixOf({ position = [0, 0, 0], rotation = [0, 0, 0, 1], scale = [1, 1, 1] }: SceneGltfMesh['pose'] = {}) {
  const turn = new Quaternion().fromArray(Array.from(rotation)).normalize()
  return new Matrix4().compose(new Vector3().fromArray(position), turn, new Vector3().fromArray(scale))
}

function isAt({ matrixWorld }: Object3D, { elements }: Matrix4): boolean {
  return matrixWorld.elements.every((value, at) => {
    const column = at - (at % 4)
    const size = Math.max(...elements.slice(column, column + 4).map(Math.abs))
    return Math.abs(value - elements[at]) <= ROUNDING * size
  })
}

function groupBy<T>(items: Iterable<T>, keyOf: (item: T) => string): Map<string, T[]> {
  const groups = new Map<string, T[]>()
  for (const item of items) {
    const key = keyOf(item)
    if (!groups.get(key)?.push(item)) groups.set(key, [item])
  }
  return groups
}

/**
 * For a scene that was imported from this glTF, or from the one that an optimiser made it of. Optimisers renumber nodes,
 * move their meshes to children, and put the scale of quantised positions into their transforms.
 */
export function matchImported(gltf: LoadedGltf, nodes: readonly SceneNode[]): GltfMatch {
  const { root, indices } = cloneNodes(gltf)
  new Matrix4().decompose(root.position, root.quaternion, root.scale)
  root.updateMatrixWorld(true)
  const free = new Set<Object3D>()
  root.traverse((object) => indices.has(object) && free.add(object))
  const byIndex = new Map(Array.from(indices, ([object, index]) => [index, object]))
  const wanted = new Set<Wanted>()
  for (const [node, { name = '', mesh }] of nodes.entries()) {
    if (mesh?.type === 'gltf') wanted.add({ node, name, index: mesh.node, matrix: mesh.pose && matrixOf(mesh.pose) })
  }

  const match: GltfMatch = { root, objects: new Map(), offsets: new Map(), strays: [] }
  function pair(each: Wanted, object: Object3D | undefined): void {
    if (!object || !free.delete(object)) return
    wanted.delete(each)
    const { node, matrix } = each
    match.objects.set(node, object)
    if (matrix && !isAt(object, matrix)) match.offsets.set(node, matrix.clone().invert().multiply(object.matrixWorld))
  }

  /** Pairs those that have one key, in order, where both sides have as many. */
  function pairBy(keyOf: (name: string, matrix: Matrix4 | undefined) => string): void {
    const candidates = groupBy(free, (object) => keyOf(nameOf(object), object.matrixWorld))
    for (const [key, group] of groupBy(wanted, ({ name, matrix }) => keyOf(name, matrix))) {
      const objects = candidates.get(key)
      if (objects?.length === group.length) for (const [at, each] of group.entries()) pair(each, objects[at])
    }
  }

  const isNumberedAlike = [...wanted].every(({ name, index, matrix }) => {
    const object = byIndex.get(index)
    return object && (!matrix || nameOf(object) === name || isAt(object, matrix))
  })
  if (!isNumberedAlike) {
    const placeOf = (matrix?: Matrix4) => matrix?.elements.slice(12, 15).map((metres) => Math.round(1000 * metres))
    pairBy((name, matrix) => `${placeOf(matrix)} ${name}`)
    pairBy((name) => name)
  }
  // Without a pose, nothing speaks against the number.
  for (const each of wanted) if (isNumberedAlike || !each.matrix) pair(each, byIndex.get(each.index))
  return match
}
