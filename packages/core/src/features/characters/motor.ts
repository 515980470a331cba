import { math, teleport, type Vec3 } from '../../api/index.js'
import { takeBlows, weighDown } from './dynamics.js'
import { isInside, moveOut } from './escape.js'
import { fly, landIfSupported } from './flight.js'
import { feelAround, rebound, reportTouches } from './rebound.js'
import { isStillOnGround, ride } from './riding.js'
import { type Tick, UP, type Walker, ZERO } from './walker.js'
import { riseOf, slide, walk } from './walking.js'

const { add, addScaled, clampLength, dot, integrateQuat, length, readVector, scale, setVector, subtract, vec3 } = math

/** m/s. External velocity that leaves the ground more slowly than this stays on it. */
const MIN_LAUNCH_SPEED = 0.5
/** m/s. External velocity that has faded to this is gone. */
const FADED = 1e-3
/** m/s. No part of its velocity exceeds this, as for a body by default. */
const MAX_SPEED = 500
/** Seconds. A time that is a whole number of ticks must not end one early through rounding. */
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
const oldSlope = vec3()

/** One tick of one character. `around.begin` has been called for it. */
export function advanceCharacter(tick: Tick, walker: Walker): void {
  const { around, dt } = tick
  const { position, ground, lastTouches } = walker
  walker.lastTouches = walker.touches
  walker.touches = lastTouches
  lastTouches.count = 0
  walker.crusher = 0
  walker.crushDepth = 0
  if (walker.isPlaced) {
    getOut(tick, walker, 0)
    landIfSupported(around, walker)
    around.setTime(dt)
  }

  if (walker.isGrounded) followGround(tick, walker)
  accelerate(tick, walker)
  takeBlows(tick, walker)
  takeOff(tick, walker)
  readVector(start, position)
  const isFree = ride(around, walker, dt, pushed)
  if (!isFree) getOut(tick, walker, dt)
  if (dot(walker.nudge, walker.nudge) > 0) slide(around, walker, walker.nudge, walker.isGrounded ? ground.normal : UP)
  // Getting out of something that stands still is no velocity.
  const isCarried = length(pushed) > 0 || (walker.isGrounded && length(walker.groundVelocity) > 0)
  if (!isFree || !isCarried) readVector(start, position)

  const wasGrounded = walker.isGrounded
  const stepped = wasGrounded ? moveOnGround(tick, walker) : moveInAir(tick, walker)
  rebound(tick, walker, wasGrounded)
  if (!wasGrounded && !walker.isGrounded) landIfSupported(around, walker)
  fade(walker, dt)

  scale(walker.velocity, subtract(change, position, start), 1 / dt)
  if (wasGrounded) walker.velocity[1] -= stepped / dt
  else walker.velocity[1] = walker.readPassiveVelocity(passive)[1] + walker.own[1]
  feelAround(tick, walker)
  if (walker.isGrounded && ground.motion === 'dynamic') weighDown(tick, walker)
  else walker.sinking = 0
  hideStep(walker, stepped, dt)
  walker.mover.moveTo(walker.pose, walker.velocity, walker.lift)
  reportTouches(walker)
}

/** Takes it out of what it is inside, `seconds` into the tick, as a teleport. */
function getOut({ physics, around, dt }: Tick, walker: Walker, seconds: number): void {
  const { position } = walker
  around.setTime(seconds)
  walker.isPlaced = false
  walker.escapeWait -= dt
  if (walker.escapeWait > 0 || !isInside(around, position)) return
  if (moveOut(around, position)) {
    teleport(physics, walker.entity, { position })
    walker.ground.entity = 0
    around.begin(walker.entity)
    around.setTime(seconds)
  } else walker.escapeWait = ESCAPE_PAUSE
}

/** Takes on this tick's velocity and turn of the ground. */
function followGround({ around, dt }: Tick, walker: Walker): void {
  const { ground, groundVelocity, pose } = walker
  scale(groundVelocity, around.getTravel(change, ground.entity, pose.position, dt), 1 / dt)
  const spin = around.getAngularVelocity(change, ground.entity)[1]
  if (spin === 0 && dot(groundVelocity, groundVelocity) === 0) return
  if (!isStillOnGround(around, walker, dt)) readVector(groundVelocity, ZERO)
  else if (walker.values.turnsWithGround) integrateQuat(pose.rotation, pose.rotation, setVector(change, 0, spin, 0), dt)
}

