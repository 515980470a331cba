// Jolt's two caches of pairs of bodies, each with its manifolds: the one that the last step wrote, and the one that this
// step writes. Their entries are linked by offsets. The first body of a pair is the one with the lower id.

import {
  ARENA_BASE,
  BODY_JOLT_ID,
  CACHE_BUCKET_COUNT,
  CACHE_BUCKETS,
  CACHE_PAIR_MAP,
  CACHED_NEXT_OF_PAIR,
  CACHED_SUB_SHAPE_1,
  CACHED_SUB_SHAPE_2,
  MANIFOLD_SUB_SHAPE_1,
  MANIFOLD_SUB_SHAPE_2,
  PAIR_FIRST_MANIFOLD,
  PAIR_NEXT,
  SYSTEM_READ_CACHE,
} from '../src/layout'
import { system } from './imports'

/** The offset that ends a list. */
export const NO_ENTRY = u32.MAX_VALUE

/** The address of the entry whose offset is at `link`, or 0. */
export function follow(link: usize): usize {
  const offset = load<u32>(link)
  return offset === NO_ENTRY ? 0 : ARENA_BASE + offset
}

export function keyOfPair(body1: usize, body2: usize): u64 {
  return u64(load<u32>(body1, BODY_JOLT_ID)) | (u64(load<u32>(body2, BODY_JOLT_ID)) << 32)
}

/** The link to the first pair with this key's hash, which is Thomas Wang's. */
export function bucketOf(cache: usize, key: u64): usize {
  let hash = ~key + (key << 21)
  hash = (hash ^ (hash >> 24)) * 265
  hash = (hash ^ (hash >> 14)) * 21
  hash ^= hash >> 28
  const index = u32(hash + (hash << 31)) & (load<u32>(cache, CACHE_PAIR_MAP + CACHE_BUCKET_COUNT) - 1)
  return load<usize>(cache, CACHE_PAIR_MAP + CACHE_BUCKETS) + index * 4
}

/** What the last step has kept of two bodies, or 0. */
export function findPair(body1: usize, body2: usize): usize {
  const key = keyOfPair(body1, body2)
  let pair = follow(bucketOf(load<usize>(system, SYSTEM_READ_CACHE), key))
  while (pair !== 0 && load<u64>(pair) !== key) pair = follow(pair + PAIR_NEXT)
  return pair
}

/** What a pair, which may be 0, has kept of a manifold with the same sub-shapes, or 0. */
export function findManifold(pair: usize, manifold: usize): usize {
  if (pair === 0) return 0
  for (let cached = follow(pair + PAIR_FIRST_MANIFOLD); cached !== 0; cached = follow(cached + CACHED_NEXT_OF_PAIR)) {
    if (load<u32>(cached, CACHED_SUB_SHAPE_1) !== load<u32>(manifold, MANIFOLD_SUB_SHAPE_1)) continue
    if (load<u32>(cached, CACHED_SUB_SHAPE_2) === load<u32>(manifold, MANIFOLD_SUB_SHAPE_2)) return cached
  }
  return 0
}
