import * as check from '../../base/checks.js'
import { PhysicsError } from '../../base/errors.js'
import { createPose, type Pose } from '../../base/math/pose.js'
import type { Vec3 } from '../../base/math/types.js'
import type { JointAxisName, JointType } from '../../state/joints/settings.js'
import {
  AXIS_NAMES,
  type AxisValues,
  IDLE_MOTOR,
  type JointValues,
  type LimitSpringValues,
  type MotorValues,
  OWN_SETTINGS,
  type Range,
  type SpringValues,
} from '../../state/joints/values.js'

/** Where a joint is, in world space. */
export interface Placement {
  anchor: Vec3
  anchorB: Vec3
  axis: Vec3
  normal: Vec3
}

type GivenAxes = Partial<Record<JointAxisName, Partial<AxisValues> | null>>

export type GivenJoint = Partial<Omit<JointValues, 'axes'> & Placement & { axes: GivenAxes }>

/** Radians: 175°, and a little for rounding. Nearer to half a turn, an angle past a limit looks like one inside the other. */
const MAX_REACH = (175.001 * Math.PI) / 180

const PLACEMENT = ['anchor', 'anchorB', 'axis', 'normal'] as const
const TYPED_SETTINGS = [...new Set(Object.values(OWN_SETTINGS).flat())]

function pairOf(item: check.Check<number>, wanted: string): check.Check<Range> {
  return (value, field) =>
    check.isList(value) && value.length === 2
      ? [item(value[0], `${field}[0]`), item(value[1], `${field}[1]`)]
      : check.refuse(field, wanted, value)
}

const checkEnds = pairOf(check.finite, 'two numbers [min, max], or null for none')

const checkLimits: check.Check<Range> = (value, field) => {
  const limits = checkEnds(value, field)
  return limits[0] <= limits[1] ? limits : check.refuse(field, '[min, max] with min no more than max', value)
}

function withDefaults<T extends object>(checks: check.Checks<T>, defaults: T): check.Check<T> {
  const checkGiven = check.settings(checks)
  return (value, field) => ({ ...defaults, ...checkGiven(value, field) })
}

/** `null` and `Infinity` both stand for no limit. The first is stored, since JSON has no other. */
function orUnlimited(checkLimit: check.Check<number>): check.Check<number | null> {
  return (value, field) => (value === null || value === Number.POSITIVE_INFINITY ? null : checkLimit(value, field))
}

const ELASTICITY = { stiffness: check.nonNegative, damping: check.nonNegative }
const SLACK = { stiffness: 0, damping: 0 }

type AxisMotorValues = Omit<MotorValues, 'rotation'>

const MOTOR_CHECKS: check.Checks<AxisMotorValues> = {
  ...ELASTICITY,
  velocity: check.finite,
  position: check.orNull(check.finite),
  maxForce: orUnlimited(check.nonNegative),
  maxSpeed: orUnlimited(check.nonNegative),
}

const AXIS_CHECKS: check.Checks<AxisValues> = {
  limits: check.orNull(checkLimits),
  limitSpring: check.orNull(withDefaults<LimitSpringValues>(ELASTICITY, SLACK)),
  spring: check.orNull(withDefaults<SpringValues>({ ...ELASTICITY, rest: check.finite }, SLACK)),
  motor: check.orNull(withDefaults<AxisMotorValues>(MOTOR_CHECKS, IDLE_MOTOR)),
  friction: check.nonNegative,
}

const checkAxis = check.orNull(check.settings(AXIS_CHECKS))
const checkFrame = withDefaults<Pose>({ position: check.vector, rotation: check.rotation }, createPose())

