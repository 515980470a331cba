import { getAllEntities, hasComponent } from 'bitecs'
import { Digest } from '../../base/digest.js'
import type { RegisteredComponent } from '../../state/components/registry.js'
import { type Physics, simulationOf } from '../physics.js'
import { GameState, isNumberArray, isPlainData } from './game-state.js'

function addLiveFields(digest: Digest, { name, has, live }: RegisteredComponent, highest: number, mask: number): void {
  const fields = Object.values(live).filter(isNumberArray)
  // A field such as `groundEntity` holds ids, whose versions must not count.
  const idFields = Object.entries(live).flatMap(([key, field]) => (key.endsWith('Entity') ? [field] : []))
  const seed = Digest.seedOf(name)
  for (let entity = 1; entity <= highest; entity++) {
    if (has[entity] === 0) continue
    digest.begin(seed + entity)
    for (let i = 0; i < fields.length; i++) {
      digest.add(idFields.includes(fields[i]) ? fields[i][entity] & mask : fields[i][entity])
    }
    digest.end()
  }
}

/** Zeros and holes add nothing, so the length of an array does not count. */
function addData(digest: Digest, root: unknown, rootSeed: number): void {
  const met = new Set<unknown>()
  const queue: [unknown, number][] = [[root, rootSeed]]
  for (const [value, seed] of queue) {
    if (!value || met.has(value)) continue
    if (typeof value === 'number') digest.addRecord(seed, value)
    else if (typeof value !== 'object' && typeof value !== 'function')
      digest.addRecord(seed, Digest.seedOf(String(value)))
    else if (isNumberArray(value)) {
      for (let i = 0; i < value.length; i++) if (value[i] !== 0) digest.addRecord(Digest.seedOf('', seed + i), value[i])
    } else if (value === root || isPlainData(value)) {
      met.add(value)
      const contents = value instanceof Map || value instanceof Set ? [...value] : value
      for (const [key, item] of Object.entries(contents)) queue.push([item, Digest.seedOf(key, seed)])
    }
  }
}

/** What a store holds for one entity, under its id or else its slot. */
function rowOf(store: unknown, entity: number, slot: number): unknown {
  if (Array.isArray(store) || isNumberArray(store)) return store[entity] ?? store[slot]
  return isPlainData(store) ? Object.values(store).map((field) => rowOf(field, entity, slot)) : store
}

/** Of a component's store, only the rows of the entities that have it count. */
function addGameState(digest: Digest, { world, slotOf }: Physics, state: unknown, seed: number): void {
  const owners = getAllEntities(world).filter((entity) => hasComponent(world, entity, state))
  if (owners.length === 0) addData(digest, state, seed)
  for (const entity of owners) {
    const slot = slotOf(entity)
    addData(digest, [true, rowOf(state, entity, slot)], Digest.seedOf('', seed + slot))
  }
}

/**
 * A number that is equal for equal states, in any process. It covers each entity's components and live fields, its parent,
 * whether it sleeps, and what the game has included in snapshots. Asking changes nothing.
 */
export function getStateHash(physics: Physics): number {
  const { store, registry, entities, bodies, tree, slots } = simulationOf(physics)
  const digest = new Digest()
  for (const component of registry.all) addLiveFields(digest, component, entities.highest, slots.mask)
  for (let entity = 1; entity <= entities.highest; entity++) {
    if (entities.known[entity] === 0) continue
    const place = 2 * tree.parent[entity] + bodies.asleep[bodies.ofEntity[entity]]
    if (place !== 0) digest.addRecord(entity, place)
  }
  const included = store.parts.filter((part) => part instanceof GameState)
  for (const [index, state] of included.entries()) addGameState(digest, physics, state.value, Digest.seedOf(`${index}`))
  return digest.value
}
