import { type AxisMotor, FIRST_ROTATION, type JointAxis, type JointMotion } from '../../backend/joints.js'
import type { Pose } from '../../base/math/pose.js'
import type { Quat } from '../../base/math/types.js'
import { findTargetCoordinates } from './motor-target.js'
import type { JointAxisName, JointType } from './settings.js'

export type Range = [min: number, max: number]

export interface LimitSpringValues {
  stiffness: number
  damping: number
}

export interface SpringValues extends LimitSpringValues {
  /** Missing only until the joint has been given its default. */
  rest?: number
}

export interface MotorValues extends LimitSpringValues {
  velocity: number
  position: number | null
  maxForce: number | null
  maxSpeed: number | null
  /** Only a `coneTwist` has it. */
  rotation?: Quat
}

export interface AxisValues {
  limits: Range | null
  limitSpring: LimitSpringValues | null
  motor: MotorValues | null
  spring: SpringValues | null
  friction: number
}

/** A `Joint`'s settings, checked and complete. */
export interface JointValues extends AxisValues {
  type: JointType
  a: number
  b: number | null
  frameA: Pose
  frameB: Pose
  swingLimits: Range | null
  axes: Partial<Record<JointAxisName, AxisValues | null>>
  breakForce: number | null
  breakTorque: number | null
  collideConnected: boolean
  enabled: boolean
}

export const AXIS_NAMES: readonly JointAxisName[] = ['x', 'y', 'z', 'rotationX', 'rotationY', 'rotationZ']

export const FREE_AXIS: AxisValues = { limits: null, limitSpring: null, motor: null, spring: null, friction: 0 }

export const IDLE_MOTOR: MotorValues = {
  stiffness: 0,
  damping: 0,
  velocity: 0,
  position: null,
  maxForce: null,
  maxSpeed: null,
}

/** The settings that only some types have, and which those are. */
export const OWN_SETTINGS = {
  fixed: [],
  point: ['friction'],
  hinge: ['limits', 'limitSpring', 'motor', 'spring', 'friction'],
  slider: ['limits', 'limitSpring', 'motor', 'spring', 'friction'],
  distance: ['limits', 'limitSpring', 'motor', 'spring', 'friction'],
  coneTwist: ['limits', 'swingLimits', 'limitSpring', 'motor', 'friction'],
  sixDof: ['axes'],
} satisfies Record<JointType, (keyof JointValues)[]>

const NO_LIMIT = Number.POSITIVE_INFINITY

/** At the tip of a flatter cone the rim turns too sharply to be followed, so each swing is limited by itself. */
const MAX_CONE_RATIO = 4

function isElastic(spring: LimitSpringValues | null): spring is LimitSpringValues {
  return spring !== null && (spring.stiffness > 0 || spring.damping > 0)
}

function describeMotor({ stiffness, damping, velocity, position, maxForce, maxSpeed }: MotorValues): AxisMotor {
  return { stiffness, damping, velocity, position, maxForce: maxForce ?? NO_LIMIT, maxSpeed: maxSpeed ?? NO_LIMIT }
}

function describeAxis({ limits, limitSpring, motor, spring, friction }: AxisValues): JointAxis {
  return {
    min: limits ? limits[0] : -NO_LIMIT,
    max: limits ? limits[1] : NO_LIMIT,
    limitSpring: isElastic(limitSpring) ? limitSpring : null,
    spring: isElastic(spring) ? { stiffness: spring.stiffness, damping: spring.damping, rest: spring.rest ?? 0 } : null,
    motor: motor && describeMotor(motor),
    friction,
  }
}

const FREE = describeAxis(FREE_AXIS)
const LOCKED = describeAxis({ ...FREE_AXIS, limits: [0, 0] })

/** A distance of zero has no direction to hold, so such a joint is a point. */
function hasNoLength({ limits, limitSpring }: JointValues): boolean {
  return limits?.[1] === 0 && !isElastic(limitSpring)
}

function describeSwing(values: JointValues, index: number): JointAxis {
  const reach = values.swingLimits?.[index]
  return describeAxis({ ...values, limits: reach === undefined ? null : [-reach, reach] })
}

function describeAxes(values: JointValues): JointAxis[] {
  const own = describeAxis(values)
  switch (values.type) {
    case 'fixed':
      return [LOCKED, LOCKED, LOCKED, LOCKED, LOCKED, LOCKED]
    case 'point':
      return [LOCKED, LOCKED, LOCKED, own, own, own]
    case 'hinge':
      return [LOCKED, LOCKED, LOCKED, own, LOCKED, LOCKED]
    case 'slider':
      return [own, LOCKED, LOCKED, LOCKED, LOCKED, LOCKED]
    case 'distance':
      if (hasNoLength(values)) return [LOCKED, LOCKED, LOCKED, FREE, FREE, FREE]
      // A rope's ends may pass through each other.
      return [own.min === 0 && own.max > 0 ? { ...own, min: -NO_LIMIT } : own, FREE, FREE, FREE, FREE, FREE]
    case 'coneTwist':
      return [LOCKED, LOCKED, LOCKED, own, describeSwing(values, 0), describeSwing(values, 1)]
    case 'sixDof':
      return AXIS_NAMES.map((name) => (values.axes[name] ? describeAxis(values.axes[name]) : LOCKED))
  }
}

/** Only a twist can go all the way round, so an axis takes that part from X if it turns further, and past 90°. */
function findTwistAxis(axes: readonly JointAxis[]): number {
  const reaches = axes.slice(FIRST_ROTATION).map(({ min, max }) => Math.max(-min, max, Math.PI / 2))
  return reaches.indexOf(Math.max(...reaches))
}

/** Gives the motors of the twist and the two swings the positions that make up `rotation`. */
function aimMotors(motion: JointMotion, rotation: Quat): JointMotion {
  const target = findTargetCoordinates(motion, rotation)
  const aim = (axis: JointAxis, index: number): JointAxis =>
    axis.motor ? { ...axis, motor: { ...axis.motor, position: target[index] } } : axis
  return { ...motion, axes: motion.axes.map(aim) }
}

/** Every type is a choice of what each of six axes may do. */
export function describeMotion(values: JointValues): JointMotion {
  const axes = describeAxes(values)
  const motion = {
    axes,
    twistAxis: values.type === 'sixDof' ? findTwistAxis(axes) : 0,
    isRadial: values.type === 'distance' && !hasNoLength(values),
    isCone:
      values.swingLimits !== null && Math.max(...values.swingLimits) < MAX_CONE_RATIO * Math.min(...values.swingLimits),
    breakForce: values.breakForce ?? NO_LIMIT,
    breakTorque: values.breakTorque ?? NO_LIMIT,
  }
  return values.motor?.rotation ? aimMotors(motion, values.motor.rotation) : motion
}
