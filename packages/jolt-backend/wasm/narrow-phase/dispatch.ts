// Entries for Jolt's table of collision functions, which has one for each two types of shape. They call Jolt's own with
// settings that suit the pair, and correct each hit on its way to Jolt's collector.

import {
  COLLECTOR_ADD_HIT,
  HIT_AXIS,
  HIT_BODY_2,
  HIT_DEPTH,
  HIT_FACE_1_SIZE,
  HIT_FACE_2_SIZE,
  HIT_POINT_1,
  HIT_POINT_2,
  SCRATCH_COLLECTOR,
  SCRATCH_HIT,
  SEARCH_BACKS,
  SEARCH_TOLERANCE,
  SHAPE_CYLINDER,
  SHAPE_HEIGHTFIELD,
  SHAPE_IS_TWO_SIDED,
  SHAPE_MESH,
  SHAPE_TRIANGLE,
  SHAPE_TYPE_COUNT,
  TRIANGLE_CORNERS,
  VECTOR_BYTES,
  WORLD_HIT_METHODS,
} from '../../src/layout'
import { dot, lengthOf, methodOf, slopOf, x, y, z } from '../heap'
import { hasConvexTests, identity, joltDispatch, PENETRATION_SLOP } from '../imports'
import { createCollector, scratchAt } from '../scratch'
import { testConvex } from './convex'
import { correctConvexHit } from './convex-hits'
import { cornerOf, correctCapsuleFace, faceX, faceY, faceZ, measureFace, shapeTypeOf } from './faces'
import { landsOnFace, landsOnSurface, mayBeNearMiss, NEAR_MISS, passesBy } from './near-misses'
import { TOUCHING, UNSURE } from './placed-triangle'
import { beginPuttingOff, endPuttingOff, hasPutOff, takePutOff } from './put-off-hits'
import { forgetNeighbours } from './seams'
import { correctTriangleHit, NEARLY_FACE_COSINE } from './triangle-hits'

/** Jolt's `EBackFaceMode`. */
const COLLIDE_WITH_BACKS: u8 = 1
/** Jolt's search for the nearest points may be off by this share of the slop, which at the full slop is its default. */
const TOLERANCE_SHARE: f32 = 0.025

// The pair in progress. Wasm globals belong to one thread.
let shape1: usize = 0
let shape2: usize = 0
let scale1: usize = 0
let scale2: usize = 0
let transform1: usize = 0
let transform2: usize = 0
let joltCollector: usize = 0
let pairSettings: usize = 0
let pairFilter: usize = 0
let slop: f32 = 0

/** The index in the function table of Jolt's own function for two types of shape. */
function joltFunctionFor(type1: i32, type2: i32): u32 {
  return load<u32>(joltDispatch + (type1 * SHAPE_TYPE_COUNT + type2) * 4)
}

function isSurface(shape: usize): bool {
  return shapeTypeOf(shape) === SHAPE_MESH || shapeTypeOf(shape) === SHAPE_HEIGHTFIELD
}

/** Whether Jolt's direction for a convex shape can be too rough. */
function isDelicate(shape: usize): bool {
  return shapeTypeOf(shape) === SHAPE_CYLINDER || slopOf(shape) < PENETRATION_SLOP
}

/** Whether two convex shapes pass each other in this step. */
function missesConvex(hit: usize): bool {
  if (landsOnFace(hit)) return false
  const collide = joltFunctionFor(shapeTypeOf(shape1), shapeTypeOf(shape2))
  return passesBy(collide, shape1, shape2, scale1, scale2, transform1, transform2, pairSettings, pairFilter, slop)
}

/** The same for a triangle. A hit on its face also counts if the body lands on the next one. */
function missesTriangle(hit: usize): bool {
  const face = hit + HIT_FACE_2_SIZE
  const axis = hit + HIT_AXIS
  if (!measureFace(face)) return false
  const isOnFace = -dot(axis, faceX, faceY, faceZ) >= NEARLY_FACE_COSINE * lengthOf(axis)
  if (isOnFace && (landsOnFace(hit) || landsOnSurface(shape2, scale2, transform2))) return false
  // Jolt reads nothing of a triangle shape but its corners, and those of the hit are placed already.
  const triangle = cornerOf(face, 0) - TRIANGLE_CORNERS
  const collide = joltFunctionFor(shapeTypeOf(shape1), SHAPE_TRIANGLE)
  const unscaled = identity + 4 * VECTOR_BYTES
  return passesBy(collide, shape1, triangle, scale1, unscaled, transform1, identity, pairSettings, pairFilter, slop)
}

