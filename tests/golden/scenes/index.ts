import { bodies } from './bodies.js'
import { ccd } from './ccd.js'
import { characterMoves } from './character-moves.js'
import { characters } from './characters.js'
import { damage } from './damage.js'
import { fields } from './fields.js'
import { frames } from './frames.js'
import { hierarchy } from './hierarchy.js'
import { joints } from './joints.js'
import { localDestruction } from './local-destruction.js'
import { origin } from './origin.js'
import { poweredRagdolls } from './powered-ragdolls.js'
import { ragdolls } from './ragdolls.js'
import { vehicles } from './vehicles.js'
import { wholeWorld } from './whole-world.js'

export const SCENES = {
  bodies,
  hierarchy,
  frames,
  ccd,
  joints,
  damage,
  'local-destruction': localDestruction,
  ragdolls,
  'powered-ragdolls': poweredRagdolls,
  characters,
  'character-moves': characterMoves,
  vehicles,
  fields,
  origin,
  'whole-world': wholeWorld,
}
