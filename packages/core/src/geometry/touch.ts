import type { Vec3 } from '../base/math/types.js'
import { readVector, vec3 } from '../base/math/vector.js'

/** Metres. Surfaces this close touch. */
export const TOUCH_GAP = 0.001

/** Where a shape A meets, or is nearest to, a shape B. */
export interface Touch {
  /** Metres: the gap, negative in an overlap, or for a cast the travel. */
  distance: number
  /** On B's surface. */
  point: Vec3
  /** Unit length, from B toward A. */
  normal: Vec3
}

/** Metres. Shapes that overlap by no more than this merely touch. */
export const TOUCH_DEPTH = 1e-5

/** A cast that closes in on a surface by less than this for each metre of travel runs along it. */
export const MIN_CLOSING = 1e-6

export function createTouch(): Touch {
  return { distance: Infinity, point: vec3(), normal: vec3() }
}

export function copyTouch(out: Touch, from: Touch): void {
  out.distance = from.distance
  readVector(out.point, from.point)
  readVector(out.normal, from.normal)
}
