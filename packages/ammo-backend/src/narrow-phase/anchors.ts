// A manifold records where its points lie on the two pieces. While those hardly move against each other, as in any
// pile at rest, the points are carried along and not searched for again.

import { vec3 } from '@bitphys/core/backend'
import type { Piece } from '../body.js'
import { directionToLocal, directionToWorld, pointToLocal, pointToWorld } from '../frame.js'
import { load, store } from '../heap.js'
import * as layout from '../layout.js'
import * as records from '../records.js'

const { VECTOR_WORDS } = layout
const {
  BODY_BASIS,
  BODY_ORIGIN,
  MANIFOLD_LOCAL_NORMAL,
  MANIFOLD_MARKS,
  MANIFOLD_NORMAL,
  MANIFOLD_POINTS,
  POINT_GAP,
  POINT_LEVEL,
  POINT_ON_A,
  POINT_PLACE,
  POINT_WORDS,
} = records

/** How far a mark may move: in metres, and as a share of the size of a small piece. */
const MAX_DRIFT = 0.001
const MAX_DRIFT_SHARE = 0.02

const vector = vec3()
const normal = vec3()

function findMark(floats: Float32Array, mark: number, a: Piece, b: Piece): void {
  const reach = mark === 0 ? 0 : a.outerRadius
  const axis = a.at + BODY_BASIS + mark
  vector[0] = floats[a.at + BODY_ORIGIN] + reach * floats[axis]
  vector[1] = floats[a.at + BODY_ORIGIN + 1] + reach * floats[axis + VECTOR_WORDS]
  vector[2] = floats[a.at + BODY_ORIGIN + 2] + reach * floats[axis + 2 * VECTOR_WORDS]
  pointToLocal(vector, floats, b.at, vector)
}

/** Records the `count` points of the new manifold at `at`. */
export function anchor(floats: Float32Array, at: number, count: number, a: Piece, b: Piece): void {
  for (let mark = 0; mark < 3; mark++) {
    findMark(floats, mark, a, b)
    store(floats, at + MANIFOLD_MARKS + 3 * mark, vector)
  }
  load(normal, floats, at + MANIFOLD_NORMAL)
  store(floats, at + MANIFOLD_LOCAL_NORMAL, directionToLocal(vector, floats, b.at, normal))
  for (let index = 0; index < count; index++) {
    const point = at + MANIFOLD_POINTS + index * POINT_WORDS
    load(vector, floats, point + POINT_ON_A)
    let height = 0
    for (let axis = 0; axis < 3; axis++) height += (vector[axis] - floats[b.at + BODY_ORIGIN + axis]) * normal[axis]
    floats[point + POINT_LEVEL] = height - floats[point + POINT_GAP]
    store(floats, point + POINT_PLACE, pointToLocal(vector, floats, a.at, vector))
  }
}

/** Whether the pieces still lie to each other as they did when the manifold was made. */
export function hasStayed(floats: Float32Array, at: number, a: Piece, b: Piece): boolean {
  const limit = Math.min(MAX_DRIFT, MAX_DRIFT_SHARE * Math.min(a.outerRadius, b.outerRadius))
  for (let mark = 0; mark < 3; mark++) {
    findMark(floats, mark, a, b)
    const x = vector[0] - floats[at + MANIFOLD_MARKS + 3 * mark]
    const y = vector[1] - floats[at + MANIFOLD_MARKS + 3 * mark + 1]
    const z = vector[2] - floats[at + MANIFOLD_MARKS + 3 * mark + 2]
    if (x * x + y * y + z * z > limit * limit) return false
  }
  return true
}

/** Moves the manifold's points to where the pieces have carried them. */
export function follow(floats: Float32Array, at: number, count: number, a: Piece, b: Piece): void {
  directionToWorld(normal, floats, b.at, load(normal, floats, at + MANIFOLD_LOCAL_NORMAL))
  store(floats, at + MANIFOLD_NORMAL, normal)
  const originX = floats[b.at + BODY_ORIGIN]
  const originY = floats[b.at + BODY_ORIGIN + 1]
  const originZ = floats[b.at + BODY_ORIGIN + 2]
  for (let index = 0; index < count; index++) {
    const point = at + MANIFOLD_POINTS + index * POINT_WORDS
    pointToWorld(vector, floats, a.at, load(vector, floats, point + POINT_PLACE))
    store(floats, point + POINT_ON_A, vector)
    const height =
      (vector[0] - originX) * normal[0] + (vector[1] - originY) * normal[1] + (vector[2] - originZ) * normal[2]
    floats[point + POINT_GAP] = height - floats[point + POINT_LEVEL]
  }
}
