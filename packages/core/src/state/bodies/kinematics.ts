import { STATE_ANGULAR, STATE_LINEAR, STATE_STRIDE } from '../../backend/engine.js'
import { type Clock, shareOfNextTick } from '../../base/clock.js'
import type { IntSet } from '../../base/collections/int-set.js'
import { createPose, createScaledPose, POSE_STRIDE, type Pose, readPose, writePose } from '../../base/math/pose.js'
import { integrateQuat, normalizeQuat, turnBetween } from '../../base/math/quaternion.js'
import type { Vec3 } from '../../base/math/types.js'
import { addScaled, dot, readVector, scale, subtract, vec3, writeVector } from '../../base/math/vector.js'
import { KINEMATIC, POSITION, ROTATION } from '../../base/roles.js'
import type { GrowingColumn } from '../../base/store/columns.js'
import type { StateStore } from '../../base/store/state-store.js'
import type { Transforms } from '../hierarchy/transforms.js'
import type { BodyTable } from './body-table.js'
import { ANGULAR, LINEAR, type Velocities } from './velocities.js'

/** In `ticksLeft`: the target was set between frames, so it is due when the next frame ends. */
const NEXT_FRAME = -1
const DRIVE_STRIDE = 6
/** m/s and rad/s. A slower mover only follows the creep of what it stands on, which must not keep that awake. */
const MOVER_CREEP = 0.02

/** The way left is rounded to this many parts of a metre or a radian, so that it reads back as it was written. */
const WAY_STEPS = 1e7

/** How far a kinematic body has got, in world space. */
export interface KinematicProgress {
  /** How it moved in the last tick. The velocities of its `Rigidbody` are those that drive it. */
  linearVelocity: Vec3
  angularVelocity: Vec3
  /** From where it is to its target: metres, and an axis whose length is the angle. */
  wayLeft: Vec3
  turnLeft: Vec3
  /** The ticks over which that is spread, or −1 for the next frame's. */
  ticksLeft: number
}

const STILL = vec3()
const pose = createPose()
const target = createScaledPose()
const linear = vec3()
const angular = vec3()
const flatPose = new Float64Array(POSE_STRIDE)

function advance(moved: Pose, seconds: number): Pose {
  addScaled(moved.position, moved.position, linear, seconds)
  integrateQuat(moved.rotation, moved.rotation, angular, seconds)
  return moved
}

function isZero(vector: Vec3): boolean {
  return dot(vector, vector) === 0
}

/**
 * Moves kinematic bodies. The world pose of a body's entity is its target, and its state is how far it has got. A
 * velocity that the game wrote is a drive: it moves the target on every tick.
 */
export class Kinematics {
  /** The bodies that are awake: they have somewhere to go, or have yet to stop. */
  readonly awake: IntSet
  /** Every simulated kinematic body. */
  readonly all: IntSet
  private readonly driveColumn: GrowingColumn<Float64Array>
  /** The ticks over which the way to the target is to be spread. */
  private readonly ticksLeft: Float64Array

  constructor(
    store: StateStore,
    private readonly bodies: BodyTable,
    private readonly transforms: Transforms,
    private readonly velocities: Velocities,
    private readonly clock: Clock,
  ) {
    this.awake = store.intSet()
    this.all = store.intSet()
    this.driveColumn = store.growingColumn(Float64Array, DRIVE_STRIDE, bodies.ids)
    this.ticksLeft = store.column(Float64Array, 1, bodies.ids)
  }

  private get drives(): Float64Array {
    return this.driveColumn.array
  }

  /** The body has become kinematic (`isNew`), or is back in the simulation. */
  start(body: number, isNew: boolean): void {
    if (isNew) this.drives.fill(0, body * DRIVE_STRIDE, (body + 1) * DRIVE_STRIDE)
    this.ticksLeft[body] = 0
    if (!this.bodies.simulated[body]) return
    this.all.add(body)
    this.awake.add(body)
  }

