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

  save(): Int32Array {
    return this.items.slice(0, this.count)
  }

  restore(copy: Int32Array): void {
    this.items.set(copy)
    this.count = copy.length
  }
}