/** Checks each setting by itself. `checkBody` checks the entity of a body. */
export function checkJointWith(checkBody: check.Check<number>): check.Check<GivenJoint> {
  const checkGiven = check.settings<GivenJoint>({
    ...AXIS_CHECKS,
    motor: check.orNull(withDefaults<MotorValues>({ ...MOTOR_CHECKS, rotation: check.rotation }, IDLE_MOTOR)),
    type: check.oneOf(['fixed', 'point', 'hinge', 'slider', 'distance', 'coneTwist', 'sixDof']),
    a: checkBody,
    b: check.orNull(checkBody),
    anchor: check.vector,
    anchorB: check.vector,
    axis: check.direction,
    normal: check.direction,
    frameA: checkFrame,
    frameB: checkFrame,
    swingLimits: check.orNull(pairOf(check.between(0, MAX_REACH), 'two angles [y, z], or null for none')),
    axes: check.settings<GivenAxes>({
      x: checkAxis,
      y: checkAxis,
      z: checkAxis,
      rotationX: checkAxis,
      rotationY: checkAxis,
      rotationZ: checkAxis,
    }),
    breakForce: orUnlimited(check.positive),
    breakTorque: orUnlimited(check.positive),
    collideConnected: check.boolean,
    enabled: check.boolean,
  })
  return (value, field) => {
    const given = checkGiven(value, field)
    checkTogether(given)
    return given
  }
}

export function isPlaced(given: GivenJoint): boolean {
  return PLACEMENT.some((key) => given[key] !== undefined)
}

function checkTogether(given: GivenJoint): void {
  if (given.frameA || given.frameB) {
    const key = PLACEMENT.find((name) => given[name])
    if (key) check.refuse(`Joint.${key}`, 'left out when frameA or frameB is given', given[key])
  }
  if (given.a !== undefined && given.a === given.b) refuseSameBody(given.a)
}

export function refuseSameBody(entity: number): never {
  return check.refuse('Joint.b', 'another body than Joint.a, or null for the world', entity)
}

/** Refuses a setting that the joint's type has no use for. */
export function checkSettingsOfType(given: GivenJoint, { type }: JointValues): void {
  const own: readonly string[] = OWN_SETTINGS[type]
  const isStray = (key: keyof GivenJoint): boolean => given[key] !== undefined && !own.includes(key)
  const key = TYPED_SETTINGS.find(isStray) ?? (type !== 'distance' && given.anchorB ? 'anchorB' : undefined)
  if (key === undefined) return
  const message = `A ${type} joint has no setting '${key}'${own.length > 0 ? `; its own are ${own.join(', ')}` : ''}`
  throw new PhysicsError('unknown-setting', message, { field: `Joint.${key}`, value: given[key] })
}

/** Refuses a target that is of another type of joint. */
export function checkMotorOfType(motor: MotorValues, type: JointType): void {
  const foreign = type === 'coneTwist' ? (['velocity', 'position', 'maxSpeed'] as const) : (['rotation'] as const)
  const key = foreign.find((name) => motor[name] !== IDLE_MOTOR[name])
  if (key === undefined) return
  const hint = type === 'coneTwist' ? 'its target is a rotation' : 'its target is a position or a velocity'
  const message = `The motor of a ${type} joint has no setting '${key}'; ${hint}`
  throw new PhysicsError('unknown-setting', message, { field: `Joint.motor.${key}`, value: motor[key] })
}

/** Refuses ranges that the joint could not keep. */
export function checkRanges({ type, limits, spring, axes }: JointValues): void {
  if (limits && (type === 'hinge' || type === 'coneTwist')) {
    const [min, max] = limits
    if (max - min > 2 * MAX_REACH || Math.max(-min, max) > 2 * Math.PI) {
      check.refuse('Joint.limits', 'radians within ±2π and at most 350° apart, or null for none', limits)
    }
  }
  if (type === 'distance' && limits && limits[0] < 0) check.refuse('Joint.limits', 'lengths, zero or more', limits)
  if (type === 'distance' && spring) check.nonNegative(spring.rest, 'Joint.spring.rest')
  for (const name of AXIS_NAMES) {
    const range = name.startsWith('rotation') ? axes[name]?.limits : undefined
    if (range && Math.max(-range[0], range[1]) > MAX_REACH) {
      check.refuse(`Joint.axes.${name}.limits`, 'radians within ±175°, or null for none', range)
    }
  }
}
