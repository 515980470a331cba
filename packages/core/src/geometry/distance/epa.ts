import type { Vec3 } from '../../base/math/types.js'
import { cross, dot, normalize, readVector, scale, setVector, subtract, vec3 } from '../../base/math/vector.js'
import { perpendiculars } from './directions.js'
import type { Difference } from './gjk.js'

// The expanding polytope algorithm: grows a polytope inside the difference until its nearest face is on the boundary.

/** Metres. The search ends when the depth is known this well. */
const TOLERANCE = 1e-7
/** Metres. A point no higher than this above a plane lies in it. */
const IN_PLANE = 1e-10
const MAX_POINTS = 192
const MAX_FACES = 2 * MAX_POINTS

const points = Array.from({ length: MAX_POINTS }, () => vec3())
const corners = new Int32Array(3 * MAX_FACES)
/** For each face its inward normal, and how far inside it the origin lies. */
const planes = new Float64Array(4 * MAX_FACES)
/** Edges as from × MAX_POINTS + to. */
const horizon = new Int32Array(3 * MAX_FACES)
let faceCount = 0
let horizonCount = 0

const first = vec3()
const second = vec3()
const probe = vec3()
const unused = vec3()
const across = [vec3(), vec3(), vec3()]

/** Corners are anticlockwise from outside. Returns false if the face has no area or no room. */
function addFace(a: number, b: number, c: number): boolean {
  cross(first, subtract(first, points[c], points[a]), subtract(second, points[b], points[a]))
  if (faceCount === MAX_FACES || normalize(first) === 0) return false
  corners[3 * faceCount] = a
  corners[3 * faceCount + 1] = b
  corners[3 * faceCount + 2] = c
  for (let axis = 0; axis < 3; axis++) planes[4 * faceCount + axis] = first[axis]
  planes[4 * faceCount + 3] = -dot(first, points[a])
  faceCount++
  return true
}

function removeFace(face: number): void {
  for (let side = 0; side < 3; side++) {
    const from = corners[3 * face + side]
    const to = corners[3 * face + ((side + 1) % 3)]
    let at = 0
    while (at < horizonCount && horizon[at] !== to * MAX_POINTS + from) at++
    if (at < horizonCount) horizon[at] = horizon[--horizonCount]
    else horizon[horizonCount++] = from * MAX_POINTS + to
  }
  faceCount--
  for (let index = 0; index < 3; index++) corners[3 * face + index] = corners[3 * faceCount + index]
  for (let index = 0; index < 4; index++) planes[4 * face + index] = planes[4 * faceCount + index]
}

function addPoint(index: number): boolean {
  const point = points[index]
  horizonCount = 0
  for (let face = faceCount - 1; face >= 0; face--) {
    const at = 4 * face
    const inside = planes[at] * point[0] + planes[at + 1] * point[1] + planes[at + 2] * point[2] + planes[at + 3]
    if (inside < -IN_PLANE) removeFace(face)
  }
  for (let at = 0; at < horizonCount; at++) {
    if (!addFace(Math.floor(horizon[at] / MAX_POINTS), horizon[at] % MAX_POINTS, index)) return false
  }
  return true
}

/** Finds the lowest point along `probe`, and keeps that direction if it is the shortest way out so far. */
function tryProbe(difference: Difference, out: Vec3): void {
  const gap = dot(probe, difference.lowest(probe, out, unused))
  if (gap <= difference.gap) return
  difference.gap = gap
  readVector(difference.normal, probe)
}

/** Fills `across` with directions at right angles to the first `count` points, and returns how many there are. */
function findAcross(count: number): number {
  if (count === 1) {
    for (let axis = 0; axis < 3; axis++) setVector(across[axis], 0, 0, 0)[axis] = 1
  } else if (count === 2) {
    normalize(subtract(first, points[1], points[0]))
    perpendiculars(across[0], across[1], first)
  } else {
    normalize(cross(across[0], subtract(first, points[1], points[0]), subtract(second, points[2], points[0])))
  }
  return 4 - count
}

/** Grows the simplex to a tetrahedron. Returns false if the difference is flat, and so has no inside. */
function startPolytope(difference: Difference): boolean {
  const { simplex } = difference
  for (let index = 0; index < simplex.count; index++) readVector(points[index], simplex.points[index])
  for (let count = simplex.count; count < 4; count++) {
    let most = 0
    for (let option = 2 * findAcross(count) - 1; option >= 0; option--) {
      scale(probe, across[option >> 1], option & 1 ? 1 : -1)
      tryProbe(difference, points[4])
      const reach = dot(probe, points[0]) - dot(probe, points[4])
      if (reach <= most) continue
      most = reach
      readVector(points[count], points[4])
    }
    if (most <= TOLERANCE) return false
  }
  findAcross(3)
  const a = dot(across[0], subtract(first, points[3], points[0])) > 0 ? 1 : 0
  const b = 1 - a
  faceCount = 0
  return addFace(a, b, 2) && addFace(b, a, 3) && addFace(2, b, 3) && addFace(a, 2, 3)
}

/**
 * After `separate` has found an overlap, sets `normal` to the shortest way out and `gap` to minus its length. Both
 * come from the shapes themselves, so that way leads out even if the search is cut short on a curved surface.
 */
export function findWayOut(difference: Difference): void {
  if (!startPolytope(difference)) return
  for (let count = 4; count < MAX_POINTS; count++) {
    let nearest = 0
    for (let face = 1; face < faceCount; face++) if (planes[4 * face + 3] < planes[4 * nearest + 3]) nearest = face
    readVector(probe, planes, 4 * nearest)
    tryProbe(difference, points[count])
    if (-difference.gap - planes[4 * nearest + 3] <= TOLERANCE) {
      // On a tie, prefer the face's normal: it is exact, and an earlier direction may be a little off.
      if (dot(probe, points[count]) >= difference.gap - IN_PLANE) readVector(difference.normal, probe)
      return
    }
    if (!addPoint(count)) return
  }
}
