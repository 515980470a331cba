import {
  FIRST_ROTATION,
  type JointDescription,
  MOTOR_DAMPING,
  MOTOR_MAX_FORCE,
  MOTOR_MAX_SPEED,
  MOTOR_POSITION,
  MOTOR_STIFFNESS,
  MOTOR_STRIDE,
  MOTOR_VELOCITY,
} from '../../backend/joints.js'
import * as check from '../../base/checks.js'
import type { IntSet } from '../../base/collections/int-set.js'
import type { Rows } from '../../base/collections/rows.js'
import { PhysicsError } from '../../base/errors.js'
import type { Faults } from '../../base/faults.js'
import { quat, readQuat } from '../../base/math/quaternion.js'
import type { Quat } from '../../base/math/types.js'
import type { GrowingColumn } from '../../base/store/columns.js'
import { type IdPool, IdRange } from '../../base/store/ids.js'
import type { StateStore } from '../../base/store/state-store.js'
import { findTargetCoordinates } from './motor-target.js'
import type { JointFields } from './settings.js'
import { AXIS_NAMES, type JointValues, type MotorValues } from './values.js'

/** In a live field and in a row, this stands for a setting of `null`. */
const NONE = Number.POSITIVE_INFINITY

/** The numbers of a motor, in the order of `MOTOR_VELOCITY` and the rest. */
const NUMBER_NAMES = ['Velocity', 'Position', 'MaxForce', 'MaxSpeed', 'Stiffness', 'Damping']
/** As bits: the numbers that may be negative, those that may be {@link NONE}, and those that a `coneTwist` has. */
const SIGNED = (1 << MOTOR_VELOCITY) | (1 << MOTOR_POSITION)
const OPTIONAL = (1 << MOTOR_POSITION) | (1 << MOTOR_MAX_FORCE) | (1 << MOTOR_MAX_SPEED)
const STRENGTHS = (1 << MOTOR_MAX_FORCE) | (1 << MOTOR_STIFFNESS) | (1 << MOTOR_DAMPING)

/** A slot is a place for a motor: first `Joint.motor`, and then that of each of `Joint.axes`. */
const SLOT_SUFFIXES = ['', 'X', 'Y', 'Z', 'RotationX', 'RotationY', 'RotationZ']
const OWN_SLOT = 0
const FIRST_AXIS_SLOT = 1
const SLOTS = SLOT_SUFFIXES.length

/** The live fields, and the floats of a row: the numbers of each slot, and then the target of a `coneTwist`. */
const FIELD_NAMES = [
  ...SLOT_SUFFIXES.flatMap((suffix) => NUMBER_NAMES.map((name) => `motor${name}${suffix}`)),
  ...['X', 'Y', 'Z', 'W'].map((part) => `motorRotation${part}`),
]
const ROTATION = SLOTS * MOTOR_STRIDE
const ROW_FLOATS = FIELD_NAMES.length

// The integer columns of a row.
/** A bit for each slot that has a motor, and for each that the game has written since the engine was last told. */
const FILLED = 0
const UNSENT = 1
/** A bit for each axis that the motor in {@link OWN_SLOT} drives. */
const OWN_AXES = 2
const ROW_INTS = 3

export const ALL_AXES = 0b111111
const TWIST_AND_SWINGS = 0b111 << FIRST_ROTATION

const rotation = quat()

/** Room for the numbers of a motor on each of the six axes. */
export function createMotorNumbers(): Float64Array[] {
  return AXIS_NAMES.map(() => new Float64Array(MOTOR_STRIDE))
}

function motorIn(values: JointValues, slot: number): MotorValues | null {
  return slot === OWN_SLOT ? values.motor : (values.axes[AXIS_NAMES[slot - FIRST_AXIS_SLOT]]?.motor ?? null)
}

function isRotation(q: Quat): boolean {
  const size = q[0] * q[0] + q[1] * q[1] + q[2] * q[2] + q[3] * q[3]
  return size >= check.MIN_QUAT_LENGTH_SQUARED && size <= check.MAX_MAGNITUDE * check.MAX_MAGNITUDE
}

function ownAxesOf({ type }: JointValues): number {
  if (type === 'coneTwist') return TWIST_AND_SWINGS
  return type === 'hinge' ? 1 << FIRST_ROTATION : 1
}

