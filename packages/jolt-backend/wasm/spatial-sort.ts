// Sorts bodies so that each aligned run of 2, 4, 8 and so on lies close together. It cuts by rank and not by distance, so
// neither a distant body nor a dense pile spoils the order.

import { BODY_BOUNDS, SORT_ENTRY_BYTES, VECTOR_BYTES } from '../src/layout'
import { x, y, z } from './heap'
import { sortEntries } from './imports'

/** An entry is twice the middle of a body's bounds, and then its address. */
const ENTRY_BODY = 12
/** The axis along which a run is cut is chosen from about this many of its entries. */
const SAMPLES: u32 = 16

function entryAt(index: u32): usize {
  return sortEntries + index * SORT_ENTRY_BYTES
}

export function setEntry(index: u32, body: usize): void {
  const entry = entryAt(index)
  for (let axis: usize = 0; axis < 12; axis += 4) {
    store<f32>(entry + axis, load<f32>(body + axis, BODY_BOUNDS) + load<f32>(body + axis, BODY_BOUNDS + VECTOR_BYTES))
  }
  store<usize>(entry, body, ENTRY_BODY)
}

export function bodyAtRank(index: u32): usize {
  return load<usize>(entryAt(index), ENTRY_BODY)
}

/** The offset within an entry of the axis along which a run is spread the most. */
function widestAxis(start: u32, end: u32): usize {
  const stride = (((end - start) / SAMPLES) | 1) * SORT_ENTRY_BYTES
  const last = entryAt(end - 1)
  let sumX: f32 = 0
  let sumY: f32 = 0
  let sumZ: f32 = 0
  let count: f32 = 0
  for (let entry = entryAt(start); entry <= last; entry += stride, count++) {
    sumX += x(entry)
    sumY += y(entry)
    sumZ += z(entry)
  }
  const share = f32(1) / count
  let spreadX: f32 = 0
  let spreadY: f32 = 0
  let spreadZ: f32 = 0
  for (let entry = entryAt(start); entry <= last; entry += stride) {
    spreadX += abs(x(entry) - sumX * share)
    spreadY += abs(y(entry) - sumY * share)
    spreadZ += abs(z(entry) - sumZ * share)
  }
  if (spreadX >= spreadY && spreadX >= spreadZ) return 0
  return spreadY >= spreadZ ? 4 : 8
}

function swap(first: usize, second: usize): void {
  const front = load<u64>(first)
  const back = load<u64>(first, 8)
  store<u64>(first, load<u64>(second))
  store<u64>(first, load<u64>(second, 8), 8)
  store<u64>(second, front)
  store<u64>(second, back, 8)
}

/** Quickselect: afterwards no entry before `middle` lies further along the axis than one from there on. */
function partition(first: usize, middle: usize, last: usize, axis: usize): void {
  while (first < last) {
    const pivot = load<f32>(middle + axis)
    let low = first
    let high = last
    while (low <= high) {
      while (load<f32>(low + axis) < pivot) low += SORT_ENTRY_BYTES
      while (pivot < load<f32>(high + axis)) high -= SORT_ENTRY_BYTES
      if (low > high) break
      swap(low, high)
      low += SORT_ENTRY_BYTES
      high -= SORT_ENTRY_BYTES
    }
    if (high < middle) first = low
    if (middle < low) last = high
  }
}

/** Sorts the entries from `start` to before `end`. The order within a run of four does not matter. */
export function sortRun(start: u32, end: u32): void {
  if (end - start <= 4) return
  const middle = start + (1 << (31 - clz(end - start - 1)))
  partition(entryAt(start), entryAt(middle), entryAt(end - 1), widestAxis(start, end))
  sortRun(start, middle)
  sortRun(middle, end)
}
