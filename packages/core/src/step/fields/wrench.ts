// Six numbers: a force and a torque, or a linear and an angular velocity. A matrix of them has 36, by rows.

import { rotate } from '../../base/math/quaternion.js'
import type { Quat, Vec3 } from '../../base/math/types.js'
import { setVector, vec3 } from '../../base/math/vector.js'

export const WRENCH = 6
export const TORQUE = 3

const axis = vec3()
const factors = new Float64Array(WRENCH * WRENCH)

export const createWrench = (): Float64Array => new Float64Array(WRENCH)
export const createMatrix = (): Float64Array => new Float64Array(WRENCH * WRENCH)

/** `force` at `arm`. */
export function setWrench(out: Float64Array, force: Vec3, arm: Vec3): Float64Array {
  for (let k = 0; k < 3; k++) {
    out[k] = force[k]
    out[TORQUE + k] = arm[(k + 1) % 3] * force[(k + 2) % 3] - arm[(k + 2) % 3] * force[(k + 1) % 3]
  }
  return out
}

export function dotWrenches(a: Float64Array, b: Float64Array): number {
  return a[0] * b[0] + a[1] * b[1] + a[2] * b[2] + a[3] * b[3] + a[4] * b[4] + a[5] * b[5]
}

/** Adds `weight` × a × bᵀ. */
export function addOuter(matrix: Float64Array, a: Float64Array, b: Float64Array, weight: number): void {
  for (let row = 0; row < WRENCH; row++) {
    const factor = weight * a[row]
    for (let k = 0; factor !== 0 && k < WRENCH; k++) matrix[row * WRENCH + k] += factor * b[k]
  }
}

/** Sets the matrix of a body's mass and inertia, along the world's axes. */
export function setMass(matrix: Float64Array, { mass, moments }: { mass: number; moments: Vec3 }, axes: Quat): void {
  matrix.fill(0)
  for (let own = 0; own < 3; own++) {
    matrix[own * WRENCH + own] = mass
    setVector(axis, 0, 0, 0)[own] = 1
    rotate(axis, axes, axis)
    for (let row = 0; row < 3; row++) {
      for (let k = 0; k < 3; k++) matrix[(TORQUE + row) * WRENCH + TORQUE + k] += moments[own] * axis[row] * axis[k]
    }
  }
}

/** `out` must not be `vector`. */
export function multiplyWrench(out: Float64Array, matrix: Float64Array, vector: Float64Array): Float64Array {
  for (let row = 0; row < WRENCH; row++) {
    let sum = 0
    for (let k = 0; k < WRENCH; k++) sum += matrix[row * WRENCH + k] * vector[k]
    out[row] = sum
  }
  return out
}

/** Solves matrix × out = right by LDLᵀ, for a positive definite matrix. `out` is zero for each bit of `lockedAxes`. */
export function solveWrench(out: Float64Array, matrix: Float64Array, right: Float64Array, lockedAxes: number): void {
  for (let row = 0; row < WRENCH; row++) {
    const isFree = ((lockedAxes >> row) & 1) === 0
    out[row] = isFree ? right[row] : 0
    for (let column = 0; column <= row; column++) {
      let sum = isFree && ((lockedAxes >> column) & 1) === 0 ? matrix[row * WRENCH + column] : +(row === column)
      for (let k = 0; k < column; k++) {
        sum -= factors[row * WRENCH + k] * factors[column * WRENCH + k] * factors[k * WRENCH + k]
      }
      factors[row * WRENCH + column] = column === row ? sum : sum / factors[column * WRENCH + column]
      if (column < row) out[row] -= factors[row * WRENCH + column] * out[column]
    }
  }
  for (let row = WRENCH - 1; row >= 0; row--) {
    out[row] /= factors[row * WRENCH + row]
    for (let k = row + 1; k < WRENCH; k++) out[row] -= factors[k * WRENCH + row] * out[k]
  }
}
