import type { Archive } from '../archive.js'

/** A list of integers that grows when needed and otherwise never allocates. Read `items` up to `count`. */
export class IntList {
  items = new Int32Array(64)
  count = 0

  push(value: number): void {
    if (this.count === this.items.length) this.reserve(1)
    this.items[this.count++] = value
  }

  /** Returns `items` with room for this many more, for a loop that appends them itself. */
  reserve(more: number): Int32Array {
    const { items } = this
    if (this.count + more <= items.length) return items
    this.items = new Int32Array(Math.max(this.count + more, 2 * items.length))
    this.items.set(items)
    return this.items
  }

  pop(): number {
    return this.items[--this.count]
  }

  clear(): void {
    this.count = 0
  }

  serialize(archive: Archive): void {
    this.count = archive.int(this.count)
    archive.range(this.items, 0, this.count)
  }
}
