import type { FeatureState, Physics, Value } from '../api/index.js'
import { simulationOf } from '../api/physics.js'
import type { SceneData } from './format.js'
import type { ReadRagdoll } from './read-tables.js'

/** What one load carries that belongs to no entity. */
export interface SceneExtras {
  /** Its `data` unless that is `null`, and then its `moreData`. */
  readonly data: readonly SceneData[]
  readonly ragdolls: readonly ReadRagdoll[]
  readonly entities: readonly number[]
  readonly generations: readonly number[]
}

/** Keeps the data and the ragdoll definitions of each load for as long as any of its entities is left, to be saved again. */
export class ExtrasTable {
  private readonly loads: Value<readonly SceneExtras[]>

  constructor(
    private readonly physics: Physics,
    state: FeatureState,
  ) {
    this.loads = state.value([])
  }

  add(extras: SceneExtras): void {
    if (extras.data.length + extras.ragdolls.length > 0) this.loads.value = [...this.list(() => true), extras]
  }

  remove(extras: SceneExtras): void {
    if (this.loads.value.includes(extras)) this.loads.value = this.loads.value.filter((other) => other !== extras)
  }

  /** The loads that have no nodes or a wanted entity left, earliest first. */
  list(isWanted: (entity: number) => boolean): SceneExtras[] {
    return this.loads.value.filter(
      (load) =>
        load.entities.length === 0 ||
        load.entities.some((entity, node) => this.entityOf(load, node) && isWanted(entity)),
    )
  }

  /** 0 once it has been removed. */
  entityOf({ entities, generations }: SceneExtras, node: number): number {
    const { generation } = simulationOf(this.physics).entities
    return generation[this.physics.slotOf(entities[node])] === generations[node] ? entities[node] : 0
  }
}
