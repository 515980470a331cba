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
  const a = laneAt(sources, 0, offset)
  const b = laneAt(sources, 1, offset)
  const c = laneAt(sources, 2, offset)
  const d = laneAt(sources, 3, offset)
  gatheredX = xOf(a, b, c, d)
  gatheredY = yOf(a, b, c, d)
  gatheredZ = zOf(a, b, c, d)
  if (hasW) gatheredW = wOf(a, b, c, d)
}

/** The four numbers at `offset` from one of four addresses. */
export function laneAt(sources: usize, lane: usize, offset: usize): v128 {
  return v128.load(load<usize>(sources + lane * 4) + offset)
}

/** The x of each of four vectors. The compiler merges the shuffles that it has in common with `yOf`. */
export function xOf(a: v128, b: v128, c: v128, d: v128): v128 {
  return v128.shuffle<f64>(v128.shuffle<f32>(a, b, 0, 4, 1, 5), v128.shuffle<f32>(c, d, 0, 4, 1, 5), 0, 2)
}

export function yOf(a: v128, b: v128, c: v128, d: v128): v128 {
  return v128.shuffle<f64>(v128.shuffle<f32>(a, b, 0, 4, 1, 5), v128.shuffle<f32>(c, d, 0, 4, 1, 5), 1, 3)
}

export function zOf(a: v128, b: v128, c: v128, d: v128): v128 {
  return v128.shuffle<f64>(v128.shuffle<f32>(a, b, 2, 6, 3, 7), v128.shuffle<f32>(c, d, 2, 6, 3, 7), 0, 2)
}

function wOf(a: v128, b: v128, c: v128, d: v128): v128 {
  return v128.shuffle<f64>(v128.shuffle<f32>(a, b, 2, 6, 3, 7), v128.shuffle<f32>(c, d, 2, 6, 3, 7), 1, 3)
}

/** The reverse of `gather`. Jolt's vectors repeat z in their fourth lane. */
export function scatter(targets: usize, offset: usize, x: v128, y: v128, z: v128): void {
  const front = v128.shuffle<f32>(x, y, 0, 4, 1, 5)
  const back = v128.shuffle<f32>(x, y, 2, 6, 3, 7)
  const frontZ = v128.shuffle<f32>(z, z, 0, 0, 1, 1)
  const backZ = v128.shuffle<f32>(z, z, 2, 2, 3, 3)
  v128.store(load<usize>(targets) + offset, v128.shuffle<f64>(front, frontZ, 0, 2))
  v128.store(load<usize>(targets, 4) + offset, v128.shuffle<f64>(front, frontZ, 1, 3))
  v128.store(load<usize>(targets, 8) + offset, v128.shuffle<f64>(back, backZ, 0, 2))
  v128.store(load<usize>(targets, 12) + offset, v128.shuffle<f64>(back, backZ, 1, 3))
}

/** Whether any lane is other than 0 and −0. */
export function isAnySet(value: v128): bool {
  return v128.any_true(i32x4.shl(value, 1))
}
