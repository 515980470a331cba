export type { DamageCause } from './attack.js'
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
