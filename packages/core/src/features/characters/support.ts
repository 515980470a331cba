import { type Encounter, math, type Surroundings, type Vec3 } from '../../api/index.js'
import { flatten } from './level.js'
import { Planes } from './planes.js'
import { type CharacterState, type Support, TOUCH_GAP } from './state.js'

const { addScaled, dot, length, normalize, readVector, scale, subtract, vec3 } = math

/** Metres. Keeps a step of exactly `stepHeight` climbable, however its pose is rounded. */
const STEP_ROUNDING = 1e-3
/** A normal with less of an upward part than this is a wall's, which holds nothing up. */
export const WALL_RISE = 1e-3
/** The top of a step is looked for in this many strides, over one radius. */
const TOP_PROBES = 3
const NO_TOP = Number.NEGATIVE_INFINITY
// Metres.
const SAME_HEIGHT = 1e-6
const NEAR_GROUND = 0.02

const planes = new Planes()
const slide = vec3()
const outward = vec3()
const inward = vec3()
const probe = vec3()
const landing = vec3()
const start = vec3()

/** The height of the highest step that it can climb from where it stands. */
export function stepLimit(character: CharacterState): number {
  return dot(character.footing, character.up) + character.values.stepHeight + STEP_ROUNDING
}

/** Whether a contact can be walked on. A capsule meets even a high edge at a gentle angle, so there height counts too. */
export function isFloor(character: CharacterState, { normal, point, isEdge }: Encounter): boolean {
  if (!character.isWalkable(normal)) return false
  if (!isEdge || !character.isGrounded || dot(point, character.up) <= stepLimit(character)) return true
  return (
    dot(subtract(slide, point, character.footing), character.ground.normal) <=
    character.values.stepHeight + STEP_ROUNDING
  )
}

/** Moves `position` along a unit `direction` for as far as it can, and returns what stopped it. */
export function sweep(
  around: Surroundings,
  character: CharacterState,
  position: Vec3,
  direction: Vec3,
  distance: number,
): Encounter | null {
  const hit = around.cast(position, direction, distance)
  addScaled(position, position, direction, hit ? hit.distance : distance)
  if (hit) character.lockNormal(hit.normal)
  return hit
}

/** Finds what holds it up where it is: walkable ground, or steep faces that it is wedged between. */
export function findSupport(around: Surroundings, character: CharacterState, out: Support): boolean {
  const { up, down } = character
  const count = around.measure(character.position, TOUCH_GAP)
  let flattest: Encounter | undefined
  planes.clear()
  for (let i = 0; i < count; i++) {
    const found = around.found[i]
    planes.add(character.lockNormal(found.normal))
    if (dot(found.normal, up) > (flattest ? dot(flattest.normal, up) : WALL_RISE)) flattest = found
  }
  if (!flattest) return false
  out.set(flattest)
  if (character.isWalkable(flattest.normal)) return true
  // What is left of the way down is as long as the sine of the slope that it would slide on.
  planes.confine(readVector(slide, down))
  if (length(slide) ** 2 > 1 - character.minGroundRise ** 2) return false
  normalize(subtract(out.normal, slide, down))
  out.isFace = false
  return true
}

/** Lowers a character that was on the ground by up to `reach`. Returns false, and leaves it, if it cannot stand there. */
export function settle(around: Surroundings, character: CharacterState, reach: number, out: Support): boolean {
  const { position, down } = character
  readVector(start, position)
  // The ground is nearly always close, and a short cast has far less to look at.
  const near = Math.min(NEAR_GROUND, reach)
  const hit = sweep(around, character, position, down, near) ?? sweep(around, character, position, down, reach - near)
  if (hit && character.isWalkable(hit.normal)) {
    out.set(hit)
    return true
  }
  if (hit && (findSupport(around, character, out) || perch(around, character, out.set(hit)))) return true
  readVector(position, start)
  return false
}

/** Whether a steep contact is the edge of a step, with ground above and below it. If so, it makes `edge` level ground. */
function perch(around: Surroundings, character: CharacterState, edge: Support): boolean {
  const { stepHeight, snapDistance } = character.values
  const { ground, up, down } = character
  const sine = normalize(flatten(outward, edge.normal, up))
  const height = dot(edge.point, up)
  // An edge that held it in the last tick still does, even if something now blocks the way to the top.
  const isSameEdge = ground.entity === edge.entity && Math.abs(dot(ground.point, up) - height) < SAME_HEIGHT
  const limit = stepLimit(character)
  if (height > limit) return false
  if (!(isSameEdge && ground.isPerched) && findTop(around, character, scale(inward, outward, -1), limit) === NO_TOP)
    return false
  addScaled(probe, character.position, outward, around.moverRadius * (1 - sine) + TOUCH_GAP)
  if (!around.cast(probe, down, Math.max(stepHeight, snapDistance) + STEP_ROUNDING)) return false
  readVector(edge.normal, up)
  edge.isFace = false
  edge.isPerched = true
  return true
}

/** The height of the walkable ground, up to `limit`, that rising and going on along a level `way` would bring it onto. */
export function findTop(around: Surroundings, character: CharacterState, way: Vec3, limit: number): number {
  const { position, up, down } = character
  const height = dot(position, up)
  if (limit <= height) return NO_TOP
  sweep(around, character, readVector(probe, position), up, limit - height)
  for (let i = 0; i < TOP_PROBES; i++) {
    const isBlocked = sweep(around, character, probe, way, around.moverRadius / TOP_PROBES) !== null
    const top = sweep(around, character, readVector(landing, probe), down, dot(probe, up) - height)
    if (top && character.isWalkable(top.normal) && dot(top.point, up) <= limit) return dot(top.point, up)
    if (isBlocked) break
  }
  return NO_TOP
}
