import type { Archive, Serializable } from '../../base/archive.js'
import type { IntList } from '../../base/collections/int-list.js'
import { Column } from '../../base/store/columns.js'
import type { StateStore } from '../../base/store/state-store.js'
import type { TableMemory } from '../../kernel/table-kernel.js'

/** Float fields that the game writes directly. A write is noticed by comparing them with a copy. */
export class WatchedFields implements Serializable {
  /** Field `f` of entity `e` is at `f × stride + e`. */
  readonly live: Float32Array
  /** The values as core last saw or wrote them. */
  readonly seen: Float32Array
  readonly stride: number
  /** Whether any field's array is the game's own. */
  readonly borrowsAny: boolean = false
  private readonly capacity: number
  private readonly fieldCount: number
  private readonly columns: Column<Float32Array>[] = []

  /** `floats` are the fields in `memory`, and then their copies. */
  constructor(
    store: StateStore,
    private readonly memory: TableMemory,
    floats: Float32Array,
  ) {
    const { capacity } = store
    this.capacity = capacity
    this.stride = memory.stride
    this.live = floats.subarray(0, floats.length / 2)
    this.seen = floats.subarray(floats.length / 2)
    this.fieldCount = this.live.length / this.stride
    for (let start = 0; start < this.live.length; start += this.stride) {
      for (const half of [this.live, this.seen]) {
        this.columns.push(new Column(half.subarray(start, start + capacity), 1, store.entityIds))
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

  /** Appends every entity up to `highest` that has a field which was written, in rising order. */
  findWrites(highest: number, out: IntList): void {
    const { kernel, list } = this.memory
    const count = kernel.findWrites(this.live.byteOffset, this.fieldCount, highest)
    for (let i = 0; i < count; i++) out.push(list[i])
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

  /** As `write` to the first `count` fields, from a flat array. */
  copy(entity: number, from: Float64Array, start: number, count: number): void {
    const { live, seen, stride } = this
    for (let i = 0, at = entity; i < count; i++, at += stride) seen[at] = live[at] = from[start + i]
  }

  /** Call when the kernel has written the first `count` fields. */
  passOn(_entity: number, _count: number): void {}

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
