import { CONTACT_COLLIDER_A, CONTACT_COLLIDER_B, CONTACT_STRIDE, type StepResult } from '../../backend/engine.js'
import { IntList } from '../../base/collections/int-list.js'
import type { PairTable } from './pair-table.js'

/** With contacts for at least this share of all pairs, sorting them by a pass over all ids pays for itself. */
const DENSE_SHARE = 1 / 16

/** Looks up the pairs of raw contacts. They come in much the same order in each step, so a guess usually saves the search. */
export class PairFinder {
  /** The pair of each contact, or 0 if it has none. */
  found = new IntList()
  /**
   * The indices of the contacts that are the only one of their pair. If they are many they come by rising pair, so that
   * the rows, which the step has driven out of the processor's caches, can be fetched ahead.
   */
  readonly sole = new IntList()
  /** The indices of the rest, in rising order. */
  readonly others = new IntList()
  private last = new IntList()
  /** By pair: the index of its first contact, when it last had any. */
  private firstIndex = new Int32Array(0)
  /** By pair: how many contacts it has. Zero between calls. */
  private counts = new Int32Array(0)

  constructor(private readonly pairs: PairTable) {}

  findAll(result: StepResult): void {
    const { highest } = this.pairs.ids
    if (this.counts.length <= highest) {
      this.firstIndex = new Int32Array(2 * highest + 1)
      this.counts = new Int32Array(2 * highest + 1)
    }
    this.lookUp(result)
    const isDense = result.contactCount >= highest * DENSE_SHARE
    this.divide(isDense)
    if (isDense) this.listSoleByPair()
  }

  private lookUp({ contactInts, contactCount }: StepResult): void {
    const { pairs, firstIndex, counts, last: found, found: last } = this
    const colliders = pairs.colliders.ints
    this.found = found
    this.last = last
    found.clear()
    const items = found.reserve(contactCount)
    const { items: lastItems, count: lastCount } = last
    found.count = contactCount
    for (let i = 0, next = 0; i < contactCount; i++, next++) {
      const first = contactInts[i * CONTACT_STRIDE + CONTACT_COLLIDER_A]
      const second = contactInts[i * CONTACT_STRIDE + CONTACT_COLLIDER_B]
      // The lower and the higher, without a branch that is hard to predict.
      const swap = (first ^ second) & ((second - first) >> 31)
      const a = first ^ swap
      const b = second ^ swap
      let pair = next < lastCount ? lastItems[next] : 0
      if (colliders[2 * pair] !== a || colliders[2 * pair + 1] !== b) {
        pair = pairs.find(a, b)
        if (pair !== 0) next = firstIndex[pair]
      }
      if (counts[pair]++ === 0) firstIndex[pair] = i
      items[i] = pair
    }
  }

  /** With `isDense`, it leaves the sole contacts and their counts to `listSoleByPair`. */
  private divide(isDense: boolean): void {
    const { counts, sole, others } = this
    const { items, count } = this.found
    sole.clear()
    others.clear()
    counts[0] = 0
    for (let i = 0; i < count; i++) {
      const isSole = counts[items[i]] === 1
      if (isSole && isDense) continue
      counts[items[i]] = 0
      if (isSole) sole.push(i)
      else others.push(i)
    }
  }

  private listSoleByPair(): void {
    const { counts, firstIndex, sole } = this
    const items = sole.reserve(this.found.count + 1)
    for (let pair = 1, { highest } = this.pairs.ids; pair <= highest; pair++) {
      items[sole.count] = firstIndex[pair]
      sole.count += counts[pair]
      counts[pair] = 0
    }
  }
}
