export type { CharacterComponent, CharacterFields, CharacterSettings, Crush } from './character.js'
export { type Characters, installCharacters } from './install.js'
export { addExternalVelocity, jump } from './operations.js'
