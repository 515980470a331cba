// Lays out a hull's corners and normals in fours, for wasm/narrow-phase/hulls.ts. Jolt shrinks every corner by the convex
// radius again for each pair that it tests.

import type { Heap } from './heap.js'
import * as layout from './layout.js'
import type { Jolt } from './load.js'

/** Jolt's `ESupportMode`. */
const WITHOUT_CONVEX_RADIUS = 0
const UNSCALED = [1, 1, 1]

const bytesOfFours = (count: number) => Math.ceil(count / 4) * layout.HULL_FOUR_BYTES

/** Copies vectors that lie `stride` bytes apart. The last one fills up its four. */
function writeFours({ floats }: Heap, to: number, from: number, stride: number, count: number): void {
  for (let index = 0; index < count || index % 4 !== 0; index++) {
    const source = (from + Math.min(index, count - 1) * stride) >> 2
    const lane = ((to + (index >> 2) * layout.HULL_FOUR_BYTES) >> 2) + (index & 3)
    for (let axis = 0; axis < 3; axis++) floats[lane + 4 * axis] = floats[source + axis]
  }
}

/** The tables follow the hull's list of indices, in the same block, so Jolt frees them with the hull. */
export function addHullTables(jolt: Jolt, heap: Heap, hull: number): void {
  const read = (offset: number) => heap.ints[(hull + offset) >> 2]
  const cornerCount = read(layout.HULL_CORNERS + layout.ARRAY_SIZE)
  const faceCount = read(layout.HULL_PLANES + layout.ARRAY_SIZE)
  const indexCount = read(layout.HULL_INDICES + layout.ARRAY_SIZE)
  const indices = read(layout.HULL_INDICES + layout.ARRAY_DATA)
  const indexBytes = Math.ceil(indexCount / layout.VECTOR_BYTES) * layout.VECTOR_BYTES
  const block = heap.allocate(indexBytes + bytesOfFours(cornerCount) + bytesOfFours(faceCount), 'a hull')
  heap.bytes.copyWithin(block, indices, indices + indexCount)
  heap.ints[(hull + layout.HULL_INDICES + layout.ARRAY_DATA) >> 2] = block
  heap.free(indices)

  const corners = block + indexBytes
  const planes = read(layout.HULL_PLANES + layout.ARRAY_DATA)
  writeFours(heap, corners + bytesOfFours(cornerCount), planes, layout.VECTOR_BYTES, faceCount)
  if (heap.floats[(hull + layout.HULL_CONVEX_RADIUS) >> 2] === 0) {
    writeFours(heap, corners, read(layout.HULL_CORNERS + layout.ARRAY_DATA), layout.HULL_CORNER_BYTES, cornerCount)
    return
  }
  const support = heap.allocate(layout.SUPPORT_BYTES, 'a hull')
  const createSupport = jolt.wasmTable.get(heap.ints[(read(0) >> 2) + layout.SHAPE_SUPPORT_FUNCTION])
  createSupport(hull, WITHOUT_CONVEX_RADIUS, support, heap.vector(UNSCALED))
  writeFours(heap, corners, support + layout.SUPPORT_CORNERS, layout.VECTOR_BYTES, cornerCount)
  heap.free(support)
}
