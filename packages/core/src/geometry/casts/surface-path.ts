import { IntList } from '../../base/collections/int-list.js'
import { ANY_DOUBLE } from '../../base/math/double.js'
import { addScaled, scale, vec3 } from '../../base/math/vector.js'
import type { Placed } from '../placed.js'
import { collectLocal } from '../surface-query.js'

/** The first stretch of a path is this many times as long as the box, or as a heightfield's cell. */
const FIRST_STRETCH = 8

const from = vec3()
const by = vec3()

/** Hands out the triangles along a cast in ever longer stretches, so that a near hit spares the rest of the way. */
export class SurfacePath {
  // The box that is cast, in the surface's own space.
  readonly origin = vec3()
  readonly direction = vec3()
  readonly halfSize = vec3()
  readonly triangles = new IntList()
  private reached = ANY_DOUBLE
  private end = ANY_DOUBLE
  private stretch = ANY_DOUBLE

  /** Keeps the part of the path that is within the surface's bounds. */
  begin({ geometry }: Placed): void {
    const { origin, direction, halfSize } = this
    this.reached = 0
    this.end = Infinity
    for (let axis = 0; axis < 3; axis++) {
      const low = geometry.bounds[axis] - halfSize[axis] - origin[axis]
      const high = geometry.bounds[axis + 3] + halfSize[axis] - origin[axis]
      if (direction[axis] !== 0) {
        this.reached = Math.max(this.reached, Math.min(low / direction[axis], high / direction[axis]))
        this.end = Math.min(this.end, Math.max(low / direction[axis], high / direction[axis]))
      } else if (low > 0 || high < 0) {
        this.end = -1
      }
    }
    const cell = geometry.type === 'heightfield' ? geometry.scale[0] : geometry.outerRadius / FIRST_STRETCH ** 2
    this.stretch = FIRST_STRETCH * Math.max(halfSize[0], halfSize[1], halfSize[2], cell)
  }

  /** Fills `triangles` for the next stretch that begins within `limit`, if there is one. */
  advance(surface: Placed, limit: number): boolean {
    const left = Math.min(this.end, limit) - this.reached
    if (!(left >= 0)) return false
    const isLast = !(left > this.stretch && left < Infinity)
    addScaled(from, this.origin, this.direction, this.reached)
    this.triangles.clear()
    collectLocal(surface, from, scale(by, this.direction, Math.min(left, this.stretch)), this.halfSize, this.triangles)
    this.reached = isLast ? Infinity : this.reached + this.stretch
    this.stretch *= 2
    return true
  }
}
