import type { Archive } from '@bitphys/core/backend'
import type { Heap } from './heap.js'
import type { Jolt } from './load.js'
import type { System } from './system.js'

/** Bodies that may be added between rebuilds, beyond half of `maxBodies`. */
const SPARE_ADDITIONS = 512
/** Each batch makes the tree deeper until a step rebuilds it, and that step still searches the deep one. */
const MAX_BATCHES_PER_STEP = 64

/**
 * Rebuilds the tree of Jolt's own broad phase, in a world without the stand-in for that. Only a rebuild frees the nodes
 * of removed bodies. A step skips it if the tree is empty, so Jolt would run out of nodes and abort.
 */
export class TreeRebuilds {
  private readonly maxAdditions: number
  private additions = 0
  private batches = 0

  constructor(
    private readonly jolt: Jolt,
    private readonly heap: Heap,
    private readonly system: System,
    maxBodies: number,
  ) {
    this.maxAdditions = maxBodies / 2 + SPARE_ADDITIONS
  }

  beforeAdding(count: number): void {
    if (this.additions > 0 && this.additions + count > this.maxAdditions) this.rebuild()
    this.additions += count
    this.batches++
  }

  beforeStep(): void {
    if (this.batches > MAX_BATCHES_PER_STEP) this.rebuild()
    this.batches = 0
  }

  serialize(archive: Archive): void {
    this.additions = archive.int(this.additions)
    this.batches = archive.int(this.batches)
  }

  private rebuild(): void {
    this.heap.checkIntact()
    this.jolt.PhysicsSystem_OptimizeBroadPhase_0(this.system.address)
    this.additions = 0
    this.batches = 0
  }
}
