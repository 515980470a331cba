// Jolt solves a run of contacts one by one, once in each iteration, and then stores their impulses. In a pile, those that
// follow each other share no body, so they can be solved four at a time with the same result. A run is packed when it is
// first seen in a step. Whatever is not packed is left to Jolt.

import { QUAD_BYTES, SOLVER_SORT_KEY, TYPE_DYNAMIC, WORLD_QUAD_COUNT } from '../../src/layout'
import { fetchAdd, typeOf } from '../heap'
import { joltSolvePositions, joltSolveVelocities, joltStoreImpulses, world } from '../imports'
import { maxQuads, quads } from '../room'
import { bodyOf, constraintAt, prefetchConstraints, prefetchManifolds } from './constraints'
import { clearQuad, pack, storeQuad } from './pack'
import { correctQuad } from './positions'
import { LANES, NEXT } from './quad'
import { solveQuad } from './solver'

/** Packing does not pay for fewer contacts than this, or for fewer to a quad. */
const MIN_RUN: u32 = 8
const MIN_FILL: u32 = 2

/** Marks a run as seen. The mark and the index of its first quad overwrite the sort key of its first contact, now unused. */
const SEEN: u32 = 0x51554144
const NOT_PACKED = u32.MAX_VALUE

function touches(constraint: usize, body: usize): bool {
  return (bodyOf(constraint, 0) === body || bodyOf(constraint, 1) === body) && typeOf(body) === TYPE_DYNAMIC
}

/** The entry after the last that can share a quad with the one at `start`. */
function endOfQuad(manager: usize, start: usize, end: usize): usize {
  const limit = min(end, start + LANES * 4)
  for (let entry = start + 4; entry < limit; entry += 4) {
    const constraint = constraintAt(manager, entry)
    for (let earlier = start; earlier < entry; earlier += 4) {
      const other = constraintAt(manager, earlier)
      if (touches(other, bodyOf(constraint, 0)) || touches(other, bodyOf(constraint, 1))) return entry
    }
  }
  return limit
}

/** Returns the index of the first quad, or `NOT_PACKED`. */
function packRun(manager: usize, start: usize, end: usize): u32 {
  prefetchConstraints(manager, start, end)
  let count: u32 = 0
  for (let entry = start; entry < end; entry = endOfQuad(manager, entry, end)) count++
  if (count * MIN_FILL * 4 > end - start) return NOT_PACKED
  const first = fetchAdd(world + WORLD_QUAD_COUNT, count)
  if (first + count > maxQuads()) return NOT_PACKED
  for (let entry = start, quad = quads() + first * QUAD_BYTES; entry < end; quad += QUAD_BYTES) {
    clearQuad(quad)
    const stop = endOfQuad(manager, entry, end)
    for (let lane: u32 = 0; entry < stop; entry += 4) pack(quad, lane++, manager, constraintAt(manager, entry))
    if (entry < end) store<usize>(quad, quad + QUAD_BYTES, NEXT)
  }
  return first
}

/** The address of a run's first quad, or 0 if it is left to Jolt. */
function firstQuad(manager: usize, start: usize, end: usize): usize {
  if (start + MIN_RUN * 4 > end) return 0
  const key = constraintAt(manager, start) + SOLVER_SORT_KEY
  let index = load<u32>(key, 4)
  if (load<u32>(key) !== SEEN || (index >= maxQuads() && index !== NOT_PACKED)) {
    index = packRun(manager, start, end)
    store<u32>(key, SEEN)
    store<u32>(key, index, 4)
  }
  return index === NOT_PACKED ? 0 : quads() + index * QUAD_BYTES
}

/** `ContactConstraintManager::SolveVelocityConstraints`. */
export function solveVelocities(manager: usize, start: usize, end: usize): bool {
  let quad = firstQuad(manager, start, end)
  if (quad === 0) return joltSolveVelocities(manager, start, end)
  let hasChanged = false
  for (; quad !== 0; quad = load<usize>(quad, NEXT)) if (solveQuad(quad)) hasChanged = true
  return hasChanged
}

/** `ContactConstraintManager::StoreAppliedImpulses`. */
export function storeImpulses(manager: usize, start: usize, end: usize): void {
  let quad = firstQuad(manager, start, end)
  if (quad === 0) joltStoreImpulses(manager, start, end)
  for (; quad !== 0; quad = load<usize>(quad, NEXT)) storeQuad(quad)
}

/** `ContactConstraintManager::SolvePositionConstraints`. */
export function solvePositions(manager: usize, start: usize, end: usize): bool {
  let quad = firstQuad(manager, start, end)
  if (quad === 0) return joltSolvePositions(manager, start, end)
  prefetchManifolds(quad)
  let hasMoved = false
  for (; quad !== 0; quad = load<usize>(quad, NEXT)) if (correctQuad(quad)) hasMoved = true
  return hasMoved
}
