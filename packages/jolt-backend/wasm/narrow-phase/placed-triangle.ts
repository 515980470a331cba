// The triangle that a convex shape is being tested against, in that shape's frame, and where the two are nearest. Wasm
// globals belong to one thread. They are doubles because a triangle can be a thousand times the size of the shape.

import {
  QUERY_BOUNDS_1,
  QUERY_COLLECTOR,
  QUERY_SCALE_2,
  QUERY_SIGN_2,
  QUERY_TRANSFORM_2_TO_1,
  SCRATCH_HIT,
  SCRATCH_INNER_COLLECTOR,
  SCRATCH_INNER_HIT,
} from '../../src/layout'
import { x, y, z } from '../heap'
import { scratchAt } from '../scratch'

/** What a test finds. */
export const APART = 0
export const TOUCHING = 1
/** Jolt's general method must decide. */
export const UNSURE = 2

export let aX: f64 = 0
export let aY: f64 = 0
export let aZ: f64 = 0
export let bX: f64 = 0
export let bY: f64 = 0
export let bZ: f64 = 0
export let cX: f64 = 0
export let cY: f64 = 0
export let cZ: f64 = 0
/** Of unit length, out of the front. The corners run anticlockwise about it. */
export let normalX: f64 = 0
export let normalY: f64 = 0
export let normalZ: f64 = 0
/** The same before its length is divided out, which is twice the area. Tests of signs need not wait for that. */
export let crossX: f64 = 0
export let crossY: f64 = 0
export let crossZ: f64 = 0
export let crossSize: f64 = 0

/** Of unit length, from the shape toward the triangle. */
export let axisX: f64 = 0
export let axisY: f64 = 0
export let axisZ: f64 = 0
/** Along the axis; negative where they overlap. */
export let gap: f64 = 0
/** On the triangle. */
export let pointX: f64 = 0
export let pointY: f64 = 0
export let pointZ: f64 = 0

export function setAxis(newX: f64, newY: f64, newZ: f64, newGap: f64): void {
  axisX = newX
  axisY = newY
  axisZ = newZ
  gap = newGap
}

export function setPoint(newX: f64, newY: f64, newZ: f64): void {
  pointX = newX
  pointY = newY
  pointZ = newZ
}

export function loadDouble(address: usize): f64 {
  return f64(load<f32>(address))
}

/** One coordinate of a transformed direction. `row` is the address of that coordinate in a matrix's first column. */
export function turned(row: usize, oldX: f64, oldY: f64, oldZ: f64): f64 {
  return loadDouble(row) * oldX + loadDouble(row + 16) * oldY + loadDouble(row + 32) * oldZ
}

export function moved(row: usize, oldX: f64, oldY: f64, oldZ: f64): f64 {
  return turned(row, oldX, oldY, oldZ) + loadDouble(row + 48)
}

/** Puts a corner of the mesh into the shape's frame, in single precision as Jolt would. */
function placeCorner(to: usize, query: usize, corner: usize): void {
  const matrix = query + QUERY_TRANSFORM_2_TO_1
  if (ASC_FEATURE_SIMD) {
    const scaled = f32x4.mul(v128.load(corner), v128.load(query, QUERY_SCALE_2))
    const fromX = f32x4.mul(v128.load(matrix), v128.shuffle<f32>(scaled, scaled, 0, 0, 0, 0))
    const fromY = f32x4.mul(v128.load(matrix, 16), v128.shuffle<f32>(scaled, scaled, 1, 1, 1, 1))
    const fromZ = f32x4.mul(v128.load(matrix, 32), v128.shuffle<f32>(scaled, scaled, 2, 2, 2, 2))
    v128.store(to, f32x4.add(f32x4.add(f32x4.add(fromX, fromY), fromZ), v128.load(matrix, 48)))
    return
  }
  const scale = query + QUERY_SCALE_2
  for (let axis: usize = 0; axis < 12; axis += 4) {
    const row = matrix + axis
    const flat = load<f32>(row) * (x(corner) * x(scale)) + load<f32>(row, 16) * (y(corner) * y(scale))
    store<f32>(to + axis, flat + load<f32>(row, 32) * (z(corner) * z(scale)) + load<f32>(row, 48))
  }
}

/** Whether three corners all lie beyond one side of the shape's bounds, which include the range of a contact. */
function areOutside(corners: usize, bounds: usize): bool {
  if (ASC_FEATURE_SIMD) {
    const low = f32x4.pmin(f32x4.pmin(v128.load(corners), v128.load(corners, 16)), v128.load(corners, 32))
    const high = f32x4.pmax(f32x4.pmax(v128.load(corners), v128.load(corners, 16)), v128.load(corners, 32))
    return (
      (i32x4.bitmask(v128.or(f32x4.gt(low, v128.load(bounds, 16)), f32x4.lt(high, v128.load(bounds)))) & 0b111) !== 0
    )
  }
  for (let axis: usize = 0; axis < 12; axis += 4) {
    const at = corners + axis
    if (min(min(load<f32>(at), load<f32>(at, 16)), load<f32>(at, 32)) > load<f32>(bounds + axis, 16)) return true
    if (max(max(load<f32>(at), load<f32>(at, 16)), load<f32>(at, 32)) < load<f32>(bounds + axis)) return true
  }
  return false
}

