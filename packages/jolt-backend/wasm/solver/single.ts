// The pass of ./velocities.ts for a quad with one contact, as are those of a body that carries very many. Each must then wait
// for the last, and that wait is shorter with whole vectors than with lanes.

import { MOTION_ANGULAR, MOTION_LINEAR } from '../../src/layout'
import { add, mul, sub, Y, Z } from './lanes'
import {
  BIAS,
  EFFECTIVE_MASS,
  FRICTION,
  IMPULSE,
  INVERSE_MASS_1,
  INVERSE_MASS_2,
  LEVER_1,
  LEVER_2,
  NORMAL,
  POINTS,
  RADIUS,
  ROW,
  ROWS_END,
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

/** The vector in the first lane. */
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

/** For a quad without locks. Returns whether any impulse changed. */
export function solveSingle(quad: usize): bool {
  let move1 = v128.load(load<usize>(quad, SOURCES_1), MOTION_LINEAR)
  let spin1 = v128.load(load<usize>(quad, SOURCES_1), MOTION_ANGULAR)
  let move2 = v128.load(load<usize>(quad, SOURCES_2), MOTION_LINEAR)
  let spin2 = v128.load(load<usize>(quad, SOURCES_2), MOTION_ANGULAR)
  const end = load<usize>(quad, ROWS_END)
  let maxSlide: f32 = 0
  let maxTwist: f32 = 0
  for (let row = quad + POINTS; row < end; row += ROW) {
    maxSlide += load<f32>(row, IMPULSE)
    maxTwist += load<f32>(row, IMPULSE) * load<f32>(row, RADIUS)
  }
  maxSlide *= load<f32>(quad, FRICTION)
  maxTwist *= load<f32>(quad, FRICTION)

  const normal = vectorAt(quad + NORMAL)
  const tangent1 = vectorAt(quad + TANGENT_1)
  const tangent2 = vectorAt(quad + TANGENT_2)
  let slide1 = inline.always(impulseAlong(quad + SLIDE_1, tangent1, sub(move1, move2), spin1, spin2))
  let slide2 = inline.always(impulseAlong(quad + SLIDE_2, tangent2, sub(move1, move2), spin1, spin2))
  const squared = slide1 * slide1 + slide2 * slide2
  if (squared > maxSlide * maxSlide + f32.MIN_NORMAL_VALUE) {
    const share = maxSlide / sqrt(squared)
    slide1 *= share
    slide2 *= share
  }

  let hasChanged = false
  for (let row = quad + SLIDE_1; row < end; row += ROW) {
    let direction = normal
    let impulse: f32
    if (row >= quad + POINTS) {
      impulse = inline.always(impulseAlong(row, normal, sub(move1, move2), spin1, spin2))
      if (impulse < 0) impulse = 0
    } else if (row === quad + TWIST) {
      if (load<f32>(row, EFFECTIVE_MASS) === 0) continue
      direction = f32x4.splat(0)
      impulse = stoppingImpulse(row, dot3(sub(spin1, spin2), normal))
      if (abs(impulse) > maxTwist) impulse = copysign(maxTwist, impulse)
    } else {
      direction = row === quad + SLIDE_1 ? tangent1 : tangent2
      impulse = row === quad + SLIDE_1 ? slide1 : slide2
    }
    if (impulse === load<f32>(row, IMPULSE)) continue
    const change = f32x4.splat(impulse - load<f32>(row, IMPULSE))
    store<f32>(row, impulse, IMPULSE)
    hasChanged = true
    move1 = sub(move1, mul(mul(change, v128.load32_splat(quad, INVERSE_MASS_1)), direction))
    move2 = add(move2, mul(mul(change, v128.load32_splat(quad, INVERSE_MASS_2)), direction))
    spin1 = sub(spin1, mul(change, vectorAt(row + SPIN_1)))
    spin2 = add(spin2, mul(change, vectorAt(row + SPIN_2)))
  }
  if (!hasChanged) return false
  v128.store(load<usize>(quad, TARGETS_1), withZ(move1), MOTION_LINEAR)
  v128.store(load<usize>(quad, TARGETS_1), withZ(spin1), MOTION_ANGULAR)
  v128.store(load<usize>(quad, TARGETS_2), withZ(move2), MOTION_LINEAR)
  v128.store(load<usize>(quad, TARGETS_2), withZ(spin2), MOTION_ANGULAR)
  return true
}
