// Turns manifolds into constraints, with Jolt's bits: those that the narrow phase finds, and those that the cache has for two
// bodies that have hardly moved. A pair with few manifolds keeps them out of Jolt's hash table, and each of those has its
// hash where Jolt would have the ids of its bodies.

import {
  ALLOCATOR_BEGIN,
  ALLOCATOR_BLOCK_BYTES,
  ALLOCATOR_CACHE,
  ALLOCATOR_END,
  ALLOCATOR_MANIFOLD_COUNT,
  ALLOCATOR_PAIR_COUNT,
  ARENA_BASE,
  BODY_FLAGS,
  BODY_JOLT_ID,
  BODY_POSITION,
  BODY_ROTATION,
  CACHE_SIZE,
  CACHE_USED,
  CACHED_BODY_2,
  CACHED_FRICTION_IMPULSES,
  CACHED_NEXT,
  CACHED_NEXT_OF_PAIR,
  CACHED_NORMAL,
  CACHED_POINT_BYTES,
  CACHED_POINT_COUNT,
  CACHED_POINTS,
  CACHED_SUB_SHAPE_1,
  CACHED_SUB_SHAPE_2,
  FLAG_CACHE_INVALID,
  FLOAT3_BYTES,
  MANIFOLD_DEPTH,
  MANIFOLD_NORMAL,
  MANIFOLD_ORIGIN,
  MANIFOLD_POINT_COUNT,
  MANIFOLD_POINTS_1,
  MANIFOLD_POINTS_2,
  MANIFOLD_SUB_SHAPE_1,
  MANIFOLD_SUB_SHAPE_2,
  PAIR_BYTES,
  PAIR_FIRST_MANIFOLD,
  PAIR_NEXT,
  PAIR_POSITION,
  PAIR_ROTATION,
  PHYSICS_PAIR_SHIFT_SQUARED,
  PHYSICS_PAIR_TURN_COSINE,
  PHYSICS_SAME_POINT_SQUARED,
  RESPONSE_IS_SENSOR,
  SCRATCH_CONSTRAINT,
  SCRATCH_HIT,
  SYSTEM_WRITE_CACHE,
  VECTOR_BYTES,
} from '../../src/layout'
import { onContact } from '../contacts'
import { bodyAt, fetchAdd, pushFront } from '../heap'
import { joltProcessPair, system } from '../imports'
import {
  bucketOf,
  findManifold,
  findPair,
  follow,
  hasFewManifolds,
  hashName,
  idsOf,
  manifoldBucketOf,
  NO_ENTRY,
} from '../pair-cache'
import { scratchAt } from '../scratch'
import { ARM_1_AND_BIAS, ARM_2_AND_IMPULSE, addConstraint, BLANK, POINT_BYTES, settingAt } from './constraints'
import { add, sub } from './lanes'
import { alongAxes, conjugate, dot3, dot4, normalized, product, rotated, storeAxes, storeThree, withZ } from './vectors'

// Fields of `SCRATCH_CONSTRAINT`.
const AXES_1: usize = 0
const AXES_2: usize = AXES_1 + 3 * VECTOR_BYTES
const RESPONSE: usize = AXES_2 + 3 * VECTOR_BYTES
const POINTS: usize = RESPONSE + 3 * VECTOR_BYTES

/** What the last step has kept of the pair in progress, or 0. Wasm globals belong to one thread. */
let oldPair: usize = 0

/** Names a new entry of the cache, and returns its hash. `old` is what the last step has kept of the manifold, or `BLANK`. */
function enter(allocator: usize, cached: usize, old: usize, body1: usize, body2: usize, manifold: usize): u64 {
  const isFew = hasFewManifolds(body1, body2)
  const hash = isFew && old !== BLANK ? idsOf(old) : hashName(body1, body2, manifold)
  store<u32>(cached, isFew ? u32(hash) : load<u32>(body1, BODY_JOLT_ID))
  store<u32>(cached, isFew ? u32(hash >> 32) : load<u32>(body2, BODY_JOLT_ID), CACHED_BODY_2)
  store<u32>(cached, load<u32>(manifold, MANIFOLD_SUB_SHAPE_1), CACHED_SUB_SHAPE_1)
  store<u32>(cached, load<u32>(manifold, MANIFOLD_SUB_SHAPE_2), CACHED_SUB_SHAPE_2)
  if (isFew) return hash
  const bucket = manifoldBucketOf(load<usize>(system, SYSTEM_WRITE_CACHE), hash)
  pushFront(bucket, u32(cached - ARENA_BASE), cached + CACHED_NEXT)
  store<u32>(allocator, load<u32>(allocator, ALLOCATOR_MANIFOLD_COUNT) + 1, ALLOCATOR_MANIFOLD_COUNT)
  return hash
}

