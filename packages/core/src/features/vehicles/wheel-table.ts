import {
  type FeatureState,
  type IdPool,
  type IntSet,
  math,
  type Physics,
  type Rows,
  type ValueColumn,
  type Vec3,
} from '../../api/index.js'
import type { Corner } from './chassis.js'
import { SharedValues } from './shared-values.js'
import {
  WHEEL_DEFAULTS,
  type WheelFields,
  type WheelMotion,
  WheelRecord,
  type WheelRunningState,
  type WheelSettings,
  type WheelValues,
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
  private readonly shared = new SharedValues((values: WheelValues) => new WheelRecord(values))
  private readonly transform: Physics['components']['Transform']
  private readonly slotOf: Physics['slotOf']

  constructor(physics: Physics, state: FeatureState) {
    const field = (): Float32Array => state.column(Float32Array)
    this.entities = state.intSet()
    this.fields = {
      grounded: state.column(Uint8Array),
      groundEntity: state.column(Int32Array),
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
    this.transform = physics.components.Transform
    this.slotOf = physics.slotOf
  }

  add(entity: number): void {
    const slot = this.slotOf(entity)
    const row = this.ids.take()
    this.rows.reserve(row)
    this.rows.ints.fill(0, row * INTS, (row + 1) * INTS)
    this.rows.floats.fill(0, row * FLOATS, (row + 1) * FLOATS)
    this.rowOf[slot] = row
    this.entities.add(entity)
    this.records.set(entity, this.defaultRecord)
    for (const field of Object.values(this.fields)) field[slot] = 0
  }

  set(entity: number, settings: WheelSettings): void {
    this.records.set(entity, this.shared.get({ ...this.recordOf(entity).values, ...settings }))
    this.rows.ints[this.rowOf[this.slotOf(entity)] * INTS + FLAGS] |= CHANGED
  }

  remove(entity: number): void {
    this.ids.give(this.rowOf[this.slotOf(entity)])
    this.entities.delete(entity)
    this.records.set(entity, undefined)
  }

  recordOf(entity: number): WheelRecord {
    return this.records.get(entity) ?? this.defaultRecord
  }

  groundOf(entity: number): number {
    return this.rows.ints[this.rowOf[this.slotOf(entity)] * INTS + GROUND]
  }

  /** Radians about its axle. */
  angleOf(entity: number): number {
    return 4 * math.atan(this.rows.floats[this.rowOf[this.slotOf(entity)] * FLOATS + TURNED])
  }

  stop(entity: number): void {
    const slot = this.slotOf(entity)
    this.rows.floats[this.rowOf[slot] * FLOATS + SPIN] = 0
    this.fields.rpm[slot] = 0
  }

  /** The origin has moved. All else of a wheel is local to its vehicle. */
  shift(offset: Readonly<Vec3>): void {
    const { groundPointX, groundPointY, groundPointZ } = this.fields
    for (const entity of this.entities.items.subarray(0, this.entities.count)) {
      const slot = this.slotOf(entity)
      groundPointX[slot] -= offset[0]
      groundPointY[slot] -= offset[1]
      groundPointZ[slot] -= offset[2]
    }
  }

  /** Takes a wheel that cannot work off the ground. Returns true the first time, so that its fault is reported once. */
  markFaulty(entity: number): boolean {
    const { ints } = this.rows
    const slot = this.slotOf(entity)
    const at = this.rowOf[slot] * INTS
    const isNew = (ints[at + FLAGS] & FAULTY) === 0
    ints[at + FLAGS] = (ints[at + FLAGS] & STARTED) | FAULTY | CHANGED
    const { grounded, groundEntity, load, slip } = this.fields
    if (isNew) for (const field of [grounded, groundEntity, load, slip]) field[slot] = 0
    return isNew
  }

  /**
   * Its `Transform` at rest. What the game has written there since the last tick counts as that: each coordinate on its
   * own, and the rotation as a whole. Returns whether there is any.
   */
  readRest(entity: number, { position, rotation }: math.Pose): boolean {
    const { positionX, positionY, positionZ, rotationX, rotationY, rotationZ, rotationW } = this.transform
    const { ints, floats } = this.rows
    const slot = this.slotOf(entity)
    const row = this.rowOf[slot]
    const at = row * FLOATS
    const isNew = (ints[row * INTS + FLAGS] & STARTED) === 0
    const hasX = isNew || positionX[slot] !== floats[at + WRITTEN]
    const hasY = isNew || positionY[slot] !== floats[at + WRITTEN + 1]
    const hasZ = isNew || positionZ[slot] !== floats[at + WRITTEN + 2]
    const isTurned =
      isNew ||
      rotationX[slot] !== floats[at + WRITTEN + 3] ||
      rotationY[slot] !== floats[at + WRITTEN + 4] ||
      rotationZ[slot] !== floats[at + WRITTEN + 5] ||
      rotationW[slot] !== floats[at + WRITTEN + 6]
    position[0] = hasX ? positionX[slot] : floats[at + REST]
    position[1] = hasY ? positionY[slot] : floats[at + REST + 1]
    position[2] = hasZ ? positionZ[slot] : floats[at + REST + 2]
    rotation[0] = isTurned ? rotationX[slot] : floats[at + REST + 3]
    rotation[1] = isTurned ? rotationY[slot] : floats[at + REST + 4]
    rotation[2] = isTurned ? rotationZ[slot] : floats[at + REST + 5]
    rotation[3] = isTurned ? rotationW[slot] : floats[at + REST + 6]
    return hasX || hasY || hasZ || isTurned
  }

  /** Fills a corner. Returns whether the game has changed the wheel since its last tick. */
  load(entity: number, corner: Corner): boolean {
    const row = this.rowOf[this.slotOf(entity)]
    const flags = this.rows.ints[row * INTS + FLAGS]
    corner.entity = entity
    corner.record = this.recordOf(entity)
    corner.isStarted = (flags & STARTED) !== 0
    corner.wasGrounded = (flags & GROUNDED) !== 0
    corner.lastGround = this.groundOf(entity)
    this.readMotion(row, corner)
    return this.readRest(entity, corner.rest) || (flags & CHANGED) !== 0
  }

  /** Keeps what a tick has made of a wheel, and gives it a `Transform`. */
  store(corner: Corner, { position, rotation }: math.Pose): void {
    const { transform, fields } = this
    const { entity, ground, isGrounded } = corner
    const slot = this.slotOf(entity)
    transform.positionX[slot] = position[0]
    transform.positionY[slot] = position[1]
    transform.positionZ[slot] = position[2]
    transform.rotationX[slot] = rotation[0]
    transform.rotationY[slot] = rotation[1]
    transform.rotationZ[slot] = rotation[2]
    transform.rotationW[slot] = rotation[3]
    this.write(entity, isGrounded ? STARTED | GROUNDED : STARTED, ground.entity, corner.rest, corner)
    fields.lift[slot] = corner.nextLift
    fields.steerAngle[slot] = corner.steerAngle
    if (!isGrounded) return
    fields.groundPointX[slot] = ground.point[0]
    fields.groundPointY[slot] = ground.point[1]
    fields.groundPointZ[slot] = ground.point[2]
  }

  readState(entity: number, isKept: (entity: number) => boolean): WheelRunningState {
    const row = this.rowOf[this.slotOf(entity)]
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
    this.fields.lift[this.slotOf(entity)] = state.lift
  }

  private write(entity: number, flags: number, ground: number, rest: math.Pose, motion: WheelMotion): void {
    const { transform, fields } = this
    const { ints, floats } = this.rows
    const slot = this.slotOf(entity)
    const row = this.rowOf[slot]
    ints[row * INTS + FLAGS] = flags
    ints[row * INTS + GROUND] = ground
    let at = row * FLOATS
    const { position, rotation } = rest
    floats[at++] = position[0]
    floats[at++] = position[1]
    floats[at++] = position[2]
    floats[at++] = rotation[0]
    floats[at++] = rotation[1]
    floats[at++] = rotation[2]
    floats[at++] = rotation[3]
    floats[at++] = transform.positionX[slot]
    floats[at++] = transform.positionY[slot]
    floats[at++] = transform.positionZ[slot]
    floats[at++] = transform.rotationX[slot]
    floats[at++] = transform.rotationY[slot]
    floats[at++] = transform.rotationZ[slot]
    floats[at++] = transform.rotationW[slot]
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
    fields.grounded[slot] = flags & GROUNDED ? 1 : 0
    fields.groundEntity[slot] = flags & GROUNDED ? ground : 0
    fields.load[slot] = motion.normalForce
    fields.slip[slot] = Math.sqrt(motion.forwardSlip ** 2 + motion.sideSlip ** 2)
    fields.rpm[slot] = motion.spin * RPM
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
