// The friction and restitution of a contact, by the rules of core's backend/materials.ts.

import {
  BODY_MOTION,
  BODY_POSITION,
  COLLIDER_FRICTION,
  COLLIDER_FRICTION_RULE,
  COLLIDER_RESTITUTION,
  COLLIDER_RESTITUTION_RULE,
  MOTION_ANGULAR,
  MOTION_FORCE,
  MOTION_FREE_AXES,
  MOTION_GRAVITY_SCALE,
  MOTION_INVERSE_MASS,
  MOTION_LINEAR,
  TYPE_DYNAMIC,
  TYPE_STATIC,
  WORLD_AWAKE_COUNT,
  WORLD_GRAVITY,
  WORLD_SECONDS,
} from '../src/layout'
import { awakeIndexOf, dot, keepAwake, typeOf, x, y, z } from './heap'
import { BOUNCE_FALL_TIME, MIN_BOUNCE_SPEED, SLOWEST_BOUNCE_SPEED, world } from './imports'

// Core's `COMBINE_RULES`.
const NO_RULE: u8 = 0
const AVERAGE: u8 = 1
const MINIMUM: u8 = 2
const MULTIPLY: u8 = 3

function combine(rule: u8, first: f32, second: f32): f32 {
  if (rule === AVERAGE) return (first + second) / 2
  if (rule === MINIMUM) return min(first, second)
  return rule === MULTIPLY ? first * second : max(first, second)
}

export function frictionOf(collider1: usize, collider2: usize): f32 {
  const rule = max(load<u8>(collider1, COLLIDER_FRICTION_RULE), load<u8>(collider2, COLLIDER_FRICTION_RULE))
  const first = load<f32>(collider1, COLLIDER_FRICTION)
  const second = load<f32>(collider2, COLLIDER_FRICTION)
  return rule === NO_RULE ? sqrt(first * second) : combine(rule, first, second)
}

export function restitutionOf(collider1: usize, collider2: usize): f32 {
  const rule = max(load<u8>(collider1, COLLIDER_RESTITUTION_RULE), load<u8>(collider2, COLLIDER_RESTITUTION_RULE))
  return combine(rule, load<f32>(collider1, COLLIDER_RESTITUTION), load<f32>(collider2, COLLIDER_RESTITUTION))
}

/** The speed of a body's point along a normal. */
function speedAlong(body: usize, normal: usize, point: usize): f32 {
  if (typeOf(body) === TYPE_STATIC) return 0
  const motion = load<usize>(body, BODY_MOTION)
  const armX = x(point) - x(body + BODY_POSITION)
  const armY = y(point) - y(body + BODY_POSITION)
  const armZ = z(point) - z(body + BODY_POSITION)
  const leverX = armY * z(normal) - armZ * y(normal)
  const leverY = armZ * x(normal) - armX * z(normal)
  const leverZ = armX * y(normal) - armY * x(normal)
  const linear = dot(motion + MOTION_LINEAR, x(normal), y(normal), z(normal))
  return linear + dot(motion + MOTION_ANGULAR, leverX, leverY, leverZ)
}

/** m/s² along a normal, from gravity. */
function fallAlong(body: usize, normal: usize): f32 {
  if (typeOf(body) !== TYPE_DYNAMIC) return 0
  const scale = load<f32>(load<usize>(body, BODY_MOTION), MOTION_GRAVITY_SCALE)
  return scale * dot(world + WORLD_GRAVITY, x(normal), y(normal), z(normal))
}

/** m/s² along a normal, from the force that the game applies. */
function thrustAlong(body: usize, normal: usize): f32 {
  if (typeOf(body) !== TYPE_DYNAMIC) return 0
  const motion = load<usize>(body, BODY_MOTION)
  return load<f32>(motion, MOTION_INVERSE_MASS) * dot(motion + MOTION_FORCE, x(normal), y(normal), z(normal))
}

/** m/s along a normal that gravity and forces have already added in this step. A body that has just woken has had none. */
function gainAlong(body: usize, normal: usize): f32 {
  if (typeOf(body) !== TYPE_DYNAMIC || awakeIndexOf(body) >= load<u32>(world, WORLD_AWAKE_COUNT)) return 0
  const motion = load<usize>(body, BODY_MOTION)
  const free = u32(load<u8>(motion, MOTION_FREE_AXES))
  const freeX = free & 1 ? x(normal) : 0
  const freeY = free & 2 ? y(normal) : 0
  const freeZ = free & 4 ? z(normal) : 0
  const fall = load<f32>(motion, MOTION_GRAVITY_SCALE) * dot(world + WORLD_GRAVITY, freeX, freeY, freeZ)
  const thrust = load<f32>(motion, MOTION_INVERSE_MASS) * dot(motion + MOTION_FORCE, freeX, freeY, freeZ)
  return (fall + thrust) * load<f32>(world, WORLD_SECONDS)
}

/** The restitution to give Jolt for a contact at `point`: none if the pair meets too slowly. */
export function fitRestitution(
  restitution: f32,
  body1: usize,
  body2: usize,
  normal: usize,
  point: usize,
  gap: f32,
): f32 {
  const fall1 = fallAlong(body1, normal)
  const fall2 = fallAlong(body2, normal)
  const thrust = thrustAlong(body1, normal) - thrustAlong(body2, normal)
  const pressure = max(abs(fall1), abs(fall2)) + max<f32>(thrust, 0)
  const threshold = max(SLOWEST_BOUNCE_SPEED, min(pressure * BOUNCE_FALL_TIME, MIN_BOUNCE_SPEED))
  const closing = speedAlong(body1, normal, point) - speedAlong(body2, normal, point)
  const meeting = closing - (gainAlong(body1, normal) - gainAlong(body2, normal))
  if (meeting < threshold) return 0
  // Small hops would pass Jolt's sleep test, and leave a ball in the air.
  if (closing * load<f32>(world, WORLD_SECONDS) > gap) {
    keepAwake(body1)
    keepAwake(body2)
  }
  // Jolt takes this step's gain off the speed too, but as if no body slept or had a locked axis. That can add energy.
  const joltMeeting = closing - max<f32>(fall1 - fall2 + thrust, 0) * load<f32>(world, WORLD_SECONDS)
  return joltMeeting > meeting ? (restitution * meeting) / joltMeeting : restitution
}