/** Gives a thread's allocator another block of the cache. Returns false if that has no room for the bytes. */
function refill(allocator: usize, bytes: u32): bool {
  const cache = load<usize>(allocator, ALLOCATOR_CACHE)
  if (load<u32>(cache, CACHE_USED) >= load<u32>(cache, CACHE_SIZE)) return false
  const blockBytes = load<u32>(allocator, ALLOCATOR_BLOCK_BYTES)
  const begin = fetchAdd(cache + CACHE_USED, blockBytes)
  const end = min(begin + blockBytes, load<u32>(cache, CACHE_SIZE))
  store<u32>(allocator, min(begin, end), ALLOCATOR_BEGIN)
  store<u32>(allocator, end, ALLOCATOR_END)
  return begin + bytes <= end
}

/** Returns an address in the cache that this step writes, or 0 if it is full. */
function allocateInCache(allocator: usize, bytes: u32): usize {
  const isFull = load<u32>(allocator, ALLOCATOR_BEGIN) + bytes > load<u32>(allocator, ALLOCATOR_END)
  if (isFull && !refill(allocator, bytes)) return 0
  const offset = load<u32>(allocator, ALLOCATOR_BEGIN)
  store<u32>(allocator, offset + bytes, ALLOCATOR_BEGIN)
  return ARENA_BASE + offset
}

function prependManifold(pair: usize, cached: usize): void {
  store<u32>(cached, load<u32>(pair, PAIR_FIRST_MANIFOLD), CACHED_NEXT_OF_PAIR)
  store<u32>(pair, cached - ARENA_BASE, PAIR_FIRST_MANIFOLD)
}

/** Has the listener fill in a response. Returns false if it wants no constraint. */
function report(body1: usize, body2: usize, manifold: usize, response: usize): bool {
  v128.store(response, f32x4.splat(0))
  v128.store(response, f32x4.splat(0), VECTOR_BYTES)
  v128.store(response, f32x4.splat(0), 2 * VECTOR_BYTES)
  onContact(0, body1, body2, manifold, response)
  return !load<bool>(response, RESPONSE_IS_SENSOR)
}

/** Copies a manifold of the last step, and adds its constraint. The axes of both bodies are in `scratch`. */
function reuseManifold(allocator: usize, pair: usize, old: usize, body1: usize, body2: usize, scratch: usize): void {
  const count = u32(load<u16>(old, CACHED_POINT_COUNT))
  const cached = allocateInCache(allocator, CACHED_POINTS + count * CACHED_POINT_BYTES)
  if (cached === 0) return
  v128.store(cached, v128.load(old, CACHED_NEXT_OF_PAIR), CACHED_NEXT_OF_PAIR)
  v128.store(cached, v128.load(old, CACHED_FRICTION_IMPULSES), CACHED_FRICTION_IMPULSES)
  prependManifold(pair, cached)

  const manifold = scratchAt(SCRATCH_HIT)
  const normal = withZ(normalized(alongAxes(scratch + AXES_2, v128.load(old, CACHED_NORMAL))))
  const away = sub(v128.load(body1, BODY_POSITION), v128.load(body2, BODY_POSITION))
  for (let index: u32 = 0; index < count; index++) {
    const offset = index * CACHED_POINT_BYTES
    const own1 = v128.load(old + offset, CACHED_POINTS)
    const own2 = v128.load(old + offset, CACHED_POINTS + FLOAT3_BYTES)
    v128.store(cached + offset, own1, CACHED_POINTS)
    v128.store(cached + offset, own2, CACHED_POINTS + FLOAT3_BYTES)
    const arm1 = alongAxes(scratch + AXES_1, own1)
    const arm2 = alongAxes(scratch + AXES_2, own2)
    v128.store(manifold + index * VECTOR_BYTES, arm1, MANIFOLD_POINTS_1)
    v128.store(manifold + index * VECTOR_BYTES, sub(arm2, away), MANIFOLD_POINTS_2)
    const point = scratch + POINTS + index * POINT_BYTES
    v128.store(point, f32x4.replace_lane(arm1, 3, dot3(normal, add(away, sub(arm1, arm2)))), ARM_1_AND_BIAS)
    v128.store(point, v128.shuffle<f32>(arm2, own2, 0, 1, 2, 7), ARM_2_AND_IMPULSE)
  }
  v128.store(manifold, v128.load(body1, BODY_POSITION), MANIFOLD_ORIGIN)
  v128.store(manifold, normal, MANIFOLD_NORMAL)
  // Jolt gives the depth of the deepest point, which only serves to limit that of the others.
  store<f32>(manifold, f32.MAX_VALUE, MANIFOLD_DEPTH)
  store<u32>(manifold, load<u32>(old, CACHED_SUB_SHAPE_1), MANIFOLD_SUB_SHAPE_1)
  store<u32>(manifold, load<u32>(old, CACHED_SUB_SHAPE_2), MANIFOLD_SUB_SHAPE_2)
  store<u32>(manifold, count, MANIFOLD_POINT_COUNT)
  const sortKey = enter(allocator, cached, old, body1, body2, manifold)
  if (!report(body1, body2, manifold, scratch + RESPONSE)) return
  const impulses = v128.load(old, CACHED_FRICTION_IMPULSES)
  addConstraint(body1, body2, sortKey, cached, normal, impulses, scratch + RESPONSE, scratch + POINTS, count)
}

