import type { SceneDefinition } from '../stage/scene.js'
import character from './character.js'
import compounds from './compounds.js'
import contacts from './contacts.js'
import damage from './damage.js'
import destructibles from './destructibles.js'
import drive from './drive.js'
import interpolation from './interpolation.js'
import joints from './joints.js'
import multiplayer from './multiplayer.js'
import openWorld from './open-world.js'
import ownCharacter from './own-character.js'
import planet from './planet.js'
import platformer from './platformer.js'
import platforms from './platforms.js'
import pyramid from './pyramid.js'
import queries from './queries.js'
import ragdolls from './ragdolls.js'
import raid from './raid.js'
import rain from './rain.js'
import shootingRange from './shooting-range.js'
import tableTop from './table-top.js'
import terrain from './terrain.js'
import yourLevel from './your-level.js'

/** Every scene by its name in the address, in the order of the list. The first is the front page. */
export const SCENES: Record<string, SceneDefinition> = {
  raid,
  pyramid,
  'table-top': tableTop,
  rain,
  contacts,
  interpolation,
  terrain,
  compounds,
  queries,
  'shooting-range': shootingRange,
  platforms,
  character,
  platformer,
  planet,
  drive,
  'open-world': openWorld,
  joints,
  damage,
  destructibles,
  ragdolls,
  multiplayer,
  'own-character': ownCharacter,
  'your-level': yourLevel,
}
