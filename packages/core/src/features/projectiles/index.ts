export { installProjectiles, type Projectiles } from './install.js'
export type { ProjectileComponent, ProjectileFields, ProjectileHit, ProjectileSettings } from './projectile.js'
