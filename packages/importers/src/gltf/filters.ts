import { type ColliderSettings, check } from '@bitphys/core'
import { type Dialect, hasIndex } from './extensions.js'
import { type Fields, indexInto } from './file/fields.js'
import type { Level, LevelNode } from './level.js'

type FilterSettings = Pick<ColliderSettings, 'layer' | 'ignores'>

const DEFAULT_LAYER = 'default'
/** The layer of an OMI filter that is in no system. */
const NO_SYSTEM = 'no system'
/** What a world can have beside the default one. */
const MOST_LAYERS = 127

const checkSystems = check.listOf(check.name)

interface Layer {
  readonly name: string
  readonly systems: readonly string[]
}

interface Filter {
  readonly layer: string
  readonly accepted: ReadonlySet<string> | undefined
  readonly refused: ReadonlySet<string>
  /** The colliders that have it. */
  readonly users: FilterSettings[]
}

/**
 * A collider can be in several collision systems, but in only one layer. So each set of systems that occurs becomes a
 * layer, such as `'Player+Water'`, and each filter lists the layers that it does not meet. The same pairs then
 * collide, and a layer that the file does not know, such as the game's own, meets everything, as the default one does.
 */
export class Filters {
  private readonly layers = new Map<string, Layer>()
  private readonly filters = new Map<Fields, Filter>()

  constructor(private readonly level: Level) {}

  /** The filter that a collider or a trigger names. */
  find(node: LevelNode, dialect: Dialect, user: Fields): Fields | undefined {
    if (!hasIndex(user, 'collisionFilter')) return undefined
    const index = this.level.setting(node, user, 'collisionFilter', indexInto(dialect.filters, 'collision filters'))
    return index === undefined ? undefined : dialect.filters[index]
  }

  /** `collider` gets its settings from {@link finish}, when all layers are known. */
  apply(node: LevelNode, dialect: Dialect, fields: Fields, collider: FilterSettings): void {
    const filter = this.filters.get(fields) ?? this.parse(node, dialect, fields)
    this.filters.set(fields, filter)
    filter.users.push(collider)
  }

  /** Returns the names of the layers. */
  finish(): string[] {
    const layers = [...this.layers.values()]
    for (const { layer, accepted, refused, users } of this.filters.values()) {
      const admits = (system: string): boolean => (accepted?.has(system) ?? true) && !refused.has(system)
      const meets = ({ systems }: Layer): boolean => (systems.length === 0 ? !accepted : systems.some(admits))
      const missed = layers.filter((each) => !meets(each)).map(({ name }) => name)
      for (const user of users) {
        if (layer !== DEFAULT_LAYER) user.layer = layer
        if (missed.length > 0) user.ignores = missed
      }
    }
    return layers.map(({ name }) => name)
  }

  private parse(node: LevelNode, dialect: Dialect, fields: Fields): Filter {
    const read = (key: string): string[] | undefined => this.level.setting(node, fields, key, checkSystems)
    const systems = [...new Set(read('collisionSystems'))].sort()
    const accepted = read('collideWithSystems')
    const acceptsAll = !accepted || (dialect.name === 'OMI' && accepted.length === 0)
    return {
      layer: systems.length === 0 && dialect.name === 'KHR' ? DEFAULT_LAYER : this.layerOf(node, systems),
      accepted: acceptsAll ? undefined : new Set(accepted),
      refused: new Set(read('notCollideWithSystems')),
      users: [],
    }
  }

  private layerOf(node: LevelNode, systems: string[]): string {
    const key = JSON.stringify(systems)
    const known = this.layers.get(key)
    if (known) return known.name
    const wanted = systems.join('+') || NO_SYSTEM
    if (this.layers.size === MOST_LAYERS) {
      this.level.warn(
        node,
        `"${wanted}" is past the ${MOST_LAYERS} layers that a world can have, so it becomes the default`,
      )
      return DEFAULT_LAYER
    }
    const taken = new Set([DEFAULT_LAYER, ...Array.from(this.layers.values(), (layer) => layer.name)])
    let name = wanted
    for (let number = 2; taken.has(name); number++) name = `${wanted} ${number}`
    this.layers.set(key, { name, systems })
    return name
  }
}
