// Arithmetic on the four lanes of a quad.

import { NUMBER, VECTOR } from './quad'

export const X: usize = 0
export const Y: usize = NUMBER
export const Z: usize = 2 * NUMBER
export const W: usize = 3 * NUMBER

// What `gather` has read. Wasm globals belong to one thread.
export let gatheredX = f32x4.splat(0)
export let gatheredY = f32x4.splat(0)
export let gatheredZ = f32x4.splat(0)
export let gatheredW = f32x4.splat(0)

export function add(a: v128, b: v128): v128 {
  return f32x4.add(a, b)
}

export function sub(a: v128, b: v128): v128 {
  return f32x4.sub(a, b)
}

export function mul(a: v128, b: v128): v128 {
  return f32x4.mul(a, b)
}

/** Multiplies by the number at an address. */
export function times(value: v128, address: usize): v128 {
  return f32x4.mul(value, v128.load(address))
}

export function put(vector: usize, x: v128, y: v128, z: v128): void {
  v128.store(vector, x, X)
  v128.store(vector, y, Y)
  v128.store(vector, z, Z)
}

export function dot(vector: usize, x: v128, y: v128, z: v128): v128 {
  return add(add(times(x, vector + X), times(y, vector + Y)), times(z, vector + Z))
}

/** One coordinate of a vector times three axes. `row` is the address of that coordinate in the first. */
export function turned(row: usize, x: v128, y: v128, z: v128): v128 {
  return add(add(times(x, row), times(y, row + VECTOR)), times(z, row + 2 * VECTOR))
}

/** One over a mobility, or 0 where nothing can move. */
export function massOf(mobility: v128): v128 {
  return v128.and(f32x4.div(f32x4.splat(1), mobility), f32x4.ge(mobility, f32x4.splat(f32.MIN_NORMAL_VALUE)))
}

/** Reads the vector at `offset` from each of four addresses, and the number after it if `hasW`. */
export function gather(sources: usize, offset: usize, hasW: bool = false): void {
  const first = v128.load(load<usize>(sources) + offset)
  const second = v128.load(load<usize>(sources, 4) + offset)
  const third = v128.load(load<usize>(sources, 8) + offset)
  const fourth = v128.load(load<usize>(sources, 12) + offset)
  const front = v128.shuffle<f32>(first, second, 0, 4, 1, 5)
  const back = v128.shuffle<f32>(third, fourth, 0, 4, 1, 5)
  gatheredX = v128.shuffle<f64>(front, back, 0, 2)
  gatheredY = v128.shuffle<f64>(front, back, 1, 3)
  const frontRest = v128.shuffle<f32>(first, second, 2, 6, 3, 7)
  const backRest = v128.shuffle<f32>(third, fourth, 2, 6, 3, 7)
  gatheredZ = v128.shuffle<f64>(frontRest, backRest, 0, 2)
  if (hasW) gatheredW = v128.shuffle<f64>(frontRest, backRest, 1, 3)
}
