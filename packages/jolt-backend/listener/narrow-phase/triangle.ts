// The triangle that a convex shape is being tested against, in that shape's frame, and where the two are nearest. Wasm
// globals belong to one thread. They are doubles because a triangle can be a thousand times the size of the shape.

import { QUERY_SCALE_2, QUERY_SIGN_2, QUERY_TRANSFORM_2_TO_1 } from '../../src/layout'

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

export function wide(address: usize): f64 {
  return f64(load<f32>(address))
}

/** One coordinate of a transformed direction. `row` is the address of that coordinate in a matrix's first column. */
export function turned(row: usize, oldX: f64, oldY: f64, oldZ: f64): f64 {
  return wide(row) * oldX + wide(row + 16) * oldY + wide(row + 32) * oldZ
}

export function moved(row: usize, oldX: f64, oldY: f64, oldZ: f64): f64 {
  return turned(row, oldX, oldY, oldZ) + wide(row + 48)
}

/** Makes `a` the given corner, `b` what `a` was and `c` what `b` was. */
function pushCorner(query: usize, corner: usize): void {
  const scale = query + QUERY_SCALE_2
  const matrix = query + QUERY_TRANSFORM_2_TO_1
  const scaledX = f64(load<f32>(corner) * load<f32>(scale))
  const scaledY = f64(load<f32>(corner, 4) * load<f32>(scale, 4))
  const scaledZ = f64(load<f32>(corner, 8) * load<f32>(scale, 8))
  cX = bX
  cY = bY
  cZ = bZ
  bX = aX
  bY = aY
  bZ = aZ
  aX = moved(matrix, scaledX, scaledY, scaledZ)
  aY = moved(matrix + 4, scaledX, scaledY, scaledZ)
  aZ = moved(matrix + 8, scaledX, scaledY, scaledZ)
}

/** Returns false for a triangle without area. */
export function placeTriangle(query: usize, first: usize, second: usize, third: usize): bool {
  const isMirrored = load<f32>(query, QUERY_SIGN_2) < 0
  pushCorner(query, isMirrored ? second : third)
  pushCorner(query, isMirrored ? third : second)
  pushCorner(query, first)
  const crossX = (bY - aY) * (cZ - aZ) - (bZ - aZ) * (cY - aY)
  const crossY = (bZ - aZ) * (cX - aX) - (bX - aX) * (cZ - aZ)
  const crossZ = (bX - aX) * (cY - aY) - (bY - aY) * (cX - aX)
  const size = sqrt(crossX * crossX + crossY * crossY + crossZ * crossZ)
  if (size === 0) return false
  const share = f64(1) / size
  normalX = crossX * share
  normalY = crossY * share
  normalZ = crossZ * share
  return true
}

/** How far a point lies in front of the triangle's plane. */
export function heightOf(atX: f64, atY: f64, atZ: f64): f64 {
  return (atX - aX) * normalX + (atY - aY) * normalY + (atZ - aZ) * normalZ
}

function turnsLeft(fromX: f64, fromY: f64, fromZ: f64, toX: f64, toY: f64, toZ: f64): bool {
  const turn =
    (fromY * toZ - fromZ * toY) * normalX +
    (fromZ * toX - fromX * toZ) * normalY +
    (fromX * toY - fromY * toX) * normalZ
  return turn >= 0
}

/** Makes the foot of a point on the plane the nearest point, if it lies within the triangle. */
export function landsInside(atX: f64, atY: f64, atZ: f64): bool {
  if (!turnsLeft(aX - atX, aY - atY, aZ - atZ, bX - atX, bY - atY, bZ - atZ)) return false
  if (!turnsLeft(bX - atX, bY - atY, bZ - atZ, cX - atX, cY - atY, cZ - atZ)) return false
  if (!turnsLeft(cX - atX, cY - atY, cZ - atZ, aX - atX, aY - atY, aZ - atZ)) return false
  const height = heightOf(atX, atY, atZ)
  setPoint(atX - height * normalX, atY - height * normalY, atZ - height * normalZ)
  return true
}

/** The lesser of two. Wasm's own `min` is slow, for its care about NaN and −0. */
export function lesser(first: f64, second: f64): f64 {
  return 0.5 * (first + second - abs(first - second))
}

export function greater(first: f64, second: f64): f64 {
  return 0.5 * (first + second + abs(first - second))
}
