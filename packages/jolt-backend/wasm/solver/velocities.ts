// One pass of Jolt's contact solver over a quad. Every sum and product is taken in Jolt's order, and so gives its bits.

import { MOTION_ANGULAR, MOTION_LINEAR } from '../../src/layout'
import { add, gather, gatheredX, gatheredY, gatheredZ, sub, times, X, Y, Z } from './lanes'
import {
  BIAS,
  EFFECTIVE_MASS,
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
  VECTOR,
} from './quad'
import { ifFree } from './sides'
import { solveSingle } from './single'

/** The reverse of `gather`. Jolt's vectors repeat z in their fourth lane. */
function scatter(targets: usize, offset: usize, x: v128, y: v128, z: v128): void {
  const front = v128.shuffle<f32>(x, y, 0, 4, 1, 5)
  const back = v128.shuffle<f32>(x, y, 2, 6, 3, 7)
  const frontZ = v128.shuffle<f32>(z, z, 0, 0, 1, 1)
  const backZ = v128.shuffle<f32>(z, z, 2, 2, 3, 3)
  v128.store(load<usize>(targets) + offset, v128.shuffle<f64>(front, frontZ, 0, 2))
  v128.store(load<usize>(targets, 4) + offset, v128.shuffle<f64>(front, frontZ, 1, 3))
  v128.store(load<usize>(targets, 8) + offset, v128.shuffle<f64>(back, backZ, 0, 2))
  v128.store(load<usize>(targets, 12) + offset, v128.shuffle<f64>(back, backZ, 1, 3))
}

/** The share of one axis in the speed along a row. `row` and `direction` have that axis added. */
function speedIn(row: usize, direction: usize, closing: v128, spin1: v128, spin2: v128): v128 {
  return sub(add(times(closing, direction), times(spin1, row + LEVER_1)), times(spin2, row + LEVER_2))
}

/** The whole impulse that would stop a row, given the shares of its speed. */
function stoppingImpulse(row: usize, inX: v128, inY: v128, inZ: v128): v128 {
  return add(v128.load(row, IMPULSE), times(sub(add(add(inX, inY), inZ), v128.load(row, BIAS)), row + EFFECTIVE_MASS))
}

