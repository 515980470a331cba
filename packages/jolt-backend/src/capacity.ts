import { CONTACT_STRIDE, type EngineSettings } from '@bitphys/core/backend'
import { COLLIDER_BYTES, QUAD_BYTES } from './layout.js'

/** Each of a block of flush cubes touches 26 others, and shares each of those contacts with one. */
const CONTACTS_PER_BODY = 14
/** For small worlds whose bodies have many parts. */
const SPARE_CONTACTS = 32768
/** Bounding boxes overlap more often than shapes touch. Pairs can also use the room that contacts leave. */
const PAIRS_PER_CONTACT = 2
/** A body with very many parts and triangles takes several. */
const SLOTS_PER_BODY = 2
const SPARE_SLOTS = 2048

/** Room to pack this many fours of contacts for each body. Jolt solves any more by itself, with the same result. */
const QUADS_PER_BODY = 0.5
const SPARE_QUADS = 1024

const TEMP_BYTES_PER_CONTACT = 520
const TEMP_BYTES_PER_BODY = 100
const SPARE_TEMP_BYTES = 2 * 2 ** 20
/** Upper bounds, for both of Jolt's caches with their hash tables, and for a body with its share of every table. */
const CACHE_BYTES_PER_CONTACT = 420
const CACHE_BYTES_PER_PAIR = 120
const BYTES_PER_BODY = 1500

/** The sizes of Jolt's fixed buffers. Past any of them, Jolt drops contacts in silence or aborts. */
export interface Capacity {
  readonly bodySlots: number
  readonly contacts: number
  readonly pairs: number
  readonly quads: number
  readonly tempBytes: number
  /** All of the above, and a full world of simple bodies. */
  readonly heapBytes: number
}

export function capacityFor({ maxBodies, maxIds }: EngineSettings): Capacity {
  const contacts = CONTACTS_PER_BODY * maxBodies + SPARE_CONTACTS
  const pairs = PAIRS_PER_CONTACT * contacts
  const quads = Math.ceil(QUADS_PER_BODY * maxBodies) + SPARE_QUADS
  const tempBytes = TEMP_BYTES_PER_CONTACT * contacts + TEMP_BYTES_PER_BODY * maxBodies + SPARE_TEMP_BYTES
  const contactBytes = (CACHE_BYTES_PER_CONTACT + CONTACT_STRIDE * 4) * contacts + CACHE_BYTES_PER_PAIR * pairs
  return {
    bodySlots: SLOTS_PER_BODY * maxBodies + SPARE_SLOTS,
    contacts,
    pairs,
    quads,
    tempBytes,
    heapBytes: tempBytes + contactBytes + QUAD_BYTES * quads + BYTES_PER_BODY * maxBodies + COLLIDER_BYTES * maxIds,
  }
}
