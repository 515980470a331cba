// Jolt's two caches of pairs of bodies, each with its manifolds: the one that the last step wrote, and the one that this
// step writes. Their entries are linked by offsets. The first body of a pair is the one with the lower id.

import {
  ARENA_BASE,
  BODY_FLAGS,
  BODY_JOLT_ID,
  CACHE_BUCKET_COUNT,
  CACHE_BUCKETS,
  CACHE_PAIR_MAP,
  CACHED_BODY_2,
  CACHED_NEXT,
  CACHED_NEXT_OF_PAIR,
  CACHED_SUB_SHAPE_1,
  CACHED_SUB_SHAPE_2,
  FLAG_MERGES_HITS,
  MANIFOLD_SUB_SHAPE_1,
  MANIFOLD_SUB_SHAPE_2,
  PAIR_FIRST_MANIFOLD,
  PAIR_NEXT,
  SYSTEM_READ_CACHE,
} from '../src/layout'
import { system } from './imports'

/** The offset that ends a list. */
export const NO_ENTRY = u32.MAX_VALUE

const FNV_OFFSET: u64 = (u64(0xcbf29ce4) << 32) | 0x84222325
const FNV_PRIME: u64 = 0x100000001b3

/** The address of the entry whose offset is at `link`, or 0. */
export function follow(link: usize): usize {
  const offset = load<u32>(link)
  return offset === NO_ENTRY ? 0 : ARENA_BASE + offset
}

function keyOfPair(body1: usize, body2: usize): u64 {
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

/** Jolt's hash, which is FNV-1a, for four more bytes. */
function hashOn(hash: u64, word: u32): u64 {
  hash = (hash ^ (word & 0xff)) * FNV_PRIME
  hash = (hash ^ ((word >> 8) & 0xff)) * FNV_PRIME
  hash = (hash ^ ((word >> 16) & 0xff)) * FNV_PRIME
  return (hash ^ (word >> 24)) * FNV_PRIME
}

/** Jolt finds a manifold by this hash of its name, and solves the contacts of an island in its order. */
export function hashName(body1: usize, body2: usize, manifold: usize): u64 {
  const first = hashOn(hashOn(FNV_OFFSET, load<u32>(body1, BODY_JOLT_ID)), load<u32>(manifold, MANIFOLD_SUB_SHAPE_1))
  return hashOn(hashOn(first, load<u32>(body2, BODY_JOLT_ID)), load<u32>(manifold, MANIFOLD_SUB_SHAPE_2))
}

/** The link to the first manifold with this hash. */
export function manifoldBucketOf(cache: usize, hash: u64): usize {
  return load<usize>(cache, CACHE_BUCKETS) + (u32(hash) & (load<u32>(cache, CACHE_BUCKET_COUNT) - 1)) * 4
}

/** Whether Jolt merges the hits of two bodies, which leaves them a few manifolds. Others may have thousands. */
export function hasFewManifolds(body1: usize, body2: usize): bool {
  return (load<u8>(body1, BODY_FLAGS) & load<u8>(body2, BODY_FLAGS) & FLAG_MERGES_HITS) !== 0
}

function hasSameSubShapes(cached: usize, manifold: usize): bool {
  if (load<u32>(cached, CACHED_SUB_SHAPE_1) !== load<u32>(manifold, MANIFOLD_SUB_SHAPE_1)) return false
  return load<u32>(cached, CACHED_SUB_SHAPE_2) === load<u32>(manifold, MANIFOLD_SUB_SHAPE_2)
}

/** What the last step has kept of a manifold, or 0. `pair` is what `findPair` gives for its bodies. */
export function findManifold(pair: usize, body1: usize, body2: usize, manifold: usize): usize {
  if (pair === 0) return 0
  if (hasFewManifolds(body1, body2)) {
    let cached = follow(pair + PAIR_FIRST_MANIFOLD)
    while (cached !== 0 && !hasSameSubShapes(cached, manifold)) cached = follow(cached + CACHED_NEXT_OF_PAIR)
    return cached
  }
  const bucket = manifoldBucketOf(load<usize>(system, SYSTEM_READ_CACHE), hashName(body1, body2, manifold))
  for (let cached = follow(bucket); cached !== 0; cached = follow(cached + CACHED_NEXT)) {
    if (idsOf(cached) === load<u64>(pair) && hasSameSubShapes(cached, manifold)) return cached
  }
  return 0
}

/** The two ids of a cached manifold, as the key of its pair has them. */
export function idsOf(cached: usize): u64 {
  return u64(load<u32>(cached)) | (u64(load<u32>(cached, CACHED_BODY_2)) << 32)
}
