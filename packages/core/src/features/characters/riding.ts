import { type Encounter, math, type Surroundings, type Vec3 } from '../../api/index.js'
import { Planes } from './planes.js'
import { TOUCH_GAP, type Walker, ZERO } from './walker.js'

const { add, dot, length, readVector, setVector, subtract, vec3 } = math

/** Metres. A shallower overlap is a touch, and is left alone: correcting it would make a character at rest shiver. */
export const OVERLAP = 2e-4
/** Metres. A character that cannot get further out than this is crushed. */
export const CRUSH_DEPTH = 0.02
/** Nothing gets deeper into the capsule at a time than this share of its radius, so the way out is the way in. */
const SAFE_SHARE = 0.5
const MAX_PARTS = 256
/** A character moves out by at most this many times the depth. A narrower wedge would shoot it out like a pip. */
const MAX_LEVERAGE = 4
const MAX_ROUNDS = 4
const HALVINGS = 10
/** Metres. Ground that was this far away at the start of the tick no longer carries it. */
const GROUND_REACH = 0.1

// Where not all can be kept out, the highest rank gives way first.
const STATIC = 0
const GROUND = 1
const PUSHER = 2

const planes = new Planes()
const pressing: Encounter[] = []
const way = vec3()
const passive = vec3()
const anchor = vec3()
const carried = vec3()
const travel = vec3()

function rankOf(walker: Walker, { motion, body }: Encounter): number {
  if (motion === 'static') return STATIC
  return walker.isGrounded && body === walker.ground.body ? GROUND : PUSHER
}

/** Other characters and dynamic bodies push by velocity, except for a body that is underfoot. */
function displaces(walker: Walker, found: Encounter): boolean {
  if (found.motion !== 'dynamic') return found.motion !== 'mover'
  return found.normal[1] >= walker.minGroundY && (!walker.isGrounded || found.body === walker.ground.body)
}

/** Sets `pressing` to what may displace it within `range`, and returns their number. */
function gatherPressing(around: Surroundings, walker: Walker, range: number): number {
  let count = 0
  for (let i = 0, found = around.measure(walker.position, range); i < found; i++) {
    if (displaces(walker, around.found[i])) pressing[count++] = around.found[i]
  }
  return count
}

/** Sets `way` to a move within `limit` that leaves those of `rank` at most `slack` deep, and lower ranks not at all. */
function findWay(walker: Walker, count: number, limit: number, rank: number, slack: number): boolean {
  planes.clear()
  for (let i = 0; i < count; i++) {
    const { normal, distance } = pressing[i]
    const own = rankOf(walker, pressing[i])
    if (own <= rank)
      planes.add(normal, distance < -OVERLAP || distance > 0 ? -distance - (own === rank ? slack : 0) : 0)
  }
  return planes.confine(setVector(way, 0, 0, 0)) && length(way) <= limit
}

/** Sets `way` where there is no room, leaving as little overlap as it can. */
function giveWay(walker: Walker, count: number, limit: number, depth: number): void {
  let rank = PUSHER
  while (rank > STATIC && !findWay(walker, count, limit, rank, depth)) rank--
  let tooLittle = 0
  let enough = depth
  for (let i = 0; i < HALVINGS; i++) {
    const slack = (tooLittle + enough) / 2
    if (findWay(walker, count, limit, rank, slack)) enough = slack
    else tooLittle = slack
  }
  findWay(walker, count, limit, rank, enough)
}

/** Notes what pushes it along `way`, and what is left crushing it. Returns false if it is stuck in something static. */
function takePushes(around: Surroundings, walker: Walker, count: number, pushed: Vec3): boolean {
  let isPushed = false
  let isFree = true
  for (let i = 0; i < count; i++) {
    const found = pressing[i]
    const left = -found.distance - dot(found.normal, way)
    if (found.motion === 'static' && left > CRUSH_DEPTH) isFree = false
    if (found.motion === 'static' || found.distance >= -OVERLAP) continue
    isPushed = true
    const isNew = rankOf(walker, found) === PUSHER && !walker.touches.find(found.entity, found.normal)
    if (isNew) walker.meet(around, found, walker.readPassiveVelocity(passive))
    if (left <= Math.max(walker.crushDepth, CRUSH_DEPTH)) continue
    walker.crusher = found.entity
    walker.crushDepth = left
  }
  if (isPushed) add(pushed, pushed, way)
  return isFree
}

/** Moves it out of what overlaps it. Returns false if that needs a wider search. */
function separate(around: Surroundings, walker: Walker, pushed: Vec3): boolean {
  const radius = around.moverRadius
  for (let round = 0; round < MAX_ROUNDS; round++) {
    let depth = 0
    for (let i = 0, count = gatherPressing(around, walker, 0); i < count; i++) {
      if (pressing[i].motion === 'static' && pressing[i].distance <= -radius) return false
      depth = Math.max(depth, -pressing[i].distance)
    }
    if (depth <= OVERLAP) break
    const limit = Math.min(depth * MAX_LEVERAGE, radius)
    const count = gatherPressing(around, walker, limit + TOUCH_GAP)
    const hasRoom = findWay(walker, count, limit, PUSHER, 0)
    if (!hasRoom) giveWay(walker, count, limit, depth)
    add(walker.position, walker.position, way)
    const isFree = takePushes(around, walker, count, pushed)
    if (!hasRoom) return isFree
  }
  return true
}

/** Whether moving ground is still underfoot. It may have been teleported, or its id given to another. */
export function isStillOnGround(around: Surroundings, walker: Walker, dt: number): boolean {
  around.setTime(0)
  const count = around.measure(walker.position, GROUND_REACH)
  around.setTime(dt)
  for (let i = 0; i < count; i++) if (around.found[i].entity === walker.ground.entity) return true
  return false
}

/**
 * Lets the world move through the tick: the ground carries the character, and kinematic bodies push it, by `pushed`.
 * Returns false if it is stuck in something static.
 */
export function ride(around: Surroundings, walker: Walker, dt: number, pushed: Vec3): boolean {
  const { position, ground, groundVelocity } = walker
  readVector(pushed, ZERO)
  if (walker.isClear && around.isUnchanged(position)) return true
  const groundSpeed = walker.isGrounded ? length(groundVelocity) : 0
  const passing = (around.getKinematicSpeed(position) + groundSpeed) * dt
  const parts = Math.min(Math.ceil(passing / (around.moverRadius * SAFE_SHARE)), MAX_PARTS) || 1
  readVector(anchor, position)
  readVector(carried, ZERO)
  let isFree = true
  for (let part = 1; part <= parts; part++) {
    const seconds = part === parts ? dt : (dt * part) / parts
    around.setTime(seconds)
    if (groundSpeed > 0) {
      around.getTravel(travel, ground.entity, anchor, seconds)
      subtract(position, add(position, position, travel), carried)
      readVector(carried, travel)
    }
    isFree = separate(around, walker, pushed)
  }
  add(walker.footing, walker.footing, subtract(travel, position, anchor))
  return isFree
}
