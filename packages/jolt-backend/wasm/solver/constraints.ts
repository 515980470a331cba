// The solver's constraints, which lie in Jolt's arena and are counted and put in islands as Jolt's own are. One holds only
// what its rows are made from, and ./rows.ts makes those four at a time.

import {
  BODY_JOLT_ID,
  BODY_MOTION,
  ISLANDS_BODY_LINKS,
  MOTION_ANGULAR,
  MOTION_FORCE,
  MOTION_GRAVITY_SCALE,
  MOTION_INVERSE_MASS,
  MOTION_LINEAR,
  PHYSICS_VELOCITY_ITERATIONS,
  RESPONSE_FRICTION,
  RESPONSE_RESTITUTION,
  RESPONSE_SURFACE_VELOCITY,
  SYSTEM_BODY_LIST,
  SYSTEM_ISLANDS,
  TYPE_DYNAMIC,
  TYPE_STATIC,
  WORLD_GRAVITY,
  WORLD_SECONDS,
  WORLD_SYSTEM_ITERATIONS,
} from '../../src/layout'
import { allocateConstraint } from '../contact-lists'
import { awakeIndexOf, NOT_AWAKE, typeOf } from '../heap'
import { joltActivateBodies, joltLinkBodies, SLOWEST_BOUNCE_SPEED, system, world } from '../imports'
import { add, mul, sub } from './lanes'
import { cross, dot3 } from './vectors'

// A constraint begins with the addresses of its two bodies. Each three numbers after its key are followed by a fourth.
export const BODY_2: usize = 4
export const SORT_KEY: usize = 8
export const NORMAL_AND_FRICTION: usize = 16
/** The address of its manifold in Jolt's cache follows. */
export const SURFACE_VELOCITY_AND_MANIFOLD: usize = 32
export const FRICTION_IMPULSES_AND_COUNT: usize = 48
export const FOURTH: usize = 12
export const FIRST_POINT: usize = 64
/** A point has its arm from the centre of each body. The bias is the speed at which it may close. */
export const ARM_1_AND_BIAS: usize = 0
export const ARM_2_AND_IMPULSE: usize = 16
export const POINT_BYTES: usize = 32

/** The address of one of Jolt's `PhysicsSettings`. */
export function settingAt(offset: usize): usize {
  return load<usize>(world, WORLD_SYSTEM_ITERATIONS) - PHYSICS_VELOCITY_ITERATIONS + offset
}

/** The address of `BLANK_BYTES` zeros, which stand for the motion of a static body, and for what an empty lane lacks. */
export const BLANK: usize = 0

export function motionOf(body: usize): usize {
  return typeOf(body) === TYPE_STATIC ? BLANK : load<usize>(body, BODY_MOTION)
}

function velocityAt(body: usize, arm: v128): v128 {
  const motion = motionOf(body)
  return add(v128.load(motion, MOTION_LINEAR), cross(v128.load(motion, MOTION_ANGULAR), arm))
}

function thrustOf(body: usize): v128 {
  const motion = typeOf(body) === TYPE_DYNAMIC ? motionOf(body) : BLANK
  return mul(v128.load(motion, MOTION_FORCE), v128.load32_splat(motion, MOTION_INVERSE_MASS))
}

/** Gives a point the bias of a bounce, if it meets fast enough in this step. */
function bounce(point: usize, body1: usize, body2: usize, normal: v128, restitution: f32): void {
  const velocity1 = velocityAt(body1, v128.load(point, ARM_1_AND_BIAS))
  const speed = dot3(normal, sub(velocityAt(body2, v128.load(point, ARM_2_AND_IMPULSE)), velocity1))
  if (!(speed < -SLOWEST_BOUNCE_SPEED && speed < -load<f32>(point, ARM_1_AND_BIAS + FOURTH))) return
  const fall = load<f32>(motionOf(body2), MOTION_GRAVITY_SCALE) - load<f32>(motionOf(body1), MOTION_GRAVITY_SCALE)
  const gravity = mul(v128.load(world, WORLD_GRAVITY), f32x4.splat(fall))
  const gain = load<f32>(world, WORLD_SECONDS) * dot3(normal, add(sub(gravity, thrustOf(body1)), thrustOf(body2)))
  store<f32>(point, restitution * (speed - min<f32>(gain, 0)), ARM_1_AND_BIAS + FOURTH)
}

/** Returns the awake index of a dynamic body, which it wakes, and `NOT_AWAKE` for any other. */
function wake(body: usize): u32 {
  if (typeOf(body) !== TYPE_DYNAMIC) return NOT_AWAKE
  if (awakeIndexOf(body) === NOT_AWAKE) joltActivateBodies(system + SYSTEM_BODY_LIST, body + BODY_JOLT_ID, 1)
  return awakeIndexOf(body)
}

/** Wakes two bodies and joins their islands. Returns the awake index of one that is dynamic. */
function link(body1: usize, body2: usize): u32 {
  const awake1 = wake(body1)
  const awake2 = wake(body2)
  if (awake1 === NOT_AWAKE || awake2 === NOT_AWAKE) return min(awake1, awake2)
  const islands = system + SYSTEM_ISLANDS
  const links = load<usize>(islands, ISLANDS_BODY_LINKS)
  if (load<u32>(links + awake1 * 8) !== load<u32>(links + awake2 * 8)) joltLinkBodies(islands, awake1, awake2)
  return awake1
}

/** `points` are laid out as a constraint's, with their depths for biases. Returns false if there is no room. */
export function addConstraint(
  body1: usize,
  body2: usize,
  sortKey: u64,
  cached: usize,
  normal: v128,
  frictionImpulses: v128,
  response: usize,
  points: usize,
  count: u32,
): bool {
  const constraint = inline.always(allocateConstraint(FIRST_POINT + count * POINT_BYTES, link(body1, body2)))
  if (constraint === 0) return false
  store<usize>(constraint, body1)
  store<usize>(constraint, body2, BODY_2)
  store<u64>(constraint, sortKey, SORT_KEY)
  v128.store(constraint, v128.load32_lane(response, normal, 3, RESPONSE_FRICTION), NORMAL_AND_FRICTION)
  const surfaceVelocity = v128.load(response, RESPONSE_SURFACE_VELOCITY)
  v128.store(constraint, i32x4.replace_lane(surfaceVelocity, 3, i32(cached)), SURFACE_VELOCITY_AND_MANIFOLD)
  v128.store(constraint, i32x4.replace_lane(frictionImpulses, 3, count), FRICTION_IMPULSES_AND_COUNT)
  const restitution = load<f32>(response, RESPONSE_RESTITUTION)
  const seconds = v128.load32_splat(world, WORLD_SECONDS)
  for (let offset: usize = 0; offset < count * POINT_BYTES; offset += POINT_BYTES) {
    const point = constraint + FIRST_POINT + offset
    const first = v128.load(points + offset, ARM_1_AND_BIAS)
    const bias = f32x4.pmax(f32x4.splat(0), f32x4.div(f32x4.neg(first), seconds))
    v128.store(point, v128.shuffle<f32>(first, bias, 0, 1, 2, 7), ARM_1_AND_BIAS)
    v128.store(point, v128.load(points + offset, ARM_2_AND_IMPULSE), ARM_2_AND_IMPULSE)
    if (restitution > 0) bounce(point, body1, body2, normal, restitution)
  }
  return true
}
