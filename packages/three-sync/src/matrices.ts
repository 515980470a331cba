import type { Matrix4, TypedArray } from 'three'

/** Where a pose keeps its numbers: position x, y, z, rotation x, y, z, w, scale x, y, z. */
export const POSITION = 0
export const ROTATION = 3
export const SCALE = 7
export const POSE_LENGTH = 10

/**
 * Writes the matrix of a pose. The pose comes in a typed array because numbers passed to a call that is not
 * inlined would each be boxed. The three zeros of the bottom row are taken to be there already.
 */
export function composeMatrix(out: TypedArray, at: number, pose: Float64Array): void {
  const x = pose[ROTATION]
  const y = pose[ROTATION + 1]
  const z = pose[ROTATION + 2]
  const w = pose[ROTATION + 3]
  const scaleX = pose[SCALE]
  const scaleY = pose[SCALE + 1]
  const scaleZ = pose[SCALE + 2]
  out[at] = (1 - 2 * (y * y + z * z)) * scaleX
  out[at + 1] = 2 * (x * y + w * z) * scaleX
  out[at + 2] = 2 * (x * z - w * y) * scaleX
  out[at + 4] = 2 * (x * y - w * z) * scaleY
  out[at + 5] = (1 - 2 * (x * x + z * z)) * scaleY
  out[at + 6] = 2 * (y * z + w * x) * scaleY
  out[at + 8] = 2 * (x * z + w * y) * scaleZ
  out[at + 9] = 2 * (y * z - w * x) * scaleZ
  out[at + 10] = (1 - 2 * (x * x + y * y)) * scaleZ
  out[at + 12] = pose[POSITION]
  out[at + 13] = pose[POSITION + 1]
  out[at + 14] = pose[POSITION + 2]
  out[at + 15] = 1
}

const scratch = new Float32Array(16)

/** Composes into a scratch `Float32Array`, because `composeMatrix` is slower once it has seen a second kind of array. */
export function poseToMatrix(out: Matrix4, pose: Float64Array): Matrix4 {
  composeMatrix(scratch, 0, pose)
  return out.fromArray(scratch)
}

/** Multiplies the matrix at `at` by `left`, in place. Neither may have perspective. */
export function premultiplyMatrix(matrices: TypedArray, at: number, { elements: left }: Matrix4): void {
  for (let column = at; column < at + 16; column += 4) {
    const x = matrices[column]
    const y = matrices[column + 1]
    const z = matrices[column + 2]
    const w = matrices[column + 3]
    matrices[column] = left[0] * x + left[4] * y + left[8] * z + left[12] * w
    matrices[column + 1] = left[1] * x + left[5] * y + left[9] * z + left[13] * w
    matrices[column + 2] = left[2] * x + left[6] * y + left[10] * z + left[14] * w
  }
}
