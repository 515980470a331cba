import { math, teleport, type Vec3 } from '../../api/index.js'
import { landIfSupported, sweepThroughAir } from './airborne.js'
import { collideWithArrivals, holdBack, weighDown } from './dynamics.js'
import { isInside, moveOut } from './escape.js'
import { addNearbyContacts, respondToContacts, submitContacts } from './response.js'
import { isStillOnGround, ride } from './riding.js'
import { type CharacterState, type MoveContext, UP, ZERO } from './state.js'
import { riseOf, slide, walk } from './walking.js'

const { add, addScaled, clampLength, dot, integrateQuat, length, readVector, scale, setVector, subtract, vec3 } = math

/** m/s. External velocity that leaves the ground faster than this launches it at once. */
const MIN_LAUNCH_SPEED = 0.5
/** Metres: a little above the hop of that speed on Earth. Anything slower launches it once it would have risen this far. */
const MIN_LAUNCH_RISE = 0.013
/** m/s. External velocity that has faded to this is gone. */
const FADED = 1e-3
/** m/s. No part of its velocity exceeds this, as for a body by default. */
const MAX_SPEED = 500
/** Seconds. Keeps rounding from ending a time that is a whole number of ticks one tick early. */
const TIME_ROUNDING = 1e-9
/** Seconds between searches for a way out, after one that found none. */
const ESCAPE_PAUSE = 0.5
/** Per second: how quickly the drawn height catches up after a step. */
const CATCH_UP_RATE = 20
/** Metres. A drawn height that is this near has caught up. */
const CAUGHT_UP = 1e-5
/** The drawn height lags by at most this share of the character's height. */
const MAX_LAG_SHARE = 0.4

const change = vec3()
const start = vec3()
const pushed = vec3()
const move = vec3()
const drift = vec3()
const passive = vec3()
const walkStart = vec3()
const oldFaceNormal = vec3()

/** One tick of one character. `around.begin` has been called for it. */
export function advanceCharacter(context: MoveContext, character: CharacterState): void {
  const { around, dt } = context
  const { position, ground, lastContacts } = character
  character.lastContacts = character.contacts
  character.contacts = lastContacts
  lastContacts.count = 0
  character.crusher = 0
  character.crushDepth = 0
  if (character.wasTeleported) {
    escapeOverlap(context, character, 0)
    // A push that would not launch it from the ground does not keep it from starting there.
    landIfSupported(around, character, Math.min(Math.max(character.externalVelocity[1], 0), MIN_LAUNCH_SPEED))
    around.setTime(dt)
  }

  if (character.isGrounded) followGround(context, character)
  accelerate(context, character)
  const meetsBodies = collideWithArrivals(context, character)
  takeOff(context, character)
  readVector(start, position)
  const isFree = ride(around, character, dt, pushed)
  if (!isFree) escapeOverlap(context, character, dt)
  if (dot(character.nudge, character.nudge) > 0)
    slide(around, character, character.nudge, character.isGrounded ? ground.normal : UP)
  // Getting out of something that stands still does not count toward its velocity.
  const isCarried = length(pushed) > 0 || (character.isGrounded && length(character.groundVelocity) > 0)
  if (!isFree || !isCarried) readVector(start, position)

  const wasGrounded = character.isGrounded
  const stepped = wasGrounded ? moveOnGround(context, character) : moveInAir(context, character)
  respondToContacts(context, character, wasGrounded)
  if (!wasGrounded && !character.isGrounded) landIfSupported(around, character, 0)
  applyDrag(character, dt)

  scale(character.velocity, subtract(change, position, start), 1 / dt)
  if (wasGrounded) character.velocity[1] -= stepped / dt
  else character.velocity[1] = character.readPassiveVelocity(passive)[1] + character.ownVelocity[1]
  if (meetsBodies) holdBack(context, character)
  addNearbyContacts(context, character)
  if (character.isGrounded && ground.motion === 'dynamic') weighDown(context, character)
  else character.sinkSpeed = 0
  hideStep(character, stepped, dt)
  character.mover.moveTo(character.pose, character.velocity, character.lift)
  submitContacts(character)
}

/** Teleports it out of whatever it is inside, `seconds` into the tick. */
function escapeOverlap({ physics, around, dt }: MoveContext, character: CharacterState, seconds: number): void {
  const { position } = character
  around.setTime(seconds)
  character.wasTeleported = false
  character.escapeWait -= dt
  if (character.escapeWait > 0 || !isInside(around, position)) return
  if (moveOut(around, position)) {
    teleport(physics, character.entity, { position })
    character.ground.entity = 0
    around.begin(character.entity)
    around.setTime(seconds)
  } else character.escapeWait = ESCAPE_PAUSE
}

/** Takes on this tick's velocity and turn of the ground. */
function followGround({ around, dt }: MoveContext, character: CharacterState): void {
  const { ground, groundVelocity, pose } = character
  scale(groundVelocity, around.getTravel(change, ground.entity, pose.position, dt), 1 / dt)
  const spin = around.getAngularVelocity(change, ground.entity)[1]
  if (spin === 0 && dot(groundVelocity, groundVelocity) === 0) return
  if (!isStillOnGround(around, character, dt)) readVector(groundVelocity, ZERO)
  else if (character.values.turnsWithGround)
    integrateQuat(pose.rotation, pose.rotation, setVector(change, 0, spin, 0), dt)
}

function accelerate({ dt, gravity }: MoveContext, character: CharacterState): void {
  const { ownVelocity, values } = character
  const acceleration = character.isGrounded ? values.groundAcceleration : values.airAcceleration
  clampLength(readVector(move, character.move), MAX_SPEED)
  if (gravity * values.gravityScale !== 0) move[1] = 0
  if (acceleration === null) readVector(ownVelocity, move)
  else add(ownVelocity, ownVelocity, clampLength(subtract(change, move, ownVelocity), acceleration * dt))
  if (gravity * values.gravityScale !== 0) ownVelocity[1] = 0
  clampLength(character.externalVelocity, MAX_SPEED)
  clampLength(character.airVelocity, MAX_SPEED)
}

