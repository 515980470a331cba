import type { BodyDescription, BodyPart } from '../../backend/engine.js'
import { nearlyEqual, samePose } from '../../base/math/pose.js'
import { length } from '../../base/math/vector.js'
import { isSurface } from '../../geometry/shapes/geometry.js'
import type { BodyRecord } from './body-table.js'
import type { AxisFlags } from './body-values.js'

type Description = BodyRecord['description']

function bitsOf(flags: AxisFlags): number {
  return (flags[0] ? 1 : 0) | (flags[1] ? 2 : 0) | (flags[2] ? 4 : 0)
}

/**
 * What an engine needs to know of a body with these solid parts. One that only stands or is posed needs none,
 * unless it holds a joint.
 */
export function describeBody(
  id: number,
  record: BodyRecord,
  parts: readonly BodyPart[],
  isJoined: boolean,
): Description {
  const { values, inertia } = record
  if (values.motion !== 'dynamic' && parts.length === 0 && !isJoined) return undefined
  return {
    id,
    motion: values.motion,
    parts,
    mass: inertia.mass,
    inertia: inertia.moments,
    linearDamping: values.linearDamping,
    angularDamping: values.angularDamping,
    gravityScale: values.gravityScale,
    maxSpeed: values.maxSpeed,
    maxAngularSpeed: values.maxAngularSpeed,
    lockedAxes: bitsOf(values.lockPosition) | (bitsOf(values.lockRotation) << 3),
    solverIterations: values.solverIterations,
    canSleep: values.canSleep,
    asleep: false,
  }
}

/** The settings that an engine can change in a body that it holds. */
export const TUNING = ['linearDamping', 'angularDamping', 'gravityScale'] as const

const PLAIN_VALUES = [
  'motion',
  'mass',
  'maxSpeed',
  'maxAngularSpeed',
  'lockedAxes',
  'solverIterations',
  'canSleep',
] as const

function samePart(a: BodyPart, b: BodyPart): boolean {
  return a.geometry === b.geometry && a.collider === b.collider && samePose(a, b)
}

/** Whether two descriptions differ in nothing but {@link TUNING}. */
export function sameBuild(a: Description, b: Description): boolean {
  return a && b ? buildAlike(a, b) : a === b
}

function buildAlike(a: BodyDescription, b: BodyDescription): boolean {
  return (
    PLAIN_VALUES.every((key) => a[key] === b[key]) &&
    nearlyEqual(
      a.inertia.map((moment, axis) => (moment === b.inertia[axis] ? 1 : moment / b.inertia[axis])),
      [1, 1, 1],
    ) &&
    a.parts.length === b.parts.length &&
    a.parts.every((part, index) => samePart(part, b.parts[index]))
  )
}

export function sameTuning(a: BodyDescription, b: BodyDescription): boolean {
  return TUNING.every((key) => a[key] === b[key])
}

/** The share of its thinnest part's radius that a body may move in a step: its centre then cannot cross a surface. */
const SAFE_SHARE = 0.5
/** Metres. Engines see a contact coming over more than this, however thin the body. */
const MIN_SAFE_TRAVEL = 0.005
/** Metres. Sinking deeper than this into something shows, however thick the body. */
const MAX_SAFE_TRAVEL = 0.25
/** Metres. A kinematic body never yields, so what counts is the size of the smallest thing that it may hit. */
const MAX_SAFE_KINEMATIC_TRAVEL = 0.025

export function safeTravelOf(parts: readonly BodyPart[], isKinematic: boolean): number {
  let travel = isKinematic ? MAX_SAFE_KINEMATIC_TRAVEL : MAX_SAFE_TRAVEL
  for (let i = 0; i < parts.length; i++) {
    const { geometry } = parts[i]
    if (!isSurface(geometry)) travel = Math.min(travel, geometry.innerRadius * SAFE_SHARE)
  }
  return parts.length === 0 ? Number.POSITIVE_INFINITY : Math.max(travel, MIN_SAFE_TRAVEL)
}

/** How far a part's surface can move for each radian that its body turns. Turning a ball in place moves nothing. */
export function turnReachOf({ geometry, position }: BodyPart): number {
  const rounding = geometry.type === 'sphere' || geometry.type === 'capsule' ? geometry.radius : 0
  return length(position) + geometry.outerRadius - rounding
}

export function greatestTurnReachOf(parts: readonly BodyPart[]): number {
  let reach = 0
  for (let i = 0; i < parts.length; i++) reach = Math.max(reach, turnReachOf(parts[i]))
  return reach
}

/** The least inner radius. */
export function thinnestOf(parts: readonly BodyPart[]): number {
  let least = Number.POSITIVE_INFINITY
  for (let i = 0; i < parts.length; i++) least = Math.min(least, parts[i].geometry.innerRadius)
  return least
}
