import { STATE_ANGULAR, STATE_LINEAR, STATE_ROTATION, STATE_STRIDE } from '../backend/engine.js'
import { IntSet } from '../base/collections/int-set.js'
import { ANY_DOUBLE } from '../base/math/double.js'
import { createPose, type Pose, readPose } from '../base/math/pose.js'
import { integrateQuat, normalizeQuat, readQuat, turnBetween } from '../base/math/quaternion.js'
import { length, readVector, scale, setVector, subtract, vec3 } from '../base/math/vector.js'
import { DYNAMIC } from '../base/roles.js'
import type { BodyTable } from './bodies/body-table.js'

/** A stretch of steady motion. */
class Leg {
  /** Seconds into the slice. */
  start = ANY_DOUBLE
  readonly pose = createPose()
  readonly linear = vec3()
  readonly angular = vec3()
}

/** Seconds into the slice, in an object: V8 allocates for a fraction that is passed to a call that it does not inline. */
export interface Moment {
  readonly time: number
}

/** A turn of up to half a circle is no more radians than this times the distance between its two quaternions. */
const MAX_ANGLE_PER_CHORD = 2.25

const pose = createPose()
const step = vec3()
const asked = { time: ANY_DOUBLE }

/** Where a body's frame is at each moment of a slice: one leg as the engine moved it, and one more after each hit. */
export class Path {
  body = 0
  readonly legs = [new Leg()]
  legCount = 1
  moves = false
  isDynamic = false
  /** Whether it moves far enough to need sweeping. */
  isFast = false
  /** It has hit too much in this slice, and waits for the next. */
  isHalted = false
  /** The normal of the last static surface that it has hit in this slice, or zero, and its position then. */
  readonly wallNormal = vec3()
  readonly wallPosition = vec3()

  get lastLeg(): Leg {
    return this.legs[this.legCount - 1]
  }

  legAt({ time }: Moment): Leg {
    let index = this.legCount - 1
    while (index > 0 && this.legs[index].start > time) index--
    return this.legs[index]
  }

  /** When the leg at `time` ends. */
  nextTurnAfter(time: number): number {
    for (let i = 1; i < this.legCount; i++) if (this.legs[i].start > time) return this.legs[i].start
    return Number.POSITIVE_INFINITY
  }

  poseAt(out: Pose, time: number): Pose {
    asked.time = time
    return this.poseWhen(out, asked)
  }

  poseWhen(out: Pose, moment: Moment): Pose {
    const leg = this.legAt(moment)
    const seconds = moment.time - leg.start
    for (let axis = 0; axis < 3; axis++) {
      out.position[axis] = leg.pose.position[axis] + leg.linear[axis] * seconds
      step[axis] = leg.angular[axis] * seconds
    }
    integrateQuat(out.rotation, leg.pose.rotation, step, 1)
    return out
  }

  /** From `time` on, the body moves with the velocity in `states`, or stands if it is halted. */
  turn(time: number, states: Float64Array): void {
    this.poseAt(pose, time)
    if (this.legCount === this.legs.length) this.legs.push(new Leg())
    const leg = this.legs[this.legCount++]
    const at = this.body * STATE_STRIDE
    const share = this.isHalted ? 0 : 1
    this.moves = true
    leg.start = time
    readVector(leg.pose.position, pose.position)
    readQuat(leg.pose.rotation, pose.rotation)
    scale(leg.linear, readVector(leg.linear, states, at + STATE_LINEAR), share)
    scale(leg.angular, readVector(leg.angular, states, at + STATE_ANGULAR), share)
  }
}

/** The paths of this slice. Each is made when it is first asked for, so a slice with nothing fast makes none. */
export class Paths {
  /** The length of the slice. */
  seconds = ANY_DOUBLE
  readonly used: Path[] = []
  usedCount = 0
  /** The kinematic bodies that move far enough to need sweeping. Few come near anything that needs their paths. */
  readonly fastKinematics: IntSet
  /** For each body, its place in `used` plus one, or zero. */
  private readonly places: Int32Array

