import { IntList } from '../../base/collections/int-list.js'
import { addScaled, scale } from '../../base/math/vector.js'
import { Placed } from '../placed.js'
import { collectTriangles, collectTrianglesNear } from '../surface-query.js'
import { copyTouch, createTouch, type Touch } from '../touch.js'
import { pair } from './convex-pair.js'

/** Metres. A search on a surface begins this near, and widens until it finds something. */
const FIRST_RANGE = 0.125
const WIDENING = 3

/** What a loop over B's triangles needs. When both shapes are surfaces, one such loop runs inside another. */
function createLoop() {
  return { triangles: new IntList(), triangle: new Placed(), touch: createTouch() }
}

const inner = createLoop()
const outer = createLoop()
const bounds = new Float64Array(6)

function collectNear(a: Placed, surface: Placed, range: number, out: IntList): void {
  out.clear()
  if (!a.isSurface) {
    collectTrianglesNear(surface, a, range, out)
    return
  }
  a.bounds(bounds)
  for (let axis = 0; axis < 3; axis++) {
    bounds[axis] -= range
    bounds[axis + 3] += range
  }
  collectTriangles(surface, bounds, out)
}

function closestOnSurface(a: Placed, surface: Placed, maxDistance: number, out: Touch): boolean {
  const { triangles, triangle, touch } = a.isSurface ? outer : inner
  for (let range = FIRST_RANGE; ; range *= WIDENING) {
    const isLast = !(range < maxDistance)
    let limit = isLast ? maxDistance : range
    let isFound = false
    collectNear(a, surface, Math.max(0, limit), triangles)
    for (let at = 0; at < triangles.count; at++) {
      if (!closestPoints(a, triangle.setTriangle(surface, triangles.items[at]), limit, touch)) continue
      if (isFound && touch.distance >= limit) continue
      copyTouch(out, touch)
      limit = touch.distance
      isFound = true
    }
    if (isFound || isLast) return isFound
  }
}

/**
 * The signed distance between two shapes, and where it is. For a surface, the nearest or deepest triangle counts,
 * from either side. Returns false, and leaves `out` undefined, if they are farther apart than `maxDistance`.
 */
export function closestPoints(a: Placed, b: Placed, maxDistance: number, out: Touch): boolean {
  if (b.isSurface) return closestOnSurface(a, b, maxDistance, out)
  if (a.isSurface) {
    if (!closestOnSurface(b, a, maxDistance, out)) return false
    addScaled(out.point, out.point, out.normal, out.distance)
    scale(out.normal, out.normal, -1)
    return true
  }
  if (!pair.set(a, b).mayBeWithin(maxDistance)) return false
  pair.measure(maxDistance, out)
  if (pair.distance > maxDistance) return false
  pair.describe(out)
  return true
}

/** Whether two shapes have a point in common. A surface has no inside. */
export function overlaps(a: Placed, b: Placed): boolean {
  if (!b.isSurface) return a.isSurface ? overlaps(b, a) : pair.set(a, b).mayBeWithin(0) && pair.overlaps(inner.touch)
  const { triangles, triangle } = a.isSurface ? outer : inner
  collectNear(a, b, 0, triangles)
  for (let at = 0; at < triangles.count; at++) {
    if (overlaps(a, triangle.setTriangle(b, triangles.items[at]))) return true
  }
  return false
}
