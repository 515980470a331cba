import type { Archive } from '../../base/archive.js'
import type { IntList } from '../../base/collections/int-list.js'
import { PhysicsError } from '../../base/errors.js'
import { POSE_ROTATION, POSE_SCALE, POSE_STRIDE } from '../../base/math/pose.js'
import type { StateStore } from '../../base/store/state-store.js'
import type { TableMemory } from '../../kernel/table-kernel.js'
import type { Entities } from './entities.js'
import type { GameArray } from './game-arrays.js'
import { WatchedFields } from './watched-fields.js'

const IDENTITY = [0, 0, 0, 0, 0, 0, 1, 1, 1, 1]

/**
 * The fields of `Transform`, where some are the game's own arrays. Those lie outside the memory that is scanned, so `live`
 * mirrors them: it is filled before each comparison, and core's writes go to both. A value that another thread changes
 * meanwhile is thus checked and used as one copy. The rows of entities that core does not know are the game's alone.
 */
export class BorrowedFields extends WatchedFields {
  override readonly borrowsAny = true
  /** The game's array for each field that has one. */
  private readonly borrowed: (Float32Array | undefined)[]
  /** The start of each of `arrays`, as far as it is mirrored. */
  private readonly heads: Float32Array[] = []
  private readonly liveWords: Int32Array
  /**
   * How many snapshots have been taken, and by entity how many had been when core last took its row over. A restore puts back
   * the rows that were taken over since its snapshot, so it must leave these two alone.
   */
  private snapshots = 0
  private readonly takenAfter: Float64Array

  constructor(
    store: StateStore,
    memory: TableMemory,
    private readonly entities: Entities,
    private readonly arrays: readonly GameArray[],
  ) {
    super(store, memory, memory.poseFields)
    this.borrowed = IDENTITY.map((_, field) => arrays.find((given) => given.field === field)?.array)
    this.liveWords = new Int32Array(this.live.buffer, this.live.byteOffset, this.live.length)
    this.takenAfter = new Float64Array(entities.capacity)
    // bitECS leaves a removed entity's row as it is, and whatever makes an entity expects the identity.
    entities.onReuse((entity) => {
      this.takenAfter[entity] = this.snapshots
      for (let i = 0; i < arrays.length; i++) arrays[i].array[entity] = IDENTITY[arrays[i].field]
    })
  }

  override field(index: number): Float32Array {
    return this.borrowed[index] ?? super.field(index)
  }

  /** What the game has put in its arrays stays, and counts as a write. A rotation or a scale of all zeros was never set. */
  override reset(entity: number, values: readonly number[]): void {
    this.takenAfter[entity] = this.snapshots
    super.write(entity, 0, values)
    if (this.isBlank(entity, POSE_ROTATION, 4)) this.push(entity, POSE_ROTATION, 4)
    if (this.isBlank(entity, POSE_SCALE, 3)) this.push(entity, POSE_SCALE, 3)
  }

  override isBorrowed(field: number): boolean {
    return this.borrowed[field] !== undefined
  }

  override findWrites(highest: number, out: IntList): void {
    this.pullAll()
    super.findWrites(highest, out)
  }

  override isWritten(entity: number, first: number, count: number): boolean {
    for (let field = first; field < first + count; field++) {
      const array = this.borrowed[field]
      if (array) this.live[field * this.stride + entity] = array[entity]
    }
    return super.isWritten(entity, first, count)
  }

  override write(entity: number, first: number, values: readonly number[]): void {
    super.write(entity, first, values)
    this.push(entity, first, values.length)
  }

  override copy(entity: number, from: Float64Array, start: number, count: number): void {
    super.copy(entity, from, start, count)
    this.push(entity, 0, count)
  }

  override passOn(entity: number, count: number): void {
    this.push(entity, 0, count)
  }

  override restore(entity: number, first: number, count: number): void {
    super.restore(entity, first, count)
    this.push(entity, first, count)
  }

  override disregard(entity: number): void {
    for (let at = entity; at < this.live.length; at += this.stride) this.seen[at] = this.live[at]
  }

  override serialize(archive: Archive): void {
    if (!archive.isLoading) this.pullAll()
    super.serialize(archive)
    const { known, highest, highestInWorld, capacity } = this.entities
    const snapshot = archive.double(archive.isLoading ? 0 : ++this.snapshots)
    const last = archive.int(Math.max(highest, Math.min(highestInWorld, capacity - 1)))
    this.serializeRows(archive, highest + 1, last + 1)
    if (!archive.isLoading) return
    for (let entity = 1; entity <= last; entity++) {
      if (!known[entity] && this.takenAfter[entity] < snapshot) continue
      this.push(entity, 0, POSE_STRIDE)
      this.takenAfter[entity] = this.snapshots
    }
  }

  /** For the rows past the highest entity that core knows, which it may yet take over. They are loaded into `live`. */
  private serializeRows(archive: Archive, start: number, end: number): void {
    for (let i = 0; i < this.arrays.length; i++) {
      const { field, array } = this.arrays[i]
      const first = field * this.stride
      if (!archive.isLoading) for (let row = start; row < end; row++) this.live[first + row] = array[row]
      archive.range(this.liveWords, first + start, end - start)
    }
  }

  private isBlank(entity: number, first: number, count: number): boolean {
    for (let field = first; field < first + count; field++) if (this.borrowed[field]?.[entity] !== 0) return false
    return true
  }

  private pullAll(): void {
    const { arrays } = this
    const length = this.entities.highest + 1
    for (let i = 0; i < arrays.length; i++) {
      const { name, field, array } = arrays[i]
      if (array.length < length) {
        const message = `${name} has lost its buffer, as it does when that is transferred or its wasm memory grows`
        throw new PhysicsError('invalid-state', message, { field: name })
      }
      if (this.heads[i]?.length !== length) this.heads[i] = array.subarray(0, length)
      this.live.set(this.heads[i], field * this.stride)
    }
  }

  private push(entity: number, first: number, count: number): void {
    for (let field = first; field < first + count; field++) {
      const array = this.borrowed[field]
      if (array) array[entity] = this.live[field * this.stride + entity]
    }
  }
}
