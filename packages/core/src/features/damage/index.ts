export { type Explosion, explode } from './explode.js'
export type { DamageEvent, DamageFilter, HealthComponent, HealthFields, HealthSettings } from './health.js'
export type { HitboxComponent, HitboxSettings } from './hitbox.js'
export { type DamageDetails, type ImpactDamages, installImpactDamage } from './install.js'
export type {
  DamageRule,
  DamageScaleComponent,
  DamageScaleSettings,
  ImpactDamageComponent,
  ImpactDamageSettings,
} from './rules.js'
export type { DamageCause } from './strike.js'
