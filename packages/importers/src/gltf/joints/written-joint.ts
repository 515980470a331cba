import { check, type JointLimitSpring } from '@bitphys/core'
import type { Dialect } from '../extensions.js'
import type { Fields } from '../file/fields.js'

/** The index of the rotation about X, among the three offsets and the three angles. */
export const FIRST_ANGLE = 3

export interface Limit {
  /** Either may be infinite. */
  min: number
  max: number
  spring: Required<JointLimitSpring> | undefined
}

export interface WrittenLimit extends Limit {
  place: string
  /** From 0 to 5. */
  axes: number[]
}

export interface WrittenDrive extends Required<JointLimitSpring> {
  place: string
  /** From 0 to 5. */
  axis: number
  position: number | undefined
  velocity: number | undefined
  maxForce?: number
  /** Its stiffness and damping are for each kilogram, or each kg·m², that it moves. */
  isAcceleration: boolean
  /** It keeps its velocity exactly, as far as its force allows. */
  isRigid?: boolean
}

/** An entry of `physicsJoints`, checked. */
export interface WrittenJoint {
  dialect: Dialect
  limits: WrittenLimit[]
  drives: WrittenDrive[]
}

const checkAxis = check.wholeNumber(0, 2)
const checkAxes = check.listOf(checkAxis)
const checkDriveType = check.oneOf(['linear', 'angular'])
const checkDriveMode = check.oneOf(['force', 'acceleration'])

export function readJoint(joint: Fields, dialect: Dialect): WrittenJoint {
  return { dialect, limits: joint.objects('limits').map(readLimit), drives: joint.objects('drives').map(readDrive) }
}

/** OMI says "no limit" with a negative number, and Godot with one too large to be finite. */
function readBound(fields: Fields, key: string): number | undefined {
  const value = fields.values[key] === Number.POSITIVE_INFINITY ? undefined : fields.optional(key, check.finite)
  return value !== undefined && value >= 0 ? value : undefined
}

function readLimit(fields: Fields): WrittenLimit {
  const [linear, angular] = ['linearAxes', 'angularAxes'].map((key) => [...new Set(fields.optional(key, checkAxes))])
  const stiffness = readBound(fields, 'stiffness')
  const damping = fields.optional('damping', check.nonNegative) ?? 0
  return {
    place: fields.place,
    axes: [...linear, ...angular.map((axis) => FIRST_ANGLE + axis)],
    min: fields.optional('min', check.finite) ?? Number.NEGATIVE_INFINITY,
    max: fields.optional('max', check.finite) ?? Number.POSITIVE_INFINITY,
    spring: stiffness === undefined ? undefined : { stiffness, damping },
  }
}

function readDrive(fields: Fields): WrittenDrive {
  const first = fields.required('type', checkDriveType) === 'angular' ? FIRST_ANGLE : 0
  return {
    place: fields.place,
    axis: first + fields.required('axis', checkAxis),
    position: fields.optional('positionTarget', check.finite),
    velocity: fields.optional('velocityTarget', check.finite),
    stiffness: fields.optional('stiffness', check.nonNegative) ?? 0,
    damping: fields.optional('damping', check.nonNegative) ?? 0,
    maxForce: readBound(fields, 'maxForce'),
    isAcceleration: fields.optional('mode', checkDriveMode) === 'acceleration',
  }
}
