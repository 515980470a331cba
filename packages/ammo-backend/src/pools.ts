import { type Archive, IntList } from '@bitphys/core/backend'
import type { Heap } from './heap.js'
import { ARRAY_DATA, ARRAY_SIZE } from './layout.js'

const RECORDS_PER_BLOCK = 128
const FIRST_LIST_WORDS = 4096

/** Records of one size that never move. Those that are taken in a row lie in a row, and none goes back to the heap. */
export class RecordPool {
  private readonly spare = new IntList()

  constructor(
    private readonly heap: Heap,
    private readonly words: number,
  ) {}

  /** Where a zeroed record is. */
  take(): number {
    const { spare, words } = this
    if (spare.count === 0) {
      const block = this.heap.allocate(RECORDS_PER_BLOCK * words) >> 2
      for (let index = RECORDS_PER_BLOCK - 1; index >= 0; index--) spare.push(block + index * words)
    }
    return spare.pop()
  }

  give(at: number): void {
    this.heap.ints.fill(0, at, at + this.words)
    this.spare.push(at)
  }

  serialize(archive: Archive): void {
    this.spare.serialize(archive)
  }
}

/**
 * Items in a row, which can be shown to Bullet as one of its arrays. Words that were never written are zero. No step reads
 * what an earlier one wrote, so snapshots leave the items out.
 */
export class ItemList {
  /** Where the first item is. It holds until the next `reserve`. */
  at = 0
  count = 0
  private capacity = 0

  constructor(
    private readonly heap: Heap,
    private readonly words: number,
  ) {}

  /** Makes room for that many more. */
  reserve(more: number): void {
    if (this.count + more > this.capacity) this.grow(this.count + more)
  }

  /** Where the next item is, for which there must be room. */
  add(): number {
    return this.at + this.count++ * this.words
  }

  /** Points the `btAlignedObjectArray` at `array` to the items. Bullet must never resize or destroy that array. */
  showAs(array: number, count = this.count): void {
    this.heap.ints[array + ARRAY_DATA] = this.at << 2
    this.heap.ints[array + ARRAY_SIZE] = count
  }

  /** Follows the heap. */
  serialize(archive: Archive): void {
    const at = archive.int(this.at)
    const capacity = archive.int(this.capacity)
    if (at !== this.at || capacity !== this.capacity) this.heap.ints.fill(0, at, at + capacity * this.words)
    this.at = at
    this.capacity = capacity
  }

  private grow(needed: number): void {
    const capacity = Math.max(needed, 2 * this.capacity, Math.ceil(FIRST_LIST_WORDS / this.words))
    const at = this.heap.allocate(capacity * this.words) >> 2
    this.heap.ints.copyWithin(at, this.at, this.at + this.count * this.words)
    this.heap.free(this.at << 2)
    this.heap.map.exclude(at << 2)
    this.at = at
    this.capacity = capacity
  }
}
