import {
  CONTACT_COLLIDER_A,
  CONTACT_COLLIDER_B,
  CONTACT_POINT_COUNT,
  CONTACT_STRIDE,
  type StepResult,
} from '../../backend/engine.js'
import type { Clock } from '../../base/clock.js'
import { IntList } from '../../base/collections/int-list.js'
import { dot, readVector, scale, vec3, writeVector } from '../../base/math/vector.js'
import type { Scalar } from '../../base/store/columns.js'
import type { Slots } from '../../base/store/slots.js'
import type { StateStore } from '../../base/store/state-store.js'
import type { Value } from '../../base/store/values.js'
import { TOUCH_GAP } from '../../geometry/touch.js'
import type { BodyTable } from '../../state/bodies/body-table.js'
import type { ColliderTable } from '../../state/colliders/collider-table.js'
import { APPROACH, IMPULSE, Impact, NORMAL, POINT, VELOCITY_A, VELOCITY_B } from '../../state/contacts/contact.js'
import { ContactGroups, STAGED } from '../../state/contacts/groups.js'
import { PairFinder } from '../../state/contacts/pair-finder.js'
import {
  BLOW_NORMAL,
  BLOW_SLICE,
  BLOW_SPEED,
  BODY,
  FIRST_GROUP,
  GAP,
  IS_NEW,
  IS_SENSOR,
  LAYER,
  PAIR_FLOATS,
  PAIR_INTS,
  type PairTable,
  SEEN_ROUND,
  SEEN_SLICE,
} from '../../state/contacts/pair-table.js'
import { type LastingContactParts, recordLasting } from './lasting-contacts.js'
import { describeIfResting } from './resting-contact.js'
import { MIN_STRIKE_SPEED, type Strikes } from './strikes.js'

/** Two strikes whose normals are within 60° of each other can be one blow. */
const SAME_BLOW = 0.5

/** If a touching pair already closed at this share of its speed a step ago, a load built that up, and it is no strike. */
const BUILT_UP = 1 / 3

const impact = new Impact()
const spare = vec3()

/** Swaps the sides of an impact. */
export function turnAround(turned: Impact): void {
  scale(turned.normal, turned.normal, -1)
  readVector(spare, turned.velocityA)
  readVector(turned.velocityA, turned.velocityB)
  readVector(turned.velocityB, spare)
}

/** Engines report a contact while it is still open. It counts once it touches, or would within the step. */
function closes(contact: Impact, seconds: number): boolean {
  return contact.gap <= TOUCH_GAP + Math.max(contact.approachSpeed, 0) * seconds
}

/** Writes what is found touching into the table of pairs. */
export class ContactRecorder {
  readonly groups: ContactGroups
  /** The round of callbacks that will tell of what is recorded now. */
  readonly round: Scalar
  /** Told of each strike that does not continue an earlier one. `time` is as in `submit`. */
  readonly onStrike: Value<((pair: number, strike: Impact, time: number | undefined) => void) | undefined>
  private readonly finder: PairFinder
  private readonly lastingParts: LastingContactParts
  private readonly reported = new IntList()
  private readonly striking = new IntList()
  private readonly slots: Slots

  constructor(
    store: StateStore,
    private readonly pairs: PairTable,
    private readonly bodies: BodyTable,
    private readonly colliders: ColliderTable,
    private readonly strikes: Strikes,
    private readonly clock: Clock,
  ) {
    this.slots = store.slots
    this.groups = new ContactGroups(store)
    this.round = store.scalar()
    this.onStrike = store.value(undefined)
    this.finder = new PairFinder(pairs)
    this.lastingParts = { pairs, groups: this.groups, bodies, colliders, clock, round: this.round }
  }

  /** Records the raw contacts that only go on. Call it while the bodies' states are still those from before the step. */
  receiveLasting(result: StepResult): void {
    this.finder.findAll(result)
    recordLasting(this.lastingParts, result, this.finder)
  }

  /** Records the other raw contacts of a step of `seconds`. */
  receiveOthers(result: StepResult, seconds: number): void {
    const { pairs, groups, reported, striking } = this
    const { others } = this.finder
    const { contactInts, contactFloats } = result
    const found = this.finder.found.items
    for (let k = 0; k < others.count; k++) {
      const i = others.items[k]
      if (found[i] === 0) found[i] = this.beginIfClosing(result, i * CONTACT_STRIDE, seconds)
      if (found[i] !== 0 && this.see(found[i])) reported.push(found[i])
    }
    for (let k = 0; k < others.count; k++) {
      const i = others.items[k]
      if (found[i] === 0) continue
      groups.stageRaw(contactInts, contactFloats, i * CONTACT_STRIDE)
      this.addStaged(found[i], contactInts[i * CONTACT_STRIDE + CONTACT_POINT_COUNT])
    }
    // Strikes are measured last and sorted by collider, because the engine's order is not repeatable.
    for (let i = 0; i < reported.count; i++) {
      const pair = reported.items[i]
      if (!describeIfResting(pair, pairs, groups, this.bodies, this.colliders)) striking.push(pair)
    }
    if (this.onStrike.value) pairs.sort(striking)
    for (let i = 0; i < striking.count; i++) this.measureStrikes(striking.items[i], seconds)
    reported.clear()
    striking.clear()
  }

