// What core is told of a manifold: its normal, the mean of its points, and its least gap.

import {
  MANIFOLD_NORMAL,
  MANIFOLD_ORIGIN,
  MANIFOLD_POINT_COUNT,
  MANIFOLD_POINTS_1,
  MANIFOLD_POINTS_2,
  VECTOR_BYTES,
} from '../src/layout'
import { copyVector, dot, storeVector, x, y, z } from './heap'
import { CONTACT_GAP, CONTACT_NORMAL, CONTACT_POINT, CONTACT_POINT_COUNT } from './imports'

/** Writes the mean to `point`, and returns the gap. */
function measure(point: usize, manifold: usize, count: u32): f32 {
  const normal = manifold + MANIFOLD_NORMAL
  let sumX: f32 = 0
  let sumY: f32 = 0
  let sumZ: f32 = 0
  let gap = f32.MAX_VALUE
  for (let index: u32 = 0; index < count; index++) {
    const on1 = manifold + MANIFOLD_POINTS_1 + index * VECTOR_BYTES
    const on2 = manifold + MANIFOLD_POINTS_2 + index * VECTOR_BYTES
    sumX += x(on1) + x(on2)
    sumY += y(on1) + y(on2)
    sumZ += z(on1) + z(on2)
    const distance = dot(normal, x(on2) - x(on1), y(on2) - y(on1), z(on2) - z(on1))
    if (distance < gap) gap = distance
  }
  const origin = manifold + MANIFOLD_ORIGIN
  const share: f32 = 0.5 / f32(count)
  storeVector(point, x(origin) + sumX * share, y(origin) + sumY * share, z(origin) + sumZ * share)
  return gap
}

/** Gives the same bits as `measure`. */
function measureWithSimd(point: usize, manifold: usize, count: u32): f32 {
  const normal = v128.load(manifold, MANIFOLD_NORMAL)
  let sum = f32x4.splat(0)
  let gap = f32x4.splat(f32.MAX_VALUE)
  for (let at = manifold, end = manifold + count * VECTOR_BYTES; at < end; at += VECTOR_BYTES) {
    const on1 = v128.load(at, MANIFOLD_POINTS_1)
    const on2 = v128.load(at, MANIFOLD_POINTS_2)
    sum = f32x4.add(sum, f32x4.add(on1, on2))
    const parts = f32x4.mul(normal, f32x4.sub(on2, on1))
    const flat = f32x4.add(parts, v128.shuffle<f32>(parts, parts, 1, 1, 1, 1))
    gap = f32x4.pmin(gap, f32x4.add(flat, v128.shuffle<f32>(parts, parts, 2, 2, 2, 2)))
  }
  const mean = f32x4.add(v128.load(manifold, MANIFOLD_ORIGIN), f32x4.mul(sum, f32x4.splat(f32(0.5) / f32(count))))
  storeVector(point, f32x4.extract_lane(mean, 0), f32x4.extract_lane(mean, 1), f32x4.extract_lane(mean, 2))
  return f32x4.extract_lane(gap, 0)
}

/** Returns the gap. */
export function writeGeometry(contact: usize, manifold: usize): f32 {
  const count = load<u32>(manifold, MANIFOLD_POINT_COUNT)
  const point = contact + CONTACT_POINT * 4
  let gap: f32
  if (ASC_FEATURE_SIMD) gap = measureWithSimd(point, manifold, count)
  else gap = measure(point, manifold, count)
  copyVector(contact + CONTACT_NORMAL * 4, manifold + MANIFOLD_NORMAL)
  store<u32>(contact + CONTACT_POINT_COUNT * 4, count)
  store<f32>(contact + CONTACT_GAP * 4, gap)
  return gap
}
