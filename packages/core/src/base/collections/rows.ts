/** A table of fixed-width rows, each with integer and float columns, that grows on demand. */
export class Rows {
  ints: Int32Array
  floats: Float64Array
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
    if (row < this.capacity) return
    this.capacity = row * 2
    const { ints, floats } = this
    this.ints = new Int32Array(this.capacity * this.intStride)
    this.floats = new Float64Array(this.capacity * this.floatStride)
    this.ints.set(ints)
    this.floats.set(floats)
  }
}
