import { type Encounter, math, type Surroundings, type Vec3 } from '../../api/index.js'
import { Planes } from './planes.js'
import { pushers } from './pushers.js'
import { type CharacterState, TOUCH_GAP, ZERO } from './state.js'

const { add, dot, length, readVector, setVector, subtract, vec3 } = math

/** Metres. A shallower overlap is a touch, and is left alone: correcting it would make a character at rest shiver. */
export const OVERLAP = 2e-4
/** Metres. A character that cannot get further out than this is crushed. */
export const CRUSH_DEPTH = 0.02
/** A body enters the capsule by at most this share of its radius at a time, so the shortest way out is the way in. */
const SAFE_SHARE = 0.5
const MAX_PARTS = 256
/** A character moves out by at most this many times the depth. A narrower wedge would shoot it out. */
const MAX_LEVERAGE = 4
const MAX_ROUNDS = 4
const HALVINGS = 10
/** Metres. Ground that was this far away at the start of the tick no longer carries it. */
const GROUND_REACH = 0.1

// The ranks of obstacles. Where there is no room, the highest rank is the first that may overlap the character.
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

function rankOf(character: CharacterState, { motion, body }: Encounter): number {
  if (motion === 'static') return STATIC
  return character.isGrounded && body === character.ground.body ? GROUND : PUSHER
}

/** Whether an overlap always moves it. That of a character never does, and that of a dynamic body only from underfoot. */
function displaces(character: CharacterState, found: Encounter): boolean {
  if (found.motion !== 'dynamic') return found.motion !== 'mover'
  return character.isGrounded ? found.body === character.ground.body : character.isWalkable(found.normal)
}

/** Sets `pressing` to what may displace it within `range`, and returns their number. */
function gatherPressing(around: Surroundings, character: CharacterState, range: number): number {
  let count = 0
  for (let i = 0, found = around.measure(character.position, range); i < found; i++) {
    const encounter = around.found[i]
    const slack = displaces(character, encounter) ? 0 : pushers.slackOf(encounter)
    if (slack < 0) continue
    encounter.distance += slack
    pressing[count++] = encounter
  }
  return count
}

/** Sets `way` to a move within `limit` that leaves those of `rank` at most `slack` deep, and lower ranks not at all. */
function findWay(character: CharacterState, count: number, limit: number, rank: number, slack: number): boolean {
  planes.clear()
  planes.addLocks(character.freedom)
  for (let i = 0; i < count; i++) {
    const { normal, distance } = pressing[i]
    const ownRank = rankOf(character, pressing[i])
    if (ownRank <= rank)
      planes.add(normal, distance < -OVERLAP || distance > 0 ? -distance - (ownRank === rank ? slack : 0) : 0)
  }
  return planes.confine(setVector(way, 0, 0, 0)) && length(way) <= limit
}

/** Sets `way` where there is no room, leaving as little overlap as it can. */
function findLeastOverlap(character: CharacterState, count: number, limit: number, depth: number): void {
  let rank = PUSHER
  while (rank > STATIC && !findWay(character, count, limit, rank, depth)) rank--
  let tooLittle = 0
  let enough = depth
  for (let i = 0; i < HALVINGS; i++) {
    const slack = (tooLittle + enough) / 2
    if (findWay(character, count, limit, rank, slack)) enough = slack
    else tooLittle = slack
  }
  findWay(character, count, limit, rank, enough)
  // A dynamic body is never quite parallel to a wall, and the character would slide far along that wedge for little gain.
  if (pushers.count > 0 && rank === PUSHER) findWay(character, count, limit, rank, enough + length(way) / MAX_LEVERAGE)
}

/** Records what pushes it along `way`, and what still crushes it. Returns false if it is stuck in something static. */
function takePushes(around: Surroundings, character: CharacterState, count: number, pushed: Vec3): boolean {
  let isPushed = false
  let isFree = true
  for (let i = 0; i < count; i++) {
    const found = pressing[i]
    const left = -found.distance - dot(found.normal, way)
    if (found.motion === 'static' && left > CRUSH_DEPTH) isFree = false
    if (found.motion === 'static' || found.distance >= -OVERLAP) continue
    isPushed = true
    // A dynamic pusher has had its impulse, and is held back if there is no room.
    if (!displaces(character, found)) continue
    const isNew = rankOf(character, found) === PUSHER && !character.contacts.find(found.entity, found.normal)
    if (isNew) character.addBlockingContact(around, found, character.readPassiveVelocity(passive))
    if (left <= Math.max(character.crushDepth, CRUSH_DEPTH)) continue
    character.crusher = found.entity
    character.crushDepth = left
  }
  if (isPushed) add(pushed, pushed, way)
  return isFree
}

