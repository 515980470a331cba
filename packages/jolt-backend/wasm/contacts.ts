// Jolt's `ContactListener`.

import {
  BODY_MOTION,
  CONTACT_SUB_BODY_SHIFT,
  HIT_BODY_2,
  HIT_SUB_SHAPE_1,
  HIT_SUB_SHAPE_2,
  MANIFOLD_NORMAL,
  MANIFOLD_SUB_SHAPE_1,
  MANIFOLD_SUB_SHAPE_2,
  MOTION_ANGULAR,
  MOTION_LINEAR,
  PART_ROLLING_RADIUS,
  RECORD_FILTERED,
  RECORD_NEXT_SUB_BODY,
  RECORD_SLOP,
  RESPONSE_FRICTION,
  RESPONSE_IS_SENSOR,
  RESPONSE_RESTITUTION,
  SYSTEM_CONTACT_LISTENER,
  TYPE_DYNAMIC,
  TYPE_KINEMATIC,
  TYPE_STATIC,
  WORLD_HAS_SUB_BODIES,
} from '../src/layout'
import { colliderAt, partsMeet } from './colliders'
import { writeGeometry } from './contact-geometry'
import { allocateContact } from './contact-lists'
import { addSurfaceVelocity } from './conveyors'
import { fitEffort } from './effort'
import { colliderOf, isZero, keepAwake, partOf, recordOf, typeOf } from './heap'
import {
  CONTACT_COLLIDER_A,
  CONTACT_COLLIDER_B,
  CONTACT_GAP,
  CONTACT_POINT,
  CONTACT_POINT_COUNT,
  PENETRATION_SLOP,
  system,
  world,
} from './imports'
import { FIXED, freedomAt, straightenNormal, WEDGED } from './locked-axes'
import { fitRestitution, frictionOf, restitutionOf } from './materials'
import { spreadCorners } from './narrow-phase/corners'
import { limitDepths, narrowSlop, shareOfMove } from './narrow-phase/depths'
import { NEAR_MISS } from './narrow-phase/near-misses'
import { correctSeam } from './narrow-phase/seams'
import { offerPush } from './rolling'
import { fitOverlapPasses } from './thin-stacks'
import { followChord } from './turntables'
import { forgetTriangle, keepImpulses } from './warm-start'

// Jolt's `ValidateResult`.
const ACCEPT_WHOLE_PAIR = 0
const ACCEPT_HIT = 1
const REJECT_HIT = 2

function slopBetween(body1: usize, body2: usize): f32 {
  return min(load<f32>(recordOf(body1), RECORD_SLOP), load<f32>(recordOf(body2), RECORD_SLOP))
}

/** Filters and corrects one hit of the narrow phase. Body 1 is always dynamic. */
export function onValidate(_listener: usize, body1: usize, body2: usize, _origin: usize, hit: usize): i32 {
  const filtered = load<u32>(recordOf(body1), RECORD_FILTERED) | load<u32>(recordOf(body2), RECORD_FILTERED)
  const isFloor = typeOf(body2) !== TYPE_DYNAMIC
  const slop = slopBetween(body1, body2)
  if (filtered === 0 && !isFloor && slop === PENETRATION_SLOP) return ACCEPT_WHOLE_PAIR
  if (load<u32>(hit, HIT_BODY_2) === NEAR_MISS) return REJECT_HIT
  const part1 = partOf(body1, load<u32>(hit, HIT_SUB_SHAPE_1))
  const part2 = partOf(body2, load<u32>(hit, HIT_SUB_SHAPE_2))
  if (filtered !== 0 && !partsMeet(part1, part2)) return REJECT_HIT
  if (isFloor && !correctSeam(hit, body1, part1, body2, part2)) return REJECT_HIT
  if (isFloor && load<f32>(part1, PART_ROLLING_RADIUS) > 0) forgetTriangle(hit, body1, body2)
  if (slop < PENETRATION_SLOP) spreadCorners(hit, slop)
  return ACCEPT_HIT
}

/** The rider of a slow platform would pass Jolt's sleep test, and lose its velocity. */
function keepRiderAwake(rider: usize, platform: usize): void {
  const motion = load<usize>(platform, BODY_MOTION)
  if (!isZero(motion + MOTION_LINEAR) || !isZero(motion + MOTION_ANGULAR)) keepAwake(rider)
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
  const slop = slopBetween(body1, body2)
  if (typeOf(body1) === TYPE_KINEMATIC) keepRiderAwake(body2, body1)
  else if (typeOf(body2) === TYPE_KINEMATIC) keepRiderAwake(body1, body2)
  else if (typeOf(body1) === typeOf(body2)) fitEffort(body1, body2, manifold + MANIFOLD_NORMAL)

  const contact = allocateContact()
  // Jolt has no room for it either.
  if (contact === 0) return
  store<u32>(contact + CONTACT_COLLIDER_A * 4, colliderOf(part2))
  store<u32>(contact + CONTACT_COLLIDER_B * 4, colliderOf(part1))
  if (limitDepths(manifold, -writeGeometry(contact, manifold), slop)) writeGeometry(contact, manifold)
  if (typeOf(body1) !== TYPE_DYNAMIC) markSubBody(contact, body1)
  else if (typeOf(body2) !== TYPE_DYNAMIC) markSubBody(contact, body2)

  const depth = -load<f32>(contact + CONTACT_GAP * 4)
  const freedom = freedomAt(body1, body2, manifold, depth > slop)
  if (freedom === FIXED) {
    store<bool>(response, true, RESPONSE_IS_SENSOR)
    return
  }
  if (freedom === WEDGED) straightenNormal(body1, body2, manifold + MANIFOLD_NORMAL)
  if (typeOf(body1) !== TYPE_STATIC && typeOf(body2) !== TYPE_STATIC)
    followChord(body1, body2, manifold + MANIFOLD_NORMAL, response)
  const collider1 = colliderAt(colliderOf(part1))
  const collider2 = colliderAt(colliderOf(part2))
  addSurfaceVelocity(response, body1, collider1, -1)
  addSurfaceVelocity(response, body2, collider2, 1)
  let restitution = restitutionOf(collider1, collider2)
  if (restitution > 0) {
    restitution = fitRestitution(
      restitution,
      body1,
      body2,
      manifold + MANIFOLD_NORMAL,
      contact + CONTACT_POINT * 4,
      -depth,
    )
  }
  store<f32>(response, freedom === WEDGED ? 0 : frictionOf(collider1, collider2), RESPONSE_FRICTION)
  store<f32>(response, restitution, RESPONSE_RESTITUTION)
  if (depth > slop) {
    offerPush(body1, part1, body2, manifold + MANIFOLD_NORMAL, -1, depth, slop)
    offerPush(body2, part2, body1, manifold + MANIFOLD_NORMAL, 1, depth, slop)
  }
  keepImpulses(body1, part1, body2, part2, manifold, slop < PENETRATION_SLOP)
  if (slop === PENETRATION_SLOP) return
  if (typeOf(body1) === typeOf(body2)) fitOverlapPasses(body1, body2, depth, slop)
  narrowSlop(manifold, slop, shareOfMove(body1, part1, body2, part2))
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
