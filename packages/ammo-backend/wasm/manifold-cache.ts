// Reuses a manifold while its two parts hardly move against each other, as in a pile at rest. The manifold records
// where its points lie on the parts, and three reference points of A in B's frame, which show how far they have moved.

import { VECTOR_WORDS } from '../src/layout'
import {
  BODY_BASIS,
  BODY_ORIGIN,
  MANIFOLD_COUNT,
  MANIFOLD_LOCAL_NORMAL,
  MANIFOLD_NORMAL,
  MANIFOLD_POINTS,
  MANIFOLD_REFERENCE_POINTS,
  PART_OUTER_RADIUS,
  POINT_GAP,
  POINT_HEIGHT_OF_B,
  POINT_LOCAL_ON_A,
  POINT_ON_A,
  POINT_WORDS,
} from '../src/records'
import { dot, field, get, getDouble, getInt, set, setVector } from './heap'

/** How far a reference point may move: in metres, and as a share of the size of a small part. */
const MAX_DRIFT = 0.001
const MAX_DRIFT_SHARE = 0.02

/** The vector that the functions below work on. */
let x: f64 = 0
let y: f64 = 0
let z: f64 = 0

function assign(newX: f64, newY: f64, newZ: f64): void {
  x = newX
  y = newY
  z = newZ
}

function read(record: usize, word: i32): void {
  assign(get(record, word), get(record, word + 1), get(record, word + 2))
}

function alongAxis(part: usize, axis: i32): f64 {
  const column = BODY_BASIS + axis
  return get(part, column) * x + get(part, column + VECTOR_WORDS) * y + get(part, column + 2 * VECTOR_WORDS) * z
}

function directionToLocal(part: usize): void {
  assign(alongAxis(part, 0), alongAxis(part, 1), alongAxis(part, 2))
}

function directionToWorld(part: usize): void {
  assign(
    dot(part, BODY_BASIS, x, y, z),
    dot(part, BODY_BASIS + VECTOR_WORDS, x, y, z),
    dot(part, BODY_BASIS + 2 * VECTOR_WORDS, x, y, z),
  )
}

function addOrigin(part: usize): void {
  assign(x + get(part, BODY_ORIGIN), y + get(part, BODY_ORIGIN + 1), z + get(part, BODY_ORIGIN + 2))
}

function subtractOrigin(part: usize): void {
  assign(x - get(part, BODY_ORIGIN), y - get(part, BODY_ORIGIN + 1), z - get(part, BODY_ORIGIN + 2))
}

function findReferencePoint(reference: i32, a: usize, b: usize): void {
  const reach = reference === 0 ? 0 : getDouble(a, PART_OUTER_RADIUS)
  const axis = field(a, BODY_BASIS + reference)
  assign(reach * get(axis, 0), reach * get(axis, VECTOR_WORDS), reach * get(axis, 2 * VECTOR_WORDS))
  addOrigin(a)
  subtractOrigin(b)
  directionToLocal(b)
}

export function cacheManifold(manifold: usize, a: usize, b: usize): void {
  for (let reference = 0; reference < 3; reference++) {
    findReferencePoint(reference, a, b)
    setVector(manifold, MANIFOLD_REFERENCE_POINTS + 3 * reference, x, y, z)
  }
  read(manifold, MANIFOLD_NORMAL)
  directionToLocal(b)
  setVector(manifold, MANIFOLD_LOCAL_NORMAL, x, y, z)
  for (let index = 0; index < getInt(manifold, MANIFOLD_COUNT); index++) {
    const point = field(manifold, MANIFOLD_POINTS + index * POINT_WORDS)
    read(point, POINT_ON_A)
    subtractOrigin(b)
    set(point, POINT_HEIGHT_OF_B, dot(manifold, MANIFOLD_NORMAL, x, y, z) - get(point, POINT_GAP))
    read(point, POINT_ON_A)
    subtractOrigin(a)
    directionToLocal(a)
    setVector(point, POINT_LOCAL_ON_A, x, y, z)
  }
}

export function isCacheValid(manifold: usize, a: usize, b: usize): bool {
  const limit = min(MAX_DRIFT, MAX_DRIFT_SHARE * min(getDouble(a, PART_OUTER_RADIUS), getDouble(b, PART_OUTER_RADIUS)))
  for (let reference = 0; reference < 3; reference++) {
    findReferencePoint(reference, a, b)
    const before = field(manifold, MANIFOLD_REFERENCE_POINTS + 3 * reference)
    assign(x - get(before, 0), y - get(before, 1), z - get(before, 2))
    if (x * x + y * y + z * z > limit * limit) return false
  }
  return true
}

export function refreshManifold(manifold: usize, a: usize, b: usize): void {
  read(manifold, MANIFOLD_LOCAL_NORMAL)
  directionToWorld(b)
  setVector(manifold, MANIFOLD_NORMAL, x, y, z)
  const normalX = x
  const normalY = y
  const normalZ = z
  for (let index = 0; index < getInt(manifold, MANIFOLD_COUNT); index++) {
    const point = field(manifold, MANIFOLD_POINTS + index * POINT_WORDS)
    read(point, POINT_LOCAL_ON_A)
    directionToWorld(a)
    addOrigin(a)
    setVector(point, POINT_ON_A, x, y, z)
    subtractOrigin(b)
    set(point, POINT_GAP, x * normalX + y * normalY + z * normalZ - get(point, POINT_HEIGHT_OF_B))
  }
}
