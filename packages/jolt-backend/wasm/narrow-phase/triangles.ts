// Jolt's `CollideConvexVsTriangles::Collide`, which iterates for any convex shape. Boxes and capsules have an exact answer
// that takes a fraction of the time, and hulls have the tables of the convex tests. It relies on what this backend always
// asks for: hits with their faces, and on every edge, since Jolt removes those on inner ones afterwards.

import {
  BOX_HALF_EXTENTS,
  CAPSULE_HALF_HEIGHT,
  CAPSULE_RADIUS,
  COLLECTOR_ADD_HIT,
  HIT_AXIS,
  HIT_BODY_2,
  HIT_BYTES,
  HIT_DEPTH,
  HIT_FACE_1_SIZE,
  HIT_FACE_2_SIZE,
  HIT_POINT_1,
  HIT_POINT_2,
  HIT_SUB_SHAPE_1,
  HIT_SUB_SHAPE_2,
  MATRIX_POSITION,
  QUERY_COLLECTOR,
  QUERY_SCALE_1,
  QUERY_SETTINGS,
  QUERY_SHAPE_1,
  QUERY_SUB_SHAPE_1,
  QUERY_TRANSFORM_1,
  SEARCH_BACKS,
  SHAPE_BOX,
  SHAPE_CAPSULE,
  SHAPE_HULL,
  SHAPE_TYPE,
  VECTOR_BYTES,
} from '../../src/layout'
import { methodOf, storeFullVector } from '../heap'
import { hasConvexTests, joltCollideTriangle } from '../imports'
import { testBox } from './box-triangle'
import { testCapsule } from './capsule-triangle'
import { cornerOf } from './faces'
import { testHull } from './hull-triangle'
import {
  APART,
  aX,
  axisX,
  axisY,
  axisZ,
  aY,
  aZ,
  bX,
  bY,
  bZ,
  cX,
  cY,
  cZ,
  gap,
  heightOf,
  hitOf,
  loadDouble,
  moved,
  normalX,
  normalY,
  normalZ,
  placeTriangle,
  pointX,
  pointY,
  pointZ,
  TOUCHING,
  turned,
  turnOver,
  UNSURE,
} from './placed-triangle'
import { ENTRY_TRIANGLE, putOff } from './put-off-hits'
import { writeFace } from './supporting-faces'

/** Jolt's empty sub-shape id, and its id for no body. */
const NONE = u32.MAX_VALUE

/** Two coordinates of a transformed direction. `row` is the address of the first in a matrix's first column. */
function twoTurned(row: usize, oldX: f64, oldY: f64, oldZ: f64): v128 {
  const flat = f64x2.add(f64x2.mul(twoAt(row), f64x2.splat(oldX)), f64x2.mul(twoAt(row + 16), f64x2.splat(oldY)))
  return f64x2.add(flat, f64x2.mul(twoAt(row + 32), f64x2.splat(oldZ)))
}

function twoAt(floats: usize): v128 {
  return f64x2.promote_low_f32x4(v128.load64_zero(floats))
}

function storeTwos(vector: usize, front: v128, back: v128): void {
  v128.store(vector, v128.shuffle<f32>(f32x4.demote_f64x2_zero(front), f32x4.demote_f64x2_zero(back), 0, 1, 4, 4))
}

function storeDirection(vector: usize, matrix: usize, wayX: f64, wayY: f64, wayZ: f64): void {
  const newX = f32(turned(matrix, wayX, wayY, wayZ))
  storeFullVector(vector, newX, f32(turned(matrix + 4, wayX, wayY, wayZ)), f32(turned(matrix + 8, wayX, wayY, wayZ)))
}

function storePoint(vector: usize, matrix: usize, atX: f64, atY: f64, atZ: f64): void {
  if (ASC_FEATURE_SIMD) {
    const front = f64x2.add(twoTurned(matrix, atX, atY, atZ), twoAt(matrix + MATRIX_POSITION))
    storeTwos(vector, front, f64x2.add(twoTurned(matrix + 8, atX, atY, atZ), twoAt(matrix + MATRIX_POSITION + 8)))
    return
  }
  const newX = f32(moved(matrix, atX, atY, atZ))
  storeFullVector(vector, newX, f32(moved(matrix + 4, atX, atY, atZ)), f32(moved(matrix + 8, atX, atY, atZ)))
}

function writeTriangle(face: usize, matrix: usize): void {
  const corners = cornerOf(face, 0)
  store<u32>(face, 3)
  storePoint(corners, matrix, aX, aY, aZ)
  storePoint(corners + VECTOR_BYTES, matrix, bX, bY, bZ)
  storePoint(corners + 2 * VECTOR_BYTES, matrix, cX, cY, cZ)
}

function addHit(query: usize, subShape: usize): void {
  const collector = load<usize>(query, QUERY_COLLECTOR)
  const entry = putOff(collector, -(axisX * normalX + axisY * normalY + axisZ * normalZ))
  const hit = entry !== 0 ? entry : hitOf(query)
  const matrix = query + QUERY_TRANSFORM_1
  storePoint(hit + HIT_POINT_1, matrix, pointX - gap * axisX, pointY - gap * axisY, pointZ - gap * axisZ)
  storePoint(hit + HIT_POINT_2, matrix, pointX, pointY, pointZ)
  storeDirection(hit + HIT_AXIS, matrix, axisX, axisY, axisZ)
  store<f32>(hit, f32(-gap), HIT_DEPTH)
  store<u32>(hit, load<u32>(query, QUERY_SUB_SHAPE_1), HIT_SUB_SHAPE_1)
  store<u32>(hit, load<u32>(subShape), HIT_SUB_SHAPE_2)
  store<u32>(hit, NONE, HIT_BODY_2)
  writeTriangle(hit + (entry !== 0 ? ENTRY_TRIANGLE : HIT_FACE_2_SIZE), matrix)
  if (entry !== 0) return
  const shape = load<usize>(query, QUERY_SHAPE_1)
  writeFace(hit + HIT_FACE_1_SIZE, shape, query + QUERY_SCALE_1, matrix, f32(axisX), f32(axisY), f32(axisZ))
  call_indirect<void>(methodOf(collector, COLLECTOR_ADD_HIT), collector, hit)
}

function test(query: usize, first: usize, second: usize, third: usize): i32 {
  const shape = load<usize>(query, QUERY_SHAPE_1)
  const type = i32(load<u8>(shape, SHAPE_TYPE))
  if (type !== SHAPE_BOX && type !== SHAPE_CAPSULE && !(type === SHAPE_HULL && hasConvexTests)) return UNSURE
  if (!placeTriangle(query, first, second, third)) return APART
  if (heightOf(0, 0, 0) < 0) {
    if (!load<bool>(load<usize>(query, QUERY_SETTINGS), SEARCH_BACKS)) return APART
    turnOver()
  }
  if (type === SHAPE_BOX) return testBox(shape + BOX_HALF_EXTENTS)
  if (type === SHAPE_HULL) return testHull(shape, query + QUERY_SCALE_1, hitOf(query) + HIT_BYTES)
  return testCapsule(loadDouble(shape + CAPSULE_RADIUS), loadDouble(shape + CAPSULE_HALF_HEIGHT))
}

export function collideTriangle(
  query: usize,
  first: usize,
  second: usize,
  third: usize,
  activeEdges: u32,
  subShape: usize,
): void {
  const finding = test(query, first, second, third)
  if (finding === TOUCHING) addHit(query, subShape)
  else if (finding === UNSURE) joltCollideTriangle(query, first, second, third, activeEdges, subShape)
}
