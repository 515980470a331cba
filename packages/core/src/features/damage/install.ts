import { entityExists } from 'bitecs'
import {
  check,
  type FeatureKey,
  type FeatureState,
  findFeature,
  installFeature,
  type Physics,
  PhysicsError,
  type Vec3,
  type Vec3Input,
} from '../../api/index.js'
import { createSite, positionOf } from './attack.js'
import { AttackDispatcher } from './attack-dispatcher.js'
import { DamageReceiver } from './damage-receiver.js'
import type { DamageEvent, DamageFilter, HealthComponent } from './health.js'
import { type HitboxComponent, HitboxTable } from './hitbox.js'
import type { DamageScaleComponent, ImpactDamageComponent } from './rules.js'

/** What `applyDamage` passes on to its events. It pushes nothing. */
export interface DamageDetails {
  source?: number
  /** In world space. Default: where the entity is. */
  point?: Vec3Input
  /** Toward the victim. */
  normal?: Vec3Input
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
  /** On a sensor: it hurts and pushes each body that it meets, once for each time that its collider is enabled. */
  readonly Hitbox: HitboxComponent
  /** Hurts the nearest `Health` at or above `entity` now, unscaled. Returns the damage that was done. */
  applyDamage(entity: number, amount: number, details?: DamageDetails): number
  /** Asks `callback` before any damage. It may return another amount, or `false` to cancel it. */
  beforeDamage(callback: DamageFilter): () => void
  onDamage(callback: (event: DamageEvent) => void): () => void
  /** Told once when `Health.current` reaches 0, by damage or by a write, and not again until that is raised. */
  onDeath(callback: (event: DamageEvent) => void): () => void
}

/** The damage feature, with the parts that other features build on. */
export interface DamageFeature {
  api: ImpactDamages
  attacks: AttackDispatcher
  hitboxes: HitboxTable
  rulesOf: DamageReceiver['rulesOf']
}

const DAMAGE: FeatureKey<DamageFeature> = { name: 'damage' }

function applyDamage(
  physics: Physics,
  receiver: DamageReceiver,
  entity: number,
  amount: number,
  details: DamageDetails,
): number {
  check.nonNegative(amount, 'applyDamage: amount')
  const given = check.settings<DamageDetails & { point: Vec3; normal: Vec3 }>({
    source: check.entity,
    point: check.vector,
    normal: check.direction,
    impulse: check.nonNegative,
  })(details, 'applyDamage')
  if (!entityExists(physics.world, entity)) {
    check.refuse('applyDamage: entity', 'an entity that exists', entity, 'no-entity')
  }
  const health = receiver.healthOf(entity)
  if (!health)
    throw new PhysicsError('invalid-value', 'applyDamage needs a Health on the entity or above it', { entity })
  const site = createSite(physics, 'direct', entity, positionOf(physics, entity))
  return amount > 0 ? receiver.healths.hurt(health, { ...site, ...given }, amount) : 0
}

function createDamage(physics: Physics, state: FeatureState): DamageFeature {
  const receiver = new DamageReceiver(physics, state)
  const attacks = new AttackDispatcher(physics, state)
  attacks.addReceiver(receiver)
  const hitboxes = new HitboxTable(physics, state, receiver, attacks)
  const { healths } = receiver
  const api: ImpactDamages = {
    Health: healths.Health,
    ImpactDamage: receiver.rules.component,
    DamageScale: receiver.scales.component,
    Hitbox: hitboxes.Hitbox,
    applyDamage: (entity, amount, details = {}) => applyDamage(physics, receiver, entity, amount, details),
    beforeDamage: healths.beforeDamage.add,
    onDamage: healths.onDamage.add,
    onDeath: healths.onDeath.add,
  }
  return { api, attacks, hitboxes, rulesOf: (entity) => receiver.rulesOf(entity) }
}

export function findDamage(physics: Physics): DamageFeature | undefined {
  return findFeature(physics, DAMAGE)
}

export function installDamage(physics: Physics): DamageFeature {
  return installFeature(physics, DAMAGE, (state) => createDamage(physics, state))
}

/** Switches health and impact damage on. Calling it again returns the same. */
export function installImpactDamage(physics: Physics): ImpactDamages {
  return installDamage(physics).api
}
