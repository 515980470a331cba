// The functions of Jolt's that the listener replaces.

import type { Heap } from './heap.js'
import * as layout from './layout.js'
import type { Jolt } from './load.js'
import type { System } from './system.js'

/** The index in the function table of each, by the name of the listener's export. Call it before the table grows. */
export function findStandIns(jolt: Jolt, heap: Heap, system: System) {
  const methodOf = (object: number, slot: number) => heap.ints[(heap.ints[object >> 2] >> 2) + slot]
  const broadPhase = jolt.PhysicsSystem_GetBroadPhaseQuery_0(system.address)
  const box = jolt.BoxShape_BoxShape_2(heap.vector([1, 1, 1]), 0)
  const entries = {
    prepareAddition: methodOf(broadPhase, layout.BROAD_PHASE_PREPARE_ADDITION),
    addBodies: methodOf(broadPhase, layout.BROAD_PHASE_ADD),
    removeBodies: methodOf(broadPhase, layout.BROAD_PHASE_REMOVE),
    onBoundsChanged: methodOf(broadPhase, layout.BROAD_PHASE_BOUNDS_CHANGED),
    findPairs: methodOf(broadPhase, layout.BROAD_PHASE_FIND_PAIRS),
    boxBounds: methodOf(box, layout.SHAPE_LOCAL_BOUNDS),
    // Every shape without a method of its own shares this one.
    worldBounds: methodOf(box, layout.SHAPE_WORLD_BOUNDS),
    // scripts/patch-wasm.mjs has given it the last entry.
    collideTriangle: jolt.wasmTable.length - 1,
  }
  jolt.BoxShape___destroy___0(box)
  return entries
}
