import type { Vec3 } from './types.js'

/** Subtracts `offset` from the point at `column` in each of the first `count` rows of a table. */
export function shiftPoints(
  table: Float32Array | Float64Array,
  stride: number,
  column: number,
  count: number,
  offset: Readonly<Vec3>,
): void {
  for (let at = column; at < count * stride; at += stride) {
    for (let axis = 0; axis < 3; axis++) table[at + axis] -= offset[axis]
  }
}
