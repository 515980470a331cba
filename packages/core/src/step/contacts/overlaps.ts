import { IntList } from '../../base/collections/int-list.js'
import { IntSet } from '../../base/collections/int-set.js'
import { addScaled, readVector } from '../../base/math/vector.js'
import { createTouch, TOUCH_GAP, type Touch } from '../../geometry/touch.js'
import { passBounds } from '../../geometry/trees/bounds-tree.js'
import { kernel, views } from '../../kernel/space-kernel.js'
import { APART, FOUND, FOUND_BYTES, LEEWAY, OVERLAPPING } from '../../kernel/space-layout.js'
import type { BodyTable } from '../../state/bodies/body-table.js'
import type { ColliderTable } from '../../state/colliders/collider-table.js'
import { type Filter, SENSED, WATCHED } from '../../state/colliders/filter.js'
import { Impact } from '../../state/contacts/contact.js'
import { IS_IN_DOUBT, IS_NEW, IS_SENSOR, IS_SUBMITTED, type PairTable } from '../../state/contacts/pair-table.js'
import type { Paths } from '../../state/paths.js'
import type { ColliderIndex, Space } from '../../state/space.js'
import { type Sweeper, SweepHit } from '../ccd/sweeper.js'
import { Leeways } from './leeways.js'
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
  /** Each collider that is near the one being looked at, and what the kernel says of the two. */
  private readonly nearby = new IntList()
  private readonly leeways: Leeways
  /** The watchers that moved in the last look. They found their own pairs, so no leeway allows for them. */
  private readonly movedWatchers = new IntList()
  /** `Space.doubts` at the last look. */
  private doubts = 0

  constructor(
    private readonly parts: OverlapsParts,
    capacity: number,
  ) {
    this.moved = new IntSet(capacity)
    this.leeways = new Leeways(parts.bodies)
  }

  /** After each slice. In the first of a tick, it also looks at what the game has changed. */
  find(isFirstSlice: boolean): void {
    const { bodies, colliders, space } = this.parts
    const { moved, leeways, movedWatchers } = this
    leeways.beginLook()
    if (space.refresh(space.watchers).tree.isEmpty) return
    if (isFirstSlice) this.addChanged()
    for (let i = 0; i < bodies.steppedInSlice.count; i++) this.addMoved(bodies.steppedInSlice.items[i])
    if (this.doubts !== space.doubts || this.hasWatcherStopped()) leeways.forgetAll()
    this.doubts = space.doubts
    movedWatchers.clear()
    for (let i = 0; i < moved.count; i++) {
      const collider = moved.items[i]
      const staysAlike = leeways.renew(collider, colliders.body[collider]) && !this.isFast(collider)
      if (!staysAlike || (leeways.overlapsAny(collider) && !this.seeAgain(collider))) this.lookAround(collider)
    }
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

  /** Call while `moved` is empty. */
  private addChanged(): void {
    const { bodies, colliders } = this.parts
    const { moved } = this
    for (let i = 0; i < bodies.changedByGame.count; i++) this.addMoved(bodies.changedByGame.items[i])
    for (let i = 0; i < colliders.changed.count; i++) {
      if (colliders.body[colliders.changed.items[i]] !== 0) moved.add(colliders.changed.items[i])
    }
    for (let i = 0; i < moved.count; i++) this.leeways.forget(moved.items[i])
  }

  private hasWatcherStopped(): boolean {
    const { items, count } = this.movedWatchers
    for (let i = 0; i < count; i++) if (!this.moved.has(items[i])) return true
    return false
  }

  /** Sees the overlaps with still sensors that a collider had in the last slice. Returns false if they are in doubt. */
  private seeAgain(collider: number): boolean {
    const { pairs, recorder } = this.parts
    for (let end = pairs.firstEnd[collider]; end !== 0; end = pairs.nextEnd(end)) {
      const pair = end >> 1
      if (!pairs.hasFlag(pair, IS_SENSOR) || this.moved.has(pairs.colliderAt(end ^ 1))) continue
      if (pairs.hasFlag(pair, IS_SUBMITTED)) return false
      recorder.seeAgain(pair)
    }
    return true
  }

  private addMoved(body: number): void {
    const { bodies, space } = this.parts
    if (!bodies.simulated[body]) return
    if (space.soleCollider[body] !== 0) {
      this.moved.add(space.soleCollider[body])
      return
    }
    const members = bodies.get(body).colliders
    for (let i = 0; i < members.length; i++) this.moved.add(members[i])
  }

  private isWatcher(collider: number): boolean {
    return this.parts.space.watchers.wants(collider, this.parts.colliders.body[collider])
  }

  private isFast(collider: number): boolean {
    return this.parts.paths.peek(this.parts.colliders.body[collider])?.isFast === true
  }

  /** Fills `nearby`, without those that are apart and too slow to have crossed. It looks `leeways.metres` further. */
  private findNearby(collider: number, index: ColliderIndex): void {
    const { space } = this.parts
    const { nearby, leeways } = this
    const { tree } = space.refresh(index)
    const bounds = space.update(collider)
    for (let axis = 0; axis < 3; axis++) {
      bounds[axis] -= leeways.metres
      bounds[axis + 3] += leeways.metres
    }
    passBounds(bounds)
    views().doubles[LEEWAY >> 3] = leeways.metres
    const count = kernel.findOverlaps(tree.address, space.inKernel.table, collider)
    const { ints, doubles } = views()
    leeways.metres = doubles[LEEWAY >> 3]
    nearby.clear()
    for (let i = 0, at = ints[FOUND >> 2] >> 2; i < count; i++, at += FOUND_BYTES >> 2) {
      if (ints[at + 1] === APART && !this.isFast(collider) && !this.isFast(ints[at])) continue
      nearby.push(ints[at])
      nearby.push(ints[at + 1])
    }
  }

  private lookAround(collider: number): void {
    const { colliders, space, filter } = this.parts
    const { nearby, moved, leeways } = this
    const body = colliders.body[collider]
    const isWatcher = this.isWatcher(collider)
    const hasLeeway = !isWatcher && !this.isFast(collider)
    if (isWatcher) this.movedWatchers.push(collider)
    if (hasLeeway) leeways.aim(body)
    else leeways.metres = 0
    this.findNearby(collider, isWatcher ? space.everything : space.watchers)
    for (let i = 0; i < nearby.count; i += 2) {
      const other = nearby.items[i]
      const isLeftToOther = moved.has(other) && (!isWatcher || (other < collider && this.isWatcher(other)))
      if (isLeftToOther) continue
      const meeting = filter.meeting(collider, other)
      // A solid pair is measured anew in each slice.
      if (meeting === WATCHED) leeways.metres = 0
      if (meeting === SENSED || meeting === WATCHED) {
        this.test(Math.min(collider, other), Math.max(collider, other), meeting === WATCHED, nearby.items[i + 1])
      }
    }
    if (leeways.metres > 0) leeways.set(collider, body, nearby.count > 0)
    else leeways.forget(collider)
  }

  private test(a: number, b: number, isSolid: boolean, verdict: number): void {
    const { pairs, space, recorder } = this.parts
    const pair = pairs.find(a, b)
    if (pair !== 0 && !isSolid) {
      if (verdict === OVERLAPPING || space.overlap(a, b)) recorder.see(pair)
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
    const { paths, sweeper } = this.parts
    return (this.isFast(a) || this.isFast(b)) && sweeper.sweep(a, b, 0, paths.seconds, undefined, hit)
  }

  private measure(a: number, b: number, found: Touch): void {
    addScaled(impact.point, found.point, found.normal, found.distance / 2)
    readVector(impact.normal, found.normal)
    impact.gap = found.distance
    this.parts.strikes.measureApproach(a, b, impact)
  }
}
