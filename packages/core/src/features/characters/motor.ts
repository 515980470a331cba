import { math, teleport, type Vec3 } from '../../api/index.js'
import { landIfSupported, sweepThroughAir } from './airborne.js'
import { collideWithArrivals, holdBack, weighDown } from './dynamics.js'
import { isInside, moveOut } from './escape.js'
import { blow, swim } from './fluids.js'
import { countDownJump, tryJump } from './jumping.js'
import { climb } from './ladder.js'
import { flatten, riseOf, setRise } from './level.js'
import { addNearbyContacts, respondToContacts, submitContacts } from './response.js'
import { isStillOnGround, ride } from './riding.js'
import { isLiftedByRope, loadRopes, tetherFlight, tetherWalk, updateSwing } from './rope.js'
import { squeezeOut } from './squeeze.js'
import { type CharacterState, type MoveContext, ZERO } from './state.js'
import { slipToward, tractionOf } from './traction.js'
import { slide, walk } from './walking.js'

const { add, addScaled, clampLength, dot, integrateQuat, length, readVector, scale, subtract, vec3 } = math

/** m/s. External velocity that leaves the ground faster than this launches it at once. */
const MIN_LAUNCH_SPEED = 0.5
/** Metres: a little above the hop of that speed on Earth. Anything slower launches it once it would have risen this far. */
const MIN_LAUNCH_RISE = 0.013
/** m/s. External velocity that has faded to this is gone. */
const FADED = 1e-3
/** m/s. No part of its velocity exceeds this, as for a body by default. */
const MAX_SPEED = 500
/** m/s. A slower rise is rounding. */
const NO_RISE = 1e-5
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
const oldGroundVelocity = vec3()

/** One tick of one character. `around` answers for it. */
export function advanceCharacter(context: MoveContext, character: CharacterState): void {
  const { around, dt } = context
  const { position, ground, lastContacts, velocity, up } = character
  character.lastContacts = character.contacts
  character.contacts = lastContacts
  lastContacts.count = 0
  character.crusher = 0
  character.crushDepth = 0
  character.gravity = character.freeFall
  character.maxRise = character.freeFall === 0 ? MAX_SPEED : 0
  character.minRise = -character.maxRise
  if (character.wasTeleported) {
    escapeOverlap(context, character, 0)
    // A push that would not launch it from the ground does not keep it from starting there.
    landIfSupported(around, character, Math.min(Math.max(dot(character.externalVelocity, up), 0), MIN_LAUNCH_SPEED))
    around.setTime(dt)
  }
  character.landingSpeed = -1
  around.tethers.find(character.entity)
  const isTethered = around.tethers.count > 0

  if (character.isGrounded) followGround(context, character)
  swim(context, character)
  climb(context, character)
  blow(context, character)
  if (isTethered || character.isSwinging) updateSwing(context, character)
  if (!character.isSwinging) accelerate(context, character)
  clampLength(character.lock(character.externalVelocity), MAX_SPEED)
  clampLength(character.lock(character.airVelocity), MAX_SPEED)
  const meetsBodies = collideWithArrivals(context, character)
  takeOff(context, character)
  readVector(start, position)
  const isFree = ride(around, character, dt, pushed)
  if (!isFree) escapeOverlap(context, character, dt)
  else if (character.crusher !== 0) squeezeOut(context, character)
  if (dot(character.nudge, character.nudge) > 0)
    slide(around, character, character.nudge, character.isGrounded ? ground.normal : up)
  // Getting out of something that stands still does not count toward its velocity.
  const isCarried = length(pushed) > 0 || (character.isGrounded && length(character.groundVelocity) > 0)
  if (!isFree || !isCarried) readVector(start, position)

  const wasGrounded = character.isGrounded
  const stepped = wasGrounded ? moveOnGround(context, character) : moveInAir(context, character)
  if (isTethered) loadRopes(context, character)
  respondToContacts(context, character, wasGrounded)
  if (!wasGrounded && !character.isGrounded) landIfSupported(around, character, 0)
  fadeExternalVelocity(context, character)

  scale(velocity, subtract(change, position, start), 1 / dt)
  if (wasGrounded) addScaled(velocity, velocity, up, -stepped / dt)
  else if (character.isSwinging) readVector(velocity, character.airVelocity)
  else setRise(velocity, up, dot(add(passive, character.readPassiveVelocity(passive), character.ownVelocity), up))
  if (meetsBodies) holdBack(context, character)
  addNearbyContacts(context, character)
  if (character.isGrounded && ground.motion === 'dynamic') weighDown(context, character)
  else character.sinkSpeed = 0
  hideStep(character, stepped, dt)
  character.mover.moveTo(character.pose, velocity, character.lift)
  submitContacts(character)
  if (character.landingSpeed >= 0 && character.isGrounded) {
    const event = { entity: character.entity, ground: ground.entity, speed: character.landingSpeed }
    context.events.push({ mover: character.mover, event })
  }
}

