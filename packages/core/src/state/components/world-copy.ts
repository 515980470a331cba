// bitECS 0.4 has no way to rewind a world: its serializers give entities new ids, and queries a new order.

import { type ComponentRef, Prefab, type Query, type World, type WorldContext } from 'bitecs'
import { Archive, type Serializable } from '../../base/archive.js'
import { PhysicsError } from '../../base/errors.js'
import type { Faults } from '../../base/faults.js'
import { WHOLE_ID } from '../../base/store/slots.js'
import { contextOf, slotMaskOf } from './bitecs-internals.js'

/** An entity's components. bitECS makes a new set for each owner of a slot, so the set also tells owners apart. */
type Components = Set<ComponentRef>
type SparseSet = Query['toRemove']

function copyItems<T>(to: T[], from: ArrayLike<T>): void {
  if (to.length !== from.length) to.length = from.length
  for (let i = 0; i < from.length; i++) to[i] = from[i]
}

function hasItems(list: ArrayLike<number>, items: readonly number[]): boolean {
  if (list.length !== items.length) return false
  for (let i = 0; i < items.length; i++) if (list[i] !== items[i]) return false
  return true
}

function refill(set: SparseSet, items: readonly number[]): void {
  if (hasItems(set.dense, items)) return
  set.reset()
  for (let i = 0; i < items.length; i++) set.add(items[i])
}

function isIn(query: Query, id: number): boolean {
  return query.has(id) && !query.toRemove.has(id)
}

function matches({ allComponents, orComponents, notComponents }: Query, components: readonly ComponentRef[]): boolean {
  const has = (component: ComponentRef): boolean => components.includes(component)
  if (has(Prefab) || (orComponents.length > 0 && !orComponents.some(has))) return false
  return allComponents.every((term) => orComponents.includes(term) || has(term) !== notComponents.includes(term))
}

/** The queries that a restore has taken back to before they were first asked for. Their observers go on. */
const unasked = new WeakSet<Query>()

/** A new query lists its entities in the order of the entity index, so one that is asked for again must too. */
function sortWhenAsked({ queriesHashMap, entityIndex }: WorldContext): void {
  queriesHashMap.get = (hash) => {
    const query: Query | undefined = Map.prototype.get.call(queriesHashMap, hash)
    if (!query || !unasked.delete(query)) return query
    refill(
      query,
      entityIndex.dense.filter((entity) => isIn(query, entity)),
    )
    query.toRemove.reset()
    return query
  }
}

/** A query's entities in their order, and those of them whose removal is not yet committed. */
class Members {
  readonly dense: number[] = []
  readonly toRemove: number[] = []
  isUnasked = false
}

/** Which entities a bitECS world has, which components each has, which ids come next, and the order of each query. */
export class WorldCopy implements Serializable {
  private readonly context: WorldContext
  private readonly index = new Archive()
  private readonly queries = new Map<Query, Members>()
  private readonly mask: number
  /** By slot: its id, its set, and where its components are in `components`. */
  private readonly ids: number[] = []
  private readonly owners: (Components | undefined)[] = []
  private readonly starts: number[] = []
  private readonly ends: number[] = []
  private readonly components: ComponentRef[] = []
  private cursor = 0
  private isSame = false
  /** By slot: its id in the world now, as `findChanges` found it. */
  private readonly presentIds: number[] = []
  /** The slots that the world has otherwise than this copy. */
  private readonly changed: number[] = []
  private isChanged = new Uint8Array(0)

  constructor(
    world: World,
    private readonly faults: Faults,
  ) {
    this.context = contextOf(world)
    this.mask = slotMaskOf(world)
  }

  save(): void {
    const { entityIndex, entityComponents, queries } = this.context
    if (entityIndex.aliveCount !== entityComponents.size) {
      const message = 'A world that shares its entity index with another cannot be rewound without harming that one'
      throw new PhysicsError('invalid-state', message)
    }
    this.index.save(this)
    this.listIds(this.ids, entityIndex.maxId + 1)
    this.cursor = 0
    for (let entity = 0; entity <= entityIndex.maxId; entity++) {
      this.owners[entity] = entityComponents.get(this.ids[entity])
      this.starts[entity] = this.cursor
      this.owners[entity]?.forEach(this.saveComponent)
      this.ends[entity] = this.cursor
    }
    this.owners.length = entityIndex.maxId + 1
    queries.forEach(this.saveQuery)
    if (this.queries.size > queries.size) this.forgetRemovedQueries()
  }

  /** Tells bitECS's observers of each entity that `restore` will take out of a query, or give to an earlier owner. */
  tellRemovals(): void {
    this.findChanges()
    if (this.changed.length === 0) return
    for (const query of this.context.queries) {
      const staying = this.changedMembersOf(query)
      for (const entity of this.changed) {
        const id = this.presentIds[entity]
        if (!isIn(query, id) || (staying.has(id) && this.hasSameOwner(entity))) continue
        query.toRemove.add(id)
        this.notify(query.removeObservable, id)
      }
    }
  }