function accelerate({ dt, gravity }: Tick, walker: Walker): void {
  const { own, values } = walker
  const acceleration = walker.isGrounded ? values.groundAcceleration : values.airAcceleration
  clampLength(readVector(move, walker.move), MAX_SPEED)
  if (gravity * values.gravityScale !== 0) move[1] = 0
  if (acceleration === null) readVector(own, move)
  else add(own, own, clampLength(subtract(change, move, own), acceleration * dt))
  if (gravity * values.gravityScale !== 0) own[1] = 0
  clampLength(walker.external, MAX_SPEED)
  clampLength(walker.air, MAX_SPEED)
}

/** Leaves the ground for a jump, a launch or a lack of weight. */
function takeOff({ dt, gravity }: Tick, walker: Walker): void {
  const { external, ground, values } = walker
  const weight = -gravity * values.gravityScale
  if (walker.jumpHeight > 0 && (walker.isGrounded || walker.coyoteLeft > TIME_ROUNDING)) {
    if (walker.isGrounded) walker.leaveGround(0)
    walker.air[1] = walker.groundVelocity[1] + Math.sqrt(2 * Math.max(weight, 0) * walker.jumpHeight)
    external[1] = Math.max(external[1], 0)
    walker.coyoteLeft = 0
    walker.jumpHeight = 0
  } else if (walker.isGrounded) {
    const isLaunched = Math.min(external[1], dot(external, ground.normal)) > MIN_LAUNCH_SPEED
    if (isLaunched || weight < 0 || walker.own[1] > 0) walker.leaveGround(0)
    else external[1] = 0
  }
  walker.coyoteLeft -= dt
  walker.jumpLeft -= dt
  if (walker.jumpLeft < -TIME_ROUNDING) walker.jumpHeight = 0
}

function dragOf({ isGrounded, values }: Walker): number {
  return isGrounded ? values.groundDrag : values.airDrag
}

/** Sets `drift` to how far external velocity takes it as that fades, which is the same at any tick rate. */
function findDrift(walker: Walker, dt: number): Vec3 {
  const drag = dot(walker.external, walker.external) > 0 ? dragOf(walker) : 0
  return scale(drift, walker.external, drag > 0 ? -Math.expm1(-drag * dt) / drag : dt)
}

/** A push that has already taken it some of the way counts toward `drift`. */
function discountPush(): void {
  const size = length(pushed)
  if (size > 0) addScaled(drift, drift, pushed, -Math.min(Math.max(dot(drift, pushed) / size ** 2, 0), 1))
}

function fade(walker: Walker, dt: number): void {
  const { external } = walker
  const speed = length(external)
  if (speed > 0) scale(external, external, speed < FADED ? 0 : Math.exp(-dragOf(walker) * dt))
}

/** Returns the metres that it went up or down by steps, as against slopes. */
function moveOnGround({ around, dt }: Tick, walker: Walker): number {
  const { position } = walker
  findDrift(walker, dt)
  discountPush()
  addScaled(move, drift, walker.own, dt)
  move[1] = 0
  readVector(walkStart, position)
  readVector(oldSlope, walker.slope)
  walk(around, walker, move)
  subtract(move, position, walkStart)
  const before = riseOf(oldSlope, move)
  const after = riseOf(walker.slope, move)
  return move[1] - Math.min(Math.max(move[1], Math.min(before, after)), Math.max(before, after))
}

/** Returns 0: there are no steps in the air. */
function moveInAir({ around, dt, gravity }: Tick, walker: Walker): number {
  const { own, air } = walker
  const acceleration = gravity * walker.values.gravityScale
  scale(move, own, dt)
  move[1] = 0
  slide(around, walker, move, UP)
  addScaled(drift, findDrift(walker, dt), air, dt)
  drift[1] += (own[1] + (acceleration * dt) / 2) * dt
  discountPush()
  walker.readPassiveVelocity(passive)
  air[1] += acceleration * dt
  fly(around, walker, drift, passive, acceleration)
  return 0
}

/** Draws it where it would be without the step, and lets that catch up as a critically damped spring does. */
function hideStep(walker: Walker, stepped: number, dt: number): void {
  const limit = walker.height * MAX_LAG_SHARE
  const lift = Math.min(Math.max(walker.lift - stepped, -limit), limit)
  if (Math.abs(lift) + Math.abs(walker.liftSpeed) / CATCH_UP_RATE < CAUGHT_UP) {
    walker.lift = 0
    walker.liftSpeed = 0
    return
  }
  const decay = Math.exp(-CATCH_UP_RATE * dt)
  const pull = (walker.liftSpeed + CATCH_UP_RATE * lift) * dt
  walker.lift = (lift + pull) * decay
  walker.liftSpeed = (walker.liftSpeed - CATCH_UP_RATE * pull) * decay
}
