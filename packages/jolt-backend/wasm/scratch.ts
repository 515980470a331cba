// The module has no stack, so each thread has a block of Jolt's heap for what it passes by address.

import { THREAD_SCRATCH_BYTES, WORLD_THREAD_COUNT } from '../src/layout'
import { fetchAdd } from './heap'
import { threadScratch, world } from './imports'

/** Wasm globals belong to one thread. */
let block: usize = 0

/** The address of a `SCRATCH_` field in this thread's block. */
export function scratchAt(offset: usize): usize {
  if (block === 0) block = threadScratch + fetchAdd(world + WORLD_THREAD_COUNT) * THREAD_SCRATCH_BYTES
  return block + offset
}
