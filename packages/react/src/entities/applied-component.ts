import type { Physics, Setter } from '@bitphys/core'
import { addComponent, getComponent, hasComponent, removeComponent, setComponent } from 'bitecs'
import { changesOf, given, isEmpty, isList, type Values } from '../values.js'

function hasWith(store: object): store is { with(settings: Values): Setter } {
  return 'with' in store && typeof store.with === 'function' && !Array.isArray(store)
}

/** One component on one entity, kept equal to the props that describe it. */
export class AppliedComponent {
  private settings: Values = {}
  /** What the entity had before any props. */
  private readonly defaults: Values
  /** Something else has added it, as `Character` adds a `Collider`. It then stays when the props go. */
  private readonly isBorrowed: boolean

  constructor(
    private readonly physics: Physics,
    private readonly entity: number,
    private readonly store: object,
  ) {
    const { world } = physics
    this.isBorrowed = hasComponent(world, entity, store)
    if (!this.isBorrowed && Array.isArray(store)) store[physics.slotOf(entity)] = {}
    addComponent(world, entity, store)
    this.defaults = hasWith(store) ? getComponent(world, entity, store) : {}
  }

  /** Writes only what differs from the last call, so that what the game or the simulation has changed since stays. */
  update(settings: Values): void {
    const { physics, entity, store } = this
    const { world } = physics
    let changes = changesOf(this.settings, settings, this.defaults)
    if (isEmpty(changes)) return
    if (hasWith(store)) {
      // A setting that has no default, such as a ragdoll's `definition`, goes only with its component.
      if (!this.isBorrowed && Object.values(changes).includes(undefined)) removeComponent(world, entity, store)
      if (!hasComponent(world, entity, store)) changes = given(settings)
      addComponent(world, entity, store.with(changes))
    } else {
      writeRow(store, physics.slotOf(entity), changes)
      setComponent(world, entity, store, changes)
    }
    this.settings = settings
  }

  remove(): void {
    const { physics, entity, store } = this
    if (!this.isBorrowed) removeComponent(physics.world, entity, store)
    else if (hasComponent(physics.world, entity, store)) this.update({})
  }
}

/** Writes to one of the game's own stores: an array of objects, or an object of arrays. */
function writeRow(store: object, row: number, changes: Values): void {
  if (Array.isArray(store)) {
    store[row] = Object.assign(store[row] ?? {}, changes)
    return
  }
  for (const [key, column] of Object.entries(store)) {
    if (key in changes && isList(column))
      Reflect.set(column, row, changes[key] ?? (Array.isArray(column) ? undefined : 0))
  }
}
