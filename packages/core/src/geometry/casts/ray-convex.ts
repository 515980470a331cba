import type { Vec3 } from '../../base/math/types.js'
import { addScaled, dot, normalize, readVector, scale, setVector, vec3 } from '../../base/math/vector.js'
import { pointDistance } from '../distance/point-distance.js'
import type { Placed } from '../placed.js'
import { MIN_CLOSING, TOUCH_DEPTH, type Touch } from '../touch.js'

// Everything here is in the shape's own space.

/** Metres. A ray down the seam of two flush shapes hits them, whichever way rounding falls. */
const SEAM = 1e-9

/** The part of the ray that is inside all that has clipped it: the distances at which it enters and leaves. */
const span = new Float64Array(2)
const entryNormal = vec3()
const plane = vec3()
const nearest = vec3()
const center = vec3()
const flatOrigin = vec3()
const flatDirection = vec3()

function resetSpan(): void {
  span[0] = -Infinity
  span[1] = Infinity
}

/** Clips by the space behind the plane that has the normal `plane`. */
function clipByPlane(origin: Vec3, direction: Vec3, offset: number): void {
  const height = dot(plane, origin) - offset
  const rise = dot(plane, direction)
  if (rise > 0) {
    span[1] = Math.min(span[1], (SEAM - height) / rise)
  } else if (rise === 0) {
    if (height > SEAM) span[1] = -Infinity
  } else if ((SEAM - height) / rise > span[0]) {
    span[0] = (SEAM - height) / rise
    readVector(entryNormal, plane)
  }
}

function clipBySlab(origin: Vec3, direction: Vec3, axis: number, half: number): void {
  setVector(plane, 0, 0, 0)[axis] = 1
  clipByPlane(origin, direction, half)
  plane[axis] = -1
  clipByPlane(origin, direction, half)
}

/** Clips by a ball at zero. `direction` may have any length. */
function clipByBall(origin: Vec3, direction: Vec3, radius: number): void {
  const speedSquared = dot(direction, direction)
  const middle = speedSquared > 0 ? -dot(origin, direction) / speedSquared : 0
  // By way of the nearest point, which stays exact for a small ball far away.
  const room = radius * radius - dot(addScaled(nearest, origin, direction, middle), nearest)
  if (room < 0) span[1] = -Infinity
  if (room < 0 || speedSquared === 0) return
  const halfChord = Math.sqrt(room / speedSquared)
  span[1] = Math.min(span[1], middle + halfChord)
  if (middle - halfChord <= span[0]) return
  span[0] = middle - halfChord
  if (normalize(addScaled(entryNormal, nearest, direction, -halfChord)) === 0) scale(entryNormal, direction, -1)
}

function clipByCylinder(origin: Vec3, direction: Vec3, radius: number, halfHeight: number): void {
  clipBySlab(origin, direction, 1, halfHeight)
  clipByBall(
    setVector(flatOrigin, origin[0], 0, origin[2]),
    setVector(flatDirection, direction[0], 0, direction[2]),
    radius,
  )
}

/** Writes the start of `span` to `out`, if that is a hit and nearer than the one in `out`. */
function takeEntry(out: Touch): void {
  if (span[0] > span[1] || span[1] < 0 || span[0] >= out.distance) return
  out.distance = Math.max(0, span[0])
  readVector(out.normal, entryNormal)
}

/** How far the origin is outside the shape, with the normal there. For a hull, the greatest height above a face's plane. */
function measureOrigin(origin: Vec3, shape: Placed, out: Touch): void {
  if (shape.geometry.type !== 'hull') {
    pointDistance(origin, shape, out)
    return
  }
  const { planes } = shape.geometry
  out.distance = -Infinity
  for (let at = 0; at < planes.length; at += 4) {
    const height = dot(readVector(plane, planes, at), origin) - planes[at + 3]
    if (height <= out.distance) continue
    out.distance = height
    readVector(out.normal, plane)
  }
}

/** Whether a ray hits a solid. Sets the normal, and the distance, which is negative if the ray starts inside. */
export function rayOnConvex(origin: Vec3, direction: Vec3, shape: Placed, out: Touch): boolean {
  measureOrigin(origin, shape, out)
  if (out.distance < -TOUCH_DEPTH) return true
  if (dot(out.normal, direction) >= (out.distance <= TOUCH_DEPTH ? -MIN_CLOSING : 0)) return false

  const { geometry, halfSize } = shape
  out.distance = Infinity
  resetSpan()
  if (geometry.type === 'box') {
    for (let axis = 0; axis < 3; axis++) clipBySlab(origin, direction, axis, halfSize[axis])
  } else if (geometry.type === 'hull') {
    for (let at = 0; at < geometry.planes.length; at += 4) {
      readVector(plane, geometry.planes, at)
      clipByPlane(origin, direction, geometry.planes[at + 3])
    }
  } else if (geometry.type === 'cylinder') {
    clipByCylinder(origin, direction, geometry.radius, geometry.halfHeight)
  } else if (geometry.type === 'capsule') {
    for (let end = -1; end <= 1; end += 2) {
      clipByBall(
        setVector(center, origin[0], origin[1] - end * geometry.halfHeight, origin[2]),
        direction,
        geometry.radius,
      )
      takeEntry(out)
      resetSpan()
    }
    clipByCylinder(origin, direction, geometry.radius, geometry.halfHeight)
    // The shaft's flat ends lie inside the caps.
    if (entryNormal[1] !== 0) span[1] = -Infinity
  } else {
    clipByBall(origin, direction, shape.rounding)
  }
  takeEntry(out)
  return out.distance < Infinity
}
