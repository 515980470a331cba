import { withoutSimd, withSimd } from '../../engine/tables.js'
import * as layout from './table-layout.js'
import { compileEither, createFixedMemory, instantiate, type WasmModule } from './wasm.js'

/** The exports of wasm/tables/index.ts, which says what each reads and writes. A `count` is of entries in `list`. */
interface TableKernel {
  findWrites(fields: number, fieldCount: number, highest: number): number
  takeResults(count: number): 0 | 1
  land(count: number): void
  blend(entry: number): void
  blendAll(count: number): void
}

type ArrayType<T> = { new (buffer: ArrayBufferLike, start: number, length: number): T; BYTES_PER_ELEMENT: number }

const { LINE_BYTES, POSE_LENGTH, SCALED_POSE_LENGTH, STATE_LENGTH, VELOCITY_LENGTH } = layout
const FLOATS_PER_LINE = LINE_BYTES / Float32Array.BYTES_PER_ELEMENT

/** For each id. These add up the tables below. */
const DOUBLES = 2 * STATE_LENGTH + POSE_LENGTH + SCALED_POSE_LENGTH
const WORDS = STATE_LENGTH + 5 * SCALED_POSE_LENGTH + 2 * VELOCITY_LENGTH + 2

let compiled: Promise<WasmModule> | undefined

export function compileTableKernel(): Promise<WasmModule> {
  compiled ??= compileEither(withSimd, withoutSimd)
  return compiled
}

/** The memory of the tables that a tick writes for every awake body. It never grows, so the game's arrays stay valid. */
export class TableMemory {
  readonly kernel: TableKernel
  /** The rows of each table, and the floats from one field to the next. */
  readonly stride: number

  // By body: see `BodyTable`.
  readonly states: Float64Array
  readonly before: Float64Array
  readonly inverseFrames: Float64Array
  // By entity: see `Transforms` and `Interpolation`.
  readonly world: Float64Array
  readonly from: Float32Array
  readonly to: Float32Array
  /** The fields of `RenderTransform`. */
  readonly output: Float32Array
  /** The live fields of `Transform` and of `Rigidbody`, each followed by a copy of them. */
  readonly poseFields: Float32Array
  readonly velocityFields: Float32Array

  // What a call takes or leaves.
  /** The states that an engine has returned. */
  readonly results: Float32Array
  /** It has room for two integers for each id. */
  readonly list: Int32Array
  readonly alpha: Float64Array

  constructor(module: WasmModule, capacity: number) {
    // An odd number of cache lines, or the fields of one entity could all compete for the same cache set.
    const stride = (Math.ceil(capacity / FLOATS_PER_LINE) | 1) * FLOATS_PER_LINE
    const memory = createFixedMemory(layout.HEADER_BYTES + stride * (8 * DOUBLES + 4 * WORDS))
    const header = new Uint32Array(memory.buffer, 0, layout.HEADER_BYTES >> 2)
    let used = layout.HEADER_BYTES
    function take<T>(Type: ArrayType<T>, width: number, place: number): T {
      header[place >> 2] = used
      used += stride * width * Type.BYTES_PER_ELEMENT
      return new Type(memory.buffer, header[place >> 2], stride * width)
    }
    header[layout.FIELD_BYTES >> 2] = stride * Float32Array.BYTES_PER_ELEMENT
    this.kernel = instantiate(module, memory)
    this.stride = stride
    this.states = take(Float64Array, STATE_LENGTH, layout.STATES)
    this.before = take(Float64Array, STATE_LENGTH, layout.BEFORE)
    this.inverseFrames = take(Float64Array, POSE_LENGTH, layout.INVERSE_FRAMES)
    this.world = take(Float64Array, SCALED_POSE_LENGTH, layout.WORLD)
    this.from = take(Float32Array, SCALED_POSE_LENGTH, layout.FROM)
    this.to = take(Float32Array, SCALED_POSE_LENGTH, layout.TO)
    this.output = take(Float32Array, SCALED_POSE_LENGTH, layout.OUTPUT)
    this.poseFields = take(Float32Array, 2 * SCALED_POSE_LENGTH, layout.POSE_FIELDS)
    this.velocityFields = take(Float32Array, 2 * VELOCITY_LENGTH, layout.VELOCITY_FIELDS)
    this.results = take(Float32Array, STATE_LENGTH, layout.RESULTS)
    this.list = take(Int32Array, 2, layout.LIST)
    this.alpha = new Float64Array(memory.buffer, layout.ALPHA, 1)
  }
}
