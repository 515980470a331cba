// Where two floors lie flush, the edge and the side of each are hidden by the other. Jolt looks at one pair at a time, so a
// body would trip on them. This casts a ray from the body's centre to just beside such a hit. If that meets another floor,
// and the face that was hit does not rise above it, or only bends up from there, the hit is on a seam. Points are relative
// to the dynamic body.

import {
  BODY_BOUNDS,
  BODY_POSITION,
  BODY_ROTATION,
  BODY_SHAPE,
  BROAD_PHASE_COLLIDE_BOX,
  HIT_AXIS,
  HIT_DEPTH,
  HIT_FACE_1_SIZE,
  HIT_FACE_2_SIZE,
  HIT_POINT_1,
  HIT_POINT_2,
  PART_IS_TWO_SIDED,
  PART_POSITION,
  PART_ROLLING_RADIUS,
  RAY_HIT_FRACTION,
  RAY_HIT_SUB_SHAPE,
  RECORD_PART_COUNT,
  RECORD_SLOP,
  SCRATCH_INNER_COLLECTOR,
  SCRATCH_SEAM,
  SCRATCH_SEAM_BOX,
  SCRATCH_VECTORS,
  SHAPE_CAST_RAY,
  SHAPE_SURFACE_NORMAL,
  TYPE_DYNAMIC,
  VECTOR_BYTES,
  WORLD_NEIGHBOUR_METHODS,
} from '../../src/layout'
import { partsMeet } from '../colliders'
import {
  bodyAt,
  comesAfter,
  distanceSquared,
  dot,
  lengthOf,
  methodOf,
  partOf,
  recordOf,
  storeFullVector,
  storeVector,
  typeOf,
  x,
  y,
  z,
} from '../heap'
import { anyLayer, anyTree, broadPhase, CONTACT_RANGE } from '../imports'
import { rotate, turnedX, turnedY, turnedZ } from '../rotate'
import { createCollector, createSubShapeId, scratchAt } from '../scratch'
import { cornerOf, faceX, faceY, faceZ, isOver, measureFace } from './faces'

/** A normal within 0.08° of another is the same. */
const SAME_NORMAL_COSINE: f32 = 0.999999
/** A hit on a seam within 26° of the floor's normal is turned to that, since it may be all that holds the body. */
const KEPT_COSINE: f32 = 0.9
/** Floors are flush within this share of the body's slop, which is 1 mm at most, and always within the metres below. */
const FLUSH_SHARE: f32 = 0.25
const MIN_FLUSH: f32 = 1e-4
/** The ray aims this many times the flush tolerance beside the hit, and runs as far past that. */
const OFFSET_FACTOR: f32 = 2
/** Metres. A face that lies further beneath a floor belongs to a lower one. */
const MAX_STEP_DOWN: f32 = 0.01
/** A triangle that bends up from a floor by less than 45° goes on with it. */
const MAX_BEND_COSINE: f32 = 0.7
/** The sine of the slope from which an edge rises from a floor. A gentler one is that of uneven ground. */
const STEEP_SINE: f32 = 0.2
/** The sine of the angle by which a corner may fall away from the plane of a hit, and still lie in it. */
const IN_PLANE_SINE: f32 = 0.02
/** Two squared distances within this share of each other differ only by rounding. */
const SAME_DISTANCE_SHARE: f32 = 1e-3

// The hit in progress. Wasm globals belong to one thread.
let dynamic: usize = 0
let dynamicPart: usize = 0
let hitBody: usize = 0
let hitPart: usize = 0
let hit: usize = 0
let flush: f32 = 0
/** Whether it is on an edge or a corner of a triangle. */
let isOnEdge = false
/** Whether a floor was found, and the cosine between the normal that the hit should have and its own. */
let isCovered = false
let coverCosine: f32 = 0
/** −1 until it is known whether any floor but the one that was hit is near, and then 0 or 1. */
let hasNeighbours = -1

// Fields of `SCRATCH_SEAM`.
const START = 0
const TRAVEL = 16
const COVER_NORMAL = 32

