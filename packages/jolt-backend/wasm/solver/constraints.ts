// Reads and prefetches Jolt's contact constraints. A run is a list of their offsets, from the entry at `start` to before
// that at `end`. The constraints of a run are scattered in memory, so each is a cache miss unless it is prefetched.

import {
  CACHE_ALLOCATOR,
  CACHED_POINT_BYTES,
  CACHED_POINTS,
  MANAGER_CACHE,
  MANAGER_CONSTRAINTS,
  SOLVER_BODIES,
  SOLVER_MANIFOLD,
} from '../../src/layout'
import { MANIFOLDS, NEXT, NUMBER, POINT_COUNTS } from './quad'

const CACHE_LINE: usize = 64
/** Jolt splits a large island into runs of this many constraints. */
const BATCH_SIZE: u32 = 16

/** Wasm has no prefetch instruction, so plain loads do the job. Exporting their sum keeps the compiler from removing them. */
export let prefetchSum: u32 = 0

export function constraintAt(manager: usize, entry: usize): usize {
  return load<usize>(manager, MANAGER_CONSTRAINTS) + load<u32>(entry)
}

export function bodyOf(constraint: usize, side: u32): usize {
  return load<usize>(constraint + side * 4, SOLVER_BODIES)
}

/** What Jolt keeps of a contact for the next step. */
export function manifoldOf(manager: usize, constraint: usize): usize {
  const allocator = load<usize>(load<usize>(manager, MANAGER_CACHE), CACHE_ALLOCATOR)
  return load<usize>(allocator) + load<u32>(constraint, SOLVER_MANIFOLD)
}

function fourLines(start: usize): u32 {
  return (
    load<u32>(start) +
    load<u32>(start, CACHE_LINE) +
    load<u32>(start, 2 * CACHE_LINE) +
    load<u32>(start, 3 * CACHE_LINE)
  )
}

export function prefetchConstraints(manager: usize, start: usize, end: usize): void {
  let sum: u32 = 0
  for (let entry = start; entry < min(end, start + BATCH_SIZE * 4); entry += 4) {
    sum += fourLines(constraintAt(manager, entry)) + fourLines(constraintAt(manager, entry) + 4 * CACHE_LINE)
  }
  prefetchSum = sum
}

/** For a quad and those that follow it. */
export function prefetchManifolds(first: usize): void {
  let sum: u32 = 0
  for (let quad = first; quad !== 0; quad = load<usize>(quad, NEXT)) {
    for (let lane = quad; lane < quad + NUMBER; lane += 4) {
      const points = load<usize>(lane, MANIFOLDS) + CACHED_POINTS
      sum += load<u32>(points) + load<u32>(points + load<u32>(lane, POINT_COUNTS) * CACHED_POINT_BYTES - 4)
    }
  }
  prefetchSum = sum
}
