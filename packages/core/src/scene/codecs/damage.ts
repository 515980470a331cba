import { getComponent } from 'bitecs'
import type { Physics } from '../../api/index.js'
import { type HealthSettings, installImpactDamage } from '../../features/damage/index.js'
import type { SceneCodec } from '../codec.js'
import { withoutDefaults } from '../json.js'
import { createSceneCodec } from '../settings-codec.js'

export function createHealthCodec(physics: Physics): SceneCodec {
  const component = installImpactDamage(physics).Health
  return {
    ...createSceneCodec(physics, { name: 'Health', component }),
    write(entity) {
      const settings: HealthSettings = getComponent(physics.world, entity, component)
      return withoutDefaults(settings, { max: 100, current: settings.max })
    },
  }
}

export function createImpactDamageCodec(physics: Physics): SceneCodec {
  return createSceneCodec(physics, {
    name: 'ImpactDamage',
    component: installImpactDamage(physics).ImpactDamage,
    defaults: { minImpulse: 0, damagePerImpulse: 1, minSpeed: 0, layers: {}, knockDownImpulse: null },
  })
}

export function createDamageScaleCodec(physics: Physics): SceneCodec {
  const component = installImpactDamage(physics).DamageScale
  return createSceneCodec(physics, { name: 'DamageScale', component, defaults: { taken: 1, dealt: 1 } })
}

export function createHitboxCodec(physics: Physics): SceneCodec {
  const component = installImpactDamage(physics).Hitbox
  return createSceneCodec(physics, { name: 'Hitbox', component, defaults: { damage: 0, impulse: 0, direction: null } })
}
