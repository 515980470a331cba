export * from './api.js'
export * from './characters/index.js'
export * from './damage/index.js'
export * from './destructibles/index.js'
export { installProjectiles, type Projectiles } from './projectiles/install.js'
export type {
  ProjectileComponent,
  ProjectileFields,
  ProjectileHit,
  ProjectileSettings,
} from './projectiles/projectile.js'
export * from './ragdolls/index.js'
export * from './scene/index.js'
