import { CONTACT_RANGE, vec3 } from '@bitphys/core/backend'
import type { WorldPart } from '../body.js'
import { type Heap, load, store } from '../heap.js'
import {
  ARRAY_SIZE,
  BOX_CORE,
  HULL_POINTS,
  OBJECT_ORIGIN,
  OBJECT_SHAPE,
  SHAPE_MARGIN,
  VECTOR_WORDS,
} from '../layout.js'
import { pointToLocal, pointToWorld } from '../pose.js'
import { BODY_ORIGIN } from '../records.js'
import { copyToObject, createObject } from './collision-objects.js'
import { clipFace, inward } from './patch.js'
import type { Face } from './support.js'

/** A shape is clipped if it reaches this many times as far as the part. */
const LARGE = 16
/** What is kept reaches this many of the part's radii from its centre, so that no new side is the nearest way out. */
const KEPT_RADII = 3
/** A triangle gains a corner from each side of a cube at most. */
const MAX_CORNERS = 9

const center = vec3()
const wall = vec3()

/**
 * Clips a large box or triangle to the region near a small part, before Bullet tests the two. Bullet searches for the nearest
 * points in single precision, and on an edge tens of metres long it ends centimetres from them, or finds nothing.
 */
export class ClippedShapes {
  private readonly box: number
  private readonly polygon: number
  private readonly polygonObject: number

  constructor(private readonly heap: Heap) {
    const zero = heap.allocate(VECTOR_WORDS)
    const box = heap.call('btBoxShape_btBoxShape_1', zero)
    const polygon = heap.call('btConvexHullShape_btConvexHullShape_0')
    heap.call('btCollisionShape_setMargin_1', polygon, 0)
    for (let index = 0; index < MAX_CORNERS; index++) heap.call('btConvexHullShape_addPoint_2', polygon, zero, 1)
    this.box = box >> 2
    this.polygon = polygon >> 2
    this.polygonObject = createObject(heap, polygon)
  }

  /** Gives `object` the shape and pose of `other`, clipped to the region near `part` if it is a large box. */
  forPart(object: number, other: WorldPart, part: WorldPart): number {
    copyToObject(this.heap, object, other)
    if (other.type !== 'box' || other.outerRadius < LARGE * part.outerRadius) return object
    const { floats, ints } = this.heap
    const skin = floats[(other.shape >> 2) + SHAPE_MARGIN]
    const reach = KEPT_RADII * part.outerRadius + CONTACT_RANGE + skin
    pointToLocal(center, floats, other.at, load(center, floats, part.at + BODY_ORIGIN))
    for (let axis = 0; axis < 3; axis++) {
      const core = other.bounds[3 + axis] - skin
      const low = Math.min(Math.max(center[axis] - reach, -core), core)
      const high = Math.max(Math.min(center[axis] + reach, core), -core)
      center[axis] = (low + high) / 2
      floats[this.box + BOX_CORE + axis] = (high - low) / 2
    }
    floats[this.box + SHAPE_MARGIN] = skin
    ints[object + OBJECT_SHAPE] = this.box << 2
    store(floats, object + OBJECT_ORIGIN, pointToWorld(center, floats, other.at, center))
    return object
  }

  isLarge({ corners }: Face, part: WorldPart): boolean {
    const reach = LARGE * part.outerRadius
    for (let axis = 0; axis < 3; axis++) {
      const first = corners[0][axis]
      if (Math.abs(corners[1][axis] - first) > reach || Math.abs(corners[2][axis] - first) > reach) return true
    }
    return false
  }

  /** The object to test `part` against in place of a triangle in world space, or 0 if none of it is near. */
  forTriangle(triangle: Face, part: WorldPart): number {
    const { heap, polygon } = this
    const { floats, ints } = heap
    const reach = KEPT_RADII * part.outerRadius + CONTACT_RANGE
    load(center, floats, part.at + BODY_ORIGIN)
    let kept = triangle
    for (let side = 0; side < 6; side++) {
      for (let axis = 0; axis < 3; axis++) {
        inward[axis] = axis === side % 3 ? (side < 3 ? 1 : -1) : 0
        wall[axis] = center[axis] - inward[axis] * reach
      }
      kept = clipFace(kept, wall)
    }
    if (kept.count === 0) return 0
    const count = Math.min(kept.count, MAX_CORNERS)
    const points = heap.itemsOf(polygon + HULL_POINTS)
    // Bullet turns a normal to point away from the middle of the shape's bounds, which here stay at its origin.
    for (let axis = 0; axis < 3; axis++) {
      center[axis] = 0
      for (let index = 0; index < count; index++) center[axis] += kept.corners[index][axis] / count
      for (let index = 0; index < count; index++) {
        floats[points + index * VECTOR_WORDS + axis] = kept.corners[index][axis] - center[axis]
      }
    }
    ints[polygon + HULL_POINTS + ARRAY_SIZE] = count
    store(floats, this.polygonObject + OBJECT_ORIGIN, center)
    return this.polygonObject
  }
}
