import type { Archive, Serializable } from '../../base/archive.js'
import type { IntSet } from '../../base/collections/int-set.js'
import { Column } from '../../base/store/columns.js'
import type { StateStore } from '../../base/store/state-store.js'
import { type FieldMemory, FLOATS_PER_LINE } from '../../kernel/scan-kernel.js'

/** Float fields that the game writes directly. A write is noticed by comparing them with a copy. */
export class WatchedFields implements Serializable {
  /** Field `f` of entity `e` is at `f × stride + e`. */
  readonly live: Float32Array
  /** The values as core last saw or wrote them. */
  readonly seen: Float32Array
  readonly stride: number
  private readonly capacity: number
  private readonly columns: Column<Float32Array>[] = []

  constructor(
    store: StateStore,
    private readonly memory: FieldMemory,
    private readonly fieldCount: number,
  ) {
    const { capacity } = store
    this.capacity = capacity
    this.stride = memory.stride
    this.live = memory.take(fieldCount)
    this.seen = memory.take(fieldCount)
    for (let start = 0; start < this.live.length; start += this.stride) {
      for (const floats of [this.live, this.seen]) {
        this.columns.push(new Column(floats.subarray(start, start + capacity), 1, store.entityIds))
      }
    }
    store.add(this)
  }

  /** The array that the game gets for one field. */
  field(index: number): Float32Array {
    return this.live.subarray(index * this.stride, index * this.stride + this.capacity)
  }

  /** Whether a field's array is the game's own. */
  isBorrowed(_field: number): boolean {
    return false
  }

  /** Gives an entity that core has just come to know the defaults of all fields. */
  reset(entity: number, values: readonly number[]): void {
    this.write(entity, 0, values)
  }

  /** Adds to `out` every entity up to `highest` that has a field which was written. */
  findWrites(highest: number, out: IntSet): void {
    const { findDifference } = this.memory
    const origin = this.live.byteOffset / (FLOATS_PER_LINE * Float32Array.BYTES_PER_ELEMENT)
    const distance = this.live.length / FLOATS_PER_LINE
    for (let field = 0; field < this.fieldCount; field++) {
      const start = field * this.stride
      const first = origin + start / FLOATS_PER_LINE
      const last = first + Math.floor(highest / FLOATS_PER_LINE)
      for (
        let line = findDifference(first, last, distance);
        line <= last;
        line = findDifference(line + 1, last, distance)
      ) {
        this.findInLine((line - first) * FLOATS_PER_LINE, start, highest, out)
      }
    }
  }

  private findInLine(first: number, start: number, highest: number, out: IntSet): void {
    for (let entity = first; entity < first + FLOATS_PER_LINE && entity <= highest; entity++) {
      if (this.live[start + entity] !== this.seen[start + entity]) out.add(entity)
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

  /** Stops finding the writes to an entity that core does not know. */
  disregard(entity: number): void {
    this.restore(entity, 0, this.fieldCount)
  }

  serialize(archive: Archive): void {
    for (let i = 0; i < this.columns.length; i++) this.columns[i].serialize(archive)
  }
}
