import type { Archive } from '../archive.js'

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

  serialize(archive: Archive): void {
    const { ints, floats, intStride, floatStride } = this
    const count = archive.int(this.count)
    archive.range(ints, 0, count * intStride)
    archive.array(floats, count * floatStride)
    ints.fill(0, count * intStride, this.count * intStride)
    floats.fill(0, count * floatStride, this.count * floatStride)
    this.count = count
  }
}
