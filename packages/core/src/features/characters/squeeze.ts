import { math, type Surroundings, type Vec3 } from '../../api/index.js'
import { normalizePart } from './level.js'
import { CRUSH_DEPTH } from './riding.js'
import type { CharacterState, MoveContext } from './state.js'

// Nothing stops a kinematic body, so a character that it crushes against something gets out sideways if it can.

const { addScaled, dot, readVector, rotate, vec3 } = math

/** m/s. It is squeezed out at least this fast, which is more than a character runs. */
const MIN_SPEED = 10
/** The way out is looked for in strides of this share of its radius. */
const STRIDE_SHARE = 0.5
const WAYS = 16

/** Level directions in the character's own space. */
const DIRECTIONS = Array.from({ length: WAYS }, (_, way) => (2 * Math.PI * way) / WAYS).map((angle) =>
  vec3(math.cos(angle), 0, math.sin(angle)),
)

const normal = vec3()
const way = vec3()
const best = vec3()
const probe = vec3()

function isCrushedAt(around: Surroundings, position: Vec3): boolean {
  for (let i = 0, count = around.measure(position, 0); i < count; i++) {
    const { motion, distance } = around.found[i]
    if (motion === 'kinematic' && distance < -CRUSH_DEPTH) return true
  }
  return false
}

/** The distance along `way` to where it has room, if that is less than `limit` and nothing stands between. */
function findRoom(around: Surroundings, position: Vec3, limit: number): number {
  const stride = around.moverRadius * STRIDE_SHARE
  const reach = around.cast(position, way, limit)?.distance ?? limit
  for (let travel = 0; travel < reach; ) {
    travel = Math.min(travel + stride, reach)
    if (!isCrushedAt(around, addScaled(probe, position, way, travel))) return travel
  }
  return limit
}

/** Sets `normal` to that of the deepest kinematic body in it. Returns false if there is none. */
function findPress(around: Surroundings, position: Vec3): boolean {
  let deepest = -CRUSH_DEPTH
  for (let i = 0, count = around.measure(position, 0); i < count; i++) {
    const found = around.found[i]
    if (found.motion !== 'kinematic' || found.distance >= deepest) continue
    deepest = found.distance
    readVector(normal, found.normal)
  }
  return deepest < -CRUSH_DEPTH
}

/** Slides a crushed character along the face that presses on it, so that it is out before that is a radius deep. */
export function squeezeOut({ around, dt }: MoveContext, character: CharacterState): void {
  const { position, rotation } = character.pose
  const { footing, values } = character
  if (!findPress(around, position)) return
  character.lockNormal(normal)
  let shortest = values.squeezeDistance
  for (const direction of DIRECTIONS) {
    character.lock(rotate(way, rotation, direction))
    if (normalizePart(addScaled(way, way, normal, -dot(way, normal))) === 0) continue
    const distance = findRoom(around, position, shortest)
    if (distance >= shortest) continue
    shortest = distance
    readVector(best, way)
  }
  if (shortest === values.squeezeDistance) return
  const travel = Math.min(Math.max(MIN_SPEED * dt, (shortest * character.crushDepth) / around.moverRadius), shortest)
  addScaled(position, position, best, travel)
  addScaled(footing, footing, best, travel)
}
