import { unzlibSync } from 'fflate'
import { ImportError } from '../../errors.js'
import { checkLimit } from '../../limits.js'
import type { FbxRecord, Property } from './records.js'

const SIGNATURE = 'Kaydara FBX Binary'
const VERSION_OFFSET = 23
const FIRST_RECORD = 27
/** From this version on, a record's sizes have 64 bits. */
const WIDE_VERSION = 7500
/** Deflate makes nothing smaller than this part of it. */
const MAX_COMPRESSION = 1032
/** Animation, normals and textures are most of a file, and are passed over unread. */
const WANTED =
  /^(FBXHeaderExtension|FBXVersion|GlobalSettings|Objects|Model|Geometry|Vertices|PolygonVertexIndex|Properties[67]0|P|Property|Connections|C|Connect)$/

const decoder = new TextDecoder()

export function isBinaryFbx(bytes: Uint8Array): boolean {
  return decoder.decode(bytes.subarray(0, SIGNATURE.length)) === SIGNATURE
}

class BinaryReader {
  private readonly view: DataView
  private readonly isWide: boolean
  private offset = VERSION_OFFSET
  private unpackedBytes = 0

  constructor(
    private readonly bytes: Uint8Array,
    private readonly path: string,
  ) {
    this.view = new DataView(bytes.buffer, bytes.byteOffset, bytes.length)
    this.isWide = this.uint32() >= WIDE_VERSION
    this.offset = FIRST_RECORD
  }

  records(end: number, depth: number): FbxRecord[] {
    checkLimit('valueDepth', depth, this.path)
    const records: FbxRecord[] = []
    while (this.offset < end) {
      const next = this.size()
      if (next === 0) break
      const count = this.size()
      this.size()
      const name = decoder.decode(this.slice(this.view.getUint8(this.take(1))))
      if (next < this.offset) this.refuse('a record ends before it starts')
      if (WANTED.test(name)) {
        const properties: Property[] = []
        while (properties.length < count) properties.push(this.property())
        records.push({ name, properties, children: this.records(next, depth + 1) })
      }
      if (next < this.offset) this.refuse('a record is longer than it says')
      this.take(next - this.offset)
    }
    return records
  }

  private refuse(fault: string): never {
    throw new ImportError('malformed', this.path, `is not a valid FBX file: at byte ${this.offset}, ${fault}`)
  }

  /** Moves on by `count` bytes, and returns where they start. */
  private take(count: number): number {
    if (this.offset + count > this.bytes.length) {
      throw new ImportError('cut-off', this.path, `is cut off: the record at byte ${this.offset} runs past its end`)
    }
    this.offset += count
    return this.offset - count
  }

  private slice(count: number): Uint8Array {
    return this.bytes.subarray(this.take(count), this.offset)
  }

  private uint32(): number {
    return this.view.getUint32(this.take(4), true)
  }

  private size(): number {
    return this.isWide ? Number(this.view.getBigUint64(this.take(8), true)) : this.uint32()
  }

  private property(): Property {
    const { view } = this
    const code = String.fromCharCode(view.getUint8(this.take(1)))
    switch (code) {
      case 'C':
        return view.getUint8(this.take(1))
      case 'Y':
        return view.getInt16(this.take(2), true)
      case 'I':
        return view.getInt32(this.take(4), true)
      case 'F':
        return view.getFloat32(this.take(4), true)
      case 'D':
        return view.getFloat64(this.take(8), true)
      case 'L':
        return String(view.getBigInt64(this.take(8), true))
      case 'S':
      case 'R':
        return decoder.decode(this.slice(this.uint32()))
      case 'i':
        return new Int32Array(this.array(4))
      case 'f':
        return new Float32Array(this.array(4))
      case 'd':
        return new Float64Array(this.array(8))
      default:
        return this.refuse(`a value has the unknown type ${JSON.stringify(code)}`)
    }
  }

  private array(itemBytes: number): ArrayBuffer {
    const length = this.uint32() * itemBytes
    const isCompressed = this.uint32() !== 0
    const stored = this.slice(this.uint32())
    const most = stored.length * (isCompressed ? MAX_COMPRESSION : 1)
    if (length > most) this.refuse('an array is longer than its data')
    this.unpackedBytes += length
    checkLimit('fileBytes', this.unpackedBytes, this.path)
    const out = new Uint8Array(length)
    try {
      if (!isCompressed) out.set(stored)
      else if (length > 0) unzlibSync(stored, { out })
    } catch {
      this.refuse('an array cannot be unpacked')
    }
    return out.buffer
  }
}

export function readBinaryFbx(bytes: Uint8Array, path: string): FbxRecord {
  return { name: '', properties: [], children: new BinaryReader(bytes, path).records(bytes.length, 0) }
}
