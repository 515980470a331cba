import { IntList } from '../collections/int-list.js'
import type { StatePart } from './state-part.js'

/** The ids from 1 to `highest`, which are the rows of a column that are worth copying. Zero stands for none. */
export class IdRange {
  highest = 0
  /** The most that `highest` has ever been. A restore lowers `highest`, and leaves this. */
  peak = 0

  include(id: number): void {
    this.highest = Math.max(this.highest, id)
    this.peak = Math.max(this.peak, id)
  }
}

/** A range for columns that few worlds use, and that would cost too much to copy up to the highest entity. */
export class KeptIdRange extends IdRange implements StatePart<number> {
  save(): number {
    return this.highest
  }

  restore(highest: number): void {
    this.highest = highest
  }
}

/** Hands out ids from 1 upward, and reuses those that come back. */
export class IdPool extends IdRange implements StatePart<[number, Int32Array]> {
  private readonly free = new IntList()

  /** The number of ids that are taken. */
  get count(): number {
    return this.highest - this.free.count
  }

  take(): number {
    if (this.free.count > 0) return this.free.pop()
    this.include(this.highest + 1)
    return this.highest
  }

  give(id: number): void {
    this.free.push(id)
  }

  save(): [number, Int32Array] {
    return [this.highest, this.free.save()]
  }

  restore([highest, free]: [number, Int32Array]): void {
    this.highest = highest
    this.free.restore(free)
  }
}