/** Leaves the ground for a jump, a launch or a lack of weight. */
function takeOff(context: MoveContext, character: CharacterState): void {
  const { dt, gravity } = context
  const { externalVelocity, values } = character
  const weight = -gravity * values.gravityScale
  if (character.jumpHeight > 0 && (character.isGrounded || character.coyoteTimeLeft > TIME_ROUNDING)) {
    if (character.isGrounded) character.leaveGround(0)
    character.airVelocity[1] = character.groundVelocity[1] + Math.sqrt(2 * Math.max(weight, 0) * character.jumpHeight)
    externalVelocity[1] = Math.max(externalVelocity[1], 0)
    character.coyoteTimeLeft = 0
    character.jumpHeight = 0
  } else if (character.isGrounded) {
    if (weight < 0 || character.ownVelocity[1] > 0 || !holdOn(context, character)) character.leaveGround(0)
  }
  character.coyoteTimeLeft -= dt
  character.jumpBufferLeft -= dt
  if (character.jumpBufferLeft < -TIME_ROUNDING) character.jumpHeight = 0
}

/**
 * Keeps it on the ground under a small upward external velocity, which its weight then wears down. Returns false if it is
 * launched. So a bump is no hop, while a steady push of more than its weight adds up.
 */
function holdOn({ dt, gravity }: MoveContext, character: CharacterState): boolean {
  const { externalVelocity, ground, values } = character
  const speed = Math.min(externalVelocity[1], dot(externalVelocity, ground.normal))
  if (speed > MIN_LAUNCH_SPEED) return false
  const left = Math.max(Math.min(externalVelocity[1], MIN_LAUNCH_SPEED) + gravity * values.gravityScale * dt, 0)
  character.heldRise = speed > 0 && left > 0 ? character.heldRise + left * dt : 0
  if (character.heldRise > MIN_LAUNCH_RISE) return false
  externalVelocity[1] = left
  return true
}

function dragOf({ isGrounded, values }: CharacterState): number {
  return isGrounded ? values.groundDrag : values.airDrag
}

/** Sets `drift` to how far external velocity takes it as that fades, which is the same at any tick rate. */
function findDrift(character: CharacterState, dt: number): Vec3 {
  const drag = dot(character.externalVelocity, character.externalVelocity) > 0 ? dragOf(character) : 0
  return scale(drift, character.externalVelocity, drag > 0 ? -math.expm1(-drag * dt) / drag : dt)
}

/** Shortens a part of its move by as much as a push has already moved it that way, and uses that much of the push up. */
function discountPush(part: Vec3): void {
  const sizeSquared = dot(pushed, pushed)
  if (sizeSquared === 0) return
  const share = Math.min(Math.max(dot(part, pushed) / sizeSquared, 0), 1)
  addScaled(part, part, pushed, -share)
  scale(pushed, pushed, 1 - share)
}

function applyDrag(character: CharacterState, dt: number): void {
  const { externalVelocity } = character
  const speed = length(externalVelocity)
  if (speed === 0) return
  const rise = externalVelocity[1]
  scale(externalVelocity, externalVelocity, speed < FADED ? 0 : math.exp(-dragOf(character) * dt))
  // The ground's drag acts along the ground.
  if (character.isGrounded) externalVelocity[1] = rise
}

/** Returns the metres that it went up or down by steps, leaving out slopes. */
function moveOnGround({ around, dt }: MoveContext, character: CharacterState): number {
  const { position } = character
  addScaled(move, findDrift(character, dt), character.ownVelocity, dt)
  discountPush(move)
  move[1] = 0
  readVector(walkStart, position)
  readVector(oldFaceNormal, character.faceNormal)
  walk(around, character, move)
  subtract(move, position, walkStart)
  const before = riseOf(oldFaceNormal, move)
  const after = riseOf(character.faceNormal, move)
  return move[1] - Math.min(Math.max(move[1], Math.min(before, after)), Math.max(before, after))
}

/** Returns 0: there are no steps in the air. */
function moveInAir({ around, dt, gravity }: MoveContext, character: CharacterState): number {
  const { ownVelocity, airVelocity } = character
  const acceleration = gravity * character.values.gravityScale
  scale(move, ownVelocity, dt)
  move[1] = 0
  discountPush(move)
  move[1] = 0
  slide(around, character, move, UP)
  addScaled(drift, findDrift(character, dt), airVelocity, dt)
  drift[1] += (ownVelocity[1] + (acceleration * dt) / 2) * dt
  discountPush(drift)
  character.readPassiveVelocity(passive)
  airVelocity[1] += acceleration * dt
  sweepThroughAir(around, character, drift, passive, acceleration)
  return 0
}

/** Draws it where it would be without the step, and lets that catch up as a critically damped spring does. */
function hideStep(character: CharacterState, stepped: number, dt: number): void {
  const limit = character.height * MAX_LAG_SHARE
  const lift = Math.min(Math.max(character.lift - stepped, -limit), limit)
  if (Math.abs(lift) + Math.abs(character.liftSpeed) / CATCH_UP_RATE < CAUGHT_UP) {
    character.lift = 0
    character.liftSpeed = 0
    return
  }
  const decay = math.exp(-CATCH_UP_RATE * dt)
  const pull = (character.liftSpeed + CATCH_UP_RATE * lift) * dt
  character.lift = (lift + pull) * decay
  character.liftSpeed = (character.liftSpeed - CATCH_UP_RATE * pull) * decay
}
