import { type Component, check, defineComponent, getOneWay, type IntSet, math, type Physics } from '../../api/index.js'
import { type CharacterState, type MoveContext, TOUCH_GAP, ZERO } from './state.js'

const { addScaled, dot, readVector, scale, vec3 } = math

/** The store of `Ladder`, which lets characters climb the collider on its entity. It has no settings. */
export type LadderComponent = Component<object, Record<string, never>>

/** Metres from its capsule within which it can hold a ladder. */
const REACH = 0.05
/** m/s. A `move` with less of a rise than this takes no hold of one. */
const MIN_CLIMB = 0.01
/** Metres. It steps onto a ladder that goes on at least this far, and is let through floors down to this height on it. */
const MIN_WAY = 0.02

const probe = vec3()
const velocity = vec3()
/** How far above its feet the ladders in reach end, in metres. */
const span = { top: math.ANY_DOUBLE, bottom: math.ANY_DOUBLE }

export function defineLadder(physics: Physics, ladders: IntSet): LadderComponent {
  return defineComponent(physics, {
    name: 'Ladder',
    live: {},
    check: check.settings<Record<string, never>>({}),
    add: (entity) => ladders.add(entity),
    set() {},
    get: () => ({}),
    remove: (entity) => ladders.delete(entity),
  })
}

/** The ladder within its reach that goes highest, or 0. It sets `span`. */
function findLadder({ physics, around, ladders, dt }: MoveContext, character: CharacterState): number {
  const { position, up, down } = character
  const feet = dot(position, up)
  let highest = 0
  span.top = -TOUCH_GAP
  span.bottom = Number.POSITIVE_INFINITY
  around.setTime(0)
  // Lowered by its radius, its side still touches a ladder whose top is at its feet.
  const count = around.findAmong(addScaled(probe, position, down, around.moverRadius), REACH, ladders)
  for (let i = 0; i < count; i++) {
    const { entity } = around.found[i]
    const top = around.getExtent(entity, up) - feet
    span.bottom = Math.min(span.bottom, -around.getExtent(entity, down) - feet)
    if (top < span.top || (top === span.top && physics.slotOf(entity) > physics.slotOf(highest))) continue
    span.top = top
    highest = entity
  }
  around.setTime(dt)
  return highest
}

function takesHold(physics: Physics, character: CharacterState, rise: number): boolean {
  if (character.isGrounded)
    return rise > 0 ? span.top > MIN_WAY : span.bottom < -MIN_WAY && getOneWay(physics, character.ground.entity)
  // A jump carries it on for as long as that is faster than climbing.
  return dot(character.readPassiveVelocity(probe), character.up) - dot(velocity, character.up) <= Math.max(rise, 0)
}

/** Takes hold of a ladder if its `move` goes up or down, which ends a fall, and keeps that hold while it is in reach. */
export function climb(context: MoveContext, character: CharacterState): void {
  const { physics, around, dt } = context
  const rise = dot(character.move, character.up)
  const wasClimbing = character.ladder !== 0
  const mayClimb = context.ladders.count > 0 && (wasClimbing || Math.abs(rise) > MIN_CLIMB)
  character.ladder = 0
  const ladder = mayClimb ? findLadder(context, character) : 0
  if (ladder === 0) return
  character.lock(scale(velocity, around.getTravel(velocity, ladder, character.position, dt), 1 / dt))
  if (!wasClimbing) {
    if (!takesHold(physics, character, rise)) return
    character.leaveGround(0)
    readVector(character.externalVelocity, ZERO)
    character.airJumpsMade = 0
  }
  character.ladder = ladder
  character.isSwimming = false
  readVector(character.airVelocity, velocity)
  character.gravity = 0
  character.minRise = Number.NEGATIVE_INFINITY
  character.maxRise = Math.max(span.top, 0) / dt
  character.isClimbingDown = rise < -MIN_CLIMB && span.bottom < rise * dt - MIN_WAY
  around.oneWays.areOpen ||= character.isClimbingDown
}
