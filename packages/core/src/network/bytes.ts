import { PhysicsError } from '../base/errors.js'

/** The largest whole number, of either sign, that `signed` takes. Twice that is still exact. */
export const MAX_WHOLE = 2 ** 51
const MAX_VARINT_BYTES = 8
const INITIAL_SIZE = 256

/** Orders whole numbers by size, 0, −1, 1, −2, so that small ones of either sign are short. */
export function zigzag(value: number): number {
  return value < 0 ? -2 * value - 1 : 2 * value
}

export function unzigzag(code: number): number {
  return code % 2 === 0 ? code / 2 : -(code + 1) / 2
}

/** Writes little-endian numbers. A whole number takes one byte for each seven bits. */
export class ByteWriter {
  private bytes = new Uint8Array(INITIAL_SIZE)
  private view = new DataView(this.bytes.buffer)
  private length = 0

  byte(value: number): void {
    const at = this.claim(1)
    this.bytes[at] = value
  }

  unsigned(value: number): void {
    let rest = value
    for (; rest >= 128; rest = Math.floor(rest / 128)) this.byte(128 + (rest % 128))
    this.byte(rest)
  }

  signed(value: number): void {
    this.unsigned(zigzag(value))
  }

  single(value: number): void {
    const at = this.claim(4)
    this.view.setFloat32(at, value, true)
  }

  double(value: number): void {
    const at = this.claim(8)
    this.view.setFloat64(at, value, true)
  }

  finish(): Uint8Array<ArrayBuffer> {
    return this.bytes.slice(0, this.length)
  }

  /** Returns where the next `size` bytes go. It may replace the arrays. */
  private claim(size: number): number {
    if (this.length + size > this.bytes.length) {
      const larger = new Uint8Array(2 * this.bytes.length)
      larger.set(this.bytes)
      this.bytes = larger
      this.view = new DataView(larger.buffer)
    }
    this.length += size
    return this.length - size
  }
}

/** Reads what a `ByteWriter` wrote, and refuses whatever that cannot have written. */
export class ByteReader {
  private readonly view: DataView
  private at = 0

  constructor(private readonly bytes: Uint8Array) {
    this.view = new DataView(bytes.buffer, bytes.byteOffset, bytes.byteLength)
  }

  get left(): number {
    return this.bytes.length - this.at
  }

  refuse(problem: string): never {
    throw new PhysicsError('invalid-value', `The state is refused at byte ${this.at}: ${problem}`, { field: 'bytes' })
  }

  byte(): number {
    return this.bytes[this.claim(1)]
  }

  unsigned(): number {
    let value = 0
    for (let size = 0, unit = 1; size < MAX_VARINT_BYTES; size++, unit *= 128) {
      const byte = this.byte()
      value += (byte % 128) * unit
      if (byte < 128 && Number.isSafeInteger(value)) return value
      if (byte < 128) break
    }
    return this.refuse('a whole number is too large')
  }

  signed(): number {
    return unzigzag(this.unsigned())
  }

  /** The number of things that follow, of which each takes at least a byte. */
  count(): number {
    const count = this.unsigned()
    return count <= this.left ? count : this.refuse(`it is cut off, with ${this.left} bytes left for ${count} items`)
  }

  single(): number {
    return this.checkFinite(this.view.getFloat32(this.claim(4), true))
  }

  double(): number {
    return this.checkFinite(this.view.getFloat64(this.claim(8), true))
  }

  private checkFinite(value: number): number {
    return Number.isFinite(value) ? value : this.refuse(`a number is ${value}`)
  }

  private claim(size: number): number {
    if (size > this.left) this.refuse('it is cut off')
    this.at += size
    return this.at - size
  }
}
