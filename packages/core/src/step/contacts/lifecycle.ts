import { CONTACT_RANGE } from '../../backend/engine.js'
import type { Clock } from '../../base/clock.js'
import { IntList } from '../../base/collections/int-list.js'
import { shiftPoints } from '../../base/math/shift.js'
import type { Vec3 } from '../../base/math/types.js'
import type { StateStore } from '../../base/store/state-store.js'
import { createTouch } from '../../geometry/touch.js'
import type { BodyTable } from '../../state/bodies/body-table.js'
import type { ColliderTable } from '../../state/colliders/collider-table.js'
import { type Filter, NEVER } from '../../state/colliders/filter.js'
import type { Entities } from '../../state/components/entities.js'
import { IMPACT_SIZE, IMPULSE, POINT } from '../../state/contacts/contact.js'
import { AWAKE, BEGAN, ENDED, EVENT_BODY, EVENT_LAYER, EventLog, OF_SENSOR } from '../../state/contacts/event-log.js'
import type { ContactListeners, Listener } from '../../state/contacts/listeners.js'
import {
  BODY,
  IS_CHANGED,
  IS_IN_DOUBT,
  IS_NEW,
  IS_RESUMED,
  IS_SENSOR,
  IS_SUBMITTED,
  LAYER,
  PAIR_FLOATS,
  PAIR_INTS,
  type PairTable,
  SEEN_ROUND,
  SEEN_SLICE,
} from '../../state/contacts/pair-table.js'
import type { Space } from '../../state/space.js'
import type { Overlaps } from './overlaps.js'
import type { ContactRecorder } from './recorder.js'

/** Metres. Engines lose a contact for a step now and then, so a solid pair ends only once it is this far apart. */
export const PARTING_GAP = CONTACT_RANGE / 2

const touch = createTouch()

export interface ContactLifecycleParts {
  entities: Entities
  bodies: BodyTable
  colliders: ColliderTable
  pairs: PairTable
  recorder: ContactRecorder
  overlaps: Overlaps
  listeners: ContactListeners
  filter: Filter
  space: Space
  clock: Clock
}

/** Decides when a pair has ended, and logs what listeners must hear. */
export class ContactLifecycle {
  /** Rounds take turns with these, so that callbacks can end pairs while they are told of the round before. */
  private readonly logs: readonly EventLog[]
  /** As `ContactListeners.hasAny`, for those that are late in this round. */
  private readonly hasLate: Uint8Array
  private readonly unsettled = new IntList()

  constructor(
    store: StateStore,
    private readonly parts: ContactLifecycleParts,
  ) {
    this.logs = [0, 1].map(() => new EventLog(store, parts.pairs, parts.entities.generation))
    this.hasLate = new Uint8Array(parts.entities.capacity)
    parts.colliders.layers.onRenumber((renumber) => {
      for (const table of [parts.pairs, ...this.logs]) table.renumberLayers(renumber)
    })
  }

  shift(offset: Vec3): void {
    for (const { rows } of this.logs) shiftPoints(rows.floats, IMPACT_SIZE, POINT, rows.count, offset)
  }

  /** The events of the round that was concluded last. */
  get events(): EventLog {
    return this.logs[(this.parts.recorder.round.value + 1) & 1]
  }

  /** What the next round of callbacks will tell. */
  private get log(): EventLog {
    return this.logs[this.parts.recorder.round.value & 1]
  }

  /** Ends the pairs of an entity that is being removed. */
  endAllOf(collider: number): void {
    const { pairs } = this.parts
    while (pairs.firstEnd[collider] !== 0) this.endAndWake(pairs.firstEnd[collider] >> 1)
  }

  /** Before a step: ends the pairs that the game's changes rule out, and marks the others of changed bodies to be checked. */
  review(): void {
    const { bodies, colliders } = this.parts
    for (let i = 0; i < colliders.changed.count; i++) this.reviewAllOf(colliders.changed.items[i])
    for (let i = 0; i < bodies.changedByGame.count; i++) {
      const body = bodies.changedByGame.items[i]
      if (bodies.simulated[body]) for (const collider of bodies.get(body).colliders) this.reviewAllOf(collider)
    }
  }

