// One pass of Jolt's contact solver over a quad. Every sum and product is taken in Jolt's order, and so gives its bits.
// A processor may have only 16 registers for SIMD. So the spins are kept in those, and the linear velocities in scratch space.

import { MOTION_ANGULAR, MOTION_LINEAR, SCRATCH_POLYGONS } from '../../src/layout'
import { scratchAt } from '../scratch'
import { add, isAnySet, laneAt, mul, put, scatter, sub, times, X, xOf, Y, yOf, Z, zOf } from './lanes'
import {
  BIAS,
  EFFECTIVE_MASS,
  FRICTION,
  HAS_LOCKS,
  IMPULSE,
  INVERSE_MASS_1,
  INVERSE_MASS_2,
  IS_SERIAL,
  LEVER_1,
  LEVER_2,
  NORMAL,
  NUMBER,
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
import { solveSerial, warmStartSerial } from './serial'
import { ifFree } from './sides'

// Fields of the scratch space.
const MOVE_1: usize = 0
const MOVE_2: usize = MOVE_1 + VECTOR
/** The most that friction can do with the load that the points had when the pass began. */
const MAX_SLIDE: usize = MOVE_2 + VECTOR
const MAX_TWIST: usize = MAX_SLIDE + NUMBER
/** The bits of every change of an impulse. */
const CHANGES: usize = MAX_TWIST + NUMBER
/** For `now`. */
const UNREAD: usize = CHANGES + NUMBER

/** V8 puts off arithmetic until it is needed but not loads, and so runs out of registers. A store makes it catch up. */
function now(scratch: usize, value: v128): v128 {
  v128.store(scratch, value, UNREAD)
  return value
}

function readMoves(moves: usize, sources: usize): void {
  const a = laneAt(sources, 0, MOTION_LINEAR)
  const b = laneAt(sources, 1, MOTION_LINEAR)
  const c = laneAt(sources, 2, MOTION_LINEAR)
  const d = laneAt(sources, 3, MOTION_LINEAR)
  put(moves, xOf(a, b, c, d), yOf(a, b, c, d), zOf(a, b, c, d))
}

/** `fields` is the address of the quad, plus `NUMBER` for the second side. */
function keepFreeAxes(moves: usize, fields: usize): void {
  const x = ifFree(v128.load(moves, X), fields, 1)
  put(moves, x, ifFree(v128.load(moves, Y), fields, 2), ifFree(v128.load(moves, Z), fields, 4))
}

function writeMoves(moves: usize, targets: usize): void {
  inline.always(scatter(targets, MOTION_LINEAR, v128.load(moves, X), v128.load(moves, Y), v128.load(moves, Z)))
}

/** The share of one axis in the speed along a row. */
function speedIn(scratch: usize, row: usize, direction: usize, axis: usize, spin1: v128, spin2: v128): v128 {
  const closing = times(sub(v128.load(scratch + axis, MOVE_1), v128.load(scratch + axis, MOVE_2)), direction + axis)
  return now(scratch, sub(add(closing, times(spin1, row + LEVER_1 + axis)), times(spin2, row + LEVER_2 + axis)))
}

/** The whole impulse that would stop a row, given the shares of its speed. */
function stoppingImpulse(row: usize, inX: v128, inY: v128, inZ: v128): v128 {
  return add(times(sub(add(add(inX, inY), inZ), v128.load(row, BIAS)), row + EFFECTIVE_MASS), v128.load(row, IMPULSE))
}

/** Sets the whole impulse of a row, and returns its change. */
function changeTo(scratch: usize, row: usize, impulse: v128): v128 {
  const change = sub(impulse, v128.load(row, IMPULSE))
  v128.store(row, impulse, IMPULSE)
  v128.store(scratch, v128.or(change, v128.load(scratch, CHANGES)), CHANGES)
  return change
}

function pushIn(scratch: usize, direction: usize, push1: v128, push2: v128): void {
  const way = v128.load(direction)
  v128.store(scratch, sub(v128.load(scratch, MOVE_1), mul(push1, way)), MOVE_1)
  v128.store(scratch, add(v128.load(scratch, MOVE_2), mul(push2, way)), MOVE_2)
}

/** Applies an impulse to the linear velocities. */
function push(scratch: usize, quad: usize, direction: usize, impulse: v128): void {
  const push1 = times(impulse, quad + INVERSE_MASS_1)
  const push2 = times(impulse, quad + INVERSE_MASS_2)
  inline.always(pushIn(scratch + X, direction + X, push1, push2))
  inline.always(pushIn(scratch + Y, direction + Y, push1, push2))
  inline.always(pushIn(scratch + Z, direction + Z, push1, push2))
}

/** `field` is the address of the quad, plus the offset of one coordinate of a spin in a row. */
function lessSlides(spin: v128, field: usize, first: v128, second: v128): v128 {
  return sub(sub(spin, times(first, field + SLIDE_1)), times(second, field + SLIDE_2))
}

function plusSlides(spin: v128, field: usize, first: v128, second: v128): v128 {
  return add(add(spin, times(first, field + SLIDE_1)), times(second, field + SLIDE_2))
}

/** Sets `MAX_SLIDE` and `MAX_TWIST`. Returns whether any row has an impulse. Between bodies that stand side by side, none has. */
function limitFriction(scratch: usize, quad: usize, end: usize): bool {
  let total = v128.load(quad + POINTS, IMPULSE)
  let moment = times(total, quad + POINTS + RADIUS)
  for (let row = quad + POINTS + ROW; row < end; row += ROW) {
    const impulse = v128.load(row, IMPULSE)
    total = add(total, impulse)
    moment = add(moment, times(impulse, row + RADIUS))
  }
  v128.store(scratch, times(total, quad + FRICTION), MAX_SLIDE)
  v128.store(scratch, times(moment, quad + FRICTION), MAX_TWIST)
  const slides = v128.or(v128.load(quad, SLIDE_1 + IMPULSE), v128.load(quad, SLIDE_2 + IMPULSE))
  return isAnySet(v128.or(v128.or(total, slides), v128.load(quad, TWIST + IMPULSE)))
}

/** Returns whether any impulse changed. It is one function so that the spins can stay in registers. */
function pass(scratch: usize, quad: usize, isWarmStart: bool): bool {
  const end = load<usize>(quad, ROWS_END)
  const isLoaded = inline.always(limitFriction(scratch, quad, end))
  if (isWarmStart && !isLoaded) return false
  v128.store(scratch, f32x4.splat(0), CHANGES)
  inline.always(readMoves(scratch + MOVE_1, quad + SOURCES_1))
  inline.always(readMoves(scratch + MOVE_2, quad + SOURCES_2))
  let a = laneAt(quad + SOURCES_1, 0, MOTION_ANGULAR)
  let b = laneAt(quad + SOURCES_1, 1, MOTION_ANGULAR)
  let c = laneAt(quad + SOURCES_1, 2, MOTION_ANGULAR)
  let d = laneAt(quad + SOURCES_1, 3, MOTION_ANGULAR)
  let spin1X = xOf(a, b, c, d)
  let spin1Y = yOf(a, b, c, d)
  let spin1Z = zOf(a, b, c, d)
  a = laneAt(quad + SOURCES_2, 0, MOTION_ANGULAR)
  b = laneAt(quad + SOURCES_2, 1, MOTION_ANGULAR)
  c = laneAt(quad + SOURCES_2, 2, MOTION_ANGULAR)
  d = laneAt(quad + SOURCES_2, 3, MOTION_ANGULAR)
  let spin2X = xOf(a, b, c, d)
  let spin2Y = yOf(a, b, c, d)
  let spin2Z = zOf(a, b, c, d)

  let first: v128
  let second: v128
  let slides = true
  if (isWarmStart) {
    first = v128.load(quad + SLIDE_1, IMPULSE)
    second = v128.load(quad + SLIDE_2, IMPULSE)
  } else {
    // The two tangents share one limit, so both are measured before either pushes.
    first = stoppingImpulse(
      quad + SLIDE_1,
      inline.always(speedIn(scratch, quad + SLIDE_1, quad + TANGENT_1, X, spin1X, spin2X)),
      inline.always(speedIn(scratch, quad + SLIDE_1, quad + TANGENT_1, Y, spin1Y, spin2Y)),
      inline.always(speedIn(scratch, quad + SLIDE_1, quad + TANGENT_1, Z, spin1Z, spin2Z)),
    )
    now(scratch, first)
    // Without a load that limit keeps both at zero, unless they are too small to square.
    const least = f32x4.splat(f32.MIN_NORMAL_VALUE)
    second = first
    slides = isLoaded || v128.any_true(v128.and(f32x4.le(mul(first, first), least), v128.load(quad, FRICTION)))
    if (slides) {
      second = stoppingImpulse(
        quad + SLIDE_2,
        inline.always(speedIn(scratch, quad + SLIDE_2, quad + TANGENT_2, X, spin1X, spin2X)),
        inline.always(speedIn(scratch, quad + SLIDE_2, quad + TANGENT_2, Y, spin1Y, spin2Y)),
        inline.always(speedIn(scratch, quad + SLIDE_2, quad + TANGENT_2, Z, spin1Z, spin2Z)),
      )
      const most = v128.load(scratch, MAX_SLIDE)
      const squared = add(mul(first, first), mul(second, second))
      const slips = f32x4.gt(squared, add(mul(most, most), least))
      const share = v128.bitselect(f32x4.div(most, f32x4.sqrt(squared)), f32x4.splat(1), slips)
      first = changeTo(scratch, quad + SLIDE_1, mul(first, share))
      second = changeTo(scratch, quad + SLIDE_2, mul(second, share))
    }
  }
  if (slides) {
    spin1X = now(scratch, lessSlides(spin1X, quad + SPIN_1 + X, first, second))
    spin1Y = now(scratch, lessSlides(spin1Y, quad + SPIN_1 + Y, first, second))
    spin1Z = now(scratch, lessSlides(spin1Z, quad + SPIN_1 + Z, first, second))
    spin2X = now(scratch, plusSlides(spin2X, quad + SPIN_2 + X, first, second))
    spin2Y = now(scratch, plusSlides(spin2Y, quad + SPIN_2 + Y, first, second))
    spin2Z = now(scratch, plusSlides(spin2Z, quad + SPIN_2 + Z, first, second))
    inline.always(push(scratch, quad, quad + TANGENT_1, first))
    inline.always(push(scratch, quad, quad + TANGENT_2, second))
  }

  // A single point does not resist a twist.
  if (isLoaded && end > quad + POINTS + ROW) {
    const row = quad + TWIST
    let twist: v128
    if (isWarmStart) twist = v128.load(row, IMPULSE)
    else {
      const flat = add(times(sub(spin1X, spin2X), quad + NORMAL + X), times(sub(spin1Y, spin2Y), quad + NORMAL + Y))
      const rate = add(flat, times(sub(spin1Z, spin2Z), quad + NORMAL + Z))
      const impulse = add(times(rate, row + EFFECTIVE_MASS), v128.load(row, IMPULSE))
      const most = v128.load(scratch, MAX_TWIST)
      twist = changeTo(scratch, row, f32x4.pmin(f32x4.pmax(impulse, f32x4.neg(most)), most))
    }
    spin1X = sub(spin1X, times(twist, row + SPIN_1 + X))
    spin1Y = sub(spin1Y, times(twist, row + SPIN_1 + Y))
    spin1Z = sub(spin1Z, times(twist, row + SPIN_1 + Z))
    spin2X = add(spin2X, times(twist, row + SPIN_2 + X))
    spin2Y = add(spin2Y, times(twist, row + SPIN_2 + Y))
    spin2Z = add(spin2Z, times(twist, row + SPIN_2 + Z))
  }

  for (let row = quad + POINTS; row < end; row += ROW) {
    let change: v128
    if (isWarmStart) change = v128.load(row, IMPULSE)
    else {
      const impulse = stoppingImpulse(
        row,
        inline.always(speedIn(scratch, row, quad + NORMAL, X, spin1X, spin2X)),
        inline.always(speedIn(scratch, row, quad + NORMAL, Y, spin1Y, spin2Y)),
        inline.always(speedIn(scratch, row, quad + NORMAL, Z, spin1Z, spin2Z)),
      )
      if (!isLoaded && !v128.any_true(f32x4.gt(impulse, f32x4.splat(0)))) continue
      change = changeTo(scratch, row, f32x4.pmax(impulse, f32x4.splat(0)))
    }
    inline.always(push(scratch, quad, quad + NORMAL, change))
    spin1X = sub(spin1X, times(change, row + SPIN_1 + X))
    spin1Y = sub(spin1Y, times(change, row + SPIN_1 + Y))
    spin1Z = sub(spin1Z, times(change, row + SPIN_1 + Z))
    spin2X = add(spin2X, times(change, row + SPIN_2 + X))
    spin2Y = add(spin2Y, times(change, row + SPIN_2 + Y))
    spin2Z = add(spin2Z, times(change, row + SPIN_2 + Z))
  }

  if (!isWarmStart && !isAnySet(v128.load(scratch, CHANGES))) return false
  inline.always(scatter(quad + TARGETS_1, MOTION_ANGULAR, spin1X, spin1Y, spin1Z))
  inline.always(scatter(quad + TARGETS_2, MOTION_ANGULAR, spin2X, spin2Y, spin2Z))
  if (load<bool>(quad, HAS_LOCKS)) {
    keepFreeAxes(scratch + MOVE_1, quad)
    keepFreeAxes(scratch + MOVE_2, quad + NUMBER)
  }
  inline.always(writeMoves(scratch + MOVE_1, quad + TARGETS_1))
  inline.always(writeMoves(scratch + MOVE_2, quad + TARGETS_2))
  return true
}

/** Applies the impulses that the rows start with. */
export function warmStartQuad(quad: usize): void {
  if (load<bool>(quad, IS_SERIAL)) warmStartSerial(quad)
  else inline.always(pass(scratchAt(SCRATCH_POLYGONS), quad, true))
}

/** Solves the quads from one address up to another. Returns whether any impulse changed. */
export function solveQuads(quad: usize, end: usize): bool {
  const scratch = scratchAt(SCRATCH_POLYGONS)
  let changes = 0
  for (; quad < end; quad = load<usize>(quad, ROWS_END)) {
    changes |= i32(load<bool>(quad, IS_SERIAL) ? solveSerial(quad) : inline.always(pass(scratch, quad, false)))
  }
  return changes !== 0
}
