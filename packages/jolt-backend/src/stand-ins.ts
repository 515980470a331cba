// Finds the functions of Jolt's that the stand-ins replace or call. scripts/stand-ins.mjs lists the stand-ins.

import type { Heap } from './heap.js'
import * as layout from './layout.js'
import type { JoltInstance } from './load.js'
import type { System } from './system.js'

export interface StandIns {
  /** The index in the function table of each function to replace, by the name of the step module's export. */
  readonly entries: Record<string, number>
  /** The index of each function that the step module may call, by the name of its import. */
  readonly originals: Record<string, number>
}

const BROAD_PHASE_SLOTS = {
  prepareAddition: layout.BROAD_PHASE_PREPARE_ADDITION,
  addBodies: layout.BROAD_PHASE_ADD,
  removeBodies: layout.BROAD_PHASE_REMOVE,
  onBoundsChanged: layout.BROAD_PHASE_BOUNDS_CHANGED,
  collideBox: layout.BROAD_PHASE_COLLIDE_BOX,
  findPairs: layout.BROAD_PHASE_FIND_PAIRS,
  stopListening: layout.BROAD_PHASE_FINISH_UPDATE,
}

/** Those of a box. Every shape without a method of its own for its world bounds shares the second. */
const SHAPE_BOUNDS_SLOTS = { boxBounds: layout.SHAPE_LOCAL_BOUNDS, worldBounds: layout.SHAPE_WORLD_BOUNDS }

export function findStandIns({ jolt, stepWasm, standIns, routed }: JoltInstance, heap: Heap, system: System): StandIns {
  const entries: Record<string, number> = {}
  function replaceMethods(object: number, slots: Record<string, number>): void {
    const methods = heap.ints[object >> 2] >> 2
    for (const [name, slot] of Object.entries(slots)) entries[name] = heap.ints[methods + slot]
  }

  if (standIns.includes('broad phase')) {
    replaceMethods(jolt.PhysicsSystem_GetBroadPhaseQuery_0(system.address), BROAD_PHASE_SLOTS)
  }
  if (standIns.includes('shape bounds')) {
    const box = jolt.BoxShape_BoxShape_2(heap.vector([1, 1, 1]), 0)
    replaceMethods(box, SHAPE_BOUNDS_SLOTS)
    jolt.BoxShape___destroy___0(box)
  }
  if (standIns.includes('triangle tests')) {
    const callback = heap.ints[(system.address + layout.SYSTEM_COLLIDE_BODIES) >> 2]
    replaceMethods(callback, { collideBodies: layout.FUNCTION_CALL })
  }
  if (standIns.includes('contact solver')) {
    // It does both jobs itself.
    const settings = jolt.PhysicsSystem_GetPhysicsSettings_0(system.address)
    jolt.PhysicsSettings_set_mUseBodyPairContactCache_1(settings, 0)
    jolt.PhysicsSettings_set_mUseLargeIslandSplitter_1(settings, 0)
  }

  const originals: Record<string, number> = {}
  const exported = WebAssembly.Module.exports(stepWasm).map(({ name }) => name)
  for (const [name, index] of Object.entries(routed)) {
    if (exported.includes(name)) entries[name] = index
    originals[`jolt${name[0].toUpperCase()}${name.slice(1)}`] = index
  }
  return { entries, originals }
}

/** Fills each function import of a module. Those of a dropped stand-in are never called, but wasm requires them. */
export function placeholderImports(module: WebAssembly.Module): WebAssembly.ModuleImports {
  const placeholders: WebAssembly.ModuleImports = {}
  for (const { name, kind } of WebAssembly.Module.imports(module)) {
    if (kind !== 'function') continue
    placeholders[name] = () => {
      throw new Error(`A stand-in called ${name}, which was not found in Jolt`)
    }
  }
  return placeholders
}
