import {
  type FeatureState,
  type IdPool,
  type IntSet,
  math,
  type Physics,
  type Rows,
  type ValueColumn,
} from '../../api/index.js'
import type { Corner } from './chassis.js'
import {
  WHEEL_DEFAULTS,
  type WheelFields,
  type WheelMotion,
  WheelRecord,
  type WheelRunningState,
  type WheelSettings,
} from './wheel.js'

// The integers of a wheel's row.
const FLAGS = 0
const GROUND = 1
const INTS = 2
// Its flags.
const STARTED = 1
const CHANGED = 2
const GROUNDED = 4
const FAULTY = 8

// Its floats: the pose of its `Transform` at rest, the pose last written there, and its motion.
const POSE = 7
const REST = 0
const WRITTEN = POSE
const MOTION = 2 * POSE
const SPIN = MOTION
const TURNED = MOTION + 1
const FLOATS = MOTION + 13

const RPM = 30 / Math.PI
const pose = math.createPose()

/** The state of all wheels. */
export class WheelTable {
  readonly entities: IntSet
  readonly fields: WheelFields
  private readonly records: ValueColumn<WheelRecord>
  private readonly rowOf: Int32Array
  private readonly ids: IdPool
  private readonly rows: Rows
  private readonly defaultRecord = new WheelRecord(WHEEL_DEFAULTS)
  /** The live fields of a `Transform`'s position and rotation. */
  private readonly transform: readonly Float32Array[]

  constructor(physics: Physics, state: FeatureState) {
    const field = (): Float32Array => state.column(Float32Array)
    this.entities = state.intSet()
    this.fields = {
      grounded: state.column(Uint8Array),
      groundEntity: state.column(Uint32Array),
      groundPointX: field(),
      groundPointY: field(),
      groundPointZ: field(),
      load: field(),
      slip: field(),
      lift: field(),
      steerAngle: field(),
      rpm: field(),
    }
    this.records = state.valueColumn()
    this.rowOf = state.column(Int32Array)
    this.ids = state.idPool()
    this.rows = state.rows(INTS, FLOATS)
    const { positionX, positionY, positionZ, rotationX, rotationY, rotationZ, rotationW } = physics.components.Transform
    this.transform = [positionX, positionY, positionZ, rotationX, rotationY, rotationZ, rotationW]
  }

  add(entity: number): void {
    const row = this.ids.take()
    this.rows.reserve(row)
    this.rows.ints.fill(0, row * INTS, (row + 1) * INTS)
    this.rows.floats.fill(0, row * FLOATS, (row + 1) * FLOATS)
    this.rowOf[entity] = row
    this.entities.add(entity)
    this.records.set(entity, this.defaultRecord)
    for (const field of Object.values(this.fields)) field[entity] = 0
  }

  set(entity: number, settings: WheelSettings): void {
    this.records.set(entity, new WheelRecord({ ...this.recordOf(entity).values, ...settings }))
    this.rows.ints[this.rowOf[entity] * INTS + FLAGS] |= CHANGED
  }

  remove(entity: number): void {
    this.ids.give(this.rowOf[entity])
    this.entities.delete(entity)
    this.records.set(entity, undefined)
  }

  recordOf(entity: number): WheelRecord {
    return this.records.get(entity) ?? this.defaultRecord
  }

  groundOf(entity: number): number {
    return this.rows.ints[this.rowOf[entity] * INTS + GROUND]
  }

  /** Radians about its axle. */
  angleOf(entity: number): number {
    return 4 * math.atan(this.rows.floats[this.rowOf[entity] * FLOATS + TURNED])
  }

  stop(entity: number): void {
    this.rows.floats[this.rowOf[entity] * FLOATS + SPIN] = 0
    this.fields.rpm[entity] = 0
  }

  /** Takes a wheel that cannot work off the ground. Returns true the first time, so that its fault is reported once. */
  markFaulty(entity: number): boolean {
    const { ints } = this.rows
    const at = this.rowOf[entity] * INTS
    const isNew = (ints[at + FLAGS] & FAULTY) === 0
    ints[at + FLAGS] = (ints[at + FLAGS] & STARTED) | FAULTY | CHANGED
    const { grounded, groundEntity, load, slip } = this.fields
    if (isNew) for (const field of [grounded, groundEntity, load, slip]) field[entity] = 0
    return isNew
  }

  /**
   * Its `Transform` at rest. What the game has written there since the last tick counts as that: each coordinate on its
   * own, and the rotation as a whole. Returns whether there is any.
   */
  readRest(entity: number, out: math.Pose): boolean {
    const { transform } = this
    const { ints, floats } = this.rows
    const row = this.rowOf[entity]
    const at = row * FLOATS
    const isNew = (ints[row * INTS + FLAGS] & STARTED) === 0
    let isMoved = false
    for (let axis = 0; axis < 3; axis++) {
      const isWritten = isNew || transform[axis][entity] !== floats[at + WRITTEN + axis]
      out.position[axis] = isWritten ? transform[axis][entity] : floats[at + REST + axis]
      isMoved ||= isWritten
    }
    let isTurned = isNew
    for (let i = 3; i < POSE; i++) isTurned ||= transform[i][entity] !== floats[at + WRITTEN + i]
    for (let i = 3; i < POSE; i++) out.rotation[i - 3] = isTurned ? transform[i][entity] : floats[at + REST + i]
    return isMoved || isTurned
  }

