// Vectors and planes for the narrow phase. No function here returns a fraction, because V8 allocates one that passes to
// or from a function that it has not inlined.

import { ANY_DOUBLE, cos, type Vec3, vec3 } from '@bitphys/core/backend'

/** The cosine within which Bullet's normal is taken for that of a face. */
export const SAME_NORMAL = 0.9999
/** Metres. What rises no further than this above a plane lies beneath it. */
export const FLUSH = 0.001
/** The cosine within which a triangle bends so gently out of a plane that it has no edge to be caught on. */
export const GENTLE_BEND = cos((12 * Math.PI) / 180)

export function copy(out: Vec3, from: Vec3): Vec3 {
  out[0] = from[0]
  out[1] = from[1]
  out[2] = from[2]
  return out
}

/** `sign` is 1 or -1. */
export function signed(out: Vec3, from: Vec3, sign: number): Vec3 {
  out[0] = sign * from[0]
  out[1] = sign * from[1]
  out[2] = sign * from[2]
  return out
}

/** Whether the cosine between two unit vectors is above a constant. */
export function areAlike(a: Vec3, b: Vec3, cosine: number): boolean {
  return a[0] * b[0] + a[1] * b[1] + a[2] * b[2] > cosine
}

export class Plane {
  readonly normal = vec3()
  /** How far along the normal it lies. */
  level = ANY_DOUBLE

  moveTo(point: Vec3): void {
    const { normal } = this
    this.level = normal[0] * point[0] + normal[1] * point[1] + normal[2] * point[2]
  }

  covers(point: Vec3): boolean {
    const { normal } = this
    return normal[0] * point[0] + normal[1] * point[1] + normal[2] * point[2] <= this.level + FLUSH
  }
}
