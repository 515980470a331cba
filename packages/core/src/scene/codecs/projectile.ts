import type { Physics } from '../../api/index.js'
import { installProjectiles, type ProjectileSettings } from '../../features/projectiles/index.js'
import { DEFAULTS } from '../../features/projectiles/projectile.js'
import type { SceneCodec } from '../codec.js'
import { checkRecord } from '../json.js'
import { createSceneCodec } from '../settings-codec.js'

export function createProjectileCodec(physics: Physics): SceneCodec {
  const codec = createSceneCodec<ProjectileSettings>(physics, {
    name: 'Projectile',
    component: installProjectiles(physics).Projectile,
    defaults: DEFAULTS,
    kinds: { velocity: 'vector', lifetime: 'limit', shooter: 'entity', exclude: 'entity' },
  })
  return {
    ...codec,
    write(entity, writer) {
      const stored = checkRecord(codec.write(entity, writer), 'Projectile')
      // One that hits in its last tick has no lifetime left while its callbacks run, which a load would refuse.
      return typeof stored.lifetime === 'number' && stored.lifetime <= 0
        ? { ...stored, lifetime: Number.EPSILON }
        : stored
    },
  }
}
