import {
  type Encounter,
  getClosestPoint,
  getEffectiveMass,
  getMassProperties,
  getWorldTransform,
  math,
  type Physics,
  raycast,
  type Surroundings,
  setWorldTransform,
} from '../../api/index.js'
import { isUnderfoot, SLOP } from './dynamics.js'
import { setRise } from './level.js'
import { pushers } from './pushers.js'
import { giveWay } from './riding.js'
import type { CharacterState, MoveContext } from './state.js'

// A character moves before the step, among bodies that are expected to keep their velocities. One that bounces off
// something else or is spun by a hit can still end the step inside it. That is undone here, after the step.

const { addScaled, dot, normalize, scale, vec3 } = math

/** Metres. A shallower overlap is left to the next tick. */
const MAX_DEPTH = 0.02
const MAX_ROUNDS = 6
/** A body is moved level, and not into the floor, if that takes at most this many times the depth. */
const MAX_LEVERAGE = 4
/** Metres from a body's centre within which it looks for what is in its way. */
const LOOK_AHEAD = 10

const direction = vec3()

/** Whether a dynamic body has come too far into the character during this step. */
function intrudes(context: MoveContext, entity: number, found: Encounter): boolean {
  return found.motion === 'dynamic' && found.distance < -MAX_DEPTH && !context.wasInside(entity, found.entity)
}

/** Gathers the character's surroundings as the step has left them, and returns the number of overlaps in `found`. */
function measureNow(around: Surroundings, character: CharacterState): number {
  character.look(around)
  around.setTime(0)
  return around.measure(character.position, 0)
}

/** The deepest intruder, if there is any. */
export function findIntruder(context: MoveContext, character: CharacterState): Encounter | undefined {
  let deepest: Encounter | undefined
  for (let i = 0, count = measureNow(context.around, character); i < count; i++) {
    const found = context.around.found[i]
    if (intrudes(context, character.entity, found) && found.distance < (deepest?.distance ?? 0)) deepest = found
  }
  return deepest
}

/** Moves a body out of the character, if it is the lighter one and has room. Returns whether it did. */
function moveBodyOut(physics: Physics, character: CharacterState, found: Encounter): boolean {
  const { entity, body, normal } = found
  const { mass, centerOfMass: origin } = getMassProperties(physics, body)
  if (mass >= character.values.mass || isUnderfoot(character, found)) return false
  scale(direction, normal, -1)
  setRise(direction, character.up, Math.max(dot(direction, character.up), 0))
  if (normalize(direction) * MAX_LEVERAGE < 1) return false
  // It may be locked along that axis.
  if (getEffectiveMass(physics, body, origin, direction) >= character.values.mass) return false
  const distance = (found.distance + SLOP) / dot(direction, normal)
  const hit = raycast(physics, { origin, direction, maxDistance: LOOK_AHEAD, exclude: [body, character.entity] })
  if (hit && (getClosestPoint(physics, entity, hit.point)?.distance ?? 0) < distance) return false
  const { position } = getWorldTransform(physics, body)
  setWorldTransform(physics, body, { position: addScaled(position, position, direction, distance) })
  return true
}

function moveCharacterOut(context: MoveContext, character: CharacterState): void {
  const { around } = context
  pushers.clear()
  for (let i = 0, count = measureNow(around, character); i < count; i++) {
    if (intrudes(context, character.entity, around.found[i])) pushers.add(around.found[i].entity, SLOP)
  }
  character.readLocks()
  giveWay(around, character)
  character.mover.correct(character.pose)
}

/** Parts a character from the bodies that the step has left inside it. Neither gains velocity from that. */
export function removeIntruders(context: MoveContext, character: CharacterState): void {
  for (let round = 0; round < MAX_ROUNDS; round++) {
    const intruder = findIntruder(context, character)
    if (!intruder) return
    if (!moveBodyOut(context.physics, character, intruder)) moveCharacterOut(context, character)
  }
}
