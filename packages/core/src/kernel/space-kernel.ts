import { withoutSimd, withSimd } from '../../engine/space.js'
import type { IntList } from '../base/collections/int-list.js'
import { PhysicsError } from '../base/errors.js'
import { inSteps, WORDS_PER_STEP, type Work } from '../base/work.js'
import { FOUND, FOUND_BYTES } from './space-layout.js'
import { startAlone, type WasmMemory } from './wasm.js'

type Flag = 0 | 1

/**
 * The exports of wasm/space/index.ts, which says what each reads and writes. Trees, meshes and tables are addresses.
 * Most can make the memory grow, so ask for `views` anew after a call.
 */
interface SpaceKernel {
  readonly memory: WasmMemory
  /** Allocates if `block` is 0. */
  resize(block: number, bytes: number): number
  free(block: number): void

  createTree(): number
  destroyTree(tree: number): void
  putItem(tree: number, item: number): void
  removeItem(tree: number, item: number): void
  hasItem(tree: number, item: number): Flag
  countItems(tree: number): number

  createWelder(vertexCount: number, triangleCount: number): number
  clearSlots(welder: number, from: number, count: number): number
  joinVertices(welder: number, from: number, to: number): void
  keepTriangles(welder: number, from: number, to: number): void

  createMesh(vertexCount: number, triangleCount: number): number
  advanceMesh(mesh: number): Flag
  destroyMesh(mesh: number): void

  findWithin(tree: number): number
  findAlong(tree: number, isByDistance: Flag): number
  findCells(heightfield: number): number
  findOverlaps(tree: number, table: number, collider: number): number
  castAtTarget(): Flag
  castAtColliders(tree: number, table: number, seesSensors: Flag, skippedCount: number): number
}

class Views {
  readonly ints: Int32Array
  readonly floats: Float32Array
  readonly doubles: Float64Array

  constructor(buffer: ArrayBufferLike) {
    this.ints = new Int32Array(buffer)
    this.floats = new Float32Array(buffer)
    this.doubles = new Float64Array(buffer)
  }
}

/**
 * One instance serves every physics, as one tree serves every user of a mesh. It holds only caches, so snapshots and a
 * change of backend leave it alone. It is there after `startSpaceKernel`.
 */
export let kernel: SpaceKernel
let current = new Views(new ArrayBuffer(0))

/** It does not wait, because shapes can be checked before there is a world. Both builds give the same bits. */
export function startSpaceKernel(): void {
  kernel ??= startAlone<SpaceKernel>(withSimd, withoutSimd)
}

/** The kernel's memory. Growing it empties the views from before. */
export function views(): Views {
  if (current.ints.length === 0) current = new Views(kernel.memory.buffer)
  return current
}

/** Appends the `count` items that the last search has found. */
export function readFound(count: number, out: IntList): void {
  const { ints } = views()
  for (let i = 0, at = ints[FOUND >> 2] >> 2; i < count; i++, at += FOUND_BYTES >> 2) out.push(ints[at])
}

/** Returns the address that `create` does, for a shape that may be too large. */
export function allocate(create: () => number): number {
  startSpaceKernel()
  try {
    return create()
  } catch (cause) {
    throw new PhysicsError('limit-exceeded', 'There is no memory left for this shape', { field: 'shape', cause })
  }
}

function bitsOf({ buffer, byteOffset, length }: Float32Array | Uint32Array): Int32Array {
  return new Int32Array(buffer, byteOffset, length)
}

export function copyIn(words: Float32Array | Uint32Array, address: number): Work {
  const bits = bitsOf(words)
  const first = address >> 2
  return inSteps(bits.length, (from, to) => views().ints.set(bits.subarray(from, to), first + from), WORDS_PER_STEP)
}

export function copyOut(address: number, words: Float32Array | Uint32Array): Work {
  const bits = bitsOf(words)
  const first = address >> 2
  return inSteps(
    bits.length,
    (from, to) => bits.set(views().ints.subarray(first + from, first + to), from),
    WORDS_PER_STEP,
  )
}
