// One of Jolt's position iterations over a quad. Every sum and product is taken in Jolt's order, and so gives its bits.

import {
  BODY_POSITION,
  BODY_ROTATION,
  CACHED_POINT_BYTES,
  CACHED_POINTS,
  FLOAT3_BYTES,
  MOTION_FREE_AXES,
  MOTION_INVERSE_INERTIA,
  PHYSICS_BAUMGARTE,
  PHYSICS_MAX_CORRECTION,
  PHYSICS_VELOCITY_ITERATIONS,
  SCRATCH_POLYGONS,
  WORLD_SYSTEM_ITERATIONS,
} from '../../src/layout'
import { PENETRATION_SLOP, world } from '../imports'
import { scratchAt } from '../scratch'
import { add, gather, gatheredX, gatheredY, gatheredZ, mul, sub, times, X, Y, Z } from './lanes'
import { BODIES_1, INVERSE_MASS_1, MANIFOLDS, NORMAL, NUMBER, POINT_COUNTS, SOURCES_1, TARGETS_1, VECTOR } from './quad'

// A side holds the first or the second bodies of the four contacts, in scratch space.
const POSITION: usize = 0
const ROTATION: usize = POSITION + VECTOR
const W: usize = 3 * NUMBER
/** The axes, and the three columns of the inverse inertia, as they were when the contact's turn began. */
const AXES: usize = ROTATION + 4 * NUMBER
const INVERSE_INERTIA: usize = AXES + 3 * VECTOR
/** From the centre to the point in hand. */
const ARM: usize = INVERSE_INERTIA + 3 * VECTOR
/** Jolt's bits for the free axes, or 0 for a body that is not dynamic. */
const FREE_AXES: usize = ARM + VECTOR
/** The turn that a unit impulse at the point gives. */
const SPIN: usize = FREE_AXES + NUMBER
const SIDE_BYTES: usize = SPIN + VECTOR

/** Radians. Jolt makes no smaller turn. */
const MIN_TURN: f32 = 1e-6

function put(vector: usize, x: v128, y: v128, z: v128): void {
  v128.store(vector, x, X)
  v128.store(vector, y, Y)
  v128.store(vector, z, Z)
}

function dot(vector: usize, x: v128, y: v128, z: v128): v128 {
  return add(add(times(x, vector + X), times(y, vector + Y)), times(z, vector + Z))
}

/** One coordinate of a vector times three axes. `row` is the address of that coordinate in the first. */
function turned(row: usize, x: v128, y: v128, z: v128): v128 {
  return add(add(times(x, row), times(y, row + VECTOR)), times(z, row + 2 * VECTOR))
}

function putTurned(vector: usize, axes: usize, x: v128, y: v128, z: v128): void {
  put(vector, turned(axes + X, x, y, z), turned(axes + Y, x, y, z), turned(axes + Z, x, y, z))
}

function findAxes(axes: usize, rotation: usize): void {
  const x = v128.load(rotation, X)
  const y = v128.load(rotation, Y)
  const z = v128.load(rotation, Z)
  const xx = mul(add(x, x), x)
  const yy = mul(add(y, y), y)
  const zz = mul(add(z, z), z)
  const xy = mul(add(x, x), y)
  const xz = mul(add(x, x), z)
  const yz = mul(add(y, y), z)
  const xw = times(add(x, x), rotation + W)
  const yw = times(add(y, y), rotation + W)
  const zw = times(add(z, z), rotation + W)
  const one = f32x4.splat(1)
  put(axes, sub(sub(one, yy), zz), add(xy, zw), sub(xz, yw))
  put(axes + VECTOR, sub(xy, zw), sub(sub(one, zz), xx), add(yz, xw))
  put(axes + 2 * VECTOR, add(xz, yw), sub(yz, xw), sub(sub(one, xx), yy))
}

/** `fields` is the address of a quad, plus `NUMBER` for the second side. */
function readPoses(side: usize, fields: usize): void {
  inline.always(gather(fields + BODIES_1, BODY_POSITION))
  put(side + POSITION, gatheredX, gatheredY, gatheredZ)
  inline.always(gather(fields + BODIES_1, BODY_ROTATION))
  put(side + ROTATION, gatheredX, gatheredY, gatheredZ)
  inline.always(gather(fields + BODIES_1, BODY_ROTATION + 4))
  v128.store(side + ROTATION, gatheredZ, W)
  findAxes(side + AXES, side + ROTATION)
}

function readInertia(side: usize, fields: usize): void {
  gather(fields + SOURCES_1, MOTION_INVERSE_INERTIA)
  const axes = side + AXES
  for (let column: usize = 0; column < 3; column++) {
    const x = times(gatheredX, axes + column * NUMBER)
    const y = times(gatheredY, axes + column * NUMBER + VECTOR)
    const z = times(gatheredZ, axes + column * NUMBER + 2 * VECTOR)
    putTurned(side + INVERSE_INERTIA + column * VECTOR, axes, x, y, z)
  }
  for (let lane: usize = 0; lane < NUMBER; lane += 4) {
    const motion = load<usize>(fields + lane, TARGETS_1)
    store<u32>(side + lane, motion === 0 ? 0 : load<u8>(motion, MOTION_FREE_AXES), FREE_AXES)
  }
}

