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
import type { Flight, ProjectileHit } from './projectile.js'

/** What is pushed by a hit. A character takes the blows on its hitboxes. */
function bearerOf(physics: Physics, { entity }: Hit): number {
  return isPushable(physics, entity) ? entity : (getMover(physics, entity) ?? entity)
}

/** The mass that a projectile and what it hits have together along `direction`. */
function sharedMass(physics: Physics, flight: Flight, hit: Hit, direction: Vec3): number {
  return 1 / (1 / flight.mass + 1 / getEffectiveMass(physics, bearerOf(physics, hit), hit.point, direction))
}

function velocitiesOf(physics: Physics, body: number): Pick<ProjectileHit, 'bodyVelocity' | 'bodyAngularVelocity'> {
  const { Rigidbody } = physics.components
  const settings = hasComponent(physics.world, body, Rigidbody) ? getComponent(physics.world, body, Rigidbody) : {}
  return {
    bodyVelocity: settings.linearVelocity ?? [0, 0, 0],
    bodyAngularVelocity: settings.angularVelocity ?? [0, 0, 0],
  }
}

/** Pushes what a projectile has hit, as if it had stuck in it, and describes the strike. A target counts as solid. */
export function strike(
  physics: Physics,
  projectile: number,
  flight: Flight,
  hit: Hit,
  isTarget: boolean,
): ProjectileHit {
  const { entity, body, point, normal } = hit
  const { velocity, shooter } = flight
  const [x, y, z] = getPointVelocity(physics, entity, point)
  const closing: Vec3 = [velocity[0] - x, velocity[1] - y, velocity[2] - z]
  const approachSpeed = Math.max(-(closing[0] * normal[0] + closing[1] * normal[1] + closing[2] * normal[2]), 0)
  const before = velocitiesOf(physics, body)
  const isSolid =
    isTarget || !flight.filter.sensors || !getComponent(physics.world, entity, physics.components.Collider).sensor
  const impulse = isSolid ? sharedMass(physics, flight, hit, normal) * approachSpeed : 0
  const bearer = bearerOf(physics, hit)
  if (impulse > 0 && isPushable(physics, bearer)) {
    const mass = sharedMass(physics, flight, hit, closing)
    addImpulse(physics, bearer, [closing[0] * mass, closing[1] * mass, closing[2] * mass], point)
  }
  const copies = { point: [...point], normal: [...normal], velocity: [...velocity] } satisfies Record<string, Vec3>
  return { projectile, shooter, entity, body, approachSpeed, impulse, ...before, ...copies }
}