/** Moves it out of what overlaps it. Returns false if that needs a wider search. */
function separate(around: Surroundings, character: CharacterState, pushed: Vec3): boolean {
  const radius = around.moverRadius
  for (let round = 0; round < MAX_ROUNDS; round++) {
    let depth = 0
    for (let i = 0, count = gatherPressing(around, character, 0); i < count; i++) {
      if (pressing[i].motion === 'static' && pressing[i].distance <= -radius) return false
      depth = Math.max(depth, -pressing[i].distance)
    }
    if (depth <= OVERLAP) break
    const limit = Math.min(depth * MAX_LEVERAGE, radius)
    const count = gatherPressing(around, character, limit + TOUCH_GAP)
    const hasRoom = findWay(character, count, limit, PUSHER, 0)
    if (!hasRoom) findLeastOverlap(character, count, limit, depth)
    add(character.position, character.position, character.lock(way))
    const isFree = takePushes(around, character, count, pushed)
    if (!hasRoom) return isFree
  }
  return true
}

/** Moves it out of the `pushers`, as far as there is room, outside its own move. */
export function giveWay(around: Surroundings, character: CharacterState): void {
  const { position, contacts, crusher, crushDepth } = character
  const { count } = contacts
  readVector(anchor, position)
  separate(around, character, readVector(carried, ZERO))
  add(character.footing, character.footing, subtract(travel, position, anchor))
  character.isClear = false
  // The tick's contacts and its crush have been reported already.
  contacts.count = count
  character.crusher = crusher
  character.crushDepth = crushDepth
}

/** How deep it is in what it cannot stay in: anything but a character or a dynamic body that it does not stand on. */
export function measureOverlap(around: Surroundings, character: CharacterState): number {
  let depth = 0
  for (let i = 0, count = around.measure(character.position, 0); i < count; i++) {
    if (displaces(character, around.found[i])) depth = Math.max(depth, -around.found[i].distance)
  }
  return depth
}

/** Whether moving ground is still underfoot. It may have been teleported, or its id given to another. */
export function isStillOnGround(around: Surroundings, character: CharacterState, dt: number): boolean {
  around.setTime(0)
  const count = around.measure(character.position, GROUND_REACH)
  around.setTime(dt)
  for (let i = 0; i < count; i++) if (around.found[i].entity === character.ground.entity) return true
  return false
}

/**
 * Lets the world move through the tick: the ground carries the character, and kinematic bodies and `pushers` push it,
 * by `pushed`. Returns false if it is stuck in something static.
 */
export function ride(around: Surroundings, character: CharacterState, dt: number, pushed: Vec3): boolean {
  const { position, ground, groundVelocity } = character
  readVector(pushed, ZERO)
  if (character.isClear && around.isUnchanged(position)) return true
  const groundSpeed = character.isGrounded ? length(groundVelocity) : 0
  const passing = (Math.max(around.getKinematicSpeed(position), pushers.speed) + groundSpeed) * dt
  const parts = Math.min(Math.ceil(passing / (around.moverRadius * SAFE_SHARE)), MAX_PARTS) || 1
  readVector(anchor, position)
  readVector(carried, ZERO)
  let isFree = true
  around.freezeOneWays(position)
  for (let part = 1; part <= parts; part++) {
    const seconds = part === parts ? dt : (dt * part) / parts
    around.setTime(seconds)
    if (groundSpeed > 0) {
      character.lock(around.getTravel(travel, ground.entity, anchor, seconds))
      subtract(position, add(position, position, travel), carried)
      readVector(carried, travel)
    }
    isFree = separate(around, character, pushed)
  }
  around.oneWays.isFrozen = false
  add(character.footing, character.footing, subtract(travel, position, anchor))
  return isFree
}