  /** Returns the function that tells observers of the entities that it has put into queries, if there are any. */
  restore(): (() => void) | undefined {
    const { context, changed } = this
    this.findChanges()
    const tellAdditions = changed.length > 0 ? this.findAdditions() : undefined
    for (let i = 0; i < changed.length; i++) this.restoreEntity(changed[i])
    this.index.load(this)
    const { dense, sparse } = context.entityIndex
    for (let i = 0; i < dense.length; i++) sparse[dense[i]] = i
    context.queries.forEach(this.restoreQuery)
    // The depths of relations are worked out again on demand.
    if (context.hierarchyActiveRelations.size > 0) {
      context.hierarchyActiveRelations.clear()
      context.hierarchyData.clear()
      context.hierarchyQueryCache.clear()
    }
    return tellAdditions
  }

  serialize(archive: Archive): void {
    const { entityIndex, entityComponents, entitiesWithRelations } = this.context
    entityIndex.aliveCount = archive.int(entityIndex.aliveCount)
    entityIndex.maxId = archive.int(entityIndex.maxId)
    archive.list(entityIndex.dense)
    archive.map(entityComponents)
    archive.set(entitiesWithRelations)
  }

  private readonly saveComponent = (component: ComponentRef): void => {
    this.components[this.cursor++] = component
  }

  private readonly saveQuery = (query: Query): void => {
    const members = this.queries.get(query) ?? new Members()
    this.queries.set(query, members)
    copyItems(members.dense, query.dense)
    copyItems(members.toRemove, query.toRemove.dense)
    members.isUnasked = unasked.has(query)
  }

  private forgetRemovedQueries(): void {
    for (const query of this.queries.keys()) if (!this.context.queries.has(query)) this.queries.delete(query)
  }

  private componentsOf(entity: number): ComponentRef[] {
    return this.owners[entity] ? this.components.slice(this.starts[entity], this.ends[entity]) : []
  }

  /** For a query that is newer than this copy, they are the entities that it would have had. */
  private membersOf(query: Query): Members {
    const known = this.queries.get(query)
    if (known) return known
    const members = new Members()
    members.isUnasked = true
    for (let entity = 0; entity < this.owners.length; entity++) {
      if (this.owners[entity] && matches(query, this.componentsOf(entity))) members.dense.push(this.ids[entity])
    }
    this.queries.set(query, members)
    sortWhenAsked(this.context)
    return members
  }

  private changedMembersOf(query: Query): Set<number> {
    const { dense, toRemove } = this.membersOf(query)
    const members = new Set<number>()
    for (let i = 0; i < dense.length; i++) if (this.isChanged[dense[i] & this.mask] === 1) members.add(dense[i])
    for (const entity of toRemove) members.delete(entity)
    return members
  }

  private hasSameOwner(entity: number): boolean {
    return this.context.entityComponents.get(this.presentIds[entity]) === this.owners[entity]
  }

  /** The id of each slot below `end`. That of a free one is the id that it will have next. */
  private listIds(out: number[], end: number): void {
    const { dense } = this.context.entityIndex
    while (out.length < end) out.push(out.length)
    if (this.mask !== WHOLE_ID) for (let i = 0; i < dense.length; i++) out[dense[i] & this.mask] = dense[i]
  }

  private findChanges(): void {
    const end = Math.max(this.owners.length, this.context.entityIndex.maxId + 1)
    if (this.isChanged.length < end) this.isChanged = new Uint8Array(2 * end)
    this.listIds(this.presentIds, end)
    this.changed.length = 0
    for (let entity = 0; entity < end; entity++) {
      const components = this.owners[entity]
      this.isSame = this.hasSameOwner(entity)
      if (this.isSame && components) {
        this.cursor = this.starts[entity]
        components.forEach(this.compareComponent)
        this.isSame &&= this.cursor === this.ends[entity]
      }
      this.isChanged[entity] = this.isSame ? 0 : 1
      if (!this.isSame) this.changed.push(entity)
    }
  }

  private readonly compareComponent = (component: ComponentRef): void => {
    if (this.components[this.cursor++] !== component) this.isSame = false
  }

  private findAdditions(): (() => void) | undefined {
    const additions: [Query, number][] = []
    for (const query of this.context.queries) {
      for (const entity of this.changedMembersOf(query)) if (!isIn(query, entity)) additions.push([query, entity])
    }
    if (additions.length === 0) return undefined
    return () => {
      for (const [query, entity] of additions) if (isIn(query, entity)) this.notify(query.addObservable, entity)
    }
  }

  private notify(observers: Query['addObservable'], entity: number): void {
    try {
      observers.notify(entity)
    } catch (thrown) {
      this.faults.addAbout('A bitECS observer', thrown, entity)
    }
  }

  private restoreEntity(entity: number): void {
    const { entityMasks, componentMap } = this.context
    const owner = this.owners[entity]
    const presentId = this.presentIds[entity]
    for (const masks of entityMasks) if (masks[presentId]) masks[presentId] = 0
    owner?.clear()
    for (const component of this.componentsOf(entity)) {
      const data = componentMap.get(component)
      if (data) entityMasks[data.generationId][this.ids[entity]] |= data.bitflag
      owner?.add(component)
    }
  }

  private readonly restoreQuery = (query: Query): void => {
    const { dense, toRemove, isUnasked } = this.membersOf(query)
    refill(query, dense)
    refill(query.toRemove, toRemove)
    if (toRemove.length > 0) this.context.dirtyQueries.add(query)
    if (isUnasked) unasked.add(query)
    else unasked.delete(query)
  }
}
