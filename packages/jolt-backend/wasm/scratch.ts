// The module has no stack, so each thread has a block of Jolt's heap for what it passes by address.

import { COLLECTOR_CONTEXT, COLLECTOR_EARLY_OUT, THREAD_SCRATCH_BYTES, WORLD_THREAD_COUNT } from '../src/layout'
import { fetchAdd } from './heap'
import { threadScratch, world } from './imports'

/** Wasm globals belong to one thread. */
let block: usize = 0

/** The address of a `SCRATCH_` field in this thread's block. */
export function scratchAt(offset: usize): usize {
  if (block === 0) block = threadScratch + fetchAdd(world + WORLD_THREAD_COUNT) * THREAD_SCRATCH_BYTES
  return block + offset
}

/** Each thread has its own number, from 0 up. */
export function threadNumber(): u32 {
  return u32(scratchAt(0) - threadScratch) / THREAD_SCRATCH_BYTES
}

/** Lays out one of Jolt's collectors in this thread's block. `methods` is a field of the world. */
export function createCollector(offset: usize, methods: usize): usize {
  const collector = scratchAt(offset)
  store<usize>(collector, load<usize>(world + methods))
  store<f32>(collector, f32.MAX_VALUE, COLLECTOR_EARLY_OUT)
  store<usize>(collector, 0, COLLECTOR_CONTEXT)
  return collector
}

/** Lays out an empty sub-shape id, which is also an empty `SubShapeIDCreator`. */
export function createSubShapeId(address: usize): usize {
  store<u32>(address, u32.MAX_VALUE)
  store<u32>(address, 0, 4)
  return address
}
