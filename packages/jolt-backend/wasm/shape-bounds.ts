// Two methods of Jolt's shapes that jolt-physics ships unoptimised, and that run for every awake box and hull.

import { BOX_HALF_EXTENTS, SHAPE_LOCAL_BOUNDS, VECTOR_BYTES } from '../src/layout'
import { methodOf, storeFullVector, x, y, z } from './heap'

/** `BoxShape::GetLocalBounds`. */
export function boxBounds(bounds: usize, shape: usize): void {
  const half = shape + BOX_HALF_EXTENTS
  storeFullVector(bounds, -x(half), -y(half), -z(half))
  storeFullVector(bounds + VECTOR_BYTES, x(half), y(half), z(half))
}

/** `Shape::GetWorldSpaceBounds`. */
export function worldBounds(bounds: usize, shape: usize, matrix: usize, scale: usize): void {
  call_indirect<void>(methodOf(shape, SHAPE_LOCAL_BOUNDS), bounds, shape)
  const most = bounds + VECTOR_BYTES
  const middleX = f32(0.5) * (x(most) + x(bounds)) * x(scale)
  const middleY = f32(0.5) * (y(most) + y(bounds)) * y(scale)
  const middleZ = f32(0.5) * (z(most) + z(bounds)) * z(scale)
  const halfX = f32(0.5) * (x(most) - x(bounds)) * x(scale)
  const halfY = f32(0.5) * (y(most) - y(bounds)) * y(scale)
  const halfZ = f32(0.5) * (z(most) - z(bounds)) * z(scale)
  for (let axis: usize = 0; axis < 12; axis += 4) {
    const fromX = load<f32>(matrix + axis)
    const fromY = load<f32>(matrix + axis, VECTOR_BYTES)
    const fromZ = load<f32>(matrix + axis, 2 * VECTOR_BYTES)
    const middle = load<f32>(matrix + axis, 3 * VECTOR_BYTES) + (fromX * middleX + fromY * middleY + fromZ * middleZ)
    const reach = abs(fromX * halfX) + abs(fromY * halfY) + abs(fromZ * halfZ)
    store<f32>(bounds + axis, middle - reach)
    store<f32>(most + axis, middle + reach)
  }
  store<f32>(bounds, z(bounds), 12)
  store<f32>(most, z(most), 12)
}
