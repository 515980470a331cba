import { DEFAULT_SOLVER_ITERATIONS } from '@bitphys/core/backend'
import type { Body, WorldPart } from '../body.js'
import type { Heap } from '../heap.js'
import * as layout from '../layout.js'
import type { Manifolds } from '../manifolds.js'
import * as records from '../records.js'
import { TreadEnds } from './tread-ends.js'

const { VECTOR_WORDS } = layout
const { BODY_ANGULAR, BODY_BASIS, BODY_LINEAR, MANIFOLD_COUNT, MANIFOLD_NORMAL, MANIFOLD_POINTS, POINT_GAP } = records

/** Just above the default count, which gives each point a second row of friction. */
const ROLLING_EFFORT = DEFAULT_SOLVER_ITERATIONS + 1
const LANDING_EFFORT = 60
/** rad/s. A part is a wheel if it spins faster than this about its axis, and that is this share of all its spin, squared. */
const MIN_WHEEL_SPIN = 4
const MIN_AXIAL_SHARE = 0.99
/** It is landing while it closes faster than these m/s, or lies deeper than these metres. */
const LANDING_SPEED = 0.05
const LANDING_DEPTH = 0.0015

/**
 * Gives more effort to wheels that roll on their tread. Its two ends are close together, so the usual iterations leave a
 * wheel tilted or turned a little. Its spin then keeps it so, and it rolls off its line.
 */
export class Wheels {
  /** The bodies whose effort is raised, and what each had before. */
  private readonly raised: Body[] = []
  private readonly efforts: number[] = []
  private count = 0
  private readonly treadEnds: TreadEnds

  constructor(private readonly heap: Heap) {
    this.treadEnds = new TreadEnds(heap)
  }

  /** Also sets `isOnTread`, and puts the weight on the ends of each tread. */
  raiseEfforts(manifolds: Manifolds): void {
    for (let index = 0; index < manifolds.count; index++) {
      const a = manifolds.partsA[index]
      const b = manifolds.partsB[index]
      const wheel = this.isWheel(a) ? a.body : this.isWheel(b) ? b.body : undefined
      if (wheel && b.isSurface) this.treadEnds.add(manifolds, index)
      if (!wheel || this.heap.ints[manifolds.ats[index] + MANIFOLD_COUNT] < 2) continue
      const effort = this.isLanding(manifolds.ats[index], a.body, b.body) ? LANDING_EFFORT : ROLLING_EFFORT
      this.raised[this.count] = wheel
      this.efforts[this.count++] = wheel.effort
      wheel.effort = Math.max(wheel.effort, effort)
      wheel.isOnTread = true
    }
    this.treadEnds.unloadMiddles(manifolds)
  }

  restoreEfforts(): void {
    for (; this.count > 0; this.count--) this.raised[this.count - 1].effort = this.efforts[this.count - 1]
  }

  private isWheel({ type, at, body }: WorldPart): boolean {
    if ((type !== 'cylinder' && type !== 'capsule') || body.motion !== 'dynamic') return false
    const { floats } = this.heap
    let axial = 0
    let squared = 0
    for (let axis = 0; axis < 3; axis++) {
      const spin = floats[body.at + BODY_ANGULAR + axis]
      axial += spin * floats[at + BODY_BASIS + axis * VECTOR_WORDS + 1]
      squared += spin * spin
    }
    return Math.abs(axial) > MIN_WHEEL_SPIN && axial * axial > MIN_AXIAL_SHARE * squared
  }

  private isLanding(at: number, a: Body, b: Body): boolean {
    const { floats } = this.heap
    let closing = 0
    for (let axis = 0; axis < 3; axis++) {
      closing +=
        (floats[b.at + BODY_LINEAR + axis] - floats[a.at + BODY_LINEAR + axis]) * floats[at + MANIFOLD_NORMAL + axis]
    }
    return closing > LANDING_SPEED || floats[at + MANIFOLD_POINTS + POINT_GAP] < -LANDING_DEPTH
  }
}
