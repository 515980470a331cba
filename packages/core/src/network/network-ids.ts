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
    entities.onForget((slot) => this.release(slot))
  }

  of(entity: number): number | undefined {
    const stored = this.ids[this.simulation.slots.find(entity)]
    return stored ? stored - 1 : undefined
  }

  find(id: number): number | undefined {
    return this.entities.get(id)
  }

  /** Gives the entity the next id, unless it has one. */
  ensure(entity: number): number {
    const slot = this.simulation.slots.claim(entity)
    if (!this.ids[slot]) this.set(entity, this.next.value)
    return this.ids[slot] - 1
  }

  set(entity: number, id: number): void {
    const slot = this.simulation.slots.claim(entity)
    this.simulation.entities.adopt(slot)
    this.release(slot)
    this.ids[slot] = id + 1
    this.entities.set(id, entity)
    this.next.value = Math.max(this.next.value, id + 1)
  }

  private release(slot: number): void {
    this.entities.delete(this.ids[slot] - 1)
    this.ids[slot] = 0
  }
}

const NETWORK_IDS: FeatureKey<NetworkIds> = { name: 'network ids' }

export function networkIdsOf(simulation: Simulation): NetworkIds {
  return simulation.features.install(NETWORK_IDS, () => new NetworkIds(simulation))
}

/** An entity's id in every process, once it has been captured, applied or given one. */
export function getNetworkId(physics: Physics, entity: number): number | undefined {
  const simulation = simulationOf(physics)
  simulation.entities.check(entity, 'getNetworkId: entity')
  return networkIdsOf(simulation).of(entity)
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
