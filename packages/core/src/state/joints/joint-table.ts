import type { JointSolver } from '../../backend/joint-solver/joint-solver.js'
import type { JointDescription } from '../../backend/joints.js'
import { IntSet } from '../../base/collections/int-set.js'
import type { JointValues } from './values.js'

export interface JointRecord {
  readonly entity: number
  values: JointValues
  /** What the engine holds for it. */
  held: JointDescription | undefined
  /** Made when it first has to be mended. */
  solver: JointSolver | undefined
  /** The entities of the two bodies that it keeps from colliding. */
  excluded: [number, number] | undefined
  /** Whether it is enabled and outside any prefab, as last reviewed. */
  isOn: boolean
}

const NONE: readonly JointRecord[] = []

/** Every joint, by its entity and by the entities of its bodies. */
export class JointTable {
  readonly all: IntSet
  /** Entities whose joint has been added, changed or removed since the engine was last told. */
  readonly changed: IntSet
  /** Those that have a rating. */
  readonly breakable: IntSet
  private readonly records: (JointRecord | undefined)[]
  private readonly ofBody = new Map<number, JointRecord[]>()

  constructor(capacity: number) {
    this.all = new IntSet(capacity)
    this.changed = new IntSet(capacity)
    this.breakable = new IntSet(capacity)
    this.records = new Array(capacity)
  }

  get(entity: number): JointRecord | undefined {
    return this.records[entity]
  }

  /** The joint at a place in `all`. */
  at(index: number): JointRecord {
    const record = this.records[this.all.items[index]]
    if (!record) throw new Error(`bitphys lost joint ${this.all.items[index]}`)
    return record
  }

  /** The joints that name `entity` as a body. */
  of(entity: number): readonly JointRecord[] {
    return this.ofBody.get(entity) ?? NONE
  }

  set(entity: number, values: JointValues): void {
    const old = this.records[entity]
    const record = old ?? { entity, values, held: undefined, solver: undefined, excluded: undefined, isOn: false }
    const hasNewBodies = values.a !== old?.values.a || values.b !== old.values.b
    if (old && hasNewBodies) this.unlist(old)
    record.values = values
    if (hasNewBodies) this.list(record)
    this.records[entity] = record
    this.all.add(entity)
    this.changed.add(entity)
    if (values.breakForce === null && values.breakTorque === null) this.breakable.delete(entity)
    else this.breakable.add(entity)
  }

  delete(record: JointRecord): void {
    this.unlist(record)
    this.records[record.entity] = undefined
    this.all.delete(record.entity)
    this.breakable.delete(record.entity)
    this.changed.delete(record.entity)
  }

  private list(record: JointRecord): void {
    for (const body of [record.values.a, record.values.b]) {
      if (body === null) continue
      const joints = this.ofBody.get(body)
      if (joints) joints.push(record)
      else this.ofBody.set(body, [record])
    }
  }

  private unlist(record: JointRecord): void {
    for (const body of [record.values.a, record.values.b]) {
      const joints = body === null ? undefined : this.ofBody.get(body)
      if (body === null || !joints) continue
      joints.splice(joints.lastIndexOf(record), 1)
      if (joints.length === 0) this.ofBody.delete(body)
    }
  }
}
