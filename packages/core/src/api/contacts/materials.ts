import {
  BOUNCE_FALL_TIME,
  combineFriction,
  combineRestitution,
  MIN_BOUNCE_SPEED,
  SLOWEST_BOUNCE_SPEED,
} from '../../backend/materials.js'
import * as check from '../../base/checks.js'
import type { Vec3, Vec3Input } from '../../base/math/types.js'
import { dot, length, vec3 } from '../../base/math/vector.js'
import { DYNAMIC } from '../../base/roles.js'
import { findBody } from '../bodies/operations.js'
import { gravityOnBody } from '../fields/queries.js'
import { type Physics, simulationOf } from '../physics.js'
import { requireCollider } from '../queries/distance.js'

const gravity = vec3()

/** What `getPairMaterial` returns. */
export interface PairMaterial {
  friction: number
  restitution: number
  /** The larger of the two. */
  rollingResistance: number
  /** m/s. A pair that meets more slowly does not bounce. It is lower the less gravity presses the two together. */
  minBounceSpeed: number
}

/** m/s² of gravity on a collider's body, along a normal if there is one. */
function pullOn(physics: Physics, collider: number, normal: Vec3 | undefined): number {
  const simulation = simulationOf(physics)
  const { bodies } = simulation
  const body = findBody(simulation, collider, 'getPairMaterial')
  if (bodies.motion[body] !== DYNAMIC) return 0
  gravityOnBody(physics, collider, 'getPairMaterial', gravity)
  return Math.abs((normal ? dot(gravity, normal) : length(gravity)) * bodies.get(body).values.gravityScale)
}

/**
 * The values that a contact between two colliders has, by their combine rules. They need not touch. Only
 * `minBounceSpeed` depends on the contact's `normal`, which is along gravity by default.
 */
export function getPairMaterial(physics: Physics, a: number, b: number, normal?: Vec3Input): PairMaterial {
  const simulation = simulationOf(physics)
  const { colliders } = simulation
  const slotA = requireCollider(simulation, a, 'getPairMaterial: a')
  const slotB = requireCollider(simulation, b, 'getPairMaterial: b')
  const along = normal === undefined ? undefined : check.direction(normal, 'getPairMaterial: normal')
  const fallSpeed = Math.max(pullOn(physics, a, along), pullOn(physics, b, along)) * BOUNCE_FALL_TIME
  const first = colliders.get(slotA)
  const second = colliders.get(slotB)
  return {
    friction: combineFriction(first.material, second.material),
    restitution: combineRestitution(first.material, second.material),
    rollingResistance: Math.max(first.values.rollingResistance, second.values.rollingResistance),
    minBounceSpeed: Math.min(Math.max(fallSpeed, SLOWEST_BOUNCE_SPEED), MIN_BOUNCE_SPEED),
  }
}