/** Casts the ray at a body. Returns the share of its length at which it meets a solid floor, with that one's normal in `turned`. */
function castAt(body: usize): f32 {
  const start = scratchAt(SCRATCH_SEAM) + START
  const travel = scratchAt(SCRATCH_SEAM) + TRAVEL
  const ray = scratchAt(SCRATCH_VECTORS)
  const direction = ray + VECTOR_BYTES
  const result = ray + 2 * VECTOR_BYTES
  const from = dynamic + BODY_POSITION
  const to = body + BODY_POSITION
  rotate(body + BODY_ROTATION, -1, x(from) - x(to) + x(start), y(from) - y(to) + y(start), z(from) - z(to) + z(start))
  storeFullVector(ray, turnedX, turnedY, turnedZ)
  rotate(body + BODY_ROTATION, -1, x(travel), y(travel), z(travel))
  storeFullVector(direction, turnedX, turnedY, turnedZ)
  store<f32>(result, 1, RAY_HIT_FRACTION)
  const shape = load<usize>(body, BODY_SHAPE)
  const id = createSubShapeId(ray + 3 * VECTOR_BYTES)
  if (!call_indirect<bool>(methodOf(shape, SHAPE_CAST_RAY), shape, ray, id, result)) return 0
  const share = load<f32>(result, RAY_HIT_FRACTION)
  const part = partOf(body, load<u32>(result, RAY_HIT_SUB_SHAPE))
  if (share <= 0 || part === hitPart || !partsMeet(dynamicPart, part)) return 0

  const normal = ray + 4 * VECTOR_BYTES
  storeFullVector(ray, x(ray) + x(direction) * share, y(ray) + y(direction) * share, z(ray) + z(direction) * share)
  call_indirect<void>(methodOf(shape, SHAPE_SURFACE_NORMAL), normal, shape, result + RAY_HIT_SUB_SHAPE, ray)
  const side: f32 = dot(normal, x(direction), y(direction), z(direction)) > 0 ? -1 : 1
  if (side < 0 && !load<bool>(part, PART_IS_TWO_SIDED)) return 0
  rotate(body + BODY_ROTATION, 1, side * x(normal), side * y(normal), side * z(normal))
  return share
}

/**
 * Whether the hit is on the foot of a triangle that bends up from the floor in `turned`, as where two pieces of terrain meet
 * in a hollow. An edge that climbs steeply from there is a real one.
 */
function isAtFoot(level: f32): bool {
  const face = hit + HIT_FACE_2_SIZE
  const point = hit + HIT_POINT_2
  const axis = hit + HIT_AXIS
  const size = lengthOf(axis)
  const height = dot(point, turnedX, turnedY, turnedZ) - level
  if (!isOnEdge || height > flush || height < -MAX_STEP_DOWN) return false
  if (faceX * turnedX + faceY * turnedY + faceZ * turnedZ < MAX_BEND_COSINE) return false
  for (let index: u32 = 0; index < 3; index++) {
    const corner = cornerOf(face, index)
    const wayX = x(corner) - x(point)
    const wayY = y(corner) - y(point)
    const wayZ = z(corner) - z(point)
    const distance = sqrt(wayX * wayX + wayY * wayY + wayZ * wayZ)
    const isSteep = wayX * turnedX + wayY * turnedY + wayZ * turnedZ > STEEP_SINE * distance + flush
    if (isSteep && dot(axis, wayX, wayY, wayZ) < IN_PLANE_SINE * distance * size) return false
  }
  return true
}

/** Of several normals for the hit, the order in which they come must not choose. */
function offerNormal(normalX: f32, normalY: f32, normalZ: f32): void {
  const best = scratchAt(SCRATCH_SEAM) + COVER_NORMAL
  const cosine = -dot(hit + HIT_AXIS, normalX, normalY, normalZ) / lengthOf(hit + HIT_AXIS)
  if (isCovered && (cosine === coverCosine ? !comesAfter(best, normalX, normalY, normalZ) : cosine < coverCosine))
    return
  isCovered = true
  coverCosine = cosine
  storeVector(best, normalX, normalY, normalZ)
}

