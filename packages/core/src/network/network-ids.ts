import type { Physics } from '../api/physics.js'
import { simulationOf } from '../api/physics.js'
import * as check from '../base/checks.js'
import { PhysicsError } from '../base/errors.js'
import type { Scalar } from '../base/store/columns.js'
import type { FeatureKey } from '../tick/features.js'
import type { Simulation } from '../tick/simulation.js'

/** The game gives the ids below this, and `captureState` those from it on. It is the most nodes that a scene has. */
const FIRST_AUTOMATIC_ID = 1_000_000
export const MAX_NETWORK_ID = 2 ** 48

/** The ids by which processes name entities to each other. None that is given automatically is ever given again. */
export class NetworkIds {
  /** By entity: its id plus one, or zero. */
  private readonly ids: Float64Array
  private readonly entities: Map<number, number>
  private readonly next: Scalar

  constructor(private readonly simulation: Simulation) {
    const { store, entities } = simulation
    this.ids = store.column(Float64Array)
    this.entities = store.map()
    this.next = store.scalar(FIRST_AUTOMATIC_ID)
    entities.onForget((entity) => this.release(entity))
  }

  of(entity: number): number | undefined {
    return this.ids[entity] ? this.ids[entity] - 1 : undefined
  }

  find(id: number): number | undefined {
    return this.entities.get(id)
  }

  /** Gives the entity the next id, unless it has one. */
  ensure(entity: number): number {
    if (!this.ids[entity]) this.set(entity, this.next.value)
    return this.ids[entity] - 1
  }

  set(entity: number, id: number): void {
    this.simulation.entities.adopt(entity)
    this.release(entity)
    this.ids[entity] = id + 1
    this.entities.set(id, entity)
    this.next.value = Math.max(this.next.value, id + 1)
  }

  private release(entity: number): void {
    this.entities.delete(this.ids[entity] - 1)
    this.ids[entity] = 0
  }
}

const NETWORK_IDS: FeatureKey<NetworkIds> = { name: 'network ids' }

export function networkIdsOf(simulation: Simulation): NetworkIds {
  return simulation.features.install(NETWORK_IDS, () => new NetworkIds(simulation))
}

/** An entity's id in every process, once it has been captured, applied or given one. */
export function getNetworkId(physics: Physics, entity: number): number | undefined {
  const simulation = simulationOf(physics)
  return networkIdsOf(simulation).of(simulation.entities.check(entity, 'getNetworkId: entity'))
}

/** The entity that has a network id in this process, if any. */
export function findByNetworkId(physics: Physics, id: number): number | undefined {
  return networkIdsOf(simulationOf(physics)).find(id)
}

/** Ties together entities that each process has made for itself: give them the same `id`, from 0 to 999,999. */
export function setNetworkId(physics: Physics, entity: number, id: number): void {
  const simulation = simulationOf(physics)
  const ids = networkIdsOf(simulation)
  simulation.entities.check(entity, 'setNetworkId: entity')
  const holder = ids.find(check.wholeNumber(0, FIRST_AUTOMATIC_ID - 1)(id, 'setNetworkId: id'))
  if (holder !== undefined && holder !== entity) {
    const message = `setNetworkId: the id ${id} belongs to the entity ${holder} already`
    throw new PhysicsError('invalid-value', message, { field: 'setNetworkId: id', value: id, entity })
  }
  ids.set(entity, id)
}
