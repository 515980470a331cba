// Unity is left-handed, and a scene right-handed. Everything is mirrored as it is read, and worked out after that.

import { math, type Quat, type QuatLike, type Vec3, type Vec3Like } from '@bitphys/core'

export const DEGREE = Math.PI / 180

/** The axis whose sign changes. */
export type Mirror = 'x' | 'z'

export const AXES: readonly Vec3[] = [
  [1, 0, 0],
  [0, 1, 0],
  [0, 0, 1],
]

/** The sine of the angle below which two directions count as parallel. */
const PARALLEL = 1e-4

export function sum(...vectors: Vec3Like[]): Vec3 {
  const total = math.vec3()
  for (const vector of vectors) math.add(total, total, vector)
  return total
}

export function scaled(vector: Vec3Like, by: Vec3Like | number): Vec3 {
  return typeof by === 'number' ? math.scale(math.vec3(), vector, by) : math.multiply(math.vec3(), vector, by)
}

export function rotated(rotation: QuatLike, vector: Vec3Like): Vec3 {
  return math.rotate(math.vec3(), rotation, vector)
}

export function product(first: QuatLike, second: QuatLike): Quat {
  return math.multiplyQuats(math.quat(), first, second)
}

export function turnAbout(axis: number, radians: number): Quat {
  const turn = math.quat(0, 0, 0, math.cos(radians / 2))
  turn[axis] = math.sin(radians / 2)
  return turn
}

/** The rotation that takes X to the direction `x`, and Y as near to `y` as that allows. */
export function rotationOfAxes(x: Vec3Like, y: Vec3Like): Quat {
  const [ax, ay, az] = math.length(x) > 0 ? scaled(x, 1 / math.length(x)) : AXES[0]
  const swing = ax < 0 && math.hypot(ay, az) < PARALLEL ? math.quat(0, 1, 0, 0) : math.quat(0, -az, ay, 1 + ax)
  math.normalizeQuat(swing, swing)
  const [, up, side] = math.rotateBack(math.vec3(), swing, y)
  return math.hypot(up, side) > PARALLEL ? product(swing, turnAbout(0, math.atan2(side, up))) : swing
}

/** What the signs of `scale` do to a rotation that is made in the space that it scales. */
export function underSigns([x, y, z, w]: Readonly<Quat>, scale: Vec3Like): Quat {
  const [a, b, c] = [0, 1, 2].map((axis) => (scale[axis] < 0 ? -1 : 1))
  return [x * b * c, y * a * c, z * a * b, w]
}

const SIGNS: Record<Mirror, Vec3> = { x: [-1, 1, 1], z: [1, 1, -1] }

export function mirrorVector(vector: Vec3Like, mirror: Mirror): Vec3 {
  return scaled(vector, SIGNS[mirror])
}

export function mirrorRotation(rotation: Quat, mirror: Mirror): Quat {
  return underSigns(rotation, SIGNS[mirror])
}

/** Unity's numbers have 7 digits, so this rounds away only the noise of arithmetic, and the sign of a zero. */
export function tidy<T extends number[]>(numbers: T): T {
  return numbers.map((value) => (Math.abs(value) < 1e-12 ? 0 : Number(value.toPrecision(9)))) as T
}
