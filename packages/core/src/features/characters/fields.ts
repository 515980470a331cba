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
    groundEntity: state.column(Uint32Array),
    groundNormalX: field(),
    groundNormalY: field(),
    groundNormalZ: field(),
    currentHeight: field(),
    airJumpsLeft: state.column(Uint8Array),
    ladderEntity: state.column(Uint32Array),
    swinging: state.column(Uint8Array),
    swimming: state.column(Uint8Array),
    submerged: field(),
  }
}

export function writeMove({ moveX, moveY, moveZ }: CharacterFields, { entity, move }: CharacterState): void {
  moveX[entity] = move[0]
  moveY[entity] = move[1]
  moveZ[entity] = move[2]
}

/** Reads the game's `move` from the live fields. A bad one is reported and undone. */
export function readMove(physics: Physics, fields: CharacterFields, character: CharacterState): void {
  const { entity, move } = character
  const x = fields.moveX[entity]
  const y = fields.moveY[entity]
  const z = fields.moveZ[entity]
  try {
    if (Math.abs(x) + Math.abs(y) + Math.abs(z) <= MAX_MAGNITUDE) math.setVector(move, x, y, z)
    else math.readVector(move, check.vector([x, y, z], 'Character.move'))
  } catch (thrown) {
    writeMove(fields, character)
    reportError(physics, thrown, entity)
  }
}

export function writeUp({ upX, upY, upZ }: CharacterFields, entity: number, up: Vec3): void {
  upX[entity] = up[0]
  upY[entity] = up[1]
  upZ[entity] = up[2]
}

/** Reads the game's `up` from the live fields, at the length that it has there. A bad one is reported and undone. */
export function readUp(physics: Physics, fields: CharacterFields, { entity, up }: CharacterState, out: Vec3): Vec3 {
  out[0] = fields.upX[entity]
  out[1] = fields.upY[entity]
  out[2] = fields.upZ[entity]
  const size = Math.abs(out[0]) + Math.abs(out[1]) + Math.abs(out[2])
  try {
    if (!(size > 0 && size <= MAX_MAGNITUDE)) checkUp([...out], 'Character.up')
  } catch (thrown) {
    writeUp(fields, entity, math.readVector(out, up))
    reportError(physics, thrown, entity)
  }
  return out
}

/** Writes the live fields that the game only reads. */
export function writeFields(fields: CharacterFields, character: CharacterState): void {
  const { entity, velocity, ground, isGrounded } = character
  const normal = isGrounded ? ground.normal : ZERO
  fields.grounded[entity] = isGrounded ? 1 : 0
  fields.velocityX[entity] = velocity[0]
  fields.velocityY[entity] = velocity[1]
  fields.velocityZ[entity] = velocity[2]
  fields.groundEntity[entity] = ground.entity
  fields.groundNormalX[entity] = normal[0]
  fields.groundNormalY[entity] = normal[1]
  fields.groundNormalZ[entity] = normal[2]
  fields.currentHeight[entity] = character.height
  fields.airJumpsLeft[entity] = Math.max(character.values.airJumps - character.airJumpsMade, 0)
  fields.ladderEntity[entity] = character.ladder
  fields.swinging[entity] = character.isSwinging ? 1 : 0
  fields.swimming[entity] = character.isSwimming ? 1 : 0
  fields.submerged[entity] = character.submerged
}
