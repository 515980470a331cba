type RowsCopy = Pick<Rows, 'count' | 'ints' | 'floats'>

/** A table of fixed-width rows, each with integer and float columns, that grows on demand. */
export class Rows {
  ints: Int32Array
  floats: Float64Array
  /** One more than the highest row that has been reserved. Row 0 always exists. */
  count = 1
  private capacity = 64

  constructor(
    private readonly intStride: number,
    private readonly floatStride: number,
  ) {
    this.ints = new Int32Array(this.capacity * intStride)
    this.floats = new Float64Array(this.capacity * floatStride)
  }

  /** Makes sure that `row` exists. It may replace both arrays, so read them again afterwards. */
  reserve(row: number): void {
    if (row >= this.count) this.count = row + 1
    if (row < this.capacity) return
    this.capacity = row * 2
    const { ints, floats } = this
    this.ints = new Int32Array(this.capacity * this.intStride)
    this.floats = new Float64Array(this.capacity * this.floatStride)
    this.ints.set(ints)
    this.floats.set(floats)
  }

  save(): RowsCopy {
    const { count, ints, floats } = this
    return { count, ints: ints.slice(0, count * this.intStride), floats: floats.slice(0, count * this.floatStride) }
  }

  restore({ count, ints, floats }: RowsCopy): void {
    this.ints.fill(0, ints.length, this.count * this.intStride).set(ints)
    this.floats.fill(0, floats.length, this.count * this.floatStride).set(floats)
    this.count = count
  }
}
