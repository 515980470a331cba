import type { Archive } from '../archive.js'

/** A list of integers that grows when needed and otherwise never allocates. Read `items` up to `count`. */
export class IntList {
  items = new Int32Array(64)
  count = 0

  push(value: number): void {
    if (this.count === this.items.length) {
      const larger = new Int32Array(this.count * 2)
      larger.set(this.items)
      this.items = larger
    }
    this.items[this.count++] = value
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
