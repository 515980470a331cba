import type { IntList } from '../../base/collections/int-list.js'
import type { Rows } from '../../base/collections/rows.js'
import { sortByKey } from '../../base/collections/sort.js'
import type { Slots } from '../../base/store/slots.js'
import type { StateStore } from '../../base/store/state-store.js'
import type { Renumber } from '../colliders/layers.js'
import { APPROACH, IMPACT_SIZE, IMPULSE } from './contact.js'
import { BODY, IS_RESUMED, LAYER, PAIR_FLOATS, PAIR_INTS, type PairTable } from './pair-table.js'

// The integer columns of an event. All but the first come in twos: side A, then side B.
export const KIND = 0
export const EVENT_COLLIDER = 1
export const EVENT_GENERATION = 3
/** An id, as are `FORMER_BODY` and `EVENT_ID`, since its slot may be another entity's by the time that it is told. */
export const EVENT_BODY = 5
export const EVENT_LAYER = 7
/** The body and the layer in the round before. A listener that chooses by them gains or loses a pair as they change. */
export const FORMER_BODY = 9
export const FORMER_LAYER = 11
/** Of the collider. */
export const EVENT_ID = 13
export const EVENT_INTS = 15

// The bits of `KIND`.
export const BEGAN = 1
export const ENDED = 2
/** Either body was awake. */
export const AWAKE = 4
export const OF_SENSOR = 8
/** It began in a saved game, so no listener has heard of it yet. */
export const RESUMED = 16

/** Copies of pairs as they were when something happened to them. Callbacks may then change the table freely. */
export class EventLog {
  readonly rows: Rows
  /** The events, in the order of delivery once sorted. */
  readonly order: IntList
  private readonly keys: Rows
  private readonly slots: Slots

  /** `generation` is indexed by entity. */
  constructor(
    store: StateStore,
    private readonly pairs: PairTable,
    private readonly generation: Int32Array,
  ) {
    this.rows = store.rows(EVENT_INTS, IMPACT_SIZE)
    this.slots = store.slots
    this.order = store.intList()
    this.keys = store.rows(0, 1)
  }

  /** Returns the start of the event's integers. */
  add(pair: number, kind: number): number {
    const event = this.order.count
    this.order.push(event)
    this.rows.reserve(event)
    this.keys.reserve(event)
    const { ints, floats } = this.rows
    const source = this.pairs.rows
    const at = event * EVENT_INTS
    ints[at + KIND] = kind | (this.pairs.hasFlag(pair, IS_RESUMED) ? RESUMED : 0)
    for (let side = 0; side < 2; side++) {
      const from = pair * PAIR_INTS + side
      const collider = this.pairs.colliderAt(2 * pair + side)
      ints[at + EVENT_COLLIDER + side] = collider
      ints[at + EVENT_ID + side] = this.slots.idOf(collider)
      ints[at + EVENT_GENERATION + side] = this.generation[collider]
      ints[at + EVENT_BODY + side] = source.ints[from + BODY]
      ints[at + FORMER_BODY + side] = source.ints[from + BODY]
      ints[at + EVENT_LAYER + side] = source.ints[from + LAYER]
      ints[at + FORMER_LAYER + side] = source.ints[from + LAYER]
    }
    for (let i = 0; i < IMPACT_SIZE; i++) floats[event * IMPACT_SIZE + i] = source.floats[pair * PAIR_FLOATS + i]
    if (kind & ENDED) for (let i = APPROACH; i <= IMPULSE; i++) floats[event * IMPACT_SIZE + i] = 0
    const ids = this.generation.length
    this.keys.floats[event] =
      ((kind & ENDED ? 0 : ids) + ints[at + EVENT_COLLIDER]) * ids + ints[at + EVENT_COLLIDER + 1]
    return at
  }

  renumberLayers(renumber: Renumber): void {
    const { ints } = this.rows
    for (let at = 0; at < this.order.count * EVENT_INTS; at += EVENT_INTS) {
      for (let side = at; side < at + 2; side++) {
        ints[side + EVENT_LAYER] = renumber(ints[side + EVENT_LAYER])
        ints[side + FORMER_LAYER] = renumber(ints[side + FORMER_LAYER])
      }
    }
  }

  /** Sorts by colliders, with all ends first: the new owner of an id may begin the same pair that its last owner ends. */
  sort(): void {
    sortByKey(this.order.items, this.order.count, this.keys.floats)
  }
}
