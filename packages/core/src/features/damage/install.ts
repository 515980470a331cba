import { entityExists } from 'bitecs'
import { check, type Physics, PhysicsError, type Vec3, type Vec3Like } from '../../api/index.js'
import { Attacks } from './attacks.js'
import type { DamageEvent, DamageFilter, HealthComponent } from './health.js'
import { type HitboxComponent, Hitboxes } from './hitbox.js'
import type { DamageScaleComponent, ImpactDamageComponent } from './rules.js'
import { createStrike, positionOf } from './strike.js'
import { Wounds } from './wounds.js'

/** What `applyDamage` passes on to its events. It pushes nothing. */
export interface DamageDetails {
  source?: number
  /** In world space. Default: where the entity is. */
  point?: Vec3Like
  /** Toward the victim. */
  normal?: Vec3Like
  /** N·s. */
  impulse?: number
}

/** What `installImpactDamage` gives. Whatever registers a callback returns the function that removes it. */
export interface ImpactDamages {
  /** Damage to a collider is taken from the nearest `Health` at or above it. */
  readonly Health: HealthComponent
  /** How impulses hurt the colliders at or below it. */
  readonly ImpactDamage: ImpactDamageComponent
  /** On a collider: a head takes more, a blade deals more. */
  readonly DamageScale: DamageScaleComponent
  /** On a sensor: it strikes and pushes each body that it meets, once for each time that its collider is enabled. */
  readonly Hitbox: HitboxComponent
  /** Hurts the nearest `Health` at or above `entity` now, unscaled. Returns the damage that was done. */
  applyDamage(entity: number, amount: number, details?: DamageDetails): number
  /** Asks `callback` before any damage. It may return another amount, or `false` to cancel it. */
  beforeDamage(callback: DamageFilter): () => void
  onDamage(callback: (event: DamageEvent) => void): () => void
  /** Told once when `Health.current` reaches 0, by damage or by a write, and not again until that is raised. */
  onDeath(callback: (event: DamageEvent) => void): () => void
}

/** The layer, with what other layers build on. */
export interface DamageLayer {
  api: ImpactDamages
  attacks: Attacks
  hitboxes: Hitboxes
}

const installed = /* @__PURE__ */ new WeakMap<Physics, DamageLayer>()

function applyDamage(physics: Physics, wounds: Wounds, entity: number, amount: number, details: DamageDetails): number {
  check.nonNegative(amount, 'applyDamage: amount')
  const given = check.settings<DamageDetails & { point: Vec3; normal: Vec3 }>({
    source: check.nonNegative,
    point: check.vector,
    normal: check.direction,
    impulse: check.nonNegative,
  })(details, 'applyDamage')
  if (!entityExists(physics.world, entity)) {
    check.refuse('applyDamage: entity', 'an entity that exists', entity, 'no-entity')
  }
  const life = wounds.lifeOf(entity)
  if (!life) throw new PhysicsError('invalid-value', 'applyDamage needs a Health on the entity or above it', { entity })
  const strike = createStrike(physics, 'direct', entity, positionOf(physics, entity))
  return amount > 0 ? wounds.lives.hurt(life, { ...strike, ...given }, amount) : 0
}

export function findDamageLayer(physics: Physics): DamageLayer | undefined {
  return installed.get(physics)
}

export function installDamageLayer(physics: Physics): DamageLayer {
  const known = installed.get(physics)
  if (known) return known
  const wounds = new Wounds(physics)
  const attacks = new Attacks(physics)
  attacks.addTarget(wounds)
  const hitboxes = new Hitboxes(physics, wounds, attacks)
  const { lives } = wounds
  const api: ImpactDamages = {
    Health: lives.Health,
    ImpactDamage: wounds.rules.component,
    DamageScale: wounds.scales.component,
    Hitbox: hitboxes.Hitbox,
    applyDamage: (entity, amount, details = {}) => applyDamage(physics, wounds, entity, amount, details),
    beforeDamage: lives.beforeDamage.add,
    onDamage: lives.onDamage.add,
    onDeath: lives.onDeath.add,
  }
  const layer = { api, attacks, hitboxes }
  installed.set(physics, layer)
  return layer
}

/** Switches health and impact damage on. Calling it again returns the same. */
export function installImpactDamage(physics: Physics): ImpactDamages {
  return installDamageLayer(physics).api
}