function writePoses(side: usize, fields: usize): void {
  for (let lane: usize = 0; lane < NUMBER; lane += 4) {
    if (load<usize>(fields + lane, TARGETS_1) === 0) continue
    const body = load<usize>(fields + lane, BODIES_1)
    const from = side + lane + POSITION
    v128.store(
      body,
      f32x4(load<f32>(from, X), load<f32>(from, Y), load<f32>(from, Z), load<f32>(from, Z)),
      BODY_POSITION,
    )
    const turn = side + lane + ROTATION
    v128.store(
      body,
      f32x4(load<f32>(turn, X), load<f32>(turn, Y), load<f32>(turn, Z), load<f32>(turn, W)),
      BODY_ROTATION,
    )
  }
}

/** Finds the arm of a point of each manifold. `lanes` has all bits of those that have it. */
function findArm(side: usize, quad: usize, offset: usize, lanes: v128): void {
  inline.always(gather(quad + MANIFOLDS, offset))
  putTurned(side + ARM, side + AXES, v128.and(gatheredX, lanes), v128.and(gatheredY, lanes), v128.and(gatheredZ, lanes))
}

/** The first side's number less the second's. */
function differenceAt(first: usize, offset: usize): v128 {
  return sub(v128.load(first + offset), v128.load(first + offset, SIDE_BYTES))
}

/** Zero in each lane where the axis with this bit is locked. */
function ifFree(value: v128, side: usize, bit: i32): v128 {
  return v128.and(value, i32x4.eq(v128.and(v128.load(side, FREE_AXES), i32x4.splat(bit)), i32x4.splat(bit)))
}

/** Sets `SPIN`, and returns how far a unit impulse along the normal moves a point by turning its body. */
function findSpin(side: usize, normal: usize): v128 {
  const armX = v128.load(side + ARM, X)
  const armY = v128.load(side + ARM, Y)
  const armZ = v128.load(side + ARM, Z)
  const leverX = ifFree(sub(times(armY, normal + Z), times(armZ, normal + Y)), side, 8)
  const leverY = ifFree(sub(times(armZ, normal + X), times(armX, normal + Z)), side, 16)
  const leverZ = ifFree(sub(times(armX, normal + Y), times(armY, normal + X)), side, 32)
  const spinX = turned(side + INVERSE_INERTIA + X, leverX, leverY, leverZ)
  const spinY = turned(side + INVERSE_INERTIA + Y, leverX, leverY, leverZ)
  const spinZ = turned(side + INVERSE_INERTIA + Z, leverX, leverY, leverZ)
  put(side + SPIN, ifFree(spinX, side, 8), ifFree(spinY, side, 16), ifFree(spinZ, side, 32))
  return dot(side + SPIN, leverX, leverY, leverZ)
}

function series(squared: v128, first: f32, second: f32, third: f32): v128 {
  return mul(add(mul(add(mul(f32x4.splat(first), squared), f32x4.splat(second)), squared), f32x4.splat(third)), squared)
}

/** Turns the bodies by their `SPIN` times an impulse, with Jolt's own sine and cosine. */
function turn(side: usize, impulse: v128): void {
  const aboutX = times(impulse, side + SPIN + X)
  const aboutY = times(impulse, side + SPIN + Y)
  const aboutZ = times(impulse, side + SPIN + Z)
  const angle = f32x4.sqrt(add(add(mul(aboutX, aboutX), mul(aboutY, aboutY)), mul(aboutZ, aboutZ)))
  const turns = f32x4.gt(angle, f32x4.splat(MIN_TURN))
  if (!v128.any_true(turns)) return

  let half = mul(angle, f32x4.splat(0.5))
  const quarters = f32x4.trunc(add(mul(half, f32x4.splat(2 / f32(Math.PI))), f32x4.splat(0.5)))
  half = sub(sub(half, mul(quarters, f32x4.splat(1.5703125))), mul(quarters, f32x4.splat(4.837512969970703e-4)))
  half = sub(half, mul(quarters, f32x4.splat(7.549789948768648e-8)))
  const squared = mul(half, half)
  const cosineRest = mul(series(squared, 2.443315711809948e-5, -1.388731625493765e-3, 4.166664568298827e-2), squared)
  let cosine = add(sub(cosineRest, mul(squared, f32x4.splat(0.5))), f32x4.splat(1))
  let sine = add(mul(series(squared, -1.9515295891e-4, 8.3321608736e-3, -1.6666654611e-1), half), half)
  if (v128.any_true(quarters)) {
    const count = i32x4.trunc_sat_f32x4_s(quarters)
    const isOdd = i32x4.shr_s(i32x4.shl(count, 31), 31)
    const sign = i32x4.shl(i32x4.shr_u(count, 1), 31)
    const oldSine = sine
    sine = v128.xor(v128.bitselect(cosine, oldSine, isOdd), sign)
    cosine = v128.xor(v128.bitselect(f32x4.neg(oldSine), cosine, isOdd), sign)
  }

  const a = mul(f32x4.div(aboutX, angle), sine)
  const b = mul(f32x4.div(aboutY, angle), sine)
  const c = mul(f32x4.div(aboutZ, angle), sine)
  const old = side + ROTATION
  const x = add(add(times(a, old + W), times(b, old + Z)), sub(times(cosine, old + X), times(c, old + Y)))
  const y = add(add(times(b, old + W), times(c, old + X)), sub(times(cosine, old + Y), times(a, old + Z)))
  const z = add(add(times(c, old + W), times(a, old + Y)), sub(times(cosine, old + Z), times(b, old + X)))
  const w = sub(sub(times(cosine, old + W), times(c, old + Z)), add(times(a, old + X), times(b, old + Y)))
  const size = f32x4.sqrt(add(add(mul(x, x), mul(y, y)), add(mul(z, z), mul(w, w))))
  v128.store(old, v128.bitselect(f32x4.div(x, size), v128.load(old, X), turns), X)
  v128.store(old, v128.bitselect(f32x4.div(y, size), v128.load(old, Y), turns), Y)
  v128.store(old, v128.bitselect(f32x4.div(z, size), v128.load(old, Z), turns), Z)
  v128.store(old, v128.bitselect(f32x4.div(w, size), v128.load(old, W), turns), W)
}

