import type { IntList } from '../../base/collections/int-list.js'
import type { Rows } from '../../base/collections/rows.js'
import { sortByKey } from '../../base/collections/sort.js'
import type { IdPool } from '../../base/store/ids.js'
import type { StateStore } from '../../base/store/state-store.js'
import type { Renumber } from '../colliders/layers.js'
import { IMPACT_SIZE } from './contact.js'

// The integer columns of a pair. Those in twos hold side A, which has the lower id, and then side B.
/** The id of the body's entity, and the layer, as listeners last heard them. */
export const BODY = 0
export const LAYER = 2
const NEXT_END = 4
const PREVIOUS_END = 6
/** Its place in `active` plus one, or zero. */
export const ACTIVE_PLACE = 8
/** The round of callbacks, and the slice, for which it was last found touching. */
export const SEEN_ROUND = 9
export const SEEN_SLICE = 10
/** The last slice of the latest blow. */
export const BLOW_SLICE = 11
export const FIRST_GROUP = 12
export const PAIR_INTS = 13

// The float columns follow those of an impact.
/** The least gap of its groups. */
export const GAP = IMPACT_SIZE
/** The approach speed and the normal of the latest blow. */
export const BLOW_SPEED = GAP + 1
export const BLOW_NORMAL = BLOW_SPEED + 1
export const PAIR_FLOATS = BLOW_NORMAL + 3

// Flags.
export const IS_SENSOR = 1
/** No listener has heard of it yet. */
export const IS_NEW = 2
/** It must be looked at on the next tick, even if neither body moves. */
export const IS_IN_DOUBT = 4
/** The game submitted it, so it lasts only while that goes on. */
export const IS_SUBMITTED = 8
/** It began in a saved game, and no tick has looked at it since. */
export const IS_RESUMED = 16
/** The game has changed one of its colliders or bodies since the last round. */
export const IS_CHANGED = 32

const FIRST_BUCKETS = 256

/**
 * The pairs of colliders that touch. A pair has two ends, `2 × pair` at A and `2 × pair + 1` at B, and the ends at each
 * collider are linked.
 */
export class PairTable {
  readonly rows: Rows
  /** The collider at each end. These three are apart from the rows, so that a search or a pass over all pairs reads little. */
  readonly colliders: Rows
  private readonly flags: Rows
  private readonly nextInBucket: Rows
  readonly firstEnd: Int32Array
  private sortKeys = new Float64Array(0)
  /** The pairs that a tick must look at. Those between sleepers are left out, and cost nothing. */
  readonly active: IntList
  readonly ids: IdPool
  /** A hash table: the first pair of each bucket. Its length is a power of two. */
  private readonly buckets: Rows

  constructor(store: StateStore) {
    this.rows = store.rows(PAIR_INTS, PAIR_FLOATS)
    this.colliders = store.rows(2, 0)
    this.flags = store.rows(1, 0)
    this.nextInBucket = store.rows(1, 0)
    this.firstEnd = store.column(Int32Array)
    this.active = store.intList()
    this.ids = store.idPool()
    this.buckets = store.rows(1, 0)
    this.buckets.reserve(FIRST_BUCKETS - 1)
  }

  get count(): number {
    return this.ids.count
  }

  /** The pair of colliders `a` < `b`, or 0. */
  find(a: number, b: number): number {
    const { ints } = this.colliders
    let pair = this.buckets.ints[this.bucketOf(a, b)]
    while (pair !== 0 && (ints[2 * pair] !== a || ints[2 * pair + 1] !== b)) pair = this.nextInBucket.ints[pair]
    return pair
  }

  findEitherWay(a: number, b: number): number {
    return this.find(Math.min(a, b), Math.max(a, b))
  }

  exists(pair: number): boolean {
    return this.colliderAt(2 * pair) !== 0
  }

  colliderAt(end: number): number {
    return this.colliders.ints[end]
  }

  nextEnd(end: number): number {
    return this.rows.ints[this.cell(end, NEXT_END)]
  }

  renumberLayers(renumber: Renumber): void {
    const { ints } = this.rows
    for (let pair = 1; pair <= this.ids.highest; pair++) {
      const at = pair * PAIR_INTS + LAYER
      for (let side = 0; side < 2 && this.exists(pair); side++) ints[at + side] = renumber(ints[at + side])
    }
  }

  hasFlag(pair: number, flag: number): boolean {
    return (this.flags.ints[pair] & flag) !== 0
  }

  setFlag(pair: number, flag: number, on: boolean): void {
    if (on) this.flags.ints[pair] |= flag
    else this.flags.ints[pair] &= ~flag
  }

