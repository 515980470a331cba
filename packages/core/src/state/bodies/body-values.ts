import type { Motion } from '../../backend/engine.js'
import { quat } from '../../base/math/quaternion.js'
import type { Quat, Vec3 } from '../../base/math/types.js'

/** One flag for each of the world's axes: X, Y, Z. */
export type AxisFlags = readonly [x: boolean, y: boolean, z: boolean]

/** A `Rigidbody`'s settings, checked and complete. */
export interface BodyValues {
  motion: Motion
  mass: number | null
  centerOfMass: Vec3 | null
  inertia: Vec3 | null
  inertiaRotation: Quat
  linearDamping: number
  angularDamping: number
  gravityScale: number
  canSleep: boolean
  ccd: boolean
  maxSpeed: number
  maxAngularSpeed: number
  solverIterations: number
  kinematicContacts: boolean
  lockPosition: AxisFlags
  lockRotation: AxisFlags
}

export const DEFAULT_BODY: BodyValues = {
  motion: 'dynamic',
  mass: null,
  centerOfMass: null,
  inertia: null,
  inertiaRotation: quat(),
  linearDamping: 0,
  angularDamping: 0.05,
  gravityScale: 1,
  canSleep: true,
  ccd: true,
  maxSpeed: 500,
  maxAngularSpeed: 500,
  solverIterations: 0,
  kinematicContacts: false,
  lockPosition: [false, false, false],
  lockRotation: [false, false, false],
}

/** What a collider with no `Rigidbody` on or above it counts as. */
export const STATIC_BODY: BodyValues = { ...DEFAULT_BODY, motion: 'static' }