  /** After the last slice: settles every pair that may have changed, and completes the `events` of this round. */
  conclude(): void {
    const { bodies, listeners, recorder } = this.parts
    for (let i = 0; i < bodies.wokeThisTick.count; i++) this.activateAllOf(bodies.wokeThisTick.items[i])
    const { late } = listeners
    if (late.size > 0) for (const listener of late.keys()) this.catchUpListener(listener)
    const unsettled = this.findUnsettled()
    for (let i = 0; i < unsettled.count; i++) this.settle(unsettled.items[i])
    if (late.size > 0) for (const { entity } of late.keys()) this.hasLate[entity] = 0
    late.clear()
    this.log.sort()
    recorder.round.value++
    this.log.order.clear()
  }

  /** The active pairs, less those that touch as they did and that no listener wants to hear of again. */
  private findUnsettled(): IntList {
    const { pairs, bodies, colliders, listeners, recorder, clock } = this.parts
    const { unsettled } = this
    const { ints } = pairs.rows
    const { items, count } = pairs.active
    const { hasPersisted } = listeners
    const slice = clock.slices | 0
    const round = recorder.round.value | 0
    const hearsAll = listeners.late.size > 0 || hasPersisted[0] === 1
    const hearsSome = listeners.persistedCount.value > 0
    unsettled.clear()
    const found = unsettled.reserve(count)
    for (let i = count - 1; i >= 0; i--) {
      const at = items[i] * PAIR_INTS
      const isSame = !pairs.hasFlag(items[i], IS_NEW | IS_RESUMED | IS_CHANGED)
      if (isSame && ints[at + SEEN_SLICE] === slice && ints[at + SEEN_ROUND] === round && !hearsAll) {
        if (!hearsSome) continue
        const a = pairs.colliderAt(2 * items[i])
        const b = pairs.colliderAt(2 * items[i] + 1)
        if (!anyHears(hasPersisted, a, b, bodies.entity[colliders.body[a]], bodies.entity[colliders.body[b]])) continue
      }
      found[unsettled.count++] = items[i]
    }
    return unsettled
  }

  private activateAllOf(body: number): void {
    const members = this.parts.bodies.get(body).colliders
    for (let i = 0; i < members.length; i++) this.parts.pairs.activateAllOf(members[i])
  }

  /** A late listener must hear of all that touches, asleep or not. */
  private catchUpListener(listener: Listener): void {
    const { bodies, pairs, listeners, recorder } = this.parts

    const { entity } = listener
    listeners.start(listener, recorder.round.value)
    this.hasLate[entity] = 1
    if (entity === 0) {
      for (let pair = 1; pair <= pairs.ids.highest; pair++) if (pairs.exists(pair)) pairs.activate(pair)
    } else if (bodies.ofEntity[entity] !== 0) this.activateAllOf(bodies.ofEntity[entity])
    else pairs.activateAllOf(entity)
  }

  private reviewAllOf(collider: number): void {
    const { pairs, colliders, filter } = this.parts
    for (let end = pairs.firstEnd[collider], next = 0; end !== 0; end = next) {
      next = pairs.nextEnd(end)
      const pair = end >> 1
      const other = pairs.colliderAt(end ^ 1)
      const canMeet = pairs.hasFlag(pair, IS_SUBMITTED)
        ? colliders.body[collider] !== 0 && colliders.body[other] !== 0
        : filter.meeting(collider, other) !== NEVER
      const isSensor = colliders.sensor[collider] === 1 || colliders.sensor[other] === 1
      if (!canMeet || isSensor !== pairs.hasFlag(pair, IS_SENSOR)) this.endAndWake(pair)
      else {
        pairs.setFlag(pair, IS_IN_DOUBT | IS_CHANGED, true)
        pairs.activate(pair)
      }
    }
  }

  private settle(pair: number): void {
    const { bodies, colliders, pairs, recorder, clock } = this.parts
    const { ints, floats } = pairs.rows
    const at = pair * PAIR_INTS
    const a = pairs.colliderAt(2 * pair)
    const b = pairs.colliderAt(2 * pair + 1)
    const isAwake = bodies.stepped.has(colliders.body[a]) || bodies.stepped.has(colliders.body[b])
    if (ints[at + SEEN_ROUND] === recorder.round.value) {
      // A pair seen only in an early slice may have parted since, so check it on the next tick even if both are asleep.
      if (ints[at + SEEN_SLICE] !== clock.slices) pairs.setFlag(pair, IS_IN_DOUBT, true)
    } else {
      floats[pair * PAIR_FLOATS + IMPULSE] = 0
      if ((isAwake || pairs.hasFlag(pair, IS_IN_DOUBT | IS_SUBMITTED)) && !this.stillTouches(pair, a, b, isAwake)) {
        this.end(pair)
        return
      }
      pairs.setFlag(pair, IS_IN_DOUBT | IS_SUBMITTED, false)
      if (!isAwake) pairs.deactivate(pair)
    }
    this.logIfHeard(pair, a, b, isAwake || pairs.hasFlag(pair, IS_SUBMITTED))
  }

