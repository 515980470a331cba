import type { Archive, Serializable } from '../archive.js'
import { IntList } from '../collections/int-list.js'

/** The ids from 1 to `highest`, which are the rows of a column that are worth copying. Zero stands for none. */
export class IdRange implements Serializable {
  highest = 0
  /** The most that `highest` has ever been. A restore lowers `highest`, and leaves this. */
  peak = 0
  /** Told when `peak` has risen. */
  readonly onPeak: ((id: number) => void)[] = []

  include(id: number): void {
    this.highest = Math.max(this.highest, id)
    if (id <= this.peak) return
    this.peak = id
    for (const hook of this.onPeak) hook(id)
  }

  serialize(archive: Archive): void {
    this.highest = archive.int(this.highest)
  }
}

/** Hands out ids from 1 upward, and reuses those that come back. */
export class IdPool extends IdRange {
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

  override serialize(archive: Archive): void {
    super.serialize(archive)
    this.free.serialize(archive)
  }
}
