// The few things that core needs from bitECS 0.4 and that its public functions do not offer.

import { $internal, type InternalWorld, Prefab, registerComponent, type World } from 'bitecs'

function isWorld(value: unknown): value is InternalWorld {
  return typeof value === 'object' && value !== null && $internal in value
}

export function contextOf(world: World): InternalWorld[typeof $internal] {
  if (!isWorld(world)) throw new TypeError('Not a bitECS world')
  return world[$internal]
}

export const isBitecsWorld: (value: unknown) => value is World = isWorld

export function hasVersionedIds(world: World): boolean {
  return contextOf(world).entityIndex.versioning
}

/** Where to read whether an entity is a prefab. bitECS tells no observer when that tag comes or goes. */
export function findPrefabBit(world: World): { masks: readonly number[]; bit: number } {
  const context = contextOf(world)
  const { generationId, bitflag } = context.componentMap.get(Prefab) ?? registerComponent(world, Prefab)
  return { masks: context.entityMasks[generationId], bit: bitflag }
}

/**
 * Calls `done` as `addComponent` returns from adding `store`, whose last act is to read this key. Observers alone
 * cannot tell a setter that has just added the component, and must take it back if refused, from one that came later.
 */
export function afterAdding(store: object, done: () => void): void {
  Object.defineProperty(store, Symbol.for('bitecs-isPairComponent'), { get: done })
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
