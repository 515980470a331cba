import { hasComponent } from 'bitecs'
import { findFeature, type Physics } from '../../api/index.js'
import { DEFAULTS } from '../../features/characters/character.js'
import { type CharacterSettings, installCharacters } from '../../features/characters/index.js'
import { CHARACTERS } from '../../features/characters/install.js'
import type { SceneCodec } from '../codec.js'
import { createSceneCodec } from '../settings-codec.js'

const STILL = [0, 0, 0]
const AT_REST = { move: STILL, airVelocity: STILL, externalVelocity: STILL }

export function createCharacterCodec(physics: Physics): SceneCodec {
  return createSceneCodec<CharacterSettings>(physics, {
    name: 'Character',
    component: installCharacters(physics).Character,
    defaults: { ...DEFAULTS, ...AT_REST, up: [0, 1, 0], lockPosition: [false, false, false] },
    kinds: { up: 'vector', move: 'vector', airVelocity: 'vector', externalVelocity: 'vector' },
  })
}

export function createLadderCodec(physics: Physics): SceneCodec {
  return createSceneCodec(physics, { name: 'Ladder', component: installCharacters(physics).Ladder })
}

/** Whether an entity has a `Character`. Asking does not install the feature. */
export function isCharacter(physics: Physics, entity: number): boolean {
  const installed = findFeature(physics, CHARACTERS)
  return installed !== undefined && hasComponent(physics.world, entity, installed.characters.Character)
}
