// The buffers of src/contact-room.ts, which may move between steps.

import { ROOM_CONTACTS, ROOM_MAX_CONTACTS, ROOM_MAX_QUADS, ROOM_QUADS } from '../src/layout'
import { room } from './imports'

/** The raw contacts of the step's result. */
export function contacts(): usize {
  return load<usize>(room, ROOM_CONTACTS)
}

export function maxContacts(): u32 {
  return load<u32>(room, ROOM_MAX_CONTACTS)
}

/** The solver's packed contacts. */
export function quads(): usize {
  return load<usize>(room, ROOM_QUADS)
}

export function maxQuads(): u32 {
  return load<u32>(room, ROOM_MAX_QUADS)
}
