// Jolt stops a body that would cross the plane of an open contact within the step, as if the plane had no end. A fast body
// that passes close to an edge would be deflected by it. So such a contact is kept only if the shapes do meet.

import {
  HIT_AXIS,
  HIT_DEPTH,
  HIT_FACE_2_SIZE,
  HIT_POINT_1,
  MATRIX_POSITION,
  RAY_HIT_FRACTION,
  SCRATCH_INNER_COLLECTOR,
  SCRATCH_VECTORS,
  SEARCH_VELOCITY,
  SHAPE_CAST_RAY,
  VECTOR_BYTES,
  WORLD_PROBE_METHODS,
  WORLD_SECONDS,
} from '../../src/layout'
import { copyVector, copyVectors, dot, lengthOf, methodOf, storeVector, x, y, z } from '../heap'
import { CONTACT_RANGE, world } from '../imports'
import { createCollector, createSubShapeId, scratchAt } from '../scratch'
import { faceX, faceY, faceZ, heightAbove, isOver, measureFace } from './faces'

/** Marks a hit, in place of the id of its second body, which a step leaves unset. */
export const NEAR_MISS: u32 = 0

/** A pair that moves less than this share of the contact range in a step is left alone. */
const MIN_TRAVEL_SHARE: f32 = 0.5
/** A pair that closes within this cosine of head-on does meet. */
const HEAD_ON_COSINE: f32 = 0.97
/** Shapes within this share of the slop have met. */
const MET_SHARE: f32 = 0.125
const MAX_ADVANCES = 6

// What the last probe found: the gap, and the speed at which it closes. Wasm globals belong to one thread.
let probedGap: f32 = 0
let probedClosing: f32 = 0
let velocity: usize = 0

export function onProbeHit(_collector: usize, hit: usize): void {
  const axis = hit + HIT_AXIS
  probedGap = -load<f32>(hit, HIT_DEPTH)
  probedClosing = dot(velocity, x(axis), y(axis), z(axis)) / lengthOf(axis)
}

/** Whether Jolt would act on a hit that the shapes might yet slip past. `settings` has their relative velocity. */
export function mayBeNearMiss(hit: usize, settings: usize, slop: f32): bool {
  if (-load<f32>(hit, HIT_DEPTH) <= slop * MET_SHARE) return false
  velocity = settings + SEARCH_VELOCITY
  const seconds = load<f32>(world, WORLD_SECONDS)
  const speed = lengthOf(velocity)
  if (speed * seconds < CONTACT_RANGE * MIN_TRAVEL_SHARE) return false
  onProbeHit(0, hit)
  return probedClosing * seconds > probedGap && probedClosing < speed * HEAD_ON_COSINE
}

/** Follows `mayBeNearMiss`: whether the first shape's nearest point comes down within the second's face, and where. */
export function landsOnFace(hit: usize): bool {
  const face = hit + HIT_FACE_2_SIZE
  if (!measureFace(face)) return false
  const point = scratchAt(SCRATCH_VECTORS)
  const from = hit + HIT_POINT_1
  const descent = -dot(velocity, faceX, faceY, faceZ)
  const height = heightAbove(face, from)
  copyVector(point, from)
  if (height < 0 || descent * load<f32>(world, WORLD_SECONDS) <= height) return false
  const time = height / descent
  storeVector(point, x(from) + x(velocity) * time, y(from) + y(velocity) * time, z(from) + z(velocity) * time)
  return isOver(face, point)
}

/** Follows `landsOnFace`, if that has said no: whether the point comes down on another triangle of a surface. */
export function landsOnSurface(surface: usize, scale: usize, transform: usize): bool {
  const ray = scratchAt(SCRATCH_VECTORS)
  const center = transform + MATRIX_POSITION
  const fromX = x(ray) - x(center) + faceX * CONTACT_RANGE
  const fromY = y(ray) - y(center) + faceY * CONTACT_RANGE
  const fromZ = z(ray) - z(center) + faceZ * CONTACT_RANGE
  for (let axis: usize = 0; axis < 3; axis++) {
    const column = transform + axis * VECTOR_BYTES
    const factor = load<f32>(scale + axis * 4)
    const start = dot(column, fromX, fromY, fromZ) / factor
    const travel = (dot(column, faceX, faceY, faceZ) * -2 * CONTACT_RANGE) / factor
    // Jolt's vectors repeat z in their fourth lane.
    for (let lane = ray + axis * 4; lane < ray + VECTOR_BYTES; lane += 4) {
      store<f32>(lane, start)
      store<f32>(lane, travel, VECTOR_BYTES)
    }
  }
  const result = ray + 2 * VECTOR_BYTES
  store<f32>(result, 1, RAY_HIT_FRACTION)
  return call_indirect<bool>(
    methodOf(surface, SHAPE_CAST_RAY),
    surface,
    ray,
    createSubShapeId(result + VECTOR_BYTES),
    result,
  )
}

/**
 * Follows `mayBeNearMiss`. Moves the first shape on by as much as cannot bring the two together, and measures again, until
 * they meet or part. `collide` is Jolt's function for the two.
 */
export function passesBy(
  collide: u32,
  shape1: usize,
  shape2: usize,
  scale1: usize,
  scale2: usize,
  transform1: usize,
  transform2: usize,
  settings: usize,
  filter: usize,
  slop: f32,
): bool {
  const moved = scratchAt(SCRATCH_VECTORS)
  copyVectors(moved, transform1, 4)
  const id = createSubShapeId(moved + 4 * VECTOR_BYTES)
  const from = transform1 + MATRIX_POSITION
  const probe = createCollector(SCRATCH_INNER_COLLECTOR, WORLD_PROBE_METHODS)
  let time: f32 = 0
  for (let advance = 0; advance < MAX_ADVANCES; advance++) {
    if (probedClosing <= 0) return true
    time += probedGap / probedClosing
    if (time > load<f32>(world, WORLD_SECONDS)) return true
    storeVector(
      moved + MATRIX_POSITION,
      x(from) + x(velocity) * time,
      y(from) + y(velocity) * time,
      z(from) + z(velocity) * time,
    )
    probedClosing = 0
    call_indirect<void>(collide, shape1, shape2, scale1, scale2, moved, transform2, id, id, settings, probe, filter)
    if (probedGap <= slop * MET_SHARE) return false
  }
  return false
}
