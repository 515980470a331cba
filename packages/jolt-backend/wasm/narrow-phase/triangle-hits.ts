// Corrects the hits that Jolt's narrow phase finds on a triangle, before it makes manifolds of them.

import {
  HIT_AXIS,
  HIT_FACE_1_SIZE,
  HIT_FACE_2_CORNERS,
  HIT_FACE_2_SIZE,
  HIT_POINT_1,
  HIT_POINT_2,
  PART_HALF_EXTENTS,
  VECTOR_BYTES,
} from '../../src/layout'
import { dot, storeVector, x, y, z } from '../heap'

/** Jolt removes the hits on inner edges, except those within 1° of the face. At 20 m/s even they make a ball hop. */
const NEARLY_FACE_COSINE: f32 = 0.9998
/** A deep overlap is sometimes resolved through the back of the triangle. */
const FROM_BEHIND_COSINE: f32 = -0.5

function shift(point: usize, byX: f32, byY: f32, byZ: f32): void {
  storeVector(point, x(point) + byX, y(point) + byY, z(point) + byZ)
}

/** Returns false if the hit must be dropped. `part` is the dynamic one. */
export function correctTriangleHit(hit: usize, part: usize): bool {
  if (load<u32>(hit, HIT_FACE_2_SIZE) !== 3) return true
  const a = hit + HIT_FACE_2_CORNERS
  const b = a + VECTOR_BYTES
  const c = b + VECTOR_BYTES
  const crossX = (y(b) - y(a)) * (z(c) - z(a)) - (z(b) - z(a)) * (y(c) - y(a))
  const crossY = (z(b) - z(a)) * (x(c) - x(a)) - (x(b) - x(a)) * (z(c) - z(a))
  const crossZ = (x(b) - x(a)) * (y(c) - y(a)) - (y(b) - y(a)) * (x(c) - x(a))
  const axis = hit + HIT_AXIS
  const faceSize = sqrt(crossX * crossX + crossY * crossY + crossZ * crossZ)
  const axisSize = sqrt(dot(axis, x(axis), y(axis), z(axis)))
  if (faceSize === 0 || axisSize === 0) return true
  const cosine = -dot(axis, crossX, crossY, crossZ) / (faceSize * axisSize)
  if (cosine < FROM_BEHIND_COSINE) return false
  if (cosine < NEARLY_FACE_COSINE) return true

  // A round shape has no face to clip, so its points must move to where the new normal passes through its middle.
  if (load<u32>(hit, HIT_FACE_1_SIZE) < 3) {
    const radius = x(part + PART_HALF_EXTENTS)
    const byX = (-crossX / faceSize - x(axis) / axisSize) * radius
    const byY = (-crossY / faceSize - y(axis) / axisSize) * radius
    const byZ = (-crossZ / faceSize - z(axis) / axisSize) * radius
    shift(hit + HIT_POINT_1, byX, byY, byZ)
    shift(hit + HIT_POINT_2, byX, byY, byZ)
  }
  storeVector(axis, -crossX / faceSize, -crossY / faceSize, -crossZ / faceSize)
  return true
}