/** The live fields of `Joint`, and the numbers that each motor has now. Those in a joint's `values` may be older. */
export class Motors {
  /** Joints with a motor that the game has written since the engine was last told. */
  readonly written: IntSet
  /** Joints with a motor that has a velocity, and the force to go at it. */
  readonly running: IntSet
  /** Each grows to its full length when the game first reads it, and is never replaced after that. */
  private readonly live: readonly GrowingColumn<Float32Array>[]
  private readonly maxEntity: number
  /** The numbers as last accepted. Row 0 is all zeros, and serves every joint that has no motor. */
  private readonly rows: Rows
  private readonly rowIds: IdPool
  private readonly rowOf: Int32Array
  /** By field: 1 once the game has read its array. No other can have been written, and most games read none. */
  private readonly isHandedOut = new Uint8Array(ROW_FLOATS)
  /** The entities whose fields a copy of the state needs. Most worlds have no `sixDof`, and many no joint. */
  private readonly jointIds: IdRange
  private readonly axisIds: IdRange

  constructor(
    store: StateStore,
    private readonly faults: Faults,
  ) {
    this.maxEntity = store.capacity - 1
    this.written = store.intSet()
    this.running = store.intSet()
    this.rows = store.rows(ROW_INTS, ROW_FLOATS)
    this.rowIds = store.idPool()
    this.jointIds = store.add(new IdRange())
    this.axisIds = store.add(new IdRange())
    this.rowOf = store.column(Int32Array, 1, this.jointIds)
    this.live = FIELD_NAMES.map((_, field) =>
      store.growingColumn(Float32Array, 1, field >= MOTOR_STRIDE && field < ROTATION ? this.axisIds : this.jointIds),
    )
  }

  /** The arrays that the game gets, each behind a getter that notes it. */
  createFields(): JointFields {
    const describe = (field: number): PropertyDescriptor => ({
      enumerable: true,
      get: () => {
        this.isHandedOut[field] = 1
        this.live[field].reserve(this.maxEntity)
        return this.live[field].array
      },
    })
    const descriptors = Object.fromEntries(FIELD_NAMES.map((name, field) => [name, describe(field)]))
    // The type's keys are made of the same lists of names.
    return Object.defineProperties({}, descriptors) as JointFields
  }

  has(entity: number): boolean {
    return this.rowOf[entity] !== 0
  }

  /** Takes a joint's motors from its settings. A write that has not been noticed is lost. */
  set(entity: number, values: JointValues): void {
    this.release(entity)
    this.jointIds.include(entity)
    if (values.type === 'sixDof') this.axisIds.include(entity)
    for (let slot = 0; slot < SLOTS; slot++) {
      const motor = motorIn(values, slot)
      if (motor) this.fill(entity, slot, motor)
    }
    this.show(entity, 0, ROW_FLOATS)
    if (!this.has(entity)) return
    this.rows.ints[this.rowOf[entity] * ROW_INTS + OWN_AXES] = ownAxesOf(values)
    this.updateRunning(entity)
  }

  delete(entity: number): void {
    this.release(entity)
    this.show(entity, 0, ROW_FLOATS)
  }

  /** Takes in the direct writes to all `joints`, and undoes the bad ones. */
  noticeAll({ items, count }: IntSet): void {
    const { rowOf, isHandedOut } = this
    const { floats } = this.rows
    for (let field = 0; field < ROW_FLOATS; field++) {
      if (!isHandedOut[field]) continue
      const live = this.live[field].array
      for (let i = 0; i < count; i++) {
        const entity = items[i]
        if (live[entity] !== Math.fround(floats[rowOf[entity] * ROW_FLOATS + field])) this.takeWrite(entity, field)
      }
    }
  }

  notice(entity: number): void {
    for (let field = 0; field < ROW_FLOATS; field++) {
      if (this.isHandedOut[field] && this.differs(entity, field)) this.takeWrite(entity, field)
    }
  }

  /** As writes to the position and the velocity of the motor on an axis of a `sixDof`. Returns whether it has one. */
  steer(entity: number, axis: number, position: number, velocity: number): boolean {
    const slot = FIRST_AXIS_SLOT + axis
    if (!this.isFilled(entity, slot)) return false
    const { floats } = this.rows
    const first = slot * MOTOR_STRIDE
    const at = this.rowOf[entity] * ROW_FLOATS + first
    const oldVelocity = floats[at + MOTOR_VELOCITY]
    if (floats[at + MOTOR_POSITION] === Math.fround(position) && oldVelocity === Math.fround(velocity)) return true
    floats[at + MOTOR_POSITION] = this.live[first + MOTOR_POSITION].array[entity] = Math.fround(position)
    floats[at + MOTOR_VELOCITY] = this.live[first + MOTOR_VELOCITY].array[entity] = Math.fround(velocity)
    this.markWritten(entity, slot)
    if (oldVelocity === 0 || floats[at + MOTOR_VELOCITY] === 0) this.updateRunning(entity)
    return true
  }

