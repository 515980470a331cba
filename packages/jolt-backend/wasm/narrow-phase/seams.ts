// A body that slides from one static part onto a flush one meets the second part's edge, and would trip on it. So each
// dynamic body remembers the plane it stood on, and ignores edges of other parts that do not rise above that plane.
// Throughout, a manifold's normal times `sign` points at the dynamic body.

import {
  BODY_JOLT_ID,
  BODY_POSITION,
  BODY_ROTATION,
  MANIFOLD_NORMAL,
  MANIFOLD_ORIGIN,
  MANIFOLD_POINT_COUNT,
  MANIFOLD_POINTS_1,
  MANIFOLD_POINTS_2,
  PART_BYTES,
  PART_CENTER,
  PART_HALF_EXTENTS,
  PART_ROTATION,
  RECORD_NEXT_LOCK,
  RECORD_NEXT_SUPPORT,
  RECORD_NEXT_UP_COSINE,
  RECORD_SUPPORT,
  SUPPORT_BODY,
  SUPPORT_NORMAL,
  SUPPORT_PART,
  SUPPORT_POINT,
  VECTOR_BYTES,
  WORLD_UP,
} from '../../src/layout'
import { copyVector, dot, lock, partAt, recordOf, storeVector, unlock, x, y, z } from '../heap'
import { world } from '../imports'

/** A normal within 0.26° of the plane's belongs to the same floor. */
const SAME_NORMAL_COSINE: f32 = 0.99999
/** A normal within 0.8° of a face of the part's box is that face's, with the narrow phase's error. */
const FACE_COSINE: f32 = 0.9999
/** Metres that a part may rise above the plane and still be flush. */
const FLUSH_TOLERANCE: f32 = 0.001
/** Metres. A body that reaches further beneath the plane hangs over an edge, so its contacts are real. */
const MAX_DEPTH: f32 = 0.01

// The result of `rotate`. Wasm globals belong to one thread.
let turnedX: f32 = 0
let turnedY: f32 = 0
let turnedZ: f32 = 0

/** `way` is 1 to apply the rotation, and −1 to undo it. */
function rotate(rotation: usize, way: f32, vectorX: f32, vectorY: f32, vectorZ: f32): void {
  const w = load<f32>(rotation, 12) * way
  const crossX = (y(rotation) * vectorZ - z(rotation) * vectorY) * 2
  const crossY = (z(rotation) * vectorX - x(rotation) * vectorZ) * 2
  const crossZ = (x(rotation) * vectorY - y(rotation) * vectorX) * 2
  turnedX = vectorX + w * crossX + y(rotation) * crossZ - z(rotation) * crossY
  turnedY = vectorY + w * crossY + z(rotation) * crossX - x(rotation) * crossZ
  turnedZ = vectorZ + w * crossZ + x(rotation) * crossY - y(rotation) * crossX
}

/** The points on the body that the manifold's normal times `sign` points at. */
function pointsOf(manifold: usize, sign: f32): usize {
  return manifold + (sign > 0 ? MANIFOLD_POINTS_2 : MANIFOLD_POINTS_1)
}

/** How far a point, given relative to a position, lies above a plane. */
function heightOf(support: usize, position: usize, offsetX: f32, offsetY: f32, offsetZ: f32): f32 {
  const point = support + SUPPORT_POINT
  const pointX = x(position) - x(point) + offsetX
  const pointY = y(position) - y(point) + offsetY
  const pointZ = z(position) - z(point) + offsetZ
  return dot(support + SUPPORT_NORMAL, pointX, pointY, pointZ)
}

/** Leaves the plane's normal in the part's frame in `turned`. */
function normalInPart(support: usize, body: usize, part: usize): void {
  const normal = support + SUPPORT_NORMAL
  rotate(body + BODY_ROTATION, -1, x(normal), y(normal), z(normal))
  rotate(part + PART_ROTATION, -1, turnedX, turnedY, turnedZ)
}

/** How far the highest corner of a part's box lies above a plane. */
function topOf(support: usize, body: usize, part: usize): f32 {
  normalInPart(support, body, part)
  const reach = dot(part + PART_HALF_EXTENTS, abs(turnedX), abs(turnedY), abs(turnedZ))
  const center = part + PART_CENTER
  rotate(body + BODY_ROTATION, 1, x(center), y(center), z(center))
  return heightOf(support, body + BODY_POSITION, turnedX, turnedY, turnedZ) + reach
}

