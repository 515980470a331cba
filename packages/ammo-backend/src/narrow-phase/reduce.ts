import { vec3 } from '@bitphys/core/backend'
import { MANIFOLD_CAPACITY } from '../records.js'
import { type Patch, SAME_GAP } from './patch.js'
import { copy } from './planes.js'

/** Metres. A point whose gap is this much wider than the least counts for half, as it is less likely to bear weight. */
const HALVING_GAP = 0.002
/** Breaks a tie for the last point in favour of the one opposite the third, which keeps the centroid in the middle. */
const OPPOSITE_WEIGHT = 0.01

/** What distances are measured from: the centroid, and then the point that was chosen last. */
const from = vec3()
/** Square to the line through the first two points, within the patch. */
const across = vec3()

/**
 * Leaves as many points as a manifold holds: the outermost of the deepest, the one furthest from it, and those furthest
 * to either side of the line between them.
 */
export function reduce(patch: Patch): void {
  const { points, count, normal } = patch
  if (count <= MANIFOLD_CAPACITY) return
  let leastGap = points[0].gap
  from.fill(0)
  for (let index = 0; index < count; index++) {
    for (let axis = 0; axis < 3; axis++) from[axis] += points[index].onA[axis] / count
    leastGap = Math.min(leastGap, points[index].gap)
  }

  let thirdSide = 0
  for (let chosen = 0; chosen < MANIFOLD_CAPACITY; chosen++) {
    let best = chosen
    let bestScore = -Number.MAX_VALUE
    let bestSide = 0
    for (let index = chosen; index < count; index++) {
      const { onA, gap } = points[index]
      const x = onA[0] - from[0]
      const y = onA[1] - from[1]
      const z = onA[2] - from[2]
      const squared = x * x + y * y + z * z
      const side = x * across[0] + y * across[1] + z * across[2] + thirdSide
      let score = 0
      if (chosen === 0) score = gap - leastGap < SAME_GAP ? squared : -1
      else if (chosen === 1) score = Math.sqrt(squared)
      else if (chosen === 2) score = Math.abs(side)
      else score = (thirdSide > 0 ? -side : side) + OPPOSITE_WEIGHT * squared
      if (score > 0) score /= 1 + (gap - leastGap) / HALVING_GAP
      if (score <= bestScore) continue
      best = index
      bestScore = score
      bestSide = side
    }
    const point = points[best]
    points[best] = points[chosen]
    points[chosen] = point
    if (chosen === 1) {
      const { onA } = point
      across[0] = normal[1] * (onA[2] - from[2]) - normal[2] * (onA[1] - from[1])
      across[1] = normal[2] * (onA[0] - from[0]) - normal[0] * (onA[2] - from[2])
      across[2] = normal[0] * (onA[1] - from[1]) - normal[1] * (onA[0] - from[0])
    }
    if (chosen === 2) thirdSide = bestSide
    copy(from, point.onA)
  }
  patch.count = MANIFOLD_CAPACITY
}
