import type { JointDescription } from '../../backend/joints.js'
import type { IntSet } from '../../base/collections/int-set.js'
import type { Faults } from '../../base/faults.js'
import type { Vec3 } from '../../base/math/types.js'
import type { Scalar } from '../../base/store/columns.js'
import type { Slots } from '../../base/store/slots.js'
import type { StateStore } from '../../base/store/state-store.js'
import type { IdMultimap, ValueColumn } from '../../base/store/values.js'
import { Motors } from './motors.js'
import type { JointBreak } from './settings.js'
import type { JointValues } from './values.js'

/** Never changed: `JointTable.update` replaces it. */
export interface JointRecord {
  readonly entity: number
  /** The numbers of its motors may be out of date. `JointTable.valuesOf` has the present ones. */
  readonly values: JointValues
  /** The entities of the bodies that `a` and `b` are, or are parts of. 0 for the world, and for an end that has none. */
  readonly ownerA: number
  readonly ownerB: number
  /** What the engine holds for it, but for the numbers of its motors. */
  readonly held: JointDescription | undefined
  /** The two entities that it keeps from colliding. */
  readonly excluded: readonly [number, number] | undefined
  /** Whether it is enabled and outside any prefab, as last reviewed. */
  readonly isOn: boolean
  /** Whether the game has been told that its ends cannot be joined. */
  readonly isReported: boolean
  /** A joint that must hold a mover is solved by that, or by nothing if it is of a kind that cannot. */
  readonly solvedBy: 'engine' | 'mover' | 'nothing'
}

function createRecord(entity: number, values: JointValues): JointRecord {
  return {
    entity,
    values,
    ownerA: 0,
    ownerB: 0,
    held: undefined,
    excluded: undefined,
    isOn: false,
    isReported: false,
    solvedBy: 'engine',
  }
}

/** Every joint, by its entity, by the entities that it names, and by the entities of its bodies. */
export class JointTable {
  readonly all: IntSet
  /** Joints that have been added or changed since the engine was last told. */
  readonly changed: IntSet
  /** Those whose bodies have changed since then, which may or may not change the joint. */
  readonly touched: IntSet
  /** Those whose ends may belong to other bodies now, until the bodies have caught up. */
  readonly unsettled: IntSet
  /** Those that have a rating. */
  readonly breakable: IntSet
  /** Those that have broken in this tick, until the game has been told. */
  readonly broken: Map<number, JointBreak>
  readonly motors: Motors
  /** The newtons with which each joint that a mover solves has last pulled. */
  readonly tensions: Float64Array
  /** Counts the changes to what the engine holds. */
  readonly revision: Scalar
  private readonly records: ValueColumn<JointRecord>
  private readonly ofEnd: IdMultimap
  private readonly ofOwner: IdMultimap
  private readonly slots: Slots

  constructor(store: StateStore, faults: Faults) {
    this.slots = store.slots
    this.all = store.intSet()
    this.changed = store.intSet()
    this.touched = store.intSet()
    this.unsettled = store.intSet()
    this.breakable = store.intSet()
    this.broken = store.map()
    this.motors = new Motors(store, faults)
    this.tensions = store.column(Float64Array)
    this.revision = store.scalar()
    this.records = store.valueColumn()
    this.ofEnd = store.multimap()
    this.ofOwner = store.multimap()
  }

  /** Notes a break for the game, by the ids that it knows. */
  addBreak(joint: number, point: Vec3): void {
    const { slots } = this
    const { a, b } = this.get(joint).values
    this.broken.set(joint, { joint: slots.idOf(joint), a: slots.idOf(a), b: b && slots.idOf(b), point })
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

  /** A joint's settings, with all that the game has written to its live fields. */
  valuesOf(entity: number): JointValues {
    this.motors.notice(entity)
    return this.motors.updateValues(entity, this.get(entity).values)
  }

  /** The joints that hold the body of `entity`, or any part of it. */
  of(entity: number): ReadonlySet<number> {
    return this.ofOwner.get(entity)
  }

  /** The joints that have `entity` as their `a` or `b`. */
  naming(entity: number): ReadonlySet<number> {
    return this.ofEnd.get(entity)
  }

  /** `values` replaces the joint's live fields too, so make it from `valuesOf`. */
  set(entity: number, values: JointValues): void {
    const old = this.find(entity)?.values
    if (old) this.update(entity, { values })
    else this.records.set(entity, createRecord(entity, values))
    if (values.a !== old?.a || values.b !== old.b) {
      if (old) this.unlist(entity, old)
      this.ofEnd.add(values.a, entity)
      if (values.b !== null) this.ofEnd.add(values.b, entity)
      this.unsettled.add(entity)
    }
    this.all.add(entity)
    this.changed.add(entity)
    this.motors.set(entity, values)
    if (values.breakForce === null && values.breakTorque === null) this.breakable.delete(entity)
    else this.breakable.add(entity)
  }

  setOwners(entity: number, ownerA: number, ownerB: number): void {
    const old = this.get(entity)
    this.ofOwner.delete(old.ownerA, entity)
    this.ofOwner.delete(old.ownerB, entity)
    if (ownerA !== 0) this.ofOwner.add(ownerA, entity)
    if (ownerB !== 0) this.ofOwner.add(ownerB, entity)
    this.update(entity, { ownerA, ownerB })
    if (ownerA !== old.ownerA || ownerB !== old.ownerB) this.setSolver(entity, 'engine')
    this.changed.add(entity)
  }

  setSolver(entity: number, solvedBy: JointRecord['solvedBy']): void {
    if (solvedBy === this.get(entity).solvedBy) return
    if (solvedBy !== 'mover') this.tensions[entity] = 0
    this.update(entity, { solvedBy })
    this.changed.add(entity)
  }

  /** Marks the joints that hold the body of `entity`. */
  touch(entity: number): void {
    const attached = this.of(entity)
    if (attached.size > 0) for (const joint of attached) this.touched.add(joint)
  }

  update(entity: number, changes: Partial<JointRecord>): void {
    const old = this.get(entity)
    if ('held' in changes) this.revision.value++
    this.records.set(entity, Object.assign(createRecord(entity, old.values), old, changes))
  }

  delete(entity: number): void {
    this.unlist(entity, this.get(entity).values)
    this.setOwners(entity, 0, 0)
    this.revision.value++
    this.records.set(entity, undefined)
    this.motors.delete(entity)
    this.tensions[entity] = 0
    for (const set of [this.all, this.breakable, this.changed, this.touched, this.unsettled]) set.delete(entity)
    this.broken.delete(entity)
  }

  private unlist(entity: number, { a, b }: JointValues): void {
    this.ofEnd.delete(a, entity)
    if (b !== null) this.ofEnd.delete(b, entity)
  }
}
