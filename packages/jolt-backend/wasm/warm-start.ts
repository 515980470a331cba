// Jolt starts a contact from its last impulses only if it has the same triangle, and its points have moved less than 1 cm
// on both bodies. Those of a wheel never do, so a load that takes several steps to settle, such as a chassis, would sink.
// A thin body has its points chosen anew in each step, and a stack of them would sink too.

import {
  BODY_MOTION,
  BODY_POSITION,
  BODY_ROTATION,
  CACHED_POINT_BYTES,
  CACHED_POINT_COUNT,
  CACHED_POINT_IMPULSE,
  CACHED_POINTS,
  FLOAT3_BYTES,
  HIT_SUB_SHAPE_2,
  MANIFOLD_ORIGIN,
  MANIFOLD_POINT_COUNT,
  MANIFOLD_POINTS_1,
  MANIFOLD_POINTS_2,
  MOTION_ANGULAR,
  PART_ROLLING_RADIUS,
  RECORD_IS_ON_RIM,
  RECORD_PART_MASK,
  SCRATCH_VECTORS,
  TYPE_DYNAMIC,
  VECTOR_BYTES,
  WORLD_SECONDS,
  WORLD_STEP,
} from '../src/layout'
import { distanceSquared, dot, lengthOf, recordOf, storeFullVector, storeVector, typeOf, x, y, z } from './heap'
import { world } from './imports'
import { findManifold, findPair } from './pair-cache'
import { rotate, turnedX, turnedY, turnedZ } from './rotate'
import { scratchAt } from './scratch'

/** Metres. Jolt takes two points within this for the same. */
const SAME_POINT: f32 = 0.01
/** Points are in a line if they stray from it by less than this share of its length. */
const MAX_STRAY: f32 = 0.05

// The last pair of bodies whose hit was renamed, and in which step. Wasm globals belong to one thread.
let lastBody1: usize = 0
let lastBody2: usize = 0
let lastStep: u32 = 0

/**
 * Takes the triangle out of the id of a pair's first hit, so that its manifold keeps one name as the body rolls on. Names
 * must differ within a pair, since Jolt sorts by them.
 */
export function forgetTriangle(hit: usize, body1: usize, body2: usize): void {
  const step = load<u32>(world, WORLD_STEP)
  if (body1 === lastBody1 && body2 === lastBody2 && step === lastStep) return
  lastBody1 = body1
  lastBody2 = body2
  lastStep = step
  store<u32>(hit, load<u32>(hit, HIT_SUB_SHAPE_2) & load<u32>(recordOf(body2), RECORD_PART_MASK), HIT_SUB_SHAPE_2)
}

function storeLocal(to: usize, body: usize, origin: usize, point: usize): void {
  const center = body + BODY_POSITION
  rotate(
    body + BODY_ROTATION,
    -1,
    x(origin) - x(center) + x(point),
    y(origin) - y(center) + y(point),
    z(origin) - z(center) + z(point),
  )
  storeVector(to, turnedX, turnedY, turnedZ)
}

function setBetween(point: usize, first: usize, second: usize): void {
  storeFullVector(point, (x(first) + x(second)) / 2, (y(first) + y(second)) / 2, (z(first) + z(second)) / 2)
}

/** Copies two of a list of points to its first two places, and puts the rest midway between them. */
function keepEnds(points: usize, count: u32, first: u32, last: u32): void {
  const end = points + last * VECTOR_BYTES
  const endX = x(end)
  const endY = y(end)
  const endZ = z(end)
  setBetween(points, points + first * VECTOR_BYTES, points + first * VECTOR_BYTES)
  storeFullVector(points + VECTOR_BYTES, endX, endY, endZ)
  for (let index: u32 = 2; index < count; index++)
    setBetween(points + index * VECTOR_BYTES, points, points + VECTOR_BYTES)
}

/** Whether no point strays from the line between two of them by more than a small share of its length. */
function areInLine(points: usize, count: u32, first: u32, last: u32): bool {
  const from = points + first * VECTOR_BYTES
  const to = points + last * VECTOR_BYTES
  const lineX = x(to) - x(from)
  const lineY = y(to) - y(from)
  const lineZ = z(to) - z(from)
  const squared = lineX * lineX + lineY * lineY + lineZ * lineZ
  for (let point = points; point < points + count * VECTOR_BYTES; point += VECTOR_BYTES) {
    const awayX = x(point) - x(from)
    const awayY = y(point) - y(from)
    const awayZ = z(point) - z(from)
    const along = awayX * lineX + awayY * lineY + awayZ * lineZ
    if (awayX * awayX + awayY * awayY + awayZ * awayZ - (along * along) / squared > squared * MAX_STRAY * MAX_STRAY)
      return false
  }
  return squared > 0
}

/**
 * If the points of a manifold lie in a line, puts its two ends first, in their order along the axis that a body spins
 * about, and returns true. Triangles cut a wheel's line in any place and order, and friction acts at the mean of the points.
 */
