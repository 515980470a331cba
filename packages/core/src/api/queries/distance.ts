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

/** Returns the slot of `value`, if that is an entity with a `Collider`. */
export function requireCollider({ entities, colliders, slots }: Simulation, value: unknown, field: string): number {
  const entity = entities.check(value, field)
  if (!colliders.records.get(entity))
    throw new PhysicsError('no-body', `${field} needs a Collider`, { field, entity: slots.idOf(entity) })
  return entity
}

/** A collider's slot, or 0 if it is not simulated. */
function findSimulated(simulation: Simulation, id: number, field: string): number {
  const collider = requireCollider(simulation, id, field)
  simulation.changes.apply()
  return simulation.colliders.body[collider] === 0 ? 0 : collider
}

/** The place on a collider's surface that is nearest to a world `point`, or `null` if it is not simulated. */
export function getClosestPoint(physics: Physics, collider: number, point: Vec3Input): Separation | null {
  const simulation = simulationOf(physics)
  const { colliders, space } = simulation
  probe.setSphere(0, check.vector(point, 'getClosestPoint: point'))
  const slot = findSimulated(simulation, collider, 'getClosestPoint: collider')
  if (slot === 0) return null
  const nearest = createTouch()
  for (const part of colliders.get(slot).bodyParts) {
    space.place(placed, part, colliders.body[slot])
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
  const slot = findSimulated(simulation, collider, 'getSeparation: collider')
  const otherSlot = slot && findSimulated(simulation, other, 'getSeparation: other')
  if (otherSlot === 0) return null
  const nearest = createTouch()
  return simulation.space.nearest(otherSlot, slot, maxDistance, nearest) ? nearest : null
}
