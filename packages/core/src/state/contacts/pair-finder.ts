import { CONTACT_COLLIDER_A, CONTACT_COLLIDER_B, CONTACT_STRIDE, type StepResult } from '../../backend/engine.js'
import { IntList } from '../../base/collections/int-list.js'
import { COLLIDER, PAIR_INTS, type PairTable, REPORT_INDEX } from './pair-table.js'

/** Looks up the pairs of raw contacts. They come in much the same order in each step, so a guess usually saves the search. */
export class PairFinder {
  private found = new IntList()
  private last = new IntList()

  constructor(private readonly pairs: PairTable) {}

  /** The pair of each contact, or 0 if it has none. It holds until the next call. */
  findAll({ contactInts, contactCount }: StepResult): Int32Array {
    const { pairs, last: found, found: last } = this
    const { ints } = pairs.rows
    this.found = found
    this.last = last
    found.clear()
    for (let i = 0, next = 0; i < contactCount; i++, next++) {
      const first = contactInts[i * CONTACT_STRIDE + CONTACT_COLLIDER_A]
      const second = contactInts[i * CONTACT_STRIDE + CONTACT_COLLIDER_B]
      const a = Math.min(first, second)
      const b = Math.max(first, second)
      let pair = next < last.count ? last.items[next] : 0
      if (ints[pair * PAIR_INTS + COLLIDER] !== a || ints[pair * PAIR_INTS + COLLIDER + 1] !== b) {
        pair = pairs.find(a, b)
        if (pair !== 0) next = ints[pair * PAIR_INTS + REPORT_INDEX]
      }
      ints[pair * PAIR_INTS + REPORT_INDEX] = i
      found.push(pair)
    }
    return found.items
  }
}
