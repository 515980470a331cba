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

/** Jolt's limits: for twice the area of a face, for a hit within 1° of its normal, and for the end of an edge. */
const MIN_AREA: f32 = 1e-6
const FACE_COSINE: f32 = 0.999848
const END_SHARE: f32 = 1e-6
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
/** The two corners of the edge that `findFeature` found, which are the same for a corner. */
let featureStart: usize = 0
let featureEnd: usize = 0
/** The step in which the lists got their room. */
let lastStep: u32 = 0

/** Moves a full list to twice the room, which lasts for the step. */
function doubled(list: usize, bytes: u32): usize {
  const larger = allocateForStep(2 * bytes)
  memory.copy(larger, list, bytes)
  return larger
}

function isHidden(corner: usize, subShape: u32): bool {
  for (let hidden = corners; hidden < corners + cornerBytes; hidden += VECTOR_BYTES) {
    if (load<u32>(hidden, CORNER_SUB_SHAPE) === subShape && distanceSquared(hidden, corner) <= toleranceSquared)
      return true
  }
  return false
}

function hideCorners(hit: usize): void {
  const subShape = load<u32>(hit, HIT_SUB_SHAPE_1)
  for (let index: u32 = 0, count = load<u32>(hit, HIT_FACE_2_SIZE); index < count; index++) {
    const corner = cornerOf(hit + HIT_FACE_2_SIZE, index)
    if (isHidden(corner, subShape)) continue
    if (cornerBytes === cornerRoom) {
      corners = doubled(corners, cornerBytes)
      cornerRoom *= 2
    }
    copyVectors(corners + cornerBytes, corner, 1)
    store<u32>(corners + cornerBytes, subShape, CORNER_SUB_SHAPE)
    cornerBytes += VECTOR_BYTES
  }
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
    hideCorners(hit)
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

/** Finds the corner or the edge of a hit's second face that is nearest to its point. */
function findFeature(hit: usize): void {
  const face = hit + HIT_FACE_2_SIZE
  const point = hit + HIT_POINT_2
  const last = cornerOf(face, load<u32>(face) - 1)
  let least = f32.MAX_VALUE
  featureStart = cornerOf(face, 0)
  featureEnd = featureStart
  for (let from = last, to = cornerOf(face, 0); to <= last; from = to, to += VECTOR_BYTES) {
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
    featureStart = from
    featureEnd = isCorner ? from : to
  }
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

export function endEdges(): void {
  for (let left = hitBytes; left > 0; left -= HIT_BYTES) {
    const hit = takeDeepest()
    const subShape = load<u32>(hit, HIT_SUB_SHAPE_1)
    findFeature(hit)
    if (!isHidden(featureStart, subShape) || !isHidden(featureEnd, subShape)) passOn(hit)
    if (left > u32(HIT_BYTES)) hideCorners(hit)
  }
}
