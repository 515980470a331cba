// The buffers of src/contact-room.ts, and their growth during a step.

import {
  ARENA_BASE,
  ARENA_BYTES,
  ARENA_CURSOR_AT,
  ARENA_END,
  ARENA_EXTRA_BLOCKS,
  ARENA_LIMIT,
  ARENA_MARGIN,
  ARENA_MARK,
  ARENA_SIZE_AT,
  ROOM_CONSTRAINTS,
  ROOM_CONTACTS,
  ROOM_LOCK,
  ROOM_MAX_CONTACTS,
  ROOM_STEP_BLOCK,
  ROOM_STEP_BYTES,
  ROOM_STEP_EXTRA_BLOCKS,
  ROOM_STEP_USED,
  ROOM_WRITE_CACHE,
} from '../src/layout'
import { fetchAdd, lock, pushFront, unlock } from './heap'
import { joltFree, joltMalloc, room } from './imports'

const ALIGNMENT: u32 = 64
/** Of all that Jolt asks its temporary allocator for, only the constraints take more than this for each contact. */
const MAX_INDEX_BYTES: u32 = 64

/** The raw contacts of the step's result. */
export function contacts(): usize {
  return load<usize>(room, ROOM_CONTACTS)
}

export function maxContacts(): u32 {
  return load<u32>(room, ROOM_MAX_CONTACTS)
}

function allocate(bytes: u32): usize {
  const block = joltMalloc(bytes)
  if (block === 0) unreachable()
  return block
}

function aligned(number: u32): u32 {
  return (number + ALIGNMENT - 1) & ~(ALIGNMENT - 1)
}

/** Whole cache lines, which last until the step ends. */
export function allocateForStep(bytes: u32): usize {
  const start = fetchAdd(room + ROOM_STEP_USED, aligned(bytes))
  if (start + bytes <= load<u32>(room, ROOM_STEP_BYTES)) return aligned(load<u32>(room, ROOM_STEP_BLOCK)) + start
  const block = allocate(ALIGNMENT + bytes)
  pushFront(room + ROOM_STEP_EXTRA_BLOCKS, u32(block), block)
  return aligned(u32(block) + 1)
}

/** `TempAllocator::Allocate`. The constraints take nothing here, since they have an arena. */
export function allocateTemporary(_allocator: usize, bytes: u32): usize {
  if (bytes > MAX_INDEX_BYTES * maxContacts()) return ARENA_BASE
  return bytes === 0 ? 0 : allocate(bytes)
}

export function freeTemporary(_allocator: usize, block: usize, _bytes: u32): void {
  if (block !== ARENA_BASE) joltFree(block)
}

function isPastMark(arena: usize): bool {
  return load<u32>(load<usize>(arena, ARENA_CURSOR_AT)) > load<u32>(arena, ARENA_MARK)
}

/** Doubles an arena with another block, and sends Jolt's cursor there. At the limit, it tells Jolt where the last one ends. */
function extend(arena: usize): void {
  const total = load<u32>(arena, ARENA_BYTES)
  const bytes = min(total, load<u32>(arena, ARENA_LIMIT) - total)
  if (bytes === 0) {
    store<u32>(load<usize>(arena, ARENA_SIZE_AT), load<u32>(arena, ARENA_END))
    store<u32>(arena, u32.MAX_VALUE, ARENA_MARK)
    return
  }
  const margin = load<u32>(arena, ARENA_MARGIN)
  const block = allocate(ALIGNMENT + bytes + margin)
  const start = aligned(u32(block) + 1) - ARENA_BASE
  store<usize>(block, load<usize>(arena, ARENA_EXTRA_BLOCKS))
  store<usize>(arena, block, ARENA_EXTRA_BLOCKS)
  store<u32>(arena, total + bytes, ARENA_BYTES)
  store<u32>(arena, start + bytes + margin, ARENA_END)
  // The cursor moves first, or another thread could pass the new mark and then write on in the old block.
  const cursor = load<usize>(arena, ARENA_CURSOR_AT)
  if (ASC_FEATURE_THREADS) atomic.store<u32>(cursor, start)
  else store<u32>(cursor, start)
  store<u32>(arena, start + bytes, ARENA_MARK)
}

function keepRoom(arena: usize): void {
  if (!isPastMark(arena)) return
  lock(room + ROOM_LOCK)
  if (isPastMark(arena)) extend(arena)
  unlock(room + ROOM_LOCK)
}

/** Call before each pair of bodies that Jolt is given. */
export function keepRoomForPair(): void {
  keepRoom(load<usize>(room, ROOM_WRITE_CACHE))
}

/** Call for each manifold. Jolt has cached it by then, and is about to make its constraint. */
export function keepRoomForContact(): void {
  keepRoomForPair()
  keepRoom(load<usize>(room, ROOM_CONSTRAINTS))
}
