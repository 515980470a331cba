import { type BodyPart, STATE_STRIDE } from '../../backend/engine.js'
import type { IntSet } from '../../base/collections/int-set.js'
import type { Rows } from '../../base/collections/rows.js'
import { type Pose, samePose } from '../../base/math/pose.js'
import { shiftPoints } from '../../base/math/shift.js'
import type { Vec3 } from '../../base/math/types.js'
import { length } from '../../base/math/vector.js'
import type { Scalar } from '../../base/store/columns.js'
import type { ValueColumn } from '../../base/store/values.js'
import type { SpaceObserver } from '../../state/space.js'
import type { Simulation } from '../../tick/simulation.js'

/** All that a query needs of a collider but its pose. A change makes a new one. */
export interface ColliderForm {
  readonly id: number
  readonly generation: number
  readonly bodyEntity: number
  readonly bodyGeneration: number
  /** That of its body's state. */
  readonly frame: Pose
  readonly parts: readonly BodyPart[]
  /** The metres from its body's centre that hold all of it. */
  readonly radius: number
  readonly layer: string
  readonly sensor: number
  /** It is a mover whose casts go to other colliders. */
  readonly hasStandIn: boolean
}

// A version is what a collider was from one record on. Its floats:
export const POSE_LENGTH = 7
/** Its body's pose at the record before, if it moved from there; else the pose again, which is at 0. */
export const PREVIOUS_POSE = 7
/** The metres from its position that hold it all the way from the previous pose. */
export const REACH = 14
export const VERSION_FLOATS = 15

// Its integers, once it is in a log. Row 0 of a log holds only the least `SINCE` of the others.
export const COLLIDER = 0
export const SINCE = 1
export const FORM = 2
export const VERSION_INTS = 3

const next = new Float64Array(VERSION_FLOATS)

/**
 * Where the colliders were when each of the last ticks began. A record keeps only the versions that it replaces, so what
 * stands still costs nothing. All of it is state, so a restore brings back the history of that time.
 */
export class ColliderHistory implements SpaceObserver {
  /** The number of records made. The first has the number 1. */
  readonly records: Scalar
  /** By collider: its latest version, and the record that made it. It has no form while it is out of the simulation. */
  readonly forms: ValueColumn<ColliderForm>
  readonly versions: Float64Array
  readonly since: Int32Array
  /** The colliders that may differ from their latest version, once `gather` has run. */
  readonly pending: IntSet

  /** For each of the last records, the versions that it replaced. */
  private readonly logs: readonly Rows[]
  /** By id, the forms that only logs still name. */
  private readonly retired: Map<number, ColliderForm>
  private readonly lastForm: Scalar
  private readonly movedBodies: IntSet
  /** The bodies that the game has put somewhere since the last record. They were never on the way there. */
  private readonly placedBodies: IntSet

  constructor(
    private readonly simulation: Simulation,
    readonly ticks: number,
  ) {
    const { store } = simulation
    this.records = store.scalar()
    this.forms = store.valueColumn()
    this.versions = store.column(Float64Array, VERSION_FLOATS)
    this.since = store.column(Int32Array)
    this.pending = store.intSet()
    this.logs = Array.from({ length: ticks }, () => store.rows(VERSION_INTS, VERSION_FLOATS))
    this.retired = store.map()
    this.lastForm = store.scalar()
    this.movedBodies = store.intSet()
    this.placedBodies = store.intSet()
  }

  noticeBody(body: number, isPlaced: boolean): void {
    this.movedBodies.add(body)
    if (isPlaced) this.placedBodies.add(body)
  }

  noticeRemoval(collider: number): void {
    this.pending.add(collider)
  }

  beginTick(): void {
    const { entities, bodies, colliders } = this.simulation
    const { pending, versions, forms } = this
    const record = ++this.records.value
    if (record === 1) {
      for (let entity = 1; entity <= entities.highest; entity++) if (colliders.body[entity] !== 0) pending.add(entity)
    }
    this.gather()
    const log = this.clearLog(record)
    for (let i = pending.count - 1; i >= 0; i--) {
      const collider = pending.items[i]
      const at = collider * VERSION_FLOATS
      const form = this.readPresent(collider, next)
      let isSame = form === forms.get(collider)
      for (let k = 0; k < REACH && isSame && form; k++) isSame = next[k] === versions[at + k]
      // What has changed stays pending, since a version that holds a move lasts for one record only.
      if (!isSame) this.replace(collider, form, log)
      // So does a mover, whose form depends on the colliders below it.
      else if (!bodies.mover[collider]) pending.delete(collider)
    }
    this.placedBodies.clear()
  }

