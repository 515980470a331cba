import { check, type FeatureState, math, type Physics, reportError, type Vec3 } from '../../api/index.js'
import { type CharacterFields, checkUp } from './character.js'
import { type CharacterState, ZERO } from './state.js'

/** m/s. The most that core's checks accept. */
const MAX_MAGNITUDE = 1e15

export function createFields(state: FeatureState): CharacterFields {
  const field = (): Float32Array => state.column(Float32Array)
  return {
    moveX: field(),
    moveY: field(),
    moveZ: field(),
    upX: field(),
    upY: field(),
    upZ: field(),
    grounded: state.column(Uint8Array),
    velocityX: field(),
    velocityY: field(),
    velocityZ: field(),
    groundEntity: state.column(Int32Array),
    groundNormalX: field(),
    groundNormalY: field(),
    groundNormalZ: field(),
    currentHeight: field(),
    airJumpsLeft: state.column(Uint8Array),
    ladderEntity: state.column(Int32Array),
    swinging: state.column(Uint8Array),
    swimming: state.column(Uint8Array),
    submerged: field(),
  }
}

export function writeMove({ moveX, moveY, moveZ }: CharacterFields, { slot, move }: CharacterState): void {
  moveX[slot] = move[0]
  moveY[slot] = move[1]
  moveZ[slot] = move[2]
}

/** Reads the game's `move` from the live fields. A bad one is reported and undone. */
export function readMove(physics: Physics, fields: CharacterFields, character: CharacterState): void {
  const { entity, slot, move } = character
  const x = fields.moveX[slot]
  const y = fields.moveY[slot]
  const z = fields.moveZ[slot]
  try {
    if (Math.abs(x) + Math.abs(y) + Math.abs(z) <= MAX_MAGNITUDE) math.setVector(move, x, y, z)
    else math.readVector(move, check.vector([x, y, z], 'Character.move'))
  } catch (thrown) {
    writeMove(fields, character)
    reportError(physics, thrown, entity)
  }
}

export function writeUp({ upX, upY, upZ }: CharacterFields, slot: number, up: Vec3): void {
  upX[slot] = up[0]
  upY[slot] = up[1]
  upZ[slot] = up[2]
}

/** Reads the game's `up` from the live fields, at the length that it has there. A bad one is reported and undone. */
export function readUp(
  physics: Physics,
  fields: CharacterFields,
  { entity, slot, up }: CharacterState,
  out: Vec3,
): Vec3 {
  out[0] = fields.upX[slot]
  out[1] = fields.upY[slot]
  out[2] = fields.upZ[slot]
  const size = Math.abs(out[0]) + Math.abs(out[1]) + Math.abs(out[2])
  try {
    if (!(size > 0 && size <= MAX_MAGNITUDE)) checkUp([...out], 'Character.up')
  } catch (thrown) {
    writeUp(fields, slot, math.readVector(out, up))
    reportError(physics, thrown, entity)
  }
  return out
}

/** Writes the live fields that the game only reads. */
export function writeFields(fields: CharacterFields, character: CharacterState): void {
  const { slot, velocity, ground, isGrounded } = character
  const normal = isGrounded ? ground.normal : ZERO
  fields.grounded[slot] = isGrounded ? 1 : 0
  fields.velocityX[slot] = velocity[0]
  fields.velocityY[slot] = velocity[1]
  fields.velocityZ[slot] = velocity[2]
  fields.groundEntity[slot] = ground.entity
  fields.groundNormalX[slot] = normal[0]
  fields.groundNormalY[slot] = normal[1]
  fields.groundNormalZ[slot] = normal[2]
  fields.currentHeight[slot] = character.height
  fields.airJumpsLeft[slot] = Math.max(character.values.airJumps - character.airJumpsMade, 0)
  fields.ladderEntity[slot] = character.ladder
  fields.swinging[slot] = character.isSwinging ? 1 : 0
  fields.swimming[slot] = character.isSwimming ? 1 : 0
  fields.submerged[slot] = character.submerged
}
