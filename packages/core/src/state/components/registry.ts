import { addComponent, hasComponent, observe, onAdd, onGet, onRemove, onSet, removeComponent } from 'bitecs'
import type { Check } from '../../base/checks.js'
import { PhysicsError, withEntity } from '../../base/errors.js'
import type { StateStore } from '../../base/store/state-store.js'
import { afterAdding, unregister } from './bitecs-internals.js'
import type { Entities } from './entities.js'

/** What `X.with(settings)` returns: pass it to `addComponent`, `addComponents` or `addEntity`, as often as you like. */
export interface Setter {
  readonly component: object
  readonly data: unknown
}

/** A bitECS store: its live fields, and `with`. */
export type Component<Live, Settings> = Readonly<Live> & {
  /** Checks `settings` now. Applied, it adds the component with defaults, or changes just these settings. */
  with(settings?: Settings): Setter
}

/** How a component keeps its data. `Checked` is the form that its settings have once they are checked. */
export interface ComponentDefinition<Live extends object, Settings extends object, Checked> {
  /** For error messages. */
  name: string
  /** Typed arrays of `physics.maxEntities + 1` elements. They become the store's enumerable keys. */
  live: Live
  check: Check<Checked>
  /** Gives the entity the defaults. */
  add(entity: number): void
  /** Changes the settings given. It may refuse them with a `PhysicsError`, before it changes anything. */
  set(entity: number, settings: Checked): void
  /** All settings, in a form that `check` takes. */
  get(entity: number): Settings
  /** The settings for a copy that `instantiate` makes. `remap` gives the copy of an entity. Default: `get`. */
  copy?(entity: number, remap: (entity: number) => number): Settings
  remove(entity: number): void
}

/** A read-only store that comes and goes with a component. */
interface Companion {
  store: object
  get(entity: number): object
}

/** A component as the rest of core sees it. */
export interface RegisteredComponent {
  readonly name: string
  /** 1 for each entity that has it. */
  readonly has: Uint8Array
  readonly live: object
  /** Brings core up to date with bitECS, which tells no observer what is added to or removed from a prefab. */
  reconcile(entity: number): void
  copy(source: number, copy: number, remap: (entity: number) => number): void
  drop(entity: number): void
}

/** Settings that `with` has already checked. */
class Approved<Checked> {
  constructor(readonly settings: Checked) {}
}

/** Ties stores to a world through bitECS's observers. */
export class ComponentRegistry {
  readonly all: RegisteredComponent[] = []
  private readonly stores: object[] = []
  private readonly stops: (() => void)[] = []

  constructor(
    private readonly state: StateStore,
    private readonly entities: Entities,
    private readonly assertLive: () => void,
  ) {}

  define<Live extends object, Settings extends object, Checked>(
    definition: ComponentDefinition<Live, Settings, Checked> & { companion?: Companion },
  ): Component<Live, Settings> {
    const { entities, assertLive } = this
    const { world } = entities
    const { companion } = definition
    const has = this.state.column(Uint8Array)
    /** The entity that `addComponent` is adding the component to at this moment. */
    let adding = 0

    function withSettings(settings?: Settings): Setter {
      assertLive()
      return { component: store, data: new Approved(definition.check(settings ?? {}, definition.name)) }
    }

    // Not a spread, which would call the getter of a live field.
    const store: Component<Live, Settings> = Object.create(Object.prototype, {
      ...Object.getOwnPropertyDescriptors(definition.live),
      with: { value: withSettings, writable: true, configurable: true },
    })

    function ensure(entity: number): void {
      if (has[entity]) return
      entities.adopt(entities.check(entity, `The entity of a ${definition.name}`))
      has[entity] = 1
      definition.add(entity)
      if (companion) addComponent(world, entity, companion.store)
    }

    function drop(entity: number): void {
      if (!has[entity] || entities.isRestoring) return
      has[entity] = 0
      definition.remove(entity)
      if (companion && entities.isStaying(entity)) removeComponent(world, entity, companion.store)
    }

    function takeBack(entity: number): void {
      adding = 0
      removeComponent(world, entity, store)
      drop(entity)
    }

    function add(entity: number): void {
      if (has[entity] || entities.isRestoring) return
      try {
        ensure(entity)
        adding = entity
      } catch (thrown) {
        takeBack(entity)
        throw thrown
      }
    }

    function set(entity: number, data: unknown): void {
      const isNew = adding === entity || !has[entity]
      try {
        const settings: Checked = data instanceof Approved ? data.settings : definition.check(data, definition.name)
        ensure(entity)
        definition.set(entity, settings)
      } catch (thrown) {
        if (isNew) takeBack(entity)
        throw thrown instanceof PhysicsError ? withEntity(thrown, entity) : thrown
      }
    }

    function get(entity: number): Settings {
      ensure(entity)
      return definition.get(entity)
    }

    afterAdding(store, () => {
      adding = 0
    })
    this.stops.push(
      observe(world, onAdd(store), add),
      observe(world, onSet(store), set),
      observe(world, onGet(store), get),
      observe(world, onRemove(store), drop),
    )
    this.stores.push(store)
    if (companion) {
      this.stores.push(companion.store)
      this.stops.push(observe(world, onGet(companion.store), companion.get))
    }
    this.all.push({
      name: definition.name,
      has,
      live: definition.live,
      drop,
      reconcile: (entity) => (hasComponent(world, entity, store) ? ensure(entity) : drop(entity)),
      copy(source, copy, remap) {
        if (!has[source]) return
        addComponent(world, copy, store.with(definition.copy ? definition.copy(source, remap) : get(source)))
      },
    })
    return store
  }

  reconcile(entity: number): void {
    for (const component of this.all) component.reconcile(entity)
  }

  dropAll(entity: number): void {
    for (const component of this.all) component.drop(entity)
  }

  /** Takes every component off every entity, and out of the world. */
  dispose(everyEntity: readonly number[]): void {
    const { world } = this.entities
    for (const stop of this.stops) stop()
    const { stores } = this
    for (const entity of everyEntity) removeComponent(world, entity, ...stores)
    for (const store of stores) unregister(world, store)
  }
}
