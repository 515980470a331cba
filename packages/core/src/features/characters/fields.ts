import { check, math, type Physics, reportError } from '../../api/index.js'
import type { CharacterFields } from './character.js'
import { type Walker, ZERO } from './walker.js'

/** m/s. What core's checks accept. */
const MAX_MAGNITUDE = 1e15

export function createFields(capacity: number): CharacterFields {
  const field = (): Float32Array => new Float32Array(capacity)
  return {
    moveX: field(),
    moveY: field(),
    moveZ: field(),
    grounded: new Uint8Array(capacity),
    velocityX: field(),
    velocityY: field(),
    velocityZ: field(),
    groundEntity: new Uint32Array(capacity),
    groundNormalX: field(),
    groundNormalY: field(),
    groundNormalZ: field(),
    currentHeight: field(),
  }
}

export function writeMove({ moveX, moveY, moveZ }: CharacterFields, { entity, move }: Walker): void {
  moveX[entity] = move[0]
  moveY[entity] = move[1]
  moveZ[entity] = move[2]
}

/** Takes in the game's `move`. A bad one is reported and undone. */
export function readMove(physics: Physics, fields: CharacterFields, walker: Walker): void {
  const { entity, move } = walker
  const x = fields.moveX[entity]
  const y = fields.moveY[entity]
  const z = fields.moveZ[entity]
  try {
    if (Math.abs(x) + Math.abs(y) + Math.abs(z) <= MAX_MAGNITUDE) math.setVector(move, x, y, z)
    else math.readVector(move, check.vector([x, y, z], 'Character.move'))
  } catch (thrown) {
    writeMove(fields, walker)
    reportError(physics, thrown, entity)
  }
}

export function writeState(fields: CharacterFields, walker: Walker): void {
  const { entity, velocity, ground, isGrounded } = walker
  const normal = isGrounded ? ground.normal : ZERO
  fields.grounded[entity] = isGrounded ? 1 : 0
  fields.velocityX[entity] = velocity[0]
  fields.velocityY[entity] = velocity[1]
  fields.velocityZ[entity] = velocity[2]
  fields.groundEntity[entity] = ground.entity
  fields.groundNormalX[entity] = normal[0]
  fields.groundNormalY[entity] = normal[1]
  fields.groundNormalZ[entity] = normal[2]
  fields.currentHeight[entity] = walker.height
}
