// Jolt's `ConvexShape::sCollideConvexVsConvex`, for spheres, capsules, boxes and hulls that overlap by less than their
// rounding, as nearly all do.

import {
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
  SCRATCH_HIT,
} from '../../src/layout'
import { storeFullVector, x, y, z } from '../heap'
import { CONTACT_RANGE } from '../imports'
import { scratchAt } from '../scratch'
import { Core, createCore } from './cores'
import { awaySquared, awayX, awayY, awayZ, findNearest, nearestOnFirst } from './gjk'
import { APART, TOUCHING } from './placed-triangle'
import { keepSimplex, recallSimplex } from './simplices'
import { writeFaceToward } from './supporting-faces'

/** Jolt's id for no body. */
const NONE = u32.MAX_VALUE

/** Returns `TOUCHING` with the hit in `SCRATCH_HIT`, `APART`, or `UNSURE` for a pair that is left to Jolt. */
export function testConvex(
  shape1: usize,
  shape2: usize,
  scale1: usize,
  scale2: usize,
  transform1: usize,
  transform2: usize,
  id1: usize,
  id2: usize,
): i32 {
  const hit = scratchAt(SCRATCH_HIT)
  const core1 = createCore(hit + HIT_BYTES, shape1, scale1, transform1)
  const core2 = createCore(hit + HIT_BYTES + offsetof<Core>(), shape2, scale2, transform2)
  const radii = f64(core1.radius + core2.radius)
  const center1 = transform1 + MATRIX_POSITION
  const center2 = transform2 + MATRIX_POSITION
  const room = hit + HIT_BYTES + 2 * offsetof<Core>()
  const parts = load<u32>(id1) ^ load<u32>(id2)
  const finding = findNearest(
    core1,
    core2,
    recallSimplex(parts),
    x(center1) - x(center2),
    y(center1) - y(center2),
    z(center1) - z(center2),
    radii + CONTACT_RANGE,
    room,
  )
  if (finding !== TOUCHING) return finding
  keepSimplex(parts)
  const distance = sqrt(awaySquared)
  if (distance > radii + CONTACT_RANGE) return APART

  const inverse = -1 / distance
  const axisX = awayX * inverse
  const axisY = awayY * inverse
  const axisZ = awayZ * inverse
  const fromX = nearestOnFirst(0)
  const fromY = nearestOnFirst(4)
  const fromZ = nearestOnFirst(8)
  const to1 = f64(core1.radius)
  const to2 = distance - core2.radius
  storeFullVector(hit + HIT_POINT_1, f32(fromX + axisX * to1), f32(fromY + axisY * to1), f32(fromZ + axisZ * to1))
  storeFullVector(hit + HIT_POINT_2, f32(fromX + axisX * to2), f32(fromY + axisY * to2), f32(fromZ + axisZ * to2))
  storeFullVector(hit + HIT_AXIS, f32(axisX), f32(axisY), f32(axisZ))
  store<f32>(hit, f32(radii - distance), HIT_DEPTH)
  store<u32>(hit, load<u32>(id1), HIT_SUB_SHAPE_1)
  store<u32>(hit, load<u32>(id2), HIT_SUB_SHAPE_2)
  store<u32>(hit, NONE, HIT_BODY_2)
  writeFaceToward(hit + HIT_FACE_1_SIZE, shape1, scale1, transform1, f32(axisX), f32(axisY), f32(axisZ))
  writeFaceToward(hit + HIT_FACE_2_SIZE, shape2, scale2, transform2, -f32(axisX), -f32(axisY), -f32(axisZ))
  return TOUCHING
}
