import { ANY_DOUBLE } from '../../base/math/double.js'
import type { Vec3Like } from '../../base/math/types.js'

/** Stands in for 1 / 0, and unlike infinity gives zero when multiplied by zero. */
const HUGE = 1e200
/** Metres. Keeps a path that runs exactly along a side of a box inside it. */
const SKIN = 1e-9

/** A box that moves along a line, to be tested against many boxes that stand still. */
export class SweptBox {
  /** For each axis: the origin plus the half size, the origin less it, and one over the direction. */
  private readonly values = new Float64Array(9)
  /** How far it travels. */
  reach = ANY_DOUBLE
  /** The distance at which it enters the box, after `enters` has returned true. */
  entry = ANY_DOUBLE

  set(origin: Vec3Like, direction: Vec3Like, reach: number, extents: Vec3Like): this {
    for (let axis = 0; axis < 3; axis++) {
      this.values[3 * axis] = origin[axis] + extents[axis] + SKIN
      this.values[3 * axis + 1] = origin[axis] - extents[axis] - SKIN
      this.values[3 * axis + 2] = Math.max(-HUGE, Math.min(HUGE, 1 / direction[axis]))
    }
    // A finite reach also turns away boxes beside a path that is parallel to an axis.
    this.reach = Math.min(reach, Math.sqrt(HUGE))
    return this
  }

  /** Whether it meets the box at `boxes[at]` within its reach. */
  enters(boxes: Float64Array | Float32Array, at: number): boolean {
    const { values } = this
    let near = 0
    let far = this.reach
    for (let axis = 0; axis < 3; axis++) {
      const inverse = values[3 * axis + 2]
      const low = (boxes[at + axis] - values[3 * axis]) * inverse
      const high = (boxes[at + axis + 3] - values[3 * axis + 1]) * inverse
      const first = inverse < 0 ? high : low
      const last = inverse < 0 ? low : high
      if (first > near) near = first
      if (last < far) far = last
    }
    this.entry = near
    return near <= far
  }
}

/** Whether `bounds` meets the box at `boxes[at]`. Touching counts. */
export function boundsMeet(bounds: Float64Array, boxes: Float64Array | Float32Array, at: number): boolean {
  return (
    boxes[at] <= bounds[3] &&
    boxes[at + 3] >= bounds[0] &&
    boxes[at + 2] <= bounds[5] &&
    boxes[at + 5] >= bounds[2] &&
    boxes[at + 1] <= bounds[4] &&
    boxes[at + 4] >= bounds[1]
  )
}
