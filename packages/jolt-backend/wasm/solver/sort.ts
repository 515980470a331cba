// Jolt sorts the contacts of an island by a hash, so that their order is repeatable. Hashes are spread evenly, and a large
// island is therefore sorted fastest by buckets. The order is Jolt's.

import { QUAD_BYTES, SOLVER_SORT_KEY, WORLD_QUAD_COUNT } from '../../src/layout'
import { fetchAdd } from '../heap'
import { joltSortContacts, world } from '../imports'
import { maxQuads, quads } from '../room'
import { constraintAt } from './constraints'

const MIN_COUNT: u32 = 128
/** An item is a key and the offset of its constraint. */
const ITEM_OFFSET = 8
const ITEM_BYTES: u32 = 12

/** Puts an item among those before it. Returns false if one has the same key, which only Jolt can put in order. */
function insertSorted(first: usize, item: usize): bool {
  const key = load<u64>(item)
  const offset = load<u32>(item, ITEM_OFFSET)
  for (; item > first && load<u64>(item - ITEM_BYTES) >= key; item -= ITEM_BYTES) {
    if (load<u64>(item - ITEM_BYTES) === key) return false
    store<u64>(item, load<u64>(item - ITEM_BYTES))
    store<u32>(item, load<u32>(item - ITEM_BYTES, ITEM_OFFSET), ITEM_OFFSET)
  }
  store<u64>(item, key)
  store<u32>(item, offset, ITEM_OFFSET)
  return true
}

/** Returns false, with the run unchanged, if it is left to Jolt. */
function sortByBuckets(start: usize, count: u32, manager: usize): bool {
  const bits = 32 - clz(count)
  const shift = u64(64 - bits)
  const bucketBytes = u32(4) << bits
  const room = (count * (8 + ITEM_BYTES) + bucketBytes) / QUAD_BYTES + 1
  const first = fetchAdd(world + WORLD_QUAD_COUNT, room)
  if (first + room > maxQuads()) return false
  const keys = quads() + first * QUAD_BYTES
  const items = keys + count * 8
  const buckets = items + count * ITEM_BYTES

  for (let index: u32 = 0; index < count; index++) {
    store<u64>(keys + index * 8, load<u64>(constraintAt(manager, start + index * 4), SOLVER_SORT_KEY))
  }
  for (let bucket = buckets; bucket < buckets + bucketBytes; bucket += 4) store<u32>(bucket, 0)
  for (let key = keys; key < items; key += 8) {
    const bucket = buckets + u32(load<u64>(key) >> shift) * 4
    store<u32>(bucket, load<u32>(bucket) + ITEM_BYTES)
  }
  // Each size becomes the address of the bucket's next item.
  for (let bucket = buckets, next = items; bucket < buckets + bucketBytes; bucket += 4) {
    const size = load<u32>(bucket)
    store<usize>(bucket, next)
    next += size
  }
  for (let index: u32 = 0; index < count; index++) {
    const key = load<u64>(keys + index * 8)
    const bucket = buckets + u32(key >> shift) * 4
    const item = load<usize>(bucket)
    store<usize>(bucket, item + ITEM_BYTES)
    store<u64>(item, key)
    store<u32>(item, load<u32>(start + index * 4), ITEM_OFFSET)
  }
  for (let item = items; item < buckets; item += ITEM_BYTES) if (!insertSorted(items, item)) return false
  for (let index: u32 = 0; index < count; index++) {
    store<u32>(start + index * 4, load<u32>(items + index * ITEM_BYTES, ITEM_OFFSET))
  }
  return true
}

/** The quicksort of `ContactConstraintManager::SortContacts`. */
export function sortContacts(start: usize, end: usize, manager: usize): void {
  const count = u32(end - start) / 4
  if (count < MIN_COUNT || !sortByBuckets(start, count, manager)) joltSortContacts(start, end, manager)
}
