export type {
  CharacterComponent,
  CharacterFields,
  CharacterJump,
  CharacterLanding,
  CharacterSettings,
  Crush,
} from './character.js'
export { type Characters, installCharacters } from './install.js'
export type { LadderComponent } from './ladder.js'
export { addExternalVelocity, jump } from './operations.js'
