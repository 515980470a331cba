import { LAYER_WORDS } from '../../backend/engine.js'
import * as check from '../../base/checks.js'
import { hasLayer } from '../../state/colliders/layers.js'
import type { Simulation } from '../../tick/simulation.js'

/** Which colliders a query sees. */
export interface QueryFilter {
  /** Only these layers. Default: all. */
  layers?: readonly string[]
  ignoreLayers?: readonly string[]
  /** Entities to leave out, each with all that is below it. */
  exclude?: readonly number[]
  /** Whether sensors count, or a function that says which do. Default false. */
  sensors?: boolean | ((sensor: number) => boolean)
  /** Asked about each collider that the rest lets through. It may query, but must not change the world. */
  predicate?: (entity: number) => boolean
}

/** The checks of a query's filter, to spread into those of settings that hold one. */
export const FILTER_CHECKS: check.Checks<QueryFilter> = {
  layers: check.listOf(check.name),
  ignoreLayers: check.listOf(check.name),
  exclude: check.listOf(check.entity),
  sensors: (value, field) =>
    typeof value === 'function'
      ? check.callback<(sensor: number) => boolean>(value, field)
      : check.boolean(value, field),
  predicate: check.callback<(entity: number) => boolean>,
}

const NONE: readonly never[] = []

/** A checked filter, ready to be asked about many colliders. */
export class CompiledFilter {
  sensors: NonNullable<QueryFilter['sensors']> = false
  private accepted: readonly string[] | null = null
  private ignored: readonly string[] = NONE
  private readonly bits = new Int32Array(LAYER_WORDS)
  /** The world's list of layers that `bits` were written for. */
  private numbering: readonly string[] = NONE
  private excluded: readonly number[] = NONE
  /** The generation that each excluded entity had, so that the next owner of its slot is not left out. */
  private generations: readonly number[] = NONE
  private predicate: QueryFilter['predicate']

  constructor(private readonly parts: Pick<Simulation, 'layers' | 'colliders' | 'tree' | 'entities'>) {}

  set(filter: QueryFilter): void {
    const { entities } = this.parts
    this.accepted = filter.layers ?? null
    this.ignored = filter.ignoreLayers ?? NONE
    this.numbering = NONE
    this.excluded = filter.exclude ?? NONE
    this.generations = filter.exclude?.map((id) => entities.generation[id & entities.slots.mask]) ?? NONE
    this.sensors = filter.sensors ?? false
    this.predicate = filter.predicate
  }

  /** The layers that pass, by their present numbers. */
  get mask(): Int32Array {
    const { layers } = this.parts
    if (this.numbering !== layers.names) {
      layers.writeMask(this.bits, 0, this.accepted, this.ignored)
      this.numbering = layers.names
    }
    return this.bits
  }

  passesLayer(name: string): boolean {
    return (this.accepted?.includes(name) ?? true) && !this.ignored.includes(name)
  }

  passes(collider: number): boolean {
    const { colliders } = this.parts
    if (!hasLayer(this.mask, 0, colliders.layer[collider])) return false
    if (!this.passesAs(collider, colliders.sensor[collider])) return false
    // The predicate should not have removed the collider, but must not break the query if it has.
    return colliders.body[collider] !== 0
  }

  /** Whether a collider on a layer that passes would pass with this value of `sensor`. */
  passesAs(collider: number, sensor: number): boolean {
    const { tree, entities } = this.parts
    const { slots } = entities
    const { sensors } = this
    if (sensor && !(typeof sensors === 'function' ? sensors(slots.idOf(collider)) : sensors)) return false
    for (let entity = collider; entity !== 0 && this.excluded.length > 0; entity = tree.parent[entity]) {
      const index = this.excluded.indexOf(slots.idOf(entity))
      if (index >= 0 && this.generations[index] === entities.generation[entity]) return false
    }
    const { predicate } = this
    return !predicate || predicate(slots.idOf(collider))
  }
}
