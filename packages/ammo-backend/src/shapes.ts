import {
  type Archive,
  addScaled,
  type ConvexGeometry,
  clampLength,
  dot,
  type Geometry,
  type HeightfieldData,
  type HullGeometry,
  isSurface,
  type MeshData,
  readVector,
  type SurfaceGeometry,
  type Vec3,
  vec3,
} from '@bitphys/core/backend'
import { type Heap, store } from './heap.js'
import {
  MESH_INDICES,
  MESH_SHAPE_TREE,
  MESH_TRIANGLE_COUNT,
  MESH_VERTEX_COUNT,
  MESH_VERTICES,
  SHAPE_MARGIN,
  TREE_ARRAYS,
  VECTOR_WORDS,
} from './layout.js'

/**
 * Metres. Bullet collides a shrunken core with a round skin, and is fast while only the skins overlap. The skin lies
 * inside the true surface, and the points of a contact come from the true faces, so it rounds nothing that rests.
 */
export const MAX_SKIN = 0.004
export const MAX_SKIN_SHARE = 0.2
/** In skins: the core of a needle's tip would otherwise lie far behind it. */
const MAX_CORNER_SHIFT = 3
const CORNER_PASSES = 8

/** The compressed tree has this many bits for a triangle's index. */
const MAX_COMPRESSED_TRIANGLES = 2 ** 21
/** A tree has two nodes for each triangle, and is built from a list as large again. */
const TREE_WORDS_PER_TRIANGLE = { compressed: 16, plain: 64 }
const UP_AXIS = 1
const FLOAT_HEIGHTS = 0

/** What the scales of one mesh or heightfield share. */
interface Shared {
  readonly users: number
  /** The mesh's tree, or the heights. */
  readonly address: number
  destroy(): void
}

/** The corners of a hull whose faces have each moved inward by `skin`. */
function shrunkenCorners({ points, faces, planes }: HullGeometry, skin: number): Vec3[] {
  const shifts = Array.from({ length: points.length / 3 }, () => vec3())
  const normal = vec3()
  for (let pass = 0; pass < CORNER_PASSES; pass++) {
    faces.forEach((face, index) => {
      readVector(normal, planes, index * 4)
      for (const corner of face) {
        const shift = shifts[corner]
        addScaled(shift, shift, normal, -Math.max(0, skin + dot(shift, normal)))
      }
    })
  }
  return shifts.map((shift, corner) =>
    addScaled(shift, readVector(normal, points, corner * 3), clampLength(shift, MAX_CORNER_SHIFT * skin), 1),
  )
}

/** Bullet's shape for each geometry. */
export class Shapes {
  private readonly addresses = new Map<Geometry, number>()
  private readonly shared = new Map<MeshData | HeightfieldData, Shared>()
  private readonly argument: number

  constructor(private readonly heap: Heap) {
    this.argument = heap.allocate(VECTOR_WORDS)
  }

  get count(): number {
    return this.addresses.size
  }

  addressOf(geometry: Geometry): number {
    const address = this.addresses.get(geometry)
    if (address === undefined) throw new Error(`A ${geometry.type} was used before createShape or after destroyShape`)
    return address
  }

  create(geometry: Geometry): void {
    this.addresses.set(geometry, isSurface(geometry) ? this.createSurface(geometry) : this.createConvex(geometry))
  }

  destroy(geometry: Geometry): void {
    this.heap.call('btCollisionShape___destroy___0', this.addressOf(geometry))
    this.addresses.delete(geometry)
    if (!isSurface(geometry)) return
    const shared = this.shared.get(geometry.data)
    if (shared && shared.users > 1) this.shared.set(geometry.data, { ...shared, users: shared.users - 1 })
    else {
      shared?.destroy()
      this.shared.delete(geometry.data)
    }
  }

  serialize(archive: Archive): void {
    archive.map(this.addresses)
    archive.map(this.shared)
  }

  private vector(value: Vec3): number {
    store(this.heap.floats, this.argument >> 2, value)
    return this.argument
  }