/** Takes a body as the cover if it hides the hit. */
function tryCover(body: usize): void {
  const share = castAt(body)
  if (share === 0) return
  const seam = scratchAt(SCRATCH_SEAM)
  const level = dot(seam + START, turnedX, turnedY, turnedZ) + share * dot(seam + TRAVEL, turnedX, turnedY, turnedZ)
  const face = hit + HIT_FACE_2_SIZE
  let top = dot(hit + HIT_POINT_2, turnedX, turnedY, turnedZ)
  for (let index: u32 = 0; index < load<u32>(face); index++) {
    top = max(top, dot(cornerOf(face, index), turnedX, turnedY, turnedZ))
  }
  if (top <= level + flush && top >= level - MAX_STEP_DOWN) offerNormal(turnedX, turnedY, turnedZ)
  else if (isAtFoot(level)) offerNormal(faceX, faceY, faceZ)
}

/** For each body that the broad phase finds near the dynamic one. */
export function onNeighbour(_collector: usize, joltId: usize): void {
  const body = bodyAt(joltId)
  if (typeOf(body) === TYPE_DYNAMIC) return
  if (load<u32>(recordOf(body), RECORD_PART_COUNT) < (body === hitBody ? 2 : 1)) return
  // Jolt's own broad phase has rounded bounds, and the stand-in has wider ones.
  const box = scratchAt(SCRATCH_SEAM_BOX)
  for (let axis: usize = 0; axis < 12; axis += 4) {
    if (load<f32>(body + axis, BODY_BOUNDS) > load<f32>(box + axis, VECTOR_BYTES)) return
    if (load<f32>(body + axis, BODY_BOUNDS + VECTOR_BYTES) < load<f32>(box + axis)) return
  }
  if (hasNeighbours === 0) hasNeighbours = 1
  else if (hit !== 0) tryCover(body)
}

/** Calls `onNeighbour` for the bodies within the range of a contact. */
function visitNeighbours(): void {
  const box = scratchAt(SCRATCH_SEAM_BOX)
  const least = dynamic + BODY_BOUNDS
  const most = least + VECTOR_BYTES
  storeFullVector(box, x(least) - CONTACT_RANGE, y(least) - CONTACT_RANGE, z(least) - CONTACT_RANGE)
  storeFullVector(box + VECTOR_BYTES, x(most) + CONTACT_RANGE, y(most) + CONTACT_RANGE, z(most) + CONTACT_RANGE)
  const collector = createCollector(SCRATCH_INNER_COLLECTOR, WORLD_NEIGHBOUR_METHODS)
  call_indirect<void>(methodOf(broadPhase, BROAD_PHASE_COLLIDE_BOX), broadPhase, box, collector, anyTree, anyLayer)
}

/** Casts the ray to beside the hit, along a direction of any length. */
function lookBeside(wayX: f32, wayY: f32, wayZ: f32): void {
  const start = scratchAt(SCRATCH_SEAM) + START
  const point = hit + HIT_POINT_2
  const offset = flush * OFFSET_FACTOR
  const share = offset / sqrt(wayX * wayX + wayY * wayY + wayZ * wayZ)
  const toX = x(point) + wayX * share - x(start)
  const toY = y(point) + wayY * share - y(start)
  const toZ = z(point) + wayZ * share - z(start)
  const distance = sqrt(toX * toX + toY * toY + toZ * toZ)
  if (!(distance > 0)) return
  const stretch = (distance + offset) / distance
  storeVector(scratchAt(SCRATCH_SEAM) + TRAVEL, toX * stretch, toY * stretch, toZ * stretch)
  visitNeighbours()
}

function shift(point: usize, byX: f32, byY: f32, byZ: f32): void {
  storeFullVector(point, x(point) + byX, y(point) + byY, z(point) + byZ)
}

/** Whether a face is a line that lies straight out from the part's shaft, as the side of a cylinder always does. */
function isCylinderSide(face: usize): bool {
  if (load<u32>(face) !== 2) return false
  const center = scratchAt(SCRATCH_SEAM) + START
  const first = distanceSquared(cornerOf(face, 0), center)
  return abs(first - distanceSquared(cornerOf(face, 1), center)) < SAME_DISTANCE_SHARE * first
}

