// Reuses a manifold while its two parts hardly move against each other, as in a pile at rest. The manifold records
// where its points lie on the parts, and three reference points of A in B's frame, which show how far they have moved.

import { vec3 } from '@bitphys/core/backend'
import type { WorldPart } from '../body.js'
import { load, store } from '../heap.js'
import * as layout from '../layout.js'
import { directionToLocal, directionToWorld, pointToLocal, pointToWorld } from '../pose.js'
import * as records from '../records.js'

const { VECTOR_WORDS } = layout
const {
  BODY_BASIS,
  BODY_ORIGIN,
  MANIFOLD_LOCAL_NORMAL,
  MANIFOLD_REFERENCE_POINTS,
  MANIFOLD_NORMAL,
  MANIFOLD_POINTS,
  POINT_GAP,
  POINT_HEIGHT_OF_B,
  POINT_ON_A,
  POINT_LOCAL_ON_A,
  POINT_WORDS,
} = records

/** How far a reference point may move: in metres, and as a share of the size of a small part. */
const MAX_DRIFT = 0.001
const MAX_DRIFT_SHARE = 0.02

const vector = vec3()
const normal = vec3()

function findReferencePoint(floats: Float32Array, reference: number, a: WorldPart, b: WorldPart): void {
  const reach = reference === 0 ? 0 : a.outerRadius
  const axis = a.at + BODY_BASIS + reference
  vector[0] = floats[a.at + BODY_ORIGIN] + reach * floats[axis]
  vector[1] = floats[a.at + BODY_ORIGIN + 1] + reach * floats[axis + VECTOR_WORDS]
  vector[2] = floats[a.at + BODY_ORIGIN + 2] + reach * floats[axis + 2 * VECTOR_WORDS]
  pointToLocal(vector, floats, b.at, vector)
}

/** Records the `count` points of the new manifold at `at`. */
export function cacheManifold(floats: Float32Array, at: number, count: number, a: WorldPart, b: WorldPart): void {
  for (let reference = 0; reference < 3; reference++) {
    findReferencePoint(floats, reference, a, b)
    store(floats, at + MANIFOLD_REFERENCE_POINTS + 3 * reference, vector)
  }
  load(normal, floats, at + MANIFOLD_NORMAL)
  store(floats, at + MANIFOLD_LOCAL_NORMAL, directionToLocal(vector, floats, b.at, normal))
  for (let index = 0; index < count; index++) {
    const point = at + MANIFOLD_POINTS + index * POINT_WORDS
    load(vector, floats, point + POINT_ON_A)
    let height = 0
    for (let axis = 0; axis < 3; axis++) height += (vector[axis] - floats[b.at + BODY_ORIGIN + axis]) * normal[axis]
    floats[point + POINT_HEIGHT_OF_B] = height - floats[point + POINT_GAP]
    store(floats, point + POINT_LOCAL_ON_A, pointToLocal(vector, floats, a.at, vector))
  }
}

/** Whether the parts have the same relative pose as when the manifold was made. */
export function isCacheValid(floats: Float32Array, at: number, a: WorldPart, b: WorldPart): boolean {
  const limit = Math.min(MAX_DRIFT, MAX_DRIFT_SHARE * Math.min(a.outerRadius, b.outerRadius))
  for (let reference = 0; reference < 3; reference++) {
    findReferencePoint(floats, reference, a, b)
    const x = vector[0] - floats[at + MANIFOLD_REFERENCE_POINTS + 3 * reference]
    const y = vector[1] - floats[at + MANIFOLD_REFERENCE_POINTS + 3 * reference + 1]
    const z = vector[2] - floats[at + MANIFOLD_REFERENCE_POINTS + 3 * reference + 2]
    if (x * x + y * y + z * z > limit * limit) return false
  }
  return true
}

/** Moves the manifold's points to where the parts have carried them. */
export function refreshManifold(floats: Float32Array, at: number, count: number, a: WorldPart, b: WorldPart): void {
  directionToWorld(normal, floats, b.at, load(normal, floats, at + MANIFOLD_LOCAL_NORMAL))
  store(floats, at + MANIFOLD_NORMAL, normal)
  const originX = floats[b.at + BODY_ORIGIN]
  const originY = floats[b.at + BODY_ORIGIN + 1]
  const originZ = floats[b.at + BODY_ORIGIN + 2]
  for (let index = 0; index < count; index++) {
    const point = at + MANIFOLD_POINTS + index * POINT_WORDS
    pointToWorld(vector, floats, a.at, load(vector, floats, point + POINT_LOCAL_ON_A))
    store(floats, point + POINT_ON_A, vector)
    const height =
      (vector[0] - originX) * normal[0] + (vector[1] - originY) * normal[1] + (vector[2] - originZ) * normal[2]
    floats[point + POINT_GAP] = height - floats[point + POINT_HEIGHT_OF_B]
  }
}
