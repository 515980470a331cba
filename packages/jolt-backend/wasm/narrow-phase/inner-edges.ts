// Jolt's `InternalEdgeRemovingCollector`, which takes 37 kB from the allocator, under its lock, for each pair of bodies. A hit
// on a triangle's face is passed on at once, and hides the corners of that triangle. The others wait, and are then passed on
// from the deepest, unless they lie on a corner or an edge that is hidden.

import {
  COLLECTOR_ADD_HIT,
  HIT_AXIS,
  HIT_BYTES,
  HIT_DEPTH,
  HIT_FACE_1_SIZE,
  HIT_FACE_2_SIZE,
  HIT_POINT_2,
  HIT_SUB_SHAPE_1,
  SCRATCH_EDGE_COLLECTOR,
  SEARCH_CORNER_TOLERANCE,
  VECTOR_BYTES,
  WORLD_EDGE_METHODS,
  WORLD_STEP,
} from '../../src/layout'
import { copyVectors, distanceSquared, dot, lengthOf, methodOf, x, y, z } from '../heap'
import { world } from '../imports'
import { allocateForStep } from '../room'
import { createCollector } from '../scratch'
import { cornerOf } from './faces'
import { add, allX, allY, allZ, dots, mul, sub } from './lanes'

/** Jolt's limits: for twice the area of a face, for a hit within 1° of its normal, and for the end of an edge. */
const MIN_AREA: f32 = 1e-6
const FACE_COSINE: f32 = 0.999848
const END_SHARE: f32 = 1e-6
/** No face has more, so doubling the room always makes enough. */
const START_CORNERS: u32 = 32
const START_HITS: u32 = 8
/** A word of a waiting hit that Jolt leaves unused. */
const HIT_IS_DONE = HIT_FACE_1_SIZE + 4
/** A hidden corner is followed by the sub-shape that it is hidden from. */
const CORNER_SUB_SHAPE = 12

// The pair in progress. Wasm globals belong to one thread.
let joltCollector: usize = 0
let toleranceSquared: f32 = 0
/** Two lists, each with the bytes that it holds and has room for. */
let corners: usize = 0
let cornerBytes: u32 = 0
let cornerRoom: u32 = 0
let hits: usize = 0
let hitBytes: u32 = 0
let hitRoom: u32 = 0
/** The step in which the lists got their room. */
let lastStep: u32 = 0

/** Moves a full list to twice the room, which lasts for the step. */
function doubled(list: usize, bytes: u32): usize {
  const larger = allocateForStep(2 * bytes)
  memory.copy(larger, list, bytes)
  return larger
}

/** One coordinate of a triangle's corners, with the last twice. `face` is the address of its size, plus 4 for y or 8 for z. */
function rowOf(face: usize): v128 {
  const last = v128.load32_splat(face, 3 * VECTOR_BYTES)
  return v128.load32_lane(face, v128.load32_lane(face, last, 0, VECTOR_BYTES), 1, 2 * VECTOR_BYTES)
}

/** A bit for each of the three corners of a triangle that is hidden. */
function hiddenOfTriangle(face: usize, subShape: u32): u32 {
  const cornersX = rowOf(face)
  const cornersY = rowOf(face + 4)
  const cornersZ = rowOf(face + 8)
  const limit = f32x4.splat(toleranceSquared)
  let areHidden = i32x4.splat(0)
  for (let hidden = corners, end = corners + cornerBytes; hidden < end; hidden += VECTOR_BYTES) {
    const awayX = sub(v128.load32_splat(hidden), cornersX)
    const awayY = sub(v128.load32_splat(hidden, 4), cornersY)
    const awayZ = sub(v128.load32_splat(hidden, 8), cornersZ)
    const isSamePart = i32x4.eq(v128.load32_splat(hidden, CORNER_SUB_SHAPE), i32x4.splat(subShape))
    areHidden = v128.or(
      areHidden,
      v128.and(isSamePart, f32x4.le(dots(awayX, awayY, awayZ, awayX, awayY, awayZ), limit)),
    )
  }
  return i32x4.bitmask(areHidden) & 0b111
}

/** A bit for each corner of a hit's second face that is hidden. */
function findHidden(hit: usize, face: usize): u32 {
  const subShape = load<u32>(hit, HIT_SUB_SHAPE_1)
  if (ASC_FEATURE_SIMD) if (load<u32>(face) === 3) return inline.always(hiddenOfTriangle(face, subShape))
  let bits: u32 = 0
  for (let hidden = corners; hidden < corners + cornerBytes; hidden += VECTOR_BYTES) {
    if (load<u32>(hidden, CORNER_SUB_SHAPE) !== subShape) continue
    for (let index: u32 = 0; index < load<u32>(face); index++) {
      if (distanceSquared(hidden, cornerOf(face, index)) <= toleranceSquared) bits |= 1 << index
    }
  }
  return bits
}