  shift(offset: Vec3): void {
    for (const pose of [0, PREVIOUS_POSE]) {
      shiftPoints(this.versions, VERSION_FLOATS, pose, this.simulation.entities.highest + 1, offset)
      for (const { floats, count } of this.logs) shiftPoints(floats, VERSION_FLOATS, pose, count, offset)
    }
  }

  /** Brings `pending` up to date. */
  gather(): void {
    const { bodies } = this.simulation
    const { movedBodies, pending } = this
    for (let i = 0; i < movedBodies.count; i++) {
      if (!bodies.simulated[movedBodies.items[i]]) continue
      const { colliders } = bodies.get(movedBodies.items[i])
      for (let k = 0; k < colliders.length; k++) pending.add(colliders[k])
    }
    movedBodies.clear()
  }

  logOf(record: number): Rows {
    return this.logs[record % this.logs.length]
  }

  findForm(collider: number, id: number): ColliderForm | undefined {
    const latest = this.forms.get(collider)
    return latest?.id === id ? latest : this.retired.get(id)
  }

  /** The version that a record would make now: its floats go to `out`. */
  readPresent(collider: number, out: Float64Array): ColliderForm | undefined {
    const { bodies, colliders } = this.simulation
    const { versions } = this
    const body = colliders.body[collider]
    if (body === 0) return undefined
    const old = this.forms.get(collider)
    const form = this.describe(collider, old)
    const hasPath = old !== undefined && !this.placedBodies.has(body) && (form === old || haveSameBody(form, old))
    for (let k = 0; k < POSE_LENGTH; k++) {
      out[k] = bodies.states[body * STATE_STRIDE + k]
      out[PREVIOUS_POSE + k] = hasPath ? versions[collider * VERSION_FLOATS + k] : out[k]
    }
    out[REACH] = form.radius
    for (let k = 0; k < 3; k++) out[REACH] += Math.abs(out[k] - out[PREVIOUS_POSE + k])
    return form
  }

  /** Returns `old` if that still holds. A new form has the id that the next one to be kept gets. */
  private describe(collider: number, old: ColliderForm | undefined): ColliderForm {
    const { entities, bodies, colliders, filter } = this.simulation
    const parts = colliders.get(collider).bodyParts
    const hasStandIn = bodies.mover[collider] === 1 && filter.hasStandIn(collider)
    // Any change to a collider rebuilds its body, which replaces its parts.
    if (old?.parts === parts && old.hasStandIn === hasStandIn) return old
    const body = colliders.body[collider]
    const bodyEntity = bodies.entity[body]
    return {
      id: this.lastForm.value + 1,
      generation: entities.generation[collider],
      bodyEntity,
      bodyGeneration: entities.generation[bodyEntity],
      frame: bodies.get(body).frame,
      parts,
      radius: radiusOf(parts),
      layer: colliders.get(collider).values.layer,
      sensor: colliders.sensor[collider],
      hasStandIn,
    }
  }

  /** Makes `next` the collider's latest version. */
  private replace(collider: number, form: ColliderForm | undefined, log: Rows): void {
    const { versions, since } = this
    const at = collider * VERSION_FLOATS
    const old = this.forms.get(collider)
    if (old) {
      const row = log.count
      log.reserve(row)
      const { ints, floats } = log
      ints[row * VERSION_INTS + COLLIDER] = collider
      ints[row * VERSION_INTS + SINCE] = since[collider]
      // Negative for the last version of a form.
      ints[row * VERSION_INTS + FORM] = form === old ? old.id : -old.id
      ints[SINCE] = Math.min(ints[SINCE], since[collider])
      for (let k = 0; k < VERSION_FLOATS; k++) floats[row * VERSION_FLOATS + k] = versions[at + k]
    }
    since[collider] = this.records.value
    for (let k = 0; k < VERSION_FLOATS; k++) versions[at + k] = next[k]
    if (form === old) return
    if (old) this.retired.set(old.id, old)
    if (form) this.lastForm.value = form.id
    this.forms.set(collider, form)
  }

  private clearLog(record: number): Rows {
    const log = this.logOf(record)
    for (let row = 1; row < log.count && this.retired.size > 0; row++) {
      const form = log.ints[row * VERSION_INTS + FORM]
      if (form < 0) this.retired.delete(-form)
    }
    log.count = 1
    log.ints[SINCE] = record
    return log
  }
}

function radiusOf(parts: readonly BodyPart[]): number {
  return parts.reduce((most, part) => Math.max(most, length(part.position) + part.geometry.outerRadius), 0)
}

function haveSameBody(a: ColliderForm, b: ColliderForm): boolean {
  return a.bodyEntity === b.bodyEntity && a.bodyGeneration === b.bodyGeneration && samePose(a.frame, b.frame)
}