/** Takes from a vector its part along a face that is a line. */
function dropAlong(vector: usize, face: usize): void {
  const start = cornerOf(face, 0)
  const end = cornerOf(face, 1)
  const wayX = x(end) - x(start)
  const wayY = y(end) - y(start)
  const wayZ = z(end) - z(start)
  const share = -dot(vector, wayX, wayY, wayZ) / distanceSquared(start, end)
  shift(vector, wayX * share, wayY * share, wayZ * share)
}

/** Turns the hit to the normal of the floor, or of its own face. */
function flatten(normal: usize): void {
  const axis = hit + HIT_AXIS
  const face = hit + HIT_FACE_1_SIZE
  const on1 = hit + HIT_POINT_1
  // The points of a round side must move to where the new normal passes through its middle.
  if (load<u32>(face) < 3) {
    const radius = load<f32>(dynamicPart, PART_ROLLING_RADIUS)
    const from = scratchAt(SCRATCH_VECTORS)
    const to = from + VECTOR_BYTES
    storeVector(from, x(axis), y(axis), z(axis))
    storeVector(to, -x(normal), -y(normal), -z(normal))
    if (isCylinderSide(face)) {
      dropAlong(from, face)
      dropAlong(to, face)
    }
    const fromShare = radius / lengthOf(from)
    const toShare = radius / lengthOf(to)
    const byX = x(to) * toShare - x(from) * fromShare
    const byY = y(to) * toShare - y(from) * fromShare
    const byZ = z(to) * toShare - z(from) * fromShare
    shift(on1, byX, byY, byZ)
    for (let index: u32 = 0; index < load<u32>(face); index++) shift(cornerOf(face, index), byX, byY, byZ)
  }
  const on2 = hit + HIT_POINT_2
  const depth = dot(normal, x(on2) - x(on1), y(on2) - y(on1), z(on2) - z(on1))
  storeFullVector(on2, x(on1) + x(normal) * depth, y(on1) + y(normal) * depth, z(on1) + z(normal) * depth)
  storeFullVector(axis, -x(normal), -y(normal), -z(normal))
  store<f32>(hit, depth, HIT_DEPTH)
}

/** Call before the hits of each new pair. */
export function forgetNeighbours(): void {
  hasNeighbours = -1
}

/** For a hit between a dynamic body and one that is not. Returns false if it must be dropped. */
export function correctSeam(newHit: usize, body1: usize, part1: usize, body2: usize, part2: usize): bool {
  const face = newHit + HIT_FACE_2_SIZE
  if (hasNeighbours === 0 || load<u32>(face) === 0) return true
  const start = scratchAt(SCRATCH_SEAM) + START
  const center = part1 + PART_POSITION
  rotate(body1 + BODY_ROTATION, 1, x(center), y(center), z(center))
  storeVector(start, turnedX, turnedY, turnedZ)
  const axis = newHit + HIT_AXIS
  const size = lengthOf(axis)
  const hasFace = measureFace(face)
  const along = hasFace ? -dot(axis, faceX, faceY, faceZ) : 0
  const isOnFace = along >= size * SAME_NORMAL_COSINE
  if (isOnFace && isOver(face, start)) return true

  dynamic = body1
  hitBody = body2
  if (hasNeighbours < 0) {
    hasNeighbours = 0
    hit = 0
    visitNeighbours()
    if (hasNeighbours === 0) return true
  }
  dynamicPart = part1
  hitPart = part2
  hit = newHit
  flush = max(load<f32>(recordOf(body1), RECORD_SLOP) * FLUSH_SHARE, MIN_FLUSH)
  isOnEdge = hasFace && !isOnFace && load<u32>(face) === 3
  isCovered = false
  if (hasFace) {
    // The face is either the top, and the other floor lies beyond its edge, or a side that the other floor lies against.
    if (!isOnFace) lookBeside(-x(axis) - along * faceX, -y(axis) - along * faceY, -z(axis) - along * faceZ)
    if (!isCovered) lookBeside(faceX, faceY, faceZ)
  } else lookBeside(-x(axis), -y(axis), -z(axis))
  if (!isCovered || coverCosine >= SAME_NORMAL_COSINE) return true
  if (coverCosine < KEPT_COSINE) return false
  flatten(scratchAt(SCRATCH_SEAM) + COVER_NORMAL)
  return true
}
