// `MeshShape::sCollideConvexVsMesh` and `sCollideSphereVsMesh`.

import {
  CAPSULE_HALF_HEIGHT,
  CAPSULE_RADIUS,
  QUERY_BOUNDS_IN_2,
  QUERY_BYTES,
  QUERY_TRANSFORM_2_TO_1,
  SCRATCH_QUERY,
  SHAPE_CAPSULE,
  SPHERE_QUERY_CENTER,
  SPHERE_QUERY_RADIUS,
  VECTOR_BYTES,
} from '../../src/layout'
import { CONTACT_RANGE, joltBeginConvex, joltBeginSphere } from '../imports'
import { scratchAt } from '../scratch'
import { shapeTypeOf } from './faces'
import { add, allX, allY, allZ, mul } from './lanes'
import { searchMesh, setBounds, setCapsule } from './triangle-search'

/** Bounds are widened by this share of their distance from the mesh's origin, so that rounding loses no triangle. */
const ROUNDING: f32 = 2e-6
/** Allows for the rounding of a capsule's own tests. */
const SPARE_SHARE: f32 = 1.001

/** The box is in the frame of the mesh, and `scale` is that of the mesh. Returns the metres that it allows for rounding. */
function setSearchBox(middle: v128, half: v128, scale: usize): f32 {
  const far = f32x4.add(f32x4.abs(middle), half)
  const margin = mul(f32x4.pmax(f32x4.pmax(allX(far), allY(far)), allZ(far)), f32x4.splat(ROUNDING))
  const reach = f32x4.abs(f32x4.div(f32x4.add(half, margin), v128.load(scale)))
  const unscaled = f32x4.div(middle, v128.load(scale))
  setBounds(f32x4.sub(unscaled, reach), f32x4.add(unscaled, reach))
  return f32x4.extract_lane(margin, 0)
}

/** The shaft runs to either side of the middle. The box around that is much smaller than that around a capsule's turned box. */
function setSearchCapsule(middle: v128, shaft: v128, radius: f32, scale: usize): void {
  const margin = setSearchBox(middle, add(f32x4.abs(shaft), f32x4.splat(radius + CONTACT_RANGE)), scale)
  setCapsule(middle, shaft, (radius + CONTACT_RANGE) * SPARE_SHARE + 2 * margin, v128.load(scale))
}

function shaftOf(query: usize, capsule: usize): v128 {
  const row = query + QUERY_TRANSFORM_2_TO_1 + 4
  const axis = f32x4(load<f32>(row), load<f32>(row, VECTOR_BYTES), load<f32>(row, 2 * VECTOR_BYTES), 0)
  return f32x4.mul(axis, v128.load32_splat(capsule, CAPSULE_HALF_HEIGHT))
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
  if (shapeTypeOf(shape) !== SHAPE_CAPSULE) setSearchBox(add(least, half), half, scale2)
  else setSearchCapsule(add(least, half), shaftOf(query, shape), load<f32>(shape, CAPSULE_RADIUS), scale2)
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
  setSearchCapsule(v128.load(query, SPHERE_QUERY_CENTER), f32x4.splat(0), load<f32>(query, SPHERE_QUERY_RADIUS), scale2)
  searchMesh(mesh, id2, query, true, query + QUERY_BYTES)
}
