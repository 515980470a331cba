import { COLLIDER_BYTES, COLLIDER_EXCLUDED, COLLIDER_LAYER, COLLIDER_MASK, RECORD_COLLIDER_SPAN } from '../src/layout'
import { colliderOf, partAt } from './heap'
import { colliders } from './imports'

/** Bodies with more pairs of parts than this are filtered hit by hit instead. */
const MAX_PART_PAIRS: u64 = 16384

export function colliderAt(id: u32): usize {
  return colliders + id * COLLIDER_BYTES
}

function accepts(collider: usize, other: usize): bool {
  const layer = u32(load<u8>(other, COLLIDER_LAYER))
  return ((load<u32>(collider + (layer >> 5) * 4, COLLIDER_MASK) >> (layer & 31)) & 1) !== 0
}

function excludes(collider: usize, id: u32): bool {
  const list = load<usize>(collider, COLLIDER_EXCLUDED)
  if (list === 0) return false
  let low: u32 = 1
  let high = load<u32>(list)
  while (low <= high) {
    const middle = (low + high) >> 1
    const found = load<u32>(list + middle * 4)
    if (found === id) return true
    if (found < id) low = middle + 1
    else high = middle - 1
  }
  return false
}

export function partsMeet(part1: usize, part2: usize): bool {
  const collider1 = colliderAt(colliderOf(part1))
  const collider2 = colliderAt(colliderOf(part2))
  return accepts(collider1, collider2) && accepts(collider2, collider1) && !excludes(collider1, colliderOf(part2))
}

/** Whether any parts of two bodies meet. The broad phase asks, so a refused pair takes no room in any cache. */
export function recordsMeet(record1: usize, record2: usize): bool {
  const span1 = load<u32>(record1, RECORD_COLLIDER_SPAN)
  const span2 = load<u32>(record2, RECORD_COLLIDER_SPAN)
  if (u64(span1) * u64(span2) > MAX_PART_PAIRS) return true
  for (let index1: u32 = 0; index1 < span1; index1++) {
    for (let index2: u32 = 0; index2 < span2; index2++) {
      if (partsMeet(partAt(record1, index1), partAt(record2, index2))) return true
    }
  }
  return false
}
