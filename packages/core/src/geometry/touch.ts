import type { Vec3 } from '../base/math/types.js'
import { readVector, vec3 } from '../base/math/vector.js'

export { MIN_CLOSING, TOUCH_DEPTH, TOUCH_GAP } from '../kernel/tolerances.js'

/** Where a shape A meets, or is nearest to, a shape B. */
export interface Touch {
  /** Metres: the gap, negative in an overlap, or for a cast the travel. */
  distance: number
  /** On B's surface. */
  point: Vec3
  /** Unit length, from B toward A. */
  normal: Vec3
}

export function createTouch(): Touch {
  return { distance: Infinity, point: vec3(), normal: vec3() }
}

export function copyTouch(out: Touch, from: Touch): void {
  out.distance = from.distance
  readVector(out.point, from.point)
  readVector(out.normal, from.normal)
}
