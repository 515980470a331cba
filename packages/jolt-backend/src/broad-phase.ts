import type { Heap } from './heap.js'
import * as layout from './layout.js'

/** The memory of wasm/broad-phase.ts, as wasm/imports.ts describes it. */
export function allocateTrees(heap: Heap, bodySlots: number) {
  const allocate = (bytes: number) => heap.allocate(bytes, 'the broad phase')
  let firstLeaf = 16
  while (firstLeaf < bodySlots) firstLeaf *= 4

  const nodeBytes = Math.ceil((firstLeaf + bodySlots) / 4) * layout.NODE_BYTES

  function allocateTree(): number {
    const tree = heap.allocateAligned(layout.TREE_NODES + nodeBytes, 'the broad phase')
    const bodies = allocate(bodySlots * 4)
    heap.bytes.fill(0, tree, tree + layout.TREE_NODES)
    heap.ints[(tree + layout.TREE_BODIES) >> 2] = bodies
    return tree
  }

  const places = allocate(bodySlots * 4)
  heap.bytes.fill(0, places, places + bodySlots * 4)
  const sortEntries = heap.allocateScratch(bodySlots * layout.SORT_ENTRY_BYTES, 'the broad phase')
  return {
    movingTree: allocateTree(),
    restingTree: allocateTree(),
    places,
    sortEntries,
    bodySlots,
    firstLeaf,
    nodeBytes,
  }
}
