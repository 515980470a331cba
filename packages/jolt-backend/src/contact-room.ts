// Jolt sizes its buffers for contacts once, and they are most of a world's memory. So it is started with next to none, and
// is given buffers from one block of ours, which is replaced by a larger one between steps.

import { type Archive, CONTACT_STRIDE, PhysicsError } from '@bitphys/core/backend'
import { type Capacity, TEMP_BYTES_PER_CONTACT } from './capacity.js'
import { alignToCacheLine, type Heap } from './heap.js'
import * as layout from './layout.js'
import { START_CONTACTS, type System } from './system.js'

/** The contacts that every world has room for, beside those that are expected. */
const LEAST_CONTACTS = 4096
/** Growing copies a cache, so each time gives at least this many times the room. */
const GROWTH = 1.5
/** There is always room for this many times what the last step used. */
const HEADROOM = 2
const CONTACTS_PER_QUAD = 4
/** A hash table has at most a bucket for this many contacts of a full world. */
const CONTACTS_PER_BUCKET = 2
export const EMPTY_BUCKET = -1

export class ContactRoom {
  /** Where the step module finds its buffers: see `ROOM_CONTACTS` in layout.ts. */
  readonly address: number
  private readonly caches: readonly number[]
  private readonly tempAllocator: number
  private readonly cacheBytesPerContact: number
  private block = 0
  /** The contacts that the last step took the room of. */
  private used = 0
  /** The most contacts that it can grow to. It is lowered if memory runs out. */
  private limit: number

  constructor(
    private readonly heap: Heap,
    private readonly system: System,
    private readonly capacity: Capacity,
  ) {
    this.address = heap.allocate(layout.ROOM_BYTES, 'contacts')
    this.caches = [system.address + layout.SYSTEM_CACHE_1, system.address + layout.SYSTEM_CACHE_2]
    this.tempAllocator = this.read(system.joltInterface + layout.INTERFACE_TEMP_ALLOCATOR)
    this.cacheBytesPerContact = this.read(this.caches[0] + layout.CACHE_SIZE) / START_CONTACTS
    this.limit = capacity.contacts
    const buckets = 1 << (32 - Math.clz32(capacity.contacts / CONTACTS_PER_BUCKET - 1))
    for (const cache of this.caches)
      for (const map of [0, layout.CACHE_PAIR_MAP]) this.giveBuckets(cache + map, buckets)
    this.allocate(LEAST_CONTACTS)
  }

  /** How many contacts there is room for. */
  get size(): number {
    return this.read(this.address + layout.ROOM_MAX_CONTACTS)
  }

  /** The address of the raw contacts of a step. */
  get results(): number {
    return this.read(this.address + layout.ROOM_CONTACTS)
  }

  /** Before a step: makes room for `expected` contacts and some more, as far as the limit allows. */
  prepare(expected: number): void {
    const wanted = Math.max(expected + LEAST_CONTACTS, HEADROOM * this.used)
    if (wanted > this.size && this.size < this.limit) this.grow(wanted)
  }

  /**
   * After a step that found this many contacts. Returns whether it has run out of room that cannot grow. The bindings drop
   * the error that Jolt returns for a full cache.
   */
  review(found: number): boolean {
    const { caches, size } = this
    const cacheBytes = Math.max(this.usedBytesOf(caches[0]), this.usedBytesOf(caches[1]))
    const isFull = found > size || cacheBytes === size * this.cacheBytesPerContact
    this.used = isFull ? this.limit : Math.max(found, cacheBytes / this.cacheBytesPerContact) | 0
    return isFull && size >= this.limit
  }

  /** Follows the rest of the heap, which holds the addresses and the counts. */
  serialize(archive: Archive): void {
    this.block = archive.int(this.block)
    this.used = archive.int(this.used)
    for (let index = 0; index < this.caches.length; index++) {
      const cache = this.caches[index]
      archive.range(this.heap.ints, this.read(cache) >> 2, this.usedBytesOf(cache) >> 2)
    }
  }

  private read(address: number): number {
    return this.heap.ints[address >> 2]
  }

  private write(address: number, value: number): void {
    this.heap.ints[address >> 2] = value
  }

  private usedBytesOf(cache: number): number {
    return Math.min(this.read(cache + layout.CACHE_USED), this.read(cache + layout.CACHE_SIZE))
  }

  private giveBuckets(map: number, count: number): void {
    const buckets = this.heap.allocate(count * 4, 'contacts')
    this.heap.ints.fill(EMPTY_BUCKET, buckets >> 2, (buckets >> 2) + count)
    this.write(map + layout.CACHE_BUCKETS, buckets)
    this.write(map + layout.CACHE_BUCKET_COUNT, count)
    this.write(map + layout.CACHE_MAX_BUCKETS, count)
  }

  private grow(wanted: number): void {
    const { heap, caches, size } = this
    // A cache refers to its entries by offset, so it can move. Freeing first lets the block grow where it is.
    const contents = caches.map((cache) =>
      heap.bytes.slice(this.read(cache), this.read(cache) + this.usedBytesOf(cache)),
    )
    heap.map.release(this.block)
    heap.free(this.block)
    try {
      this.allocate(Math.min(Math.ceil(Math.max(wanted, GROWTH * size)), this.limit))
    } catch (error) {
      if (!(error instanceof PhysicsError)) throw error
      this.limit = size
      this.allocate(size)
    }
    for (const [index, cache] of caches.entries()) heap.bytes.set(contents[index], this.read(cache))
  }

  private allocate(contacts: number): void {
    const { heap, capacity, address } = this
    const quads = Math.min(Math.ceil(contacts / CONTACTS_PER_QUAD), capacity.quads)
    const cacheBytes = contacts * this.cacheBytesPerContact
    const tempBytes = contacts * TEMP_BYTES_PER_CONTACT + capacity.tempBytes
    const buffers = [
      { at: this.caches[0], bytes: cacheBytes, sizeAt: this.caches[0] + layout.CACHE_SIZE, size: cacheBytes },
      { at: this.caches[1], bytes: cacheBytes, sizeAt: this.caches[1] + layout.CACHE_SIZE, size: cacheBytes },
      {
        at: this.tempAllocator + layout.TEMP_ALLOCATOR_BASE,
        bytes: tempBytes,
        sizeAt: this.tempAllocator + layout.TEMP_ALLOCATOR_SIZE,
        size: tempBytes,
      },
      {
        at: address + layout.ROOM_QUADS,
        bytes: quads * layout.QUAD_BYTES,
        sizeAt: address + layout.ROOM_MAX_QUADS,
        size: quads,
      },
      {
        at: address + layout.ROOM_CONTACTS,
        bytes: contacts * CONTACT_STRIDE * 4,
        sizeAt: address + layout.ROOM_MAX_CONTACTS,
        size: contacts,
      },
    ]
    const total = buffers.reduce((sum, { bytes }) => sum + alignToCacheLine(bytes), alignToCacheLine(1))
    this.block = heap.allocate(total, `${contacts} contacts`)
    heap.map.exclude(this.block)
    let next = alignToCacheLine(this.block)
    for (const { at, bytes, sizeAt, size } of buffers) {
      this.write(at, next)
      this.write(sizeAt, size)
      next += alignToCacheLine(bytes)
    }
    this.write(this.system.address + layout.SYSTEM_MAX_CONTACTS, contacts)
  }
}
