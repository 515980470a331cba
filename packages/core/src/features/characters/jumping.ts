import { addImpulse, getMassProperties, math } from '../../api/index.js'
import type { CharacterJump } from './character.js'
import { flatten, setRise } from './level.js'
import type { CharacterState, MoveContext } from './state.js'

const { dot, scale, vec3 } = math

/** Seconds. Keeps rounding from ending a time that is a whole number of ticks one tick early. */
const TIME_ROUNDING = 1e-9

/** m/s. A swimmer that rises faster has jumped already. */
const AFLOAT = 1

const kick = vec3()

/** What it can jump from now, if anything. */
function findFoothold(character: CharacterState): CharacterJump['from'] | undefined {
  if (character.ladder !== 0) return 'ladder'
  if (character.isSwimming)
    return character.submerged < 1 && dot(character.airVelocity, character.up) < AFLOAT ? 'water' : undefined
  if (character.isGrounded || character.coyoteTimeLeft > TIME_ROUNDING) return 'ground'
  return character.airJumpsMade < character.values.airJumps ? 'air' : undefined
}

/** Pushes off from a dynamic body at `speed`. Returns what it gains itself, which is less if nothing holds that body up. */
function pushOff({ physics, around }: MoveContext, character: CharacterState, speed: number): number {
  const { ground, values, down } = character
  const share = 1 / (1 + values.mass / around.getLooseMass(ground.body))
  if (share === 1) return speed
  addImpulse(
    physics,
    ground.body,
    scale(kick, down, getMassProperties(physics, ground.body).mass * speed * (1 - share)),
  )
  character.look(around)
  return speed * share
}

function leap(context: MoveContext, character: CharacterState, from: CharacterJump['from']): void {
  const { airVelocity, externalVelocity, groundVelocity, up, mover, jumpHeight: height } = character
  let speed = Math.sqrt(2 * Math.max(-character.freeFall, 0) * height)
  if (character.isGrounded && character.ground.motion === 'dynamic') speed = pushOff(context, character, speed)
  if (character.isGrounded) character.leaveGround(0)
  if (from === 'ground') speed += dot(groundVelocity, up)
  else if (from === 'ladder') speed += dot(airVelocity, up)
  // It is never slowed if it is rising faster already.
  else speed = Math.max(speed, dot(airVelocity, up))
  if (from === 'air') character.airJumpsMade++
  if (from === 'ladder') {
    character.ladder = 0
    character.gravity = character.freeFall
    flatten(character.ownVelocity, character.ownVelocity, up)
  }
  setRise(airVelocity, up, speed)
  setRise(externalVelocity, up, Math.max(dot(externalVelocity, up), 0))
  character.coyoteTimeLeft = 0
  character.jumpHeight = 0
  context.events.push({ mover, event: { entity: mover.entity, from, height } })
}

/** Makes the jump that has been asked for, if it can. */
export function tryJump(context: MoveContext, character: CharacterState): void {
  const from = character.jumpHeight > 0 ? findFoothold(character) : undefined
  if (from) leap(context, character, from)
}

export function countDownJump(character: CharacterState, dt: number): void {
  character.coyoteTimeLeft -= dt
  character.jumpBufferLeft -= dt
  if (character.jumpBufferLeft < -TIME_ROUNDING) character.jumpHeight = 0
}
