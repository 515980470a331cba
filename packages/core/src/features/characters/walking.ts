import { math, type Surroundings, type Vec3 } from '../../api/index.js'
import { Planes } from './planes.js'
import { type CharacterState, Support, UP } from './state.js'
import { isFloor, settle, stepLimit, sweep, WALL_Y } from './support.js'

const { dot, length, normalize, readVector, scale, setVector, subtract, vec3 } = math

/** A move meets at most this many surfaces. */
export const MAX_SLIDES = 8
/** Metres. A shorter move is none. */
export const MIN_TRAVEL = 1e-8
/** A walk is made in strides of this share of the radius, so that it finds every step at any speed. */
const STRIDE_SHARE = 0.5
const MAX_STRIDES = 256
/** Metres. A step is taken only if it gets this much further than staying down. */
const MIN_GAIN = 1e-6
/** However steep the ground may be, it is followed downward at no more than this many metres for each metre. */
const MAX_DESCENT = 3

/** Metres. Even without snapping, it must find the ground that it touches. */
const MIN_REACH = 0.005

const planes = new Planes()
const floors = Array.from({ length: MAX_SLIDES + 1 }, () => vec3())
const walls = Array.from({ length: MAX_SLIDES }, () => vec3())
const found = new Support()
const remaining = vec3()
const direction = vec3()
const flattened = vec3()
const passive = vec3()
const stride = vec3()
const start = vec3()
const blockedAt = vec3()
const gain = vec3()

/** How much a plane rises along a level `move`. */
export function riseOf(normal: Vec3, move: Vec3): number {
  return -(normal[0] * move[0] + normal[2] * move[2]) / normal[1]
}

/** Of the floors that it touches, the one that it must follow along a level `move`. */
function leadingFloor(count: number, move: Vec3): Vec3 {
  let floor = floors[0]
  for (let i = 1; i < count; i++) if (riseOf(floors[i], move) > riseOf(floor, move)) floor = floors[i]
  return floor
}

/** Sets `direction` to what is left of `remaining` along the floor and within the walls, and returns its length. */
function steer(floorCount: number, wallCount: number): number {
  let floor = leadingFloor(floorCount, remaining)
  readVector(direction, remaining)
  for (let pass = 0; pass < floorCount && wallCount > 0; pass++) {
    planes.clear()
    for (let i = 0; i < wallCount; i++) {
      // The line in which a wall, a steep slope or a ceiling meets the floor, seen from above.
      const wall = walls[i]
      const share = wall[1] / floor[1]
      const size = normalize(setVector(flattened, wall[0] - floor[0] * share, 0, wall[2] - floor[2] * share))
      if (size > 0) planes.add(flattened)
    }
    planes.confine(readVector(direction, remaining))
    const followed = floor
    floor = leadingFloor(floorCount, direction)
    if (floor === followed) break
  }
  direction[1] = riseOf(floor, direction)
  return normalize(direction)
}

/**
 * Makes a level `move` that starts on `floor`. It follows walkable slopes and slides along all else. Returns true if it
 * ran into something that may be a step.
 */
export function slide(around: Surroundings, character: CharacterState, move: Vec3, floor: Vec3): boolean {
  let floorCount = 1
  let wallCount = 0
  let mayStep = false
  readVector(floors[0], floor)
  readVector(remaining, move)
  for (let i = 0; i < MAX_SLIDES; i++) {
    const distance = steer(floorCount, wallCount)
    const hit = distance > MIN_TRAVEL ? sweep(around, character.position, direction, distance) : null
    if (!hit) break
    scale(remaining, remaining, 1 - hit.distance / distance)
    if (isFloor(character, hit)) {
      readVector(floors[floorCount++], hit.normal)
      continue
    }
    readVector(walls[wallCount++], hit.normal)
    character.addBlockingContact(around, hit, character.readPassiveVelocity(passive))
    // Against an upright face, the point may be anywhere along the capsule.
    mayStep ||= hit.normal[1] > WALL_Y ? hit.point[1] <= stepLimit(character) : hit.normal[1] >= -WALL_Y
  }
  return mayStep
}

/** Tries the stride from `start` again as up, forward and down. If that is no better, it stays where it was stopped. */
function step(around: Surroundings, character: CharacterState, firstContact: number, reach: number): boolean {
  const { position, contacts } = character
  const limit = stepLimit(character)
  const blockedContacts = contacts.count
  if (limit <= start[1]) return false
  readVector(blockedAt, position)
  sweep(around, readVector(position, start), UP, limit - start[1])
  slide(around, character, stride, UP)
  const isFurther = dot(subtract(gain, position, blockedAt), stride) > MIN_GAIN * length(stride)
  if (isFurther && settle(around, character, position[1] - start[1] + reach, found) && found.point[1] <= limit) {
    contacts.drop(firstContact, blockedContacts)
    return true
  }
  contacts.count = blockedContacts
  readVector(position, blockedAt)
  return false
}

/** Makes a level `move` on the ground, over steps and down slopes. It may end in the air. */
export function walk(around: Surroundings, character: CharacterState, move: Vec3): void {
  const { values, position, ground, contacts } = character
  const strides = Math.min(Math.ceil(length(move) / (around.moverRadius * STRIDE_SHARE)), MAX_STRIDES) || 1
  scale(stride, move, 1 / strides)
  const descent = Math.min(math.tan(values.maxSlope), MAX_DESCENT) * length(stride)
  const reach = Math.max(values.snapDistance, MIN_REACH) + (values.snapDistance > 0 ? descent : 0)
  for (let i = 0; i < strides; i++) {
    if (!character.isGrounded) {
      slide(around, character, stride, UP)
      continue
    }
    const firstContact = contacts.count
    readVector(start, position)
    const mayStep = slide(around, character, stride, ground.normal)
    const hasStepped = mayStep && step(around, character, firstContact, reach)
    // Following a slope beyond its crest, or the curve over an edge, leaves it above the ground.
    const overshoot = Math.max(position[1] - start[1], 0)
    if (hasStepped || settle(around, character, reach + overshoot, found)) character.stand(found)
    else character.leaveGround(values.coyoteTime)
  }
}
