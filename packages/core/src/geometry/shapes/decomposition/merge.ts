import { vec3 } from '../../../base/math/vector.js'
import type { DistanceGrid } from './distance-grid.js'
import { errorOf, type RoughHull, roughHull } from './rough-hull.js'

interface Merger {
  readonly a: RoughHull
  readonly b: RoughHull
  readonly both: RoughHull
  /** The volume that it adds. */
  readonly cost: number
}

const middle = vec3()

/** A quick test that most pairs fail: they are near, and so is the solid to the middle between any two corners. */
function mayMerge(a: RoughHull, b: RoughHull, grid: DistanceGrid, tolerance: number): boolean {
  for (let axis = 0; axis < 3; axis++) {
    const gap = Math.max(a.bounds[axis] - b.bounds[axis + 3], b.bounds[axis] - a.bounds[axis + 3])
    if (gap > 2 * tolerance) return false
  }
  for (let from = 0; from < a.points.length; from += 3) {
    for (let to = 0; to < b.points.length; to += 3) {
      for (let axis = 0; axis < 3; axis++) middle[axis] = (a.points[from + axis] + b.points[to + axis]) / 2
      if (grid.heightAt(middle) > tolerance) return false
    }
  }
  return true
}

/**
 * Joins pairs of hulls while the result stays within `tolerance` and more than `fewest` are left, first those that add
 * the least volume.
 */
export function merge(hulls: readonly RoughHull[], grid: DistanceGrid, tolerance: number, fewest: number): RoughHull[] {
  const kept = new Set<RoughHull>()
  const mergers: Merger[] = []
  const keep = (a: RoughHull): void => {
    for (const b of kept) {
      const both = mayMerge(a, b, grid, tolerance) && roughHull([...a.points, ...b.points])
      if (both) mergers.push({ a, b, both, cost: both.volume - a.volume - b.volume })
    }
    kept.add(a)
  }
  const byCost = (x: Merger, y: Merger): number => y.cost - x.cost
  for (const hull of hulls) keep(hull)
  mergers.sort(byCost)
  for (let next = mergers.pop(); next && kept.size > fewest; next = mergers.pop()) {
    if (!kept.has(next.a) || !kept.has(next.b) || errorOf(next.both, grid, tolerance) > tolerance) continue
    kept.delete(next.a)
    kept.delete(next.b)
    keep(next.both)
    mergers.sort(byCost)
  }
  return [...kept]
}
