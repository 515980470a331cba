// Makes the rows of a quad from its four constraints, and stores their impulses. Every sum and product is taken in Jolt's
// order, and so gives its bits.

import {
  CACHED_FRICTION_IMPULSES,
  CACHED_POINT_BYTES,
  CACHED_POINT_IMPULSE,
  MOTION_FREE_AXES,
  MOTION_INVERSE_MASS,
  SCRATCH_POLYGONS,
  TYPE_DYNAMIC,
} from '../../src/layout'
import { typeOf } from '../heap'
import { scratchAt } from '../scratch'
import {
  ARM_1_AND_BIAS,
  ARM_2_AND_IMPULSE,
  BLANK,
  FIRST_POINT,
  FRICTION_IMPULSES_AND_COUNT,
  motionOf,
  NORMAL_AND_FRICTION,
  POINT_BYTES,
  SURFACE_VELOCITY_AND_MANIFOLD,
} from './constraints'
import {
  add,
  dot,
  gather,
  gatheredW,
  gatheredX,
  gatheredY,
  gatheredZ,
  massOf,
  mul,
  put,
  sub,
  times,
  turned,
  X,
  Y,
  Z,
} from './lanes'
import {
  BIAS,
  BODIES_1,
  BODIES_2,
  EFFECTIVE_MASS,
  FREE_AXES_1,
  FREE_AXES_2,
  FRICTION,
  HAS_LOCKS,
  IMPULSE,
  INVERSE_MASS_1,
  INVERSE_MASS_2,
  IS_SERIAL,
  LEVER_1,
  LEVER_2,
  MANIFOLDS,
  MAX_POINTS,
  NORMAL,
  NUMBER,
  POINT_COUNTS,
  POINTS,
  RADIUS,
  ROW,
  ROWS_END,
  SINK,
  SLIDE_1,
  SLIDE_2,
  SOURCES_1,
  SPIN_1,
  SPIN_2,
  TANGENT_1,
  TANGENT_2,
  TARGETS_1,
  TARGETS_2,
  TWIST,
  VECTOR,
} from './quad'
import { findInertia, findSpin, INVERSE_INERTIA, readRotation, SIDE_FIELDS } from './sides'

/** From the centre to each point, and to their mean, where friction acts. */
const ARMS: usize = SIDE_FIELDS
const MIDDLE: usize = ARMS + MAX_POINTS * VECTOR
const SIDE_BYTES: usize = MIDDLE + VECTOR

const LINEAR_AXES = 0b111

function readBodies(side: usize, fields: usize, sink: usize): void {
  for (let lane = fields; lane < fields + NUMBER; lane += 4) {
    const body = load<usize>(lane, BODIES_1)
    const motion = motionOf(body)
    const isDynamic = typeOf(body) === TYPE_DYNAMIC
    store<usize>(lane, motion, SOURCES_1)
    store<usize>(lane, isDynamic ? motion : sink, TARGETS_1)
    store<u32>(lane, load<u8>(isDynamic ? motion : BLANK, MOTION_FREE_AXES), FREE_AXES_1)
    store<f32>(lane, load<f32>(isDynamic ? motion : BLANK, MOTION_INVERSE_MASS), INVERSE_MASS_1)
  }
  inline.always(readRotation(side, fields))
  inline.always(findInertia(side, fields))
}

/** The lanes whose body can move, but not along every axis. */
function withLocks(free: v128): v128 {
  const linear = i32x4.splat(LINEAR_AXES)
  return v128.andnot(i32x4.ne(v128.and(free, linear), linear), i32x4.eq(free, i32x4.splat(0)))
}

/** Whether its second contact shares a dynamic body with the first, or there is no second. */
function isSerial(quad: usize): bool {
  const targets = v128.shuffle<u32>(v128.load(quad, TARGETS_1), v128.load(quad, TARGETS_2), 0, 4, 1, 5)
  const firsts = v128.shuffle<u32>(targets, targets, 0, 0, 1, 1)
  const shared = i32x4.eq(firsts, v128.shuffle<u32>(targets, targets, 2, 3, 2, 3))
  const isSink = i32x4.eq(firsts, i32x4.splat(i32(quad + SINK)))
  return load<u32>(quad, POINT_COUNTS + 4) === 0 || v128.any_true(v128.andnot(shared, isSink))
}

