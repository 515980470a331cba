import { math, type Surroundings, type Vec3 } from '../../api/index.js'
import { Planes } from './planes.js'
import { type CharacterState, Support } from './state.js'
import { findSupport, sweep, WALL_Y } from './support.js'
import { MAX_SLIDES, MIN_TRAVEL, walk } from './walking.js'

const { normalize, readVector, scale, setVector, vec3 } = math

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
  if (normal[1] <= WALL_Y || normal[1] >= character.minGroundY) return
  normalize(setVector(flattened, normal[0], 0, normal[2]))
  limits.add(flattened)
}

function land(around: Surroundings, character: CharacterState, ground: Support): void {
  const { ownVelocity, airVelocity, groundVelocity } = character
  around.getVelocity(groundVelocity, ground.entity, ground.point)
  ownVelocity[0] += airVelocity[0] - groundVelocity[0]
  ownVelocity[2] += airVelocity[2] - groundVelocity[2]
  setVector(airVelocity, 0, 0, 0)
  character.externalVelocity[1] = 0
  character.sinkSpeed = -groundVelocity[1]
  character.stand(ground)
}

/** Moves a character in the air by `move`, and may land it. It starts at `velocity`, under a `gravity` along Y. */
export function sweepThroughAir(
  around: Surroundings,
  character: CharacterState,
  move: Vec3,
  velocity: Vec3,
  gravity: number,
): void {
  const { position } = character
  const startY = position[1]
  readVector(remaining, move)
  readVector(impact, velocity)
  planes.clear()
  for (let i = 0; i < MAX_SLIDES; i++) {
    planes.confine(readVector(direction, remaining))
    const distance = normalize(direction)
    const hit = distance > MIN_TRAVEL ? sweep(around, position, direction, distance) : null
    if (!hit) return
    scale(remaining, remaining, 1 - hit.distance / distance)
    // The speed comes from its energy, so that a fall hurts the same whenever in the tick it ends.
    const speedSquared = velocity[1] ** 2 + 2 * gravity * (position[1] - startY)
    impact[1] = Math.sign(move[1]) * Math.sqrt(Math.max(speedSquared, 0))
    const contact = character.addBlockingContact(around, hit, impact)
    if (hit.normal[1] >= character.minGroundY && impact[1] - contact.surfaceVelocity[1] <= RISING) {
      land(around, character, found.set(hit))
      // The ground is already where the tick will leave it, so the character walks the rest of its move to keep up.
      remaining[1] = 0
      walk(around, character, remaining)
      return
    }
    addBarrier(planes, character, hit.normal)
  }
}

/** Lands a character that rests on something, though no sweep has hit a floor. It may rise by `allowance` m/s. */
export function landIfSupported(around: Surroundings, character: CharacterState, allowance: number): void {
  if (!findSupport(around, character, found)) return
  around.getVelocity(surface, found.entity, found.point)
  const rise = character.airVelocity[1] + character.externalVelocity[1] + character.ownVelocity[1] - surface[1]
  if (rise <= RISING + allowance) land(around, character, found)
}
