import { entityExists, Not, observe, onAdd, onRemove, type World } from 'bitecs'
import { show } from '../../base/checks.js'
import { PhysicsError } from '../../base/errors.js'
import type { Slots } from '../../base/store/slots.js'
import type { StateStore } from '../../base/store/state-store.js'
import type { Value } from '../../base/store/values.js'
import { contextOf, findPrefabBit, watchPrefabTag } from './bitecs-internals.js'

/** No entity has it, so `Not(Nothing)` is a query that every entity enters when added and leaves when removed. */
const Nothing = {}

const STAYING = 1
const LEAVING = 2

/** The entities that core keeps anything for, by slot. Slots start at 1, so 0 stands for none throughout core. */
export class Entities {
  /** The length of an array that is indexed by entity. */
  readonly capacity: number
  readonly slots: Slots
  /** Not zero for an entity that core knows. */
  readonly known: Uint8Array
  /** Counts the owners that each slot has had. */
  readonly generation: Int32Array
  /** Whether the entity itself has the `Prefab` tag, as last noticed. */
  readonly prefab: Uint8Array

  /** Run when an entity becomes known, to clear what its slot's last owner left. */
  readonly onAdopt: ((entity: number) => void)[] = []
  private readonly forgetHooks: Value<readonly ((entity: number) => void)[]>

  /** While a snapshot is restored, bitECS's observers run for the game alone. */
  isRestoring = false
  /** Whether a snapshot has ever been taken. No restore undoes that. */
  hasSnapshots = false

  private readonly prefabWords: Int32Array
  private readonly prefabBit: ReturnType<typeof findPrefabBit>
  /** With versioned ids bitECS's masks are slow to read, so all are read only after a `Prefab` tag has come or gone. */
  private readonly prefabScan: Value<'due' | 'running' | 'done'>
  private readonly stops: (() => void)[]

  constructor(
    readonly world: World,
    private readonly store: StateStore,
  ) {
    this.capacity = store.capacity
    this.slots = store.slots
    this.known = store.column(Uint8Array)
    this.generation = store.column(Int32Array)
    this.prefab = store.column(Uint8Array)
    this.prefabWords = new Int32Array(this.prefab.buffer, 0, this.capacity >> 2)
    this.forgetHooks = store.value([])
    this.prefabScan = store.value('done')
    this.prefabBit = findPrefabBit(world)
    // bitECS does not report the removal of a prefab that is older than this query, so a slot is also cleared when reused.
    const forget = (id: number): void => this.forget(id & this.slots.mask)
    this.stops = [observe(world, onRemove(Not(Nothing)), forget), observe(world, onAdd(Not(Nothing)), forget)]
    if (this.slots.hasVersions)
      this.stops.push(
        watchPrefabTag(world, () => {
          this.prefabScan.value = 'due'
        }),
      )
  }

  /** The highest entity that core has known. */
  get highest(): number {
    return this.store.entityIds.highest
  }

  /** The highest slot that the world has given out. */
  get highestInWorld(): number {
    return contextOf(this.world).entityIndex.maxId
  }

  /** Returns the slot of `value`, if that is the id of a live entity that core has room for. */
  check(value: unknown, field: string): number {
    if (typeof value !== 'number' || !entityExists(this.world, value)) {
      const entity = typeof value === 'number' ? value : undefined
      const message = `${field} must be an entity that exists, but is ${show(value)}`
      throw new PhysicsError('no-entity', message, { field, value, entity })
    }
    if ((value & this.slots.mask) >= this.capacity) {
      const message = `${field} is past maxEntities, which is ${this.capacity - 1}: raise it in createPhysics`
      throw new PhysicsError('limit-exceeded', message, { field: 'maxEntities', value, entity: value })
    }
    return this.slots.claim(value)
  }

  /** Runs `hook` whenever a known entity is removed from the world. */
  onForget(hook: (entity: number) => void): void {
    this.forgetHooks.value = [...this.forgetHooks.value, hook]
  }

  /** Runs `hook` when `addEntity` gives out a slot that has had an owner, known or not, before any component is added. */
  onReuse(hook: (entity: number) => void): void {
    let highestUsed = this.highestInWorld
    this.stops.push(
      observe(this.world, onAdd(Not(Nothing)), (id: number) => {
        const entity = id & this.slots.mask
        if (entity > highestUsed) highestUsed = entity
        else if (!this.isRestoring) hook(entity)
      }),
    )
  }

  /** False for an entity that is unknown, or in the middle of being removed. */
  isStaying(entity: number): boolean {
    return this.known[entity] === STAYING
  }

  adopt(entity: number): void {
    if (this.known[entity]) return
    this.known[entity] = STAYING
    this.store.entityIds.include(entity)
    this.prefab[entity] = this.hasPrefabTag(entity) ? 1 : 0
    for (const hook of this.onAdopt) hook(entity)
  }

  /** Returns true if the entity has become a prefab, or stopped being one. */
  noticePrefab(entity: number): boolean {
    const prefab = this.hasPrefabTag(entity) ? 1 : 0
    if (prefab === this.prefab[entity]) return false
    this.prefab[entity] = prefab
    return this.isStaying(entity)
  }

  /** The first entity from `from` on that has gained or lost the `Prefab` tag unnoticed, or 0. */
  findPrefabChange(from: number): number {
    const { prefab, prefabWords } = this
    const { masks, bit } = this.prefabBit
    if (this.slots.hasVersions) return this.findVersionedPrefabChange(from)
    for (let entity = from, last = Math.min(this.highest, masks.length - 1); entity <= last; entity++) {
      // Four at a time, while none is or was a prefab.
      for (; entity % 4 === 0 && entity + 4 <= last && prefabWords[entity >> 2] === 0; entity += 4) {
        if (((masks[entity] | masks[entity + 1] | masks[entity + 2] | masks[entity + 3]) & bit) !== 0) break
      }
      if (((masks[entity] & bit) === 0) === (prefab[entity] === 1)) return entity
    }
    return 0
  }

  dispose(): void {
    for (const stop of this.stops) stop()
  }

  private findVersionedPrefabChange(from: number): number {
    const { known, prefab, prefabScan, highest } = this
    if (from === 1 && prefabScan.value === 'due') prefabScan.value = 'running'
    const readsAll = prefabScan.value !== 'done'
    for (let entity = from; entity <= highest; entity++) {
      // A prefab is always read, since bitECS may remove one without a word.
      const isPrefab = prefab[entity] === 1
      if ((readsAll || isPrefab) && known[entity] && this.hasPrefabTag(entity) !== isPrefab) return entity
    }
    if (prefabScan.value === 'running') prefabScan.value = 'done'
    return 0
  }

  private hasPrefabTag(entity: number): boolean {
    const { masks, bit } = this.prefabBit
    const id = this.slots.idOf(entity)
    return id < masks.length && (masks[id] & bit) !== 0
  }

  private forget(entity: number): void {
    if (entity > this.highest || !this.isStaying(entity) || this.isRestoring) return
    this.known[entity] = LEAVING
    for (const hook of this.forgetHooks.value) hook(entity)
    this.generation[entity]++
    this.known[entity] = 0
  }
}
