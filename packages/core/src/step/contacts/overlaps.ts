import { IntList } from '../../base/collections/int-list.js'
import { IntSet } from '../../base/collections/int-set.js'
import { addScaled, readVector } from '../../base/math/vector.js'
import { createTouch, TOUCH_GAP, type Touch } from '../../geometry/touch.js'
import type { BodyTable } from '../../state/bodies/body-table.js'
import type { ColliderTable } from '../../state/colliders/collider-table.js'
import { type Filter, SENSED, WATCHED } from '../../state/colliders/filter.js'
import { Impact } from '../../state/contacts/contact.js'
import { IS_IN_DOUBT, IS_NEW, type PairTable } from '../../state/contacts/pair-table.js'
import type { Paths } from '../../state/paths.js'
import type { Space } from '../../state/space.js'
import { type Sweeper, SweepHit } from '../ccd/sweeper.js'
import type { ContactRecorder } from './recorder.js'
import type { Strikes } from './strikes.js'

const touch = createTouch()
const impact = new Impact()
const hit = new SweepHit()

export interface OverlapsParts {
  bodies: BodyTable
  colliders: ColliderTable
  pairs: PairTable
  recorder: ContactRecorder
  strikes: Strikes
  filter: Filter
  space: Space
  paths: Paths
  sweeper: Sweeper
}

/** Finds the contacts that no engine solves: those of sensors, and those that kinematic bodies ask for. */
export class Overlaps {
  /** The colliders that have moved or changed since the last look. */
  private readonly moved: IntSet
  private readonly nearby = new IntList()

  constructor(
    private readonly parts: OverlapsParts,
    capacity: number,
  ) {
    this.moved = new IntSet(capacity)
  }

  /** After each slice. In the first of a tick, it also looks at what the game has changed. */
  find(isFirstSlice: boolean): void {
    const { bodies, colliders, space } = this.parts
    const { moved } = this
    if (space.refresh(space.watchers).tree.isEmpty) return
    for (let i = 0; i < bodies.steppedInSlice.count; i++) this.addMoved(bodies.steppedInSlice.items[i])
    if (isFirstSlice) {
      for (let i = 0; i < bodies.changedByGame.count; i++) this.addMoved(bodies.changedByGame.items[i])
      for (let i = 0; i < colliders.changed.count; i++) {
        if (colliders.body[colliders.changed.items[i]] !== 0) moved.add(colliders.changed.items[i])
      }
    }
    for (let i = 0; i < moved.count; i++) this.lookAround(moved.items[i])
    moved.clear()
  }

  /** Brings the point and the normal of a sensor's pair up to date. That is costly, so it is done only for listeners. */
  describe(pair: number): void {
    const { pairs, space, recorder } = this.parts
    const a = pairs.colliderAt(2 * pair)
    const b = pairs.colliderAt(2 * pair + 1)
    if (pairs.hasFlag(pair, IS_NEW) || !space.nearest(a, b, TOUCH_GAP, touch)) return
    this.measure(a, b, touch)
    recorder.describe(pair, impact)
  }

  private addMoved(body: number): void {
    if (!this.parts.bodies.simulated[body]) return
    const members = this.parts.bodies.get(body).colliders
    for (let i = 0; i < members.length; i++) this.moved.add(members[i])
  }

  private isWatcher(collider: number): boolean {
    return this.parts.space.watchers.wants(collider, this.parts.colliders.body[collider])
  }

  private lookAround(collider: number): void {
    const { space, filter } = this.parts
    const { nearby, moved } = this
    const isWatcher = this.isWatcher(collider)
    space.findNear(collider, isWatcher ? space.everything : space.watchers, nearby)
    for (let i = 0; i < nearby.count; i++) {
      const other = nearby.items[i]
      const isLeftToOther = moved.has(other) && (!isWatcher || (other < collider && this.isWatcher(other)))
      if (isLeftToOther) continue
      const meeting = filter.meeting(collider, other)
      if (meeting === SENSED || meeting === WATCHED) {
        this.test(Math.min(collider, other), Math.max(collider, other), meeting === WATCHED)
      }
    }
  }

  private test(a: number, b: number, isSolid: boolean): void {
    const { pairs, space, recorder } = this.parts
    const pair = pairs.find(a, b)
    if (pair !== 0 && !isSolid) {
      if (space.overlap(a, b)) recorder.see(pair)
      return
    }
    const touches = space.nearest(a, b, isSolid ? TOUCH_GAP : 0, touch)
    // The first touch says more than the end of a fast move, which may be deep inside or out on the far side.
    const isSwept = pair === 0 && this.sweep(a, b)
    if (!touches && !isSwept) return
    this.measure(a, b, isSwept ? hit.touch : touch)
    if (isSolid) this.parts.strikes.measureImpulse(a, b, impact)
    pairs.setFlag(recorder.submit(a, b, impact), IS_IN_DOUBT, !touches)
  }

  private sweep(a: number, b: number): boolean {
    const { paths, colliders, sweeper } = this.parts
    if (!paths.peek(colliders.body[a])?.isFast && !paths.peek(colliders.body[b])?.isFast) return false
    return sweeper.sweep(a, b, 0, paths.seconds, undefined, hit)
  }

  private measure(a: number, b: number, found: Touch): void {
    addScaled(impact.point, found.point, found.normal, found.distance / 2)
    readVector(impact.normal, found.normal)
    impact.gap = found.distance
    this.parts.strikes.measureApproach(a, b, impact)
  }
}
