// `MeshShape::sCollideConvexVsMesh` and `sCollideSphereVsMesh`.

import {
  CAPSULE_HALF_HEIGHT,
  CAPSULE_RADIUS,
  QUERY_BOUNDS_IN_2,
  QUERY_BYTES,
  QUERY_TRANSFORM_2_TO_1,
  SCRATCH_QUERY,
  SHAPE_CAPSULE,
  SHAPE_TYPE,
  SPHERE_QUERY_CENTER,
  SPHERE_QUERY_RADIUS,
  VECTOR_BYTES,
} from '../../src/layout'
import { CONTACT_RANGE, joltBeginConvex, joltBeginSphere } from '../imports'
import { scratchAt } from '../scratch'
import { searchMesh, setBounds } from './triangle-search'

/** Bounds are widened by this share of their distance from the mesh's origin, so that rounding loses no triangle. */
const ROUNDING: f32 = 2e-6

/** The box is in the frame of the mesh, and `scale` is that of the mesh. */
function setSearchBox(middle: v128, half: v128, scale: usize): void {
  const far = f32x4.add(f32x4.abs(middle), half)
  const farthest = max(max(f32x4.extract_lane(far, 0), f32x4.extract_lane(far, 1)), f32x4.extract_lane(far, 2))
  const reach = f32x4.abs(f32x4.div(f32x4.add(half, f32x4.splat(farthest * ROUNDING)), v128.load(scale)))
  const unscaled = f32x4.div(middle, v128.load(scale))
  setBounds(f32x4.sub(unscaled, reach), f32x4.add(unscaled, reach))
}

/** Half of the box around a capsule, which is much smaller than that around its own turned box. */
function capsuleReach(query: usize, shape: usize): v128 {
  const row = query + QUERY_TRANSFORM_2_TO_1 + 4
  const axis = f32x4(load<f32>(row), load<f32>(row, VECTOR_BYTES), load<f32>(row, 2 * VECTOR_BYTES), 0)
  const shaft = f32x4.mul(f32x4.abs(axis), v128.load32_splat(shape, CAPSULE_HALF_HEIGHT))
  return f32x4.add(shaft, f32x4.splat(load<f32>(shape, CAPSULE_RADIUS) + CONTACT_RANGE))
}

export function collideConvexMesh(
  shape: usize,
  mesh: usize,
  scale1: usize,
  scale2: usize,
  transform1: usize,
  transform2: usize,
  id1: usize,
  id2: usize,
  settings: usize,
  collector: usize,
  _filter: usize,
): void {
  const query = scratchAt(SCRATCH_QUERY)
  joltBeginConvex(query, shape, scale1, scale2, transform1, transform2, id1, settings, collector)
  const least = v128.load(query, QUERY_BOUNDS_IN_2)
  const half = f32x4.mul(f32x4.sub(v128.load(query, QUERY_BOUNDS_IN_2 + VECTOR_BYTES), least), f32x4.splat(0.5))
  const isCapsule = i32(load<u8>(shape, SHAPE_TYPE)) === SHAPE_CAPSULE
  setSearchBox(f32x4.add(least, half), isCapsule ? capsuleReach(query, shape) : half, scale2)
  searchMesh(mesh, id2, query, false, query + QUERY_BYTES)
}

export function collideSphereMesh(
  shape: usize,
  mesh: usize,
  scale1: usize,
  scale2: usize,
  transform1: usize,
  transform2: usize,
  id1: usize,
  id2: usize,
  settings: usize,
  collector: usize,
  _filter: usize,
): void {
  const query = scratchAt(SCRATCH_QUERY)
  joltBeginSphere(query, shape, scale1, scale2, transform1, transform2, id1, settings, collector)
  setSearchBox(
    v128.load(query, SPHERE_QUERY_CENTER),
    f32x4.splat(load<f32>(query, SPHERE_QUERY_RADIUS) + CONTACT_RANGE),
    scale2,
  )
  searchMesh(mesh, id2, query, true, query + QUERY_BYTES)
}
