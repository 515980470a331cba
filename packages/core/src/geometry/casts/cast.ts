import type { Vec3Like } from '../../base/math/types.js'
import { add, addScaled, cross, dot, length, readVector, scale, subtract, vec3 } from '../../base/math/vector.js'
import { pair } from '../distance/convex-pair.js'
import { Placed } from '../placed.js'
import { isSurface, type SurfaceGeometry } from '../shapes/geometry.js'
import { convexEdges } from '../shapes/triangles.js'
import { boxWithin } from '../surface-query.js'
import { copyTouch, createTouch, MIN_CLOSING, TOUCH_DEPTH, type Touch } from '../touch.js'
import { castRay } from './ray.js'
import { SurfacePath } from './surface-path.js'

export { castRay }

/** Metres. A cast aims for this depth, a little past a mere touch, so that it gets there in a few steps. */
const AIMED_DEPTH = 1.25 * TOUCH_DEPTH
/** A cast that closes in by less than this for each metre hits only if it gets past a mere touch within its reach. */
const GRAZING = 1e-3
const MAX_STEPS = 40
/** The cosine above which a normal is that of the face. */
const SAME_NORMAL = 1 - 1e-8
/** The cosine with a triangle's normal below which a hit is from behind. */
const BEHIND = -1e-4
/** Metres. A point this near to an edge is on it. */
const ON_EDGE = 1e-4

const forward = vec3()
const startOffset = vec3()
const path = new SurfacePath()
const triangle = new Placed()
const candidate = createTouch()
const corner = vec3()
const edge = vec3()
const arm = vec3()
const lowest = vec3()

/** Whether a shape that is `gap` from a plane cannot hit anything behind it within `room` of travel. */
function staysClear(gap: number, closing: number, room: number): boolean {
  if (closing <= (gap > TOUCH_DEPTH ? 0 : MIN_CLOSING)) return true
  return gap + (closing < GRAZING ? TOUCH_DEPTH : 0) > closing * room
}

/**
 * Newton's method on the signed distance, which is convex along the path, so no step overshoots. A hit must get
 * deeper than a touch, which lets a shape slide over seams. If A starts deeper, `out.distance` is minus the depth.
 */
function advance(a: Placed, b: Placed, maxDistance: number, out: Touch): boolean {
  readVector(startOffset, pair.set(a, b).offset)
  let travel = 0
  for (let step = 0; ; step++) {
    pair.measure(Infinity, out)
    const gap = pair.distance
    const closing = -dot(pair.normal, forward)
    if (gap < -TOUCH_DEPTH || step === MAX_STEPS) {
      // Back to where the surfaces first met.
      const distance = step === 0 ? gap : Math.max(0, closing > MIN_CLOSING ? travel + gap / closing : travel)
      if (distance > maxDistance) return false
      pair.describe(out)
      out.distance = distance
      return true
    }
    if (staysClear(gap, closing, maxDistance - travel)) return false
    travel += (gap + AIMED_DEPTH) / closing
    addScaled(pair.offset, startOffset, forward, travel)
  }
}

/** Bit k is set if `point` is within `margin` of the triangle's edge from corner k to the next, or outside it. */
function edgesAt({ corners, position, triangleNormal }: Placed, point: Vec3Like, margin: number): number {
  let bits = 0
  for (let side = 0; side < 3; side++) {
    readVector(corner, corners, 3 * side)
    subtract(edge, readVector(edge, corners, 3 * ((side + 1) % 3)), corner)
    subtract(arm, subtract(arm, point, position), corner)
    if (dot(cross(arm, edge, arm), triangleNormal) <= margin * length(edge)) bits |= 1 << side
  }
  return bits
}

/** As `advance`, from the front only. Most triangles are settled by their plane alone. */
function castOnTriangle(a: Placed, b: Placed, maxDistance: number, out: Touch): boolean {
  const normal = b.triangleNormal
  a.coreSupport(scale(arm, normal, -1), lowest)
  add(lowest, addScaled(lowest, lowest, normal, -a.rounding), a.position)
  const gap = dot(normal, subtract(arm, lowest, b.position))
  if (gap >= -TOUCH_DEPTH) {
    const closing = -dot(normal, forward)
    if (staysClear(gap, closing, maxDistance)) return false
    out.distance = Math.max(0, gap / closing)
    addScaled(out.point, lowest, forward, out.distance)
    if (edgesAt(b, out.point, ON_EDGE) === 0) {
      readVector(out.normal, normal)
      return true
    }
  }
  return advance(a, b, maxDistance, out) && (out.distance < 0 || dot(out.normal, normal) >= BEHIND)
}

function castOnSurface(
  a: Placed,
  surface: Placed,
  geometry: SurfaceGeometry,
  maxDistance: number,
  out: Touch,
): boolean {
  const { triangles } = path
  const face = triangle.triangleNormal
  let best = Infinity
  let limit = maxDistance
  boxWithin(surface, a, TOUCH_DEPTH, path.origin, path.halfSize)
  surface.turnBack(path.direction, forward)
  path.begin(surface)
  while (path.advance(surface, limit)) {
    for (let at = 0; at < triangles.count; at++) {
      const index = triangles.items[at]
      if (!castOnTriangle(a, triangle.setTriangle(surface, index), limit, candidate)) continue
      // Of hits at the same time, a face goes before an edge, and the edge that most faces the cast before others.
      let rank = candidate.distance
      if (dot(candidate.normal, face) >= SAME_NORMAL) {
        readVector(candidate.normal, face)
      } else if (rank >= 0) {
        if ((edgesAt(triangle, candidate.point, ON_EDGE) & convexEdges(geometry, index)) === 0) {
          // An inner edge has no normal of its own.
          if (dot(face, forward) >= -MIN_CLOSING) continue
          readVector(candidate.normal, face)
          rank += TOUCH_DEPTH
        }
        rank += (TOUCH_DEPTH * (2 + dot(candidate.normal, forward))) / 2
      }
      if (rank >= best) continue
      best = rank
      limit = Math.min(maxDistance, Math.max(0, rank))
      copyTouch(out, candidate)
    }
  }
  return best < Infinity
}

/**
 * Where the convex shape A, moved along a unit direction, first meets B. Triangles are hit from the front only. If they
 * overlap at the start, it hits at once, with the normal that parts them; if they merely touch, only if it leads in.
 * `out` is undefined after a miss.
 */
export function castConvex(a: Placed, direction: Vec3Like, maxDistance: number, b: Placed, out: Touch): boolean {
  // So small a sphere could never get deeper into a triangle than a touch.
  if (a.core === 'point' && a.rounding <= AIMED_DEPTH) return castRay(a.position, direction, maxDistance, b, out)
  readVector(forward, direction)
  let isHit: boolean
  if (isSurface(b.geometry)) isHit = castOnSurface(a, b, b.geometry, maxDistance, out)
  else if (b.core === 'triangle') isHit = castOnTriangle(a, b, maxDistance, out)
  else isHit = advance(a, b, maxDistance, out)
  if (isHit && out.distance < 0) out.distance = 0
  return isHit
}