/** Whether two bodies lie about as they did when the manifolds of their pair were found. */
function hasStayed(pair: usize, body1: usize, body2: usize): bool {
  if ((load<u8>(body1, BODY_FLAGS) | load<u8>(body2, BODY_FLAGS)) & FLAG_CACHE_INVALID) return false
  const inverse = conjugate(v128.load(body1, BODY_ROTATION))
  const position = rotated(inverse, sub(v128.load(body2, BODY_POSITION), v128.load(body1, BODY_POSITION)))
  const shift = sub(position, v128.load(pair, PAIR_POSITION))
  if (dot3(shift, shift) > load<f32>(settingAt(PHYSICS_PAIR_SHIFT_SQUARED))) return false
  const axis = withZ(v128.load(pair, PAIR_ROTATION))
  const rest = f32x4.pmax(f32x4.splat(f32(1) - dot3(axis, axis)), f32x4.splat(0))
  const old = v128.shuffle<f32>(axis, f32x4.sqrt(rest), 0, 1, 2, 7)
  const cosine = dot4(product(inverse, v128.load(body2, BODY_ROTATION)), old)
  return !(abs(cosine) < load<f32>(settingAt(PHYSICS_PAIR_TURN_COSINE)))
}

function reusePair(allocator: usize, old: usize, body1: usize, body2: usize): void {
  const pair = allocateInCache(allocator, PAIR_BYTES)
  if (pair === 0) return
  store<u64>(pair, load<u64>(old))
  v128.store(pair, v128.load(old, PAIR_POSITION), PAIR_POSITION)
  store<u64>(pair, load<u64>(old, PAIR_POSITION + VECTOR_BYTES), PAIR_POSITION + VECTOR_BYTES)
  store<u32>(pair, NO_ENTRY, PAIR_FIRST_MANIFOLD)
  pushFront(bucketOf(load<usize>(system, SYSTEM_WRITE_CACHE), load<u64>(old)), u32(pair - ARENA_BASE), pair + PAIR_NEXT)
  store<u32>(allocator, load<u32>(allocator, ALLOCATOR_PAIR_COUNT) + 1, ALLOCATOR_PAIR_COUNT)
  let cached = follow(old + PAIR_FIRST_MANIFOLD)
  if (cached === 0) return
  const scratch = scratchAt(SCRATCH_CONSTRAINT)
  inline.always(storeAxes(scratch + AXES_1, v128.load(body1, BODY_ROTATION)))
  inline.always(storeAxes(scratch + AXES_2, v128.load(body2, BODY_ROTATION)))
  for (; cached !== 0; cached = follow(cached + CACHED_NEXT_OF_PAIR)) {
    reuseManifold(allocator, pair, cached, body1, body2, scratch)
  }
}

/** `PhysicsSystem::ProcessBodyPair`. Jolt's own, which is set to ignore its cache, takes the pairs that have moved. */
export function processPair(_system: usize, allocator: usize, joltIds: usize): void {
  const isInOrder = load<u32>(joltIds) < load<u32>(joltIds, 4)
  const body1 = bodyAt(isInOrder ? joltIds : joltIds + 4)
  const body2 = bodyAt(isInOrder ? joltIds + 4 : joltIds)
  oldPair = findPair(body1, body2)
  if (oldPair !== 0 && hasStayed(oldPair, body1, body2)) reusePair(allocator, oldPair, body1, body2)
  else joltProcessPair(system, allocator, joltIds)
}

/** Makes a manifold that of the same two bodies in the other order. */
function swapBodies(manifold: usize): void {
  v128.store(manifold, sub(f32x4.splat(0), v128.load(manifold, MANIFOLD_NORMAL)), MANIFOLD_NORMAL)
  store<u64>(manifold, rotl<u64>(load<u64>(manifold, MANIFOLD_SUB_SHAPE_1), 32), MANIFOLD_SUB_SHAPE_1)
  const end = manifold + load<u32>(manifold, MANIFOLD_POINT_COUNT) * VECTOR_BYTES
  for (let at = manifold; at < end; at += VECTOR_BYTES) {
    const first = v128.load(at, MANIFOLD_POINTS_1)
    v128.store(at, v128.load(at, MANIFOLD_POINTS_2), MANIFOLD_POINTS_1)
    v128.store(at, first, MANIFOLD_POINTS_2)
  }
}

