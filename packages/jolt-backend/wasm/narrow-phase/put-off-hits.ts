// On smooth ground, two hits in five are on an edge that a neighbouring triangle hides. So the triangle tests put off such
// hits until their surface has been searched, and only give them faces and corrections if any then shows.

import {
  HIT_AXIS,
  HIT_FACE_1_SIZE,
  HIT_FACE_2_SIZE,
  SCRATCH_COLLECTOR,
  SCRATCH_EDGE_COLLECTOR,
  SCRATCH_HIT,
  SCRATCH_PUT_OFF,
  SCRATCH_PUT_OFF_END,
  VECTOR_BYTES,
} from '../../src/layout'
import { copyVectors, x, y, z } from '../heap'
import { scratchAt } from '../scratch'
import { areHiddenFrom, exposedOf, waitingBytes } from './inner-edges'
import { writeFaceToward } from './supporting-faces'

/** An entry is a hit up to its first face, and then its triangle as a face. */
export const ENTRY_TRIANGLE: usize = 4 * VECTOR_BYTES
const ENTRY_BYTES: usize = 8 * VECTOR_BYTES
/** A hit whose cosine with the triangle's normal is between these is on an edge, and no correction turns it. */
const LEAST_COSINE: f64 = 0.51
const MOST_COSINE: f64 = 0.9997
/** Within Jolt's `SubShapeIDCreator`. */
const ID_BIT_COUNT: usize = 4

// The search in progress. Wasm globals belong to one thread.
/** The end of its entries, and of the room for them. */
let end: usize = 0
let limit: usize = 0
/** How much of the list of ./inner-edges.ts belongs to earlier searches. */
let earlierBytes: u32 = 0

/** Call before a surface is searched. One that is part of a compound puts nothing off, since its hits hide those of the others. */
export function beginPuttingOff(collector: usize, surfaceId: usize): void {
  const isAlone = collector === scratchAt(SCRATCH_EDGE_COLLECTOR) && load<u32>(surfaceId, ID_BIT_COUNT) === 0
  end = scratchAt(SCRATCH_PUT_OFF)
  limit = isAlone ? scratchAt(SCRATCH_PUT_OFF_END) : end
  earlierBytes = waitingBytes()
}

/** The entry to write a hit to, or 0 if it must go to its collector now. */
export function putOff(collector: usize, cosine: f64): usize {
  if (cosine >= MOST_COSINE || cosine <= LEAST_COSINE) return 0
  if (end === limit || collector !== scratchAt(SCRATCH_COLLECTOR)) return 0
  end += ENTRY_BYTES
  return end - ENTRY_BYTES
}

/** Call once the surface has been searched. Drops the entries if hits on faces hide all others, as they then decide nothing. */
export function endPuttingOff(): void {
  const start = scratchAt(SCRATCH_PUT_OFF)
  let exposed: u32 = 0
  for (let entry = start; entry < end; entry += ENTRY_BYTES) exposed |= exposedOf(entry, entry + ENTRY_TRIANGLE)
  limit = exposed === 0 && (end === start || areHiddenFrom(earlierBytes)) ? start : end
  end = start
}

/** Follows `endPuttingOff`. */
export function hasPutOff(): bool {
  return end !== limit
}

/** Returns the next hit that was kept, with the face of the convex shape. */
export function takePutOff(shape: usize, scale: usize, transform: usize): usize {
  const hit = scratchAt(SCRATCH_HIT)
  const axis = hit + HIT_AXIS
  copyVectors(hit, end, 4)
  copyVectors(hit + HIT_FACE_2_SIZE, end + ENTRY_TRIANGLE, 4)
  writeFaceToward(hit + HIT_FACE_1_SIZE, shape, scale, transform, x(axis), y(axis), z(axis))
  end += ENTRY_BYTES
  return hit
}
