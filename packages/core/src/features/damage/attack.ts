import { hasComponent } from 'bitecs'
import {
  getBodyId,
  getEntityOfBody,
  getParent,
  getWorldTransform,
  math,
  type Physics,
  type Vec3,
} from '../../api/index.js'
import type { HealthHandle } from './health.js'

/** What did the damage: a contact, a `Projectile`, a `Hitbox`, `explode`, or the game itself. */
export type DamageCause = 'blow' | 'projectile' | 'hitbox' | 'explosion' | 'direct'

/** Where and how hard an attack lands on one collider, in world space. Its impulse has been applied already. */
export interface AttackSite {
  cause: DamageCause
  /** The collider that was attacked. */
  collider: number
  /** The other collider, the projectile, the hitbox, or what the game named. */
  source: number | null
  /** The body that the source belongs to, if it is a collider. */
  sourceBody: number | null
  /** The source's layer. A projectile's is `'projectile'`, and an explosion's `'explosion'`. */
  sourceLayer: string | null
  point: Vec3
  /** Unit length, toward the victim. Zero if the damage has no direction. */
  normal: Vec3
  /** N·s. */
  impulse: number
  /** m/s along the normal. For a blast it is its `maxSpeed`, if it has one. */
  approachSpeed: number
  /** Of the attacked body just before the attack, in m/s and rad/s. */
  velocity: Vec3
  angularVelocity: Vec3
  /** Of the source just before the attack, in m/s. */
  sourceVelocity: Vec3
}

/** One blow, shot, swing or blast, with every site where it lands. It hurts each `Health` once. */
export interface Attack {
  sites: AttackSite[]
  /** The damage at a site, for an attack that does not go by `ImpactDamage`. */
  damageOf?: (site: AttackSite) => number
  /** The healths that it has hurt on earlier ticks, and now skips. Planning adds those that it will hurt now. */
  alreadyHurt?: Set<HealthHandle>
}

/** A feature that attacks have an effect on. */
export interface AttackReceiver {
  /** Whether an attack on this collider may have an effect. */
  concerns(collider: number): boolean
  /** Whether attacks land on this sensor as if it were solid. */
  acceptsSensor(sensor: number): boolean
  /** Whether to drop this site, so that no receiver sees it. */
  cancels?(site: AttackSite): boolean
  /** Returns the effects of attacks that happen together, to be run later. It must not change the world itself. */
  plan(attacks: readonly Attack[]): (() => void)[]
}

/** The nearest entity at or above `entity` that is a key of `entries`, or 0. */
export function nearestIn(physics: Physics, entries: ReadonlyMap<number, unknown>, entity: number): number {
  if (entries.size === 0) return 0
  let at: number | null = entity
  while (at !== null && !entries.has(at)) at = getParent(physics, at)
  return at ?? 0
}

/** The entity with the `Rigidbody` that `entity` belongs to, or else `entity`. */
export function bodyOf(physics: Physics, entity: number): number {
  const id = getBodyId(physics, entity)
  return (id === undefined ? undefined : getEntityOfBody(physics, id)) ?? entity
}

/** The velocities of the body that `entity` belongs to. */
export function velocitiesOf(physics: Physics, entity: number): Pick<AttackSite, 'velocity' | 'angularVelocity'> {
  const { Rigidbody } = physics.components
  const body = bodyOf(physics, entity)
  if (!hasComponent(physics.world, body, Rigidbody)) return { velocity: math.vec3(), angularVelocity: math.vec3() }
  const { linearVelocityX, linearVelocityY, linearVelocityZ } = Rigidbody
  const { angularVelocityX, angularVelocityY, angularVelocityZ } = Rigidbody
  const slot = physics.slotOf(body)
  return {
    velocity: math.vec3(linearVelocityX[slot], linearVelocityY[slot], linearVelocityZ[slot]),
    angularVelocity: math.vec3(angularVelocityX[slot], angularVelocityY[slot], angularVelocityZ[slot]),
  }
}

/** A site with no source and no direction, for the caller to fill in. */
export function createSite(physics: Physics, cause: DamageCause, collider: number, point: Vec3): AttackSite {
  return {
    cause,
    collider,
    source: null,
    sourceBody: null,
    sourceLayer: null,
    point,
    normal: math.vec3(),
    impulse: 0,
    approachSpeed: 0,
    ...velocitiesOf(physics, collider),
    sourceVelocity: math.vec3(),
  }
}

export function positionOf(physics: Physics, entity: number): Vec3 {
  return getWorldTransform(physics, entity).position
}
