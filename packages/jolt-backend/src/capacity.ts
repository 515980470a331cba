import { CONTACT_STRIDE, type EngineSettings } from '@bitphys/core/backend'
import { COLLIDER_BYTES } from './layout.js'

/** Each of a block of flush cubes touches 26 others, and shares each of those contacts with one. */
const CONTACTS_PER_BODY = 14
/** For small worlds whose bodies have many parts. */
const SPARE_CONTACTS = 32768
/** Bounding boxes overlap more often than shapes touch. Pairs can also use the room that contacts leave. */
export const PAIRS_PER_CONTACT = 2
/** A body with very many parts and triangles takes several. */
const SLOTS_PER_BODY = 2
const SPARE_SLOTS = 2048

export const TEMP_BYTES_PER_CONTACT = 520
const TEMP_BYTES_PER_BODY = 100
/** What the contact solver's stand-in takes beyond Jolt's own room for contacts. */
const SOLVER_BYTES_PER_BODY = 1100
const SPARE_TEMP_BYTES = 2 * 2 ** 20
/** Upper bounds, for both of Jolt's caches with their hash tables, and for a body with its share of every table. */
const CACHE_BYTES_PER_CONTACT = 420
const CACHE_BYTES_PER_PAIR = 120
const BYTES_PER_BODY = 1500
/** An upper bound for the tables that Jolt makes at the start. */
const START_BYTES_PER_SLOT = 64

/** The most that a world holds. Past any of these, Jolt drops contacts or aborts. */
export interface Capacity {
  readonly bodySlots: number
  readonly contacts: number
  /** What Jolt allocates for an empty world. */
  readonly startBytes: number
  /** All of the above, and a full world of simple bodies. */
  readonly heapBytes: number
}

export function capacityFor({ maxBodies, maxIds }: EngineSettings): Capacity {
  const bodySlots = SLOTS_PER_BODY * maxBodies + SPARE_SLOTS
  const contacts = CONTACTS_PER_BODY * maxBodies + SPARE_CONTACTS
  const tempBytes = TEMP_BYTES_PER_BODY * maxBodies + SPARE_TEMP_BYTES
  const cacheBytes = CACHE_BYTES_PER_CONTACT + CACHE_BYTES_PER_PAIR * PAIRS_PER_CONTACT
  const contactBytes = (TEMP_BYTES_PER_CONTACT + cacheBytes + CONTACT_STRIDE * 4) * contacts
  return {
    bodySlots,
    contacts,
    startBytes: START_BYTES_PER_SLOT * bodySlots,
    heapBytes:
      tempBytes + contactBytes + (SOLVER_BYTES_PER_BODY + BYTES_PER_BODY) * maxBodies + COLLIDER_BYTES * maxIds,
  }
}
