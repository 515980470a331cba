import type { Vec3Like } from '../../base/math/types.js'
import { add, addScaled, cross, dot, length, readVector, scale, subtract, vec3 } from '../../base/math/vector.js'
import { pair } from '../distance/convex-pair.js'
import { Placed } from '../placed.js'
import { isSurface, type SurfaceGeometry } from '../shapes/geometry.js'
import { once } from '../shapes/surfaces.js'
import { convexEdges } from '../shapes/triangles.js'
import { boxWithin } from '../surface-query.js'
import { copyTouch, createTouch, MIN_CLOSING, TOUCH_DEPTH, type Touch } from '../touch.js'
import { Advancement } from './advancement.js'
import { castRay } from './ray.js'
import { SurfacePath } from './surface-path.js'

export { castRay }

/** Metres. A cast aims for this depth, a little past a mere touch, so that it gets there in a few steps. */
const AIMED_DEPTH = 1.25 * TOUCH_DEPTH
/** A cast grazes if it closes in by less than this for each metre. It then hits only if it gets deeper than a touch. */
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
/** The normal of the side of a triangle that a cast meets. */
const face = vec3()

/** A surface mirrored through its origin with its winding kept, whose edges bend as the original's do from behind. */
const insideOut = once(
  (geometry: SurfaceGeometry): SurfaceGeometry => ({ ...geometry, scale: scale(vec3(), geometry.scale, -1) }),
)

/** Whether a shape that is `gap` from a plane cannot hit anything behind it within `room` of travel. */
function staysClear(gap: number, closing: number, room: number): boolean {
  if (closing <= (gap > TOUCH_DEPTH ? 0 : MIN_CLOSING)) return true
  return gap + (closing < GRAZING ? TOUCH_DEPTH : 0) > closing * room
}

/** Casts one convex shape at another along `forward`. A hit must go deeper than a touch, so shapes slide over seams. */
class ConvexCast extends Advancement<Placed, Placed> {
  /** If A starts deeper than a touch, `out.distance` is minus the depth. */
  cast(a: Placed, b: Placed, maxDistance: number, out: Touch): boolean {
    readVector(startOffset, pair.set(a, b).offset)
    this.time = 0
    this.limit = maxDistance
    if (!this.run(a, b, out)) return false
    if (this.steps === 0) this.time = this.gap
    else if (this.closing > MIN_CLOSING) this.backToSurface()
    if (this.time > maxDistance) return false
    pair.describe(out)
    out.distance = this.time
    return true
  }

  protected measure(_a: Placed, _b: Placed, out: Touch): void {
    if (this.steps > 0) addScaled(pair.offset, startOffset, forward, this.time)
    pair.measure(Infinity, out)
    this.gap = pair.distance
    this.closing = -dot(pair.normal, forward)
  }

  protected touches(): boolean {
    return this.gap < -TOUCH_DEPTH
  }

  protected staysClear(): boolean {
    return staysClear(this.gap, this.closing, this.limit - this.time)
  }
}

const convex = new ConvexCast(MAX_STEPS, AIMED_DEPTH)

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

/** As `ConvexCast.cast`, and sets `face`. Most triangles are settled by their plane alone. */
function castOnTriangle(a: Placed, b: Placed, isTwoSided: boolean, maxDistance: number, out: Touch): boolean {
  const isBehind = isTwoSided && dot(b.triangleNormal, subtract(arm, a.position, b.position)) < 0
  const normal = scale(face, b.triangleNormal, isBehind ? -1 : 1)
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
  if (!convex.cast(a, b, maxDistance, out)) return false
  if (out.distance < 0 || dot(out.normal, normal) >= BEHIND) return true
  scale(face, face, -1)
  return isTwoSided
}

function castOnSurface(
  a: Placed,
  surface: Placed,
  geometry: SurfaceGeometry,
  maxDistance: number,
  out: Touch,
): boolean {
  const { triangles } = path
  let best = Infinity
  let limit = maxDistance
  boxWithin(surface, a, TOUCH_DEPTH, path.origin, path.halfSize)
  surface.turnBack(path.direction, forward)
  path.begin(surface)
  while (path.advance(surface, limit)) {
    for (let at = 0; at < triangles.count; at++) {
      const index = triangles.items[at]
      if (!castOnTriangle(a, triangle.setTriangle(surface, index), geometry.isTwoSided, limit, candidate)) continue
      // Ties go to a face first, and then to the edge that most faces the cast.
      let rank = candidate.distance
      if (dot(candidate.normal, face) >= SAME_NORMAL) {
        readVector(candidate.normal, face)
      } else if (rank >= 0) {
        const seen = dot(face, triangle.triangleNormal) < 0 ? insideOut(geometry) : geometry
        if ((edgesAt(triangle, candidate.point, ON_EDGE) & convexEdges(seen, index)) === 0) {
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
 * Where the convex shape A, moved along a unit direction, first meets B. The normal faces the cast. If they
 * overlap at the start, it hits at once, with the normal that parts them; if they merely touch, only if it leads in.
 * `out` is undefined after a miss.
 */
export function castConvex(a: Placed, direction: Vec3Like, maxDistance: number, b: Placed, out: Touch): boolean {
  // So small a sphere could never get deeper into a triangle than a touch.
  if (a.core === 'point' && a.rounding <= AIMED_DEPTH) return castRay(a.position, direction, maxDistance, b, out)
  readVector(forward, direction)
  let isHit: boolean
  if (isSurface(b.geometry)) isHit = castOnSurface(a, b, b.geometry, maxDistance, out)
  else if (b.core === 'triangle') isHit = castOnTriangle(a, b, false, maxDistance, out)
  else isHit = convex.cast(a, b, maxDistance, out)
  if (isHit && out.distance < 0) out.distance = 0
  return isHit
}
