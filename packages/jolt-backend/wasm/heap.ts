import {
  BODY_MOTION,
  BODY_MOTION_TYPE,
  BODY_RECORD,
  JOLT_INDEX_MASK,
  MOTION_AWAKE_INDEX,
  MOTION_SLEEP_TIMER,
  PART_BYTES,
  PART_COLLIDER,
  RECORD_PART_MASK,
  RECORD_PARTS,
  SHAPE_SLOP,
  TYPE_DYNAMIC,
  VECTOR_BYTES,
  WORLD_WORKER_COUNT,
} from '../src/layout'
import { bodies, world } from './imports'

export const NOT_AWAKE = u32.MAX_VALUE

export function x(vector: usize): f32 {
  return load<f32>(vector)
}

export function y(vector: usize): f32 {
  return load<f32>(vector, 4)
}

export function z(vector: usize): f32 {
  return load<f32>(vector, 8)
}

export function dot(vector: usize, otherX: f32, otherY: f32, otherZ: f32): f32 {
  return x(vector) * otherX + y(vector) * otherY + z(vector) * otherZ
}

export function isZero(vector: usize): bool {
  return x(vector) === 0 && y(vector) === 0 && z(vector) === 0
}

/** Whether three numbers come after a vector in an order that has no ties, for choices that must not depend on threads. */
export function comesAfter(vector: usize, newX: f32, newY: f32, newZ: f32): bool {
  return newX !== x(vector) ? newX > x(vector) : newY !== y(vector) ? newY > y(vector) : newZ > z(vector)
}

export function distanceSquared(first: usize, second: usize): f32 {
  const awayX = x(first) - x(second)
  const awayY = y(first) - y(second)
  const awayZ = z(first) - z(second)
  return awayX * awayX + awayY * awayY + awayZ * awayZ
}

export function lengthOf(vector: usize): f32 {
  return sqrt(dot(vector, x(vector), y(vector), z(vector)))
}

export function storeVector(vector: usize, newX: f32, newY: f32, newZ: f32): void {
  store<f32>(vector, newX)
  store<f32>(vector, newY, 4)
  store<f32>(vector, newZ, 8)
}

/** For Jolt's own vectors, which repeat z in their fourth lane. */
export function storeFullVector(vector: usize, newX: f32, newY: f32, newZ: f32): void {
  storeVector(vector, newX, newY, newZ)
  store<f32>(vector, newZ, 12)
}

export function copyVector(to: usize, from: usize): void {
  storeVector(to, x(from), y(from), z(from))
}

/** Copies whole vectors. For a few, this is faster than `memory.copy`, which calls the host. */
export function copyVectors(to: usize, from: usize, count: u32): void {
  for (let offset: usize = 0; offset < count * VECTOR_BYTES; offset += VECTOR_BYTES) {
    if (ASC_FEATURE_SIMD) v128.store(to + offset, v128.load(from + offset))
    else {
      store<u64>(to + offset, load<u64>(from + offset))
      store<u64>(to + offset, load<u64>(from + offset, 8), 8)
    }
  }
}

/** Whether other threads may be at work. If not, plain instructions do, which need not wait for earlier writes as atomic ones do. */
export function isShared(): bool {
  return ASC_FEATURE_THREADS && load<u32>(world, WORLD_WORKER_COUNT) !== 0
}

/** How many threads may take part in this step. */
export function threadCount(): u32 {
  return load<u32>(world, WORLD_WORKER_COUNT) + 1
}

/** Adds to a counter and returns what it was. */
export function fetchAdd(counter: usize, amount: u32 = 1): u32 {
  if (ASC_FEATURE_THREADS) if (isShared()) return atomic.add<u32>(counter, amount)
  const count = load<u32>(counter)
  store<u32>(counter, count + amount)
  return count
}

/** Makes `item` the first of a list, and writes the one that was to the word at `link`. */
export function pushFront(head: usize, item: u32, link: usize): void {
  if (ASC_FEATURE_THREADS) {
    while (isShared()) {
      const old = atomic.load<u32>(head)
      store<u32>(link, old)
      if (atomic.cmpxchg<u32>(head, old, item) === old) return
    }
  }
  store<u32>(link, load<u32>(head))
  store<u32>(head, item)
}

/** Waits until no other thread holds a lock. It spins, since a page's own thread may not sleep. */
export function lock(word: usize): void {
  if (ASC_FEATURE_THREADS) while (atomic.xchg<u32>(word, 1) !== 0) {}
}

export function unlock(word: usize): void {
  if (ASC_FEATURE_THREADS) atomic.store<u32>(word, 0)
}

/** The index in the function table of a virtual method. */
export function methodOf(object: usize, slot: u32): u32 {
  return load<u32>(load<usize>(object) + slot * 4)
}

/** `joltId` is the address of one. */
export function bodyAt(joltId: usize): usize {
  return load<usize>(bodies + (load<u32>(joltId) & JOLT_INDEX_MASK) * 4)
}

export function typeOf(body: usize): i32 {
  return load<u8>(body, BODY_MOTION_TYPE)
}

/** A body's place in Jolt's list of awake bodies. Another thread may be waking it, which gives it one at the end. */
export function awakeIndexOf(body: usize): u32 {
  const motion = load<usize>(body, BODY_MOTION)
  if (motion === 0) return NOT_AWAKE
  return ASC_FEATURE_THREADS ? atomic.load<u32>(motion, MOTION_AWAKE_INDEX) : load<u32>(motion, MOTION_AWAKE_INDEX)
}

/** Restarts the time that a body must be still. While Jolt finds contacts, no thread reads it or writes anything but zero. */
export function keepAwake(body: usize): void {
  if (typeOf(body) === TYPE_DYNAMIC) store<f32>(load<usize>(body, BODY_MOTION), 0, MOTION_SLEEP_TIMER)
}

export function recordOf(body: usize): usize {
  return load<usize>(body, BODY_RECORD)
}

export function partAt(record: usize, index: u32): usize {
  return record + RECORD_PARTS + index * PART_BYTES
}

/** A compound puts the index of its child in the lowest bits of a sub-shape id. */
export function partOf(body: usize, subShape: u32): usize {
  const record = recordOf(body)
  return partAt(record, subShape & load<u32>(record, RECORD_PART_MASK))
}

/** For a convex shape. */
export function slopOf(shape: usize): f32 {
  return load<f32>(shape, SHAPE_SLOP)
}

export function colliderOf(part: usize): u32 {
  return load<u32>(part, PART_COLLIDER)
}
