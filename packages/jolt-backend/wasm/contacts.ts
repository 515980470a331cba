// Jolt's `ContactListener`.

import {
  BODY_MOTION,
  CONTACT_SUB_BODY_SHIFT,
  HIT_SUB_SHAPE_1,
  HIT_SUB_SHAPE_2,
  MANIFOLD_NORMAL,
  MANIFOLD_ORIGIN,
  MANIFOLD_POINT_COUNT,
  MANIFOLD_POINTS_1,
  MANIFOLD_POINTS_2,
  MANIFOLD_SUB_SHAPE_1,
  MANIFOLD_SUB_SHAPE_2,
  MOTION_ANGULAR,
  MOTION_LINEAR,
  MOTION_SLEEP_TIMER,
  RECORD_FILTERED,
  RECORD_NEXT_SUB_BODY,
  RECORD_SLOP,
  RESPONSE_FRICTION,
  RESPONSE_IS_SENSOR,
  RESPONSE_RESTITUTION,
  SYSTEM_CONTACT_LISTENER,
  TYPE_DYNAMIC,
  TYPE_STATIC,
  VECTOR_BYTES,
  WORLD_CONTACT_COUNT,
  WORLD_HAS_SUB_BODIES,
} from '../src/layout'
import { colliderAt, partsMeet } from './colliders'
import { fitEffort } from './effort'
import { colliderOf, copyVector, dot, fetchAdd, isZero, partOf, recordOf, storeVector, typeOf, x, y, z } from './heap'
import {
  CONTACT_COLLIDER_A,
  CONTACT_COLLIDER_B,
  CONTACT_GAP,
  CONTACT_NORMAL,
  CONTACT_POINT,
  CONTACT_POINT_COUNT,
  CONTACT_STRIDE,
  contacts,
  maxContacts,
  PENETRATION_SLOP,
  system,
  world,
} from './imports'
import { fitRestitution, frictionOf, restitutionOf } from './materials'
import { limitDepths, narrowSlop } from './narrow-phase/depths'
import { isSeam, offerSupport } from './narrow-phase/seams'
import { offerPush } from './rolling'

// Jolt's `ValidateResult`.
const ACCEPT_WHOLE_PAIR = 0
const ACCEPT_HIT = 1
const REJECT_HIT = 2

/** Filters one hit of the narrow phase. Body 1 is always dynamic. */
export function onValidate(_listener: usize, body1: usize, body2: usize, _origin: usize, hit: usize): i32 {
  const filtered = load<u32>(recordOf(body1), RECORD_FILTERED) | load<u32>(recordOf(body2), RECORD_FILTERED)
  if (filtered === 0) return ACCEPT_WHOLE_PAIR
  const part1 = partOf(body1, load<u32>(hit, HIT_SUB_SHAPE_1))
  return partsMeet(part1, partOf(body2, load<u32>(hit, HIT_SUB_SHAPE_2))) ? ACCEPT_HIT : REJECT_HIT
}

/** Notes that a dynamic body touches one that is not. Returns false if the manifold must be ignored. */
function noteNonDynamicContact(dynamic: usize, other: usize, part: usize, manifold: usize, sign: f32): bool {
  if (typeOf(other) === TYPE_STATIC) {
    if (isSeam(dynamic, other, part, manifold, sign)) return false
    offerSupport(dynamic, other, part, manifold, sign)
    return true
  }
  // The rider of a slow platform would pass Jolt's sleep test, and lose its velocity. While Jolt finds contacts, no
  // thread reads the timer or writes anything but zero.
  const motion = load<usize>(other, BODY_MOTION)
  if (!isZero(motion + MOTION_LINEAR) || !isZero(motion + MOTION_ANGULAR)) {
    store<f32>(load<usize>(dynamic, BODY_MOTION), 0, MOTION_SLEEP_TIMER)
  }
  return true
}

function writeGeometry(contact: usize, manifold: usize): void {
  const normal = manifold + MANIFOLD_NORMAL
  const count = load<u32>(manifold, MANIFOLD_POINT_COUNT)
  let sumX: f32 = 0
  let sumY: f32 = 0
  let sumZ: f32 = 0
  let gap = f32.MAX_VALUE
  for (let index: u32 = 0; index < count; index++) {
    const on1 = manifold + MANIFOLD_POINTS_1 + index * VECTOR_BYTES
    const on2 = manifold + MANIFOLD_POINTS_2 + index * VECTOR_BYTES
    sumX += x(on1) + x(on2)
    sumY += y(on1) + y(on2)
    sumZ += z(on1) + z(on2)
    const distance = dot(normal, x(on2) - x(on1), y(on2) - y(on1), z(on2) - z(on1))
    if (distance < gap) gap = distance
  }
  const origin = manifold + MANIFOLD_ORIGIN
  const share: f32 = 0.5 / f32(count)
  storeVector(contact + CONTACT_POINT * 4, x(origin) + sumX * share, y(origin) + sumY * share, z(origin) + sumZ * share)
  copyVector(contact + CONTACT_NORMAL * 4, normal)
  store<u32>(contact + CONTACT_POINT_COUNT * 4, count)
  store<f32>(contact + CONTACT_GAP * 4, gap)
}

