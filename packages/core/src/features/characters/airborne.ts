import { math, type Surroundings, type Vec3 } from '../../api/index.js'
import { flatten, setRise } from './level.js'
import { Planes } from './planes.js'
import { type CharacterState, Support } from './state.js'
import { findSupport, sweep, WALL_RISE } from './support.js'
import { MAX_SLIDES, MIN_TRAVEL, walk } from './walking.js'

const { add, dot, normalize, readVector, scale, setVector, subtract, vec3 } = math

/** m/s. A character that rises from the ground no faster than this lands on it. */
const RISING = 1e-3

const planes = new Planes()
const found = new Support()
const remaining = vec3()
const direction = vec3()
const flattened = vec3()
const impact = vec3()
const surface = vec3()

/** Adds the limits that keep a move or a velocity out of a surface, and from using a steep one as a ramp. */
export function addBarrier(limits: Planes, character: CharacterState, normal: Vec3): void {
  limits.add(normal)
  if (dot(normal, character.up) <= WALL_RISE || character.isWalkable(normal)) return
  normalize(flatten(flattened, normal, character.up))
  limits.add(flattened)
}

/** A diver that would float up only brushes the bottom. */
function isBuoyedUp({ isSwimming, gravity }: CharacterState): boolean {
  return isSwimming && gravity > 0
}

/** It comes at `rise` m/s as seen from the ground. */
function land(around: Surroundings, character: CharacterState, ground: Support, rise: number): void {
  const { ownVelocity, airVelocity, groundVelocity, externalVelocity, up } = character
  around.getVelocity(groundVelocity, ground.entity, ground.point)
  character.sinkSpeed = -dot(groundVelocity, up)
  character.lock(add(groundVelocity, groundVelocity, around.getBeltVelocity(surface, ground.entity, ground.normal)))
  add(ownVelocity, ownVelocity, flatten(airVelocity, subtract(airVelocity, airVelocity, groundVelocity), up))
  setVector(airVelocity, 0, 0, 0)
  flatten(externalVelocity, externalVelocity, up)
  character.landingSpeed = Math.max(-rise, 0)
  character.airJumpsMade = 0
  character.ladder = 0
  character.isSwinging = false
  character.isSwimming = false
  character.stand(ground)
}

/** Moves a character in the air by `move`, and may land it. It starts at `velocity`, under a `gravity` along `up`. */
export function sweepThroughAir(
  around: Surroundings,
  character: CharacterState,
  move: Vec3,
  velocity: Vec3,
  gravity: number,
): void {
  const { position, up } = character
  const startHeight = dot(position, up)
  readVector(remaining, move)
  readVector(impact, velocity)
  planes.clear()
  for (let i = 0; i < MAX_SLIDES; i++) {
    planes.confine(readVector(direction, remaining))
    const distance = normalize(direction)
    const hit = distance > MIN_TRAVEL ? sweep(around, character, position, direction, distance) : null
    if (!hit) return
    scale(remaining, remaining, 1 - hit.distance / distance)
    // The speed comes from its energy, so that a fall hurts the same whenever in the tick it ends.
    const speedSquared = dot(velocity, up) ** 2 + 2 * gravity * (dot(position, up) - startHeight)
    setRise(impact, up, Math.sign(dot(move, up)) * Math.sqrt(Math.max(speedSquared, 0)))
    const contact = character.addBlockingContact(around, hit, impact)
    const rise = dot(impact, up) - dot(contact.surfaceVelocity, up)
    if (character.isWalkable(hit.normal) && rise <= RISING && !isBuoyedUp(character)) {
      land(around, character, found.set(hit), rise + Math.min(dot(character.ownVelocity, up), 0))
      // The ground is already where the tick will leave it, so the character walks the rest of its move to keep up.
      walk(around, character, flatten(remaining, remaining, up))
      return
    }
    addBarrier(planes, character, hit.normal)
  }
}

/** Lands a character that rests on something, though no sweep has hit a floor. It may rise by `allowance` m/s. */
export function landIfSupported(around: Surroundings, character: CharacterState, allowance: number): void {
  if (isBuoyedUp(character) || !findSupport(around, character, found)) return
  around.getVelocity(surface, found.entity, found.point)
  const { airVelocity, externalVelocity, ownVelocity, up } = character
  const rise = dot(airVelocity, up) + dot(externalVelocity, up) + dot(ownVelocity, up) - dot(surface, up)
  if (rise <= RISING + allowance) land(around, character, found, rise)
}
