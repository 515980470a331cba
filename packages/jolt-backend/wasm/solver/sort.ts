// Sorts islands, and the contacts of each, by counting them into buckets.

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

/** Turns the bytes that each bucket needs into the address of its next entry in a list. */
function layOut(buckets: usize, count: u32, list: usize): void {
  for (let bucket = buckets; bucket < buckets + count * 4; bucket += 4) {
    const size = load<u32>(bucket)
    store<usize>(bucket, list)
    list += size
  }
}

function putIn(bucket: usize, entry: u32): void {
  store<u32>(load<usize>(bucket), entry)
  store<usize>(bucket, load<usize>(bucket) + 4)
}

const SIZE_CLASSES: u32 = 33

/**
 * Replaces Jolt's sort of the islands, which starts with them in order. It is enough that the larger come first by powers
 * of two, as `LARGE_ISLAND` is one. Results do not depend on this order.
 */
export function sortIslands(list: usize, end: usize, sizes: usize): void {
  const count = u32(end - list) / 4
  const buckets = allocateZeros(SIZE_CLASSES)
  for (let island: u32 = 0; island < count; island++) {
    const bucket = buckets + clz(load<u32>(sizes + island * 4)) * 4
    store<u32>(bucket, load<u32>(bucket) + 4)
  }
  layOut(buckets, SIZE_CLASSES, list)
  for (let island: u32 = 0; island < count; island++) putIn(buckets + clz(load<u32>(sizes + island * 4)) * 4, island)
}

/** Returns a list of the items' addresses in Jolt's order, which is that of their keys. These are evenly spread hashes. */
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
  layOut(buckets, 1 << bits, sorted)
  for (let item = items; item < end; item += ITEM_BYTES) {
    putIn(buckets + u32(changetype<Item>(item).sortKey >> shift) * 4, u32(item))
  }
  for (let entry = sorted + 4; entry < sorted + count * 4; entry += 4) {
    const item = itemAt(entry)
    let place = entry
    for (; place > sorted && itemAt(place - 4).sortKey > item.sortKey; place -= 4) store<Item>(place, itemAt(place - 4))
    store<Item>(place, item)
  }
  return sorted
}
