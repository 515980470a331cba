// A contact along a locked axis carries no load, since the lock does. But Jolt would push against the overlap in vain, and
// friction in proportion would brake the body.

import {
  BODY_MOTION,
  BODY_POSITION,
  MANIFOLD_NORMAL,
  MANIFOLD_ORIGIN,
  MANIFOLD_POINT_COUNT,
  MANIFOLD_POINTS_1,
  MOTION_FREE_AXES,
  RECORD_PART_COUNT,
  TYPE_DYNAMIC,
  VECTOR_BYTES,
} from '../src/layout'
import { dot, recordOf, storeFullVector, typeOf, x, y, z } from './heap'

/** What locks leave of a contact. */
export const FREE = 0
/** The bodies can only tilt, which brings some of its points nearer as it parts others. */
export const WEDGED = 1
/** Nothing that the bodies can do changes any of its gaps. */
export const FIXED = 2

/** A way to move counts if more than this share of it is along the normal. */
const MIN_SHARE: f32 = 0.03
const LINEAR_AXES: u32 = 0b000111
const ALL_AXES: u32 = 0b111111

function freedomOf(body: usize, manifold: usize, isDeep: bool): i32 {
  if (typeOf(body) !== TYPE_DYNAMIC) return FIXED
  const free = u32(load<u8>(load<usize>(body, BODY_MOTION), MOTION_FREE_AXES))
  if (free === ALL_AXES) return FREE
  const normal = manifold + MANIFOLD_NORMAL
  const open = dot(normal, free & 1 ? x(normal) : 0, free & 2 ? y(normal) : 0, free & 4 ? z(normal) : 0)
  if (open > MIN_SHARE * MIN_SHARE) return FREE

  // The first pass sums the points' levers about the free axes, and the second tries the turn that this sum suggests.
  const origin = manifold + MANIFOLD_ORIGIN
  let sumX: f32 = 0
  let sumY: f32 = 0
  let sumZ: f32 = 0
  let hasLever = false
  for (let pass = 0; pass < 2; pass++) {
    for (let index: u32 = 0, count = load<u32>(manifold, MANIFOLD_POINT_COUNT); index < count; index++) {
      const point = manifold + MANIFOLD_POINTS_1 + index * VECTOR_BYTES
      const armX = x(origin) - x(body + BODY_POSITION) + x(point)
      const armY = y(origin) - y(body + BODY_POSITION) + y(point)
      const armZ = z(origin) - z(body + BODY_POSITION) + z(point)
      const leverX = free & 8 ? armY * z(normal) - armZ * y(normal) : 0
      const leverY = free & 16 ? armZ * x(normal) - armX * z(normal) : 0
      const leverZ = free & 32 ? armX * y(normal) - armY * x(normal) : 0
      if (pass === 1) {
        if (leverX * sumX + leverY * sumY + leverZ * sumZ <= 0) return WEDGED
        continue
      }
      const least = MIN_SHARE * MIN_SHARE * (armX * armX + armY * armY + armZ * armZ)
      hasLever = hasLever || leverX * leverX + leverY * leverY + leverZ * leverZ > least
      sumX += leverX
      sumY += leverY
      sumZ += leverZ
    }
    if (!hasLever) return FIXED
  }
  // A flap on an axle rests on what it touches, unless another part is in the way of that turn or the overlap lasts.
  const isFlap = (free & LINEAR_AXES) === 0 && load<u32>(recordOf(body), RECORD_PART_COUNT) === 1
  return isFlap && !isDeep ? FREE : WEDGED
}

/** That of the body that has more of it. `isDeep` says whether they overlap by more than the slop. */
export function freedomAt(body1: usize, body2: usize, manifold: usize, isDeep: bool): i32 {
  const first = freedomOf(body1, manifold, isDeep)
  return first === FREE ? FREE : min(first, freedomOf(body2, manifold, isDeep))
}

function freeLinearAxes(body: usize): u32 {
  return typeOf(body) === TYPE_DYNAMIC
    ? u32(load<u8>(load<usize>(body, BODY_MOTION), MOTION_FREE_AXES)) & LINEAR_AXES
    : 0
}

/** Turns the normal of a wedged contact wholly to the locked axes. Jolt would brake the bodies with what is left of it. */
export function straightenNormal(body1: usize, body2: usize, normal: usize): void {
  const free = freeLinearAxes(body1) | freeLinearAxes(body2)
  const lockedX: f32 = free & 1 ? 0 : x(normal)
  const lockedY: f32 = free & 2 ? 0 : y(normal)
  const lockedZ: f32 = free & 4 ? 0 : z(normal)
  const size = sqrt(lockedX * lockedX + lockedY * lockedY + lockedZ * lockedZ)
  storeFullVector(normal, lockedX / size, lockedY / size, lockedZ / size)
}
