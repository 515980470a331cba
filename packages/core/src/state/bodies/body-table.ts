import { MAX_EFFORT } from '../../backend/effort.js'
import { type BodyDescription, STATE_ANGULAR, STATE_LINEAR, STATE_STRIDE } from '../../backend/engine.js'
import type { Clock } from '../../base/clock.js'
import { IntList } from '../../base/collections/int-list.js'
import type { IntSet } from '../../base/collections/int-set.js'
import {
  composePoses,
  createPose,
  ORIGIN,
  type Pose,
  readPose,
  relativePose,
  samePose,
  writePose,
} from '../../base/math/pose.js'
import type { Quat, Vec3 } from '../../base/math/types.js'
import { add, clampLength, cross, multiply, readVector, subtract, vec3, writeVector } from '../../base/math/vector.js'
import { DYNAMIC, STATIC } from '../../base/roles.js'
import type { Scalar } from '../../base/store/columns.js'
import type { IdPool } from '../../base/store/ids.js'
import type { StateStore } from '../../base/store/state-store.js'
import type { ValueColumn } from '../../base/store/values.js'
import type { TableMemory } from '../../kernel/table-kernel.js'
import { POSE_LENGTH } from '../../kernel/table-layout.js'
import type { FieldEffects } from '../fields/effects.js'
import { type BodyValues, STATIC_BODY } from './body-values.js'
import { IMMOVABLE, type Inertia, spinFrom } from './inertia.js'

/** Never changed, only replaced. */
export interface BodyRecord {
  readonly values: BodyValues
  readonly inertia: Inertia
  /** The frame of its state in the frame of its entity: that of `inertia` if it is dynamic, else the identity. */
  readonly frame: Pose
  /** Its colliders that take part in the simulation. */
  readonly colliders: readonly number[]
  /** What the engine should hold for it, if anything. It is never `asleep`. */
  readonly description: BodyDescription | undefined
}

/** All records are made here, so that they have one hidden class. */
function createRecord(
  values: BodyValues,
  inertia: Inertia,
  frame: Pose,
  colliders: readonly number[],
  description: BodyDescription | undefined,
): BodyRecord {
  return { values, inertia, frame, colliders, description }
}

const BLANK = createRecord(STATIC_BODY, IMMOVABLE, ORIGIN, [], undefined)

const pose = createPose()
const velocity = vec3()
const change = vec3()

/** Every body, by id. A body that is out of the simulation keeps its id. */
export class BodyTable {
  /** The `Rigidbody` settings of each entity that has one. */
  readonly rigidbodies: ValueColumn<BodyValues>
  /** By entity: what to do with an impulse on a kinematic body. */
  readonly impulseTakers: Map<number, (impulse: Vec3) => void>
  /** By entity: 1 for a mover. No engine solves the collider on a mover's own entity. */
  readonly mover: Uint8Array
  readonly ofEntity: Int32Array
  readonly entity: Int32Array
  /** `STATIC`, `KINEMATIC` or `DYNAMIC`. */
  readonly motion: Uint8Array
  readonly simulated: Uint8Array
  readonly asleep: Uint8Array

  /** 1 if `frame` is not the identity. */
  readonly hasFrame: Uint8Array
  /** 1 if it is kinematic and sets `kinematicContacts`. */
  readonly watchesSolids: Uint8Array
  /** 1 if it sets `kinematicContacts` or has a sensor. */
  readonly watches: Uint8Array
  /** The metres that it can move in a slice without needing a sweep. */
  readonly safeTravel: Float32Array
  /** The metres that its surface can move for each radian that it turns. */
  readonly turnReach: Float32Array
  /** Kilograms, and the inner radius of its thinnest solid part, for loops that should not fetch its record. */
  readonly mass: Float64Array
  readonly thinnest: Float32Array
  /** Likewise, its three moments of inertia for each kilogram, and its `gravityScale`. */
  readonly gyration: Float32Array
  readonly gravityScale: Float32Array
  /** The solver iterations that it needs, and the most that its island can afford. See `Engine.setEffort`. */
  readonly effort: Int32Array
  readonly effortLimit: Int32Array

  readonly states: Float64Array
  /** The state at the start of the slice `steppedAt`. */
  readonly before: Float64Array
  readonly steppedAt: Int32Array
  /** The bodies that were awake in this tick. */
  readonly stepped: IntSet
  /** Those that were awake in this slice. */
  readonly steppedInSlice = new IntList()
  /** Those that were awake in a slice of this tick, but not in the slice before it. */
  readonly wokeThisTick = new IntList()

