// After Bullet's part of each manifold comes a record of where its points lie on the two pieces. While those hardly
// move against each other, as in any pile at rest, the points are carried along and not searched for again.

import { vec3 } from '@bitphys/core/backend'
import type { Piece } from '../body.js'
import { directionToLocal, directionToWorld, pointToLocal, pointToWorld } from '../frame.js'
import { load, store } from '../heap.js'
import {
  BODY_BASIS,
  BODY_ORIGIN,
  MANIFOLD_CAPACITY,
  MANIFOLD_POINTS,
  MANIFOLD_WORDS,
  POINT_GAP,
  POINT_NORMAL,
  POINT_ON_A,
  POINT_ON_B,
  POINT_WORDS,
  VECTOR_WORDS,
} from '../layout.js'

/** In B's frame: A's origin, and the ends of two of A's axes at its outer radius. */
const MARKS = MANIFOLD_WORDS
/** In B's frame. */
const NORMAL = MARKS + 9
/** For each point, its place on A in A's frame and its place on B in B's. */
const PLACES = NORMAL + 3
export const WORDS_WITH_ANCHORS = PLACES + 6 * MANIFOLD_CAPACITY

/** How far a mark may move: in metres, and as a share of the size of a small piece. */
const MAX_DRIFT = 0.001
const MAX_DRIFT_SHARE = 0.02

const vector = vec3()
const onB = vec3()
const normal = vec3()

function findMark(floats: Float32Array, mark: number, a: Piece, b: Piece): void {
  const reach = mark === 0 ? 0 : a.outerRadius
  for (let row = 0; row < 3; row++) {
    vector[row] = floats[a.at + BODY_ORIGIN + row] + reach * floats[a.at + BODY_BASIS + row * VECTOR_WORDS + mark]
  }
  pointToLocal(vector, floats, b.at, vector)
}

/** Records the `count` points of the new manifold at `at`. */
export function anchor(floats: Float32Array, at: number, count: number, a: Piece, b: Piece): void {
  for (let mark = 0; mark < 3; mark++) {
    findMark(floats, mark, a, b)
    store(floats, at + MARKS + 3 * mark, vector)
  }
  load(normal, floats, at + MANIFOLD_POINTS + POINT_NORMAL)
  store(floats, at + NORMAL, directionToLocal(normal, floats, b.at, normal))
  for (let index = 0; index < count; index++) {
    const point = at + MANIFOLD_POINTS + index * POINT_WORDS
    const places = at + PLACES + 6 * index
    store(floats, places, pointToLocal(vector, floats, a.at, load(vector, floats, point + POINT_ON_A)))
    store(floats, places + 3, pointToLocal(vector, floats, b.at, load(vector, floats, point + POINT_ON_B)))
  }
}

/** Whether the pieces still lie to each other as they did when the manifold was made. */
export function hasStayed(floats: Float32Array, at: number, a: Piece, b: Piece): boolean {
  const limit = Math.min(MAX_DRIFT, MAX_DRIFT_SHARE * Math.min(a.outerRadius, b.outerRadius))
  for (let mark = 0; mark < 3; mark++) {
    findMark(floats, mark, a, b)
    const x = vector[0] - floats[at + MARKS + 3 * mark]
    const y = vector[1] - floats[at + MARKS + 3 * mark + 1]
    const z = vector[2] - floats[at + MARKS + 3 * mark + 2]
    if (x * x + y * y + z * z > limit * limit) return false
  }
  return true
}

/** Moves the manifold's points to where the pieces have carried them. */
export function follow(floats: Float32Array, at: number, count: number, a: Piece, b: Piece): void {
  directionToWorld(normal, floats, b.at, load(normal, floats, at + NORMAL))
  for (let index = 0; index < count; index++) {
    const point = at + MANIFOLD_POINTS + index * POINT_WORDS
    const places = at + PLACES + 6 * index
    pointToWorld(vector, floats, a.at, load(vector, floats, places))
    pointToWorld(onB, floats, b.at, load(onB, floats, places + 3))
    store(floats, point + POINT_ON_A, vector)
    store(floats, point + POINT_ON_B, onB)
    store(floats, point + POINT_NORMAL, normal)
    floats[point + POINT_GAP] =
      (vector[0] - onB[0]) * normal[0] + (vector[1] - onB[1]) * normal[1] + (vector[2] - onB[2]) * normal[2]
  }
}