/** Identifies a part, as `SUPPORT_PART` and `SUPPORT_BODY` do together. An address would vary with threads' allocations. */
function partKeyOf(body: usize, part: usize): u64 {
  const index = (part - partAt(recordOf(body), 0)) / PART_BYTES
  return (u64(load<u32>(body, BODY_JOLT_ID)) << 32) | u64(index + 1)
}

/** Whether a manifold between a dynamic body and a static part is only the edge of a flush neighbour. */
export function isSeam(dynamic: usize, fixed: usize, part: usize, manifold: usize, sign: f32): bool {
  const support = recordOf(dynamic) + RECORD_SUPPORT
  if (load<u32>(support, SUPPORT_PART) === 0 || load<u64>(support, SUPPORT_PART) === partKeyOf(fixed, part))
    return false
  const normal = manifold + MANIFOLD_NORMAL
  if (sign * dot(support + SUPPORT_NORMAL, x(normal), y(normal), z(normal)) >= SAME_NORMAL_COSINE) return false
  const count = load<u32>(manifold, MANIFOLD_POINT_COUNT)
  for (let index: u32 = 0; index < count; index++) {
    const point = pointsOf(manifold, sign) + index * VECTOR_BYTES
    if (heightOf(support, manifold + MANIFOLD_ORIGIN, x(point), y(point), z(point)) < -MAX_DEPTH) return false
  }
  return topOf(support, fixed, part) <= FLUSH_TOLERANCE
}

/** Makes a plane exact if it is a face of its part's box: over a long floor, a small tilt is more than the tolerance. */
function snapToFace(support: usize, body: usize, part: usize): void {
  normalInPart(support, body, part)
  if (max(abs(turnedX), max(abs(turnedY), abs(turnedZ))) < FACE_COSINE) return
  rotate(part + PART_ROTATION, 1, nearest(turnedX), nearest(turnedY), nearest(turnedZ))
  rotate(body + BODY_ROTATION, 1, turnedX, turnedY, turnedZ)
  storeVector(support + SUPPORT_NORMAL, turnedX, turnedY, turnedZ)
}

/** A tie goes to the lower key, because threads report parts in any order. The order within one part is repeatable. */
function beatsNextSupport(record: usize, upCosine: f32, key: u64): bool {
  const support = record + RECORD_NEXT_SUPPORT
  if (load<u32>(support, SUPPORT_PART) === 0) return true
  const best = load<f32>(record, RECORD_NEXT_UP_COSINE)
  return upCosine > best || (upCosine === best && key < load<u64>(support, SUPPORT_PART))
}

/** Keeps the most upward of a body's static contacts. */
export function offerSupport(dynamic: usize, fixed: usize, part: usize, manifold: usize, sign: f32): void {
  const normal = manifold + MANIFOLD_NORMAL
  const record = recordOf(dynamic)
  const upCosine = sign * dot(world + WORLD_UP, x(normal), y(normal), z(normal))
  const key = partKeyOf(fixed, part)
  lock(record + RECORD_NEXT_LOCK)
  if (beatsNextSupport(record, upCosine, key)) {
    const support = record + RECORD_NEXT_SUPPORT
    store<f32>(record, upCosine, RECORD_NEXT_UP_COSINE)
    store<u64>(support, key, SUPPORT_PART)
    storeVector(support + SUPPORT_NORMAL, sign * x(normal), sign * y(normal), sign * z(normal))
    const origin = manifold + MANIFOLD_ORIGIN
    const point = pointsOf(manifold, -sign)
    storeVector(support + SUPPORT_POINT, x(origin) + x(point), y(origin) + y(point), z(origin) + z(point))
    snapToFace(support, fixed, part)
  }
  unlock(record + RECORD_NEXT_LOCK)
}

/** Ends a body's step. A sleeping body keeps its plane for the step in which it wakes. */
export function commitSupport(record: usize): void {
  const support = record + RECORD_SUPPORT
  const next = record + RECORD_NEXT_SUPPORT
  const part = load<usize>(next, SUPPORT_PART)
  store<usize>(support, part, SUPPORT_PART)
  if (part === 0) return
  store<u32>(support, load<u32>(next, SUPPORT_BODY), SUPPORT_BODY)
  copyVector(support + SUPPORT_NORMAL, next + SUPPORT_NORMAL)
  copyVector(support + SUPPORT_POINT, next + SUPPORT_POINT)
  store<usize>(next, 0, SUPPORT_PART)
}