/** Marks a contact with the number of sub-bodies that follow `body` in its chain, for src/sub-body-order.ts. */
function markSubBody(contact: usize, body: usize): void {
  let number: u32 = 0
  for (let next = load<usize>(recordOf(body), RECORD_NEXT_SUB_BODY); next !== 0; number++) {
    next = load<usize>(recordOf(next), RECORD_NEXT_SUB_BODY)
  }
  if (number === 0) return
  const word = contact + CONTACT_POINT_COUNT * 4
  store<u32>(word, load<u32>(word) | (number << CONTACT_SUB_BODY_SHIFT))
  store<u32>(world, 1, WORLD_HAS_SUB_BODIES)
}

/** Records a manifold, new or not, and gives it the materials of its colliders. */
export function onContact(_listener: usize, body1: usize, body2: usize, manifold: usize, response: usize): void {
  const part1 = partOf(body1, load<u32>(manifold, MANIFOLD_SUB_SHAPE_1))
  const part2 = partOf(body2, load<u32>(manifold, MANIFOLD_SUB_SHAPE_2))
  const slop = min(load<f32>(recordOf(body1), RECORD_SLOP), load<f32>(recordOf(body2), RECORD_SLOP))
  limitDepths(manifold, slop)
  let isSolid = true
  if (typeOf(body1) !== TYPE_DYNAMIC) isSolid = noteNonDynamicContact(body2, body1, part1, manifold, 1)
  else if (typeOf(body2) !== TYPE_DYNAMIC) isSolid = noteNonDynamicContact(body1, body2, part2, manifold, -1)
  else fitEffort(body1, body2, manifold + MANIFOLD_NORMAL)
  if (!isSolid) {
    store<bool>(response, true, RESPONSE_IS_SENSOR)
    return
  }

  const index = fetchAdd(world + WORLD_CONTACT_COUNT)
  // Jolt has no room for it either.
  if (index >= maxContacts) return
  const contact = contacts + index * CONTACT_STRIDE * 4
  store<u32>(contact + CONTACT_COLLIDER_A * 4, colliderOf(part2))
  store<u32>(contact + CONTACT_COLLIDER_B * 4, colliderOf(part1))
  writeGeometry(contact, manifold)
  if (typeOf(body1) !== TYPE_DYNAMIC) markSubBody(contact, body1)
  else if (typeOf(body2) !== TYPE_DYNAMIC) markSubBody(contact, body2)

  const collider1 = colliderAt(colliderOf(part1))
  const collider2 = colliderAt(colliderOf(part2))
  let restitution = restitutionOf(collider1, collider2)
  if (restitution > 0) {
    restitution = fitRestitution(restitution, body1, body2, manifold + MANIFOLD_NORMAL, contact + CONTACT_POINT * 4)
  }
  store<f32>(response, frictionOf(collider1, collider2), RESPONSE_FRICTION)
  store<f32>(response, restitution, RESPONSE_RESTITUTION)
  const depth = -load<f32>(contact + CONTACT_GAP * 4)
  if (depth > slop) {
    offerPush(body1, part1, body2, manifold + MANIFOLD_NORMAL, -1, depth, slop)
    offerPush(body2, part2, body1, manifold + MANIFOLD_NORMAL, 1, depth, slop)
  }
  if (slop < PENETRATION_SLOP) narrowSlop(manifold, slop)
}

/** Does nothing, since core sees for itself which contacts have gone. Jolt calls it unless `stopListening` is in place. */
export function onContactRemoved(_listener: usize, _pair: usize): void {}

/**
 * Takes the contact listener away until the next step, which spares Jolt the search for removed contacts. It is part of
 * the broad phase's stand-in, and replaces `BroadPhase::UpdateFinalize`, which runs once all contacts are found.
 */
export function stopListening(_broadPhase: usize, _update: usize): void {
  store<usize>(system, 0, SYSTEM_CONTACT_LISTENER)
}
