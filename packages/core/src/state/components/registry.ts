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

/** Carries `Optional` to `getSettings`. The member exists in the types alone. */
export interface SetterOf<Optional> extends Setter {
  optional?(setting: Optional): void
}

/** A bitECS store: its live fields, and `with`. `Optional` names the settings that may be missing when they are read back. */
export type Component<Live, Settings, Optional = never> = Readonly<Live> & {
  /** Checks `settings` now. Applied, it adds the component with defaults, or changes just these settings. */
  with(settings?: Settings): SetterOf<Optional>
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
  /** `source` is a slot. `copy` is an id, and `remap` takes and gives ids. */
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
  /** Run for an entity that has been given any of the components, or a child. */
  readonly onUse: ((entity: number) => void)[] = []
  private readonly stores: object[] = []
  private readonly stops: (() => void)[] = []

  constructor(
    private readonly state: StateStore,
    private readonly entities: Entities,
    private readonly assertLive: () => void,
  ) {}

  /** The functions of `definition` are given slots. Settings that name entities hold ids. */
  define<Live extends object, Settings extends object, Checked>(
    definition: ComponentDefinition<Live, Settings, Checked> & { companion?: Companion },
  ): Component<Live, Settings> {
    const { entities, assertLive, onUse } = this
    const { world, slots } = entities
    const { companion } = definition
    const entityField = `The entity of a ${definition.name}`
    const has = this.state.column(Uint8Array)
    /** The id that `addComponent` is adding the component to at this moment. */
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

    /** Returns the slot. */
    function ensure(id: number): number {
      if (has[id & slots.mask]) return id & slots.mask
      const entity = entities.check(id, entityField)
      entities.adopt(entity)
      has[entity] = 1
      definition.add(entity)
      if (companion) addComponent(world, id, companion.store)
      for (let i = 0; i < onUse.length; i++) onUse[i](entity)
      return entity
    }

    function drop(entity: number): void {
      if (!has[entity] || entities.isRestoring) return
      has[entity] = 0
      definition.remove(entity)
      if (companion && entities.isStaying(entity)) removeComponent(world, slots.idOf(entity), companion.store)
    }

    function takeBack(id: number): void {
      adding = 0
      removeComponent(world, id, store)
      drop(id & slots.mask)
    }

    function add(id: number): void {
      if (has[id & slots.mask] || entities.isRestoring) return
      try {
        ensure(id)
        adding = id
      } catch (thrown) {
        takeBack(id)
        throw thrown
      }
    }

    function set(id: number, data: unknown): void {
      const isNew = adding === id || !has[id & slots.mask]
      try {
        const settings: Checked = data instanceof Approved ? data.settings : definition.check(data, definition.name)
        definition.set(ensure(id), settings)
      } catch (thrown) {
        if (isNew) takeBack(id)
        throw thrown instanceof PhysicsError ? withEntity(thrown, id) : thrown
      }
    }

    afterAdding(store, () => {
      adding = 0
    })
    this.stops.push(
      observe(world, onAdd(store), add),
      observe(world, onSet(store), set),
      observe(world, onGet(store), (id: number) => definition.get(ensure(id))),
      observe(world, onRemove(store), (id: number) => drop(id & slots.mask)),
    )
    this.stores.push(store)
    if (companion) {
      this.stores.push(companion.store)
      this.stops.push(observe(world, onGet(companion.store), (id: number) => companion.get(id & slots.mask)))
    }
    this.all.push({
      name: definition.name,
      has,
      live: definition.live,
      drop,
      reconcile(entity) {
        if (hasComponent(world, slots.idOf(entity), store)) ensure(slots.idOf(entity))
        else drop(entity)
      },
      copy(source, copy, remap) {
        if (!has[source]) return
        const settings = definition.copy ? definition.copy(source, remap) : definition.get(source)
        addComponent(world, copy, store.with(settings))
      },
    })
    return store
  }

  reconcile(entity: number): void {
    for (const component of this.all) component.reconcile(entity)
  }

  dropAll(entity: number): void {
    const { all } = this
    for (let i = 0; i < all.length; i++) if (all[i].has[entity]) all[i].drop(entity)
  }

  /** Takes every component off every entity, and out of the world. */
  dispose(everyId: readonly number[]): void {
    const { world } = this.entities
    for (const stop of this.stops) stop()
    const { stores } = this
    for (const id of everyId) removeComponent(world, id, ...stores)
    for (const store of stores) unregister(world, store)
  }
}
