// The pose of a Bullet object, in place in the heap. `at` is the object, and any `out` may also be the input.

import type { Quat, Vec3 } from '@bitphys/core/backend'
import { BODY_BASIS, BODY_ORIGIN, VECTOR_WORDS } from './layout.js'

const X = BODY_BASIS
const Y = BODY_BASIS + VECTOR_WORDS
const Z = BODY_BASIS + 2 * VECTOR_WORDS
const ORIGIN = BODY_ORIGIN

export function directionToWorld(out: Vec3, floats: Float32Array, at: number, direction: Vec3): Vec3 {
  const x = direction[0]
  const y = direction[1]
  const z = direction[2]
  out[0] = floats[at + X] * x + floats[at + X + 1] * y + floats[at + X + 2] * z
  out[1] = floats[at + Y] * x + floats[at + Y + 1] * y + floats[at + Y + 2] * z
  out[2] = floats[at + Z] * x + floats[at + Z + 1] * y + floats[at + Z + 2] * z
  return out
}

export function directionToLocal(out: Vec3, floats: Float32Array, at: number, direction: Vec3): Vec3 {
  const x = direction[0]
  const y = direction[1]
  const z = direction[2]
  out[0] = floats[at + X] * x + floats[at + Y] * y + floats[at + Z] * z
  out[1] = floats[at + X + 1] * x + floats[at + Y + 1] * y + floats[at + Z + 1] * z
  out[2] = floats[at + X + 2] * x + floats[at + Y + 2] * y + floats[at + Z + 2] * z
  return out
}

export function pointToWorld(out: Vec3, floats: Float32Array, at: number, point: Vec3): Vec3 {
  directionToWorld(out, floats, at, point)
  out[0] += floats[at + ORIGIN]
  out[1] += floats[at + ORIGIN + 1]
  out[2] += floats[at + ORIGIN + 2]
  return out
}

export function pointToLocal(out: Vec3, floats: Float32Array, at: number, point: Vec3): Vec3 {
  out[0] = point[0] - floats[at + ORIGIN]
  out[1] = point[1] - floats[at + ORIGIN + 1]
  out[2] = point[2] - floats[at + ORIGIN + 2]
  return directionToLocal(out, floats, at, out)
}

export function writeRotation(floats: Float32Array, at: number, rotation: Quat): void {
  const x = rotation[0]
  const y = rotation[1]
  const z = rotation[2]
  const w = rotation[3]
  floats[at + X] = 1 - 2 * (y * y + z * z)
  floats[at + X + 1] = 2 * (x * y - z * w)
  floats[at + X + 2] = 2 * (x * z + y * w)
  floats[at + Y] = 2 * (x * y + z * w)
  floats[at + Y + 1] = 1 - 2 * (x * x + z * z)
  floats[at + Y + 2] = 2 * (y * z - x * w)
  floats[at + Z] = 2 * (x * z - y * w)
  floats[at + Z + 1] = 2 * (y * z + x * w)
  floats[at + Z + 2] = 1 - 2 * (x * x + y * y)
}

/**
 * Brings `rotation` up to date with a basis that has turned by less than half a turn since. The basis gives the
 * matrix 4·q·qᵀ, and its product with the old rotation is a multiple of the new one, with the same sign.
 */
export function followRotation(rotation: Quat, floats: Float32Array, at: number): void {
  const xx = floats[at + X]
  const yy = floats[at + Y + 1]
  const zz = floats[at + Z + 2]
  const xy = floats[at + X + 1] + floats[at + Y]
  const xz = floats[at + X + 2] + floats[at + Z]
  const yz = floats[at + Y + 2] + floats[at + Z + 1]
  const xw = floats[at + Z + 1] - floats[at + Y + 2]
  const yw = floats[at + X + 2] - floats[at + Z]
  const zw = floats[at + Y] - floats[at + X + 1]
  const x = (1 + xx - yy - zz) * rotation[0] + xy * rotation[1] + xz * rotation[2] + xw * rotation[3]
  const y = xy * rotation[0] + (1 - xx + yy - zz) * rotation[1] + yz * rotation[2] + yw * rotation[3]
  const z = xz * rotation[0] + yz * rotation[1] + (1 - xx - yy + zz) * rotation[2] + zw * rotation[3]
  const w = xw * rotation[0] + yw * rotation[1] + zw * rotation[2] + (1 + xx + yy + zz) * rotation[3]
  const factor = 1 / Math.sqrt(x * x + y * y + z * z + w * w)
  rotation[0] = x * factor
  rotation[1] = y * factor
  rotation[2] = z * factor
  rotation[3] = w * factor
}
