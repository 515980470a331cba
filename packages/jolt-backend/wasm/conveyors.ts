import {
  BODY_ROTATION,
  COLLIDER_IS_CONVEYOR,
  COLLIDER_SURFACE_VELOCITY,
  RESPONSE_SURFACE_VELOCITY,
} from '../src/layout'
import { storeFullVector, x, y, z } from './heap'
import { rotate, turnedX, turnedY, turnedZ } from './rotate'

/** Jolt takes the velocity of body 2's surface over that of body 1's, so `sign` is −1 for body 1. */
export function addSurfaceVelocity(response: usize, body: usize, collider: usize, sign: f32): void {
  if (!load<bool>(collider, COLLIDER_IS_CONVEYOR)) return
  const own = collider + COLLIDER_SURFACE_VELOCITY
  const sum = response + RESPONSE_SURFACE_VELOCITY
  rotate(body + BODY_ROTATION, 1, x(own), y(own), z(own))
  storeFullVector(sum, x(sum) + sign * turnedX, y(sum) + sign * turnedY, z(sum) + sign * turnedZ)
}
