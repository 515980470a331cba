import { ANY_DOUBLE } from '../../base/math/double.js'
import { add, addScaled, dot, readVector, scale, vec3 } from '../../base/math/vector.js'
import { Placed } from '../placed.js'
import type { Touch } from '../touch.js'
import { findWayOut } from './epa.js'
import { Difference } from './gjk.js'
import { hasClosedForm, pointDistance } from './point-distance.js'

/** Metres. How far overlapping cores are parted to find where they touch. */
const PARTING = 1e-6
/** Metres. Shapes that touch exactly overlap, whichever way rounding falls. */
const ROUNDING = 1e-9

const local = vec3()

/** Two convex shapes, of which A can be tried at other places without being changed. */
export class ConvexPair extends Difference {
  /** The signed distance between the surfaces along `normal`, after `measure`. */
  distance = ANY_DOUBLE
  private isOverlapping = false

  /** Sets `distance` and `normal`. Beyond `far` the search stops early, and `distance` is only a lower bound. */
  measure(far: number, scratch: Touch): void {
    const { a, b } = this
    if (this.isSphereAnd(a, b) || this.isSphereAnd(b, a)) {
      this.measureSphere(scratch)
      return
    }
    const rounding = a.rounding + b.rounding
    this.isOverlapping = !this.separate(0, Math.max(0, far + rounding))
    if (this.isOverlapping) findWayOut(this)
    this.distance = this.gap - rounding
  }

  /** Fills in `out`, the scratch of a `measure` that came out within `far`. Call `set` before measuring again. */
  describe(out: Touch): void {
    const { a, b } = this
    out.distance = this.distance
    readVector(out.normal, this.normal)
    if (!this.isSphereAnd(a, b) && !this.isSphereAnd(b, a)) {
      if (this.isOverlapping) {
        addScaled(this.offset, this.offset, this.normal, PARTING - this.gap)
        this.separate(0, Infinity)
      }
      addScaled(out.point, this.simplex.witness(out.point), out.normal, b.rounding)
    }
    add(out.point, out.point, b.position)
  }

  overlaps(scratch: Touch): boolean {
    const { a, b } = this
    if (this.isSphereAnd(a, b) || this.isSphereAnd(b, a)) {
      this.measureSphere(scratch)
      return this.distance <= ROUNDING
    }
    const reach = a.rounding + b.rounding + ROUNDING
    return !this.separate(reach, reach) || this.gap <= reach
  }

  /** Whether the spheres around the two are within `distance`. */
  mayBeWithin(distance: number): boolean {
    const reach = this.a.geometry.outerRadius + this.b.geometry.outerRadius + Math.max(0, distance) + ROUNDING
    return dot(this.offset, this.offset) <= reach * reach
  }

  private isSphereAnd(sphere: Placed, other: Placed): boolean {
    return sphere.core === 'point' && hasClosedForm(other)
  }

  /** Leaves the point on B, from B's position, in `out`. */
  private measureSphere(out: Touch): void {
    const { a, b, normal } = this
    if (a.core === 'point') {
      pointDistance(b.turnBack(local, this.offset), b, out)
      this.distance = out.distance - a.rounding
      b.turn(normal, out.normal)
      b.turn(out.point, out.point)
    } else {
      pointDistance(a.turnBack(local, scale(local, this.offset, -1)), a, out)
      this.distance = out.distance - b.rounding
      scale(normal, a.turn(normal, out.normal), -1)
      scale(out.point, normal, b.rounding)
    }
  }
}

/** Scratch that every search shares. No search may start another while it uses this. */
export const pair = new ConvexPair(new Placed())
