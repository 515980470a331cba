import { getComponent, hasComponent } from 'bitecs'
import {
  addImpulse,
  getEffectiveMass,
  getMover,
  getPointVelocity,
  type Hit,
  isPushable,
  type Physics,
  type Vec3,
} from '../../api/index.js'
import type { ProjectileHit } from './projectile.js'
import type { ProjectileRecord } from './table.js'

/** The entity that a hit pushes: the collider, or the character whose hitbox that is. */
function pushedEntityOf(physics: Physics, { entity }: Hit): number {
  return isPushable(physics, entity) ? entity : (getMover(physics, entity) ?? entity)
}

/** The reduced mass of a projectile and what it hits, along `direction`, in kilograms. */
function reducedMass(physics: Physics, record: ProjectileRecord, hit: Hit, direction: Vec3): number {
  return 1 / (1 / record.mass + 1 / getEffectiveMass(physics, pushedEntityOf(physics, hit), hit.point, direction))
}

function velocitiesOf(physics: Physics, body: number): Pick<ProjectileHit, 'bodyVelocity' | 'bodyAngularVelocity'> {
  const { Rigidbody } = physics.components
  const settings = hasComponent(physics.world, body, Rigidbody) ? getComponent(physics.world, body, Rigidbody) : {}
  return {
    bodyVelocity: settings.linearVelocity ?? [0, 0, 0],
    bodyAngularVelocity: settings.angularVelocity ?? [0, 0, 0],
  }
}

/** Pushes what a projectile has hit, as if it had stuck in it, and returns the event. A target counts as solid. */
export function applyHit(
  physics: Physics,
  projectile: number,
  record: ProjectileRecord,
  velocity: Vec3,
  hit: Hit,
  isTarget: boolean,
): ProjectileHit {
  const { entity, body, point, normal } = hit
  const [x, y, z] = getPointVelocity(physics, entity, point)
  const closing: Vec3 = [velocity[0] - x, velocity[1] - y, velocity[2] - z]
  const approachSpeed = Math.max(-(closing[0] * normal[0] + closing[1] * normal[1] + closing[2] * normal[2]), 0)
  const before = velocitiesOf(physics, body)
  const isSolid =
    isTarget || !record.filter.sensors || !getComponent(physics.world, entity, physics.components.Collider).sensor
  const impulse = isSolid ? reducedMass(physics, record, hit, normal) * approachSpeed : 0
  const pushed = pushedEntityOf(physics, hit)
  if (impulse > 0 && isPushable(physics, pushed)) {
    const mass = reducedMass(physics, record, hit, closing)
    addImpulse(physics, pushed, [closing[0] * mass, closing[1] * mass, closing[2] * mass], point)
  }
  // The caster reuses `hit`, and a callback may keep the event.
  const copies = { point: [...point], normal: [...normal], velocity: [...velocity] } satisfies Record<string, Vec3>
  return { projectile, shooter: record.shooter, entity, body, approachSpeed, impulse, ...before, ...copies }
}
