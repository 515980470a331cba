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

/** What did the damage: a contact, a `Projectile`, a `Hitbox`, `explode`, or the game itself. */
export type DamageCause = 'blow' | 'projectile' | 'hitbox' | 'explosion' | 'direct'

/** An attack as it lands on one collider, in world space. Whatever it pushes has been pushed already. */
export interface Strike {
  cause: DamageCause
  /** The collider that was struck. */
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
  /** Of the struck body before the strike, in m/s and rad/s. */
  velocity: Vec3
  angularVelocity: Vec3
  /** Of the source before the strike, in m/s. */
  sourceVelocity: Vec3
}

/** The strikes of one blow, shot, swing or blast. It hurts each `Health` once. */
export interface Attack {
  strikes: Strike[]
  /** The damage of a strike, for an attack that does not go by `ImpactDamage`. */
  damageOf?: (strike: Strike) => number
  /** What it has hurt on earlier ticks, and so spares. It is added to. */
  spared?: Set<object>
}

/** A layer that attacks have an effect on. */
export interface Target {
  /** Whether an attack on this collider may have any. */
  concerns(collider: number): boolean
  /** Whether this sensor is struck as if it were solid. */
  exposes(sensor: number): boolean
  /** Whether a strike is to have no effect on any layer. */
  excuses?(strike: Strike): boolean
  /** Looks at an attack before any callback has changed the world, and returns what is to be done about it. */
  plan(attack: Attack): (() => void)[]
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
export function velocitiesOf(physics: Physics, entity: number): Pick<Strike, 'velocity' | 'angularVelocity'> {
  const { Rigidbody } = physics.components
  const body = bodyOf(physics, entity)
  if (!hasComponent(physics.world, body, Rigidbody)) return { velocity: math.vec3(), angularVelocity: math.vec3() }
  const { linearVelocityX, linearVelocityY, linearVelocityZ } = Rigidbody
  const { angularVelocityX, angularVelocityY, angularVelocityZ } = Rigidbody
  return {
    velocity: math.vec3(linearVelocityX[body], linearVelocityY[body], linearVelocityZ[body]),
    angularVelocity: math.vec3(angularVelocityX[body], angularVelocityY[body], angularVelocityZ[body]),
  }
}

/** A strike with no source and no direction, for the caller to fill in. */
export function createStrike(physics: Physics, cause: DamageCause, collider: number, point: Vec3): Strike {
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
