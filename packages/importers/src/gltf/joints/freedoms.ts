import { check, type JointLimitSpring, type JointMotor } from '@bitphys/core'
import type { Dialect } from '../extensions.js'
import type { Fields } from '../file/fields.js'
import { AXES } from '../file/matrices.js'

/** The index of the rotation about X, among the three offsets and the three angles. */
export const FIRST_ANGLE = 3

/** Metres or radians. A limit on several axes that is tighter than this locks each. */
const NO_PLAY = 1e-6

export interface Limit {
  /** Either may be infinite. */
  min: number
  max: number
  spring: Required<JointLimitSpring> | undefined
}

export interface Drive {
  motor: JointMotor & Required<JointLimitSpring>
  /** Its stiffness and damping are for each kilogram, or each kg·m², that it moves. */
  isAcceleration: boolean
}

/** What a joint allows: how the connected node may move in the frame of the joint's node. */
export interface Freedoms {
  /** For each of the six axes. */
  limits: (Limit | undefined)[]
  drives: (Drive | undefined)[]
  /** On the distance between the frames. */
  distance: Limit | undefined
  /** On the angle between the frames' axes of this index. */
  cone: { axis: number; limit: Limit } | undefined
}

export interface FreedomOptions {
  dialect: Dialect
  hardLimits: boolean
  warn(message: string): void
}

const checkAxis = check.wholeNumber(0, 2)
const checkAxes = check.listOf(checkAxis)
const checkDriveType = check.oneOf(['linear', 'angular'])
const checkDriveMode = check.oneOf(['force', 'acceleration'])

export function readFreedoms(joint: Fields, options: FreedomOptions): Freedoms {
  const none = (): undefined[] => Array.from({ length: 2 * AXES.length })
  const freedoms: Freedoms = { limits: none(), drives: none(), distance: undefined, cone: undefined }
  for (const fields of joint.objects('limits')) {
    const limit = readLimit(fields, options)
    const [linear, angular] = ['linearAxes', 'angularAxes'].map((key) => [...new Set(fields.optional(key, checkAxes))])
    if (linear.length + angular.length === 0) options.warn(`${fields.place} is left out, as it names no axes`)
    if (!limit) continue
    addLimit(freedoms, limit, linear, 0, fields, options)
    addLimit(freedoms, limit, angular, FIRST_ANGLE, fields, options)
  }
  for (const fields of joint.objects('drives')) {
    const first = fields.required('type', checkDriveType) === 'angular' ? FIRST_ANGLE : 0
    const axis = first + fields.required('axis', checkAxis)
    const drive = readDrive(fields)
    if (drive && freedoms.drives[axis]) options.warn(`${fields.place} is left out, as its axis already has a drive`)
    freedoms.drives[axis] ??= drive
  }
  return freedoms
}

/** OMI says "no limit" with a negative number. */
function readUnlessNegative(fields: Fields, key: string): number | undefined {
  const value = fields.optional(key, check.finite)
  return value !== undefined && value >= 0 ? value : undefined
}

/** Nothing, if it has no effect. */
function readLimit(fields: Fields, { hardLimits }: FreedomOptions): Limit | undefined {
  const min = fields.optional('min', check.finite) ?? Number.NEGATIVE_INFINITY
  const max = fields.optional('max', check.finite) ?? Number.POSITIVE_INFINITY
  if (min > max) check.refuse(fields.placeOf('min'), `no more than "max", ${max}`, min)
  if (!Number.isFinite(min) && !Number.isFinite(max)) return undefined
  const stiffness = hardLimits ? undefined : readUnlessNegative(fields, 'stiffness')
  if (stiffness === undefined) return { min, max, spring: undefined }
  const damping = fields.optional('damping', check.nonNegative) ?? 0
  return stiffness > 0 || damping > 0 ? { min, max, spring: { stiffness, damping } } : undefined
}

/** Nothing, if it has no effect. */
function readDrive(fields: Fields): Drive | undefined {
  const position = fields.optional('positionTarget', check.finite)
  const stiffness = position === undefined ? 0 : (fields.optional('stiffness', check.nonNegative) ?? 0)
  const damping = fields.optional('damping', check.nonNegative) ?? 0
  const maxForce = readUnlessNegative(fields, 'maxForce')
  if ((stiffness === 0 && damping === 0) || maxForce === 0) return undefined
  const motor = {
    ...(stiffness > 0 && { position }),
    velocity: fields.optional('velocityTarget', check.finite) ?? 0,
    stiffness,
    damping,
    ...(maxForce !== undefined && { maxForce }),
  }
  return { motor, isAcceleration: fields.optional('mode', checkDriveMode) === 'acceleration' }
}

/** A limit on several axes is on a distance or on an angle that they span together. */
function addLimit(
  freedoms: Freedoms,
  limit: Limit,
  axes: number[],
  first: number,
  fields: Fields,
  { dialect, warn }: FreedomOptions,
): void {
  const merge = (old: Limit | undefined, added: Limit): Limit => intersect(old, added, fields, warn)
  const limitEach = (each: Limit): void => {
    for (const axis of axes) freedoms.limits[first + axis] = merge(freedoms.limits[first + axis], each)
  }
  // OMI has no rule for how axes combine, and a range that starts below zero can only be meant for each.
  const isForEach = dialect.name === 'OMI' && limit.min < 0 && Number.isFinite(limit.min)
  if (axes.length < 2 || isForEach) limitEach(limit)
  else if (limit.max < NO_PLAY) limitEach({ ...limit, min: 0, max: 0 })
  else if (first === 0 && axes.length === 3) freedoms.distance = merge(freedoms.distance, limit)
  else if (first === FIRST_ANGLE && axes.length === 2 && limit.min <= 0 && !freedoms.cone) {
    // The three indices add up to 3.
    if (limit.max < Math.PI) freedoms.cone = { axis: 3 - axes[0] - axes[1], limit }
  } else {
    const dropped = limit.min > 0 ? ', and its "min" is left out' : ''
    warn(`${fields.place} limits each of its axes to ±"max" by itself, which allows more between them${dropped}`)
    if (Number.isFinite(limit.max)) limitEach({ ...limit, min: -limit.max })
  }
}

/** An axis has one range, so two hard limits become what both allow, and a hard one wins over a soft one. */
function intersect(old: Limit | undefined, added: Limit, fields: Fields, warn: (message: string) => void): Limit {
  if (!old) return added
  const min = Math.max(old.min, added.min)
  const max = Math.min(old.max, added.max)
  if (min <= max && !old.spring && !added.spring) return { min, max, spring: undefined }
  const isAddedKept = old.spring !== undefined && !added.spring
  warn(`${fields.place} and an earlier limit share an axis, so only the ${isAddedKept ? 'later' : 'earlier'} is kept`)
  return isAddedKept ? added : old
}
