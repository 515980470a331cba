import {
  type Archive,
  addScaled,
  type ConvexGeometry,
  clampLength,
  dot,
  type Geometry,
  type HullGeometry,
  isSurface,
  readVector,
  type Vec3,
  vec3,
} from '@bitphys/core/backend'
import { type Heap, store } from './heap.js'
import { SHAPE_MARGIN, VECTOR_WORDS } from './layout.js'

/**
 * Metres. Bullet collides a shrunken core with a round skin, and is fast while only the skins overlap. The skin lies
 * inside the true surface, and the points of a contact come from the true faces, so it rounds nothing that rests.
 */
export const MAX_SKIN = 0.004
export const MAX_SKIN_SHARE = 0.2
/** In skins: the core of a needle's tip would otherwise lie far behind it. */
const MAX_CORNER_SHIFT = 3
const CORNER_PASSES = 8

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

/** Bullet's shape for each geometry. A surface has none, as Bullet is given one of its triangles at a time. */
export class Shapes {
  private readonly addresses = new Map<Geometry, number>()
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
    this.addresses.set(geometry, isSurface(geometry) ? 0 : this.createConvex(geometry))
  }

  destroy(geometry: Geometry): void {
    if (!isSurface(geometry)) this.heap.call('btCollisionShape___destroy___0', this.addressOf(geometry))
    this.addresses.delete(geometry)
  }

  serialize(archive: Archive): void {
    archive.map(this.addresses)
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
}
