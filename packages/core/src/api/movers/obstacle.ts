import { ANY_DOUBLE } from '../../base/math/double.js'
import type { Vec3 } from '../../base/math/types.js'
import { dot, readVector, vec3 } from '../../base/math/vector.js'
import { Advancement } from '../../geometry/casts/advancement.js'
import { closestPoints } from '../../geometry/distance/closest.js'
import { TriangleGap } from '../../geometry/distance/triangle-gap.js'
import { Placed } from '../../geometry/placed.js'
import type { Touch } from '../../geometry/touch.js'

/** Metres. A cast hits only what it would sink into by more than this, which lets a mover slide over seams. */
const GRAZE = 5e-5
/** Metres. A cast aims a little deeper than that, so that it gets there in a few steps. */
const AIMED_DEPTH = 1.25 * GRAZE
/** Metres. A mover that overlaps something may go on along it, if that takes it no deeper than this. */
const ROUNDING = 1e-7
const MAX_STEPS = 32
/** The cosine above which a normal is that of a face. */
const FACE_NORMAL = 1 - 1e-6
/** Metres. An axis nearer than this to a triangle's plane may cross the triangle. */
const CROSSING = 1e-6

const gap = new TriangleGap()
const edge = vec3()
const arm = vec3()
const start = vec3()

/** The arguments of `measure` and `cast`. They are fields, because V8 allocates for a fraction that is passed. */
export class ObstacleQuery {
  readonly mover = new Placed()
  /** Of a cast; unit length. */
  readonly direction = vec3()
  /** Metres: how far to look, or to cast. */
  reach = ANY_DOUBLE
}

/** One convex part or one triangle of a collider, placed in the world. */
export class Obstacle {
  readonly shape = new Placed()
  readonly bounds = new Float64Array(6)
  collider = 0
  /** It is a triangle with no back. */
  isTwoSided = false
  /** Its collider stops only what comes from `solidSide`. `isPassed` then says whether the mover is on its way through. */
  isOneWay = false
  readonly solidSide = vec3()
  isPassed = false

  /** Finds the nearest points, unless they are out of reach. A triangle counts from both sides. */
  measure(query: ObstacleQuery, out: Touch): boolean {
    const { mover } = query
    const hasPlane = this.measurePlane(mover)
    if (hasPlane && gap.planeGap > query.reach) return false
    this.findNearest(mover, hasPlane, out)
    return out.distance <= query.reach
  }

  /** Where the mover first touches it. The mover is left where it was. */
  cast(query: ObstacleQuery, out: Touch): boolean {
    const { mover, direction, reach } = query
    const hasPlane = this.measurePlane(mover)
    if (hasPlane && gap.planeGap + Math.min(dot(gap.side, direction), 0) * reach >= -GRAZE) return false
    this.findNearest(mover, hasPlane, out)
    return moverCast.cast(query, this, out)
  }

  isEdge(normal: Vec3): boolean {
    const { core, axes, geometry, triangleNormal } = this.shape
    if (core === 'triangle') return Math.abs(dot(normal, triangleNormal)) < FACE_NORMAL
    if (core === 'point' || core === 'segment') return false
    this.shape.turnBack(arm, normal)
    if (core === 'box') return Math.max(Math.abs(arm[0]), Math.abs(arm[1]), Math.abs(arm[2])) < FACE_NORMAL
    if (geometry.type !== 'hull') {
      const along = dot(normal, axes[1]) ** 2
      return Math.max(along, 1 - along) < FACE_NORMAL ** 2
    }
    for (let at = 0; at < geometry.planes.length; at += 4) {
      if (dot(arm, readVector(edge, geometry.planes, at)) >= FACE_NORMAL) return false
    }
    return true
  }

  isBehind(normal: Vec3): boolean {
    const { core, triangleNormal } = this.shape
    return core === 'triangle' && !this.isTwoSided && dot(normal, triangleNormal) < FACE_NORMAL - 1
  }

  /** Measures the gap to its plane and returns true, if it is a triangle and the mover is a capsule or a sphere. */
  measurePlane(mover: Placed): boolean {
    if (this.shape.core !== 'triangle' || mover.rounding === 0) return false
    gap.measurePlane(mover, this.shape)
    return true
  }

  /** `hasPlane` is what `measurePlane` has just returned. */
  findNearest(mover: Placed, hasPlane: boolean, out: Touch): void {
    if (hasPlane && gap.axisGap > CROSSING) gap.measure(mover, this.shape, out)
    else closestPoints(mover, this.shape, Number.POSITIVE_INFINITY, out)
  }
}

/** Casts a mover at one obstacle. A mover that starts in an overlap hits only if the cast leads deeper. */
class MoverCast extends Advancement<ObstacleQuery, Obstacle> {
  /** `out` must hold the nearest points at the start. */
  cast(query: ObstacleQuery, obstacle: Obstacle, out: Touch): boolean {
    readVector(start, query.mover.position)
    this.time = 0
    this.limit = query.reach
    const isHit = this.run(query, obstacle, out)
    readVector(query.mover.position, start)
    if (!isHit) return false
    if (this.gap < -GRAZE && this.closing > 0) this.backToSurface()
    out.distance = this.time
    return true
  }

  protected measure({ mover, direction }: ObstacleQuery, obstacle: Obstacle, out: Touch): void {
    if (this.steps > 0) {
      this.time = Math.min(this.time, this.limit)
      for (let axis = 0; axis < 3; axis++) mover.position[axis] = start[axis] + direction[axis] * this.time
      obstacle.findNearest(mover, obstacle.measurePlane(mover), out)
    }
    const { normal } = out
    this.gap = out.distance
    this.closing = -(normal[0] * direction[0] + normal[1] * direction[1] + normal[2] * direction[2])
  }

  protected touches(): boolean {
    return this.gap < -GRAZE && (this.steps > 0 || !this.staysClear())
  }

  protected staysClear(): boolean {
    const approach = this.closing * (this.limit - this.time)
    return approach <= ROUNDING || this.gap - approach >= -GRAZE
  }

  protected override hitsWhenOutOfSteps(): boolean {
    return !this.staysClear()
  }
}

const moverCast = new MoverCast(MAX_STEPS, AIMED_DEPTH)
