import type { Physics } from '../../api/index.js'
import { installProjectiles, type ProjectileSettings } from '../../features/projectiles/index.js'
import { DEFAULTS } from '../../features/projectiles/projectile.js'
import type { SceneCodec } from '../codec.js'
import { createSceneCodec } from '../settings-codec.js'

export function createProjectileCodec(physics: Physics): SceneCodec {
  return createSceneCodec<ProjectileSettings>(physics, {
    name: 'Projectile',
    component: installProjectiles(physics).Projectile,
    defaults: DEFAULTS,
    kinds: { velocity: 'vector', lifetime: 'limit', shooter: 'entity', exclude: 'entity' },
  })
}
