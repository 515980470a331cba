import * as check from '../../base/checks.js'
import { PhysicsError } from '../../base/errors.js'
import type { Vec3, Vec3Input } from '../../base/math/types.js'
import { length, subtract, vec3 } from '../../base/math/vector.js'
import { closestPoints } from '../../geometry/distance/closest.js'
import { Placed } from '../../geometry/placed.js'
import { copyTouch, createTouch } from '../../geometry/touch.js'
import type { Simulation } from '../../tick/simulation.js'
import { type Physics, simulationOf } from '../physics.js'

/** How far something is from a collider, in world space. */
export interface Separation {
  /** Metres; negative where they overlap. */
  distance: number
  /** On the collider. */
  point: Vec3
  /** Unit length, out of the collider. */
  normal: Vec3
}

const probe = new Placed()
const placed = new Placed()
const touch = createTouch()
const between = vec3()

/** Returns `value` if it is an entity with a `Collider`. */
export function requireCollider({ entities, colliders }: Simulation, value: unknown, field: string): number {
  const entity = entities.check(value, field)
  if (!colliders.records.get(entity)) throw new PhysicsError('no-body', `${field} needs a Collider`, { field, entity })
  return entity
}

function isSimulated(simulation: Simulation, collider: number, field: string): boolean {
  requireCollider(simulation, collider, field)
  simulation.changes.apply()
  return simulation.colliders.body[collider] !== 0
}

/** The place on a collider's surface that is nearest to a world `point`, or `null` if it is not simulated. */
export function getClosestPoint(physics: Physics, collider: number, point: Vec3Input): Separation | null {
  const simulation = simulationOf(physics)
  const { colliders, space } = simulation
  probe.setSphere(0, check.vector(point, 'getClosestPoint: point'))
  if (!isSimulated(simulation, collider, 'getClosestPoint: collider')) return null
  const nearest = createTouch()
  for (const part of colliders.get(collider).bodyParts) {
    space.place(placed, part, colliders.body[collider])
    const reach = length(subtract(between, probe.position, placed.position)) + part.geometry.outerRadius
    const isFound = closestPoints(probe, placed, Math.min(reach, Math.max(nearest.distance, 0)), touch)
    if (isFound && touch.distance < nearest.distance) copyTouch(nearest, touch)
  }
  return Number.isFinite(nearest.distance) ? nearest : null
}

/**
 * Where `collider` is nearest to `other`, or deepest in it, whatever their filters say. It is `null` if they are more
 * than `maxDistance` metres apart, or if either is not simulated.
 */
export function getSeparation(physics: Physics, collider: number, other: number, maxDistance = 0): Separation | null {
  const simulation = simulationOf(physics)
  check.nonNegative(maxDistance, 'getSeparation: maxDistance')
  if (!isSimulated(simulation, collider, 'getSeparation: collider')) return null
  if (!isSimulated(simulation, other, 'getSeparation: other')) return null
  const nearest = createTouch()
  return simulation.space.nearest(other, collider, maxDistance, nearest) ? nearest : null
}
