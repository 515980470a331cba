// What each of Unity's joints lets its bodies do, in Unity's terms and signs.
//
// A HingeJoint measures how its own body turns. The CharacterJoint and the ConfigurableJoint are PhysX's joint of six
// axes with their own body first, and so measure how the connected body moves relative to their own.

import { check, type JointLimitSpring, type JointMotor, math, type Plain, type Quat } from '@bitphys/core'
import { DEGREE, product, tidy, turnAbout, underSigns } from '../space.js'
import type { Fields } from '../text/fields.js'

/** Radians: the most that a limit can be from zero, and half the most that a hinge's limits can be apart. */
export const MAX_REACH = 175 * DEGREE
/** Unity writes the largest float for a force that has no limit. */
const UNLIMITED = 1e15
export const LOCKED = 0
export const LIMITED = 1
const SLERP = 1
const FIRST_ROTATION = 3
/** The frames of a joint keep their X and Y axes through the mirror, so within them it is Z that changes sign. */
const JOINT_MIRROR = [1, 1, -1]
const AXIS_SIGNS = [1, 1, -1, -1, -1, 1]

export type Warn = (message: string) => void

export interface Axis {
  limits: [number, number] | null
  limitSpring?: JointLimitSpring
  spring?: JointLimitSpring & { rest: number }
  motor?: Plain<JointMotor>
}

/** X, Y and Z, then the rotations about them. `null` is locked. */
export type Axes = (Axis | null)[]

export function finite(fields: Fields, key: string, fallback = 0): number {
  return check.finite(fields.number(key, fallback), key)
}

export function strength(fields: Fields, key: string): number {
  return check.nonNegative(Math.min(fields.number(key, 0), UNLIMITED), key)
}

/** `undefined` for no limit. */
export function forceLimit(fields: Fields, key: string): number | undefined {
  const force = fields.number(key, UNLIMITED)
  return force >= UNLIMITED ? undefined : check.nonNegative(force, key)
}

export function range(from: number, to: number): [number, number] {
  return tidy([Math.min(from, to), Math.max(from, to)])
}

function noteBounce(limit: Fields, warn: Warn): void {
  const keys = ['bounciness', 'minBounce', 'maxBounce']
  if (keys.some((key) => limit.number(key, 0) > 0)) warn('does not bounce off its limits')
}

/** Without a spring, Unity's limit is hard. */
function limitSpringOf(fields: Fields): Pick<Axis, 'limitSpring'> {
  const stiffness = strength(fields, 'spring')
  return stiffness > 0 ? { limitSpring: { stiffness, damping: strength(fields, 'damper') } } : {}
}

function hingeLimits(limits: Fields, sign: number, warn: Warn): Axis['limits'] {
  noteBounce(limits, warn)
  const angleOf = (key: string): number => sign * check.between(-360, 360)(limits.number(key, 0), key) * DEGREE
  const [min, max] = range(angleOf('min'), angleOf('max'))
  const excess = Math.max(0, max - min - 2 * MAX_REACH) / 2
  if (excess > 1e-6) warn('has its limits brought to 350° apart, which is the most')
  return range(min + excess, max - excess)
}

/** The angle of its own body. A mirror reverses it. */
export function hingeAxis(fields: Fields, warn: Warn): Axis {
  const sign = -1
  const axis: Axis = { limits: fields.flag('m_UseLimits') ? hingeLimits(fields.group('m_Limits'), sign, warn) : null }
  if (fields.flag('m_UseAcceleration')) warn('has its spring and motor as forces, not as accelerations')
  // In Unity the motor overrides the spring.
  if (fields.flag('m_UseMotor')) {
    const motor = fields.group('m_Motor')
    if (motor.flag('freeSpin')) warn('has a motor that also brakes: there is no Free Spin')
    const [velocity] = tidy([sign * finite(motor, 'targetVelocity') * DEGREE])
    axis.motor = { velocity, maxForce: forceLimit(motor, 'force') ?? null }
  } else if (fields.flag('m_UseSpring')) {
    const spring = fields.group('m_Spring')
    const [rest] = tidy([sign * finite(spring, 'targetPosition') * DEGREE])
    axis.spring = { stiffness: strength(spring, 'spring'), damping: strength(spring, 'damper'), rest }
  }
  return axis
}

/** The distance between the anchors, on which the spring acts only outside the range. */
export function springAxis(fields: Fields): Axis {
  const limitSpring = { stiffness: strength(fields, 'm_Spring'), damping: strength(fields, 'm_Damper') }
  if (limitSpring.stiffness === 0 && limitSpring.damping === 0) return { limits: null }
  return { limits: range(strength(fields, 'm_MinDistance'), strength(fields, 'm_MaxDistance')), limitSpring }
}

/** Reads the six axes of a joint. `sign` is 1 if `Joint.a` is to be the body whose motion Unity measures, else −1. */
export class SixAxes {
  constructor(
    private readonly fields: Fields,
    private readonly sign: number,
    private readonly warn: Warn,
  ) {}

