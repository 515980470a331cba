import type { Clock } from '../../base/clock.js'
import { IntList } from '../../base/collections/int-list.js'
import type { Vec3 } from '../../base/math/types.js'
import { addScaled, readVector, scale, vec3, writeVector } from '../../base/math/vector.js'
import { createTouch, TOUCH_GAP } from '../../geometry/touch.js'
import type { BodyTable } from '../../state/bodies/body-table.js'
import type { ColliderTable } from '../../state/colliders/collider-table.js'
import { type Filter, NEVER } from '../../state/colliders/filter.js'
import { APPROACH, Impact, NORMAL, POINT } from '../../state/contacts/contact.js'
import { GROUP_FLOATS, GROUP_GAP, GROUP_WEIGHT } from '../../state/contacts/groups.js'
import type { ContactListeners } from '../../state/contacts/listeners.js'
import {
  BLOW_NORMAL,
  BLOW_SLICE,
  BLOW_SPEED,
  FIRST_GROUP,
  GAP,
  IS_IN_DOUBT,
  IS_NEW,
  IS_RESUMED,
  IS_SENSOR,
  IS_SUBMITTED,
  PAIR_FLOATS,
  PAIR_INTS,
  type PairTable,
} from '../../state/contacts/pair-table.js'
import type { Space } from '../../state/space.js'
import { PARTING_GAP } from './lifecycle.js'
import type { Overlaps } from './overlaps.js'
import type { ContactRecorder } from './recorder.js'
import type { Strikes } from './strikes.js'

/** m/s. No rule looks at a slower approach. */
const CREEP = 0.01

const impact = new Impact()
const touch = createTouch()

/** All that later ticks ask of a pair of colliders. Normals point from `b` toward `a`. */
export interface PairState {
  a: number
  b: number
  /** Listeners have yet to hear of it. */
  isNew: boolean
  /** A character or the game submitted it. */
  isSubmitted: boolean
  approachSpeed: number
  /** Its groups of points. `weight` is the number of points. */
  places: { point: Vec3; normal: Vec3; gap: number; weight: number }[]
  /** The strike of the last slice, which the next may go on with. */
  strikeSpeed: number
  strikeNormal: Vec3
}

export interface ResumedPairsParts {
  bodies: BodyTable
  colliders: ColliderTable
  pairs: PairTable
  recorder: ContactRecorder
  strikes: Strikes
  overlaps: Overlaps
  listeners: ContactListeners
  filter: Filter
  space: Space
  clock: Clock
}

/** Takes pairs out of one world's table and puts them into another's, where they go on as if they had begun there. */
export class ResumedPairs {
  constructor(private readonly parts: ResumedPairsParts) {}

  list(): PairState[] {
    const { pairs, colliders, listeners } = this.parts
    const late = new Set(Array.from(listeners.late.keys(), ({ entity }) => entity))
    const listed: PairState[] = []
    for (let pair = 1; pair <= pairs.ids.highest; pair++) {
      if (!pairs.exists(pair)) continue
      const a = pairs.colliderAt(2 * pair)
      const b = pairs.colliderAt(2 * pair + 1)
      const isSensor = pairs.hasFlag(pair, IS_SENSOR)
      if (!colliders.records.get(a) || !colliders.records.get(b) || isSensor !== this.hasSensor(a, b)) continue
      // A hitbox that has just been put on a sensor is about to hear of what is inside.
      const isUnheard = isSensor && !pairs.hasFlag(pair, IS_RESUMED) && (late.has(a) || late.has(b))
      listed.push({ ...this.read(pair), a, b, isNew: isUnheard || pairs.hasFlag(pair, IS_NEW) })
    }
    return listed
  }

