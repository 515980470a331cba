import { getComponent } from 'bitecs'
import type { Physics } from '../../api/index.js'
import { DEFAULTS } from '../../features/destructibles/destructible.js'
import {
  type DebrisSettings,
  type DestructiblePieceSettings,
  installDestructibles,
} from '../../features/destructibles/index.js'
import { DEFAULT_BODY } from '../../state/bodies/body-values.js'
import type { SceneCodec } from '../codec.js'
import { toStored, withoutDefaults } from '../json.js'
import { createSceneCodec } from '../settings-codec.js'

/** A saved lifetime has whole microseconds, because a load changes its last bits. Rounding up could add a tick. */
const STEPS_PER_SECOND = 1e6
/** The share of a step that may be missing from it. */
const ROUNDING = 1e-3

export function createDestructibleCodec(physics: Physics): SceneCodec {
  const component = installDestructibles(physics).Destructible
  return createSceneCodec(physics, { name: 'Destructible', component, defaults: DEFAULTS })
}

export function createDestructiblePieceCodec(physics: Physics): SceneCodec {
  const component = installDestructibles(physics).DestructiblePiece
  const defaults = { anchored: false, body: null }
  return {
    ...createSceneCodec(physics, { name: 'DestructiblePiece', component, defaults }),
    write(entity) {
      const { anchored, body }: DestructiblePieceSettings = getComponent(physics.world, entity, component)
      return toStored(withoutDefaults({ anchored, body: body && withoutDefaults(body, DEFAULT_BODY) }, defaults))
    },
  }
}

export function createDebrisCodec(physics: Physics): SceneCodec {
  const component = installDestructibles(physics).Debris
  return {
    ...createSceneCodec(physics, { name: 'Debris', component, defaults: { lifetime: null } }),
    write(entity) {
      const { lifetime }: DebrisSettings = getComponent(physics.world, entity, component)
      return typeof lifetime === 'number'
        ? { lifetime: Math.floor(lifetime * STEPS_PER_SECOND + ROUNDING) / STEPS_PER_SECOND }
        : {}
    },
  }
}
