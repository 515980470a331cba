import { math, type Vec3 } from '../../api/index.js'

// A vector's rise is its part along a character's `up`, and its level part is the rest.

const { dot, normalize, setVector } = math

/** A unit vector with less of a level part than this has none but rounding. */
const PLUMB = 1e-6

/** Sets `out` to the level part of `vector`. */
export function flatten(out: Vec3, vector: Vec3, up: Vec3): Vec3 {
  const rise = dot(vector, up)
  out[0] = vector[0] - up[0] * rise
  out[1] = vector[1] - up[1] * rise
  out[2] = vector[2] - up[2] * rise
  return out
}

/** Replaces the rise of `vector`. */
export function setRise(vector: Vec3, up: Vec3, rise: number): Vec3 {
  const old = dot(vector, up)
  vector[0] = vector[0] - up[0] * old + up[0] * rise
  vector[1] = vector[1] - up[1] * old + up[1] * rise
  vector[2] = vector[2] - up[2] * old + up[2] * rise
  return vector
}

/** Scales a part of a unit vector to unit length, or to zero if it is only rounding. Returns the length that it had. */
export function normalizePart(part: Vec3): number {
  const size = normalize(part)
  if (size > PLUMB) return size
  setVector(part, 0, 0, 0)
  return 0
}

/** How much a plane rises along a level `move`. */
export function riseOf(normal: Vec3, move: Vec3, up: Vec3): number {
  return -dot(normal, move) / dot(normal, up)
}
