import { math, type Vec3 } from '../../api/index.js'
import { flatten } from './level.js'
import type { CharacterState, MoveContext } from './state.js'

const { add, addScaled, clampLength, dot, subtract, vec3 } = math

const change = vec3()

/** The most level acceleration that the ground gives a character with a `grip`, in m/s². */
export function tractionOf({ around }: MoveContext, character: CharacterState, grip: number): number {
  const { ground, up, gravity } = character
  return grip * around.getFriction(ground.entity) * Math.max(-gravity, 0) * dot(ground.normal, up) ** 2
}

/** Brings its own velocity toward `wanted` as far as its feet hold, against the pull of the slope. */
export function slipToward(context: MoveContext, character: CharacterState, wanted: Vec3, grip: number): void {
  const { ownVelocity, ground, up, gravity } = character
  const downhill = flatten(change, ground.normal, up)
  addScaled(ownVelocity, ownVelocity, downhill, Math.max(-gravity, 0) * dot(ground.normal, up) * context.dt)
  subtract(change, wanted, ownVelocity)
  add(ownVelocity, ownVelocity, clampLength(change, tractionOf(context, character, grip) * context.dt))
}
