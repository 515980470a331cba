import { math, type Surroundings, type Vec3 } from '../../api/index.js'
import { normalizePart } from './level.js'
import { CRUSH_DEPTH } from './riding.js'
import type { CharacterState, MoveContext } from './state.js'
import { sweep } from './support.js'

// Nothing stops a kinematic body, so a character that it crushes against something gets out sideways if it can.

const { add, addScaled, dot, readVector, rotate, subtract, vec3 } = math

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

/** Moves `place` along `direction`, and up a step or a slope if it must. Returns false if it is stopped all the same. */
function advance(
  around: Surroundings,
  character: CharacterState,
  place: Vec3,
  direction: Vec3,
  distance: number,
): boolean {
  const hit = sweep(around, character, place, direction, distance)
  if (!hit) return true
  const left = distance - hit.distance
  const { up, down, values } = character
  const raised = sweep(around, character, place, up, values.stepHeight)?.distance ?? values.stepHeight
  const isStopped = sweep(around, character, place, direction, left) !== null
  sweep(around, character, place, down, raised)
  return !isStopped
}

/** The distance along `way` to where it has room, if that is less than `limit` and nothing stands between. */
function findRoom(around: Surroundings, character: CharacterState, limit: number): number {
  const stride = around.moverRadius * STRIDE_SHARE
  readVector(probe, character.position)
  for (let travel = stride, goesOn = true; travel < limit && goesOn; travel += stride) {
    goesOn = advance(around, character, probe, way, stride)
    if (!isCrushedAt(around, probe)) return travel
  }
  return limit
}

/** The deepest kinematic body in it, or 0. It sets `normal`. */
function findPress(around: Surroundings, position: Vec3): number {
  let press = 0
  let deepest = -CRUSH_DEPTH
  for (let i = 0, count = around.measure(position, 0); i < count; i++) {
    const found = around.found[i]
    if (found.motion !== 'kinematic' || found.distance >= deepest) continue
    deepest = found.distance
    press = found.body
    readVector(normal, found.normal)
  }
  return press
}

/** Slides a crushed character along the face that presses on it, so that it is out before that is a radius deep. */
export function squeezeOut({ around, dt }: MoveContext, character: CharacterState): void {
  const { position, rotation } = character.pose
  const { footing, values } = character
  around.passedBody = findPress(around, position)
  if (around.passedBody === 0) return
  character.lockNormal(normal)
  let shortest = values.squeezeDistance
  for (const direction of DIRECTIONS) {
    character.lock(rotate(way, rotation, direction))
    if (normalizePart(addScaled(way, way, normal, -dot(way, normal))) === 0) continue
    const distance = findRoom(around, character, shortest)
    if (distance >= shortest) continue
    shortest = distance
    readVector(best, way)
  }
  if (shortest < values.squeezeDistance) {
    const travel = Math.min(Math.max(MIN_SPEED * dt, (shortest * character.crushDepth) / around.moverRadius), shortest)
    const strides = Math.ceil(travel / (around.moverRadius * STRIDE_SHARE))
    subtract(footing, footing, position)
    for (let i = 0; i < strides; i++) advance(around, character, position, best, travel / strides)
    add(footing, footing, position)
  }
  around.passedBody = 0
}
