import {
  BOUNCE_FALL_TIME,
  combineFriction,
  combineRestitution,
  MIN_BOUNCE_SPEED,
  SLOWEST_BOUNCE_SPEED,
} from '../../backend/materials.js'
import * as check from '../../base/checks.js'
import type { Vec3Like } from '../../base/math/types.js'
import { dot } from '../../base/math/vector.js'
import { DYNAMIC } from '../../base/roles.js'
import type { Simulation } from '../../tick/simulation.js'
import { findBody } from '../bodies/operations.js'
import { type Physics, simulationOf } from '../physics.js'
import { requireCollider } from '../queries/distance.js'

/** What `getPairMaterial` returns. */
export interface PairMaterial {
  friction: number
  restitution: number
  /** The larger of the two. */
  rollingResistance: number
  /** m/s. A pair that meets more slowly does not bounce. It is lower the less gravity presses the two together. */
  minBounceSpeed: number
}

function gravityScaleOf(simulation: Simulation, collider: number): number {
  const { bodies } = simulation
  const body = findBody(simulation, collider, 'getPairMaterial')
  return bodies.motion[body] === DYNAMIC ? Math.abs(bodies.get(body).values.gravityScale) : 0
}

/**
 * The values that a contact between two colliders has, by their combine rules. They need not touch. Only
 * `minBounceSpeed` depends on the contact's `normal`, which is along gravity by default.
 */
export function getPairMaterial(physics: Physics, a: number, b: number, normal?: Vec3Like): PairMaterial {
  const simulation = simulationOf(physics)
  const { colliders, settings } = simulation
  requireCollider(simulation, a, 'getPairMaterial: a')
  requireCollider(simulation, b, 'getPairMaterial: b')
  const { gravity } = settings.value
  const pull =
    normal === undefined
      ? Math.sqrt(dot(gravity, gravity))
      : Math.abs(dot(gravity, check.direction(normal, 'getPairMaterial: normal')))
  const fallSpeed = pull * Math.max(gravityScaleOf(simulation, a), gravityScaleOf(simulation, b)) * BOUNCE_FALL_TIME
  const first = colliders.get(a)
  const second = colliders.get(b)
  return {
    friction: combineFriction(first.material, second.material),
    restitution: combineRestitution(first.material, second.material),
    rollingResistance: Math.max(first.values.rollingResistance, second.values.rollingResistance),
    minBounceSpeed: Math.min(Math.max(fallSpeed, SLOWEST_BOUNCE_SPEED), MIN_BOUNCE_SPEED),
  }
}
