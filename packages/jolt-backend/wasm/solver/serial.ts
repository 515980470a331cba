// The pass of ./velocities.ts for a serial quad. Each contact must wait for the last, and that wait is shorter with whole
// vectors than with lanes. `contact` is always the address of the quad, plus 4 for each lane before the one in hand.

import { MOTION_ANGULAR, MOTION_LINEAR } from '../../src/layout'
import { add, mul, sub, Y, Z } from './lanes'
import {
  BIAS,
  EFFECTIVE_MASS,
  FREE_AXES_1,
  FREE_AXES_2,
  FRICTION,
  HAS_LOCKS,
  IMPULSE,
  INVERSE_MASS_1,
  INVERSE_MASS_2,
  LEVER_1,
  LEVER_2,
  NORMAL,
  NUMBER,
  POINT_COUNTS,
  POINTS,
  RADIUS,
  ROW,
  SLIDE_1,
  SLIDE_2,
  SOURCES_1,
  SOURCES_2,
  SPIN_1,
  SPIN_2,
  TANGENT_1,
  TANGENT_2,
  TARGETS_1,
  TARGETS_2,
  TWIST,
} from './quad'
import { dot3, sum3, withZ } from './vectors'

/** One lane of a vector. */
function vectorAt(address: usize): v128 {
  return v128.load32_lane(address, v128.load32_lane(address, v128.load32_zero(address), 1, Y), 2, Z)
}

function stoppingImpulse(row: usize, speed: f32): f32 {
  return load<f32>(row, IMPULSE) + (speed - load<f32>(row, BIAS)) * load<f32>(row, EFFECTIVE_MASS)
}

function impulseAlong(row: usize, direction: v128, closing: v128, spin1: v128, spin2: v128): f32 {
  const first = add(mul(closing, direction), mul(spin1, vectorAt(row + LEVER_1)))
  return stoppingImpulse(row, sum3(sub(first, mul(spin2, vectorAt(row + LEVER_2)))))
}

function alongFreeAxes(move: v128, freeAxes: u32): v128 {
  const bits = i32x4(1, 2, 4, 4)
  return v128.and(move, i32x4.eq(v128.and(i32x4.splat(freeAxes), bits), bits))
}

/** Returns whether any impulse changed. */
function pass(contact: usize, hasLocks: bool, isWarmStart: bool): bool {
  let move1 = v128.load(load<usize>(contact, SOURCES_1), MOTION_LINEAR)
  let spin1 = v128.load(load<usize>(contact, SOURCES_1), MOTION_ANGULAR)
  let move2 = v128.load(load<usize>(contact, SOURCES_2), MOTION_LINEAR)
  let spin2 = v128.load(load<usize>(contact, SOURCES_2), MOTION_ANGULAR)
  const end = contact + POINTS + load<u32>(contact, POINT_COUNTS) * ROW
  let maxSlide: f32 = 0
  let maxTwist: f32 = 0
  for (let row = contact + POINTS; row < end; row += ROW) {
    maxSlide += load<f32>(row, IMPULSE)
    maxTwist += load<f32>(row, IMPULSE) * load<f32>(row, RADIUS)
  }
  maxSlide *= load<f32>(contact, FRICTION)
  maxTwist *= load<f32>(contact, FRICTION)

  const normal = vectorAt(contact + NORMAL)
  const tangent1 = vectorAt(contact + TANGENT_1)
  const tangent2 = vectorAt(contact + TANGENT_2)
  let slide1 = inline.always(impulseAlong(contact + SLIDE_1, tangent1, sub(move1, move2), spin1, spin2))
  let slide2 = inline.always(impulseAlong(contact + SLIDE_2, tangent2, sub(move1, move2), spin1, spin2))
  const squared = slide1 * slide1 + slide2 * slide2
  if (squared > maxSlide * maxSlide + f32.MIN_NORMAL_VALUE) {
    const share = maxSlide / sqrt(squared)
    slide1 *= share
    slide2 *= share
  }

  let hasChanged = false
  for (let row = contact + SLIDE_1; row < end; row += ROW) {
    let direction = normal
    let impulse: f32
    if (row >= contact + POINTS) {
      impulse = inline.always(impulseAlong(row, normal, sub(move1, move2), spin1, spin2))
      if (impulse < 0) impulse = 0
    } else if (row === contact + TWIST) {
      if (load<f32>(row, EFFECTIVE_MASS) === 0) continue
      direction = f32x4.splat(0)
      impulse = load<f32>(row, IMPULSE) + dot3(sub(spin1, spin2), normal) * load<f32>(row, EFFECTIVE_MASS)
      if (abs(impulse) > maxTwist) impulse = copysign(maxTwist, impulse)
    } else {
      direction = row === contact + SLIDE_1 ? tangent1 : tangent2
      impulse = row === contact + SLIDE_1 ? slide1 : slide2
    }
    const difference = isWarmStart ? load<f32>(row, IMPULSE) : impulse - load<f32>(row, IMPULSE)
    if (difference === 0) continue
    if (!isWarmStart) store<f32>(row, impulse, IMPULSE)
    hasChanged = true
    const change = f32x4.splat(difference)
    move1 = sub(move1, mul(mul(change, v128.load32_splat(contact, INVERSE_MASS_1)), direction))
    move2 = add(move2, mul(mul(change, v128.load32_splat(contact, INVERSE_MASS_2)), direction))
    spin1 = sub(spin1, mul(change, vectorAt(row + SPIN_1)))
    spin2 = add(spin2, mul(change, vectorAt(row + SPIN_2)))
  }
  if (!hasChanged) return false
  if (hasLocks) {
    move1 = alongFreeAxes(move1, load<u32>(contact, FREE_AXES_1))
    move2 = alongFreeAxes(move2, load<u32>(contact, FREE_AXES_2))
  }
  v128.store(load<usize>(contact, TARGETS_1), withZ(move1), MOTION_LINEAR)
  v128.store(load<usize>(contact, TARGETS_1), withZ(spin1), MOTION_ANGULAR)
  v128.store(load<usize>(contact, TARGETS_2), withZ(move2), MOTION_LINEAR)
  v128.store(load<usize>(contact, TARGETS_2), withZ(spin2), MOTION_ANGULAR)
  return true
}

function passOverLanes(quad: usize, isWarmStart: bool): bool {
  let changes = 0
  for (let contact = quad; contact < quad + NUMBER && load<u32>(contact, POINT_COUNTS) !== 0; contact += 4) {
    changes |= i32(inline.always(pass(contact, load<bool>(quad, HAS_LOCKS), isWarmStart)))
  }
  return changes !== 0
}

export function warmStartSerial(quad: usize): void {
  inline.always(passOverLanes(quad, true))
}

/** Returns whether any impulse changed. */
export function solveSerial(quad: usize): bool {
  return inline.always(passOverLanes(quad, false))
}
