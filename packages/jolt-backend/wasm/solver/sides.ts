// A side holds the first or the second bodies of a quad's contacts, in scratch space. `fields` is always the address of the
// quad, plus `NUMBER` for the second side.

import { BODY_ROTATION, MOTION_INVERSE_INERTIA } from '../../src/layout'
import {
  add,
  gather,
  gatheredW,
  gatheredX,
  gatheredY,
  gatheredZ,
  mul,
  put,
  sub,
  times,
  turned,
  W,
  X,
  Y,
  Z,
} from './lanes'
import { BODIES_1, FREE_AXES_1, NUMBER, SOURCES_1, VECTOR } from './quad'

export const ROTATION: usize = 0
export const AXES: usize = ROTATION + 4 * NUMBER
/** Three columns, with zeros for each locked axis. */
export const INVERSE_INERTIA: usize = AXES + 3 * VECTOR
/** Each user of a side lays out its own fields from here on. */
export const SIDE_FIELDS: usize = INVERSE_INERTIA + 3 * VECTOR

/** Jolt's bit for turning about x. Those for y and z follow it. */
const ABOUT_X = 8

/** Zero in each lane where the axis with this bit is locked. */
export function ifFree(value: v128, fields: usize, bit: i32): v128 {
  return v128.and(value, i32x4.eq(v128.and(v128.load(fields, FREE_AXES_1), i32x4.splat(bit)), i32x4.splat(bit)))
}

/** Sets `ROTATION` and `AXES`. */
export function readRotation(side: usize, fields: usize): void {
  inline.always(gather(fields + BODIES_1, BODY_ROTATION, true))
  const x = gatheredX
  const y = gatheredY
  const z = gatheredZ
  const w = gatheredW
  put(side + ROTATION, x, y, z)
  v128.store(side + ROTATION, w, W)
  const xx = mul(add(x, x), x)
  const yy = mul(add(y, y), y)
  const zz = mul(add(z, z), z)
  const xy = mul(add(x, x), y)
  const xz = mul(add(x, x), z)
  const yz = mul(add(y, y), z)
  const xw = mul(add(x, x), w)
  const yw = mul(add(y, y), w)
  const zw = mul(add(z, z), w)
  const one = f32x4.splat(1)
  put(side + AXES, sub(sub(one, yy), zz), add(xy, zw), sub(xz, yw))
  put(side + AXES + VECTOR, sub(xy, zw), sub(sub(one, zz), xx), add(yz, xw))
  put(side + AXES + 2 * VECTOR, add(xz, yw), sub(yz, xw), sub(sub(one, xx), yy))
}

/** Follows `readRotation`. A body's own axes are those of its moments. */
export function findInertia(side: usize, fields: usize): void {
  inline.always(gather(fields + SOURCES_1, MOTION_INVERSE_INERTIA))
  const axes = side + AXES
  const all = i32x4.splat(-1)
  const freeX = ifFree(all, fields, ABOUT_X)
  const freeY = ifFree(all, fields, ABOUT_X << 1)
  const freeZ = ifFree(all, fields, ABOUT_X << 2)
  for (let column: usize = 0; column < 3; column++) {
    const free = column === 0 ? freeX : column === 1 ? freeY : freeZ
    const x = v128.and(times(gatheredX, axes + column * NUMBER), free)
    const y = v128.and(times(gatheredY, axes + column * NUMBER + VECTOR), free)
    const z = v128.and(times(gatheredZ, axes + column * NUMBER + 2 * VECTOR), free)
    put(
      side + INVERSE_INERTIA + column * VECTOR,
      v128.and(turned(axes + X, x, y, z), freeX),
      v128.and(turned(axes + Y, x, y, z), freeY),
      v128.and(turned(axes + Z, x, y, z), freeZ),
    )
  }
}

/**
 * Writes the lever of a unit impulse at the end of an arm, and the spin that it gives. Returns how fast that spin moves the
 * point along the impulse.
 */
export function findSpin(side: usize, arm: usize, direction: usize, lever: usize, spin: usize): v128 {
  const armX = v128.load(arm, X)
  const armY = v128.load(arm, Y)
  const armZ = v128.load(arm, Z)
  const wayX = v128.load(direction, X)
  const wayY = v128.load(direction, Y)
  const wayZ = v128.load(direction, Z)
  const leverX = sub(mul(armY, wayZ), mul(armZ, wayY))
  const leverY = sub(mul(armZ, wayX), mul(armX, wayZ))
  const leverZ = sub(mul(armX, wayY), mul(armY, wayX))
  const spinX = turned(side + INVERSE_INERTIA + X, leverX, leverY, leverZ)
  const spinY = turned(side + INVERSE_INERTIA + Y, leverX, leverY, leverZ)
  const spinZ = turned(side + INVERSE_INERTIA + Z, leverX, leverY, leverZ)
  put(lever, leverX, leverY, leverZ)
  put(spin, spinX, spinY, spinZ)
  return add(add(mul(leverX, spinX), mul(leverY, spinY)), mul(leverZ, spinZ))
}
