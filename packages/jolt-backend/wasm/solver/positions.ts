// One of Jolt's position iterations over a quad. Every sum and product is taken in Jolt's order, and so gives its bits.

import {
  BODY_POSITION,
  BODY_ROTATION,
  CACHED_POINT_BYTES,
  CACHED_POINTS,
  FLOAT3_BYTES,
  PHYSICS_BAUMGARTE,
  PHYSICS_MAX_CORRECTION,
  SCRATCH_POLYGONS,
} from '../../src/layout'
import { PENETRATION_SLOP } from '../imports'
import { scratchAt } from '../scratch'
import { settingAt } from './constraints'
import {
  add,
  dot,
  gather,
  gatheredX,
  gatheredY,
  gatheredZ,
  massOf,
  mul,
  put,
  sub,
  times,
  turned,
  W,
  X,
  Y,
  Z,
} from './lanes'
import {
  BODIES_1,
  FREE_AXES_1,
  INVERSE_MASS_1,
  IS_SERIAL,
  LANES,
  MANIFOLDS,
  NORMAL,
  NUMBER,
  POINT_COUNTS,
  VECTOR,
} from './quad'
import { AXES, findInertia, findSpin, ifFree, ROTATION, readRotation, SIDE_FIELDS } from './sides'

// The axes and the inertia of a side stay as they were when the contact's turn began.
const POSITION: usize = SIDE_FIELDS
/** From the centre to the point in hand, the turn that a unit impulse there gives, and its lever. */
const ARM: usize = POSITION + VECTOR
const SPIN: usize = ARM + VECTOR
const LEVER: usize = SPIN + VECTOR
const SIDE_BYTES: usize = LEVER + VECTOR

/** Radians. Jolt makes no smaller turn. */
const MIN_TURN: f32 = 1e-6
/** Radians. Up to here the sine rounds to the angle, and the cosine to 1. */
const SMALL_ANGLE: f32 = 2.4e-4

/** `fields` is the address of a quad, plus `NUMBER` for the second side. */
function readPoses(side: usize, fields: usize): void {
  inline.always(gather(fields + BODIES_1, BODY_POSITION))
  put(side + POSITION, gatheredX, gatheredY, gatheredZ)
  inline.always(readRotation(side, fields))
}

