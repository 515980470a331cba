// Entries for Jolt's table of collision functions, which has one for each two types of shape. They call Jolt's own with
// settings that suit the pair, and correct each hit on its way to Jolt's collector.

import {
  COLLECTOR_ADD_HIT,
  COLLECTOR_CONTEXT,
  COLLECTOR_EARLY_OUT,
  HIT_FACE_1_SIZE,
  HIT_FACE_2_SIZE,
  SCRATCH_COLLECTOR,
  SEARCH_BACKS,
  SEARCH_TOLERANCE,
  SHAPE_CYLINDER,
  SHAPE_HEIGHTFIELD,
  SHAPE_IS_TWO_SIDED,
  SHAPE_MESH,
  SHAPE_TYPE_COUNT,
  WORLD_HIT_METHODS,
} from '../../src/layout'
import { methodOf, slopOf } from '../heap'
import { joltDispatch, PENETRATION_SLOP, world } from '../imports'
import { scratchAt } from '../scratch'
import { correctConvexHit } from './convex-hits'
import { correctCapsuleFace, shapeTypeOf } from './faces'
import { correctTriangleHit } from './triangle-hits'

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

/** The index in the function table of Jolt's own function for two types of shape. */
export function joltFunctionFor(type1: i32, type2: i32): u32 {
  return load<u32>(joltDispatch + (type1 * SHAPE_TYPE_COUNT + type2) * 4)
}

/** Lays out one of Jolt's collectors in this thread's scratch memory. `methods` is a field of the world. */
export function createCollector(offset: usize, methods: usize): usize {
  const collector = scratchAt(offset)
  store<usize>(collector, load<usize>(world + methods))
  store<f32>(collector, f32.MAX_VALUE, COLLECTOR_EARLY_OUT)
  store<usize>(collector, 0, COLLECTOR_CONTEXT)
  return collector
}

function isSurface(shape: usize): bool {
  return shapeTypeOf(shape) === SHAPE_MESH || shapeTypeOf(shape) === SHAPE_HEIGHTFIELD
}

/** Whether Jolt's direction for a convex shape can be too rough. */
function isDelicate(shape: usize): bool {
  return shapeTypeOf(shape) === SHAPE_CYLINDER || slopOf(shape) < PENETRATION_SLOP
}

export function onHit(_collector: usize, hit: usize): void {
  if (isSurface(shape2)) {
    if (!correctTriangleHit(hit, shape1, scale1, transform1, load<bool>(shape2, SHAPE_IS_TWO_SIDED))) return
  } else if (isDelicate(shape1) || isDelicate(shape2)) {
    correctConvexHit(hit, shape1, shape2, scale1, scale2, transform1, transform2)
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
  // The settings are made anew for each pair of bodies, and serve all of their parts.
  const hasTriangles = isSurface(second)
  const slop = hasTriangles ? slopOf(first) : min(slopOf(first), slopOf(second))
  store<f32>(settings, slop * TOLERANCE_SHARE, SEARCH_TOLERANCE)
  store<u8>(settings, hasTriangles && load<bool>(second, SHAPE_IS_TWO_SIDED) ? COLLIDE_WITH_BACKS : 0, SEARCH_BACKS)
  const own = createCollector(SCRATCH_COLLECTOR, WORLD_HIT_METHODS)
  const collide = joltFunctionFor(shapeTypeOf(first), shapeTypeOf(second))
  call_indirect<void>(collide, first, second, scale1, scale2, transform1, transform2, id1, id2, settings, own, filter)
}
