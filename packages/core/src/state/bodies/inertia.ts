import { createPose, type Pose } from '../../base/math/pose.js'
import { rotate, rotateBack } from '../../base/math/quaternion.js'
import type { Quat, Vec3 } from '../../base/math/types.js'
import { cross, dot, multiply, scale, vec3 } from '../../base/math/vector.js'
import type { Part } from '../../geometry/shapes/geometry.js'
import { combineMass, principalAxes } from '../../geometry/shapes/mass.js'
import type { AxisFlags, BodyValues } from './body-values.js'

/** Kilograms, for a body with nothing solid to weigh. */
const DEFAULT_MASS = 1
/** Such a body turns like a solid ball 1 m across: this many kg·m² for each kilogram. */
const DEFAULT_MOMENT = 0.1

/** How a body resists being moved. */
export interface Inertia {
  readonly mass: number
  /** The centre of mass and the principal axes, in the frame of the body's entity. */
  readonly frame: Pose
  readonly moments: Vec3
  /** Along each world axis; zero where that is locked, and for a body that is not dynamic. */
  readonly inverseMass: Vec3
  readonly inverseMoments: Vec3
  /** 1 for each world axis that it can turn about, else 0. */
  readonly turns: Vec3
}

export const IMMOVABLE: Inertia = {
  mass: 0,
  frame: createPose(),
  moments: vec3(),
  inverseMass: vec3(),
  inverseMoments: vec3(),
  turns: vec3(),
}

function unlocked(locks: AxisFlags, value: number): Vec3 {
  return vec3(locks[0] ? 0 : value, locks[1] ? 0 : value, locks[2] ? 0 : value)
}

/** `solids` are in the frame of the body's entity, whose world scale is `worldScale`. */
export function computeInertia(
  values: BodyValues,
  solids: { part: Part; density: number }[],
  worldScale: Vec3,
): Inertia {
  const natural = solids.length > 0 ? combineMass(solids) : undefined
  const weighed = natural && natural.mass > 0 ? natural : undefined
  const mass = values.mass ?? weighed?.mass ?? DEFAULT_MASS
  const frame = createPose()
  let moments = vec3(mass * DEFAULT_MOMENT, mass * DEFAULT_MOMENT, mass * DEFAULT_MOMENT)
  if (weighed) {
    const axes = principalAxes(weighed.tensor)
    moments = scale(moments, axes.moments, mass / weighed.mass)
    frame.position = weighed.center
    frame.rotation = axes.rotation
  }
  if (values.centerOfMass) frame.position = multiply(vec3(), values.centerOfMass, worldScale)
  if (values.inertia) {
    moments = values.inertia
    frame.rotation = values.inertiaRotation
  }
  if (values.motion !== 'dynamic') return { ...IMMOVABLE, mass, frame, moments }
  return {
    mass,
    frame,
    moments,
    inverseMass: unlocked(values.lockPosition, 1 / mass),
    inverseMoments: vec3(1 / moments[0], 1 / moments[1], 1 / moments[2]),
    turns: unlocked(values.lockRotation, 1),
  }
}

const lever = vec3()
const spin = vec3()

/** The change in angular velocity that an angular impulse makes. `axes` is the rotation of the body's state. */
export function spinFrom(out: Vec3, inertia: Inertia, axes: Quat, angularImpulse: Vec3): Vec3 {
  rotateBack(out, axes, multiply(out, angularImpulse, inertia.turns))
  rotate(out, axes, multiply(out, out, inertia.inverseMoments))
  return multiply(out, out, inertia.turns)
}

/** The speed that a unit impulse along `direction` gives the point at `arm` from the centre of mass, that way. */
export function mobility(inertia: Inertia, axes: Quat, arm: Vec3, direction: Vec3): number {
  spinFrom(spin, inertia, axes, cross(lever, arm, direction))
  const turning = dot(lever, spin)
  return turning + dot(direction, multiply(lever, direction, inertia.inverseMass))
}