  /** Fills a corner. Returns whether the game has changed the wheel since its last tick. */
  load(entity: number, corner: Corner): boolean {
    const row = this.rowOf[entity]
    const flags = this.rows.ints[row * INTS + FLAGS]
    corner.entity = entity
    corner.record = this.recordOf(entity)
    corner.isStarted = (flags & STARTED) !== 0
    corner.wasGrounded = (flags & GROUNDED) !== 0
    corner.lastGround = this.groundOf(entity)
    this.readMotion(row, corner)
    return this.readRest(entity, corner.rest) || (flags & CHANGED) !== 0
  }

  /** Keeps what a tick has made of a wheel, and gives it the `Transform` `shown`. */
  store(corner: Corner, shown: math.Pose): void {
    const { transform, fields } = this
    const { entity, ground, isGrounded } = corner
    for (let axis = 0; axis < 3; axis++) transform[axis][entity] = shown.position[axis]
    for (let i = 3; i < POSE; i++) transform[i][entity] = shown.rotation[i - 3]
    this.write(entity, isGrounded ? STARTED | GROUNDED : STARTED, ground.entity, corner.rest, corner)
    fields.lift[entity] = corner.nextLift
    fields.steerAngle[entity] = corner.steerAngle
    if (!isGrounded) return
    fields.groundPointX[entity] = ground.point[0]
    fields.groundPointY[entity] = ground.point[1]
    fields.groundPointZ[entity] = ground.point[2]
  }

  readState(entity: number, isKept: (entity: number) => boolean): WheelRunningState {
    const row = this.rowOf[entity]
    const flags = this.rows.ints[row * INTS + FLAGS]
    const started = (flags & STARTED) !== 0
    const isMoved = this.readRest(entity, pose)
    const ground = this.groundOf(entity)
    const rest = started ? pose : math.createPose()
    return {
      started,
      changed: started && (isMoved || (flags & CHANGED) !== 0),
      position: math.vec3(...rest.position),
      rotation: math.quat(...rest.rotation),
      ground: isKept(ground) ? ground : 0,
      grounded: (flags & GROUNDED) !== 0,
      ...this.readMotion(row, { ...NO_MOTION }),
    }
  }

  writeState(entity: number, state: WheelRunningState): void {
    const flags = (state.started ? STARTED : 0) | (state.changed ? CHANGED : 0) | (state.grounded ? GROUNDED : 0)
    this.write(entity, flags, state.ground, state, state)
    this.fields.lift[entity] = state.lift
  }

  private write(entity: number, flags: number, ground: number, rest: math.Pose, motion: WheelMotion): void {
    const { transform, fields } = this
    const { ints, floats } = this.rows
    const row = this.rowOf[entity]
    ints[row * INTS + FLAGS] = flags
    ints[row * INTS + GROUND] = ground
    let at = row * FLOATS
    for (let axis = 0; axis < 3; axis++) floats[at + REST + axis] = rest.position[axis]
    for (let i = 3; i < POSE; i++) floats[at + REST + i] = rest.rotation[i - 3]
    for (let i = 0; i < POSE; i++) floats[at + WRITTEN + i] = transform[i][entity]
    at += MOTION
    floats[at++] = motion.spin
    floats[at++] = motion.turned
    floats[at++] = motion.lift
    floats[at++] = motion.calmLift
    floats[at++] = motion.expectedSpeed
    floats[at++] = motion.unknownPull
    floats[at++] = motion.normalForce
    floats[at++] = motion.forwardForce
    floats[at++] = motion.sideForce
    floats[at++] = motion.forwardSlip
    floats[at++] = motion.sideSlip
    floats[at++] = motion.forwardStretch
    floats[at] = motion.sideStretch
    fields.grounded[entity] = flags & GROUNDED ? 1 : 0
    fields.groundEntity[entity] = flags & GROUNDED ? ground : 0
    fields.load[entity] = motion.normalForce
    fields.slip[entity] = Math.sqrt(motion.forwardSlip ** 2 + motion.sideSlip ** 2)
    fields.rpm[entity] = motion.spin * RPM
  }

  private readMotion(row: number, out: WheelMotion): WheelMotion {
    const { floats } = this.rows
    let at = row * FLOATS + MOTION
    out.spin = floats[at++]
    out.turned = floats[at++]
    out.lift = floats[at++]
    out.calmLift = floats[at++]
    out.expectedSpeed = floats[at++]
    out.unknownPull = floats[at++]
    out.normalForce = floats[at++]
    out.forwardForce = floats[at++]
    out.sideForce = floats[at++]
    out.forwardSlip = floats[at++]
    out.sideSlip = floats[at++]
    out.forwardStretch = floats[at++]
    out.sideStretch = floats[at]
    return out
  }
}

const NO_MOTION: WheelMotion = {
  spin: 0,
  turned: 0,
  lift: 0,
  calmLift: 0,
  expectedSpeed: 0,
  unknownPull: 0,
  normalForce: 0,
  forwardForce: 0,
  sideForce: 0,
  forwardSlip: 0,
  sideSlip: 0,
  forwardStretch: 0,
  sideStretch: 0,
}
