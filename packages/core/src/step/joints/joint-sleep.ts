import { SLEEP_SPEED, SLEEP_TIME, STATE_ROTATION, STATE_STRIDE } from '../../backend/engine.js'
import { FIRST_ROTATION, type JointDescription, MOTOR_POSITION, WORLD_BODY } from '../../backend/joints.js'
import type { Clock } from '../../base/clock.js'
import type { Rows } from '../../base/collections/rows.js'
import { ANY_DOUBLE } from '../../base/math/double.js'
import { createPose } from '../../base/math/pose.js'
import { shiftPoints } from '../../base/math/shift.js'
import type { Vec3 } from '../../base/math/types.js'
import { DYNAMIC } from '../../base/roles.js'
import type { StateStore } from '../../base/store/state-store.js'
import { Coordinates } from '../../state/joints/coordinates.js'
import { ALL_AXES, createMotorNumbers } from '../../state/joints/motors.js'
import { Support, type SupportParts } from './support.js'

/** The most seconds between looks at the joints. Two fit into the time that an engine waits. */
const INTERVAL = 0.4 * SLEEP_TIME
/** m/s. A body that is slower than this has stopped. */
const STILL_SPEED = 5e-4
/** A body that stays within this many metres for this many seconds only trembles about its balance. */
const SETTLED_DISTANCE = 0.01
const SETTLED_TIME = 5
/** Metres. A turn counts as the move of a point this far out. */
const LEVER = 0.5
/** Metres. An engine has begun its wait anew for a body that has moved this far. */
const PLAIN_MOVE = 2 * SLEEP_SPEED * SLEEP_TIME
/** m/s or rad/s. A motor that nears its target more slowly than this has arrived, or is stalled. */
const STALLED_SPEED = 1e-5

const FULL_TURN = 2 * Math.PI
const POSE_LENGTH = 7

// The floats of a body's row. Its one integer is the tick of its last look plus one, or 0 before the first.
/** Its pose at the last look. */
const LAST_POSE = 0
/** The pose from which it has not strayed by {@link SETTLED_DISTANCE}, and for how many seconds. */
const ANCHOR = POSE_LENGTH
const ANCHOR_AGE = 2 * POSE_LENGTH
const BODY_FLOATS = ANCHOR_AGE + 1

const ORIGIN = createPose()
const poseA = createPose()
const poseB = createPose()
const coordinates = new Coordinates()
const motors = createMotorNumbers()

export interface JointSleepParts extends SupportParts {
  clock: Clock
}

/**
 * Keeps jointed bodies awake until they are at rest. An engine lets whatever is slow fall asleep, which suits a body that
 * friction is about to stop. One that hangs can be slow and far from its balance, as at the top of a swing, or far from the
 * target of a motor. Only poses are looked at, so this holds for any solver and any force.
 */
export class JointSleep {
  private readonly bodyRows: Rows
  /** By the entity of a joint: how far its motors were from their targets at the last look, or 0. */
  private readonly motorErrors: Rows
  private readonly support: Support
  /** Scratch: the seconds between looks. */
  private interval = ANY_DOUBLE

  constructor(
    store: StateStore,
    private readonly parts: JointSleepParts,
  ) {
    this.bodyRows = store.rows(1, BODY_FLOATS)
    this.motorErrors = store.rows(0, 1)
    this.support = new Support(store.capacity, parts)
  }

  /** Wakes the bodies of a joint and forgets how they have moved, since they have a new balance to find. */
  wake({ id, a, b }: JointDescription): void {
    this.parts.bodies.wake(a.body)
    this.parts.bodies.wake(b.body)
    this.forget(a.body)
    this.forget(b.body)
    if (id < this.motorErrors.count) this.motorErrors.floats[id] = 0
  }

  shift(offset: Vec3): void {
    const { floats, count } = this.bodyRows
    for (const pose of [LAST_POSE, ANCHOR]) shiftPoints(floats, BODY_FLOATS, pose, count, offset)
  }

  /** Before the slices of a tick. */
  keepAwake(): void {
    const { joints, clock } = this.parts
    const ticks = Math.max(Math.floor(INTERVAL / clock.dt), 1)
    if (clock.ticks % ticks !== 0) return
    this.interval = ticks * clock.dt
    for (let i = 0; i < joints.all.count; i++) {
      const { held } = joints.get(joints.all.items[i])
      if (!held) continue
      this.lookAtBody(held.a.body)
      this.lookAtBody(held.b.body)
      if (joints.motors.has(held.id)) this.lookAtMotors(held)
    }
    this.support.forget()
  }

