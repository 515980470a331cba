import { CONTACT_POINT_COUNT, CONTACT_STRIDE, type StepResult } from '@bitphys/core/backend'
import { CONTACT_SUB_BODY_SHIFT } from './layout.js'

const POINT_COUNT_MASK = (1 << CONTACT_SUB_BODY_SHIFT) - 1

/**
 * Puts the contacts of a body that has several sub-bodies in a repeatable order, which core requires within a pair.
 * Threads find them in any order, so the step module marks each with the number of its sub-body.
 */
export class SubBodyOrder {
  private copy = new Int32Array(0)

  /** Sorts the contacts by that number, which it removes. Those of one sub-body keep their order. */
  sort({ contactInts, contactCount }: StepResult): void {
    const end = contactCount * CONTACT_STRIDE
    if (this.copy.length < end) this.copy = new Int32Array(2 * end)
    const { copy } = this
    for (let at = 0; at < end; at++) copy[at] = contactInts[at]
    for (let subBody = 0, to = 0; to < end; subBody++) {
      for (let from = 0; from < end; from += CONTACT_STRIDE) {
        if (copy[from + CONTACT_POINT_COUNT] >>> CONTACT_SUB_BODY_SHIFT !== subBody) continue
        for (let word = 0; word < CONTACT_STRIDE; word++) contactInts[to + word] = copy[from + word]
        contactInts[to + CONTACT_POINT_COUNT] &= POINT_COUNT_MASK
        to += CONTACT_STRIDE
      }
    }
  }
}
