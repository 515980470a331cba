import type { Numbers, Quat, QuatLike, Vec3, Vec3Like } from './types.js'
import { length, setVector } from './vector.js'

// Every function here may be given the same array as input and as `out`.

/** A new identity rotation whose elements are stored as doubles. */
export function quat(x = 0, y = 0, z = 0, w = 1): Quat {
  const rotation: Quat = [0.5, 0.5, 0.5, 0.5]
  return setQuat(rotation, x, y, z, w)
}

export function setQuat(out: Quat, x: number, y: number, z: number, w: number): Quat {
  out[0] = x
  out[1] = y
  out[2] = z
  out[3] = w
  return out
}

export function readQuat(out: Quat, from: ArrayLike<number>, at = 0): Quat {
  return setQuat(out, from[at], from[at + 1], from[at + 2], from[at + 3])
}

export function writeQuat(to: Numbers, at: number, rotation: QuatLike): void {
  to[at] = rotation[0]
  to[at + 1] = rotation[1]
  to[at + 2] = rotation[2]
  to[at + 3] = rotation[3]
}

export function normalizeQuat(out: Quat, q: QuatLike): Quat {
  const factor = 1 / Math.sqrt(q[0] * q[0] + q[1] * q[1] + q[2] * q[2] + q[3] * q[3])
  return setQuat(out, q[0] * factor, q[1] * factor, q[2] * factor, q[3] * factor)
}

export function conjugate(out: Quat, q: QuatLike): Quat {
  return setQuat(out, -q[0], -q[1], -q[2], q[3])
}

/** The rotation `b` followed by `a`. */
export function multiplyQuats(out: Quat, a: QuatLike, b: QuatLike): Quat {
  return setQuat(
    out,
    a[3] * b[0] + a[0] * b[3] + a[1] * b[2] - a[2] * b[1],
    a[3] * b[1] - a[0] * b[2] + a[1] * b[3] + a[2] * b[0],
    a[3] * b[2] + a[0] * b[1] - a[1] * b[0] + a[2] * b[3],
    a[3] * b[3] - a[0] * b[0] - a[1] * b[1] - a[2] * b[2],
  )
}

function rotateBy(out: Vec3, x: number, y: number, z: number, w: number, v: Vec3Like): Vec3 {
  const tx = 2 * (y * v[2] - z * v[1])
  const ty = 2 * (z * v[0] - x * v[2])
  const tz = 2 * (x * v[1] - y * v[0])
  return setVector(
    out,
    v[0] + w * tx + y * tz - z * ty,
    v[1] + w * ty + z * tx - x * tz,
    v[2] + w * tz + x * ty - y * tx,
  )
}

export function rotate(out: Vec3, q: QuatLike, v: Vec3Like): Vec3 {
  return rotateBy(out, q[0], q[1], q[2], q[3], v)
}

export function rotateBack(out: Vec3, q: QuatLike, v: Vec3Like): Vec3 {
  return rotateBy(out, -q[0], -q[1], -q[2], q[3], v)
}

/**
 * The rotation `q` as seen through the mirrors in `scale`, so that scale × q = mirrored q × scale wherever the scale's
 * magnitude is uniform.
 */
export function mirrorQuat(out: Quat, q: QuatLike, scale: Vec3Like): Quat {
  const x = scale[0] < 0 ? -1 : 1
  const y = scale[1] < 0 ? -1 : 1
  const z = scale[2] < 0 ? -1 : 1
  return setQuat(out, q[0] * y * z, q[1] * x * z, q[2] * x * y, q[3])
}

const turn = quat()

/** Turns `q` by `angularVelocity` (world space) for `seconds`. */
export function integrateQuat(out: Quat, q: QuatLike, angularVelocity: Vec3Like, seconds: number): Quat {
  const speed = length(angularVelocity)
  if (speed === 0) return readQuat(out, q)
  const half = (speed * seconds) / 2
  const factor = Math.sin(half) / speed
  setQuat(turn, angularVelocity[0] * factor, angularVelocity[1] * factor, angularVelocity[2] * factor, Math.cos(half))
  return normalizeQuat(out, multiplyQuats(out, turn, q))
}

/** The shortest turn that takes `from` to `to`, as a world-space axis whose length is the angle. */
export function turnBetween(out: Vec3, from: QuatLike, to: QuatLike): Vec3 {
  multiplyQuats(turn, to, conjugate(turn, from))
  const sine = length(turn)
  if (sine < 1e-12) return setVector(out, 0, 0, 0)
  const factor = ((turn[3] < 0 ? -2 : 2) * Math.atan2(sine, Math.abs(turn[3]))) / sine
  return setVector(out, turn[0] * factor, turn[1] * factor, turn[2] * factor)
}
