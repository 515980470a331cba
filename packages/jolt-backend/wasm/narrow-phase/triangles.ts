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
  HIT_FACE_2_CORNERS,
  HIT_FACE_2_SIZE,
  HIT_POINT_1,
  HIT_POINT_2,
  HIT_SUB_SHAPE_1,
  HIT_SUB_SHAPE_2,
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
  SHAPE_SUPPORTING_FACE,
  SHAPE_TYPE,
  VECTOR_BYTES,
} from '../../src/layout'
import { methodOf, storeFullVector, x } from '../heap'
import { hasConvexTests, joltCollideTriangle } from '../imports'
import { testBox } from './box-triangle'
import { testCapsule } from './capsule-triangle'
import { shapeTypeOf } from './faces'
import { testHull } from './hull-triangle'
import { writeHullFace } from './hulls'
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
  placeTriangle,
  pointX,
  pointY,
  pointZ,
  TOUCHING,
  turned,
  turnOver,
  UNSURE,
} from './placed-triangle'

/** Jolt's empty sub-shape id, and its id for no body. */
const NONE = u32.MAX_VALUE

function storeDoubles(vector: usize, newX: f64, newY: f64, newZ: f64): void {
  storeFullVector(vector, f32(newX), f32(newY), f32(newZ))
}

function storePoint(vector: usize, matrix: usize, atX: f64, atY: f64, atZ: f64): void {
  storeDoubles(vector, moved(matrix, atX, atY, atZ), moved(matrix + 4, atX, atY, atZ), moved(matrix + 8, atX, atY, atZ))
}

function writeOwnFace(hit: usize, shape: usize, scale: usize, matrix: usize): void {
  if (shapeTypeOf(shape) === SHAPE_HULL) {
    writeHullFace(hit + HIT_FACE_1_SIZE, shape, x(scale), matrix, f32(axisX), f32(axisY), f32(axisZ))
    return
  }
  const direction = hit + HIT_BYTES
  const subShape = direction + VECTOR_BYTES
  storeDoubles(direction, -axisX, -axisY, -axisZ)
  store<u32>(subShape, NONE)
  store<u32>(hit, 0, HIT_FACE_1_SIZE)
  const supportingFace = methodOf(shape, SHAPE_SUPPORTING_FACE)
  call_indirect<void>(supportingFace, shape, subShape, direction, scale, matrix, hit + HIT_FACE_1_SIZE)
}

function writeTriangle(hit: usize, matrix: usize): void {
  const corners = hit + HIT_FACE_2_CORNERS
  store<u32>(hit, 3, HIT_FACE_2_SIZE)
  storePoint(corners, matrix, aX, aY, aZ)
  storePoint(corners + VECTOR_BYTES, matrix, bX, bY, bZ)
  storePoint(corners + 2 * VECTOR_BYTES, matrix, cX, cY, cZ)
}

function addHit(query: usize, subShape: usize): void {
  const hit = hitOf(query)
  const matrix = query + QUERY_TRANSFORM_1
  storePoint(hit + HIT_POINT_1, matrix, pointX - gap * axisX, pointY - gap * axisY, pointZ - gap * axisZ)
  storePoint(hit + HIT_POINT_2, matrix, pointX, pointY, pointZ)
  const worldX = turned(matrix, axisX, axisY, axisZ)
  storeDoubles(hit + HIT_AXIS, worldX, turned(matrix + 4, axisX, axisY, axisZ), turned(matrix + 8, axisX, axisY, axisZ))
  store<f32>(hit, f32(-gap), HIT_DEPTH)
  store<u32>(hit, load<u32>(query, QUERY_SUB_SHAPE_1), HIT_SUB_SHAPE_1)
  store<u32>(hit, load<u32>(subShape), HIT_SUB_SHAPE_2)
  store<u32>(hit, NONE, HIT_BODY_2)
  writeOwnFace(hit, load<usize>(query, QUERY_SHAPE_1), query + QUERY_SCALE_1, matrix)
  writeTriangle(hit, matrix)
  const collector = load<usize>(query, QUERY_COLLECTOR)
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
