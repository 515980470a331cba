// Rules out a triangle that a part only reaches past, for a small share of what Bullet's search would cost.

import { CONTACT_RANGE, vec3 } from '@bitphys/core/backend'
import type { WorldPart } from '../body.js'
import { pointToLocal } from '../pose.js'
import type { Face } from './support.js'

/** Metres. The search works in single precision, so it is left to decide what is nearly in range. */
const OUT_OF_RANGE = CONTACT_RANGE + 0.001
/** Metres, squared. An edge that looks shorter than this along an axis of the part gives only rounding errors. */
const LEAST_LENGTH_SQUARED = 1e-12

/** In the part's frame, from the middle of its bounds. */
const corners = [vec3(), vec3(), vec3()]
const half = vec3()

/**
 * Whether an axis of the part, or one square to that and an edge, puts the triangle out of range. A capsule counts as its
 * line and radius, and any other part as its bounds.
 */
export function isOutOfRange(floats: Float32Array, { at, type, bounds }: WorldPart, triangle: Face): boolean {
  const radius = type === 'capsule' ? bounds[3] : 0
  const range = radius + OUT_OF_RANGE
  const a = pointToLocal(corners[0], floats, at, triangle.corners[0])
  const b = pointToLocal(corners[1], floats, at, triangle.corners[1])
  const c = pointToLocal(corners[2], floats, at, triangle.corners[2])
  for (let axis = 0; axis < 3; axis++) {
    const middle = (bounds[axis] + bounds[axis + 3]) / 2
    a[axis] -= middle
    b[axis] -= middle
    c[axis] -= middle
    half[axis] = bounds[axis + 3] - middle - radius
    const reach = half[axis] + range
    if (a[axis] > reach && b[axis] > reach && c[axis] > reach) return true
    if (a[axis] < -reach && b[axis] < -reach && c[axis] < -reach) return true
  }
  for (let edge = 0; edge < 3; edge++) {
    const from = corners[edge]
    const to = corners[edge === 2 ? 0 : edge + 1]
    const opposite = corners[edge === 0 ? 2 : edge - 1]
    for (let u = 0; u < 3; u++) {
      const v = u === 2 ? 0 : u + 1
      const alongU = to[v] - from[v]
      const alongV = from[u] - to[u]
      const squared = alongU * alongU + alongV * alongV
      if (squared < LEAST_LENGTH_SQUARED) continue
      const ofEdge = alongU * from[u] + alongV * from[v]
      const ofOpposite = alongU * opposite[u] + alongV * opposite[v]
      // How far the nearer of the two is from the middle, or below zero if they lie on either side of it.
      const nearest = (Math.abs(ofEdge + ofOpposite) - Math.abs(ofEdge - ofOpposite)) / 2
      const gap = nearest - Math.abs(alongU) * half[u] - Math.abs(alongV) * half[v]
      if (gap > 0 && gap * gap > range * range * squared) return true
    }
  }
  return false
}