  /**
   * Records a contact that core or the game has found and measured, and returns its pair. Changes `found`. A hit that
   * a sweep has solved comes with its `time`, in seconds into the slice.
   */
  submit(first: number, second: number, found: Impact, time?: number): number {
    const a = Math.min(first, second)
    const b = Math.max(first, second)
    if (first !== a) turnAround(found)
    const { sensor } = this.colliders
    const pair = this.pairs.find(a, b) || this.begin(a, b, sensor[a] || sensor[b] ? IS_SENSOR : 0)
    this.see(pair)
    this.groups.stage(found)
    this.addStaged(pair, 1)
    this.countBlowOnce(pair, found, time)
    this.keepStrongest(pair, found)
    return pair
  }

  /** Whether two colliders touched before this tick. */
  wereTouching(a: number, b: number): boolean {
    const pair = this.pairs.findEitherWay(a, b)
    return pair !== 0 && !this.pairs.hasFlag(pair, IS_NEW)
  }

  /** Notes that a pair touches in this slice. Returns false if that was known. */
  see(pair: number): boolean {
    const { ints, floats } = this.pairs.rows
    const at = pair * PAIR_INTS
    const isNewRound = ints[at + SEEN_ROUND] !== this.round.value
    if (!isNewRound && ints[at + SEEN_SLICE] === this.clock.slices) return false
    if (isNewRound) floats[pair * PAIR_FLOATS + IMPULSE] = 0
    floats[pair * PAIR_FLOATS + GAP] = Number.POSITIVE_INFINITY
    ints[at + SEEN_ROUND] = this.round.value
    ints[at + SEEN_SLICE] = this.clock.slices
    this.groups.free(ints[at + FIRST_GROUP])
    ints[at + FIRST_GROUP] = 0
    this.pairs.activate(pair)
    return true
  }

  /** As `see`, for a sensor's pair, if it was seen in the last slice. Unless it began then, it has nothing to clear. */
  seeAgain(pair: number): void {
    const { ints } = this.pairs.rows
    const at = pair * PAIR_INTS
    if (ints[at + SEEN_SLICE] !== this.clock.slices - 1) return
    if (ints[at + FIRST_GROUP] !== 0) this.see(pair)
    ints[at + SEEN_ROUND] = this.round.value
    ints[at + SEEN_SLICE] = this.clock.slices
  }

  /** Makes `contact` what the pair's events carry. */
  describe(pair: number, contact: Impact): void {
    const { floats } = this.pairs.rows
    const at = pair * PAIR_FLOATS
    writeVector(floats, at + POINT, contact.point)
    writeVector(floats, at + NORMAL, contact.normal)
    writeVector(floats, at + VELOCITY_A, contact.velocityA)
    writeVector(floats, at + VELOCITY_B, contact.velocityB)
    floats[at + APPROACH] = Math.max(contact.approachSpeed, 0)
    floats[at + IMPULSE] = contact.impulse
  }

  remove(pair: number): void {
    this.groups.free(this.pairs.rows.ints[pair * PAIR_INTS + FIRST_GROUP])
    this.pairs.remove(pair)
  }

  /** How deep a collider lay in anything solid at the start of this slice, in metres. */
  depthOf(collider: number): number {
    const { pairs } = this
    let depth = 0
    for (let end = pairs.firstEnd[collider]; end !== 0; end = pairs.nextEnd(end)) {
      const pair = end >> 1
      if (pairs.rows.ints[pair * PAIR_INTS + SEEN_SLICE] !== this.clock.slices || pairs.hasFlag(pair, IS_SENSOR))
        continue
      depth = Math.max(depth, -pairs.rows.floats[pair * PAIR_FLOATS + GAP])
    }
    return depth
  }

