// Corrects a hit on a triangle, before Jolt removes those on inner edges.

import {
  HIT_AXIS,
  HIT_DEPTH,
  HIT_FACE_1_SIZE,
  HIT_FACE_2_SIZE,
  MATRIX_POSITION,
  SHAPE_CAPSULE,
  SHAPE_CYLINDER,
  SHAPE_INNER_RADIUS,
  VECTOR_BYTES,
} from '../../src/layout'
import { dot, lengthOf, slopOf, storeFullVector, x, y, z } from '../heap'
import { isFaceAsGood } from './convex-hits'
import {
  alignWithFace,
  cornerOf,
  faceX,
  faceY,
  faceZ,
  flipTriangle,
  heightAbove,
  isOver,
  isRound,
  measureFace,
  shapeTypeOf,
} from './faces'

/** Jolt removes the hits on inner edges, except those within 1° of the face. At 20 m/s even they make a ball hop. */
export const NEARLY_FACE_COSINE: f32 = 0.9998
/** A hit that pushes further than 60° from the face's normal pushes sideways, and past 120° it pushes from behind. */
const SIDEWAYS_COSINE: f32 = 0.5
/** Two directions within 11° of each other run along each other. */
const ALONG_COSINE: f32 = 0.98

/** Whether a deep overlap would be undone through the triangle or along it, instead of toward the shape's centre. */
function leadsAstray(hit: usize, cosine: f32, shape: usize, center: usize): bool {
  if (cosine < -NEARLY_FACE_COSINE) return true
  if (cosine >= SIDEWAYS_COSINE) return false
  const isPierced = load<f32>(hit, HIT_DEPTH) > load<f32>(shape, SHAPE_INNER_RADIUS)
  return (cosine < 0 || isPierced) && isOver(hit + HIT_FACE_2_SIZE, center)
}

/** Whether a unit direction is nearly that of one of a triangle's edges. */
function liesAlongEdge(face: usize, shaft: usize): bool {
  for (let index: u32 = 0; index < 3; index++) {
    const from = cornerOf(face, index)
    const to = cornerOf(face, (index + 1) % 3)
    const edgeX = x(to) - x(from)
    const edgeY = y(to) - y(from)
    const edgeZ = z(to) - z(from)
    if (abs(dot(shaft, edgeX, edgeY, edgeZ)) > ALONG_COSINE * sqrt(edgeX * edgeX + edgeY * edgeY + edgeZ * edgeZ))
      return true
  }
  return false
}

/** Returns false if the hit must be dropped. `shape` is the convex one. */
export function correctTriangleHit(hit: usize, shape: usize, scale: usize, transform: usize, isTwoSided: bool): bool {
  const face = hit + HIT_FACE_2_SIZE
  const axis = hit + HIT_AXIS
  const axisSize = lengthOf(axis)
  if (axisSize === 0 || !measureFace(face)) return true
  const center = transform + MATRIX_POSITION
  // Jolt tells a face from an edge by the order of the corners, so the side that the shape is on becomes the front.
  if (isTwoSided && heightAbove(face, center) < 0) flipTriangle(face)

  const cosine = -dot(axis, faceX, faceY, faceZ) / axisSize
  if (!isTwoSided && cosine < -SIDEWAYS_COSINE) return false
  const type = shapeTypeOf(shape)
  if (cosine >= NEARLY_FACE_COSINE && !isRound(type)) storeFullVector(axis, -faceX, -faceY, -faceZ)
  else if (
    cosine >= NEARLY_FACE_COSINE ||
    leadsAstray(hit, cosine, shape, center) ||
    (type === SHAPE_CYLINDER && isFaceAsGood(hit, face, shape, transform, slopOf(shape)))
  ) {
    alignWithFace(hit, true, shape, scale, transform)
  } else if (type === SHAPE_CAPSULE && cosine < ALONG_COSINE && !liesAlongEdge(face, transform + VECTOR_BYTES)) {
    // It touches at one point. Jolt would clip its side against the triangle, and that can miss a corner.
    store<u32>(hit, 0, HIT_FACE_1_SIZE)
  }
  return true
}
