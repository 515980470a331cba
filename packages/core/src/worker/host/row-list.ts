const FIRST_ROWS = 64

/** Rows of numbers that wait to be sent. It grows when needed, and otherwise never allocates. */
export class RowList<Numbers extends Float32Array | Float64Array> {
  items: Numbers
  private length = 0

  constructor(
    private readonly Type: {
      new (length: number): Numbers
      new (buffer: ArrayBuffer, at: number, length: number): Numbers
    },
    private readonly stride: number,
  ) {
    this.items = new Type(FIRST_ROWS * stride)
  }

  get byteLength(): number {
    return this.length * this.items.BYTES_PER_ELEMENT
  }

  /** Returns where the new row starts. It may replace `items`. */
  add(): number {
    if (this.length === this.items.length) {
      const larger = new this.Type(2 * this.length)
      larger.set(this.items)
      this.items = larger
    }
    this.length += this.stride
    return this.length - this.stride
  }

  /** Moves the rows into `buffer`, from the byte `at` on. */
  moveTo(buffer: ArrayBuffer, at: number): Numbers {
    const moved = new this.Type(buffer, at, this.length)
    moved.set(this.items.subarray(0, this.length))
    this.length = 0
    return moved
  }
}
