export * from './api/index.js'
export * from './features/characters/index.js'
export * from './features/damage/index.js'
export * from './features/destructibles/index.js'
export { installProjectiles, type Projectiles } from './features/projectiles/install.js'
export type {
  ProjectileComponent,
  ProjectileFields,
  ProjectileHit,
  ProjectileSettings,
} from './features/projectiles/projectile.js'
export * from './features/ragdolls/index.js'
export * from './scene/index.js'
