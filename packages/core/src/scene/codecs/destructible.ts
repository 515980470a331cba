import { getComponent } from 'bitecs'
import type { Physics } from '../../api/index.js'
import { DEFAULTS } from '../../features/destructibles/destructible.js'
import { type DebrisSettings, installDestructibles } from '../../features/destructibles/index.js'
import type { SceneCodec } from '../codec.js'
import { createSceneCodec } from '../settings-codec.js'

/** A saved lifetime is rounded to this many decimals, because a load changes its last bits. */
const LIFETIME_DECIMALS = 6

export function createDestructibleCodec(physics: Physics): SceneCodec {
  const component = installDestructibles(physics).Destructible
  return createSceneCodec(physics, { name: 'Destructible', component, defaults: DEFAULTS })
}

export function createDebrisCodec(physics: Physics): SceneCodec {
  const component = installDestructibles(physics).Debris
  return {
    ...createSceneCodec(physics, { name: 'Debris', component }),
    write(entity) {
      const { lifetime }: DebrisSettings = getComponent(physics.world, entity, component)
      return typeof lifetime === 'number' ? { lifetime: Number(lifetime.toFixed(LIFETIME_DECIMALS)) } : {}
    },
  }
}