  add(a: number, b: number, flags: number): number {
    if (this.count === this.buckets.count) this.rehash()
    const pair = this.ids.take()
    this.rows.reserve(pair)
    this.colliders.reserve(pair)
    this.flags.reserve(pair)
    this.nextInBucket.reserve(pair)
    const { ints } = this.rows
    const at = pair * PAIR_INTS
    for (let column = 0; column < PAIR_INTS; column++) ints[at + column] = 0
    this.flags.ints[pair] = flags
    ints[at + SEEN_ROUND] = -1
    ints[at + SEEN_SLICE] = -1
    ints[at + BLOW_SLICE] = -2
    this.linkEnd(2 * pair, a)
    this.linkEnd(2 * pair + 1, b)
    this.linkBucket(pair)
    return pair
  }

  remove(pair: number): void {
    const next = this.nextInBucket.ints
    const bucket = this.bucketOf(this.colliderAt(2 * pair), this.colliderAt(2 * pair + 1))
    let previous = this.buckets.ints[bucket]
    if (previous === pair) this.buckets.ints[bucket] = next[pair]
    else {
      while (next[previous] !== pair) previous = next[previous]
      next[previous] = next[pair]
    }
    this.unlinkEnd(2 * pair)
    this.unlinkEnd(2 * pair + 1)
    this.deactivate(pair)
    this.ids.give(pair)
  }

  /** Puts a pair in `active`. */
  activate(pair: number): void {
    const cell = pair * PAIR_INTS + ACTIVE_PLACE
    if (this.rows.ints[cell] !== 0) return
    this.active.push(pair)
    this.rows.ints[cell] = this.active.count
  }

  /** Takes a pair out of `active`, whose last pair takes its place. */
  deactivate(pair: number): void {
    const { ints } = this.rows
    const place = ints[pair * PAIR_INTS + ACTIVE_PLACE]
    if (place === 0) return
    const last = this.active.pop()
    this.active.items[place - 1] = last
    ints[last * PAIR_INTS + ACTIVE_PLACE] = place
    ints[pair * PAIR_INTS + ACTIVE_PLACE] = 0
  }

  activateAllOf(collider: number): void {
    for (let end = this.firstEnd[collider]; end !== 0; end = this.nextEnd(end)) this.activate(end >> 1)
  }

  private cell(end: number, column: number): number {
    return (end >> 1) * PAIR_INTS + column + (end & 1)
  }

  private bucketOf(a: number, b: number): number {
    const hash = Math.imul(a, 0x9e3779b1) ^ Math.imul(b, 0x85ebca6b)
    return (hash ^ (hash >>> 15)) & (this.buckets.count - 1)
  }

  private linkBucket(pair: number): void {
    const bucket = this.bucketOf(this.colliderAt(2 * pair), this.colliderAt(2 * pair + 1))
    this.nextInBucket.ints[pair] = this.buckets.ints[bucket]
    this.buckets.ints[bucket] = pair
  }

  /** Sorts pairs by their colliders. Pair ids cannot serve, since they depend on the order of the engine's results. */
  sort(list: IntList): void {
    if (this.sortKeys.length <= this.ids.highest) this.sortKeys = new Float64Array(2 * this.ids.highest + 2)
    for (let i = 0; i < list.count; i++) {
      const pair = list.items[i]
      this.sortKeys[pair] = this.colliderAt(2 * pair) * this.firstEnd.length + this.colliderAt(2 * pair + 1)
    }
    sortByKey(list.items, list.count, this.sortKeys)
  }

  private rehash(): void {
    this.buckets.reserve(this.buckets.count * 4 - 1)
    this.buckets.ints.fill(0)
    for (let pair = 1; pair <= this.ids.highest; pair++) if (this.exists(pair)) this.linkBucket(pair)
  }

  private linkEnd(end: number, collider: number): void {
    const { ints } = this.rows
    const next = this.firstEnd[collider]
    this.colliders.ints[end] = collider
    ints[this.cell(end, NEXT_END)] = next
    if (next !== 0) ints[this.cell(next, PREVIOUS_END)] = end
    this.firstEnd[collider] = end
  }

  private unlinkEnd(end: number): void {
    const { ints } = this.rows
    const previous = ints[this.cell(end, PREVIOUS_END)]
    const next = ints[this.cell(end, NEXT_END)]
    if (previous === 0) this.firstEnd[this.colliderAt(end)] = next
    else ints[this.cell(previous, NEXT_END)] = next
    if (next !== 0) ints[this.cell(next, PREVIOUS_END)] = previous
    this.colliders.ints[end] = 0
  }
}
