// A ray on a solid, found by clipping its line.

import { BOX, HULL } from '../../src/kernel/space-layout'
import { MIN_CLOSING, TOUCH_DEPTH } from '../../src/kernel/tolerances'
import { least, most } from '../math'
import { Vector } from '../vector'
import { forward, hit, normal, SEAM, start } from './local-ray'
import { normalize, Part } from './parts'
import { distanceFrom, outward, outwardLength, planeCount, planeOf } from './point-distance'

// The part of the ray that is inside all that has clipped it.
let enters: f64 = 0
let leaves: f64 = 0
const entryNormal = changetype<Vector>(memory.data(24, 8))

function resetSpan(): void {
  enters = -Infinity
  leaves = Infinity
}

/** Clips by the space behind a plane, which the ray starts `height` above. Returns whether it now enters there. */
function clipByPlane(height: f64, rise: f64): bool {
  if (rise === 0) {
    if (height > SEAM) leaves = -Infinity
    return false
  }
  const distance = (SEAM - height) / rise
  if (rise > 0) leaves = least(leaves, distance)
  if (rise > 0 || distance <= enters) return false
  enters = distance
  return true
}

function clipBySlab(axis: i32, half: f64): void {
  const speed = forward.at(axis)
  const side = copysign(1.0, -speed)
  const along = side * start.at(axis)
  clipByPlane(-along - half, abs(speed))
  if (!clipByPlane(along - half, -abs(speed))) return
  entryNormal.clear()
  store<f64>(changetype<usize>(entryNormal) + 8 * axis, side)
}

/** Clips by a ball at zero, with these in place of the ray's own Y. With both at zero the ball is an endless cylinder. */
function clipByBall(y: f64, rise: f64, radius: f64): void {
  const speedSquared = forward.x * forward.x + rise * rise + forward.z * forward.z
  const middle = speedSquared > 0 ? -(start.x * forward.x + y * rise + start.z * forward.z) / speedSquared : 0
  // By way of the nearest point, which stays exact for a small ball far away.
  const nearX = start.x + forward.x * middle
  const nearY = y + rise * middle
  const nearZ = start.z + forward.z * middle
  const room = radius * radius - (nearX * nearX + nearY * nearY + nearZ * nearZ)
  if (room < 0) leaves = -Infinity
  if (room < 0 || speedSquared === 0) return
  const halfChord = sqrt(room / speedSquared)
  leaves = least(leaves, middle + halfChord)
  if (middle - halfChord <= enters) return
  enters = middle - halfChord
  entryNormal.set(nearX - forward.x * halfChord, nearY - rise * halfChord, nearZ - forward.z * halfChord)
  if (normalize(entryNormal) === 0) entryNormal.set(-forward.x, -rise, -forward.z)
}

function clipByCylinder(radius: f64, halfHeight: f64): void {
  clipBySlab(1, halfHeight)
  clipByBall(0, 0, radius)
}

/** Takes the start of the span as the hit, if it is one and the nearest so far. */
function takeEntry(): void {
  if (enters > leaves || leaves < 0 || enters >= hit.distance) return
  hit.distance = most(enters, 0)
  normal.copy(entryNormal)
}

function clipByCapsule(radius: f64, halfHeight: f64): void {
  for (let end = -1; end <= 1; end += 2) {
    clipByBall(start.y - f64(end) * halfHeight, forward.y, radius)
    takeEntry()
    resetSpan()
  }
  clipByCylinder(radius, halfHeight)
  // The shaft's flat ends lie inside the caps.
  if (entryNormal.y !== 0) leaves = -Infinity
}

function clipBy(solid: Part): void {
  const size = solid.size
  if (solid.kind === BOX) {
    for (let axis = 0; axis < 3; axis++) clipBySlab(axis, size.at(axis))
  } else if (solid.kind === HULL) {
    for (let index = 0; index < planeCount(solid); index++) {
      const plane = planeOf(solid, index)
      if (clipByPlane(plane.dot(start) - plane.at(3), plane.dot(forward))) entryNormal.copy(plane)
    }
  } else if (size.x > 0) clipByCylinder(size.x, size.y)
  else if (size.y > 0) clipByCapsule(size.z, size.y)
  else clipByBall(start.y, forward.y, size.z)
}

export function rayOnConvex(solid: Part): bool {
  const reach = hit.distance
  const gap = distanceFrom(solid, start)
  hit.distance = gap
  if (gap < -TOUCH_DEPTH) return true
  if (outward.dot(forward) >= (gap <= TOUCH_DEPTH ? -MIN_CLOSING * outwardLength : 0)) return false
  hit.distance = Infinity
  resetSpan()
  clipBy(solid)
  takeEntry()
  return hit.distance < Infinity && hit.distance <= reach
}