/** Teleports it out of whatever it is inside, `seconds` into the tick. */
function escapeOverlap({ physics, around, dt }: MoveContext, character: CharacterState, seconds: number): void {
  const { position } = character
  around.setTime(seconds)
  character.wasTeleported = false
  character.escapeWait -= dt
  if (character.escapeWait > 0 || !isInside(around, position)) return
  if (moveOut(around, character)) {
    teleport(physics, character.entity, { position })
    character.ground.entity = 0
    character.look(around)
    around.setTime(seconds)
  } else character.escapeWait = ESCAPE_PAUSE
}

/** Takes on this tick's velocity and turn of the ground. */
function followGround({ around, dt }: MoveContext, character: CharacterState): void {
  const { ground, groundVelocity, beltVelocity, ownVelocity, pose, values, up } = character
  readVector(oldGroundVelocity, groundVelocity)
  character.lock(scale(groundVelocity, around.getTravel(change, ground.entity, pose.position, dt), 1 / dt))
  const spin = dot(around.getAngularVelocity(change, ground.entity), up)
  if (spin !== 0 || dot(groundVelocity, groundVelocity) > 0) {
    if (!isStillOnGround(around, character, dt)) readVector(groundVelocity, ZERO)
    else if (values.turnsWithGround) integrateQuat(pose.rotation, pose.rotation, scale(change, up, spin), dt)
  }
  character.lock(around.getBeltVelocity(beltVelocity, ground.entity, ground.normal))
  add(groundVelocity, groundVelocity, beltVelocity)
  // Feet that can slip take on a change of the ground's velocity only as fast as they hold.
  if (values.grip !== null)
    add(ownVelocity, ownVelocity, flatten(change, subtract(change, oldGroundVelocity, groundVelocity), up))
}

function limitRise({ up, minRise, maxRise }: CharacterState, velocity: Vec3): void {
  setRise(velocity, up, Math.min(Math.max(dot(velocity, up), minRise), maxRise))
}

function accelerate(context: MoveContext, character: CharacterState): void {
  const { ownVelocity, values, isGrounded, gravity } = character
  const acceleration = isGrounded ? values.groundAcceleration : values.airAcceleration
  limitRise(character, clampLength(character.lock(readVector(move, character.move)), MAX_SPEED))
  if (acceleration !== null && character.ladder === 0)
    add(move, ownVelocity, clampLength(subtract(change, move, ownVelocity), acceleration * context.dt))
  if (isGrounded && values.grip !== null && gravity !== 0) slipToward(context, character, move, values.grip)
  else readVector(ownVelocity, move)
  limitRise(character, character.lock(ownVelocity))
}

/** Leaves the ground for a jump, a launch, a rope or a lack of weight. */
function takeOff(context: MoveContext, character: CharacterState): void {
  tryJump(context, character)
  if (character.isGrounded) {
    const rises = character.gravity > 0 || dot(character.ownVelocity, character.up) > NO_RISE
    if (rises || isLiftedByRope(context, character) || !holdOn(context, character)) character.leaveGround(0)
  }
  countDownJump(character, context.dt)
}

