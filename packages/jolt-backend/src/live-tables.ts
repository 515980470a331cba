// Much of a world's heap is room that it may never use. This tells snapshots which of the large blocks are scratch space,
// and copies the part in use of the others.

import type { Archive } from '@bitphys/core/backend'
import { EMPTY_BUCKET } from './contact-room.js'
import type { Heap } from './heap.js'
import * as layout from './layout.js'
import type { JoltInstance } from './load.js'
import type { StepModule } from './step-module.js'
import type { System } from './system.js'

/** A table of which only the start is in use. */
interface Table {
  readonly address: number
  /** Where the number of words in use is kept. */
  readonly countAt: number
  /** What each word that is not in use must hold, if that matters. */
  readonly blank?: number
}

export class LiveTables {
  private readonly tables: Table[] = []
  private readonly trees: readonly number[]
  private readonly firstLeaf: number

  constructor(
    instance: JoltInstance,
    private readonly heap: Heap,
    system: System,
    { tables, trees }: StepModule,
  ) {
    const follow = (address: number) => heap.ints[address >> 2]
    const inSystem = (offset: number) => follow(system.address + offset)
    const countAt = system.address + layout.SYSTEM_BODY_LIST + layout.ARRAY_SIZE
    for (const address of [inSystem(layout.SYSTEM_BODY_LIST + layout.ARRAY_DATA), inSystem(layout.SYSTEM_AWAKE_LIST)]) {
      this.add({ address, countAt })
    }
    this.add({ address: tables.bodies, countAt })
    this.add({ address: trees.places, countAt, blank: 0 })
    for (const cache of [system.address + layout.SYSTEM_CACHE_1, system.address + layout.SYSTEM_CACHE_2]) {
      for (const map of [cache, cache + layout.CACHE_PAIR_MAP]) {
        const address = follow(map + layout.CACHE_BUCKETS)
        this.add({ address, countAt: map + layout.CACHE_BUCKET_COUNT, blank: EMPTY_BUCKET })
      }
    }
    this.trees = [trees.movingTree, trees.restingTree]
    this.firstLeaf = trees.firstLeaf
    for (const tree of this.trees) {
      this.add({ address: follow(tree + layout.TREE_BODIES), countAt: tree + layout.TREE_SLOTS })
      heap.map.exclude(tree + layout.TREE_NODES, trees.nodeBytes)
    }

    // Each step leaves the links of its islands as it found them.
    const unused = [inSystem(layout.SYSTEM_SOFT_BODY_LIST), inSystem(layout.SYSTEM_ISLANDS + layout.ISLANDS_BODY_LINKS)]
    if (instance.standIns.includes('broad phase')) {
      unused.push(
        follow(instance.jolt.PhysicsSystem_GetBroadPhaseQuery_0(system.address) + layout.BROAD_PHASE_TRACKING),
      )
    }
    for (const block of unused) heap.map.exclude(block)
  }

  /** Comes before the rest of the heap, which holds the counts. */
  serialize(archive: Archive): void {
    const { ints } = this.heap
    for (let index = 0; index < this.tables.length; index++) {
      const { address, countAt, blank } = this.tables[index]
      const used = Math.min(ints[countAt >> 2], this.heap.map.sizeOf(address) >> 2)
      const saved = archive.int(used)
      archive.range(ints, address >> 2, saved)
      if (blank !== undefined) ints.fill(blank, (address >> 2) + saved, (address >> 2) + used)
    }
    for (let index = 0; index < this.trees.length; index++) this.serializeNodes(archive, this.trees[index])
  }

  private add(table: Table): void {
    this.tables.push(table)
    this.heap.map.exclude(table.address)
  }

  /** Each level of a tree begins at a power of four. */
  private serializeNodes(archive: Archive, tree: number): void {
    const { ints } = this.heap
    let last = this.firstLeaf + archive.int(ints[(tree + layout.TREE_SLOTS) >> 2])
    for (let first = this.firstLeaf >> 2; first > 0; first >>= 2) {
      last = (last - 1) >> 2
      const start = tree + layout.TREE_NODES + first * layout.NODE_BYTES
      archive.range(ints, start >> 2, (Math.max(last - first + 1, 1) * layout.NODE_BYTES) >> 2)
      last++
    }
  }
}
