import { math } from '../../api/index.js'
import type { CharacterJump } from './character.js'
import { setRise } from './level.js'
import type { CharacterState, MoveContext } from './state.js'

const { dot } = math

/** Seconds. Keeps rounding from ending a time that is a whole number of ticks one tick early. */
const TIME_ROUNDING = 1e-9

/** What it can jump from now, if anything. */
function findFoothold(character: CharacterState): CharacterJump['from'] | undefined {
  if (character.isGrounded || character.coyoteTimeLeft > TIME_ROUNDING) return 'ground'
  return character.airJumpsMade < character.values.airJumps ? 'air' : undefined
}

function leap(context: MoveContext, character: CharacterState, from: CharacterJump['from']): void {
  const { airVelocity, externalVelocity, groundVelocity, up, mover, jumpHeight: height } = character
  const speed = Math.sqrt(2 * Math.max(-character.gravity, 0) * height)
  if (character.isGrounded) character.leaveGround(0)
  if (from === 'air') character.airJumpsMade++
  // A jump in the air never slows one that is rising faster already.
  setRise(airVelocity, up, from === 'ground' ? dot(groundVelocity, up) + speed : Math.max(dot(airVelocity, up), speed))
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