function push(side: usize, fields: usize, normal: usize, impulse: v128): void {
  const travel = times(impulse, fields + INVERSE_MASS_1)
  put(
    side + POSITION,
    add(v128.load(side + POSITION, X), ifFree(times(travel, normal + X), side, 1)),
    add(v128.load(side + POSITION, Y), ifFree(times(travel, normal + Y), side, 2)),
    add(v128.load(side + POSITION, Z), ifFree(times(travel, normal + Z), side, 4)),
  )
  turn(side, impulse)
}

/** Pushes the two sides apart at their points, in the lanes whose overlap is not zero. */
function part(first: usize, second: usize, quad: usize, overlap: v128): void {
  const normal = quad + NORMAL
  const mobility = add(
    add(v128.load(quad, INVERSE_MASS_1), findSpin(first, normal)),
    add(v128.load(quad + NUMBER, INVERSE_MASS_1), findSpin(second, normal)),
  )
  const mass = v128.and(f32x4.div(f32x4.splat(1), mobility), f32x4.ge(mobility, f32x4.splat(f32.MIN_NORMAL_VALUE)))
  const impulse = mul(mul(mass, f32x4.splat(settingAt(PHYSICS_BAUMGARTE))), overlap)
  push(first, quad, normal, f32x4.neg(impulse))
  push(second, quad + NUMBER, normal, impulse)
}

function settingAt(offset: usize): f32 {
  return load<f32>(load<usize>(world, WORLD_SYSTEM_ITERATIONS) - PHYSICS_VELOCITY_ITERATIONS + offset)
}

/** Returns whether any point overlaps by more than the slop. */
export function correctQuad(quad: usize): bool {
  const first = scratchAt(SCRATCH_POLYGONS)
  const second = first + SIDE_BYTES
  readPoses(first, quad)
  readPoses(second, quad + NUMBER)
  const awayX = differenceAt(first, POSITION + X)
  const awayY = differenceAt(first, POSITION + Y)
  const awayZ = differenceAt(first, POSITION + Z)
  let hasMoved = false
  for (let index = 0; ; index++) {
    const lanes = i32x4.gt_s(v128.load(quad, POINT_COUNTS), i32x4.splat(index))
    if (!v128.any_true(lanes)) break
    findArm(first, quad, CACHED_POINTS + index * CACHED_POINT_BYTES, lanes)
    findArm(second, quad, CACHED_POINTS + index * CACHED_POINT_BYTES + FLOAT3_BYTES, lanes)
    const depth = dot(
      quad + NORMAL,
      add(differenceAt(first, ARM + X), awayX),
      add(differenceAt(first, ARM + Y), awayY),
      add(differenceAt(first, ARM + Z), awayZ),
    )
    const overlap = sub(depth, f32x4.splat(PENETRATION_SLOP))
    const deep = v128.and(lanes, f32x4.gt(overlap, f32x4.splat(0)))
    if (!v128.any_true(deep)) continue
    if (!hasMoved) {
      readInertia(first, quad)
      readInertia(second, quad + NUMBER)
    }
    hasMoved = true
    part(first, second, quad, v128.and(f32x4.pmin(overlap, f32x4.splat(settingAt(PHYSICS_MAX_CORRECTION))), deep))
  }
  if (hasMoved) {
    writePoses(first, quad)
    writePoses(second, quad + NUMBER)
  }
  return hasMoved
}
