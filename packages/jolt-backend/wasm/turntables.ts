// A body moves in a straight line for a whole step. If friction gave it the velocity of the turning floor beneath it, it
// would leave along the tangent, and spiral outward. So the surface is given the velocity of the chord instead.

import {
  BODY_MOTION,
  BODY_POSITION,
  MOTION_ANGULAR,
  MOTION_INVERSE_MASS,
  RESPONSE_SURFACE_VELOCITY,
  TYPE_KINEMATIC,
  WORLD_SECONDS,
} from '../src/layout'
import { dot, storeFullVector, typeOf, x, y, z } from './heap'
import { world } from './imports'

/** Radians in a step. Less than this makes no difference to a float. */
const MIN_ANGLE: f32 = 1e-4
/** Radians in a step. The series below hold up to this, and nothing rides on a faster floor. */
const MAX_ANGLE: f32 = 1
/** Two dynamic bodies turn together if their rates are within this share of each other. */
const TOGETHER_SHARE: f32 = 0.1

function rateAbout(body: usize, normal: usize): f32 {
  return dot(load<usize>(body, BODY_MOTION) + MOTION_ANGULAR, x(normal), y(normal), z(normal))
}

/** Whether a body is a floor that goes nowhere, whatever stands on it. */
function isAnchored(body: usize): bool {
  return typeOf(body) === TYPE_KINEMATIC || load<f32>(load<usize>(body, BODY_MOTION), MOTION_INVERSE_MASS) === 0
}

/** For two bodies of which neither is static. */
export function followChord(body1: usize, body2: usize, normal: usize, response: usize): void {
  const rate1 = rateAbout(body1, normal)
  const rate2 = rateAbout(body2, normal)
  let rate = (rate1 + rate2) / 2
  if (isAnchored(body1) !== isAnchored(body2)) rate = isAnchored(body1) ? rate1 : rate2
  else if (abs(rate1 - rate2) > abs(rate) * TOGETHER_SHARE) return
  const angle = rate * load<f32>(world, WORLD_SECONDS)
  if (abs(angle) < MIN_ANGLE || abs(angle) > MAX_ANGLE) return

  const squared = angle * angle
  const inward = rate * (angle / 2) * (1 - (squared / 12) * (1 - squared / 30))
  const backward = rate * (squared / 6) * (1 - squared / 20)
  const armX = x(body2 + BODY_POSITION) - x(body1 + BODY_POSITION)
  const armY = y(body2 + BODY_POSITION) - y(body1 + BODY_POSITION)
  const armZ = z(body2 + BODY_POSITION) - z(body1 + BODY_POSITION)
  // Jolt takes the velocity of body 2's surface over that of body 1's, and ignores its part along the normal.
  storeFullVector(
    response + RESPONSE_SURFACE_VELOCITY,
    inward * armX + backward * (y(normal) * armZ - z(normal) * armY),
    inward * armY + backward * (z(normal) * armX - x(normal) * armZ),
    inward * armZ + backward * (x(normal) * armY - y(normal) * armX),
  )
}
