// Corrects a hit between two convex shapes. Jolt's search ends once the distance is nearly right, when the direction can
// still be degrees off for a cylinder or a thin shape. Wheels then veer, and stacks of coins slide apart.

import { HIT_DEPTH, HIT_FACE_1_SIZE, HIT_FACE_2_SIZE, SHAPE_HULL } from '../../src/layout'
import { slopOf } from '../heap'
import { alignWithFace, depthBeneath, measureFace, shapeTypeOf } from './faces'

/** A face's normal is taken if the overlap along it is within this share of the slop of what Jolt has found. */
const TIE_SHARE: f32 = 0.125

/** Whether the face that was last measured parts the two shapes as well as the hit's axis. `shape` is the other one. */
export function isFaceAsGood(hit: usize, face: usize, shape: usize, transform: usize, slop: f32): bool {
  return depthBeneath(face, shape, transform) <= load<f32>(hit, HIT_DEPTH) + slop * TIE_SHARE
}

/** How much deeper than the hit a shape lies along the normal of the other's face. Measures that face. */
function excessAlong(hit: usize, face: usize, shape: usize, transform: usize): f32 {
  if (shapeTypeOf(shape) === SHAPE_HULL || !measureFace(face)) return f32.MAX_VALUE
  return depthBeneath(face, shape, transform) - load<f32>(hit, HIT_DEPTH)
}

/** Turns the hit to the normal of one of its two faces, if that is as good. */
export function correctConvexHit(
  hit: usize,
  shape1: usize,
  shape2: usize,
  scale1: usize,
  scale2: usize,
  transform1: usize,
  transform2: usize,
): void {
  const tie = min(slopOf(shape1), slopOf(shape2)) * TIE_SHARE
  if (excessAlong(hit, hit + HIT_FACE_2_SIZE, shape1, transform1) <= tie) {
    alignWithFace(hit, true, shape1, scale1, transform1)
  } else if (excessAlong(hit, hit + HIT_FACE_1_SIZE, shape2, transform2) <= tie) {
    alignWithFace(hit, false, shape2, scale2, transform2)
  }
}
