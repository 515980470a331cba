import type { Physics } from '../../api/index.js'
import { installProjectiles } from '../../features/projectiles/install.js'
import type { ProjectileSettings } from '../../features/projectiles/projectile.js'
import type { SceneCodec } from '../codec.js'
import { createSceneCodec } from '../settings-codec.js'

export function createProjectileCodec(physics: Physics): SceneCodec {
  return createSceneCodec<ProjectileSettings>(physics, {
    name: 'Projectile',
    component: installProjectiles(physics).Projectile,
    defaults: { velocity: [0, 0, 0], mass: 0.01, gravityScale: 1, lifetime: 5, radius: 0, shooter: null, onHit: null },
    kinds: { velocity: 'vector', lifetime: 'limit', shooter: 'entity', exclude: 'entity' },
  })
}