  stop(body: number): void {
    this.all.delete(body)
    this.awake.delete(body)
  }

  /** The target has changed. Writing a part of the `Transform` ends the drive of that part. */
  aim(body: number, written: number): void {
    const at = body * DRIVE_STRIDE
    if (written & POSITION) writeVector(this.drives, at + LINEAR, STILL)
    if (written & ROTATION) writeVector(this.drives, at + ANGULAR, STILL)
    this.ticksLeft[body] = this.clock.inFrame ? 0 : NEXT_FRAME
    this.awake.add(body)
  }

  drive(body: number, which: number, velocity: Vec3): void {
    writeVector(this.drives, body * DRIVE_STRIDE + which, velocity)
    if (this.all.has(body)) this.awake.add(body)
  }

  /** The velocity that the game has given a body, as opposed to that of following its target. */
  driveOf(body: number, which: number): Vec3 {
    return readVector(vec3(), this.drives, body * DRIVE_STRIDE + which)
  }

  isDriven(body: number): boolean {
    for (let i = 0; i < DRIVE_STRIDE; i++) if (this.drives[body * DRIVE_STRIDE + i] !== 0) return true
    return false
  }

  readProgress(body: number): KinematicProgress {
    const round = (way: Vec3): Vec3 => vec3(...way.map((part) => Math.round(part * WAY_STEPS) / WAY_STEPS))
    this.bodies.readPose(pose, body)
    this.transforms.readWorld(this.bodies.entity[body], target)
    for (const { rotation } of [pose, target]) normalizeQuat(rotation, rotation)
    const wayLeft = round(subtract(linear, target.position, pose.position))
    const turnLeft = round(turnBetween(angular, pose.rotation, target.rotation))
    this.readVelocity(body)
    const ticksLeft = this.ticksLeft[body]
    return { linearVelocity: vec3(...linear), angularVelocity: vec3(...angular), wayLeft, turnLeft, ticksLeft }
  }

  /** It sleeps only if `isAsleep` and it has nowhere to go. */
  writeProgress(body: number, progress: KinematicProgress, isAsleep: boolean): void {
    const { bodies } = this
    const { linearVelocity, angularVelocity, wayLeft, turnLeft } = progress
    this.transforms.readWorld(bodies.entity[body], target)
    subtract(target.position, target.position, wayLeft)
    if (!isZero(turnLeft)) integrateQuat(target.rotation, target.rotation, turnLeft, -1)
    bodies.place(body, target)
    writeVector(bodies.states, body * STATE_STRIDE + STATE_LINEAR, linearVelocity)
    writeVector(bodies.states, body * STATE_STRIDE + STATE_ANGULAR, angularVelocity)
    bodies.poseDirty.add(body)
    bodies.velocityDirty.add(body)
    this.ticksLeft[body] = progress.ticksLeft
    this.publishVelocity(body)
    const isStill = [linearVelocity, angularVelocity, wayLeft, turnLeft].every(isZero) && !this.isDriven(body)
    if (isAsleep && isStill) this.awake.delete(body)
    else this.awake.add(body)
  }

  /** Call once the frame's time is in the clock's backlog. */
  beginFrame(): void {
    const { awake, ticksLeft } = this
    for (let i = 0; i < awake.count; i++) {
      if (ticksLeft[awake.items[i]] === NEXT_FRAME) ticksLeft[awake.items[i]] = this.clock.backlog
    }
  }

  /** Moves the targets of driven bodies, and so of their children, to the end of this tick. */
  advanceTargets(): void {
    const { awake, transforms } = this
    for (let i = 0; i < awake.count; i++) {
      const body = awake.items[i]
      this.readDrive(body)
      const entity = this.bodies.entity[body]
      if ((isZero(linear) && isZero(angular)) || this.bodies.mover[entity]) continue
      writePose(flatPose, 0, advance(transforms.readWorld(entity, target), this.clock.dt))
      if (transforms.land(entity, flatPose, 0)) transforms.landInTree(entity)
    }
  }