  /** `values` with the present numbers in its motors. */
  updateValues(entity: number, values: JointValues): JointValues {
    if (!this.has(entity)) return values
    if (values.motor) return { ...values, motor: this.read(entity, OWN_SLOT) }
    const axes = { ...values.axes }
    for (const [index, name] of AXIS_NAMES.entries()) {
      const axis = axes[name]
      if (axis?.motor) axes[name] = { ...axis, motor: this.read(entity, FIRST_AXIS_SLOT + index) }
    }
    return { ...values, axes }
  }

  /** Returns a bit for each axis whose motor has been written, and forgets that it was. */
  takeWrittenAxes(entity: number): number {
    const { ints } = this.rows
    const at = this.rowOf[entity] * ROW_INTS
    const slots = ints[at + UNSENT]
    ints[at + UNSENT] = 0
    return slots & (1 << OWN_SLOT) ? ints[at + OWN_AXES] : slots >> FIRST_AXIS_SLOT
  }

  /**
   * Fills `out[axis]` as `EngineJoints.setMotor` takes it, for each of the bits of `axes` on which the joint has a motor.
   * Returns those bits.
   */
  readNumbers(joint: JointDescription, axes: number, out: readonly Float64Array[]): number {
    const { id } = joint
    const { floats } = this.rows
    const start = this.rowOf[id] * ROW_FLOATS
    const target = this.hasRotation(id) && findTargetCoordinates(joint, readQuat(rotation, floats, start + ROTATION))
    let filled = 0
    for (let axis = 0; axes >> axis !== 0; axis++) {
      if (((axes >> axis) & 1) === 0 || joint.axes[axis].motor === null) continue
      const at = start + (this.isFilled(id, OWN_SLOT) ? OWN_SLOT : FIRST_AXIS_SLOT + axis) * MOTOR_STRIDE
      const motor = out[axis]
      for (let i = 0; i < MOTOR_STRIDE; i++) motor[i] = floats[at + i]
      if (motor[MOTOR_POSITION] === NONE) motor[MOTOR_POSITION] = target ? target[axis] : Number.NaN
      filled |= 1 << axis
    }
    return filled
  }

  private isFilled(entity: number, slot: number): boolean {
    return (this.rows.ints[this.rowOf[entity] * ROW_INTS + FILLED] & (1 << slot)) !== 0
  }

  private hasRotation(entity: number): boolean {
    return this.rows.ints[this.rowOf[entity] * ROW_INTS + OWN_AXES] === TWIST_AND_SWINGS
  }

  private takeRow(): number {
    const row = this.rowIds.take()
    this.rows.reserve(row)
    this.rows.ints.fill(0, row * ROW_INTS, (row + 1) * ROW_INTS)
    this.rows.floats.fill(0, row * ROW_FLOATS, (row + 1) * ROW_FLOATS)
    return row
  }

  private fill(entity: number, slot: number, motor: MotorValues): void {
    this.rowOf[entity] ||= this.takeRow()
    const row = this.rowOf[entity]
    const { ints, floats } = this.rows
    const at = row * ROW_FLOATS + slot * MOTOR_STRIDE
    ints[row * ROW_INTS + FILLED] |= 1 << slot
    floats[at + MOTOR_VELOCITY] = motor.velocity
    floats[at + MOTOR_POSITION] = motor.position ?? NONE
    floats[at + MOTOR_MAX_FORCE] = motor.maxForce ?? NONE
    floats[at + MOTOR_MAX_SPEED] = motor.maxSpeed ?? NONE
    floats[at + MOTOR_STIFFNESS] = motor.stiffness
    floats[at + MOTOR_DAMPING] = motor.damping
    if (motor.rotation) floats.set(motor.rotation, row * ROW_FLOATS + ROTATION)
  }

  private read(entity: number, slot: number): MotorValues {
    const { floats } = this.rows
    const at = this.rowOf[entity] * ROW_FLOATS + slot * MOTOR_STRIDE
    const orNull = (offset: number): number | null => (floats[at + offset] === NONE ? null : floats[at + offset])
    const target = this.hasRotation(entity) && readQuat(quat(), floats, this.rowOf[entity] * ROW_FLOATS + ROTATION)
    return {
      stiffness: floats[at + MOTOR_STIFFNESS],
      damping: floats[at + MOTOR_DAMPING],
      velocity: floats[at + MOTOR_VELOCITY],
      position: orNull(MOTOR_POSITION),
      maxForce: orNull(MOTOR_MAX_FORCE),
      maxSpeed: orNull(MOTOR_MAX_SPEED),
      ...(target && { rotation: check.rotation(target, 'Joint.motorRotation') }),
    }
  }

