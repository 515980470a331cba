// A body's motion as whole numbers: its entity's world pose as seen from the first origin, and then its two velocities.

import { keepExactPosition } from '../api/origin/exact-position.js'
import { originOf } from '../api/origin/origin.js'
import { STATE_LINEAR, STATE_STRIDE } from '../backend/engine.js'
import { createScaledPose, POSE_STRIDE } from '../base/math/pose.js'
import { normalizeQuat, readQuat } from '../base/math/quaternion.js'
import type { Vec3 } from '../base/math/types.js'
import { readVector, scale, subtract, vec3 } from '../base/math/vector.js'
import { JUMP, KINEMATIC, POSITION, ROTATION, STATIC } from '../base/roles.js'
import { ANGULAR, LINEAR } from '../state/bodies/velocities.js'
import type { Simulation } from '../tick/simulation.js'

/**
 * Each part's place, and its unit for a precision of 1. Rounding then moves a point that is a metre from the entity
 * by about the precision at most, within a tenth of a second.
 */
export const MOTION_PARTS = [
  { start: 0, end: 3, unit: 1 },
  { start: 3, end: 7, unit: 0.25 },
  { start: 7, end: 10, unit: 10 },
  { start: 10, end: 13, unit: 10 },
] as const

const PLACE = 0
const TURN = 1
const SPEED = 2
const SPIN = 3

export const NO_MOTION: readonly number[] = [0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0]

/** The most units that a number has. At the coarsest precision that is still a number that core takes. */
const MAX_UNITS = 2 ** 50
/** The most by which rounding leaves the length of a rotation off 1, in its units, besides single precision. */
const ROTATION_SLACK = 2
const SINGLE_ROUNDING = 1e-5

const pose = createScaledPose()

/** Whether an entity is a simulated body that is not static. A mover has none, since it must be placed exactly. */
export function hasMotion({ bodies }: Simulation, slot: number): boolean {
  const body = bodies.ofEntity[slot]
  return bodies.simulated[body] === 1 && bodies.motion[body] !== STATIC && !bodies.mover[slot]
}

export function isAsleep({ bodies, kinematics }: Simulation, slot: number): boolean {
  const body = bodies.ofEntity[slot]
  return bodies.motion[body] === KINEMATIC ? !kinematics.awake.has(body) : bodies.asleep[body] === 1
}

export function measureMotion(simulation: Simulation, slot: number, precision: number): number[] {
  const { bodies, transforms } = simulation
  const origin = originOf(simulation)
  const state = bodies.ofEntity[slot] * STATE_STRIDE
  const motion = [...NO_MOTION]
  for (let at = 0; at < STATE_LINEAR; at++) motion[at] = transforms.world[slot * POSE_STRIDE + at]
  for (let axis = 0; axis < 3; axis++) motion[axis] += origin[axis]
  for (let at = STATE_LINEAR; at < STATE_STRIDE; at++) motion[at] = bodies.states[state + at]
  for (const { start, end, unit } of MOTION_PARTS) {
    for (let at = start; at < end; at++) {
      // Adding zero turns −0 into 0.
      motion[at] = Math.min(Math.max(Math.round(motion[at] / (unit * precision)), -MAX_UNITS), MAX_UNITS) + 0
    }
  }
  return motion
}

/** What is wrong with a motion that has been received, if anything. */
export function findMotionFault(motion: readonly number[], precision: number): string | undefined {
  if (motion.some((units) => Math.abs(units) > MAX_UNITS)) return 'a position or a velocity is out of range'
  const { start, end, unit } = MOTION_PARTS[TURN]
  let squares = 0
  for (let at = start; at < end; at++) squares += motion[at] * motion[at]
  const length = Math.sqrt(squares) * unit * precision
  const isUnit = Math.abs(length - 1) <= ROTATION_SLACK * unit * precision + SINGLE_ROUNDING
  return isUnit ? undefined : `a rotation has the length ${length}`
}

/** Two values on either side of a rounding differ by one unit, however near they are. */
function isNear(a: readonly number[], b: readonly number[], part: number, sign = 1): boolean {
  const { start, end } = MOTION_PARTS[part]
  for (let at = start; at < end; at++) if (Math.abs(a[at] - sign * b[at]) > 1) return false
  return true
}

function readPart(motion: readonly number[], part: number, precision: number): Vec3 {
  const { start, unit } = MOTION_PARTS[part]
  const vector = readVector(vec3(), motion, start)
  return scale(vector, vector, unit * precision)
}

export function readVelocities(motion: readonly number[], precision: number) {
  return { linearVelocity: readPart(motion, SPEED, precision), angularVelocity: readPart(motion, SPIN, precision) }
}

/**
 * Gives an entity the parts of a motion that it does not have already, and returns whether there are any. A kinematic body
 * gets only the pose, since a velocity that is written to it would drive it.
 */
export function applyMotion(
  simulation: Simulation,
  slot: number,
  motion: readonly number[],
  precision: number,
): boolean {
  const { bodies, transforms, velocities } = simulation
  const own = measureMotion(simulation, slot, precision)
  const isTurned = !isNear(own, motion, TURN) && !isNear(own, motion, TURN, -1)
  const parts = (isNear(own, motion, PLACE) ? 0 : POSITION) | (isTurned ? ROTATION : 0)
  const isKinematic = bodies.motion[bodies.ofEntity[slot]] === KINEMATIC
  if (parts !== 0) {
    transforms.readWorld(slot, pose)
    if (parts & POSITION) subtract(pose.position, readPart(motion, PLACE, precision), originOf(simulation))
    if (parts & ROTATION) normalizeQuat(pose.rotation, readQuat(pose.rotation, motion, MOTION_PARTS[TURN].start))
    transforms.setWorld(slot, pose, parts | (isKinematic ? JUMP : 0))
    const isCoarse = pose.position.some((part) => Math.abs(Math.fround(part) - part) > precision / 2)
    if (isCoarse) keepExactPosition(simulation, slot, pose.position)
  }
  const hasSpeed = isNear(own, motion, SPEED)
  const hasSpin = isNear(own, motion, SPIN)
  if (!hasSpeed && !isKinematic) velocities.set(slot, LINEAR, readPart(motion, SPEED, precision))
  if (!hasSpin && !isKinematic) velocities.set(slot, ANGULAR, readPart(motion, SPIN, precision))
  return parts !== 0 || !hasSpeed || !hasSpin
}