function orderAlongAxle(body: usize, manifold: usize, count: u32): bool {
  const spin = load<usize>(body, BODY_MOTION) + MOTION_ANGULAR
  const points = manifold + MANIFOLD_POINTS_1
  let first: u32 = 0
  let last: u32 = 0
  let least = dot(points, x(spin), y(spin), z(spin))
  let most = least
  for (let index: u32 = 1; index < count; index++) {
    const point = points + index * VECTOR_BYTES
    const along = dot(point, x(spin), y(spin), z(spin))
    if (along < least) first = index
    if (along > most) last = index
    least = min(least, along)
    most = max(most, along)
  }
  if (!areInLine(points, count, first, last)) return false
  keepEnds(points, count, first, last)
  keepEnds(manifold + MANIFOLD_POINTS_2, count, first, last)
  return true
}

/**
 * Gives each impulse of the last step to the nearest of a manifold's first `count` points, and leaves them where Jolt will
 * find them. They are compared in the frame of `body`.
 */
function passImpulses(body1: usize, body2: usize, body: usize, manifold: usize, count: u32): void {
  const cached = findManifold(findPair(body1, body2), body1, body2, manifold)
  if (cached === 0) return
  const oldCount = u32(load<u16>(cached, CACHED_POINT_COUNT))
  const kept = min(count, oldCount)
  const origin = manifold + MANIFOLD_ORIGIN
  const points = manifold + (body === body1 ? MANIFOLD_POINTS_1 : MANIFOLD_POINTS_2)
  // Each is a point in the body's frame, and then its impulse.
  const sums = scratchAt(SCRATCH_VECTORS)
  let areClose = false
  for (let index: u32 = 0; index < kept; index++) {
    const sum = sums + index * VECTOR_BYTES
    storeLocal(sum, body, origin, points + index * VECTOR_BYTES)
    store<f32>(sum, 0, FLOAT3_BYTES)
    for (let other = sums; other < sum; other += VECTOR_BYTES)
      areClose = areClose || distanceSquared(sum, other) <= SAME_POINT * SAME_POINT
  }
  let total: f32 = 0
  for (let index: u32 = 0; index < oldCount; index++) {
    const old = cached + CACHED_POINTS + index * CACHED_POINT_BYTES + (body === body1 ? 0 : FLOAT3_BYTES)
    const impulse = load<f32>(cached + index * CACHED_POINT_BYTES, CACHED_POINT_IMPULSE)
    let best = sums
    for (let sum = sums + VECTOR_BYTES; sum < sums + kept * VECTOR_BYTES; sum += VECTOR_BYTES) {
      if (distanceSquared(sum, old) < distanceSquared(best, old)) best = sum
    }
    store<f32>(best, load<f32>(best, FLOAT3_BYTES) + impulse, FLOAT3_BYTES)
    total += impulse
  }
  for (let index: u32 = 0; index < oldCount; index++) {
    const entry = cached + index * CACHED_POINT_BYTES
    // Points that Jolt cannot tell apart all get the impulse of the first, so they must share evenly.
    const impulse = areClose ? total / f32(count) : load<f32>(sums + index * VECTOR_BYTES, FLOAT3_BYTES)
    store<f32>(entry, index < kept ? impulse : 0, CACHED_POINT_IMPULSE)
    if (index >= kept) continue
    storeLocal(entry + CACHED_POINTS, body1, origin, manifold + MANIFOLD_POINTS_1 + index * VECTOR_BYTES)
    storeLocal(entry + CACHED_POINTS + FLOAT3_BYTES, body2, origin, manifold + MANIFOLD_POINTS_2 + index * VECTOR_BYTES)
  }
}

/** Whether a part is round, and turns so fast that Jolt may not know its points again. */
function isRolling(body: usize, part: usize): bool {
  const radius = load<f32>(part, PART_ROLLING_RADIUS)
  if (radius === 0 || typeOf(body) !== TYPE_DYNAMIC) return false
  const travel = lengthOf(load<usize>(body, BODY_MOTION) + MOTION_ANGULAR) * radius * load<f32>(world, WORLD_SECONDS)
  return travel > SAME_POINT / 2
}

/** Lets a manifold of a wheel or a thin body start from its last impulses. */
export function keepImpulses(
  body1: usize,
  part1: usize,
  body2: usize,
  part2: usize,
  manifold: usize,
  isThin: bool,
): void {
  const count = load<u32>(manifold, MANIFOLD_POINT_COUNT)
  const wheel = isRolling(body1, part1) ? body1 : isRolling(body2, part2) ? body2 : 0
  if (wheel !== 0 && (count === 1 || orderAlongAxle(wheel, manifold, count))) {
    if (count > 1) store<bool>(recordOf(wheel), true, RECORD_IS_ON_RIM)
    passImpulses(body1, body2, wheel, manifold, min<u32>(count, 2))
  } else if (isThin) passImpulses(body1, body2, typeOf(body1) === TYPE_DYNAMIC ? body1 : body2, manifold, count)
}