  constructor(
    capacity: number,
    private readonly bodies: BodyTable,
  ) {
    this.fastKinematics = new IntSet(capacity)
    this.places = new Int32Array(capacity)
  }

  clear(): void {
    for (let i = 0; i < this.usedCount; i++) this.places[this.used[i].body] = 0
    this.usedCount = 0
    this.fastKinematics.clear()
  }

  /** The body's path if it has been made, or is fast. */
  peek(body: number): Path | undefined {
    if (this.places[body] !== 0) return this.used[this.places[body] - 1]
    return this.fastKinematics.has(body) ? this.make(body) : undefined
  }

  of(body: number): Path {
    return this.peek(body) ?? this.make(body)
  }

  /** How far a body's surface moves in `seconds` at the velocity in its state. */
  travelOf(body: number, seconds: number): number {
    const { states, turnReach } = this.bodies
    const speed = length(readVector(pose.position, states, body * STATE_STRIDE + STATE_LINEAR))
    const spin = length(readVector(pose.position, states, body * STATE_STRIDE + STATE_ANGULAR))
    return (speed + spin * turnReach[body]) * seconds
  }

  /** Sets `out.travel` to no less than the metres that a body's surface has moved in this slice. */
  boundTravel(out: { travel: number }, body: number): void {
    const { states, turnReach } = this.bodies
    const before = this.bodies.startStates(body)
    const at = body * STATE_STRIDE
    let moved = 0
    let turned = 0
    for (let i = at; i < at + STATE_ROTATION; i++) moved += (states[i] - before[i]) * (states[i] - before[i])
    for (let i = at + STATE_ROTATION; i < at + STATE_LINEAR; i++) {
      turned += (states[i] - before[i]) * (states[i] - before[i])
    }
    out.travel = Math.sqrt(moved) + Math.sqrt(turned) * MAX_ANGLE_PER_CHORD * turnReach[body]
  }

  /** Whether a body, at the velocity in its state, would move further in a slice than the engine can be trusted. */
  outrunsEngine(body: number): boolean {
    const { states, safeTravel, turnReach } = this.bodies
    const at = body * STATE_STRIDE + STATE_LINEAR
    const speedSquared = states[at] ** 2 + states[at + 1] ** 2 + states[at + 2] ** 2
    const spinSquared = states[at + 3] ** 2 + states[at + 4] ** 2 + states[at + 5] ** 2
    const safeSpeed = safeTravel[body] / this.seconds
    // (a + b)² ≤ 2(a² + b²) clears nearly every body without a square root.
    if (2 * (speedSquared + spinSquared * turnReach[body] ** 2) <= safeSpeed ** 2) return false
    return Math.sqrt(speedSquared) + Math.sqrt(spinSquared) * turnReach[body] > safeSpeed
  }

  private make(body: number): Path {
    const { bodies } = this
    if (this.usedCount === this.used.length) this.used.push(new Path())
    const path = this.used[this.usedCount++]
    this.places[body] = this.usedCount
    path.body = body
    path.legCount = 1
    path.isDynamic = bodies.motion[body] === DYNAMIC
    path.isFast = this.fastKinematics.has(body)
    path.isHalted = false
    setVector(path.wallNormal, 0, 0, 0)
    const [leg] = path.legs
    leg.start = 0
    readPose(leg.pose, bodies.startStates(body), body * STATE_STRIDE)
    normalizeQuat(leg.pose.rotation, leg.pose.rotation)
    path.moves = bodies.movesInSlice(body)
    if (path.moves) {
      // From the two poses and not from the velocity, since an engine also moves bodies to part them.
      bodies.readPose(pose, body)
      scale(leg.linear, subtract(leg.linear, pose.position, leg.pose.position), 1 / this.seconds)
      scale(leg.angular, turnBetween(leg.angular, leg.pose.rotation, pose.rotation), 1 / this.seconds)
    } else {
      setVector(leg.linear, 0, 0, 0)
      setVector(leg.angular, 0, 0, 0)
    }
    return path
  }
}