  // What the engine has yet to be told.
  readonly descriptionDirty: IntSet
  readonly tuningDirty: IntSet
  readonly poseDirty: IntSet
  readonly velocityDirty: IntSet
  readonly needsWake: IntSet
  /** Bodies that the game has added, moved or changed since the last step. */
  readonly changedByGame: IntSet

  readonly ids: IdPool
  /** Set once fields have been installed. */
  fields: FieldEffects | undefined = undefined
  private readonly records: ValueColumn<BodyRecord>
  /** Where `hasFrame`: its entity's pose in the frame of its state. */
  private readonly inverseFrames: Float64Array
  private readonly sleepers: Scalar

  constructor(
    store: StateStore,
    tables: TableMemory,
    private readonly clock: Clock,
  ) {
    const ids = store.idPool()
    this.ids = ids
    this.rigidbodies = store.valueColumn()
    this.impulseTakers = store.map()
    this.mover = store.column(Uint8Array)
    this.ofEntity = store.column(Int32Array)
    this.records = store.valueColumn(ids)
    this.sleepers = store.scalar()
    this.entity = store.column(Int32Array, 1, ids)
    this.motion = store.column(Uint8Array, 1, ids)
    this.simulated = store.column(Uint8Array, 1, ids)
    this.asleep = store.column(Uint8Array, 1, ids)
    this.hasFrame = store.column(Uint8Array, 1, ids)
    this.inverseFrames = store.keep(tables.inverseFrames, POSE_LENGTH, ids)
    this.watchesSolids = store.column(Uint8Array, 1, ids)
    this.watches = store.column(Uint8Array, 1, ids)
    this.safeTravel = store.column(Float32Array, 1, ids)
    this.turnReach = store.column(Float32Array, 1, ids)
    this.mass = store.column(Float64Array, 1, ids)
    this.thinnest = store.column(Float32Array, 1, ids)
    this.gyration = store.column(Float32Array, 3, ids)
    this.gravityScale = store.column(Float32Array, 1, ids)
    this.effort = store.column(Int32Array, 1, ids)
    this.effortLimit = store.column(Int32Array, 1, ids)
    this.states = store.keep(tables.states, STATE_STRIDE, ids)
    this.before = store.keep(tables.before, STATE_STRIDE, ids)
    this.steppedAt = store.column(Int32Array, 1, ids)
    this.stepped = store.intSet()
    this.descriptionDirty = store.intSet()
    this.tuningDirty = store.intSet()
    this.poseDirty = store.intSet()
    this.velocityDirty = store.intSet()
    this.needsWake = store.intSet()
    this.changedByGame = store.intSet()
  }

  get hasSleepers(): boolean {
    return this.sleepers.value > 0
  }

  /** The record of a body that is known to exist. */
  get(body: number): BodyRecord {
    const record = this.records.get(body)
    if (!record) throw new Error(`bitphys lost body ${body}`)
    return record
  }

  setValues(body: number, values: BodyValues, inertia: Inertia, frame: Pose): void {
    const old = this.get(body)
    if (values === old.values && inertia === old.inertia && frame === old.frame) return
    this.records.set(body, createRecord(values, inertia, frame, old.colliders, old.description))
    this.hasFrame[body] = frame === ORIGIN || samePose(frame, ORIGIN) ? 0 : 1
    if (this.hasFrame[body]) writePose(this.inverseFrames, body * POSE_LENGTH, relativePose(pose, frame, ORIGIN))
  }

  setContents(body: number, colliders: readonly number[], description: BodyDescription | undefined): void {
    const { values, inertia, frame } = this.get(body)
    this.records.set(body, createRecord(values, inertia, frame, colliders, description))
  }

  create(entity: number): number {
    const body = this.ids.take()
    this.records.set(body, BLANK)
    this.ofEntity[entity] = body
    this.entity[body] = entity
    this.motion[body] = STATIC
    this.hasFrame[body] = 0
    this.steppedAt[body] = -1
    this.effort[body] = 0
    this.effortLimit[body] = MAX_EFFORT
    // The id's last owner may have been moving.
    this.stop(body)
    return body
  }

  stop(body: number): void {
    for (let field = STATE_LINEAR; field < STATE_STRIDE; field++) this.states[body * STATE_STRIDE + field] = 0
  }

  /** The body must be out of the simulation. Its id may be reused at once: the engine is told it was rebuilt. */
  destroy(body: number): void {
    this.ofEntity[this.entity[body]] = 0
    this.entity[body] = 0
    this.records.set(body, undefined)
    this.stepped.delete(body)
    this.ids.give(body)
  }