  /** The pair of a raw contact that had none before this step, or 0 if it is still open. */
  private beginIfClosing({ contactInts, contactFloats }: StepResult, at: number, seconds: number): number {
    const a = Math.min(contactInts[at + CONTACT_COLLIDER_A], contactInts[at + CONTACT_COLLIDER_B])
    const b = Math.max(contactInts[at + CONTACT_COLLIDER_A], contactInts[at + CONTACT_COLLIDER_B])
    const pair = this.pairs.find(a, b)
    if (pair !== 0) return pair
    this.groups.stageRaw(contactInts, contactFloats, at)
    this.groups.read(STAGED, impact)
    this.strikes.measureApproach(a, b, impact)
    return closes(impact, seconds) ? this.begin(a, b, 0) : 0
  }

  /** Adds a new pair of colliders `a` < `b`. */
  begin(a: number, b: number, flags: number): number {
    const { bodies, colliders } = this
    const pair = this.pairs.add(a, b, flags | IS_NEW)
    const { ints } = this.pairs.rows
    for (let side = 0; side < 2; side++) {
      const collider = side === 0 ? a : b
      ints[pair * PAIR_INTS + BODY + side] = this.slots.idOf(bodies.entity[colliders.body[collider]])
      ints[pair * PAIR_INTS + LAYER + side] = colliders.layer[collider]
    }
    return pair
  }

  private addStaged(pair: number, weight: number): void {
    const cell = pair * PAIR_INTS + FIRST_GROUP
    this.pairs.rows.ints[cell] = this.groups.add(pair, this.pairs.rows.ints[cell], weight)
  }

  /** Measures each group of a pair that the engine has reported. */
  private measureStrikes(pair: number, seconds: number): void {
    const { pairs, groups, strikes, bodies, colliders } = this
    const a = pairs.colliderAt(2 * pair)
    const b = pairs.colliderAt(2 * pair + 1)
    const lastApproach = pairs.rows.floats[pair * PAIR_FLOATS + APPROACH]
    for (let group = pairs.rows.ints[pair * PAIR_INTS + FIRST_GROUP]; group !== 0; group = groups.next(group)) {
      groups.read(group, impact)
      strikes.measureApproach(a, b, impact)
      if (impact.approachSpeed >= MIN_STRIKE_SPEED && closes(impact, seconds)) {
        const isNew = pairs.hasFlag(pair, IS_NEW)
        if (isNew) {
          strikes.centre(a, b, impact, bodies.startStates(colliders.body[a]), bodies.startStates(colliders.body[b]))
          strikes.measureApproach(a, b, impact)
        }
        const hasBuiltUp = lastApproach < MIN_STRIKE_SPEED && lastApproach > impact.approachSpeed * BUILT_UP
        // The rest of a blow has no impulse, whether it presses or not, and that is slow to find out.
        if (isNew || !(hasBuiltUp || (!this.goesOn(pair, impact) && strikes.isPressing(a, b, impact, seconds)))) {
          strikes.measureImpulse(a, b, impact)
        }
        this.countBlowOnce(pair, impact, 0)
      }
      this.keepStrongest(pair, impact)
    }
  }

  /**
   * An engine may take several steps to stop a body: it first lets it close the gap, or stops one corner. A strike that
   * follows another at once is the rest of that blow, unless it is clearly faster.
   */
  private countBlowOnce(pair: number, strike: Impact, time: number | undefined): void {
    if (strike.impulse === 0) return
    const { ints, floats } = this.pairs.rows
    const at = pair * PAIR_FLOATS
    const goesOn = this.goesOn(pair, strike)
    ints[pair * PAIR_INTS + BLOW_SLICE] = this.clock.slices
    if (goesOn) {
      strike.impulse = 0
      return
    }
    floats[at + BLOW_SPEED] = strike.approachSpeed
    writeVector(floats, at + BLOW_NORMAL, strike.normal)
    this.onStrike.value?.(pair, strike, time)
  }

  private goesOn(pair: number, strike: Impact): boolean {
    const { ints, floats } = this.pairs.rows
    const at = pair * PAIR_FLOATS
    return (
      ints[pair * PAIR_INTS + BLOW_SLICE] >= this.clock.slices - 1 &&
      strike.approachSpeed < floats[at + BLOW_SPEED] + MIN_STRIKE_SPEED &&
      dot(readVector(spare, floats, at + BLOW_NORMAL), strike.normal) > SAME_BLOW
    )
  }

  /** Events carry the tick's strongest strike or, without one, the deepest group of its last slice. */
  private keepStrongest(pair: number, contact: Impact): void {
    const { floats } = this.pairs.rows
    const at = pair * PAIR_FLOATS
    const strongest = floats[at + IMPULSE]
    if (contact.impulse > strongest || (strongest === 0 && contact.gap < floats[at + GAP])) this.describe(pair, contact)
    floats[at + GAP] = Math.min(floats[at + GAP], contact.gap)
  }
}