/** `hidden` is what `findHidden` gives for the hit. */
function hideCorners(hit: usize, hidden: u32): void {
  const count = load<u32>(hit, HIT_FACE_2_SIZE)
  if (cornerBytes + count * VECTOR_BYTES > cornerRoom) {
    corners = doubled(corners, cornerRoom)
    cornerRoom *= 2
  }
  let end = corners + cornerBytes
  for (let index: u32 = 0; index < count; index++) {
    copyVectors(end, cornerOf(hit + HIT_FACE_2_SIZE, index), 1)
    store<u32>(end, load<u32>(hit, HIT_SUB_SHAPE_1), CORNER_SUB_SHAPE)
    end += ((~hidden >> index) & 1) * VECTOR_BYTES
  }
  cornerBytes = u32(end - corners)
}

function passOn(hit: usize): void {
  call_indirect<void>(methodOf(joltCollector, COLLECTOR_ADD_HIT), joltCollector, hit)
}

function isOnFace(hit: usize): bool {
  const face = hit + HIT_FACE_2_SIZE
  if (load<u32>(face) < 3) return true
  const a = cornerOf(face, 0)
  const b = cornerOf(face, 1)
  const c = cornerOf(face, 2)
  const crossX = (y(b) - y(a)) * (z(c) - z(a)) - (z(b) - z(a)) * (y(c) - y(a))
  const crossY = (z(b) - z(a)) * (x(c) - x(a)) - (x(b) - x(a)) * (z(c) - z(a))
  const crossZ = (x(b) - x(a)) * (y(c) - y(a)) - (y(b) - y(a)) * (x(c) - x(a))
  const area = sqrt(crossX * crossX + crossY * crossY + crossZ * crossZ)
  return (
    area < MIN_AREA || -dot(hit + HIT_AXIS, crossX, crossY, crossZ) > area * (lengthOf(hit + HIT_AXIS) * FACE_COSINE)
  )
}

export function onEdgeHit(_collector: usize, hit: usize): void {
  if (isOnFace(hit)) {
    passOn(hit)
    hideCorners(hit, findHidden(hit, hit + HIT_FACE_2_SIZE))
    return
  }
  if (hitBytes === hitRoom) {
    hits = doubled(hits, hitBytes)
    hitRoom *= 2
  }
  const copy = hits + hitBytes
  hitBytes += HIT_BYTES
  copyVectors(copy, hit, HIT_FACE_1_SIZE / VECTOR_BYTES + 1 + load<u32>(hit, HIT_FACE_1_SIZE))
  copyVectors(copy + HIT_FACE_2_SIZE, hit + HIT_FACE_2_SIZE, 1 + load<u32>(hit, HIT_FACE_2_SIZE))
  store<bool>(copy, false, HIT_IS_DONE)
}

/** `findFeature` for a triangle, with an edge in each lane. */
function featureOfTriangle(face: usize, point: usize): u32 {
  const toX = sub(rowOf(face), v128.load32_splat(point))
  const toY = sub(rowOf(face + 4), v128.load32_splat(point, 4))
  const toZ = sub(rowOf(face + 8), v128.load32_splat(point, 8))
  const fromX = v128.shuffle<f32>(toX, toX, 2, 0, 1, 1)
  const fromY = v128.shuffle<f32>(toY, toY, 2, 0, 1, 1)
  const fromZ = v128.shuffle<f32>(toZ, toZ, 2, 0, 1, 1)
  const edgeX = sub(toX, fromX)
  const edgeY = sub(toY, fromY)
  const edgeZ = sub(toZ, fromZ)
  const squared = dots(edgeX, edgeY, edgeZ, edgeX, edgeY, edgeZ)
  const share = f32x4.div(f32x4.neg(dots(fromX, fromY, fromZ, edgeX, edgeY, edgeZ)), squared)
  const isShort = f32x4.lt(squared, f32x4.splat(f32.EPSILON * f32.EPSILON))
  const isCorner = v128.or(isShort, f32x4.lt(share, f32x4.splat(END_SHARE)))
  const along = v128.andnot(share, isCorner)
  const awayX = add(fromX, mul(edgeX, along))
  const awayY = add(fromY, mul(edgeY, along))
  const awayZ = add(fromZ, mul(edgeZ, along))
  const counts = f32x4.lt(along, f32x4.splat(1 - END_SHARE))
  const distance = v128.bitselect(dots(awayX, awayY, awayZ, awayX, awayY, awayZ), f32x4.splat(f32.MAX_VALUE), counts)
  const least = f32x4.pmin(f32x4.pmin(allX(distance), allY(distance)), allZ(distance))
  const nearest = i32x4.bitmask(v128.and(f32x4.eq(distance, least), counts))
  if (nearest === 0) return 1
  const to = nearest & -nearest
  return (((to >> 1) | (to << 2)) & 0b111) | (to & ~i32x4.bitmask(isCorner))
}

