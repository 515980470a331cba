// The few things that core needs from bitECS 0.4 and that its public functions do not offer.

import { $internal, type InternalWorld, Prefab, registerComponent, type World } from 'bitecs'
import { PhysicsError } from '../../base/errors.js'
import { WHOLE_ID } from '../../base/store/slots.js'

function isWorld(value: unknown): value is InternalWorld {
  return typeof value === 'object' && value !== null && $internal in value
}

export function contextOf(world: World): InternalWorld[typeof $internal] {
  if (!isWorld(world)) throw new TypeError('Not a bitECS world')
  return world[$internal]
}

export const isBitecsWorld: (value: unknown) => value is World = isWorld

/** What takes the version off an id. */
export function slotMaskOf(world: World): number {
  const { versioning, entityMask } = contextOf(world).entityIndex
  // With one version bit, bitECS's mask has overflowed.
  return versioning ? entityMask | 0 : WHOLE_ID
}

const mended = new WeakSet<object>()

/**
 * bitECS 0.4.0 files a versioned entity under its whole id and looks for it under its slot, so one in a reused slot stops
 * existing when the removal of another moves it. This makes both use the slot, for good: the entities outlive a physics.
 */
export function mendEntityIndex(world: World): void {
  const index = contextOf(world).entityIndex
  if (!index.versioning || mended.has(index)) return
  mended.add(index)
  const { dense } = index
  const entityMask = slotMaskOf(world)
  const places = Array.from({ length: index.maxId + 1 }, () => dense.length)
  for (const [place, id] of dense.entries()) places[id & entityMask] = place
  const slotOf = (key: string | symbol): PropertyKey => {
    const id = typeof key === 'string' ? Number(key) : Number.NaN
    return Number.isNaN(id) ? key : id & entityMask
  }
  index.sparse = new Proxy(places, {
    get: (_, key) => Reflect.get(places, slotOf(key)),
    set(_, key, place) {
      if (index.maxId <= entityMask) return Reflect.set(places, slotOf(key), place)
      // `addEntity` has counted on into the version's bits, and would take the slot of a live entity.
      index.maxId--
      dense.pop()
      const message = `A world with ${index.versionBits} version bits has room for ${entityMask} entities: use fewer bits`
      throw new PhysicsError('limit-exceeded', message, { field: 'versionBits', value: index.versionBits })
    },
  })
}

/** Where to read whether an entity is a prefab. bitECS tells no observer when that tag comes or goes. */
export function findPrefabBit(world: World): { masks: readonly number[]; bit: number } {
  const context = contextOf(world)
  const { generationId, bitflag } = context.componentMap.get(Prefab) ?? registerComponent(world, Prefab)
  return { masks: context.entityMasks[generationId], bit: bitflag }
}

/**
 * Calls `notice` whenever any entity is about to gain or lose the `Prefab` tag, for which bitECS reads this key. Returns the
 * function that ends this.
 */
export function watchPrefabTag(world: World, notice: () => void): () => void {
  const data = contextOf(world).componentMap.get(Prefab) ?? registerComponent(world, Prefab)
  const { queries } = data
  Object.defineProperty(data, 'queries', {
    get() {
      notice()
      return queries
    },
  })
  return () => Object.defineProperty(data, 'queries', { value: queries })
}

const DONE = Symbol('done')

/** One getter for all stores: with one each, V8 would make a hash table of every later world's stores. */
function callDone(this: { [DONE](): void }): void {
  this[DONE]()
}

/**
 * Calls `done` as `addComponent` returns from adding `store`, whose last act is to read this key. Observers alone
 * cannot tell a setter that has just added the component, and must take it back if refused, from one that came later.
 */
export function afterAdding(store: object, done: () => void): void {
  Object.defineProperty(store, DONE, { value: done })
  Object.defineProperty(store, Symbol.for('bitecs-isPairComponent'), { get: callDone })
}

/** Makes the world let go of a store, and of the queries that name it. */
export function unregister(world: World, store: object): void {
  const context = contextOf(world)
  const queries = context.componentMap.get(store)?.queries
  for (const [hash, query] of context.queriesHashMap) {
    if (!queries?.has(query)) continue
    context.queriesHashMap.delete(hash)
    context.queries.delete(query)
    context.notQueries.delete(query)
    context.dirtyQueries.delete(query)
    for (const component of query.allComponents) {
      if (component !== store) context.componentMap.get(component)?.queries.delete(query)
    }
  }
  context.componentMap.delete(store)
}
