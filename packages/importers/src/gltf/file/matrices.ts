import { math, type Vec3, type Vec3Like } from '@bitphys/core'
import type { mat4 } from '@gltf-transform/core'
import { MathUtils } from '../../../engine/gltf-transform.js'

/** Where a transform takes the three axes, and then the origin. Unlike a scaled pose, it can hold a shear. */
export type Matrix = readonly [x: Vec3, y: Vec3, z: Vec3, origin: Vec3]

/** Axes that differ by less than this share of their length differ by an exporter's rounding. */
const ROUNDING = 1e-3

export const AXES = [0, 1, 2] as const

export function unitVector(axis: number): Vec3 {
  return [Number(axis === 0), Number(axis === 1), Number(axis === 2)]
}

export function matrixOfPose({ position, rotation, scale }: math.ScaledPose): Matrix {
  const [x, y, z] = AXES.map((axis) => {
    const column = unitVector(axis)
    return math.scale(column, math.rotate(column, rotation, column), scale[axis])
  })
  return [x, y, z, position]
}

function transformDirection([x, y, z]: Matrix, vector: Vec3Like): Vec3 {
  const result = math.scale(math.vec3(), x, vector[0])
  return math.addScaled(result, math.addScaled(result, result, y, vector[1]), z, vector[2])
}

export function transformPoint(matrix: Matrix, point: Vec3Like): Vec3 {
  const result = transformDirection(matrix, point)
  return math.add(result, result, matrix[3])
}

/** The transform `local` followed by `parent`. */
export function multiplyMatrices(parent: Matrix, local: Matrix): Matrix {
  const [x, y, z] = AXES.map((axis) => transformDirection(parent, local[axis]))
  return [x, y, z, transformPoint(parent, local[3])]
}

export function isMirror([x, y, z]: Matrix): boolean {
  return math.dot(math.cross(math.vec3(), x, y), z) < 0
}

export function haveSameAxes(a: Matrix, b: Matrix): boolean {
  const gap = math.vec3()
  return AXES.every((axis) => math.length(math.subtract(gap, a[axis], b[axis])) <= ROUNDING * math.length(a[axis]))
}

/** The matrix without its shear. The scale takes the signs of `signs`, whose product must be negative for a mirror. */
export function poseOfMatrix(matrix: Matrix, signs: Vec3Like = [isMirror(matrix) ? -1 : 1, 1, 1]): math.ScaledPose {
  const pose = math.createScaledPose()
  math.readVector(pose.position, matrix[3])
  const axes = AXES.map((axis) => math.scale(math.vec3(), matrix[axis], signs[axis] < 0 ? -1 : 1))
  for (const axis of AXES) pose.scale[axis] = math.normalize(axes[axis]) * (signs[axis] < 0 ? -1 : 1)
  // The longest axes keep their directions best, and one of no length gets its direction from the others.
  const [longest, middle, shortest] = [...AXES].sort((a, b) => Math.abs(pose.scale[b]) - Math.abs(pose.scale[a]))
  for (const axis of [shortest, middle]) {
    if (math.normalize(math.cross(axes[axis], axes[(axis + 1) % 3], axes[(axis + 2) % 3])) === 0) return pose
  }
  if (pose.scale[longest] === 0) return pose
  const [x, y, z] = axes
  const turn: mat4 = [...x, 0, ...y, 0, ...z, 0, 0, 0, 0, 1]
  MathUtils.decompose(turn, math.vec3(), pose.rotation, math.vec3())
  return pose
}