  /** The velocities that cover this tick's share of the way to a body's target. */
  plan(body: number, outLinear: Vec3, outAngular: Vec3): void {
    const rate = shareOfNextTick(this.ticksLeft[body]) / this.clock.dt
    this.bodies.readPose(pose, body)
    readPose(target, this.transforms.world, this.bodies.entity[body] * POSE_STRIDE)
    scale(outLinear, subtract(outLinear, target.position, pose.position), rate)
    scale(outAngular, turnBetween(outAngular, pose.rotation, target.rotation), rate)
  }

  /** Gives each body its planned velocities. */
  planTick(): void {
    const { awake, bodies } = this
    for (let i = awake.count - 1; i >= 0; i--) {
      const body = awake.items[i]
      if (bodies.motion[body] !== KINEMATIC) {
        this.stop(body)
        continue
      }
      this.plan(body, linear, angular)
      writeVector(bodies.states, body * STATE_STRIDE + STATE_LINEAR, linear)
      writeVector(bodies.states, body * STATE_STRIDE + STATE_ANGULAR, angular)
      bodies.poseDirty.add(body)
      bodies.velocityDirty.add(body)
      const maySleep = isZero(linear) && isZero(angular) && bodies.get(body).values.canSleep
      // A drive that came after the targets were advanced begins on the next tick. A mover's is only shown.
      if (maySleep && (bodies.mover[bodies.entity[body]] || !this.isDriven(body))) awake.delete(body)
      this.publishVelocity(body)
    }
  }

  isMoving(body: number): boolean {
    this.readVelocity(body)
    if (this.bodies.mover[this.bodies.entity[body]])
      return dot(linear, linear) + dot(angular, angular) > MOVER_CREEP ** 2
    return !isZero(linear) || !isZero(angular)
  }

  /** Between steps: whether a body had any velocity in the last. */
  wasMoving(body: number): boolean {
    if (!this.bodies.movesInSlice(body)) return false
    const at = body * STATE_STRIDE + STATE_LINEAR
    for (let i = 0; i < DRIVE_STRIDE; i++) if (Math.fround(this.bodies.before[at + i]) !== 0) return true
    return false
  }

  /** Moves the bodies through a slice that the engine has taken with them at its start. */
  advanceSlice(seconds: number, isLast: boolean): void {
    const { awake, bodies, ticksLeft } = this
    for (let i = 0; i < awake.count; i++) {
      const body = awake.items[i]
      bodies.beginStep(body)
      this.readVelocity(body)
      if (isLast && shareOfNextTick(ticksLeft[body]) === 1) {
        readPose(pose, this.transforms.world, bodies.entity[body] * POSE_STRIDE)
      } else advance(bodies.readPose(pose, body), seconds)
      writePose(bodies.states, body * STATE_STRIDE, pose)
      if (isLast) ticksLeft[body] = Math.max(ticksLeft[body] - 1, 0)
      bodies.poseDirty.add(body)
      bodies.velocityDirty.add(body)
    }
  }

  private readDrive(body: number): void {
    readVector(linear, this.drives, body * DRIVE_STRIDE + LINEAR)
    readVector(angular, this.drives, body * DRIVE_STRIDE + ANGULAR)
  }

  private readVelocity(body: number): void {
    readVector(linear, this.bodies.states, body * STATE_STRIDE + STATE_LINEAR)
    readVector(angular, this.bodies.states, body * STATE_STRIDE + STATE_ANGULAR)
  }

  /** `Rigidbody` shows the velocity that the body really has, except that a drive reads back as it was written. */
  private publishVelocity(body: number): void {
    const entity = this.bodies.entity[body]
    this.velocities.publish(entity, this.bodies.states, body)
    this.readDrive(body)
    if (!isZero(linear)) this.velocities.fields.write(entity, LINEAR, linear)
    if (!isZero(angular)) this.velocities.fields.write(entity, ANGULAR, angular)
  }
}
