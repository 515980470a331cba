// Undoes the overlap of a round part that turns fast. Jolt's own pass follows each contact point as the body turns, and so
// sees that of a wheel leave the ground. Nothing would then lift a wheel that has sunk.

import {
  BODY_MOTION,
  BODY_POSITION,
  MOTION_ANGULAR,
  MOTION_FREE_AXES,
  MOTION_INVERSE_MASS,
  PART_ROLLING_RADIUS,
  RECORD_LOCK,
  RECORD_PUSH,
  TYPE_DYNAMIC,
  WORLD_SECONDS,
} from '../src/layout'
import {
  comesAfter,
  dot,
  isZero,
  lengthOf,
  lock,
  recordOf,
  storeFullVector,
  storeVector,
  typeOf,
  unlock,
  x,
  y,
  z,
} from './heap'
import { CONTACT_RANGE, PENETRATION_SLOP, world } from './imports'

/** The share of an overlap that is undone in a second, about as Jolt's own pass does at 60 steps a second. */
const RECOVERY_RATE: f32 = 24
const MAX_SHARE: f32 = 0.8

/** How far Jolt's pass sees a point lift that lies this far out, as its body turns for a step. At most twice that far. */
function liftOf(motion: usize, radius: f32): f32 {
  const angle = lengthOf(motion + MOTION_ANGULAR) * load<f32>(world, WORLD_SECONDS)
  return radius * min<f32>((angle * angle) / 2, 2)
}

/** Of two equal pushes the order in which threads offer them must not choose. */
function beats(push: usize, newX: f32, newY: f32, newZ: f32): bool {
  const size = newX * newX + newY * newY + newZ * newZ
  const oldSize = dot(push, x(push), y(push), z(push))
  return size === oldSize ? comesAfter(push, newX, newY, newZ) : size > oldSize
}

/** Keeps the largest push that a body's contacts ask for. `normal` times `sign` points at it. */
export function offerPush(
  body: usize,
  part: usize,
  other: usize,
  normal: usize,
  sign: f32,
  depth: f32,
  slop: f32,
): void {
  const radius = load<f32>(part, PART_ROLLING_RADIUS)
  if (radius === 0 || typeOf(body) !== TYPE_DYNAMIC) return
  const motion = load<usize>(body, BODY_MOTION)
  const own = load<f32>(motion, MOTION_INVERSE_MASS)
  // The points of a thin body lie further out, by what `narrowSlop` adds.
  const unseen = min(depth - slop, liftOf(motion, radius + (PENETRATION_SLOP - slop) / 2))
  if (own === 0 || unseen < slop / 4) return
  const others = typeOf(other) === TYPE_DYNAMIC ? load<f32>(load<usize>(other, BODY_MOTION), MOTION_INVERSE_MASS) : 0
  const share = (min(RECOVERY_RATE * load<f32>(world, WORLD_SECONDS), MAX_SHARE) * own) / (own + others)
  // Jolt has already found the body's bounds for the next step, and they have the range of a contact to spare.
  const distance = sign * min(unseen * share, CONTACT_RANGE / 2)
  const free = u32(load<u8>(motion, MOTION_FREE_AXES))
  const pushX = free & 1 ? x(normal) * distance : 0
  const pushY = free & 2 ? y(normal) * distance : 0
  const pushZ = free & 4 ? z(normal) * distance : 0
  const record = recordOf(body)
  lock(record + RECORD_LOCK)
  if (beats(record + RECORD_PUSH, pushX, pushY, pushZ)) storeVector(record + RECORD_PUSH, pushX, pushY, pushZ)
  unlock(record + RECORD_LOCK)
}

/** After a step. */
export function applyPush(body: usize): void {
  const push = recordOf(body) + RECORD_PUSH
  if (isZero(push)) return
  const position = body + BODY_POSITION
  storeFullVector(position, x(position) + x(push), y(position) + y(push), z(position) + z(push))
  storeVector(push, 0, 0, 0)
}
