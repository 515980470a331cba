// Jolt solves the contacts of an island in the order of a hash. Hashes are spread evenly, so buckets sort them fastest.

import { allocateForStep } from '../room'
import { ITEM_BYTES, Item } from './islands'

/** `count` words of 0. */
export function allocateZeros(count: u32): usize {
  const words = allocateForStep((count * 4 + 15) & ~15)
  for (let at = words; at < words + count * 4; at += 16) v128.store(at, i32x4.splat(0))
  return words
}

export function itemAt(entry: usize): Item {
  return load<Item>(entry)
}

/** Returns a list of the items' addresses, in the order of their keys. */
export function sortItems(items: usize, count: u32): usize {
  const bits = 32 - clz(count)
  const shift = u64(64 - bits)
  const end = items + count * ITEM_BYTES
  const buckets = allocateZeros(1 << bits)
  const sorted = allocateForStep(count * 4)
  for (let item = items; item < end; item += ITEM_BYTES) {
    const bucket = buckets + u32(changetype<Item>(item).sortKey >> shift) * 4
    store<u32>(bucket, load<u32>(bucket) + 4)
  }
  // Each size becomes the address of the bucket's next entry.
  for (let bucket = buckets, next = sorted; bucket < buckets + (4 << bits); bucket += 4) {
    const size = load<u32>(bucket)
    store<usize>(bucket, next)
    next += size
  }
  for (let item = items; item < end; item += ITEM_BYTES) {
    const bucket = buckets + u32(changetype<Item>(item).sortKey >> shift) * 4
    store<usize>(load<usize>(bucket), item)
    store<usize>(bucket, load<usize>(bucket) + 4)
  }
  for (let entry = sorted + 4; entry < sorted + count * 4; entry += 4) {
    const item = itemAt(entry)
    let place = entry
    for (; place > sorted && itemAt(place - 4).sortKey > item.sortKey; place -= 4) store<Item>(place, itemAt(place - 4))
    store<Item>(place, item)
  }
  return sorted
}
