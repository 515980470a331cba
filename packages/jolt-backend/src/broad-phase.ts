import type { Heap } from './heap.js'
import * as layout from './layout.js'
import type { Jolt } from './load.js'
import type { System } from './system.js'

/** Jolt's allocator aligns to less than a vector. */
const NODE_ALIGNMENT = 16

/** The memory of listener/broad-phase.ts, as listener/imports.ts describes it. */
export function allocateTrees(heap: Heap, bodySlots: number) {
  const allocate = (bytes: number) => heap.allocate(bytes, 'the broad phase')
  let firstLeaf = 16
  while (firstLeaf < bodySlots) firstLeaf *= 4

  function allocateTree(): number {
    const nodes = Math.ceil((firstLeaf + bodySlots) / 4)
    const block = allocate(NODE_ALIGNMENT + layout.TREE_NODES + nodes * layout.NODE_BYTES)
    const tree = block + (-block & (NODE_ALIGNMENT - 1))
    const bodies = allocate(bodySlots * 4)
    heap.bytes.fill(0, tree, tree + layout.TREE_NODES)
    heap.ints[(tree + layout.TREE_BODIES) >> 2] = bodies
    return tree
  }

  const places = allocate(bodySlots * 4)
  heap.bytes.fill(0, places, places + bodySlots * 4)
  const sortEntries = allocate(bodySlots * layout.SORT_ENTRY_BYTES)
  return { looseTree: allocateTree(), restingTree: allocateTree(), places, sortEntries, bodySlots, firstLeaf }
}

/** The export of the listener that stands in for each method of Jolt's broad phase, by index in the function table. */
export function broadPhaseEntries(jolt: Jolt, heap: Heap, system: System): [number, string][] {
  const methods = heap.ints[jolt.PhysicsSystem_GetBroadPhaseQuery_0(system.address) >> 2] >> 2
  return [
    [heap.ints[methods + layout.BROAD_PHASE_PREPARE_ADDITION], 'prepareAddition'],
    [heap.ints[methods + layout.BROAD_PHASE_ADD], 'addBodies'],
    [heap.ints[methods + layout.BROAD_PHASE_REMOVE], 'removeBodies'],
    [heap.ints[methods + layout.BROAD_PHASE_BOUNDS_CHANGED], 'onBoundsChanged'],
    [heap.ints[methods + layout.BROAD_PHASE_FIND_PAIRS], 'findPairs'],
  ]
}
