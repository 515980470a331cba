import { check, type FeatureState, math, type Physics, reportError } from '../../api/index.js'
import type { CharacterFields } from './character.js'
import { type CharacterState, ZERO } from './state.js'

/** m/s. The most that core's checks accept. */
const MAX_MAGNITUDE = 1e15

export function createFields(state: FeatureState): CharacterFields {
  const field = (): Float32Array => state.column(Float32Array)
  return {
    moveX: field(),
    moveY: field(),
    moveZ: field(),
    grounded: state.column(Uint8Array),
    velocityX: field(),
    velocityY: field(),
    velocityZ: field(),
    groundEntity: state.column(Uint32Array),
    groundNormalX: field(),
    groundNormalY: field(),
    groundNormalZ: field(),
    currentHeight: field(),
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
}
