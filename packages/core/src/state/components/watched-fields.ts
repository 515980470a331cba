import type { IntSet } from '../../base/collections/int-set.js'
import type { StateStore } from '../../base/store/state-store.js'

const FLOATS_PER_CACHE_LINE = 16
/** The entities that are compared in one go. */
const BLOCK = FLOATS_PER_CACHE_LINE

/** The first block from `from` on in which two arrays of pairs differ, or else something past `last`. */
function findDifference(live: Float64Array, seen: Float64Array, from: number, last: number): number {
  let pair = from
  while (
    pair <= last &&
    live[pair] === seen[pair] &&
    live[pair + 1] === seen[pair + 1] &&
    live[pair + 2] === seen[pair + 2] &&
    live[pair + 3] === seen[pair + 3] &&
    live[pair + 4] === seen[pair + 4] &&
    live[pair + 5] === seen[pair + 5] &&
    live[pair + 6] === seen[pair + 6] &&
    live[pair + 7] === seen[pair + 7]
  ) {
    pair += BLOCK / 2
  }
  return pair
}

/** Float fields that the game writes directly. A write is noticed by comparing them with a copy. */
export class WatchedFields {
  /** Field `f` of entity `e` is at `f × stride + e`. */
  readonly live: Float32Array
  /** The values as core last saw or wrote them. */
  readonly seen: Float32Array
  readonly stride: number
  // The same memory as doubles, which compares two entities at once.
  private readonly livePairs: Float64Array
  private readonly seenPairs: Float64Array

  private readonly capacity: number

  constructor(
    store: StateStore,
    private readonly fieldCount: number,
  ) {
    const { capacity } = store
    this.capacity = capacity
    // An odd number of cache lines, or the fields of one entity could all compete for the same cache set.
    this.stride = (Math.ceil(capacity / FLOATS_PER_CACHE_LINE) | 1) * FLOATS_PER_CACHE_LINE
    this.live = new Float32Array(fieldCount * this.stride)
    this.seen = new Float32Array(fieldCount * this.stride)
    this.livePairs = new Float64Array(this.live.buffer)
    this.seenPairs = new Float64Array(this.seen.buffer)
    for (let start = 0; start < this.live.length; start += this.stride) {
      store.keep(this.live.subarray(start, start + capacity))
      store.keep(this.seen.subarray(start, start + capacity))
    }
  }

  /** The array that the game gets for one field. */
  field(index: number): Float32Array {
    return this.live.subarray(index * this.stride, index * this.stride + this.capacity)
  }

  /** Adds to `out` every entity up to `highest` that has a field which was written. */
  findWrites(highest: number, out: IntSet): void {
    const { livePairs, seenPairs, stride } = this
    for (let field = 0; field < this.fieldCount; field++) {
      const start = field * stride
      // The stride is a whole number of blocks, so the last one stays within its field.
      const last = (start + highest) >> 1
      let pair = findDifference(livePairs, seenPairs, start >> 1, last)
      for (; pair <= last; pair = findDifference(livePairs, seenPairs, pair + BLOCK / 2, last)) {
        this.findInBlock(2 * pair, start, highest, out)
      }
    }
  }

  private findInBlock(block: number, start: number, highest: number, out: IntSet): void {
    for (let at = block; at < block + BLOCK && at - start <= highest; at++) {
      if (this.live[at] !== this.seen[at]) out.add(at - start)
    }
  }

  isWritten(entity: number, first: number, count: number): boolean {
    const { live, seen, stride } = this
    for (let i = 0, at = first * stride + entity; i < count; i++, at += stride) if (live[at] !== seen[at]) return true
    return false
  }

  /** Copies as many live fields as `out` is long. */
  read<T extends number[]>(entity: number, first: number, out: T): T {
    for (let i = 0; i < out.length; i++) out[i] = this.live[(first + i) * this.stride + entity]
    return out
  }

  /** As `read`, without the writes that have yet to be noticed and checked. */
  readSeen<T extends number[]>(entity: number, first: number, out: T): T {
    for (let i = 0; i < out.length; i++) out[i] = this.seen[(first + i) * this.stride + entity]
    return out
  }

  /** Writes fields without that being noticed. */
  write(entity: number, first: number, values: readonly number[]): void {
    for (let i = 0, at = first * this.stride + entity; i < values.length; i++, at += this.stride) {
      this.live[at] = values[i]
      this.seen[at] = values[i]
    }
  }

  /** As `write` to the first six fields, from a flat array. It runs for every awake body, and V8 unrolls no loop itself. */
  copySix(entity: number, from: Float64Array, start: number): void {
    const { live, seen, stride } = this
    let at = entity
    seen[at] = live[at] = from[start]
    at += stride
    seen[at] = live[at] = from[start + 1]
    at += stride
    seen[at] = live[at] = from[start + 2]
    at += stride
    seen[at] = live[at] = from[start + 3]
    at += stride
    seen[at] = live[at] = from[start + 4]
    at += stride
    seen[at] = live[at] = from[start + 5]
  }

  copyOne(entity: number, field: number, from: Float64Array, start: number): void {
    const at = field * this.stride + entity
    this.seen[at] = this.live[at] = from[start]
  }

  /** Undoes the game's write. */
  restore(entity: number, first: number, count: number): void {
    for (let i = 0, at = first * this.stride + entity; i < count; i++, at += this.stride) this.live[at] = this.seen[at]
  }
}
