import type { QuatInput, Vec3, Vec3Input, Vec3Output } from '../../base/math/types.js'
import type { Component } from '../components/registry.js'

/** The kinds of joint, by what they let body `a` do. */
export type JointType = 'fixed' | 'point' | 'hinge' | 'slider' | 'distance' | 'coneTwist' | 'sixDof'

/** Where a joint sits on a body, in the space of the entity that it names. Its X axis is the hinge, slider or twist axis. */
export interface JointFrame {
  /** Metres before scale. Default: the entity's origin. */
  position?: Vec3Input
  rotation?: QuatInput
}

/** `[min, max]` in metres or radians. */
export type JointLimits = ArrayLike<number>

/** Makes a limit give way. N/m and N·s/m, or N·m/rad and N·m·s/rad. */
export interface JointLimitSpring {
  stiffness?: number
  damping?: number
}

/** Pulls with `stiffness × (rest − position) − damping × velocity`. */
export interface JointSpring extends JointLimitSpring {
  /** Metres or radians. Default 0, and for a distance joint the length that it has when the spring is given. */
  rest?: number
}

/**
 * Drives an axis to a velocity or to a position, as hard as `maxForce` allows. That of a `coneTwist` drives its twist and
 * its two swings to a `rotation`, and has no `velocity`, `position` or `maxSpeed`.
 */
export interface JointMotor {
  /** m/s or rad/s. Default 0, which makes a brake. */
  velocity?: number
  /** Metres or radians. With it, the motor goes there and holds. Default `null`. */
  position?: number | null
  /** `coneTwist`: the rotation of frame A as seen from frame B. Default `[0, 0, 0, 1]`, where all angles are zero. */
  rotation?: QuatInput
  /** N, or N·m for a rotation. Default `null`: no limit. */
  maxForce?: number | null
  /** The fastest that it goes to `position`. Default `null`: no limit. */
  maxSpeed?: number | null
  /** With either of these the motor is soft: its force is `stiffness × position error + damping × velocity error`. */
  stiffness?: number
  damping?: number
}

/** One way in which `a` can move relative to `b`: along an axis, or right-handed about it. */
export interface JointAxisSettings {
  /** Default `null`: free. Equal ends lock it there. */
  limits?: JointLimits | null
  /** Default `null`: the limits are hard. */
  limitSpring?: JointLimitSpring | null
  motor?: JointMotor | null
  spring?: JointSpring | null
  /** The force (N) or torque (N·m) that it takes to move it. Default 0. */
  friction?: number
}

/** The six axes of a `sixDof` joint. */
export type JointAxisName = 'x' | 'y' | 'z' | 'rotationX' | 'rotationY' | 'rotationZ'

/**
 * The settings of {@link JointAxisSettings} are for the angle of a `hinge`, the offset of a `slider` and the length of a
 * `distance` joint. A `coneTwist` takes `limits` for its twist, `limitSpring` and `motor`. On it and on a `point`,
 * `friction` is a torque about each axis.
 */
export interface JointSettings extends JointAxisSettings {
  /** Required for a new joint. */
  type?: JointType
  /** The entity of a body, or of a collider that is a part of one. Required for a new joint. */
  a?: number
  /** The same for the other body. Default `null`: the world. */
  b?: number | null
  /** In world space, as the bodies stand now. Default: the origin of `a`. */
  anchor?: Vec3Input
  /** The end of a `distance` joint on `b`, in world space. Default: the origin of `b`, or `anchor` for the world. */
  anchorB?: Vec3Input
  /** The X axis of both frames, in world space. Default `[1, 0, 0]`. */
  axis?: Vec3Input
  /** The Y axis of both frames, in world space. Default: where the shortest turn from X to `axis` takes Y. */
  normal?: Vec3Input
  /** In place of `anchor` and `axis`. If a new joint has only one frame, the other is put where that one is now. */
  frameA?: JointFrame
  /** In world space if there is no `b`. */
  frameB?: JointFrame
  /** `coneTwist`: how far it swings either way about the frame's Y and Z axes, in radians. Default `null`: freely. */
  swingLimits?: ArrayLike<number> | null
  /** `sixDof`: an axis that was never named, or is `null`, is locked. Changes just the axes and settings given. */
  axes?: { [Name in JointAxisName]?: JointAxisSettings | null }
  /** Newtons. Default `null`: it never breaks. */
  breakForce?: number | null
  /** N·m about the anchor. Default `null`. */
  breakTorque?: number | null
  /** Default false. */
  collideConnected?: boolean
  /** Default true. Breaking switches it off. */
  enabled?: boolean
}

type AxisMotor = { motor?: Omit<JointMotor, 'rotation'> | null }
type Axis = Omit<JointAxisSettings, 'motor'> & AxisMotor

/** The settings that only some types of joint have. */
interface OwnSettings {
  fixed: unknown
  point: Pick<JointSettings, 'friction'>
  hinge: Axis
  slider: Axis
  distance: Axis & Pick<JointSettings, 'anchorB'>
  coneTwist: Pick<JointSettings, 'limits' | 'swingLimits' | 'limitSpring' | 'friction'> & {
    motor?: Omit<JointMotor, 'velocity' | 'position' | 'maxSpeed'> | null
  }
  sixDof: { axes?: { [Name in JointAxisName]?: Axis | null } }
}

type SharedSettings = Omit<JointSettings, 'type' | keyof JointAxisSettings | 'anchorB' | 'swingLimits' | 'axes'>

/** What `Joint.with` takes: `JointSettings`, less those that the `type` beside them lacks. */
export type JointSettingsOf<Type extends JointType = JointType> = Type extends JointType
  ? { type?: Type } & SharedSettings & OwnSettings[Type]
  : never

type MotorField = `motor${Capitalize<Exclude<keyof JointMotor, 'rotation'>>}`

/**
 * The numbers of {@link JointMotor}, such as `motorPosition` and `motorRotationW`. Those of a `sixDof` end in the name of
 * their axis, such as `motorVelocityRotationX`. `Infinity` stands for `null`. Without a motor they are 0.
 */
export type JointFields = Record<
  MotorField | `${MotorField}${Capitalize<JointAxisName>}` | `motorRotation${'X' | 'Y' | 'Z' | 'W'}`,
  Float32Array
>

/** The store of `Joint`, which ties two bodies together. */
export type JointComponent = Component<JointFields, JointSettingsOf, keyof JointSettings>

/** How `a` stands relative to `b`, in the frame on `b`. */
export interface JointState<Vector extends Vec3Output = Vec3> {
  /** Radians: the angle of a hinge, or the twist. */
  angle: number
  /** Metres: the offset of a slider, or the length of a distance joint. */
  offset: number
  /** The twist about X and the swing about Y and Z. */
  angles: Vector
  /** Along X, Y and Z. Where the joint allows no such motion, this is its gap. */
  offsets: Vector
  /** What it bore in its last step: N, and N·m about the anchor. */
  force: number
  torque: number
  /** False while it is disabled or broken, or waits for a body. */
  active: boolean
}

/** A joint has broken. It is still there, with `enabled` false. */
export interface JointBreak {
  joint: number
  a: number
  b: number | null
  /** The anchor on `a`, in world space. */
  point: Vec3
}
