// Arithmetic on single vectors, each in one SIMD value. Every sum and product is taken in Jolt's order.

import { VECTOR_BYTES } from '../../src/layout'
import { add, mul, sub } from './lanes'

function yzx(vector: v128): v128 {
  return v128.shuffle<f32>(vector, vector, 1, 2, 0, 3)
}

function zxy(vector: v128): v128 {
  return v128.shuffle<f32>(vector, vector, 2, 0, 1, 3)
}

function wOf(vector: v128): v128 {
  return v128.shuffle<f32>(vector, vector, 3, 3, 3, 3)
}

export function sum3(vector: v128): f32 {
  return f32x4.extract_lane(add(add(vector, yzx(vector)), zxy(vector)), 0)
}

export function dot3(first: v128, second: v128): f32 {
  return sum3(mul(first, second))
}

export function dot4(first: v128, second: v128): f32 {
  const product = mul(first, second)
  const halves = add(product, v128.shuffle<f32>(product, product, 1, 1, 3, 3))
  return f32x4.extract_lane(halves, 0) + f32x4.extract_lane(halves, 2)
}

export function cross(first: v128, second: v128): v128 {
  return yzx(sub(mul(yzx(second), first), mul(second, yzx(first))))
}

export function normalized(vector: v128): v128 {
  return f32x4.div(vector, f32x4.splat(sqrt(dot3(vector, vector))))
}

/** Repeats z in the fourth lane, as Jolt's own vectors do. */
export function withZ(vector: v128): v128 {
  return v128.shuffle<f32>(vector, vector, 0, 1, 2, 2)
}

export function storeThree(address: usize, vector: v128): void {
  v128.store64_lane(address, vector, 0)
  v128.store32_lane(address, vector, 2, 8)
}

export function conjugate(rotation: v128): v128 {
  return v128.xor(rotation, i32x4(i32.MIN_VALUE, i32.MIN_VALUE, i32.MIN_VALUE, 0))
}

export function rotated(rotation: v128, vector: v128): v128 {
  const across = cross(rotation, vector)
  const half = add(mul(wOf(rotation), across), cross(rotation, across))
  return add(vector, add(half, half))
}

export function product(first: v128, second: v128): v128 {
  const plus = add(
    mul(v128.shuffle<f32>(first, first, 0, 1, 2, 0), v128.shuffle<f32>(second, second, 3, 3, 3, 0)),
    mul(v128.shuffle<f32>(first, first, 1, 2, 0, 1), v128.shuffle<f32>(second, second, 2, 0, 1, 1)),
  )
  const minus = mul(v128.shuffle<f32>(first, first, 2, 0, 1, 2), v128.shuffle<f32>(second, second, 1, 2, 0, 2))
  return add(sub(mul(wOf(first), second), minus), v128.xor(plus, i32x4(0, 0, 0, i32.MIN_VALUE)))
}

/** Writes the three axes of a rotation. The fourth lane of each is 0. */
export function storeAxes(axes: usize, rotation: v128): void {
  const twice = add(rotation, rotation)
  const plus = add(mul(twice, zxy(rotation)), mul(wOf(rotation), yzx(twice)))
  const minus = f32x4.replace_lane(sub(mul(rotation, yzx(twice)), mul(wOf(rotation), zxy(twice))), 3, 0)
  const squares = mul(rotation, twice)
  const diagonal = sub(yzx(sub(f32x4.splat(1), squares)), zxy(squares))
  v128.store(axes, v128.shuffle<f32>(v128.shuffle<f32>(diagonal, plus, 0, 0, 5, 5), minus, 0, 2, 6, 7))
  const second = v128.shuffle<f32>(diagonal, plus, 1, 1, 6, 6)
  v128.store(axes, v128.shuffle<f32>(minus, second, 0, 4, 6, 3), VECTOR_BYTES)
  const third = v128.shuffle<f32>(plus, diagonal, 0, 0, 6, 6)
  v128.store(axes, v128.shuffle<f32>(third, minus, 0, 5, 2, 7), 2 * VECTOR_BYTES)
}

export function alongAxes(axes: usize, vector: v128): v128 {
  const fromX = mul(v128.load(axes), v128.shuffle<f32>(vector, vector, 0, 0, 0, 0))
  const fromY = mul(v128.load(axes, VECTOR_BYTES), v128.shuffle<f32>(vector, vector, 1, 1, 1, 1))
  return add(add(fromX, fromY), mul(v128.load(axes, 2 * VECTOR_BYTES), v128.shuffle<f32>(vector, vector, 2, 2, 2, 2)))
}