/** Jolt takes the distance between a hit's two points for its depth, but they can lie far apart along an edge. */
function measureDepth(hit: usize): void {
  const axis = hit + HIT_AXIS
  const on1 = hit + HIT_POINT_1
  const on2 = hit + HIT_POINT_2
  const size = lengthOf(axis)
  if (size > 0) store<f32>(hit, dot(axis, x(on1) - x(on2), y(on1) - y(on2), z(on1) - z(on2)) / size, HIT_DEPTH)
}

export function onHit(_collector: usize, hit: usize): void {
  const isRough = isDelicate(shape1) || (!isSurface(shape2) && isDelicate(shape2))
  if (isRough) measureDepth(hit)
  if (isSurface(shape2)) {
    if (!correctTriangleHit(hit, shape1, scale1, transform1, load<bool>(shape2, SHAPE_IS_TWO_SIDED))) return
    // Jolt needs every hit to tell the inner edges, so this one is only marked, and `onValidate` drops it.
    if (mayBeNearMiss(hit, pairSettings, slop) && missesTriangle(hit)) store<u32>(hit, NEAR_MISS, HIT_BODY_2)
  } else {
    if (isRough) correctConvexHit(hit, shape1, shape2, scale1, scale2, transform1, transform2)
    if (mayBeNearMiss(hit, pairSettings, slop) && missesConvex(hit)) return
  }
  correctCapsuleFace(hit, hit + HIT_FACE_1_SIZE, shape1, transform1, 1)
  correctCapsuleFace(hit, hit + HIT_FACE_2_SIZE, shape2, transform2, -1)
  call_indirect<void>(methodOf(joltCollector, COLLECTOR_ADD_HIT), joltCollector, hit)
}

/** The first shape is convex, and the second is convex, a mesh or a heightfield. */
export function collideShapes(
  first: usize,
  second: usize,
  firstScale: usize,
  secondScale: usize,
  firstTransform: usize,
  secondTransform: usize,
  id1: usize,
  id2: usize,
  settings: usize,
  collector: usize,
  filter: usize,
): void {
  shape1 = first
  shape2 = second
  scale1 = firstScale
  scale2 = secondScale
  transform1 = firstTransform
  transform2 = secondTransform
  joltCollector = collector
  pairSettings = settings
  pairFilter = filter
  forgetNeighbours()
  // The settings are made anew for each pair of bodies, and serve all of their parts.
  const hasTriangles = isSurface(second)
  slop = hasTriangles ? slopOf(first) : min(slopOf(first), slopOf(second))
  store<f32>(settings, slop * TOLERANCE_SHARE, SEARCH_TOLERANCE)
  store<u8>(settings, hasTriangles && load<bool>(second, SHAPE_IS_TWO_SIDED) ? COLLIDE_WITH_BACKS : 0, SEARCH_BACKS)
  if (
    hasConvexTests &&
    !hasTriangles &&
    shapeTypeOf(first) !== SHAPE_CYLINDER &&
    shapeTypeOf(second) !== SHAPE_CYLINDER
  ) {
    const finding = testConvex(first, second, scale1, scale2, transform1, transform2, id1, id2)
    if (finding === TOUCHING) onHit(0, scratchAt(SCRATCH_HIT))
    if (finding !== UNSURE) return
  }
  const own = createCollector(SCRATCH_COLLECTOR, WORLD_HIT_METHODS)
  const collide = joltFunctionFor(shapeTypeOf(first), shapeTypeOf(second))
  if (hasTriangles) beginPuttingOff(collector, id2)
  call_indirect<void>(collide, first, second, scale1, scale2, transform1, transform2, id1, id2, settings, own, filter)
  if (!hasTriangles) return
  endPuttingOff()
  while (hasPutOff()) onHit(0, takePutOff(first, scale1, transform1))
}