/** The bits of the corner, or of the two ends of the edge, of a hit's second face that is nearest to its point. */
function findFeature(hit: usize, face: usize): u32 {
  const point = hit + HIT_POINT_2
  const count = load<u32>(face)
  if (ASC_FEATURE_SIMD) if (count === 3) return inline.always(featureOfTriangle(face, point))
  let least = f32.MAX_VALUE
  let feature: u32 = 1
  for (let start = count - 1, end: u32 = 0; end < count; start = end++) {
    const from = cornerOf(face, start)
    const to = cornerOf(face, end)
    let awayX = x(from) - x(point)
    let awayY = y(from) - y(point)
    let awayZ = z(from) - z(point)
    const edgeX = x(to) - x(point) - awayX
    const edgeY = y(to) - y(point) - awayY
    const edgeZ = z(to) - z(point) - awayZ
    const squared = edgeX * edgeX + edgeY * edgeY + edgeZ * edgeZ
    const share = -(awayX * edgeX + awayY * edgeY + awayZ * edgeZ) / squared
    const isCorner = squared < f32.EPSILON * f32.EPSILON || share < END_SHARE
    if (!isCorner) {
      if (!(share < 1 - END_SHARE)) continue
      awayX += edgeX * share
      awayY += edgeY * share
      awayZ += edgeZ * share
    }
    const distance = awayX * awayX + awayY * awayY + awayZ * awayZ
    if (!(distance < least)) continue
    least = distance
    feature = (1 << start) | (isCorner ? 0 : 1 << end)
  }
  return feature
}

/** The first of the deepest hits that still wait. */
function takeDeepest(): usize {
  let deepest: usize = 0
  for (let hit = hits; hit < hits + hitBytes; hit += HIT_BYTES) {
    if (load<bool>(hit, HIT_IS_DONE)) continue
    if (deepest === 0 || load<f32>(hit, HIT_DEPTH) > load<f32>(deepest, HIT_DEPTH)) deepest = hit
  }
  store<bool>(deepest, true, HIT_IS_DONE)
  return deepest
}

/** Returns the collector for a pair of bodies, which passes hits on to Jolt's. */
export function beginEdges(collector: usize, settings: usize): usize {
  joltCollector = collector
  toleranceSquared = load<f32>(settings, SEARCH_CORNER_TOLERANCE)
  cornerBytes = 0
  hitBytes = 0
  if (lastStep !== load<u32>(world, WORLD_STEP)) {
    lastStep = load<u32>(world, WORLD_STEP)
    cornerRoom = START_CORNERS * VECTOR_BYTES
    corners = allocateForStep(cornerRoom)
    hitRoom = START_HITS * HIT_BYTES
    hits = allocateForStep(hitRoom)
  }
  return createCollector(SCRATCH_EDGE_COLLECTOR, WORLD_EDGE_METHODS)
}

/** A bit for each end of the feature that a hit is on that is not hidden. `face` is its second. */
export function exposedOf(hit: usize, face: usize): u32 {
  return inline.always(findFeature(hit, face)) & ~inline.always(findHidden(hit, face))
}

export function waitingBytes(): u32 {
  return hitBytes
}

/** Whether the hits on faces alone hide all that wait from an offset on, as on smooth ground. Their order then does not matter. */
export function areHiddenFrom(offset: u32): bool {
  let exposed: u32 = 0
  for (let hit = hits + offset; hit < hits + hitBytes; hit += HIT_BYTES)
    exposed |= exposedOf(hit, hit + HIT_FACE_2_SIZE)
  return exposed === 0
}

export function endEdges(): void {
  if (areHiddenFrom(0)) return
  for (let left = hitBytes; left > 0; left -= HIT_BYTES) {
    const hit = takeDeepest()
    const hidden = findHidden(hit, hit + HIT_FACE_2_SIZE)
    if ((findFeature(hit, hit + HIT_FACE_2_SIZE) & ~hidden) !== 0) passOn(hit)
    hideCorners(hit, hidden)
  }
}