function findTangents(quad: usize, x: v128, y: v128, z: v128): void {
  const isWide = f32x4.gt(mul(x, x), mul(y, y))
  const larger = v128.bitselect(x, y, isWide)
  // An empty lane has no normal.
  const size = f32x4.pmax(f32x4.sqrt(add(mul(z, z), mul(larger, larger))), f32x4.splat(f32.MIN_NORMAL_VALUE))
  const across = f32x4.div(z, size)
  const firstX = v128.and(across, isWide)
  const firstY = v128.andnot(across, isWide)
  const firstZ = f32x4.div(sub(f32x4.splat(0), larger), size)
  put(quad + TANGENT_1, firstX, firstY, firstZ)
  put(
    quad + TANGENT_2,
    sub(mul(y, firstZ), mul(z, firstY)),
    sub(mul(z, firstX), mul(x, firstZ)),
    sub(mul(x, firstY), mul(y, firstX)),
  )
}

/** Finds a side's arms and their mean. The number that follows each arm in its constraint goes to `field` of its row. */
function readArms(side: usize, quad: usize, constraints: usize, offset: usize, field: usize): void {
  const counts = v128.load(quad, POINT_COUNTS)
  let sumX = f32x4.splat(0)
  let sumY = sumX
  let sumZ = sumX
  for (let index = 0, row = quad + POINTS, end = load<usize>(quad, ROWS_END); row < end; index++, row += ROW) {
    const lanes = i32x4.gt_s(counts, i32x4.splat(index))
    inline.always(gather(constraints, FIRST_POINT + index * POINT_BYTES + offset, true))
    const x = v128.and(gatheredX, lanes)
    const y = v128.and(gatheredY, lanes)
    const z = v128.and(gatheredZ, lanes)
    v128.store(row + field, v128.and(gatheredW, lanes))
    put(side + ARMS + index * VECTOR, x, y, z)
    sumX = add(sumX, x)
    sumY = add(sumY, y)
    sumZ = add(sumZ, z)
  }
  const count = f32x4.convert_i32x4_s(i32x4.max_s(counts, i32x4.splat(1)))
  put(side + MIDDLE, f32x4.div(sumX, count), f32x4.div(sumY, count), f32x4.div(sumZ, count))
}

/** Gives a row its mass in these lanes, and scales the impulse that it starts with. */
function finishRow(row: usize, mobility: v128, lanes: v128, ratio: f32): void {
  const mass = v128.and(massOf(mobility), lanes)
  v128.store(row, mass, EFFECTIVE_MASS)
  v128.store(row, v128.and(times(f32x4.splat(ratio), row + IMPULSE), f32x4.ne(mass, f32x4.splat(0))), IMPULSE)
}

/** `arm` is its offset in both sides. */
function findRow(row: usize, quad: usize, first: usize, arm: usize, direction: usize, lanes: v128, ratio: f32): void {
  const second = first + SIDE_BYTES
  const turn1 = inline.always(findSpin(first, first + arm, direction, row + LEVER_1, row + SPIN_1))
  const turn2 = inline.always(findSpin(second, second + arm, direction, row + LEVER_2, row + SPIN_2))
  const mobility = add(add(v128.load(quad, INVERSE_MASS_1), turn1), add(v128.load(quad, INVERSE_MASS_2), turn2))
  finishRow(row, mobility, lanes, ratio)
}

/** One coordinate of the spins that a unit twist gives both sides. Returns its share of their mobility. */
function findTwist(quad: usize, first: usize, axis: usize): v128 {
  const x = v128.load(quad + NORMAL, X)
  const y = v128.load(quad + NORMAL, Y)
  const z = v128.load(quad + NORMAL, Z)
  const spin1 = turned(first + INVERSE_INERTIA + axis, x, y, z)
  const spin2 = turned(first + SIDE_BYTES + INVERSE_INERTIA + axis, x, y, z)
  v128.store(quad + TWIST + axis, spin1, SPIN_1)
  v128.store(quad + TWIST + axis, spin2, SPIN_2)
  return times(add(spin1, spin2), quad + NORMAL + axis)
}

/** A point's distance from the line along the normal through the middle. */
function radiusOf(arm: usize, middle: usize, normal: usize): v128 {
  const awayX = sub(v128.load(arm, X), v128.load(middle, X))
  const awayY = sub(v128.load(arm, Y), v128.load(middle, Y))
  const awayZ = sub(v128.load(arm, Z), v128.load(middle, Z))
  const height = dot(normal, awayX, awayY, awayZ)
  const x = sub(awayX, times(height, normal + X))
  const y = sub(awayY, times(height, normal + Y))
  const z = sub(awayZ, times(height, normal + Z))
  return f32x4.sqrt(add(add(mul(x, x), mul(y, y)), mul(z, z)))
}