  /** Both entities must have a collider. A pair that is in the table already is left as it is. */
  add(state: PairState): void {
    const { pairs, recorder, strikes, overlaps, colliders, clock } = this.parts
    const a = Math.min(state.a, state.b)
    const b = Math.max(state.a, state.b)
    if (pairs.find(a, b) !== 0) return
    const sign = a === state.a ? 1 : -1
    const isSensor = this.hasSensor(a, b)
    const pair = recorder.begin(a, b, IS_IN_DOUBT | (isSensor ? IS_SENSOR : 0) | (state.isSubmitted ? IS_SUBMITTED : 0))
    const { ints, floats } = pairs.rows
    const at = pair * PAIR_FLOATS
    floats.fill(0, at, at + PAIR_FLOATS)
    let leastGap = Number.POSITIVE_INFINITY
    for (const { point, normal, gap, weight } of state.places.toReversed()) {
      readVector(impact.point, point)
      scale(impact.normal, normal, sign)
      impact.gap = gap
      recorder.groups.stage(impact)
      const cell = pair * PAIR_INTS + FIRST_GROUP
      ints[cell] = recorder.groups.prepend(pair, ints[cell], weight)
      if (gap > leastGap) continue
      leastGap = gap
      recorder.groups.read(ints[cell], impact)
      strikes.measureApproach(a, b, impact)
      recorder.describe(pair, impact)
      floats[at + GAP] = gap
    }
    floats[at + APPROACH] = state.approachSpeed
    if (state.strikeSpeed !== 0) ints[pair * PAIR_INTS + BLOW_SLICE] = clock.slices
    floats[at + BLOW_SPEED] = state.strikeSpeed
    writeVector(floats, at + BLOW_NORMAL, scale(impact.normal, state.strikeNormal, sign))
    pairs.activate(pair)
    pairs.setFlag(pair, IS_NEW, false)
    if (isSensor && colliders.body[a] !== 0 && colliders.body[b] !== 0) overlaps.describe(pair)
    pairs.setFlag(pair, state.isNew ? IS_NEW : IS_RESUMED, true)
  }

  /** Adds the pairs of a collider with the wanted ones that it touches now, and says whether there are any. */
  find(collider: number, isWanted: (other: number) => boolean): boolean {
    const { bodies, colliders, filter, space } = this.parts
    if (colliders.body[collider] === 0) return false
    const nearby = new IntList()
    space.findNear(collider, space.everything, nearby)
    let touches = false
    for (const other of nearby.items.slice(0, nearby.count)) {
      const isSensor = this.hasSensor(collider, other)
      const isSubmitted = !isSensor && bodies.mover[collider] + bodies.mover[other] > 0
      const meets = isSubmitted ? filter.accepts(collider, other) : filter.meeting(collider, other) !== NEVER
      const range = isSensor ? 0 : isSubmitted ? 2 * TOUCH_GAP : PARTING_GAP
      if (!isWanted(other) || !meets || !space.nearest(collider, other, range, touch)) continue
      const { point, normal, distance: gap } = touch
      const place = { point: addScaled(vec3(), point, normal, gap / 2), normal: vec3(...normal), gap, weight: 1 }
      const calm = { approachSpeed: 0, strikeSpeed: 0, strikeNormal: vec3() }
      this.add({ ...calm, a: collider, b: other, isNew: false, isSubmitted, places: isSensor ? [] : [place] })
      touches = true
    }
    return touches
  }

  private hasSensor(a: number, b: number): boolean {
    const { sensor } = this.parts.colliders
    return sensor[a] === 1 || sensor[b] === 1
  }

  private read(pair: number): Omit<PairState, 'a' | 'b' | 'isNew'> {
    const { pairs, recorder, clock } = this.parts
    const { ints, floats } = pairs.rows
    const at = pair * PAIR_FLOATS
    const points = recorder.groups.rows.floats
    // Where a sensor is touched is worked out when it is asked for.
    const isSolid = !pairs.hasFlag(pair, IS_SENSOR)
    const places: PairState['places'] = []
    for (
      let group = ints[pair * PAIR_INTS + FIRST_GROUP];
      isSolid && group !== 0;
      group = recorder.groups.next(group)
    ) {
      const row = group * GROUP_FLOATS
      const [point, normal] = [POINT, NORMAL].map((column) => readVector(vec3(), points, row + column))
      places.push({ point, normal, gap: points[row + GROUP_GAP], weight: points[row + GROUP_WEIGHT] })
    }
    const isStriking = ints[pair * PAIR_INTS + BLOW_SLICE] === clock.slices
    return {
      isSubmitted: pairs.hasFlag(pair, IS_SUBMITTED),
      approachSpeed: isSolid && Math.fround(floats[at + APPROACH]) > CREEP ? floats[at + APPROACH] : 0,
      places,
      strikeSpeed: isStriking ? floats[at + BLOW_SPEED] : 0,
      strikeNormal: isStriking ? readVector(vec3(), floats, at + BLOW_NORMAL) : vec3(),
    }
  }
}
