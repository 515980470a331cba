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

const path = new SurfacePath()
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
 * Takes a hit on the front of a triangle if it is no farther than `out.distance`. A shared corner is projected to the
 * same bits for each of its triangles, so no ray slips between them.
 */
function tryTriangle(corners: Float64Array, out: Touch): boolean {
  for (let index = 0; index < 3; index++) {
    subtract(corner, readVector(corner, corners, 3 * index), start)
    seen[2 * index] = dot(corner, right)
    seen[2 * index + 1] = dot(corner, up)
  }
  for (let from = 0, to = 4; from < 6; to = from, from += 2) {
    const inside = seen[from] * seen[to + 1] - seen[from + 1] * seen[to]
    if (inside < -SEAM * (Math.abs(seen[to] - seen[from]) + Math.abs(seen[to + 1] - seen[from + 1]))) return false
  }
  readVector(corner, corners)
  subtract(side, readVector(side, corners, 3), corner)
  normalize(cross(normal, side, subtract(normal, readVector(normal, corners, 6), corner)))
  const closing = -dot(normal, forward)
  const height = dot(normal, subtract(corner, start, corner))
  if (height < -TOUCH_DEPTH || closing <= (height <= TOUCH_DEPTH ? MIN_CLOSING : 0)) return false
  const distance = Math.max(0, height / closing)
  if (distance > out.distance) return false
  out.distance = distance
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
      if (tryTriangle(triangle, out)) isHit = true
    }
  }
  return isHit
}

/**
 * Where a ray with a unit direction first meets a shape. Triangles are hit from the front only. A ray that starts
 * inside hits at once, with its normal against its direction; one that starts on the surface hits only if it leads in.
 * `out` is undefined after a miss.
 */
export function castRay(origin: Vec3Like, direction: Vec3Like, maxDistance: number, b: Placed, out: Touch): boolean {
  const { geometry } = b
  b.toLocal(start, origin)
  b.turnBack(forward, direction)
  if (isSurface(geometry) || b.core === 'triangle') {
    perpendiculars(right, up, forward)
    out.distance = maxDistance
    if (!(isSurface(geometry) ? rayOnSurface(b, geometry, out) : tryTriangle(b.corners, out))) return false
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
  return true
}
