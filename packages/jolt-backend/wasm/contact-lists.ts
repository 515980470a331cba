// The step's two lists that all threads add to: the raw contacts, and the solver's constraints. If threads added one at a
// time, each would have to fetch the ends of both from the others' caches. So they hold theirs back, and add them in runs.

import {
  ARENA_BASE,
  ISLANDS_CONTACT_LINKS,
  SCRATCH_HELD_CONSTRAINTS,
  SCRATCH_HELD_CONTACTS,
  SCRATCH_HELD_ENTRIES,
  SYSTEM_CONSTRAINT_COUNT,
  SYSTEM_CONSTRAINT_OFFSETS,
  SYSTEM_ISLANDS,
  SYSTEM_MAX_CONTACTS,
  VECTOR_BYTES,
  WORLD_CONTACT_COUNT,
} from '../src/layout'
import { copyVectors, fetchAdd, isShared } from './heap'
import { CONTACT_STRIDE, system, world } from './imports'
import { contacts, keepRoomForContact, maxContacts } from './room'
import { scratchAt } from './scratch'

const MAX_HELD: u32 = 32
/** The entry of a held constraint has its size, and then the awake index of a body of its island. */
const ENTRY_BYTES: u32 = 8

// Wasm globals belong to one thread.
let isHolding = false
let heldContacts: u32 = 0
let heldConstraints: u32 = 0
let heldBytes: u32 = 0

/** Returns the index of the first of some constraints in the low half, and its offset in the high half. */
function takeConstraints(count: u32, bytes: u32): u64 {
  const both = (u64(bytes) << 32) | count
  const counter = system + SYSTEM_CONSTRAINT_COUNT
  if (ASC_FEATURE_THREADS) if (isShared()) return atomic.add<u64>(counter, both)
  const taken = load<u64>(counter)
  store<u64>(counter, taken + both)
  return taken
}

/** Returns the address of the constraint, or 0 if there is no room. */
function listConstraint(index: u32, offset: u32, awakeIndex: u32): usize {
  if (index >= load<u32>(system, SYSTEM_MAX_CONTACTS)) return 0
  store<u32>(load<usize>(system, SYSTEM_ISLANDS + ISLANDS_CONTACT_LINKS) + index * 4, awakeIndex)
  store<u32>(load<usize>(system, SYSTEM_CONSTRAINT_OFFSETS) + index * 4, offset)
  return ARENA_BASE + offset
}

function addHeldContacts(): void {
  const first = min(fetchAdd(world + WORLD_CONTACT_COUNT, heldContacts), maxContacts())
  const bytes = min(heldContacts, maxContacts() - first) * CONTACT_STRIDE * 4
  memory.copy(contacts() + first * CONTACT_STRIDE * 4, scratchAt(SCRATCH_HELD_CONTACTS), bytes)
  heldContacts = 0
}

function addHeldConstraints(): void {
  keepRoomForContact()
  const taken = takeConstraints(heldConstraints, heldBytes)
  for (let index: u32 = 0, offset: u32 = 0; index < heldConstraints; index++) {
    const entry = scratchAt(SCRATCH_HELD_ENTRIES) + index * ENTRY_BYTES
    const constraint = listConstraint(u32(taken) + index, u32(taken >> 32) + offset, load<u32>(entry, 4))
    if (constraint === 0) break
    copyVectors(constraint, scratchAt(SCRATCH_HELD_CONSTRAINTS) + offset, load<u32>(entry) / VECTOR_BYTES)
    offset += load<u32>(entry)
  }
  heldConstraints = 0
  heldBytes = 0
}

function addHeld(): void {
  if (heldContacts !== 0) addHeldContacts()
  if (heldConstraints !== 0) addHeldConstraints()
}

/** `endHolding` must follow within the same job. */
export function beginHolding(): void {
  isHolding = isShared()
}

export function endHolding(): void {
  addHeld()
  isHolding = false
}

/** Returns the address of a new raw contact, or 0 if there is no room. It stays valid until the next. */
export function allocateContact(): usize {
  keepRoomForContact()
  if (isHolding) {
    if (heldContacts === MAX_HELD) addHeld()
    return scratchAt(SCRATCH_HELD_CONTACTS) + heldContacts++ * CONTACT_STRIDE * 4
  }
  const index = fetchAdd(world + WORLD_CONTACT_COUNT)
  return index < maxContacts() ? contacts() + index * CONTACT_STRIDE * 4 : 0
}

/** The same for the constraint of the last contact, which joins the island of the body with this awake index. */
export function allocateConstraint(bytes: u32, awakeIndex: u32): usize {
  if (!isHolding) {
    const taken = takeConstraints(1, bytes)
    return listConstraint(u32(taken), u32(taken >> 32), awakeIndex)
  }
  const entry = scratchAt(SCRATCH_HELD_ENTRIES) + heldConstraints++ * ENTRY_BYTES
  store<u32>(entry, bytes)
  store<u32>(entry, awakeIndex, 4)
  heldBytes += bytes
  return scratchAt(SCRATCH_HELD_CONSTRAINTS) + heldBytes - bytes
}
