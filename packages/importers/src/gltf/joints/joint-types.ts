import type { JointAxisName, Quat, SceneJoint, SceneJointAxis, SceneNumber } from '@bitphys/core'
import { AXES } from '../file/matrices.js'
import { rounded } from '../level.js'
import type { Freedoms } from './freedoms.js'
import { FIRST_ANGLE, type Limit } from './written-joint.js'

/** A joint without its bodies and frames. */
export interface JointPlan {
  settings: SceneJoint
  /** The axis of the glTF's frames that becomes the joint's X axis. */
  mainAxis: number
}

/** For each axis, the turn that takes X to it, and Y and Z to the two that follow it. */
export const TURNS_TO_AXIS: readonly Quat[] = [
  [0, 0, 0, 1],
  [0.5, 0.5, 0.5, 0.5],
  [-0.5, -0.5, -0.5, 0.5],
]

const AXIS_NAMES: readonly JointAxisName[] = ['x', 'y', 'z', 'rotationX', 'rotationY', 'rotationZ']
const ALL_SIX = [...AXIS_NAMES.keys()]

/** Radians: how far a limited angle can reach either way from the middle of its range. */
const MOST_REACH = (175 * Math.PI) / 180
/** Radians: what rounding to single precision may take from a full turn. */
const ROUNDING = 1e-5

type Warn = (message: string) => void

function isLocked(limit: Limit | undefined): boolean {
  return limit !== undefined && limit.min === 0 && limit.max === 0 && !limit.spring
}

/**
 * The joints that together allow just these freedoms: one, of the most particular type, or more where a distance or a
 * cone goes with what its type does not take. A slider turns round in a mirror image, so it is used only outside one.
 */
export function planJoints(freedoms: Freedoms, isMirrored: boolean, warn: Warn): JointPlan[] {
  const { distance, cone, drives } = freedoms
  const limits = [...freedoms.limits]
  const plans: JointPlan[] = []
  if (distance) {
    const settings = describeLimit({ ...distance, min: Math.max(0, distance.min) })
    plans.push({ settings: { type: 'distance', ...settings }, mainAxis: 0 })
  }
  if (cone) {
    const plan = planCone(cone.axis, cone.limit, limits, warn)
    if (plan) plans.push(plan)
  }
  const isUnconstrained = ALL_SIX.every((axis) => !limits[axis] && !drives[axis])
  if (plans.length === 0 || !isUnconstrained) plans.push(planAxes({ ...freedoms, limits }, isMirrored, warn))
  return plans
}

/** Takes from `limits` what the cone joint holds, or else adds to them the two swings that stand in for the cone. */
function planCone(mainAxis: number, cone: Limit, limits: Freedoms['limits'], warn: Warn): JointPlan | undefined {
  const swings = AXES.filter((axis) => axis !== mainAxis).map((axis) => FIRST_ANGLE + axis)
  if (!AXES.every((axis) => isLocked(limits[axis]))) {
    warn('its cone becomes a limit on each of two angles, which allows more between them')
    for (const axis of swings) limits[axis] ??= { ...cone, min: -cone.max }
    return undefined
  }
  const { max } = fitAngles({ ...cone, min: -cone.max }, false, warn) ?? { max: MOST_REACH }
  const settings: SceneJoint = { type: 'coneTwist', swingLimits: [max, max] }
  limits.fill(undefined, 0, FIRST_ANGLE)
  if (cone.spring) settings.limitSpring = cone.spring
  // The twist shares the cone's spring, so one with another is left to a second joint.
  const twist = limits[FIRST_ANGLE + mainAxis]
  if (twist && JSON.stringify(twist.spring) === JSON.stringify(cone.spring)) {
    Object.assign(settings, describeLimit(fitAngles(twist, true, warn)))
    limits[FIRST_ANGLE + mainAxis] = undefined
  }
  return { settings, mainAxis }
}

function planAxes({ limits, drives }: Freedoms, isMirrored: boolean, warn: Warn): JointPlan {
  const describe = (axis: number, isHinge = false): SceneJointAxis => ({
    ...describeLimit(axis < FIRST_ANGLE ? limits[axis] : fitAngles(limits[axis], isHinge, warn)),
    ...(drives[axis] && { motor: drives[axis].motor }),
  })
  const moving = ALL_SIX.filter((axis) => !isLocked(limits[axis]))
  const [first] = moving
  if (moving.length === 0) return { settings: { type: 'fixed' }, mainAxis: 0 }
  if (moving.length === 1 && first >= FIRST_ANGLE) {
    return { settings: { type: 'hinge', ...describe(first, true) }, mainAxis: first - FIRST_ANGLE }
  }
  if (moving.length === 1 && !isMirrored) return { settings: { type: 'slider', ...describe(first) }, mainAxis: first }
  if (moving.length === 3 && moving.every((axis) => axis >= FIRST_ANGLE && !limits[axis] && !drives[axis])) {
    return { settings: { type: 'point' }, mainAxis: 0 }
  }
  const axes = Object.fromEntries(moving.map((axis) => [AXIS_NAMES[axis], describe(axis)]))
  return { settings: { type: 'sixDof', axes }, mainAxis: 0 }
}

/** The range as a joint can keep it. That of a hinge may lie off centre. */
function fitAngles(limit: Limit | undefined, isHinge: boolean, warn: Warn): Limit | undefined {
  if (!limit) return undefined
  // An angle is measured within half a turn either way, so that is where an open range ends.
  const low = Number.isFinite(limit.min) ? limit.min : Math.min(-Math.PI, limit.max)
  const high = Number.isFinite(limit.max) ? limit.max : Math.max(Math.PI, limit.min)
  if (high - low >= 2 * Math.PI - ROUNDING) {
    if (high - low > 2 * Math.PI + ROUNDING) warn('a limit that spans more than a full turn is left out')
    return undefined
  }
  const middle = isHinge ? Math.max(-Math.PI, Math.min(Math.PI, (low + high) / 2)) : 0
  const [min, max] = [low, high].map((end) => Math.max(middle - MOST_REACH, Math.min(middle + MOST_REACH, end)))
  if (min !== low || max !== high) {
    warn(`its limit of ${rounded(low)} to ${rounded(high)} rad becomes ${rounded(min)} to ${rounded(max)} rad`)
  }
  return { ...limit, min, max }
}

function describeLimit(limit: Limit | undefined): SceneJointAxis {
  if (!limit) return {}
  const min: SceneNumber = Number.isFinite(limit.min) ? limit.min : '-Infinity'
  const max: SceneNumber = Number.isFinite(limit.max) ? limit.max : 'Infinity'
  return { limits: [min, max], ...(limit.spring && { limitSpring: limit.spring }) }
}
