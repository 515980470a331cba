// Two hulls mostly stay nearest at the same corners, and a search that starts from those ends after a round or two instead of
// eight. So a body that is one hull keeps two lists of them in its record: one that this step writes, and one from the last.
// They can change a result by a rounding, so they are state, and what is read must not depend on the order of pairs.

import {
  BODY_JOLT_ID,
  RECORD_KEEPS_SIMPLICES,
  RECORD_LOCK,
  RECORD_SIMPLICES,
  SIMPLEX_LIST_BYTES,
  WORLD_AGE,
} from '../../src/layout'
import { isShared, lock, recordOf, unlock } from '../heap'
import { world } from '../imports'
import { lastSimplex, NO_SIMPLEX } from './gjk'

/** A list begins with the age of the world in which it was written, and the number of simplices that it was offered. */
const LIST_COUNT: usize = 4
const LIST_ENTRIES: usize = 8
/** An entry is a key, which names the other body and its part, and then a simplex. */
const ENTRY_SIMPLEX: usize = 8
const ENTRY_BYTES: u32 = 16
const MAX_ENTRIES: u32 = (SIMPLEX_LIST_BYTES - u32(LIST_ENTRIES)) / ENTRY_BYTES

// The pair in progress. Wasm globals belong to one thread.
/** The record that keeps its simplices, or 0. */
let keeper: usize = 0
let otherId: u32 = 0

/** Call before the parts of two bodies are tested. */
export function chooseKeeper(body1: usize, body2: usize): void {
  const isFirst = load<bool>(recordOf(body1), RECORD_KEEPS_SIMPLICES)
  keeper = recordOf(isFirst ? body1 : body2)
  otherId = load<u32>(isFirst ? body2 : body1, BODY_JOLT_ID)
  if (!load<bool>(keeper, RECORD_KEEPS_SIMPLICES)) keeper = 0
}

function listOf(age: u32): usize {
  return keeper + RECORD_SIMPLICES + (age & 1) * SIMPLEX_LIST_BYTES
}

function keyOf(parts: u32): u64 {
  return (u64(parts) << 32) | otherId
}

/** What the last step has kept, or `NO_SIMPLEX`. `parts` is a number that differs for each two parts of the pair. */
export function recallSimplex(parts: u32): u64 {
  if (keeper === 0) return NO_SIMPLEX
  const age = load<u32>(world, WORLD_AGE) - 1
  const list = listOf(age)
  const count = load<u32>(list, LIST_COUNT)
  // Which entries found room in a full list depends on the order of pairs.
  if (load<u32>(list) !== age || count > MAX_ENTRIES) return NO_SIMPLEX
  for (let entry = list + LIST_ENTRIES, end = entry + count * ENTRY_BYTES; entry < end; entry += ENTRY_BYTES) {
    if (load<u64>(entry) === keyOf(parts)) return load<u64>(entry, ENTRY_SIMPLEX)
  }
  return NO_SIMPLEX
}

/** Keeps the simplex of the last search for the next step. */
export function keepSimplex(parts: u32): void {
  if (keeper === 0) return
  const age = load<u32>(world, WORLD_AGE)
  const list = listOf(age)
  if (isShared()) lock(keeper + RECORD_LOCK)
  const count = load<u32>(list) === age ? load<u32>(list, LIST_COUNT) : 0
  store<u32>(list, age)
  store<u32>(list, count + 1, LIST_COUNT)
  if (isShared()) unlock(keeper + RECORD_LOCK)
  if (count >= MAX_ENTRIES) return
  const entry = list + LIST_ENTRIES + count * ENTRY_BYTES
  store<u64>(entry, keyOf(parts))
  store<u64>(entry, lastSimplex(), ENTRY_SIMPLEX)
}
