import { math, type Surroundings, type Vec3 } from '../../api/index.js'
import { Planes } from './planes.js'
import { advance, findSupport, WALL_Y } from './support.js'
import { Ground, type Walker } from './walker.js'
import { MAX_SLIDES, MIN_TRAVEL, walk } from './walking.js'

const { normalize, readVector, scale, setVector, vec3 } = math

/** m/s. A character that rises from the ground no faster than this lands on it. */
const RISING = 1e-3

const planes = new Planes()
const found = new Ground()
const remaining = vec3()
const direction = vec3()
const flattened = vec3()
const impact = vec3()
const surface = vec3()

/** Keeps a move or a velocity out of a surface, and from using a steep one as a ramp. */
export function addBarrier(limits: Planes, walker: Walker, normal: Vec3): void {
  limits.add(normal)
  if (normal[1] <= WALL_Y || normal[1] >= walker.minGroundY) return
  normalize(setVector(flattened, normal[0], 0, normal[2]))
  limits.add(flattened)
}

function land(around: Surroundings, walker: Walker, ground: Ground): void {
  const { own, air, groundVelocity } = walker
  around.getVelocity(groundVelocity, ground.entity, ground.point)
  own[0] += air[0] - groundVelocity[0]
  own[2] += air[2] - groundVelocity[2]
  setVector(air, 0, 0, 0)
  walker.external[1] = 0
  walker.sinking = -groundVelocity[1]
  walker.stand(ground)
}

/** Makes the `move` of a jump, a fall or a throw, which starts at `velocity` under a `gravity` along Y. It may land. */
export function fly(around: Surroundings, walker: Walker, move: Vec3, velocity: Vec3, gravity: number): void {
  const { position } = walker
  const startY = position[1]
  readVector(remaining, move)
  readVector(impact, velocity)
  planes.clear()
  for (let i = 0; i < MAX_SLIDES; i++) {
    planes.confine(readVector(direction, remaining))
    const distance = normalize(direction)
    const hit = distance > MIN_TRAVEL ? advance(around, position, direction, distance) : null
    if (!hit) return
    scale(remaining, remaining, 1 - hit.distance / distance)
    // By its energy, so that a fall hurts the same whenever in the tick it ends.
    const speedSquared = velocity[1] ** 2 + 2 * gravity * (position[1] - startY)
    impact[1] = Math.sign(move[1]) * Math.sqrt(Math.max(speedSquared, 0))
    const touch = walker.meet(around, hit, impact)
    if (hit.normal[1] >= walker.minGroundY && impact[1] - touch.surfaceVelocity[1] <= RISING) {
      land(around, walker, found.set(hit))
      // The ground stands where the tick will leave it, so a rider must go on to keep up.
      remaining[1] = 0
      walk(around, walker, remaining)
      return
    }
    addBarrier(planes, walker, hit.normal)
  }
}

/** Lands a character in the air that something holds up without its having run into a floor. */
export function landIfSupported(around: Surroundings, walker: Walker): void {
  if (!findSupport(around, walker, found)) return
  around.getVelocity(surface, found.entity, found.point)
  if (walker.air[1] + walker.external[1] + walker.own[1] - surface[1] <= RISING) land(around, walker, found)
}