/** `constraints` has an address for each lane, or `BLANK`. `ratio` scales the impulses of the last step. */
export function buildQuad(quad: usize, constraints: usize, ratio: f32): void {
  inline.always(gather(constraints, 0))
  v128.store(quad, gatheredX, BODIES_1)
  v128.store(quad, gatheredY, BODIES_2)
  inline.always(gather(constraints, NORMAL_AND_FRICTION, true))
  put(quad + NORMAL, gatheredX, gatheredY, gatheredZ)
  v128.store(quad, gatheredW, FRICTION)
  findTangents(quad, gatheredX, gatheredY, gatheredZ)
  inline.always(gather(constraints, SURFACE_VELOCITY_AND_MANIFOLD, true))
  v128.store(quad, gatheredW, MANIFOLDS)
  v128.store(quad, dot(quad + TANGENT_1, gatheredX, gatheredY, gatheredZ), SLIDE_1 + BIAS)
  v128.store(quad, dot(quad + TANGENT_2, gatheredX, gatheredY, gatheredZ), SLIDE_2 + BIAS)
  inline.always(gather(constraints, FRICTION_IMPULSES_AND_COUNT, true))
  v128.store(quad, gatheredX, SLIDE_1 + IMPULSE)
  v128.store(quad, gatheredY, SLIDE_2 + IMPULSE)
  v128.store(quad, gatheredZ, TWIST + IMPULSE)
  const counts = gatheredW
  v128.store(quad, counts, POINT_COUNTS)
  const halves = i32x4.max_s(counts, v128.shuffle<i32>(counts, counts, 2, 3, 0, 1))
  const most = max(i32x4.extract_lane(halves, 0), i32x4.extract_lane(halves, 1))
  store<usize>(quad, quad + POINTS + most * ROW, ROWS_END)

  const first = scratchAt(SCRATCH_POLYGONS)
  readBodies(first, quad, quad + SINK)
  readBodies(first + SIDE_BYTES, quad + NUMBER, quad + SINK)
  readArms(first, quad, constraints, ARM_1_AND_BIAS, BIAS)
  readArms(first + SIDE_BYTES, quad, constraints, ARM_2_AND_IMPULSE, IMPULSE)
  const locked = v128.or(withLocks(v128.load(quad, FREE_AXES_1)), withLocks(v128.load(quad, FREE_AXES_2)))
  store<bool>(quad, v128.any_true(locked), HAS_LOCKS)
  store<bool>(quad, isSerial(quad), IS_SERIAL)

  const rough = f32x4.gt(v128.load(quad, FRICTION), f32x4.splat(0))
  findRow(quad + SLIDE_1, quad, first, MIDDLE, quad + TANGENT_1, rough, ratio)
  findRow(quad + SLIDE_2, quad, first, MIDDLE, quad + TANGENT_2, rough, ratio)
  const mobility = add(add(findTwist(quad, first, X), findTwist(quad, first, Y)), findTwist(quad, first, Z))
  finishRow(quad + TWIST, mobility, v128.and(rough, i32x4.gt_s(counts, i32x4.splat(1))), ratio)
  for (let index = 0; index < most; index++) {
    const row = quad + POINTS + index * ROW
    const arm = ARMS + index * VECTOR
    findRow(row, quad, first, arm, quad + NORMAL, i32x4.gt_s(counts, i32x4.splat(index)), ratio)
    v128.store(row, radiusOf(first + arm, first + MIDDLE, quad + NORMAL), RADIUS)
  }
}

function copyNumber(to: usize, from: usize): void {
  store<f32>(to, load<f32>(from))
}

/** Keeps the impulses for the next step, in Jolt's cache of manifolds. */
export function storeQuad(quad: usize): void {
  for (let lane = quad; lane < quad + NUMBER; lane += 4) {
    const manifold = load<usize>(lane, MANIFOLDS)
    if (manifold === BLANK) return
    copyNumber(manifold + CACHED_FRICTION_IMPULSES, lane + SLIDE_1 + IMPULSE)
    copyNumber(manifold + CACHED_FRICTION_IMPULSES + 4, lane + SLIDE_2 + IMPULSE)
    copyNumber(manifold + CACHED_FRICTION_IMPULSES + 8, lane + TWIST + IMPULSE)
    for (let index: u32 = 0, count = load<u32>(lane, POINT_COUNTS); index < count; index++) {
      copyNumber(manifold + CACHED_POINT_IMPULSE + index * CACHED_POINT_BYTES, lane + POINTS + index * ROW + IMPULSE)
    }
  }
}
