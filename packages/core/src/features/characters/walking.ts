import { math, type Surroundings, type Vec3 } from '../../api/index.js'
import { flatten, normalizePart, riseOf } from './level.js'
import { Planes } from './planes.js'
import { type CharacterState, Support } from './state.js'
import { isFloor, settle, stepLimit, sweep, WALL_RISE } from './support.js'

const { addScaled, dot, length, normalize, readVector, scale, subtract, vec3 } = math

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

/** Of the floors that it touches, the one that it must follow along a level `move`. */
function leadingFloor(count: number, move: Vec3, up: Vec3): Vec3 {
  let floor = floors[0]
  for (let i = 1; i < count; i++) if (riseOf(floors[i], move, up) > riseOf(floor, move, up)) floor = floors[i]
  return floor
}

/** Sets `direction` to what is left of `remaining` along the floor and within the walls, and returns its length. */
function steer(floorCount: number, wallCount: number, up: Vec3): number {
  let floor = leadingFloor(floorCount, remaining, up)
  readVector(direction, remaining)
  for (let pass = 0; pass < floorCount && wallCount > 0; pass++) {
    planes.clear()
    for (let i = 0; i < wallCount; i++) {
      // The line in which a wall, a steep slope or a ceiling meets the floor, seen from above.
      const wall = walls[i]
      addScaled(flattened, wall, floor, -dot(wall, up) / dot(floor, up))
      if (normalizePart(flatten(flattened, flattened, up)) > 0) planes.add(flattened)
    }
    planes.confine(readVector(direction, remaining))
    const followed = floor
    floor = leadingFloor(floorCount, direction, up)
    if (floor === followed) break
  }
  addScaled(direction, direction, up, riseOf(floor, direction, up))
  return normalize(direction)
}

/**
 * Makes a level `move` that starts on `floor`. It follows walkable slopes and slides along all else. Returns true if it
 * ran into something that may be a step.
 */
export function slide(around: Surroundings, character: CharacterState, move: Vec3, floor: Vec3): boolean {
  const { position, up } = character
  let floorCount = 1
  let wallCount = 0
  let mayStep = false
  readVector(floors[0], floor)
  readVector(remaining, move)
  for (let i = 0; i < MAX_SLIDES; i++) {
    const distance = steer(floorCount, wallCount, up)
    const hit = distance > MIN_TRAVEL ? sweep(around, character, position, direction, distance) : null
    if (!hit) break
    scale(remaining, remaining, 1 - hit.distance / distance)
    if (isFloor(character, hit)) {
      readVector(floors[floorCount++], hit.normal)
      continue
    }
    readVector(walls[wallCount++], hit.normal)
    character.addBlockingContact(around, hit, character.readPassiveVelocity(passive))
    // Against an upright face, the point may be anywhere along the capsule.
    const rise = dot(hit.normal, up)
    mayStep ||= rise > WALL_RISE ? dot(hit.point, up) <= stepLimit(character) : rise >= -WALL_RISE
  }
  return mayStep
}

/** Tries the stride from `start` again as up, forward and down. If that is no better, it stays where it was stopped. */
function step(around: Surroundings, character: CharacterState, firstContact: number, reach: number): boolean {
  const { position, contacts, up } = character
  const height = dot(start, up)
  const limit = stepLimit(character)
  const blockedContacts = contacts.count
  if (limit <= height) return false
  readVector(blockedAt, position)
  sweep(around, character, readVector(position, start), up, limit - height)
  slide(around, character, stride, up)
  const isFurther = dot(subtract(gain, position, blockedAt), stride) > MIN_GAIN * length(stride)
  if (
    isFurther &&
    settle(around, character, dot(position, up) - height + reach, found) &&
    dot(found.point, up) <= limit
  ) {
    contacts.drop(firstContact, blockedContacts)
    return true
  }
  contacts.count = blockedContacts
  readVector(position, blockedAt)
  return false
}

/** Whether nothing holds up what it stands on, so that there is no edge to jump from late. */
function isOnLooseBody(around: Surroundings, { ground }: CharacterState): boolean {
  return ground.motion === 'dynamic' && around.getLooseMass(ground.body) < Number.POSITIVE_INFINITY
}

/** Makes a level `move` on the ground, over steps and down slopes. It may end in the air. */
export function walk(around: Surroundings, character: CharacterState, move: Vec3): void {
  const { values, position, ground, contacts, up } = character
  const strides = Math.min(Math.ceil(length(move) / (around.moverRadius * STRIDE_SHARE)), MAX_STRIDES) || 1
  scale(stride, move, 1 / strides)
  const descent = Math.min(math.tan(values.maxSlope), MAX_DESCENT) * length(stride)
  const reach = Math.max(values.snapDistance, MIN_REACH) + (values.snapDistance > 0 ? descent : 0)
  for (let i = 0; i < strides; i++) {
    if (!character.isGrounded) {
      slide(around, character, stride, up)
      continue
    }
    const firstContact = contacts.count
    readVector(start, position)
    const mayStep = slide(around, character, stride, ground.normal)
    const hasStepped = mayStep && step(around, character, firstContact, reach)
    // Following a slope beyond its crest, or the curve over an edge, leaves it above the ground.
    const overshoot = Math.max(dot(subtract(gain, position, start), up), 0)
    if (hasStepped || settle(around, character, reach + overshoot, found)) character.stand(found)
    else character.leaveGround(isOnLooseBody(around, character) ? 0 : values.coyoteTime)
  }
}
