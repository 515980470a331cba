// Jolt sizes its buffers for contacts once, and they are most of a world's memory. So it is started with next to none, and
// is given arenas that grow during a step. Only the lists that must be in one piece have their full size from the start.

import { type Archive, CONTACT_STRIDE } from '@bitphys/core/backend'
import { Arena } from './arena.js'
import { type Capacity, TEMP_BYTES_PER_CONTACT } from './capacity.js'
import { alignToCacheLine, type Heap } from './heap.js'
import * as layout from './layout.js'
import { START_CONTACTS, type System } from './system.js'

const START_BYTES = 2 ** 18
/** For two blocks of 4 kB on each of 17 threads. */
const CACHE_MARGIN = 2 ** 18
/** For the constraints that each of 17 threads holds back: see wasm/contact-lists.ts. */
const CONSTRAINT_MARGIN = 2 ** 17
/** The block for what lasts one step grows to this many times what a step has asked for. */
const STEP_HEADROOM = 1.5
/** A hash table has at most a bucket for this many contacts of a full world. */
const CONTACTS_PER_BUCKET = 2
export const EMPTY_BUCKET = -1

export class ContactRoom {
  /** Where the step module finds its buffers: see `ROOM_CONTACTS` in layout.ts. */
  readonly address: number
  /** How many contacts there is room for. */
  readonly size: number
  /** The address of the raw contacts of a step. */
  readonly results: number
  private readonly caches: readonly Arena[]
  private readonly constraints: Arena

  /** `seesPairs` is false if Jolt's own broad phase runs. Nothing can then grow a cache in time, so they start full size. */
  constructor(
    private readonly heap: Heap,
    private readonly system: System,
    capacity: Capacity,
    seesPairs: boolean,
  ) {
    this.size = capacity.contacts
    this.address = heap.allocate(layout.ROOM_BYTES, 'contacts')
    heap.bytes.fill(0, this.address, this.address + layout.ROOM_BYTES)
    this.results = heap.allocateScratch(this.size * CONTACT_STRIDE * 4, 'contacts')
    this.caches = [layout.SYSTEM_CACHE_1, layout.SYSTEM_CACHE_2].map((offset) =>
      this.createCache(system.address + offset, seesPairs),
    )
    this.constraints = new Arena(heap, {
      cursorAt: system.address + layout.SYSTEM_CONSTRAINT_CURSOR,
      bytes: START_BYTES,
      limit: this.size * TEMP_BYTES_PER_CONTACT,
      margin: CONSTRAINT_MARGIN,
    })
    this.write(this.address + layout.ROOM_CONTACTS, this.results)
    this.write(this.address + layout.ROOM_MAX_CONTACTS, this.size)
    this.write(this.address + layout.ROOM_CONSTRAINTS, this.constraints.address)
    this.write(system.address + layout.SYSTEM_MAX_CONTACTS, this.size)
  }

  beginStep(): void {
    const cache = this.caches[this.writeIndex]
    cache.open()
    this.constraints.open()
    this.write(this.address + layout.ROOM_STEP_USED, 0)
    this.write(this.address + layout.ROOM_WRITE_CACHE, cache.address)
  }

  /**
   * After a step that found this many contacts. Returns whether it has run out of room. The bindings drop the error that
   * Jolt returns for a full cache.
   */
  endStep(found: number): boolean {
    // The cache that this step has written is read by the next.
    this.caches[this.writeIndex].merge()
    this.constraints.merge()
    this.mergeStepBlocks()
    return found > this.size || this.caches[1 - this.writeIndex].isFull
  }

  /** Follows the rest of the heap, which holds the addresses and the counts. */
  serialize(archive: Archive): void {
    this.caches.forEach(archive.part)
  }

  private get writeIndex(): number {
    return this.read(this.system.address + layout.SYSTEM_WRITE_CACHE_INDEX)
  }

  private read(address: number): number {
    return this.heap.ints[address >> 2]
  }

  private write(address: number, value: number): void {
    this.heap.ints[address >> 2] = value
  }

  private createCache(cache: number, grows: boolean): Arena {
    const sizeAt = cache + layout.CACHE_SIZE
    const limit = (this.size * this.read(sizeAt)) / START_CONTACTS
    const buckets = 1 << (32 - Math.clz32(this.size / CONTACTS_PER_BUCKET - 1))
    for (const map of [0, layout.CACHE_PAIR_MAP]) this.giveBuckets(cache + map, buckets)
    this.write(cache, layout.ARENA_BASE)
    const bytes = grows ? START_BYTES : limit
    return new Arena(this.heap, { cursorAt: cache + layout.CACHE_USED, sizeAt, bytes, limit, margin: CACHE_MARGIN })
  }

  private giveBuckets(map: number, count: number): void {
    const buckets = this.heap.allocate(count * 4, 'contacts')
    this.heap.ints.fill(EMPTY_BUCKET, buckets >> 2, (buckets >> 2) + count)
    this.write(map + layout.CACHE_BUCKETS, buckets)
    this.write(map + layout.CACHE_BUCKET_COUNT, count)
    this.write(map + layout.CACHE_MAX_BUCKETS, count)
  }

  /** If the heap has no room in one piece, the old block stays, and the next step takes extra blocks again. */
  private mergeStepBlocks(): void {
    const { address, heap } = this
    if (!heap.freeChain(address + layout.ROOM_STEP_EXTRA_BLOCKS)) return
    const bytes = Math.ceil(STEP_HEADROOM * this.read(address + layout.ROOM_STEP_USED))
    const block = heap.replaceScratch(this.read(address + layout.ROOM_STEP_BLOCK), alignToCacheLine(1) + bytes)
    if (block === 0) return
    this.write(address + layout.ROOM_STEP_BLOCK, block)
    this.write(address + layout.ROOM_STEP_BYTES, bytes)
  }
}
