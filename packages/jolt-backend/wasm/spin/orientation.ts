// The orientation and the moments of the body whose spin is being advanced, in doubles.

import { BODY_MOTION, BODY_ROTATION, MOTION_INVERSE_INERTIA } from '../../src/layout'
import { storeVector, x, y, z } from '../heap'

let rotationX: f64 = 0
let rotationY: f64 = 0
let rotationZ: f64 = 0
let rotationW: f64 = 1

/** The inverses of its moments of inertia. */
export let inverseX: f64 = 0
export let inverseY: f64 = 0
export let inverseZ: f64 = 0

/** The result of `toBody` or `toWorld`. */
export let outX: f64 = 0
export let outY: f64 = 0
export let outZ: f64 = 0

/** The series for a tangent is exact to a float while the square of the angle is below this. */
const SERIES_LIMIT: f64 = 0.01

function setRotation(newX: f64, newY: f64, newZ: f64, newW: f64): void {
  const share = f64(1) / sqrt(newX * newX + newY * newY + newZ * newZ + newW * newW)
  rotationX = newX * share
  rotationY = newY * share
  rotationZ = newZ * share
  rotationW = newW * share
}

export function loadOrientation(body: usize): void {
  const rotation = body + BODY_ROTATION
  setRotation(x(rotation), y(rotation), z(rotation), load<f32>(rotation, 12))
  const inverse = load<usize>(body, BODY_MOTION) + MOTION_INVERSE_INERTIA
  inverseX = x(inverse)
  inverseY = y(inverse)
  inverseZ = z(inverse)
}

export function storeOrientation(body: usize): void {
  storeVector(body + BODY_ROTATION, f32(rotationX), f32(rotationY), f32(rotationZ))
  store<f32>(body + BODY_ROTATION, f32(rotationW), 12)
}

function rotateBy(w: f64, oldX: f64, oldY: f64, oldZ: f64): void {
  const crossX = (rotationY * oldZ - rotationZ * oldY) * 2
  const crossY = (rotationZ * oldX - rotationX * oldZ) * 2
  const crossZ = (rotationX * oldY - rotationY * oldX) * 2
  outX = oldX + w * crossX + rotationY * crossZ - rotationZ * crossY
  outY = oldY + w * crossY + rotationZ * crossX - rotationX * crossZ
  outZ = oldZ + w * crossZ + rotationX * crossY - rotationY * crossX
}

export function toBody(oldX: f64, oldY: f64, oldZ: f64): void {
  rotateBy(-rotationW, oldX, oldY, oldZ)
}

export function toWorld(oldX: f64, oldY: f64, oldZ: f64): void {
  rotateBy(rotationW, oldX, oldY, oldZ)
}

/** Turns the body about a vector in its own frame, by as many radians as that is long. */
export function turnBy(aboutX: f64, aboutY: f64, aboutZ: f64): void {
  const squared = aboutX * aboutX + aboutY * aboutY + aboutZ * aboutZ
  let share: f64 = 0.5
  let doublings = 0
  for (; squared * share * share > SERIES_LIMIT; doublings++) share *= 0.5
  const small = squared * share * share
  // A quaternion of any length: `w`, and `factor` times the vector.
  let w: f64 = 1
  let factor = share * (1 + small * (1.0 / 3 + small * (2.0 / 15 + small * (17.0 / 315))))
  for (; doublings > 0; doublings--) {
    const sineSquared = factor * factor * squared
    const size = w * w + sineSquared
    factor *= (2 * w) / size
    w = (w * w - sineSquared) / size
  }
  const byX = aboutX * factor
  const byY = aboutY * factor
  const byZ = aboutZ * factor
  setRotation(
    rotationW * byX + rotationX * w + rotationY * byZ - rotationZ * byY,
    rotationW * byY + rotationY * w + rotationZ * byX - rotationX * byZ,
    rotationW * byZ + rotationZ * w + rotationX * byY - rotationY * byX,
    rotationW * w - rotationX * byX - rotationY * byY - rotationZ * byZ,
  )
}