  descriptionOf(body: number): BodyRecord['description'] {
    return this.records.get(body)?.description
  }

  /** m/s² on a dynamic body, before its `gravityScale`: a field's, or else `world`. The result holds until the next call. */
  gravityOn(body: number, world: Vec3): Vec3 {
    return this.fields?.gravityOn(body) ?? world
  }

  setAsleep(body: number, asleep: number): void {
    this.sleepers.value += asleep - this.asleep[body]
    this.asleep[body] = asleep
  }

  wake(body: number): void {
    if (this.motion[body] !== DYNAMIC || !this.simulated[body]) return
    this.setAsleep(body, 0)
    this.needsWake.add(body)
  }

  /** Puts a body's entity at a world pose, with no path between. */
  place(body: number, entityPose: Pose): void {
    composePoses(pose, entityPose, this.get(body).frame)
    writePose(this.states, body * STATE_STRIDE, pose)
    writePose(this.before, body * STATE_STRIDE, pose)
  }

  /** Call before changing the state of a body that moves in this slice. */
  beginStep(body: number): void {
    if (this.movesInSlice(body)) return
    const { states, before, steppedAt } = this
    if (steppedAt[body] !== this.clock.slices - 1) this.wokeThisTick.push(body)
    steppedAt[body] = this.clock.slices
    this.stepped.add(body)
    this.steppedInSlice.push(body)
    for (let at = body * STATE_STRIDE, end = at + STATE_STRIDE; at < end; at++) before[at] = states[at]
  }

  /** As `beginStep` for all that the caller has put in `steppedInSlice`. It fills in `before` itself. */
  markAllStepped(): void {
    const { steppedAt, steppedInSlice, wokeThisTick } = this
    const { items, count } = steppedInSlice
    const slice = this.clock.slices
    const woke = wokeThisTick.reserve(count)
    this.stepped.addAll(steppedInSlice, this.ids.highest)
    for (let i = 0; i < count; i++) {
      if (steppedAt[items[i]] !== slice - 1) woke[wokeThisTick.count++] = items[i]
      steppedAt[items[i]] = slice
    }
  }

  movesInSlice(body: number): boolean {
    return this.steppedAt[body] === this.clock.slices
  }

  /** The array that holds a body's state at the start of this slice. */
  startStates(body: number): Float64Array {
    return this.movesInSlice(body) ? this.before : this.states
  }

  readPose(out: Pose, body: number): Pose {
    return readPose(out, this.states, body * STATE_STRIDE)
  }

  /** The velocity of the point at `arm` from the body's centre, by `states` or by `before`. */
  velocityAt(out: Vec3, states: Float64Array, body: number, arm: Vec3): Vec3 {
    cross(change, readVector(change, states, body * STATE_STRIDE + STATE_ANGULAR), arm)
    return add(out, readVector(out, states, body * STATE_STRIDE + STATE_LINEAR), change)
  }

  /** From the body's centre, by `states` or by `before`, to a world point. */
  armTo(out: Vec3, states: Float64Array, body: number, point: Vec3): Vec3 {
    return subtract(out, point, readVector(change, states, body * STATE_STRIDE))
  }

  /** Changes a dynamic body's velocity by an impulse at `arm` from its centre. `axes` is its rotation at that time. */
  applyImpulse(body: number, axes: Quat, arm: Vec3, impulse: Vec3): void {
    const { inertia } = this.get(body)
    this.addToState(body, STATE_LINEAR, multiply(change, impulse, inertia.inverseMass))
    this.addToState(body, STATE_ANGULAR, spinFrom(change, inertia, axes, cross(change, arm, impulse)))
  }

  /** Makes a dynamic body's changed velocity obey its locks and caps, and passes it on to the engine. */
  commitVelocity(body: number): void {
    const { values, inertia } = this.get(body)
    const at = body * STATE_STRIDE
    readVector(velocity, this.states, at + STATE_LINEAR)
    for (let axis = 0; axis < 3; axis++) if (values.lockPosition[axis]) velocity[axis] = 0
    writeVector(this.states, at + STATE_LINEAR, clampLength(velocity, values.maxSpeed))
    multiply(velocity, readVector(velocity, this.states, at + STATE_ANGULAR), inertia.turns)
    writeVector(this.states, at + STATE_ANGULAR, clampLength(velocity, values.maxAngularSpeed))
    this.velocityDirty.add(body)
    this.wake(body)
  }

  private addToState(body: number, field: number, amount: Vec3): void {
    const at = body * STATE_STRIDE + field
    writeVector(this.states, at, add(velocity, readVector(velocity, this.states, at), amount))
  }
}
