import type { Pose } from '../base/math/pose.js'
import type { Vec3 } from '../base/math/types.js'

/** The id that stands for the world as a joint's second body. It is static, at the origin and not turned. */
export const WORLD_BODY = 0

/** One side of a joint. */
export interface JointEnd {
  readonly body: number
  /** In the frame of the body's state. */
  readonly frame: Pose
  /** Along each world axis; zero where that is locked, and for a body that is not dynamic. */
  readonly inverseMass: Vec3
  /** About the axes of the body's state. */
  readonly inverseMoments: Vec3
  /** 1 for each world axis that it can turn about, else 0. */
  readonly turns: Vec3
}

/** The force is `stiffness × position error + damping × velocity error`. With both zero there is no spring. */
export interface Elasticity {
  readonly stiffness: number
  readonly damping: number
}

/** A spring on one axis of a joint, in newtons and metres or N·m and radians. */
export interface AxisSpring extends Elasticity {
  readonly rest: number
}

/** A motor on one axis. It is rigid unless it has stiffness or damping. `maxForce` and `maxSpeed` may be infinite. */
export interface AxisMotor extends Elasticity {
  readonly velocity: number
  readonly position: number | null
  readonly maxForce: number
  readonly maxSpeed: number
}

/** How many numbers an {@link AxisMotor} has in the array that `EngineJoints.setMotor` is given. */
export const MOTOR_STRIDE = 6
/** Where it has its velocity. */
export const MOTOR_VELOCITY = 0
/** Where it has its position, or NaN for none. */
export const MOTOR_POSITION = 1
/** Where it has its most force. */
export const MOTOR_MAX_FORCE = 2
/** Where it has its most speed. */
export const MOTOR_MAX_SPEED = 3
/** Where it has its stiffness. */
export const MOTOR_STIFFNESS = 4
/** Where it has its damping. */
export const MOTOR_DAMPING = 5

/** One coordinate of a joint, in metres or radians. The forces of its parts add up. */
export interface JointAxis {
  /** Infinite where it is free, and equal where it is locked. */
  readonly min: number
  readonly max: number
  readonly limitSpring: Elasticity | null
  readonly spring: AxisSpring | null
  readonly motor: AxisMotor | null
  readonly friction: number
}

/** In `JointMotion.axes`, the three rotations follow the three offsets. */
export const FIRST_ROTATION = 3

/** What a joint allows. `JointSolver` defines it exactly. */
export interface JointMotion {
  /** The offsets of frame A along the axes of frame B, and its turns about them as a twist followed by a swing. */
  readonly axes: readonly JointAxis[]
  /** The axis of that twist: 0 to 2 for X to Z. */
  readonly twistAxis: number
  /** The first axis is the distance between the frames, and not an offset. */
  readonly isRadial: boolean
  /** The limits of the two swings are the half axes of an ellipse. */
  readonly isCone: boolean
  /** It stands for a contact between its bodies, and allows anything else. See `EngineJoints.setPatch`. */
  readonly isContact?: boolean
  /** N and N·m; may be infinite. The joint never bears more. */
  readonly breakForce: number
  readonly breakTorque: number
}

/** A joint as an engine is given it. At least one of its bodies is dynamic. */
export interface JointDescription extends JointMotion {
  /** Below `maxIds`, or for a contact below twice that. */
  readonly id: number
  readonly a: JointEnd
  readonly b: JointEnd
}

/** Where two bodies touch at the start of a step, in world space. */
export interface JointPatch {
  /** From 0 to 4. */
  readonly count: number
  /** x, y and z for each point, on B. */
  readonly points: Float64Array
  /** For each, the metres to A along the normal: negative where they overlap. */
  readonly gaps: Float64Array
  /** From B toward A. */
  readonly normal: Vec3
  /** The radius of a sphere or a capsule, or else 0. */
  readonly roundingA: number
  readonly roundingB: number
  readonly friction: number
  readonly restitution: number
}

/** What a joint bore in its last step. */
export interface JointLoad {
  /** Newtons. */
  force: number
  /** N·m about the origin of frame A. */
  torque: number
  /** It would have needed more than its rating to hold. */
  overloaded: boolean
}

/** Runs joints within an engine's step, as a rule with `JointSolver`. Joined bodies wake and sleep together. */
export interface EngineJoints {
  /** Adds a joint, or changes the one with this id. A change keeps its bodies. Wakes nothing. */
  set(joint: JointDescription): void
  /**
   * Gives new numbers to the motor that `axes[axis]` of a joint already has, with the same result as `set` would have.
   * `motor` holds `MOTOR_STRIDE` of them, and is reused. Any may change, so a motor may turn rigid or soft, and gain or
   * lose its position. It may come for every joint on every tick, so it should create no objects. Wakes nothing.
   * An engine without it gets `set`.
   */
  setMotor?(id: number, axis: number, motor: Float64Array): void
  /**
   * Where a heavy load rests on a light jointed body, core adds a joint with `isContact`, and calls this before each step
   * in which it is awake. The engine still solves its own contact there. `patch` is reused. An engine without this gets no
   * such joints, and its light bodies give way under heavy loads.
   */
  setPatch?(id: number, patch: JointPatch): void
  /** Called before either of its bodies is removed. Wakes nothing. */
  remove(id: number): void
  readLoad(id: number, out: JointLoad): void
}
