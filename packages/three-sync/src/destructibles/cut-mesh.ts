import { check, PhysicsError } from '@bitphys/core'
import { DestructibleMesh, FractureOptions } from '@dgreenheck/three-pinata'
import { BufferAttribute, type BufferGeometry, Group, type Material, Mesh } from 'three'
import type { ThreeSync } from '../sync/three-sync.js'
import { type BuiltDestructible, type DestructibleOptions, destructibleFromObject } from './destructible-from-object.js'

/** How a mesh is cut into pieces. */
export interface CutOptions {
  /** How many pieces, from 2 to 1,000. A hollow or concave mesh may fall into a few more or fewer. */
  count: number
  /** The same seed gives the same pieces. Default 1. */
  seed?: number
  /** For the cut faces. Default: the mesh's material. */
  innerMaterial?: Material
}

const MAX_PIECES = 1000

function refuseMesh(mesh: Mesh, why: string, cause?: unknown): never {
  const message = `cutMesh: the mesh '${mesh.name}' ${why}`
  throw new PhysicsError('invalid-shape', message, { field: 'cutMesh.mesh', value: mesh, cause })
}

/** A copy as three-pinata needs it: with plain arrays, normals and texture coordinates, and one material. */
function prepare(mesh: Mesh): BufferGeometry {
  const geometry = mesh.geometry.clone()
  const count = geometry.getAttribute('position')?.count ?? 0
  if (count === 0) refuseMesh(mesh, 'has no triangles')
  geometry.clearGroups()
  if (!geometry.hasAttribute('normal')) geometry.computeVertexNormals()
  for (const [name, size] of Object.entries({ position: 3, normal: 3, uv: 2 })) {
    const source = geometry.hasAttribute(name) ? geometry.getAttribute(name) : undefined
    const values = new Float32Array(count * size).map(
      (_, at) => source?.getComponent(Math.floor(at / size), at % size) ?? 0,
    )
    geometry.setAttribute(name, new BufferAttribute(values, size))
  }
  return geometry
}

/**
 * Cuts a closed mesh into Voronoi cells. Returns a group of meshes that looks like `mesh` when it has the same parent. Its
 * clones share their geometry, so cut once for all copies of a thing.
 */
export function cutMesh(mesh: Mesh, options: CutOptions): Group {
  if (typeof mesh !== 'object' || mesh === null || !('isMesh' in mesh))
    check.refuse('cutMesh.mesh', 'a three.js Mesh', mesh)
  const fragmentCount = check.wholeNumber(2, MAX_PIECES)(options?.count, 'cutMesh.count')
  const seed = check.finite(options.seed ?? 1, 'cutMesh.seed')
  const outer = Array.isArray(mesh.material) ? mesh.material[0] : mesh.material
  const materials = [outer, options.innerMaterial ?? outer]
  const source = new DestructibleMesh(prepare(mesh), ...materials)
  let fragments: Mesh[]
  try {
    fragments = source.fracture(
      new FractureOptions({ fractureMethod: 'voronoi', fragmentCount, seed, voronoiOptions: { mode: '3D' } }),
    )
  } catch (cause) {
    refuseMesh(mesh, 'could not be cut: it must be closed', cause)
  }

  const group = new Group()
  group.name = `${mesh.name} pieces`
  if (mesh.matrixAutoUpdate) mesh.updateMatrix()
  group.matrix.copy(mesh.matrix).decompose(group.position, group.quaternion, group.scale)
  group.matrixAutoUpdate = mesh.matrixAutoUpdate
  for (const { geometry, position } of fragments) {
    const piece = new Mesh(geometry, materials)
    piece.position.copy(position)
    piece.castShadow = mesh.castShadow
    piece.receiveShadow = mesh.receiveShadow
    group.add(piece)
  }
  if (group.children.length === 0) refuseMesh(mesh, 'could not be cut: it must be closed')
  return group
}

/** Cuts a mesh that stands in the scene, and makes a destructible that shows it until the break and the pieces after. */
export function destructibleFromMesh(
  view: ThreeSync,
  mesh: Mesh,
  options: CutOptions & Omit<DestructibleOptions, 'whole'>,
): BuiltDestructible {
  const group = cutMesh(mesh, options)
  const { count: _count, seed: _seed, innerMaterial: _innerMaterial, ...rest } = options
  if (!mesh.parent) check.refuse('destructibleFromMesh.mesh', 'in a scene, which its pieces are added to', mesh.name)
  mesh.parent.add(group)
  try {
    return destructibleFromObject(view, group, { ...rest, whole: mesh })
  } catch (thrown) {
    group.removeFromParent()
    throw thrown
  }
}
