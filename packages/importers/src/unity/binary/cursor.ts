import { ImportError } from '../../errors.js'

const decoder = new TextDecoder()

/** Reads a stretch of a binary Unity file in order, and refuses to pass its end. */
export class Cursor {
  readonly view: DataView
  isLittleEndian = false

  constructor(
    readonly bytes: Uint8Array,
    readonly path: string,
    public offset = 0,
    private readonly end = bytes.length,
  ) {
    this.view = new DataView(bytes.buffer, bytes.byteOffset, bytes.length)
  }

  refuse(fault: string): never {
    throw new ImportError('malformed', this.path, `is not a valid Unity file: at byte ${this.offset}, ${fault}`)
  }

  /** Moves on by `count` bytes, and returns where they start. */
  take(count: number): number {
    if (!(count >= 0 && this.offset + count <= this.end)) this.refuse('a value runs past its end')
    this.offset += count
    return this.offset - count
  }

  align(): void {
    this.offset += -this.offset & 3
  }

  slice(count: number): Uint8Array {
    return this.bytes.subarray(this.take(count), this.offset)
  }

  uint8(): number {
    return this.bytes[this.take(1)]
  }

  uint16(): number {
    return this.view.getUint16(this.take(2), this.isLittleEndian)
  }

  int32(): number {
    return this.view.getInt32(this.take(4), this.isLittleEndian)
  }

  uint32(): number {
    return this.int32() >>> 0
  }

  int64(): bigint {
    return this.view.getBigInt64(this.take(8), this.isLittleEndian)
  }

  /** The length of a list whose entries follow, each of a byte or more. */
  count(): number {
    const count = this.uint32()
    return count <= this.end - this.offset ? count : this.refuse('a list is longer than its data')
  }

  text(length: number): string {
    return decoder.decode(this.slice(length))
  }

  /** Text that ends at a zero. */
  name(): string {
    const name = this.text(this.bytes.indexOf(0, this.offset) - this.offset)
    this.take(1)
    return name
  }
}
