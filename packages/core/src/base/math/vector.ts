import type { Numbers, Vec3, Vec3Like } from './types.js'

// Every function here may be given the same array as input and as `out`. They store into it themselves, because
// numbers that are passed to a function which is not inlined become garbage.

/** A new zero vector whose elements are stored as doubles, which keeps the functions that take it monomorphic. */
export function vec3(x = 0, y = 0, z = 0): Vec3 {
  const vector: Vec3 = [0.5, 0.5, 0.5]
  return setVector(vector, x, y, z)
}

/** Sets all three numbers. */
export function setVector(out: Vec3, x: number, y: number, z: number): Vec3 {
  out[0] = x
  out[1] = y
  out[2] = z
  return out
}

/** Copies three numbers of an array, from `at` on. */
export function readVector(out: Vec3, from: ArrayLike<number>, at = 0): Vec3 {
  const x = from[at]
  const y = from[at + 1]
  const z = from[at + 2]
  out[0] = x
  out[1] = y
  out[2] = z
  return out
}

/** Copies a vector into a flat array, from `at` on. */
export function writeVector(to: Numbers, at: number, vector: Vec3Like): void {
  to[at] = vector[0]
  to[at + 1] = vector[1]
  to[at + 2] = vector[2]
}

/** `a + b`. */
export function add(out: Vec3, a: Vec3Like, b: Vec3Like): Vec3 {
  const x = a[0] + b[0]
  const y = a[1] + b[1]
  const z = a[2] + b[2]
  out[0] = x
  out[1] = y
  out[2] = z
  return out
}

/** `a − b`. */
export function subtract(out: Vec3, a: Vec3Like, b: Vec3Like): Vec3 {
  const x = a[0] - b[0]
  const y = a[1] - b[1]
  const z = a[2] - b[2]
  out[0] = x
  out[1] = y
  out[2] = z
  return out
}

/** `a × factor`. */
export function scale(out: Vec3, a: Vec3Like, factor: number): Vec3 {
  const x = a[0] * factor
  const y = a[1] * factor
  const z = a[2] * factor
  out[0] = x
  out[1] = y
  out[2] = z
  return out
}

/** `a + b × factor`. */
export function addScaled(out: Vec3, a: Vec3Like, b: Vec3Like, factor: number): Vec3 {
  const x = a[0] + b[0] * factor
  const y = a[1] + b[1] * factor
  const z = a[2] + b[2] * factor
  out[0] = x
  out[1] = y
  out[2] = z
  return out
}

/** The product per axis. */
export function multiply(out: Vec3, a: Vec3Like, b: Vec3Like): Vec3 {
  const x = a[0] * b[0]
  const y = a[1] * b[1]
  const z = a[2] * b[2]
  out[0] = x
  out[1] = y
  out[2] = z
  return out
}

/** The dot product. */
export function dot(a: Vec3Like, b: Vec3Like): number {
  return a[0] * b[0] + a[1] * b[1] + a[2] * b[2]
}

/** The right-handed cross product. */
export function cross(out: Vec3, a: Vec3Like, b: Vec3Like): Vec3 {
  const x = a[1] * b[2] - a[2] * b[1]
  const y = a[2] * b[0] - a[0] * b[2]
  const z = a[0] * b[1] - a[1] * b[0]
  out[0] = x
  out[1] = y
  out[2] = z
  return out
}

/** The Euclidean length. */
export function length(a: Vec3Like): number {
  return Math.sqrt(dot(a, a))
}

/** Scales `vector` to unit length, unless it is zero, and returns the length that it had. */
export function normalize(vector: Vec3): number {
  const size = length(vector)
  if (size > 0) scale(vector, vector, 1 / size)
  return size
}

/** As `normalize`, for hot loops: V8 allocates for a fraction that a call returns. Returns false if it is zero. */
export function toUnit(vector: Vec3): boolean {
  const size = Math.sqrt(vector[0] * vector[0] + vector[1] * vector[1] + vector[2] * vector[2])
  for (let axis = 0; size > 0 && axis < 3; axis++) vector[axis] *= 1 / size
  return size > 0
}

/** Shortens `vector` to `limit` if it is longer. */
export function clampLength(vector: Vec3, limit: number): Vec3 {
  const size = length(vector)
  return size > limit ? scale(vector, vector, limit / size) : vector
}