  private stillTouches(pair: number, a: number, b: number, isAwake: boolean): boolean {
    const { pairs, filter, space } = this.parts
    if (filter.meeting(a, b) === NEVER) return false
    if (pairs.hasFlag(pair, IS_SENSOR)) return space.overlap(a, b)
    // Bodies may have fallen asleep while their engine still reported an open contact.
    return space.nearest(a, b, !isAwake && pairs.hasFlag(pair, IS_RESUMED) ? CONTACT_RANGE : PARTING_GAP, touch)
  }

  /** Logs a pair that touches, if any listener may have something to hear of it. */
  private logIfHeard(pair: number, a: number, b: number, isAwake: boolean): void {
    const { bodies, colliders, pairs, listeners, overlaps } = this.parts
    const { slots } = this.parts.entities
    const { ints } = pairs.rows
    const at = pair * PAIR_INTS
    const bodyA = bodies.entity[colliders.body[a]]
    const bodyB = bodies.entity[colliders.body[b]]
    const isNew = pairs.hasFlag(pair, IS_NEW)
    const hasChanged =
      ints[at + BODY] !== slots.idOf(bodyA) ||
      ints[at + BODY + 1] !== slots.idOf(bodyB) ||
      ints[at + LAYER] !== colliders.layer[a] ||
      ints[at + LAYER + 1] !== colliders.layer[b]
    const isUnheard = pairs.hasFlag(pair, IS_NEW | IS_RESUMED)
    const audience = isUnheard ? listeners.hasAny : listeners.hasPersisted
    const isHeard =
      hasChanged ||
      ((isUnheard || isAwake) && anyHears(audience, a, b, bodyA, bodyB)) ||
      (listeners.late.size > 0 && anyHears(this.hasLate, a, b, bodyA, bodyB))
    if (isHeard) {
      const isSensor = pairs.hasFlag(pair, IS_SENSOR)
      if (isSensor && !pairs.hasFlag(pair, IS_SUBMITTED)) overlaps.describe(pair)
      const event = this.log.add(pair, (isNew ? BEGAN : 0) | (isAwake ? AWAKE : 0) | (isSensor ? OF_SENSOR : 0))
      for (let side = 0; side < 2; side++) {
        ints[at + BODY + side] = slots.idOf(side === 0 ? bodyA : bodyB)
        ints[at + LAYER + side] = colliders.layer[side === 0 ? a : b]
        this.log.rows.ints[event + EVENT_BODY + side] = ints[at + BODY + side]
        this.log.rows.ints[event + EVENT_LAYER + side] = ints[at + LAYER + side]
      }
    }
    pairs.setFlag(pair, IS_NEW | IS_RESUMED | IS_CHANGED, false)
  }

  private endAndWake(pair: number): void {
    const { bodies, colliders, pairs } = this.parts
    if (!pairs.hasFlag(pair, IS_SENSOR)) {
      bodies.wake(colliders.body[pairs.colliderAt(2 * pair)])
      bodies.wake(colliders.body[pairs.colliderAt(2 * pair + 1)])
    }
    this.end(pair)
  }

  private end(pair: number): void {
    const { pairs, recorder } = this.parts
    if (!pairs.hasFlag(pair, IS_NEW)) this.log.add(pair, ENDED | (pairs.hasFlag(pair, IS_SENSOR) ? OF_SENSOR : 0))
    recorder.remove(pair)
  }
}

/** `audience` has a flag for each entity, and at 0 for listeners on everything. */
function anyHears(audience: Uint8Array, a: number, b: number, bodyA: number, bodyB: number): boolean {
  return (audience[0] | audience[a] | audience[b] | audience[bodyA] | audience[bodyB]) !== 0
}