  private forget(body: number): void {
    if (body < this.bodyRows.count) this.bodyRows.ints[body] = 0
  }

  private isAwake(body: number): boolean {
    const { motion, asleep } = this.parts.bodies
    return motion[body] === DYNAMIC && !asleep[body]
  }

  private lookAtBody(body: number): void {
    const { bodies, clock } = this.parts
    if (!this.isAwake(body)) {
      this.forget(body)
      return
    }
    this.bodyRows.reserve(body)
    const { ints, floats } = this.bodyRows
    const row = body * BODY_FLOATS
    const isNew = ints[body] === 0
    if (ints[body] === clock.ticks + 1) return
    ints[body] = clock.ticks + 1

    floats[row + ANCHOR_AGE] += this.interval
    if (isNew || this.distanceFrom(body, ANCHOR) > SETTLED_DISTANCE) {
      this.keepPose(body, ANCHOR)
      floats[row + ANCHOR_AGE] = 0
    }
    if (!isNew && floats[row + ANCHOR_AGE] < SETTLED_TIME) {
      const isSlow = !this.hasPlainlyMoved(body) && this.distanceFrom(body, LAST_POSE) > STILL_SPEED * this.interval
      if (isSlow && bodies.get(body).values.canSleep && !this.support.holds(body)) bodies.wake(body)
    }
    this.keepPose(body, LAST_POSE)
  }

  private keepPose(body: number, field: number): void {
    const { states } = this.parts.bodies
    const { floats } = this.bodyRows
    for (let i = 0; i < POSE_LENGTH; i++) floats[body * BODY_FLOATS + field + i] = states[body * STATE_STRIDE + i]
  }

  private hasPlainlyMoved(body: number): boolean {
    const { states } = this.parts.bodies
    const { floats } = this.bodyRows
    for (let i = 0; i < STATE_ROTATION; i++) {
      if (Math.abs(states[body * STATE_STRIDE + i] - floats[body * BODY_FLOATS + LAST_POSE + i]) > PLAIN_MOVE)
        return true
    }
    return false
  }

  /** Metres from a pose in the body's row. */
  private distanceFrom(body: number, field: number): number {
    const { states } = this.parts.bodies
    const { floats } = this.bodyRows
    let moved = 0
    let turned = 0
    let turnedOpposite = 0
    for (let i = 0; i < POSE_LENGTH; i++) {
      const now = states[body * STATE_STRIDE + i]
      const before = floats[body * BODY_FLOATS + field + i]
      if (i < STATE_ROTATION) moved += (now - before) * (now - before)
      else {
        turned += (now - before) * (now - before)
        turnedOpposite += (now + before) * (now + before)
      }
    }
    // A quaternion moves by half the angle, and its opposite is the same rotation.
    return Math.sqrt(moved + 4 * LEVER * LEVER * Math.min(turned, turnedOpposite))
  }

  /** Wakes a joint whose motors have come nearer to their positions. Those with a velocity never sleep. */
  private lookAtMotors(joint: JointDescription): void {
    const { bodies, joints } = this.parts
    const { id, a, b, axes } = joint
    const body = this.isAwake(a.body) ? a.body : b.body
    if (!this.isAwake(body)) return
    const driven = joints.motors.readNumbers(joint, ALL_AXES, motors)
    const other = b.body === WORLD_BODY ? ORIGIN : bodies.readPose(poseB, b.body)
    coordinates.measure(joint, bodies.readPose(poseA, a.body), a.frame, other, b.frame)
    let error = 0
    for (let axis = 0; axis < axes.length; axis++) {
      if (((driven >> axis) & 1) === 0 || Number.isNaN(motors[axis][MOTOR_POSITION])) continue
      const way = motors[axis][MOTOR_POSITION] - coordinates.values[axis]
      const goesRound = axis >= FIRST_ROTATION && !Number.isFinite(axes[axis].max)
      error += Math.abs(goesRound ? way - FULL_TURN * Math.round(way / FULL_TURN) : way)
    }
    this.motorErrors.reserve(id)
    if (error < this.motorErrors.floats[id] - STALLED_SPEED * this.interval) bodies.wake(body)
    this.motorErrors.floats[id] = error
  }
}