/** `lanes` has a bit for each lane to write. */
function writePoses(side: usize, fields: usize, lanes: u32): void {
  for (; lanes !== 0; lanes &= lanes - 1) {
    const lane = ctz(lanes) * 4
    if (load<u32>(fields + lane, FREE_AXES_1) === 0) continue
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
  const x = v128.and(gatheredX, lanes)
  const y = v128.and(gatheredY, lanes)
  const z = v128.and(gatheredZ, lanes)
  put(side + ARM, turned(side + AXES + X, x, y, z), turned(side + AXES + Y, x, y, z), turned(side + AXES + Z, x, y, z))
}

/** The first side's number less the second's. */
function differenceAt(first: usize, offset: usize): v128 {
  return sub(v128.load(first + offset), v128.load(first + offset, SIDE_BYTES))
}

function series(squared: v128, first: f32, second: f32, third: f32): v128 {
  return mul(add(mul(add(mul(f32x4.splat(first), squared), f32x4.splat(second)), squared), f32x4.splat(third)), squared)
}

// What `findSineAndCosine` has found. Wasm globals belong to one thread.
let foundSine = f32x4.splat(0)
let foundCosine = f32x4.splat(0)

/** Jolt's own, for an angle that is not negative. */
function findSineAndCosine(angle: v128): void {
  const quarters = f32x4.trunc(add(mul(angle, f32x4.splat(2 / f32(Math.PI))), f32x4.splat(0.5)))
  let rest = sub(sub(angle, mul(quarters, f32x4.splat(1.5703125))), mul(quarters, f32x4.splat(4.837512969970703e-4)))
  rest = sub(rest, mul(quarters, f32x4.splat(7.549789948768648e-8)))
  const squared = mul(rest, rest)
  const cosineRest = mul(series(squared, 2.443315711809948e-5, -1.388731625493765e-3, 4.166664568298827e-2), squared)
  const cosine = add(sub(cosineRest, mul(squared, f32x4.splat(0.5))), f32x4.splat(1))
  const sine = add(mul(series(squared, -1.9515295891e-4, 8.3321608736e-3, -1.6666654611e-1), rest), rest)
  foundSine = sine
  foundCosine = cosine
  if (!v128.any_true(quarters)) return
  const count = i32x4.trunc_sat_f32x4_s(quarters)
  const isOdd = i32x4.shr_s(i32x4.shl(count, 31), 31)
  const sign = i32x4.shl(i32x4.shr_u(count, 1), 31)
  foundSine = v128.xor(v128.bitselect(cosine, sine, isOdd), sign)
  foundCosine = v128.xor(v128.bitselect(f32x4.neg(sine), cosine, isOdd), sign)
}

/** Turns the bodies by their `SPIN` times an impulse. */
function turn(side: usize, impulse: v128): void {
  const aboutX = times(impulse, side + SPIN + X)
  const aboutY = times(impulse, side + SPIN + Y)
  const aboutZ = times(impulse, side + SPIN + Z)
  const angle = f32x4.sqrt(add(add(mul(aboutX, aboutX), mul(aboutY, aboutY)), mul(aboutZ, aboutZ)))
  const turns = f32x4.gt(angle, f32x4.splat(MIN_TURN))
  if (!v128.any_true(turns)) return

  let sine = mul(angle, f32x4.splat(0.5))
  let cosine = f32x4.splat(1)
  if (v128.any_true(f32x4.gt(sine, f32x4.splat(SMALL_ANGLE)))) {
    findSineAndCosine(sine)
    sine = foundSine
    cosine = foundCosine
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
    add(v128.load(side + POSITION, X), ifFree(times(travel, normal + X), fields, 1)),
    add(v128.load(side + POSITION, Y), ifFree(times(travel, normal + Y), fields, 2)),
    add(v128.load(side + POSITION, Z), ifFree(times(travel, normal + Z), fields, 4)),
  )
  turn(side, impulse)
}

/** Pushes the two sides apart at their points, in the lanes whose overlap is not zero. */
function part(first: usize, second: usize, quad: usize, overlap: v128): void {
  const normal = quad + NORMAL
  const mobility = add(
    add(v128.load(quad, INVERSE_MASS_1), findSpin(first, first + ARM, normal, first + LEVER, first + SPIN)),
    add(
      v128.load(quad + NUMBER, INVERSE_MASS_1),
      findSpin(second, second + ARM, normal, second + LEVER, second + SPIN),
    ),
  )
  const impulse = mul(mul(massOf(mobility), v128.load32_splat(settingAt(PHYSICS_BAUMGARTE))), overlap)
  push(first, quad, normal, f32x4.neg(impulse))
  push(second, quad + NUMBER, normal, impulse)
}

/** Looks at as many points of each lane as `counts` says. Returns whether any overlaps by more than the slop. */
function correct(quad: usize, counts: v128, isTrial: bool): bool {
  const first = scratchAt(SCRATCH_POLYGONS)
  const second = first + SIDE_BYTES
  readPoses(first, quad)
  readPoses(second, quad + NUMBER)
  const awayX = differenceAt(first, POSITION + X)
  const awayY = differenceAt(first, POSITION + Y)
  const awayZ = differenceAt(first, POSITION + Z)
  let hasMoved = false
  for (let index = 0; ; index++) {
    const lanes = i32x4.gt_s(counts, i32x4.splat(index))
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
    if (isTrial) return true
    if (!hasMoved) {
      findInertia(first, quad)
      findInertia(second, quad + NUMBER)
    }
    hasMoved = true
    part(first, second, quad, v128.and(f32x4.pmin(overlap, v128.load32_splat(settingAt(PHYSICS_MAX_CORRECTION))), deep))
  }
  if (hasMoved) {
    const lanes = i32x4.bitmask(i32x4.neg(counts))
    writePoses(first, quad, lanes)
    writePoses(second, quad + NUMBER, lanes)
  }
  return hasMoved
}

/** Returns whether it has moved anything. */
export function correctQuad(quad: usize): bool {
  const counts = v128.load(quad, POINT_COUNTS)
  const takesTurns = load<bool>(quad, IS_SERIAL) && i32x4.extract_lane(counts, 1) !== 0
  const overlaps = correct(quad, counts, takesTurns)
  if (!takesTurns || !overlaps) return overlaps
  for (let lane: u32 = 0; lane < LANES; lane++) {
    correct(quad, v128.and(counts, i32x4.eq(i32x4(0, 1, 2, 3), i32x4.splat(lane))), false)
  }
  return true
}