/** Returns whether any impulse changed. It is one function so that the twelve velocities can stay in registers. */
function pass(quad: usize, isWarmStart: bool): bool {
  inline.always(gather(quad + SOURCES_1, MOTION_LINEAR))
  let move1X = gatheredX
  let move1Y = gatheredY
  let move1Z = gatheredZ
  inline.always(gather(quad + SOURCES_1, MOTION_ANGULAR))
  let spin1X = gatheredX
  let spin1Y = gatheredY
  let spin1Z = gatheredZ
  inline.always(gather(quad + SOURCES_2, MOTION_LINEAR))
  let move2X = gatheredX
  let move2Y = gatheredY
  let move2Z = gatheredZ
  inline.always(gather(quad + SOURCES_2, MOTION_ANGULAR))
  let spin2X = gatheredX
  let spin2Y = gatheredY
  let spin2Z = gatheredZ

  const end = load<usize>(quad, ROWS_END)
  let maxSlide = f32x4.splat(0)
  let maxTwist = f32x4.splat(0)
  for (let row = quad + POINTS; row < end; row += ROW) {
    maxSlide = add(maxSlide, v128.load(row, IMPULSE))
    maxTwist = add(maxTwist, times(v128.load(row, IMPULSE), row + RADIUS))
  }
  maxSlide = times(maxSlide, quad + FRICTION)
  maxTwist = times(maxTwist, quad + FRICTION)

  // The two tangents share one limit, so both are measured before either pushes.
  let slide2 = stoppingImpulse(
    quad + SLIDE_2,
    speedIn(quad + SLIDE_2 + X, quad + TANGENT_2 + X, sub(move1X, move2X), spin1X, spin2X),
    speedIn(quad + SLIDE_2 + Y, quad + TANGENT_2 + Y, sub(move1Y, move2Y), spin1Y, spin2Y),
    speedIn(quad + SLIDE_2 + Z, quad + TANGENT_2 + Z, sub(move1Z, move2Z), spin1Z, spin2Z),
  )
  let hasChanged = false
  for (let row = quad + SLIDE_1, next = quad + TANGENT_1; row < end; row += ROW) {
    const direction = next
    if (row < quad + POINTS) next += VECTOR
    let impulse: v128
    if (isWarmStart) impulse = v128.load(row, IMPULSE)
    else if (row === quad + SLIDE_2) impulse = slide2
    else if (row === quad + TWIST) {
      const normal = quad + NORMAL
      impulse = stoppingImpulse(
        row,
        times(sub(spin1X, spin2X), normal + X),
        times(sub(spin1Y, spin2Y), normal + Y),
        times(sub(spin1Z, spin2Z), normal + Z),
      )
      impulse = f32x4.pmin(f32x4.pmax(impulse, f32x4.neg(maxTwist)), maxTwist)
    } else {
      impulse = stoppingImpulse(
        row,
        speedIn(row + X, direction + X, sub(move1X, move2X), spin1X, spin2X),
        speedIn(row + Y, direction + Y, sub(move1Y, move2Y), spin1Y, spin2Y),
        speedIn(row + Z, direction + Z, sub(move1Z, move2Z), spin1Z, spin2Z),
      )
      if (row === quad + SLIDE_1) {
        const squared = add(f32x4.mul(impulse, impulse), f32x4.mul(slide2, slide2))
        const slips = f32x4.gt(squared, add(f32x4.mul(maxSlide, maxSlide), f32x4.splat(f32.MIN_NORMAL_VALUE)))
        const share = v128.bitselect(f32x4.div(maxSlide, f32x4.sqrt(squared)), f32x4.splat(1), slips)
        impulse = f32x4.mul(impulse, share)
        slide2 = f32x4.mul(slide2, share)
      } else impulse = f32x4.pmax(impulse, f32x4.splat(0))
    }

    const change = isWarmStart ? impulse : sub(impulse, v128.load(row, IMPULSE))
    if (!v128.any_true(i32x4.shl(change, 1))) continue
    if (!isWarmStart) v128.store(row, impulse, IMPULSE)
    hasChanged = true
    const push1 = times(change, quad + INVERSE_MASS_1)
    move1X = sub(move1X, times(push1, direction + X))
    move1Y = sub(move1Y, times(push1, direction + Y))
    move1Z = sub(move1Z, times(push1, direction + Z))
    const push2 = times(change, quad + INVERSE_MASS_2)
    move2X = add(move2X, times(push2, direction + X))
    move2Y = add(move2Y, times(push2, direction + Y))
    move2Z = add(move2Z, times(push2, direction + Z))
    spin1X = sub(spin1X, times(change, row + SPIN_1 + X))
    spin1Y = sub(spin1Y, times(change, row + SPIN_1 + Y))
    spin1Z = sub(spin1Z, times(change, row + SPIN_1 + Z))
    spin2X = add(spin2X, times(change, row + SPIN_2 + X))
    spin2Y = add(spin2Y, times(change, row + SPIN_2 + Y))
    spin2Z = add(spin2Z, times(change, row + SPIN_2 + Z))
  }

  if (!hasChanged) return false
  if (load<bool>(quad, HAS_LOCKS)) {
    move1X = ifFree(move1X, quad, 1)
    move1Y = ifFree(move1Y, quad, 2)
    move1Z = ifFree(move1Z, quad, 4)
    move2X = ifFree(move2X, quad + NUMBER, 1)
    move2Y = ifFree(move2Y, quad + NUMBER, 2)
    move2Z = ifFree(move2Z, quad + NUMBER, 4)
  }
  inline.always(scatter(quad + TARGETS_1, MOTION_LINEAR, move1X, move1Y, move1Z))
  inline.always(scatter(quad + TARGETS_1, MOTION_ANGULAR, spin1X, spin1Y, spin1Z))
  inline.always(scatter(quad + TARGETS_2, MOTION_LINEAR, move2X, move2Y, move2Z))
  inline.always(scatter(quad + TARGETS_2, MOTION_ANGULAR, spin2X, spin2Y, spin2Z))
  return true
}

/** Applies the impulses that the rows start with. */
export function warmStartQuad(quad: usize): void {
  inline.always(pass(quad, true))
}

export function solveQuad(quad: usize): bool {
  const isSingle = load<u32>(quad, POINT_COUNTS + 4) === 0 && !load<bool>(quad, HAS_LOCKS)
  return isSingle ? solveSingle(quad) : inline.always(pass(quad, false))
}
