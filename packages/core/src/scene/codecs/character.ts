import { hasComponent } from 'bitecs'
import type { Physics } from '../../api/index.js'
import { simulationOf } from '../../api/physics.js'
import { DEFAULTS } from '../../features/characters/character.js'
import { type CharacterSettings, installCharacters } from '../../features/characters/index.js'
import type { SceneCodec } from '../codec.js'
import { createSceneCodec } from '../settings-codec.js'

const STILL = [0, 0, 0]

export function createCharacterCodec(physics: Physics): SceneCodec {
  return createSceneCodec<CharacterSettings>(physics, {
    name: 'Character',
    component: installCharacters(physics).Character,
    defaults: { ...DEFAULTS, move: STILL, airVelocity: STILL, externalVelocity: STILL },
    kinds: { move: 'vector', airVelocity: 'vector', externalVelocity: 'vector' },
  })
}

/** Installs nothing. */
export function isCharacter(physics: Physics, entity: number): boolean {
  const isInstalled = simulationOf(physics).registry.all.some(({ name }) => name === 'Character')
  return isInstalled && hasComponent(physics.world, entity, installCharacters(physics).Character)
}
