import { Handle } from '../lifecycle/handle.js'
import type { Values } from '../values.js'
import { type ElementName, EntityGroup } from './entity-group.js'
import type { ManagedEntity } from './managed-entity.js'

/** What an element shares with the elements in it. It is made during a render, so it holds nothing until that is mounted. */
export class Scope {
  readonly group: EntityGroup
  /** Stays empty for instances, which have many. */
  readonly entity = new Handle<number>()
  private readonly entities = new Set<ManagedEntity>()
  /** What each `<Component>` in it asks for. */
  private readonly components = new Map<object, { store: object; settings: Values }>()

  constructor(element: ElementName) {
    this.group = new EntityGroup(element)
  }

  add(entity: ManagedEntity): void {
    this.entities.add(entity)
    for (const [key, { store, settings }] of this.components) entity.apply(store, settings, key)
  }

  delete(entity: ManagedEntity): void {
    this.entities.delete(entity)
  }

  /** As `ManagedEntity.apply`, for all of its entities, present and future. */
  apply(store: object, settings: Values | undefined, key: object): void {
    if (settings) this.components.set(key, { store, settings })
    else this.components.delete(key)
    for (const entity of this.entities) entity.apply(store, settings, key)
  }
}
