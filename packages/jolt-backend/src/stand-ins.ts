// The functions of Jolt's that the step module replaces.

import type { Heap } from './heap.js'
import * as layout from './layout.js'
import type { JoltInstance } from './load.js'
import type { System } from './system.js'

export interface StandIns {
  /** The index in the function table of each, by the name of the step module's export. */
  readonly entries: Record<string, number>
  /** Those that the step module still calls, by the name of its import. */
  readonly originals: Record<string, number>
}

export function findStandIns({ jolt, stepWasm, routed }: JoltInstance, heap: Heap, system: System): StandIns {
  const methodOf = (object: number, slot: number) => heap.ints[(heap.ints[object >> 2] >> 2) + slot]
  const broadPhase = jolt.PhysicsSystem_GetBroadPhaseQuery_0(system.address)
  const box = jolt.BoxShape_BoxShape_2(heap.vector([1, 1, 1]), 0)
  const entries: Record<string, number> = {
    prepareAddition: methodOf(broadPhase, layout.BROAD_PHASE_PREPARE_ADDITION),
    addBodies: methodOf(broadPhase, layout.BROAD_PHASE_ADD),
    removeBodies: methodOf(broadPhase, layout.BROAD_PHASE_REMOVE),
    onBoundsChanged: methodOf(broadPhase, layout.BROAD_PHASE_BOUNDS_CHANGED),
    findPairs: methodOf(broadPhase, layout.BROAD_PHASE_FIND_PAIRS),
    stopListening: methodOf(broadPhase, layout.BROAD_PHASE_FINISH_UPDATE),
    boxBounds: methodOf(box, layout.SHAPE_LOCAL_BOUNDS),
    // Every shape without a method of its own shares this one.
    worldBounds: methodOf(box, layout.SHAPE_WORLD_BOUNDS),
  }
  jolt.BoxShape___destroy___0(box)

  const originals: Record<string, number> = {}
  const exported = WebAssembly.Module.exports(stepWasm).map(({ name }) => name)
  for (const [name, index] of Object.entries(routed)) {
    if (exported.includes(name)) entries[name] = index
    originals[`jolt${name[0].toUpperCase()}${name.slice(1)}`] = index
  }
  return { entries, originals }
}
