// Copies Jolt's contact constraints into quads, and their impulses out again.

import {
  BODY_MOTION,
  CACHED_FRICTION_IMPULSES,
  CACHED_POINT_BYTES,
  CACHED_POINT_IMPULSE,
  FLOAT3_BYTES,
  QUAD_BYTES,
  SOLVER_FRICTION,
  SOLVER_INVERSE_MASS_1,
  SOLVER_INVERSE_MASS_2,
  SOLVER_NORMAL,
  SOLVER_POINT_COUNT,
  SOLVER_ROWS,
  SOLVER_TANGENT_1,
  SOLVER_TANGENT_2,
  TYPE_DYNAMIC,
  TYPE_STATIC,
} from '../../src/layout'
import { typeOf } from '../heap'
import { bodyOf, manifoldOf } from './constraints'
import {
  BIAS,
  BODIES_1,
  BODIES_2,
  EFFECTIVE_MASS,
  FRICTION,
  IMPULSE,
  INVERSE_MASS_1,
  INVERSE_MASS_2,
  LANES,
  LEVER_1,
  LEVER_2,
  MANIFOLDS,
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
  ZEROS,
} from './quad'

// One of Jolt's rows is an effective mass and an impulse, a lever for each body that can move and a spin for each that is
// dynamic, and a bias. The row of the twist has no levers, and that of a point ends with its radius.
const JOLT_IMPULSE = 4
const JOLT_VECTORS = 8

function copyNumber(to: usize, from: usize): void {
  store<f32>(to, load<f32>(from))
}

/** Returns the address that follows the vector. */
function packVector(to: usize, from: usize): usize {
  copyNumber(to, from)
  copyNumber(to + NUMBER, from + 4)
  copyNumber(to + 2 * NUMBER, from + 8)
  return from + FLOAT3_BYTES
}

/** The bytes of one of Jolt's rows. `offset` is that of the row in a quad. */
function rowBytes(offset: usize, type1: i32, type2: i32): usize {
  const spins = u32(type1 === TYPE_DYNAMIC) + u32(type2 === TYPE_DYNAMIC)
  const levers = offset === TWIST ? 0 : u32(type1 !== TYPE_STATIC) + u32(type2 !== TYPE_STATIC)
  return JOLT_VECTORS + (spins + levers) * FLOAT3_BYTES + (offset >= POINTS ? 8 : 4)
}

export function clearQuad(quad: usize): void {
  for (let at = quad; at < quad + QUAD_BYTES; at += 4 * NUMBER) {
    v128.store(at, i32x4.splat(0))
    v128.store(at, i32x4.splat(0), NUMBER)
    v128.store(at, i32x4.splat(0), 2 * NUMBER)
    v128.store(at, i32x4.splat(0), 3 * NUMBER)
  }
  v128.store(quad, i32x4.splat(i32(quad + ZEROS)), SOURCES_1)
  v128.store(quad, i32x4.splat(i32(quad + ZEROS)), SOURCES_2)
}

function packRow(row: usize, offset: usize, from: usize, type1: i32, type2: i32): void {
  const hasLevers = offset !== TWIST
  copyNumber(row + EFFECTIVE_MASS, from)
  copyNumber(row + IMPULSE, from + JOLT_IMPULSE)
  let at = from + JOLT_VECTORS
  if (hasLevers && type1 !== TYPE_STATIC) at = packVector(row + LEVER_1, at)
  if (type1 === TYPE_DYNAMIC) at = packVector(row + SPIN_1, at)
  if (hasLevers && type2 !== TYPE_STATIC) at = packVector(row + LEVER_2, at)
  if (type2 === TYPE_DYNAMIC) at = packVector(row + SPIN_2, at)
  copyNumber(row + BIAS, at)
  if (offset >= POINTS) copyNumber(row + RADIUS, at + 4)
}

function packBody(source: usize, target: usize, inverseMass: usize, body: usize, joltInverseMass: usize): void {
  if (typeOf(body) !== TYPE_STATIC) store<usize>(source, load<usize>(body, BODY_MOTION))
  if (typeOf(body) !== TYPE_DYNAMIC) return
  store<usize>(target, load<usize>(body, BODY_MOTION))
  copyNumber(inverseMass, joltInverseMass)
}

export function pack(quad: usize, index: u32, manager: usize, constraint: usize): void {
  const lane = quad + index * 4
  const body1 = bodyOf(constraint, 0)
  const body2 = bodyOf(constraint, 1)
  const pointCount = load<u32>(constraint, SOLVER_POINT_COUNT)
  store<usize>(lane, manifoldOf(manager, constraint), MANIFOLDS)
  store<usize>(lane, body1, BODIES_1)
  store<usize>(lane, body2, BODIES_2)
  store<u32>(lane, pointCount, POINT_COUNTS)
  packBody(lane + SOURCES_1, lane + TARGETS_1, lane + INVERSE_MASS_1, body1, constraint + SOLVER_INVERSE_MASS_1)
  packBody(lane + SOURCES_2, lane + TARGETS_2, lane + INVERSE_MASS_2, body2, constraint + SOLVER_INVERSE_MASS_2)
  copyNumber(lane + FRICTION, constraint + SOLVER_FRICTION)
  packVector(lane + NORMAL, constraint + SOLVER_NORMAL)
  packVector(lane + TANGENT_1, constraint + SOLVER_TANGENT_1)
  packVector(lane + TANGENT_2, constraint + SOLVER_TANGENT_2)

  const type1 = typeOf(body1)
  const type2 = typeOf(body2)
  const end = POINTS + pointCount * ROW
  for (let offset = SLIDE_1, from = constraint + SOLVER_ROWS; offset < end; offset += ROW) {
    // Jolt leaves the rest of a row without mass unset.
    if (load<f32>(from) !== 0) inline.always(packRow(lane + offset, offset, from, type1, type2))
    from += rowBytes(offset, type1, type2)
  }
  store<usize>(quad, max(load<usize>(quad, ROWS_END), quad + end), ROWS_END)
}

/** Keeps the impulses for the next step, in Jolt's cache of manifolds. */
export function storeQuad(quad: usize): void {
  for (let lane = quad; lane < quad + LANES * 4; lane += 4) {
    const manifold = load<usize>(lane, MANIFOLDS)
    if (manifold === 0) return
    copyNumber(manifold + CACHED_FRICTION_IMPULSES, lane + SLIDE_1 + IMPULSE)
    copyNumber(manifold + CACHED_FRICTION_IMPULSES + 4, lane + SLIDE_2 + IMPULSE)
    copyNumber(manifold + CACHED_FRICTION_IMPULSES + 8, lane + TWIST + IMPULSE)
    for (let index: u32 = 0, count = load<u32>(lane, POINT_COUNTS); index < count; index++) {
      copyNumber(manifold + CACHED_POINT_IMPULSE + index * CACHED_POINT_BYTES, lane + POINTS + index * ROW + IMPULSE)
    }
  }
}
