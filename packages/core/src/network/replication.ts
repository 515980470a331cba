import { hasComponent, Prefab } from 'bitecs'
import type { Physics, Snapshot } from '../api/index.js'
import { simulationOf } from '../api/physics.js'
import { listNodes } from '../scene/save-scene.js'
import type { FeatureKey } from '../tick/features.js'
import { DescriptionCache } from './describer.js'
import { type NetworkIds, networkIdsOf } from './network-ids.js'
import { type Replicator, Replicators } from './replicators.js'

/** A bitECS tag. An entity that has it, and all below it, is neither captured nor changed by a state that is applied. */
export const NotReplicated: object = {}

/** What capturing and applying share. No tick depends on any of it but the ids. */
export class Replication {
  readonly ids: NetworkIds
  readonly replicators: Replicators
  readonly cache = new DescriptionCache()
  /** A restore leaves it, since states that have been sent keep their serials. */
  lastSerial = 0
  /** For going back if a state is refused when it is half applied. */
  undo: { snapshot: Snapshot; engine: object } | undefined = undefined

  constructor(private readonly physics: Physics) {
    this.ids = networkIdsOf(simulationOf(physics))
    this.replicators = new Replicators(physics)
    simulationOf(physics).entities.onForget((slot) => {
      if (this.cache.entities[slot]) this.cache.entities[slot] = undefined
    })
  }

  /** Takes in what the game has written to live fields. */
  catchUp(): void {
    const { changes } = simulationOf(this.physics)
    changes.gameHasRun = true
    changes.catchUp()
    // The game may go on writing.
    changes.gameHasRun = true
  }

  /** Whether the entity itself is one that each process keeps to itself. */
  isLocal(entity: number): boolean {
    const { world } = this.physics
    return hasComponent(world, entity, NotReplicated) || hasComponent(world, entity, Prefab)
  }

  isBelowLocal(entity: number): boolean {
    const { tree, slots } = simulationOf(this.physics)
    for (let at = entity; at !== 0; at = slots.idOf(tree.parent[slots.find(at)])) if (this.isLocal(at)) return true
    return false
  }

  /** The entities that a state of the whole world is about, parents first. */
  list(replicators: readonly Replicator[], filter?: (entity: number) => boolean): number[] {
    const components = replicators.map(({ component }) => component)
    const isWanted = (entity: number): boolean => !this.isLocal(entity) && (!filter || filter(entity))
    return [...listNodes(this.physics, components, isWanted).keys()]
  }
}

const REPLICATION: FeatureKey<Replication> = { name: 'replication' }

export function replicationOf(physics: Physics): Replication {
  return simulationOf(physics).features.install(REPLICATION, () => new Replication(physics))
}
