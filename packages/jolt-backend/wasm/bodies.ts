// Jolt's `BodyActivationListener`, and the loops over awake bodies before and after a step.

import {
  BODY_CORE_ID,
  BODY_MOTION,
  BODY_POSITION,
  BODY_ROTATION,
  MOTION_ANGULAR,
  MOTION_ANGULAR_DAMPING,
  MOTION_LINEAR,
  MOTION_LINEAR_DAMPING,
  MOTION_SLEEP_TIMER,
  RECORD_ANGULAR_DAMPING,
  RECORD_IS_JOINTED,
  RECORD_IS_ON_RIM,
  RECORD_LINEAR_DAMPING,
  RECORD_PART_COUNT,
  TYPE_DYNAMIC,
  WORLD_FELL_ASLEEP_COUNT,
  WORLD_JOINTED_COUNT,
  WORLD_SECONDS,
} from '../src/layout'
import { updateLeaf } from './broad-phase'
import { fitWheelEffort, resetEffort } from './effort'
import { bodyAt, copyVector, dot, fetchAdd, recordOf, typeOf, x, y, z } from './heap'
import {
  fellAsleep,
  maxBodies,
  resultAsleep,
  resultIds,
  resultStates,
  SLEEP_SPEED,
  STATE_ANGULAR,
  STATE_LINEAR,
  STATE_POSITION,
  STATE_ROTATION,
  STATE_STRIDE,
  world,
} from './imports'
import { applyPush } from './rolling'
import { advanceSpin } from './spin/spin'

/** e^(−this) is zero as far as a float can tell. */
const MAX_EXPONENT: f64 = 30
const SQUARINGS = 10

/** e^(−exponent), as a short series that is squared again and again. The library's needs a table in memory. */
function decay(exponent: f64): f64 {
  const small = min(exponent, MAX_EXPONENT) / f64(1 << SQUARINGS)
  let result = 1 - small * (1 - (small / 2) * (1 - small / 3))
  for (let round = 0; round < SQUARINGS; round++) result *= result
  return result
}

/** Jolt multiplies a speed by 1 − c × dt. Returns the c that makes this e^(−damping × dt). */
function joltDamping(damping: f32): f32 {
  const seconds = f64(load<f32>(world, WORLD_SECONDS))
  return f32((1 - decay(f64(damping) * seconds)) / seconds)
}

function fitBodyDamping(body: usize): void {
  const motion = load<usize>(body, BODY_MOTION)
  const record = recordOf(body)
  store<f32>(motion, joltDamping(load<f32>(record, RECORD_LINEAR_DAMPING)), MOTION_LINEAR_DAMPING)
  store<f32>(motion, joltDamping(load<f32>(record, RECORD_ANGULAR_DAMPING)), MOTION_ANGULAR_DAMPING)
}

/** Fits awake bodies to a new step length. The others are fitted as they wake. */
export function fitDamping(awake: usize, count: u32): void {
  for (let index: u32 = 0; index < count; index++) fitBodyDamping(bodyAt(awake + index * 4))
}

export function onActivated(_listener: usize, joltId: usize, _userData: u64): void {
  fitBodyDamping(bodyAt(joltId))
}

export function onDeactivated(_listener: usize, joltId: usize, _userData: u64): void {
  const index = fetchAdd(world + WORLD_FELL_ASLEEP_COUNT)
  // Removals between steps come here too, in any number. The next step forgets them.
  if (index < maxBodies) store<u32>(fellAsleep + index * 4, load<u32>(joltId))
}

/** Appends the dynamic bodies of a list to the result, which has `written` so far, and returns how many it has then. */
function collect(joltIds: usize, count: u32, asleep: bool, written: u32): u32 {
  for (let index: u32 = 0; index < count; index++) {
    const body = bodyAt(joltIds + index * 4)
    updateLeaf(body)
    if (typeOf(body) !== TYPE_DYNAMIC) continue
    applyPush(body)
    const motion = load<usize>(body, BODY_MOTION)
    if (load<bool>(recordOf(body), RECORD_IS_JOINTED))
      store<u32>(world, load<u32>(world, WORLD_JOINTED_COUNT) + 1, WORLD_JOINTED_COUNT)
    else advanceSpin(body, motion, load<f32>(world, WORLD_SECONDS))
    const angular = motion + MOTION_ANGULAR
    const state = resultStates + written * STATE_STRIDE * 4
    copyVector(state + STATE_POSITION * 4, body + BODY_POSITION)
    copyVector(state + STATE_ROTATION * 4, body + BODY_ROTATION)
    store<f32>(state + STATE_ROTATION * 4, load<f32>(body + BODY_ROTATION, 12), 12)
    copyVector(state + STATE_LINEAR * 4, motion + MOTION_LINEAR)
    copyVector(state + STATE_ANGULAR * 4, angular)
    store<u32>(resultIds + written * 4, load<u32>(body, BODY_CORE_ID))
    store<bool>(resultAsleep + written, asleep)
    written++

    const record = recordOf(body)
    resetEffort(record, motion)
    if (load<bool>(record, RECORD_IS_JOINTED) && load<bool>(record, RECORD_IS_ON_RIM)) fitWheelEffort(record, motion)
    store<bool>(record, false, RECORD_IS_JOINTED)
    store<bool>(record, false, RECORD_IS_ON_RIM)
    // Jolt's sleep test watches points on the shape, so it cannot see a body without one turn. Watch a point 1 m out.
    if (load<u32>(record, RECORD_PART_COUNT) === 0) {
      const spin = sqrt(dot(angular, x(angular), y(angular), z(angular)))
      if (spin > SLEEP_SPEED) store<f32>(motion, 0, MOTION_SLEEP_TIMER)
    }
  }
  return written
}

/** Writes the result of a step, and returns the number of bodies in it. */
export function collectBodies(awake: usize, count: u32): u32 {
  store<u32>(world, 0, WORLD_JOINTED_COUNT)
  return collect(fellAsleep, load<u32>(world, WORLD_FELL_ASLEEP_COUNT), true, collect(awake, count, false, 0))
}