  private release(entity: number): void {
    if (this.has(entity)) this.rowIds.give(this.rowOf[entity])
    this.rowOf[entity] = 0
    this.written.delete(entity)
    this.running.delete(entity)
  }

  /** Puts the accepted numbers into the live fields. It writes only what differs, so unused arrays take no memory. */
  private show(entity: number, first: number, end: number): void {
    const start = this.rowOf[entity] * ROW_FLOATS
    for (let field = first; field < end; field++) {
      const { array } = this.live[field]
      // The fields of the axes reach only as far as the last sixDof, and are zero for every other joint.
      if (entity < array.length && this.differs(entity, field)) array[entity] = this.rows.floats[start + field]
    }
  }

  private differs(entity: number, field: number): boolean {
    return this.live[field].array[entity] !== Math.fround(this.rows.floats[this.rowOf[entity] * ROW_FLOATS + field])
  }

  private takeWrite(entity: number, field: number): void {
    if (field < ROTATION) this.takeNumber(entity, field)
    else this.takeRotation(entity)
  }

  private takeNumber(entity: number, field: number): void {
    const offset = field % MOTOR_STRIDE
    const slot = (field - offset) / MOTOR_STRIDE
    const bit = 1 << offset
    const value = this.live[field].array[entity]
    const least = SIGNED & bit ? -check.MAX_MAGNITUDE : 0
    const isValid = value === NONE ? (OPTIONAL & bit) !== 0 : value >= least && value <= check.MAX_MAGNITUDE
    const exists = this.isFilled(entity, slot) && ((STRENGTHS & bit) !== 0 || !this.hasRotation(entity))
    if (exists && isValid) {
      this.rows.floats[this.rowOf[entity] * ROW_FLOATS + field] = value
      this.markWritten(entity, slot)
      if (offset === MOTOR_VELOCITY || offset === MOTOR_MAX_FORCE) this.updateRunning(entity)
      return
    }
    const name = `Joint.${FIELD_NAMES[field]}`
    if (exists) this.faults.addRefusal(SIGNED & bit ? check.finite : check.nonNegative, value, name, entity)
    else this.refuseMissing(entity, slot, name, value)
    this.show(entity, field, field + 1)
  }

  private takeRotation(entity: number): void {
    for (let i = 0; i < 4; i++) rotation[i] = this.live[ROTATION + i].array[entity]
    const exists = this.hasRotation(entity)
    if (exists && isRotation(rotation)) {
      const start = this.rowOf[entity] * ROW_FLOATS + ROTATION
      for (let i = 0; i < 4; i++) this.rows.floats[start + i] = rotation[i]
      this.markWritten(entity, OWN_SLOT)
      return
    }
    if (exists) this.faults.addRefusal(check.rotation, [...rotation], 'Joint.motorRotation', entity)
    else this.refuseMissing(entity, OWN_SLOT, 'Joint.motorRotation', [...rotation])
    this.show(entity, ROTATION, ROW_FLOATS)
  }

  private markWritten(entity: number, slot: number): void {
    this.rows.ints[this.rowOf[entity] * ROW_INTS + UNSENT] |= 1 << slot
    this.written.add(entity)
  }

  /** Reports a write to a number that the joint does not have. */
  private refuseMissing(entity: number, slot: number, field: string, value: unknown): void {
    const setting = slot === OWN_SLOT ? 'motor' : `axes.${AXIS_NAMES[slot - FIRST_AXIS_SLOT]}.motor`
    const cause = this.isFilled(entity, slot) ? 'its type of joint has no such target' : `the joint has no ${setting}`
    this.faults.addCaught(
      new PhysicsError('invalid-state', `${field} was written, but ${cause}`, { field, value }),
      entity,
    )
  }

  private updateRunning(entity: number): void {
    const { floats } = this.rows
    const start = this.rowOf[entity] * ROW_FLOATS
    let isRunning = false
    for (let at = start; at < start + ROTATION && !isRunning; at += MOTOR_STRIDE) {
      isRunning = floats[at + MOTOR_VELOCITY] !== 0 && floats[at + MOTOR_MAX_FORCE] > 0
    }
    if (isRunning) this.running.add(entity)
    else this.running.delete(entity)
  }
}
