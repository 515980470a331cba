import { CONTACT_POINT_COUNT, CONTACT_STRIDE, type StepResult } from '@bitphys/core/backend'
import { CONTACT_PIECE_SHIFT } from './layout.js'

const POINT_COUNT_MASK = (1 << CONTACT_PIECE_SHIFT) - 1

/**
 * The contacts of one pair of core's bodies must come in a repeatable order. Where one is made of several of Jolt's,
 * threads find those of its pieces in any order, so the listener numbers them.
 */
export class PieceOrder {
  private copy = new Int32Array(0)

  /** Sorts the contacts by that number, which it removes. Those of one piece keep their order. */
  sort({ contactInts, contactCount }: StepResult): void {
    const end = contactCount * CONTACT_STRIDE
    if (this.copy.length < end) this.copy = new Int32Array(2 * end)
    const { copy } = this
    for (let at = 0; at < end; at++) copy[at] = contactInts[at]
    for (let piece = 0, to = 0; to < end; piece++) {
      for (let from = 0; from < end; from += CONTACT_STRIDE) {
        if (copy[from + CONTACT_POINT_COUNT] >>> CONTACT_PIECE_SHIFT !== piece) continue
        for (let word = 0; word < CONTACT_STRIDE; word++) contactInts[to + word] = copy[from + word]
        contactInts[to + CONTACT_POINT_COUNT] &= POINT_COUNT_MASK
        to += CONTACT_STRIDE
      }
    }
  }
}