/** The last impulse of the first point of `old` that lay about where a new one does on both bodies. */
function impulseNear(old: usize, own1: v128, own2: v128): f32 {
  const limit = load<f32>(settingAt(PHYSICS_SAME_POINT_SQUARED))
  const end = old + u32(load<u16>(old, CACHED_POINT_COUNT)) * CACHED_POINT_BYTES
  for (let at = old; at < end; at += CACHED_POINT_BYTES) {
    const shift1 = sub(own1, withZ(v128.load(at, CACHED_POINTS)))
    const shift2 = sub(own2, withZ(v128.load(at, CACHED_POINTS + FLOAT3_BYTES)))
    if (dot3(shift1, shift1) <= limit && dot3(shift2, shift2) <= limit) {
      return load<f32>(at, CACHED_POINTS + 2 * FLOAT3_BYTES)
    }
  }
  return 0
}

function addManifold(allocator: usize, pair: usize, body1: usize, body2: usize, manifold: usize): void {
  const count = load<u32>(manifold, MANIFOLD_POINT_COUNT)
  const cached = allocateInCache(allocator, CACHED_POINTS + count * CACHED_POINT_BYTES)
  if (cached === 0) return
  const scratch = scratchAt(SCRATCH_CONSTRAINT)
  inline.always(storeAxes(scratch + AXES_1, conjugate(v128.load(body1, BODY_ROTATION))))
  inline.always(storeAxes(scratch + AXES_2, conjugate(v128.load(body2, BODY_ROTATION))))
  // With no old manifold, the blank has no points and no impulses.
  const old = findManifold(oldPair, body1, body2, manifold)
  const sortKey = enter(allocator, cached, old, body1, body2, manifold)
  storeThree(cached + CACHED_NORMAL, normalized(alongAxes(scratch + AXES_2, v128.load(manifold, MANIFOLD_NORMAL))))
  v128.store(cached, f32x4.splat(0), CACHED_FRICTION_IMPULSES)
  store<u16>(cached, count, CACHED_POINT_COUNT)

  const isSolved = report(body1, body2, manifold, scratch + RESPONSE)
  const normal = v128.load(manifold, MANIFOLD_NORMAL)
  const center1 = sub(v128.load(body1, BODY_POSITION), v128.load(manifold, MANIFOLD_ORIGIN))
  const center2 = sub(v128.load(body2, BODY_POSITION), v128.load(manifold, MANIFOLD_ORIGIN))
  const ownCenter1 = alongAxes(scratch + AXES_1, center1)
  const ownCenter2 = alongAxes(scratch + AXES_2, center2)
  for (let index: u32 = 0; index < count; index++) {
    const on1 = v128.load(manifold + index * VECTOR_BYTES, MANIFOLD_POINTS_1)
    const on2 = v128.load(manifold + index * VECTOR_BYTES, MANIFOLD_POINTS_2)
    const own1 = sub(alongAxes(scratch + AXES_1, on1), ownCenter1)
    const own2 = sub(alongAxes(scratch + AXES_2, on2), ownCenter2)
    // The fourth lane of the second is the impulse, which is 0 until the solver stores one.
    v128.store(cached + index * CACHED_POINT_BYTES, own1, CACHED_POINTS)
    v128.store(cached + index * CACHED_POINT_BYTES, f32x4.replace_lane(own2, 3, 0), CACHED_POINTS + FLOAT3_BYTES)
    const point = scratch + POINTS + index * POINT_BYTES
    v128.store(point, f32x4.replace_lane(sub(on1, center1), 3, dot3(normal, sub(on1, on2))), ARM_1_AND_BIAS)
    const impulse = inline.always(impulseNear(old, own1, own2))
    v128.store(point, f32x4.replace_lane(sub(on2, center2), 3, impulse), ARM_2_AND_IMPULSE)
  }
  const impulses = v128.load(old, CACHED_FRICTION_IMPULSES)
  const response = scratch + RESPONSE
  if (!isSolved || addConstraint(body1, body2, sortKey, cached, normal, impulses, response, scratch + POINTS, count)) {
    prependManifold(pair, cached)
  }
}

/** `ContactConstraintManager::AddContactConstraint`. `pose` is the part of a pair that follows its key and its link. */
export function addContact(
  _manager: usize,
  allocator: usize,
  _isFirst: usize,
  pose: usize,
  body1: usize,
  body2: usize,
  manifold: usize,
): void {
  const isInOrder = load<u32>(body1, BODY_JOLT_ID) < load<u32>(body2, BODY_JOLT_ID)
  if (!isInOrder) swapBodies(manifold)
  addManifold(allocator, pose - PAIR_POSITION, isInOrder ? body1 : body2, isInOrder ? body2 : body1, manifold)
}
