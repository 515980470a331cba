import { atan2, pointOnCircle } from './portable.js'
import type { Numbers, Quat, QuatLike, Vec3, Vec3Like } from './types.js'
import { dot, setVector } from './vector.js'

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

/** Copies four numbers of an array, from `at` on. */
export function readQuat(out: Quat, from: ArrayLike<number>, at = 0): Quat {
  const x = from[at]
  const y = from[at + 1]
  const z = from[at + 2]
  const w = from[at + 3]
  out[0] = x
  out[1] = y
  out[2] = z
  out[3] = w
  return out
}

export function writeQuat(to: Numbers, at: number, rotation: QuatLike): void {
  to[at] = rotation[0]
  to[at + 1] = rotation[1]
  to[at + 2] = rotation[2]
  to[at + 3] = rotation[3]
}

/** `q` at unit length. */
export function normalizeQuat(out: Quat, q: QuatLike): Quat {
  const factor = 1 / Math.sqrt(q[0] * q[0] + q[1] * q[1] + q[2] * q[2] + q[3] * q[3])
  for (let i = 0; i < 4; i++) out[i] = q[i] * factor
  return out
}

/** The rotation that undoes the unit quaternion `q`. */
export function conjugate(out: Quat, q: QuatLike): Quat {
  out[0] = -q[0]
  out[1] = -q[1]
  out[2] = -q[2]
  out[3] = q[3]
  return out
}

/** The rotation `b` followed by `a`. */
export function multiplyQuats(out: Quat, a: QuatLike, b: QuatLike): Quat {
  const x = a[3] * b[0] + a[0] * b[3] + a[1] * b[2] - a[2] * b[1]
  const y = a[3] * b[1] - a[0] * b[2] + a[1] * b[3] + a[2] * b[0]
  const z = a[3] * b[2] + a[0] * b[1] - a[1] * b[0] + a[2] * b[3]
  out[3] = a[3] * b[3] - a[0] * b[0] - a[1] * b[1] - a[2] * b[2]
  out[0] = x
  out[1] = y
  out[2] = z
  return out
}

/** `sign` is 1 to turn by `q`, and −1 to turn back. */
function rotateBy(out: Vec3, q: QuatLike, sign: number, v: Vec3Like): Vec3 {
  const w = q[3] * sign
  const x = 2 * (q[1] * v[2] - q[2] * v[1])
  const y = 2 * (q[2] * v[0] - q[0] * v[2])
  const z = 2 * (q[0] * v[1] - q[1] * v[0])
  out[0] = v[0] + w * x + q[1] * z - q[2] * y
  out[1] = v[1] + w * y + q[2] * x - q[0] * z
  out[2] = v[2] + w * z + q[0] * y - q[1] * x
  return out
}

/** `v` turned by `q`. */
export function rotate(out: Vec3, q: QuatLike, v: Vec3Like): Vec3 {
  return rotateBy(out, q, 1, v)
}

/** `v` turned by the inverse of `q`. */
export function rotateBack(out: Vec3, q: QuatLike, v: Vec3Like): Vec3 {
  return rotateBy(out, q, -1, v)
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
/** The square of half an angle up to which short series are right to an ulp. Most turns within a tick are that small. */
const SMALL_SQUARED = 0.007

/** Turns `q` by `angularVelocity` (world space) for `seconds`. */
export function integrateQuat(out: Quat, q: QuatLike, angularVelocity: Vec3Like, seconds: number): Quat {
  const speedSquared = dot(angularVelocity, angularVelocity)
  if (speedSquared === 0) return readQuat(out, q)
  const s = (speedSquared * seconds * seconds) / 4
  let factor: number
  if (s < SMALL_SQUARED) {
    // The series of tan(x) / x at half the angle. The result is normalised, so the tangent does for a sine and a cosine.
    const tail = 62 / 2835 + s * (1382 / 155925 + s * (21844 / 6081075))
    factor = (seconds / 2) * (1 + s * (1 / 3 + s * (2 / 15 + s * (17 / 315 + s * tail))))
    turn[3] = 1
  } else {
    const speed = Math.sqrt(speedSquared)
    const half = pointOnCircle((speed * seconds) / 2)
    factor = half.y / speed
    turn[3] = half.x
  }
  for (let i = 0; i < 3; i++) turn[i] = angularVelocity[i] * factor
  return normalizeQuat(out, multiplyQuats(out, turn, q))
}

/** The shortest turn that takes `from` to `to`, as a world-space axis whose length is the angle. */
export function turnBetween(out: Vec3, from: QuatLike, to: QuatLike): Vec3 {
  multiplyQuats(turn, to, conjugate(turn, from))
  const sineSquared = turn[0] * turn[0] + turn[1] * turn[1] + turn[2] * turn[2]
  if (sineSquared < 1e-24) return setVector(out, 0, 0, 0)
  const secant = 1 / turn[3]
  const s = sineSquared * secant * secant
  let factor: number
  if (s < SMALL_SQUARED) {
    // The series of atan(x) / x.
    factor = 2 * secant * (1 - s * (1 / 3 - s * (1 / 5 - s * (1 / 7 - s * (1 / 9 - s * (1 / 11 - s * (1 / 13)))))))
  } else {
    const sine = Math.sqrt(sineSquared)
    factor = ((turn[3] < 0 ? -2 : 2) * atan2(sine, Math.abs(turn[3]))) / sine
  }
  return setVector(out, turn[0] * factor, turn[1] * factor, turn[2] * factor)
}
