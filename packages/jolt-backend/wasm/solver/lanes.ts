// Arithmetic on the four lanes of a quad.

import { NUMBER } from './quad'

export const X: usize = 0
export const Y: usize = NUMBER
export const Z: usize = 2 * NUMBER

// What `gather` has read. Wasm globals belong to one thread.
export let gatheredX = f32x4.splat(0)
export let gatheredY = f32x4.splat(0)
export let gatheredZ = f32x4.splat(0)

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

/** Reads the vector at `offset` from each of four addresses. */
export function gather(sources: usize, offset: usize): void {
  const first = v128.load(load<usize>(sources) + offset)
  const second = v128.load(load<usize>(sources, 4) + offset)
  const third = v128.load(load<usize>(sources, 8) + offset)
  const fourth = v128.load(load<usize>(sources, 12) + offset)
  const front = v128.shuffle<f32>(first, second, 0, 4, 1, 5)
  const back = v128.shuffle<f32>(third, fourth, 0, 4, 1, 5)
  gatheredX = v128.shuffle<f64>(front, back, 0, 2)
  gatheredY = v128.shuffle<f64>(front, back, 1, 3)
  gatheredZ = v128.shuffle<f64>(
    v128.shuffle<f32>(first, second, 2, 6, 3, 7),
    v128.shuffle<f32>(third, fourth, 2, 6, 3, 7),
    0,
    2,
  )
}