/** Room for a query's hit. The probe of a near miss runs while the hit that it is for is still needed. */
export function hitOf(query: usize): usize {
  const isProbe = load<usize>(query, QUERY_COLLECTOR) === scratchAt(SCRATCH_INNER_COLLECTOR)
  return scratchAt(isProbe ? SCRATCH_INNER_HIT : SCRATCH_HIT)
}

/** Returns false for a triangle that is plainly out of reach, or has no area. */
export function placeTriangle(query: usize, first: usize, second: usize, third: usize): bool {
  const isMirrored = load<f32>(query, QUERY_SIGN_2) < 0
  const corners = hitOf(query)
  inline.always(placeCorner(corners, query, first))
  inline.always(placeCorner(corners + 16, query, isMirrored ? third : second))
  inline.always(placeCorner(corners + 32, query, isMirrored ? second : third))
  if (areOutside(corners, query + QUERY_BOUNDS_1)) return false
  aX = loadDouble(corners)
  aY = loadDouble(corners + 4)
  aZ = loadDouble(corners + 8)
  bX = loadDouble(corners + 16)
  bY = loadDouble(corners + 20)
  bZ = loadDouble(corners + 24)
  cX = loadDouble(corners + 32)
  cY = loadDouble(corners + 36)
  cZ = loadDouble(corners + 40)
  crossX = (bY - aY) * (cZ - aZ) - (bZ - aZ) * (cY - aY)
  crossY = (bZ - aZ) * (cX - aX) - (bX - aX) * (cZ - aZ)
  crossZ = (bX - aX) * (cY - aY) - (bY - aY) * (cX - aX)
  crossSize = sqrt(crossX * crossX + crossY * crossY + crossZ * crossZ)
  if (crossSize === 0) return false
  const share = f64(1) / crossSize
  normalX = crossX * share
  normalY = crossY * share
  normalZ = crossZ * share
  return true
}

/** Swaps the triangle's front and back. */
export function turnOver(): void {
  const oldX = bX
  const oldY = bY
  const oldZ = bZ
  bX = cX
  bY = cY
  bZ = cZ
  cX = oldX
  cY = oldY
  cZ = oldZ
  normalX = -normalX
  normalY = -normalY
  normalZ = -normalZ
  crossX = -crossX
  crossY = -crossY
  crossZ = -crossZ
}

/** How far a point lies in front of the triangle's plane. */
export function heightOf(atX: f64, atY: f64, atZ: f64): f64 {
  return (atX - aX) * normalX + (atY - aY) * normalY + (atZ - aZ) * normalZ
}

function turnOf(fromX: f64, fromY: f64, fromZ: f64, toX: f64, toY: f64, toZ: f64): f64 {
  return (
    (fromY * toZ - fromZ * toY) * crossX + (fromZ * toX - fromX * toZ) * crossY + (fromX * toY - fromY * toX) * crossZ
  )
}

/** The least, over the three edges, of how far the foot of a point lies inside one, times its length and `crossSize`. */
export function insetOf(atX: f64, atY: f64, atZ: f64): f64 {
  const first = turnOf(aX - atX, aY - atY, aZ - atZ, bX - atX, bY - atY, bZ - atZ)
  const second = turnOf(bX - atX, bY - atY, bZ - atZ, cX - atX, cY - atY, cZ - atZ)
  return lesser(lesser(first, second), turnOf(cX - atX, cY - atY, cZ - atZ, aX - atX, aY - atY, aZ - atZ))
}

/** Makes the foot of a point on the plane the nearest point. */
export function setFoot(atX: f64, atY: f64, atZ: f64): void {
  const height = heightOf(atX, atY, atZ)
  setPoint(atX - height * normalX, atY - height * normalY, atZ - height * normalZ)
}

/** Does so if the foot lies within the triangle. */
export function landsInside(atX: f64, atY: f64, atZ: f64): bool {
  if (!(inline.always(insetOf(atX, atY, atZ)) >= 0)) return false
  setFoot(atX, atY, atZ)
  return true
}

/** The lesser of two. Wasm's own `min` is slow, for its care about NaN and −0, and a choice between floats takes a branch. */
export function lesser(first: f64, second: f64): f64 {
  if (ASC_FEATURE_SIMD) return f64x2.extract_lane(f64x2.pmin(f64x2.splat(first), f64x2.splat(second)), 0)
  return second < first ? second : first
}

export function greater(first: f64, second: f64): f64 {
  if (ASC_FEATURE_SIMD) return f64x2.extract_lane(f64x2.pmax(f64x2.splat(first), f64x2.splat(second)), 0)
  return first < second ? second : first
}
