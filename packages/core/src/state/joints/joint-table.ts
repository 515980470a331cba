import type { JointDescription } from '../../backend/joints.js'
import type { IntSet } from '../../base/collections/int-set.js'
import type { StateStore } from '../../base/store/state-store.js'
import type { IdMultimap, ValueColumn } from '../../base/store/values.js'
import type { JointBreak } from './settings.js'
import type { JointValues } from './values.js'

/** Never changed: `JointTable.update` replaces it. */
export interface JointRecord {
  readonly entity: number
  readonly values: JointValues
  /** What the engine holds for it. */
  readonly held: JointDescription | undefined
  /** The entities of the two bodies that it keeps from colliding. */
  readonly excluded: readonly [number, number] | undefined
  /** Whether it is enabled and outside any prefab, as last reviewed. */
  readonly isOn: boolean
}

function createRecord(entity: number, values: JointValues): JointRecord {
  return { entity, values, held: undefined, excluded: undefined, isOn: false }
}

/** Every joint, by its entity and by the entities of its bodies. */
export class JointTable {
  readonly all: IntSet
  /** Entities whose joint has been added, changed or removed since the engine was last told. */
  readonly changed: IntSet
  /** Those that have a rating. */
  readonly breakable: IntSet
  /** Those that have broken in this tick, until the game has been told. */
  readonly broken: Map<number, JointBreak>
  private readonly records: ValueColumn<JointRecord>
  private readonly ofBody: IdMultimap

  constructor(store: StateStore) {
    this.all = store.intSet()
    this.changed = store.intSet()
    this.breakable = store.intSet()
    this.broken = store.map()
    this.records = store.valueColumn()
    this.ofBody = store.multimap()
  }

  find(entity: number): JointRecord | undefined {
    return this.records.get(entity)
  }

  /** The record of an entity that is known to have one. */
  get(entity: number): JointRecord {
    const record = this.records.get(entity)
    if (!record) throw new Error(`bitphys lost joint ${entity}`)
    return record
  }

  /** The joints that name `entity` as a body. */
  of(entity: number): ReadonlySet<number> {
    return this.ofBody.get(entity)
  }

  set(entity: number, values: JointValues): void {
    const old = this.find(entity)?.values
    if (old) this.update(entity, { values })
    else this.records.set(entity, createRecord(entity, values))
    if (values.a !== old?.a || values.b !== old.b) {
      if (old) this.unlist(entity, old)
      this.ofBody.add(values.a, entity)
      if (values.b !== null) this.ofBody.add(values.b, entity)
    }
    this.all.add(entity)
    this.changed.add(entity)
    if (values.breakForce === null && values.breakTorque === null) this.breakable.delete(entity)
    else this.breakable.add(entity)
  }

  update(entity: number, changes: Partial<JointRecord>): void {
    const old = this.get(entity)
    this.records.set(entity, Object.assign(createRecord(entity, old.values), old, changes))
  }

  delete(entity: number): void {
    this.unlist(entity, this.get(entity).values)
    this.records.set(entity, undefined)
    this.all.delete(entity)
    this.breakable.delete(entity)
    this.changed.delete(entity)
    this.broken.delete(entity)
  }

  private unlist(entity: number, { a, b }: JointValues): void {
    this.ofBody.delete(a, entity)
    if (b !== null) this.ofBody.delete(b, entity)
  }
}
