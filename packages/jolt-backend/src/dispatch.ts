// Jolt's table of collision functions, which has an entry for each two types of shape. The bindings do not expose it, so
// it is found in the static data by the pattern of its entries.

import { PhysicsError } from '@bitphys/core/backend'
import type { Heap } from './heap.js'
import {
  SHAPE_BOX,
  SHAPE_CAPSULE,
  SHAPE_CYLINDER,
  SHAPE_HEIGHTFIELD,
  SHAPE_HULL,
  SHAPE_MESH,
  SHAPE_SPHERE,
  SHAPE_TYPE_COUNT,
} from './layout.js'
import type { Jolt } from './load.js'

const CONVEX_TYPES = [SHAPE_SPHERE, SHAPE_BOX, SHAPE_CAPSULE, SHAPE_CYLINDER, SHAPE_HULL]
const SURFACE_TYPES = [SHAPE_MESH, SHAPE_HEIGHTFIELD]
const ENTRY_COUNT = SHAPE_TYPE_COUNT ** 2
/** The table for casts has the same pattern, but its functions take fewer. */
const PARAMETER_COUNT = 11
/** Jolt's static data ends well before this. */
const STATIC_BYTES = 2 ** 21

/** All convex pairs share one function. Each type of surface has one for spheres, and one for the other convex shapes. */
function isTable(ints: Int32Array, start: number): boolean {
  const entry = (first: number, second: number) => ints[start + first * SHAPE_TYPE_COUNT + second]
  const convex = ints[start]
  const fitsSurface = (first: number, second: number) =>
    entry(first, second) !== convex && (entry(first, second) === entry(SHAPE_BOX, second)) === (first !== SHAPE_SPHERE)
  return CONVEX_TYPES.every(
    (first) =>
      CONVEX_TYPES.every((second) => entry(first, second) === convex) &&
      SURFACE_TYPES.every((second) => fitsSurface(first, second)),
  )
}

export class Dispatch {
  /** The address of a copy of the table as Jolt filled it. */
  readonly original: number
  /** Where the table begins among the heap's integers. */
  private readonly start: number

  constructor(
    jolt: Jolt,
    private readonly heap: Heap,
  ) {
    this.original = heap.allocate(ENTRY_COUNT * 4, 'the step module')
    this.start = findTable(jolt, heap.ints)
    heap.ints.copyWithin(this.original >> 2, this.start, this.start + ENTRY_COUNT)
  }

  get address(): number {
    return this.start * 4
  }

  /** Sends each convex shape's pairs to the function with this index in the function table. */
  route(index: number): void {
    for (const first of CONVEX_TYPES) {
      for (const second of [...CONVEX_TYPES, ...SURFACE_TYPES]) {
        this.heap.ints[this.start + first * SHAPE_TYPE_COUNT + second] = index
      }
    }
  }
}

function findTable({ wasmTable }: Jolt, ints: Int32Array): number {
  const functionCount = wasmTable.length
  for (let start = 0; start < STATIC_BYTES / 4; start++) {
    const index = ints[start]
    if (index <= 0 || index >= functionCount || ints[start + 1] !== index || !isTable(ints, start)) continue
    if (wasmTable.get(index)?.length === PARAMETER_COUNT) return start
  }
  throw new PhysicsError(
    'backend-failed',
    'This is not the Jolt that the backend was built for: its dispatch table differs',
  )
}
