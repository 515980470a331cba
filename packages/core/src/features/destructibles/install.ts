import { entityExists } from 'bitecs'
import { check, isInPrefab, math, type Physics, PhysicsError, type Vec3, type Vec3Like } from '../../api/index.js'
import { createStrike, installDamageLayer } from '../damage/extension.js'
import type { DebrisComponent } from './debris.js'
import type { DestructibleComponent, ShatterEvent } from './destructible.js'
import { centerOf, readPieces } from './pieces.js'
import { Wholes } from './wholes.js'

/** What `installDestructibles` gives. */
export interface Destructibles {
  /** On a collider, solid or a sensor, whose children are its pieces: dynamic bodies with disabled colliders. */
  readonly Destructible: DestructibleComponent
  /** Each piece gets it at the break. Take it off a piece to keep that for good. */
  readonly Debris: DebrisComponent
  /** Told once of each break, when the pieces have left the whole. Returns the function that removes it. */
  onShatter(callback: (event: ShatterEvent) => void): () => void
  /** The most entities with `Debris` in the world: beyond it the oldest are removed. Default `Infinity`. */
  setDebrisBudget(count: number): void
}

/** Where and how hard `shatter` strikes. */
export interface ShatterOptions {
  /** In world space. Default: the centre of mass of the pieces. */
  point?: Vec3Like
  /** N·s for all the pieces together: a vector for a blow at `point`, or a number to throw them outward from it. */
  impulse?: Vec3Like | number
}

const installed = /* @__PURE__ */ new WeakMap<Physics, { api: Destructibles; wholes: Wholes }>()

/** Switches destructibles on, and impact damage with them. Calling it again returns the same. */
export function installDestructibles(physics: Physics): Destructibles {
  const known = installed.get(physics)
  if (known) return known.api
  const damage = installDamageLayer(physics)
  const wholes = new Wholes(physics)
  damage.attacks.addTarget(wholes)
  damage.api.onDeath(wholes.shatterByDeath)
  // A swing that has struck the whole has struck its pieces.
  wholes.onShatter.add(({ source, pieces }) => damage.hitboxes.spare(source ?? 0, pieces))
  const api: Destructibles = {
    Destructible: wholes.Destructible,
    Debris: wholes.debris.Debris,
    onShatter: wholes.onShatter.add,
    setDebrisBudget(count) {
      if (count !== Number.POSITIVE_INFINITY) check.wholeNumber(0, Number.MAX_SAFE_INTEGER)(count, 'setDebrisBudget')
      wholes.debris.budget = count
    },
  }
  installed.set(physics, { api, wholes })
  return api
}

/** Breaks a `Destructible` now, and returns its pieces: none if it has broken before. */
export function shatter(physics: Physics, entity: number, options: ShatterOptions = {}): number[] {
  const { point, impulse = 0 } = check.settings<{ point: Vec3; impulse: Vec3 | number }>({
    point: check.vector,
    impulse: (value, field) =>
      typeof value === 'number' ? check.nonNegative(value, field) : check.vector(value, field),
  })(options, 'shatter')
  if (!entityExists(physics.world, entity))
    check.refuse('shatter: entity', 'an entity that exists', entity, 'no-entity')
  const wholes = installed.get(physics)?.wholes
  const whole = wholes?.ofEntity.get(entity)
  if (!wholes || !whole)
    throw new PhysicsError('invalid-value', 'shatter needs an entity with a Destructible', { entity })
  if (isInPrefab(physics, entity)) throw new PhysicsError('invalid-state', 'A prefab cannot be shattered', { entity })
  if (whole.settings.broken) return []
  const normal = typeof impulse === 'number' ? math.vec3() : impulse
  const strength = typeof impulse === 'number' ? impulse : math.normalize(normal)
  const strike = createStrike(physics, 'direct', entity, point ?? centerOf(readPieces(physics, entity)))
  return wholes.shatter(whole, { ...strike, normal, impulse: strength })
}
