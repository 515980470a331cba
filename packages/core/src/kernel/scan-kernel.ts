import { scan } from '../../engine/scan.js'
import { compileText, createFixedMemory, instantiate, type WasmModule } from './wasm.js'

export const FLOATS_PER_LINE = 16

/** The export of wasm/scan/index.ts. It counts in cache lines. */
type FindDifference = (first: number, last: number, distance: number) => number

let compiled: Promise<WasmModule> | undefined

export function compileScanKernel(): Promise<WasmModule> {
  compiled ??= compileText(scan)
  return compiled
}

/** The memory of a world's live fields. It never grows, so the game's arrays stay valid. */
export class FieldMemory {
  readonly findDifference: FindDifference
  /** The floats from one field to the next. */
  readonly stride: number
  private readonly floats: Float32Array
  private used = 0

  /** Each field has a float for each of `capacity` entities, and a copy of that. */
  constructor(module: WasmModule, fieldCount: number, capacity: number) {
    // An odd number of cache lines, or the fields of one entity could all compete for the same cache set.
    this.stride = (Math.ceil(capacity / FLOATS_PER_LINE) | 1) * FLOATS_PER_LINE
    const memory = createFixedMemory(2 * fieldCount * this.stride * Float32Array.BYTES_PER_ELEMENT)
    this.floats = new Float32Array(memory.buffer)
    this.findDifference = instantiate<{ findDifference: FindDifference }>(module, memory).findDifference
  }

  /** Room for that many fields, which follows what was taken last. */
  take(fieldCount: number): Float32Array {
    const start = this.used
    this.used += fieldCount * this.stride
    return this.floats.subarray(start, this.used)
  }
}
