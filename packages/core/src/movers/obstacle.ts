import { closestPoints } from '../geometry/closest.js'
import { Placed } from '../geometry/placed.js'
import type { Touch } from '../geometry/touch.js'
import type { Vec3 } from '../math/types.js'
import { addScaled, cross, dot, readVector, scale, subtract, vec3 } from '../math/vector.js'

/** Metres. A cast hits only what it would sink into by more than this, which lets a mover slide over seams. */
const GRAZE = 5e-5
/** Metres. A cast aims a little deeper than that, so that it gets there in a few steps. */
const AIMED_DEPTH = 1.25 * GRAZE
/** Metres. A mover that overlaps something may go on along it, if that takes it no deeper than this. */
const ROUNDING = 1e-7
const MAX_STEPS = 32
/** The cosine above which a normal is that of a face. */
const FACE_NORMAL = 1 - 1e-6

const side = vec3()
const nearest = vec3()
const corner = vec3()
const edge = vec3()
const arm = vec3()
const start = vec3()

/** Whether a mover that is `gap` from a plane stays out of all behind it, if it comes `approach` metres nearer. */
function staysClear(gap: number, approach: number): boolean {
  return approach <= ROUNDING || gap - approach >= -GRAZE
}

/** One convex part or one triangle of a collider, placed in the world. */
export class Obstacle {
  readonly shape = new Placed()
  readonly bounds = new Float64Array(6)
  collider = 0
  /** The gap to the plane of a triangle, after `measurePlane`. */
  private planeGap = 0.5

  /** Finds the nearest points, unless they are further apart than `range`. A triangle counts from both sides. */
  measure(mover: Placed, range: number, out: Touch): boolean {
    if (this.shape.core !== 'triangle') return closestPoints(mover, this.shape, range, out)
    this.measurePlane(mover)
    if (this.planeGap > range) return false
    if (this.planeGap <= -mover.rounding || !this.isOverFace()) return closestPoints(mover, this.shape, range, out)
    out.distance = this.planeGap
    readVector(out.normal, side)
    addScaled(out.point, addScaled(out.point, nearest, side, -this.planeGap - mover.rounding), this.shape.position, 1)
    return true
  }

  /** Where a mover that goes along a unit `direction` first touches it. The mover is left where it was. */
  cast(mover: Placed, direction: Vec3, maxDistance: number, out: Touch): boolean {
    if (this.shape.core === 'triangle') {
      this.measurePlane(mover)
      if (this.planeGap >= -GRAZE && staysClear(this.planeGap, -dot(side, direction) * maxDistance)) return false
    }
    readVector(start, mover.position)
    const isHit = this.advance(mover, direction, maxDistance, out)
    readVector(mover.position, start)
    return isHit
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
    return this.shape.core === 'triangle' && dot(normal, this.shape.triangleNormal) < FACE_NORMAL - 1
  }

  /** Newton's method on the distance, which is convex along the way, so no step overshoots. */
  private advance(mover: Placed, direction: Vec3, maxDistance: number, out: Touch): boolean {
    let travel = 0
    for (let step = 0; this.measure(mover, maxDistance - travel, out); step++) {
      const gap = out.distance
      const closing = -dot(out.normal, direction)
      if (gap < -GRAZE && step > 0) {
        out.distance = closing > 0 ? Math.max(travel + gap / closing, 0) : travel
        return true
      }
      if (staysClear(gap, closing * (maxDistance - travel))) return false
      if (gap < -GRAZE || step === MAX_STEPS) {
        out.distance = travel
        return true
      }
      travel = Math.min(travel + (gap + AIMED_DEPTH) / closing, maxDistance)
      addScaled(mover.position, start, direction, travel)
    }
    return false
  }

  /** Sets `side` to the triangle's normal toward the mover, and `nearest` to the mover's core, from the triangle. */
  private measurePlane(mover: Placed): void {
    const { position, triangleNormal } = this.shape
    subtract(arm, mover.position, position)
    scale(side, triangleNormal, dot(arm, triangleNormal) < 0 ? -1 : 1)
    addScaled(nearest, arm, mover.coreSupport(scale(edge, side, -1), corner), 1)
    this.planeGap = dot(nearest, side) - mover.rounding
  }

  private isOverFace(): boolean {
    const { corners, triangleNormal } = this.shape
    for (let at = 0; at < 9; at += 3) {
      readVector(corner, corners, at)
      subtract(edge, readVector(edge, corners, at === 6 ? 0 : at + 3), corner)
      if (dot(cross(arm, edge, subtract(arm, nearest, corner)), triangleNormal) < 0) return false
    }
    return true
  }
}