  character(): Axes {
    return [
      null,
      null,
      null,
      this.twist('m_LowTwistLimit', 'm_HighTwistLimit', 'm_TwistLimitSpring'),
      this.swing('m_Swing1Limit', 'm_SwingLimitSpring'),
      this.swing('m_Swing2Limit', 'm_SwingLimitSpring'),
    ]
  }

  configurable(): Axes {
    const { fields } = this
    const motions = ['X', 'Y', 'Z', 'AngularX', 'AngularY', 'AngularZ'].map((name) =>
      fields.number(`m_${name}Motion`, 2),
    )
    if (motions.slice(0, FIRST_ROTATION).filter((motion) => motion === LIMITED).length > 1) {
      this.warn('has its linear limit on each axis, where Unity has it on the distance')
    }
    return motions.map((motion, index) => {
      if (motion === LOCKED) return null
      const motor = this.drive(index)
      return { ...(motion === LIMITED ? this.limited(index) : { limits: null }), ...(motor && { motor }) }
    })
  }

  private limited(index: number): Axis {
    if (index === FIRST_ROTATION)
      return this.twist('m_LowAngularXLimit', 'm_HighAngularXLimit', 'm_AngularXLimitSpring')
    if (index > FIRST_ROTATION) return this.swing(`m_Angular${'XYZ'[index % 3]}Limit`, 'm_AngularYZLimitSpring')
    const reach = this.limit('m_LinearLimit')
    return { limits: range(-reach, reach), ...limitSpringOf(this.fields.group('m_LinearLimitSpring')) }
  }

  private limit(key: string): number {
    noteBounce(this.fields.group(key), this.warn)
    return finite(this.fields.group(key), 'limit')
  }

  private angle(key: string): number {
    const angle = this.limit(key) * DEGREE
    if (Math.abs(angle) <= MAX_REACH) return angle
    this.warn('has a limit brought to 175°, which is the most')
    return Math.sign(angle) * MAX_REACH
  }

  private twist(low: string, high: string, spring: string): Axis {
    const sign = this.sign * AXIS_SIGNS[FIRST_ROTATION]
    return {
      limits: range(sign * this.angle(low), sign * this.angle(high)),
      ...limitSpringOf(this.fields.group(spring)),
    }
  }

  private swing(key: string, spring: string): Axis {
    const reach = this.angle(key)
    return { limits: range(-reach, reach), ...limitSpringOf(this.fields.group(spring)) }
  }

  /** The twist and the two swings of the target rotation. */
  private targetAngles(): number[] {
    const given = underSigns(check.rotation(this.fields.rotation('m_TargetRotation'), 'm_TargetRotation'), JOINT_MIRROR)
    const target: Quat = this.sign > 0 ? given : math.conjugate(given, given)
    const half = (part: number, w: number): number => math.atan2(w < 0 ? -part : part, Math.abs(w))
    const twist = 2 * half(target[0], target[3])
    const [, y, z, w] = product(target, turnAbout(0, -twist))
    return [twist, 2 * half(y, w), 2 * half(z, w)]
  }

  private drive(index: number): Plain<JointMotor> | undefined {
    const { fields } = this
    const isRotation = index >= FIRST_ROTATION
    const isSlerp = isRotation && fields.number('m_RotationDriveMode', 0) === SLERP
    const name = isSlerp ? 'Slerp' : ['X', 'Y', 'Z', 'AngularX', 'AngularYZ', 'AngularYZ'][index]
    const drive = fields.group(`m_${name}Drive`)
    const [stiffness, damping] = [strength(drive, 'positionSpring'), strength(drive, 'positionDamper')]
    const maxForce = forceLimit(drive, 'maximumForce')
    // Before Unity 5.2 a drive has a mode, of which 0 is off.
    if (stiffness + damping === 0 || maxForce === 0 || !drive.flag('mode', true)) return undefined
    // PhysX ignores a slerp drive unless the body can turn about all three axes.
    if (isSlerp && ['X', 'Y', 'Z'].some((axis) => fields.number(`m_Angular${axis}Motion`, 2) === LOCKED))
      return undefined
    if (drive.flag('useAcceleration')) this.warn('has its drives as forces, not as accelerations')

    const sign = this.sign * AXIS_SIGNS[index]
    const targetOf = (key: string): number => sign * check.vector(fields.vector(key), key)[index % 3]
    const position = isRotation ? this.targetAngles()[index % 3] : targetOf('m_TargetPosition')
    // PhysX's twist and swing drives, alone among its drives, take the velocity of the first body.
    const velocity = isRotation
      ? (isSlerp ? 1 : -1) * targetOf('m_TargetAngularVelocity')
      : targetOf('m_TargetVelocity')
    // Its slerp drive with a spring works on half angles, which halves both the error and the lever.
    const lever = isSlerp && stiffness > 0 ? 0.5 : 1
    return {
      ...(stiffness > 0 && { position: tidy([position])[0], stiffness: stiffness * lever ** 2 }),
      velocity: tidy([velocity])[0],
      damping: damping * lever ** 2,
      maxForce: maxForce === undefined ? null : maxForce * lever,
    }
  }
}
