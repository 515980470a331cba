// Jolt keeps four of the points where two faces meet, and favours the deep ones once they overlap by 1 mm. The four then
// gather on one side, and a stack of thin bodies rocks and sinks. This leaves it only four, spread as widely as they go.

import {
  HIT_AXIS,
  HIT_FACE_1_SIZE,
  HIT_FACE_2_SIZE,
  SCRATCH_POLYGONS,
  SCRATCH_VECTORS,
  VECTOR_BYTES,
} from '../../src/layout'
import { copyVector, distanceSquared, dot, storeFullVector, x, y, z } from '../heap'
import { scratchAt } from '../scratch'
import { cornerOf, faceX, faceY, faceZ, measureFace } from './faces'

/** The most corners that clipping can leave, which `SCRATCH_POLYGONS` has room for twice. */
const MAX_CORNERS: u32 = 64
/** A corner is among the deepest if it is within this share of the range of their depths. */
const DEEP_SHARE: f32 = 0.25
/** The four move this share of the way to their middle, so that Jolt's own clipping leaves them whole. */
const INSET: f32 = 0.002

/** Copies the part of a polygon that lies on the inner side of a plane through `on`. Returns its number of corners. */
function clip(to: usize, from: usize, count: u32, on: usize, inX: f32, inY: f32, inZ: f32): u32 {
  const level = dot(on, inX, inY, inZ)
  let kept: u32 = 0
  let last = from + (count - 1) * VECTOR_BYTES
  for (let next = from; next < from + count * VECTOR_BYTES && kept + 2 <= MAX_CORNERS; next += VECTOR_BYTES) {
    const before = dot(last, inX, inY, inZ) - level
    const after = dot(next, inX, inY, inZ) - level
    if (before < 0 !== after < 0) blend(to + kept++ * VECTOR_BYTES, last, next, before / (before - after))
    if (after >= 0) copyVector(to + kept++ * VECTOR_BYTES, next)
    last = next
  }
  return kept
}

function blend(to: usize, first: usize, second: usize, share: f32): void {
  storeFullVector(
    to,
    x(first) + (x(second) - x(first)) * share,
    y(first) + (y(second) - y(first)) * share,
    z(first) + (z(second) - z(first)) * share,
  )
}

/** The corner that lies furthest along a direction. */
function furthestAlong(start: usize, end: usize, wayX: f32, wayY: f32, wayZ: f32): usize {
  let best = start
  for (let corner = start; corner < end; corner += VECTOR_BYTES) {
    if (dot(corner, wayX, wayY, wayZ) > dot(best, wayX, wayY, wayZ)) best = corner
  }
  return best
}

/** The corner that lies furthest from a point, of those no higher than `limit` along the normal last measured. */
function furthestFrom(start: usize, end: usize, point: usize, limit: f32): usize {
  let best = start
  let most: f32 = -1
  for (let corner = start; corner < end; corner += VECTOR_BYTES) {
    const squared = distanceSquared(corner, point)
    if (squared <= most || dot(corner, faceX, faceY, faceZ) > limit) continue
    best = corner
    most = squared
  }
  return best
}

/** Replaces a hit's second face by four corners of its overlap with the first, if that has more. */
export function spreadCorners(hit: usize, slop: f32): void {
  const face1 = hit + HIT_FACE_1_SIZE
  const face2 = hit + HIT_FACE_2_SIZE
  let count = load<u32>(face2)
  if (count < 3 || !measureFace(face1)) return
  const axis = hit + HIT_AXIS
  let start = cornerOf(face2, 0)
  const edges = load<u32>(face1)
  for (let index: u32 = 0; index < edges && count > 0; index++) {
    const from = cornerOf(face1, index)
    const to = cornerOf(face1, (index + 1) % edges)
    const edgeX = x(to) - x(from)
    const edgeY = y(to) - y(from)
    const edgeZ = z(to) - z(from)
    const clipped = scratchAt(SCRATCH_POLYGONS) + (index & 1) * MAX_CORNERS * VECTOR_BYTES
    count = clip(
      clipped,
      start,
      count,
      from,
      y(axis) * edgeZ - z(axis) * edgeY,
      z(axis) * edgeX - x(axis) * edgeZ,
      x(axis) * edgeY - y(axis) * edgeX,
    )
    start = clipped
  }
  if (count <= 4) return

  const end = start + count * VECTOR_BYTES
  const middle = scratchAt(SCRATCH_VECTORS)
  copyVector(middle, start)
  for (let index: u32 = 1; index < count; index++)
    blend(middle, middle, start + index * VECTOR_BYTES, f32(1) / f32(index + 1))
  const lowest = dot(furthestAlong(start, end, -faceX, -faceY, -faceZ), faceX, faceY, faceZ)
  const highest = dot(furthestAlong(start, end, faceX, faceY, faceZ), faceX, faceY, faceZ)
  const first = furthestFrom(start, end, middle, lowest + max((highest - lowest) * DEEP_SHARE, slop))
  const third = furthestFrom(start, end, first, f32.MAX_VALUE)
  const sideX = (y(third) - y(first)) * z(axis) - (z(third) - z(first)) * y(axis)
  const sideY = (z(third) - z(first)) * x(axis) - (x(third) - x(first)) * z(axis)
  const sideZ = (x(third) - x(first)) * y(axis) - (y(third) - y(first)) * x(axis)
  const second = furthestAlong(start, end, -sideX, -sideY, -sideZ)
  const fourth = furthestAlong(start, end, sideX, sideY, sideZ)
  let kept: u32 = 0
  blend(cornerOf(face2, kept++), first, middle, INSET)
  if (second !== first && second !== third) blend(cornerOf(face2, kept++), second, middle, INSET)
  blend(cornerOf(face2, kept++), third, middle, INSET)
  if (fourth !== first && fourth !== third) blend(cornerOf(face2, kept++), fourth, middle, INSET)
  store<u32>(face2, kept)
}
