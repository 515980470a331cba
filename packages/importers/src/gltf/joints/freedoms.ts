import { check, type JointMotor, type Plain } from '@bitphys/core'
import type { Dialect } from '../extensions.js'
import { AXES } from '../file/matrices.js'
import { FIRST_ANGLE, type Limit, type WrittenDrive, type WrittenJoint } from './written-joint.js'

/** Metres or radians. A limit on several axes that is tighter than this locks each. */
const NO_PLAY = 1e-6

export interface Drive {
  motor: Plain<JointMotor>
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

type Warn = (message: string) => void

export function freedomsOf({ dialect, limits, drives }: WrittenJoint, hardLimits: boolean, warn: Warn): Freedoms {
  const none = (): undefined[] => Array.from({ length: 2 * AXES.length })
  const freedoms: Freedoms = { limits: none(), drives: none(), distance: undefined, cone: undefined }
  for (const { place, axes, min, max, spring: given } of limits) {
    if (min > max) check.refuse(`${place}.min`, `no more than "max", ${max}`, min)
    if (axes.length === 0) warn(`${place} is left out, as it names no axes`)
    const spring = hardLimits ? undefined : given
    const isSlack = spring?.stiffness === 0 && spring.damping === 0
    if (isSlack || (!Number.isFinite(min) && !Number.isFinite(max))) continue
    for (const first of [0, FIRST_ANGLE]) {
      const ofKind = AXES.filter((axis) => axes.includes(first + axis))
      addLimit(freedoms, { min, max, spring }, ofKind, first, place, dialect, warn)
    }
  }
  for (const { place, axis, isAcceleration, ...drive } of drives) {
    const motor = motorOf(drive)
    if (motor && freedoms.drives[axis]) warn(`${place} is left out, as its axis already has a drive`)
    freedoms.drives[axis] ??= motor && { motor, isAcceleration }
  }
  return freedoms
}

/** Nothing, if it has no effect. */
function motorOf(drive: Omit<WrittenDrive, 'place' | 'axis' | 'isAcceleration'>): Plain<JointMotor> | undefined {
  const { position, velocity = 0, damping, maxForce } = drive
  if (maxForce === 0) return undefined
  const motor = { velocity, ...(maxForce !== undefined && { maxForce }) }
  if (drive.isRigid) return motor
  const stiffness = position === undefined ? 0 : drive.stiffness
  if (stiffness === 0 && damping === 0) return undefined
  return { ...(stiffness > 0 && { position }), ...motor, stiffness, damping }
}

/** A limit on several axes is on a distance or on an angle that they span together. */
function addLimit(
  freedoms: Freedoms,
  limit: Limit,
  axes: number[],
  first: number,
  place: string,
  dialect: Dialect,
  warn: Warn,
): void {
  const merge = (old: Limit | undefined, added: Limit): Limit => intersect(old, added, place, warn)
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
    warn(`${place} limits each of its axes to ±"max" by itself, which allows more between them${dropped}`)
    if (Number.isFinite(limit.max)) limitEach({ ...limit, min: -limit.max })
  }
}

/** An axis has one range, so two hard limits become what both allow, and a hard one wins over a soft one. */
function intersect(old: Limit | undefined, added: Limit, place: string, warn: Warn): Limit {
  if (!old) return added
  const min = Math.max(old.min, added.min)
  const max = Math.min(old.max, added.max)
  if (min <= max && !old.spring && !added.spring) return { min, max, spring: undefined }
  const isAddedKept = old.spring !== undefined && !added.spring
  warn(`${place} and an earlier limit share an axis, so only the ${isAddedKept ? 'later' : 'earlier'} is kept`)
  return isAddedKept ? added : old
}
