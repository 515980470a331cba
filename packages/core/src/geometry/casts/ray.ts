import type { Vec3Like } from '../../base/math/types.js'
import {
  addScaled,
  cross,
  dot,
  normalize,
  readVector,
  scale,
  setVector,
  subtract,
  vec3,
} from '../../base/math/vector.js'
import { perpendiculars } from '../distance/directions.js'
import type { Placed } from '../placed.js'
import { isSurface, type SurfaceGeometry } from '../shapes/geometry.js'
import { readTriangle } from '../shapes/triangles.js'
import { MIN_CLOSING, TOUCH_DEPTH, type Touch } from '../touch.js'
import { rayOnConvex } from './ray-convex.js'
import { SurfacePath } from './surface-path.js'

/** Metres. A ray this near to a triangle's edge hits it, so none slips between two surfaces that meet. */
const SEAM = 1e-9
/**
 * Metres. A ray that starts within a touch of a triangle counts as in front of it. The point of a hit on the back is
 * therefore put this far behind the plane, so that a ray which goes on from it starts on the side that it came from.
 */
const BACK_OFFSET = 2 * TOUCH_DEPTH

const path = new SurfacePath()
let hasHitBack = false
const { origin: start, direction: forward } = path
const right = vec3()
const up = vec3()
const triangle = new Float64Array(9)
/** The corners as seen along the ray: x and y for each. */
const seen = new Float64Array(6)
const corner = vec3()
const side = vec3()
const normal = vec3()

/**
 * Whether the ray's line passes through a triangle. A shared corner is projected to the same bits for each of its
 * triangles, so no ray slips between them.
 */
function isInLine(corners: Float64Array, isTwoSided: boolean): boolean {
  for (let index = 0; index < 3; index++) {
    subtract(corner, readVector(corner, corners, 3 * index), start)
    seen[2 * index] = dot(corner, right)
    seen[2 * index + 1] = dot(corner, up)
  }
  let fitsFront = true
  let fitsBack = isTwoSided
  for (let from = 0, to = 4; from < 6; to = from, from += 2) {
    const inside = seen[from] * seen[to + 1] - seen[from + 1] * seen[to]
    const seam = SEAM * (Math.abs(seen[to] - seen[from]) + Math.abs(seen[to + 1] - seen[from + 1]))
    if (inside < -seam) fitsFront = false
    else if (inside > seam) fitsBack = false
    if (!fitsFront && !fitsBack) return false
  }
  return true
}

/** Takes a hit on a triangle if it is no farther than `out.distance`. */
function tryTriangle(corners: Float64Array, isTwoSided: boolean, out: Touch): boolean {
  if (!isInLine(corners, isTwoSided)) return false
  readVector(corner, corners)
  subtract(side, readVector(side, corners, 3), corner)
  normalize(cross(normal, side, subtract(normal, readVector(normal, corners, 6), corner)))
  let height = dot(normal, subtract(corner, start, corner))
  const isBehind = height < -TOUCH_DEPTH
  if (isBehind) {
    if (!isTwoSided) return false
    scale(normal, normal, -1)
    height = -height
  }
  const closing = -dot(normal, forward)
  if (closing <= (height <= TOUCH_DEPTH ? MIN_CLOSING : 0)) return false
  const distance = Math.max(0, height / closing)
  if (distance > out.distance) return false
  out.distance = distance
  hasHitBack = isBehind
  readVector(out.normal, normal)
  return true
}

function rayOnSurface(surface: Placed, geometry: SurfaceGeometry, out: Touch): boolean {
  const { triangles } = path
  let isHit = false
  setVector(path.halfSize, TOUCH_DEPTH, TOUCH_DEPTH, TOUCH_DEPTH)
  path.begin(surface)
  while (path.advance(surface, out.distance)) {
    for (let at = 0; at < triangles.count; at++) {
      readTriangle(geometry, triangles.items[at], triangle)
      if (tryTriangle(triangle, geometry.isTwoSided, out)) isHit = true
    }
  }
  return isHit
}

/**
 * Where a ray with a unit direction first meets a shape. The normal faces the ray. A ray that starts
 * inside hits at once, with its normal against its direction; one that starts on the surface hits only if it leads in.
 * `out` is undefined after a miss.
 */
export function castRay(origin: Vec3Like, direction: Vec3Like, maxDistance: number, b: Placed, out: Touch): boolean {
  const { geometry } = b
  b.toLocal(start, origin)
  b.turnBack(forward, direction)
  hasHitBack = false
  if (isSurface(geometry) || b.core === 'triangle') {
    perpendiculars(right, up, forward)
    out.distance = maxDistance
    if (!(isSurface(geometry) ? rayOnSurface(b, geometry, out) : tryTriangle(b.corners, false, out))) return false
  } else if (!rayOnConvex(start, forward, b, out) || out.distance > maxDistance) {
    return false
  }
  if (out.distance < 0) {
    out.distance = 0
    scale(out.normal, direction, -1)
  } else {
    b.turn(out.normal, out.normal)
  }
  addScaled(out.point, origin, direction, out.distance)
  if (hasHitBack) addScaled(out.point, out.point, out.normal, BACK_OFFSET)
  return true
}
