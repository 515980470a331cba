// The pose of a body or a part, in place in the heap. `at` is its record, and any `out` may also be the input.

import { type Quat, quat, type Vec3 } from '@bitphys/core/backend'
import { VECTOR_WORDS } from './layout.js'
import { BODY_BASIS, BODY_ORIGIN, BODY_ROTATION } from './records.js'

const X = BODY_BASIS
const Y = BODY_BASIS + VECTOR_WORDS
const Z = BODY_BASIS + 2 * VECTOR_WORDS
const ORIGIN = BODY_ORIGIN
const ROTATION = BODY_ROTATION

/** Radians, squared. Below this, four terms of the series for the sine and the cosine are exact to 15 digits. */
const SMALL_TURN_SQUARED = 0.01
const MAX_HALVINGS = 64

const turned = quat()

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
  floats[at + ROTATION] = x
  floats[at + ROTATION + 1] = y
  floats[at + ROTATION + 2] = z
  floats[at + ROTATION + 3] = w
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

/** The quaternion of a turn about an axis whose length is the angle. It calls no sine, which browsers round differently. */
export function quatOfTurn(out: Quat, turn: Vec3): Quat {
  let squared = turn[0] * turn[0] + turn[1] * turn[1] + turn[2] * turn[2]
  let halvings = 0
  let share = 1
  for (; squared > SMALL_TURN_SQUARED && halvings < MAX_HALVINGS; halvings++) {
    squared /= 4
    share /= 2
  }
  // The sine is that of half the angle, divided by the length of `turn`.
  let sine = share * (1 / 2 - squared * (1 / 48 - squared * (1 / 3840 - squared * (1 / 645120))))
  let cosine = 1 - squared * (1 / 8 - squared * (1 / 384 - squared * (1 / 46080)))
  for (; halvings > 0; halvings--) {
    sine *= 2 * cosine
    cosine = 2 * cosine * cosine - 1
  }
  out[0] = turn[0] * sine
  out[1] = turn[1] * sine
  out[2] = turn[2] * sine
  out[3] = cosine
  return out
}

/** Turns about an axis in world space, whose length is the angle. */
export function turnBy(floats: Float32Array, at: number, turn: Vec3): void {
  if (turn[0] === 0 && turn[1] === 0 && turn[2] === 0) return
  const by = quatOfTurn(turned, turn)
  const x = floats[at + ROTATION]
  const y = floats[at + ROTATION + 1]
  const z = floats[at + ROTATION + 2]
  const w = floats[at + ROTATION + 3]
  const newX = by[3] * x + by[0] * w + by[1] * z - by[2] * y
  const newY = by[3] * y + by[1] * w + by[2] * x - by[0] * z
  const newZ = by[3] * z + by[2] * w + by[0] * y - by[1] * x
  const newW = by[3] * w - by[0] * x - by[1] * y - by[2] * z
  const factor = 1 / Math.sqrt(newX * newX + newY * newY + newZ * newZ + newW * newW)
  turned[0] = newX * factor
  turned[1] = newY * factor
  turned[2] = newZ * factor
  turned[3] = newW * factor
  writeRotation(floats, at, turned)
}