/**
 * Keeps it on the ground under a small upward external velocity, which its weight then wears down. Returns false if it is
 * launched. So a bump is no hop, while a steady push of more than its weight adds up.
 */
function holdOn({ dt }: MoveContext, character: CharacterState): boolean {
  const { externalVelocity, ground, gravity, up } = character
  const rise = dot(externalVelocity, up)
  const speed = Math.min(rise, dot(externalVelocity, ground.normal))
  if (speed > MIN_LAUNCH_SPEED) return false
  const left = Math.max(Math.min(rise, MIN_LAUNCH_SPEED) + gravity * dt, 0)
  character.heldRise = speed > 0 && left > 0 ? character.heldRise + left * dt : 0
  if (character.heldRise > MIN_LAUNCH_RISE) return false
  setRise(externalVelocity, up, left)
  return true
}

/** Per second: how quickly its external velocity fades, which must not be zero. */
function dragOf(context: MoveContext, character: CharacterState): number {
  const { groundDrag, airDrag, grip } = character.values
  if (!character.isGrounded) return Math.max(airDrag, character.fluidDrag)
  if (grip === null) return groundDrag
  return Math.min(groundDrag, tractionOf(context, character, grip) / length(character.externalVelocity))
}

/** Sets `drift` to how far external velocity takes it as that fades, which is the same at any tick rate. */
function findDrift(context: MoveContext, character: CharacterState): Vec3 {
  const { dt } = context
  const drag = dot(character.externalVelocity, character.externalVelocity) > 0 ? dragOf(context, character) : 0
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

function fadeExternalVelocity(context: MoveContext, character: CharacterState): void {
  const { externalVelocity, up } = character
  const speed = length(externalVelocity)
  if (speed === 0) return
  const rise = dot(externalVelocity, up)
  scale(externalVelocity, externalVelocity, speed < FADED ? 0 : math.exp(-dragOf(context, character) * context.dt))
  // The ground's drag acts along the ground.
  if (character.isGrounded) setRise(externalVelocity, up, rise)
}

/** Returns the metres that it went up or down by steps, leaving out slopes. */
function moveOnGround(context: MoveContext, character: CharacterState): number {
  const { around, dt } = context
  const { position, up } = character
  addScaled(move, findDrift(context, character), character.ownVelocity, dt)
  addScaled(move, move, character.beltVelocity, dt)
  discountPush(move)
  flatten(move, move, up)
  if (around.tethers.count > 0) tetherWalk(context, character, move)
  readVector(walkStart, position)
  readVector(oldFaceNormal, character.faceNormal)
  walk(around, character, move)
  const rise = dot(subtract(move, position, walkStart), up)
  const before = riseOf(oldFaceNormal, flatten(move, move, up), up)
  const after = riseOf(character.faceNormal, move, up)
  return rise - Math.min(Math.max(rise, Math.min(before, after)), Math.max(before, after))
}

/** Returns 0: there are no steps in the air. */
function moveInAir(context: MoveContext, character: CharacterState): number {
  const { around, dt } = context
  const { ownVelocity, airVelocity, gravity, up } = character
  scale(move, ownVelocity, dt)
  flatten(move, move, up)
  discountPush(move)
  flatten(move, move, up)
  slide(around, character, move, up)
  addScaled(drift, findDrift(context, character), airVelocity, dt)
  addScaled(drift, drift, up, (dot(ownVelocity, up) + (gravity * dt) / 2) * dt)
  discountPush(drift)
  if (around.tethers.count > 0) tetherFlight(context, character, drift)
  character.readPassiveVelocity(passive)
  addScaled(airVelocity, airVelocity, up, gravity * dt)
  sweepThroughAir(around, character, drift, passive, gravity)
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