  private createConvex(geometry: ConvexGeometry): number {
    const { heap } = this
    const skin = Math.min(MAX_SKIN, MAX_SKIN_SHARE * geometry.innerRadius)
    const withSkin = (shape: number) => {
      heap.call('btCollisionShape_setMargin_1', shape, skin)
      return shape
    }
    switch (geometry.type) {
      case 'sphere':
        return heap.call('btSphereShape_btSphereShape_1', geometry.radius)
      case 'box':
        return withSkin(heap.call('btBoxShape_btBoxShape_1', this.vector(geometry.halfExtents)))
      case 'cylinder': {
        const halfExtents = this.vector([geometry.radius, geometry.halfHeight, geometry.radius])
        return withSkin(heap.call('btCylinderShape_btCylinderShape_1', halfExtents))
      }
      case 'capsule': {
        const shape = heap.call('btCapsuleShape_btCapsuleShape_2', geometry.radius, 2 * geometry.halfHeight)
        // All skin, around a line. `setMargin` would change the capsule's size as well.
        heap.floats[(shape >> 2) + SHAPE_MARGIN] = geometry.radius
        return shape
      }
      case 'hull': {
        const shape = withSkin(heap.call('btConvexHullShape_btConvexHullShape_0'))
        for (const corner of shrunkenCorners(geometry, skin)) {
          heap.call('btConvexHullShape_addPoint_2', shape, this.vector(corner), 0)
        }
        heap.call('btConvexHullShape_recalcLocalAabb_0', shape)
        return shape
      }
    }
  }

  private createSurface(geometry: SurfaceGeometry): number {
    const { heap } = this
    const shared =
      this.shared.get(geometry.data) ??
      (geometry.type === 'mesh' ? this.shareMesh(geometry.data) : this.shareHeights(geometry.data))
    this.shared.set(geometry.data, { ...shared, users: shared.users + 1 })
    const scale = this.vector(geometry.scale)
    if (geometry.type === 'mesh') {
      return heap.call('btScaledBvhTriangleMeshShape_btScaledBvhTriangleMeshShape_2', shared.address, scale)
    }
    // Bullet puts the origin midway between the least and the greatest height that it is told of.
    const { columns, rows, minHeight, maxHeight } = geometry.data
    const reach = Math.max(Math.abs(minHeight), Math.abs(maxHeight))
    const values = [columns, rows, shared.address, 1, -reach, reach, UP_AXIS, FLOAT_HEIGHTS, 0]
    const shape = heap.call('btHeightfieldTerrainShape_btHeightfieldTerrainShape_9', ...values)
    heap.call('btCollisionShape_setLocalScaling_1', shape, scale)
    return shape
  }

  private shareHeights({ heights }: HeightfieldData): Shared {
    const address = this.heap.allocate(heights.length)
    this.heap.floats.set(heights, address >> 2)
    this.heap.map.freeze(address)
    return { users: 0, address, destroy: () => this.heap.free(address) }
  }

  private shareMesh({ vertices, indices }: MeshData): Shared {
    const { heap } = this
    const triangles = indices.length / 3
    const compressed = triangles < MAX_COMPRESSED_TRIANGLES
    const words = vertices.length + indices.length
    // Bullet does not survive a failed allocation, so find out here whether the tree will fit as well.
    heap.free(heap.allocate(words + triangles * TREE_WORDS_PER_TRIANGLE[compressed ? 'compressed' : 'plain']))
    const buffer = heap.allocate(words)
    heap.floats.set(vertices, buffer >> 2)
    heap.ints.set(indices, (buffer >> 2) + vertices.length)

    // An empty mesh with 32-bit indices and three floats a vertex, pointed at the buffer: far faster than `addTriangle`.
    const mesh = heap.call('btTriangleMesh_btTriangleMesh_2', 1, 0)
    const at = heap.itemsOf(heap.call('btTriangleMesh_getIndexedMeshArray_0', mesh) >> 2)
    heap.ints[at + MESH_TRIANGLE_COUNT] = triangles
    heap.ints[at + MESH_INDICES] = buffer + vertices.byteLength
    heap.ints[at + MESH_VERTEX_COUNT] = vertices.length / 3
    heap.ints[at + MESH_VERTICES] = buffer
    const address = heap.call('btBvhTriangleMeshShape_btBvhTriangleMeshShape_3', mesh, Number(compressed), 1)
    const tree = heap.ints[(address >> 2) + MESH_SHAPE_TREE] >> 2
    const arrays = TREE_ARRAYS.map((array) => heap.itemsOf(tree + array) << 2).filter((items) => items !== 0)
    const blocks = [buffer, ...arrays.map((items) => heap.blockOf(items))]
    for (const block of blocks) heap.map.freeze(block)
    const destroy = () => {
      for (const block of blocks) heap.map.release(block)
      heap.call('btCollisionShape___destroy___0', address)
      heap.call('btTriangleMesh___destroy___0', mesh)
      heap.free(buffer)
    }
    return { users: 0, address, destroy }
  }
}
