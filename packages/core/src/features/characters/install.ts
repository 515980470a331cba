import {
  afterMoves,
  afterTargets,
  check,
  createCallbacks,
  defineRunningState,
  type FeatureKey,
  type FeatureState,
  installFeature,
  onOriginShift,
  type Physics,
} from '../../api/index.js'
import type { CharacterComponent, CharacterJump, CharacterLanding, Crush } from './character.js'
import { defineCharacter } from './component.js'
import { createFields } from './fields.js'
import { defineLadder, type LadderComponent } from './ladder.js'
import { createCharacterState } from './running-state.js'
import { CharacterSystem } from './system.js'
import { CharacterTable } from './table.js'

/** What `installCharacters` returns. */
export interface Characters {
  /** A kinematic capsule that walks. Its entity's position is at its feet. */
  readonly Character: CharacterComponent
  /** Lets characters climb the collider on its entity, which may be a sensor. */
  readonly Ladder: LadderComponent
  /** Hears on every tick of each character that is being crushed. Returns the function that removes it. */
  onCrush(callback: (crush: Crush) => void): () => void
  /** Hears of each jump, in the tick in which it begins. Returns the function that removes it. */
  onJump(callback: (jump: CharacterJump) => void): () => void
  /** Hears of each landing, in the tick in which it happens. Returns the function that removes it. */
  onLand(callback: (landing: CharacterLanding) => void): () => void
}

interface CharacterFeature {
  readonly characters: Characters
  readonly table: CharacterTable
}

export const CHARACTERS: FeatureKey<CharacterFeature> = { name: 'characters' }

/** Switches characters on. Calling it again returns the same. */
export function installCharacters(physics: Physics): Characters {
  return installFeature(physics, CHARACTERS, (state) => createCharacters(physics, state)).characters
}

function createCharacters(physics: Physics, state: FeatureState): CharacterFeature {
  const table = new CharacterTable(state, physics.slotOf)
  const fields = createFields(state)
  const entityOf = (event: { entity: number }): number => event.entity
  const callbacks = {
    crush: createCallbacks<Crush>(physics, 'onCrush', entityOf),
    jump: createCallbacks<CharacterJump>(physics, 'onJump', entityOf),
    land: createCallbacks<CharacterLanding>(physics, 'onLand', entityOf),
  }
  const ladders = state.intSet()
  const system = new CharacterSystem(physics, table, fields, callbacks, ladders)
  const Ladder = defineLadder(physics, ladders)
  const Character = defineCharacter(physics, table, fields)
  defineRunningState(physics, Character, createCharacterState(physics, table, fields))
  afterTargets(physics, (dt) => system.run(dt))
  onOriginShift(physics, (offset, isRestore) => {
    if (!isRestore) for (const entity of table.entities) table.edit(entity, (character) => character.shift(offset))
  })
  afterMoves(physics, system.hasIntruders, system.correct)

  function onCrush(callback: (crush: Crush) => void): () => void {
    check.callback(callback, 'onCrush')
    return callbacks.crush.add((crush) => {
      // An earlier callback may have removed the character.
      if (table.findCrush(crush.entity)) callback(crush)
    })
  }
  return { characters: { Character, Ladder, onCrush, onJump: callbacks.jump.add, onLand: callbacks.land.add }, table }
}
