import { type Encounter, math, type Surroundings, type Vec3 } from '../../api/index.js'
import { Planes } from './planes.js'
import { type CharacterState, DOWN, type Support, TOUCH_GAP, UP } from './state.js'

const { addScaled, dot, length, normalize, readVector, setVector, subtract, vec3 } = math

/** Metres. Keeps a step of exactly `stepHeight` climbable, however its pose is rounded. */
const STEP_ROUNDING = 1e-3
/** A normal with less of an upward part than this is a wall's, which holds nothing up. */
export const WALL_Y = 1e-3
/** The top of a step is looked for in this many strides, over one radius. */
const TOP_PROBES = 3
// Metres.
const SAME_HEIGHT = 1e-6
const NEAR_GROUND = 0.02

const planes = new Planes()
const slide = vec3()
const outward = vec3()
const inward = vec3()
const probe = vec3()
const landing = vec3()

/** The height of the highest step that it can climb from where it stands. */
export function stepLimit(character: CharacterState): number {
  return character.footing[1] + character.values.stepHeight + STEP_ROUNDING
}

/** Whether a contact can be walked on. A capsule meets even a high edge at a gentle angle, so there height counts too. */
export function isFloor(character: CharacterState, { normal, point, isEdge }: Encounter): boolean {
  if (normal[1] < character.minGroundY) return false
  if (!isEdge || !character.isGrounded || point[1] <= stepLimit(character)) return true
  return (
    dot(subtract(slide, point, character.footing), character.ground.normal) <=
    character.values.stepHeight + STEP_ROUNDING
  )
}

/** Moves `position` along a unit `direction` for as far as it can, and returns what stopped it. */
export function sweep(around: Surroundings, position: Vec3, direction: Vec3, distance: number): Encounter | null {
  const hit = around.cast(position, direction, distance)
  addScaled(position, position, direction, hit ? hit.distance : distance)
  return hit
}

/** Finds what holds it up where it is: walkable ground, or steep faces that it is wedged between. */
export function findSupport(around: Surroundings, character: CharacterState, out: Support): boolean {
  const count = around.measure(character.position, TOUCH_GAP)
  let flattest: Encounter | undefined
  planes.clear()
  for (let i = 0; i < count; i++) {
    const found = around.found[i]
    planes.add(found.normal)
    if (found.normal[1] > (flattest ? flattest.normal[1] : WALL_Y)) flattest = found
  }
  if (!flattest) return false
  out.set(flattest)
  if (flattest.normal[1] >= character.minGroundY) return true
  // What is left of the way down is as long as the sine of the slope that it would slide on.
  planes.confine(readVector(slide, DOWN))
  if (length(slide) ** 2 > 1 - character.minGroundY ** 2) return false
  normalize(subtract(out.normal, slide, DOWN))
  out.isFace = false
  return true
}

/** Lowers a character that was on the ground by up to `reach`. Returns false, and leaves it, if it cannot stand there. */
export function settle(around: Surroundings, character: CharacterState, reach: number, out: Support): boolean {
  const { position } = character
  const height = position[1]
  // The ground is nearly always close, and a short cast has far less to look at.
  const near = Math.min(NEAR_GROUND, reach)
  const hit = sweep(around, position, DOWN, near) ?? sweep(around, position, DOWN, reach - near)
  if (hit && hit.normal[1] >= character.minGroundY) {
    out.set(hit)
    return true
  }
  if (hit && (findSupport(around, character, out) || perch(around, character, out.set(hit)))) return true
  position[1] = height
  return false
}

/** Whether a steep contact is the edge of a step, with ground above and below it. If so, it makes `edge` level ground. */
function perch(around: Surroundings, character: CharacterState, edge: Support): boolean {
  const { stepHeight, snapDistance } = character.values
  const sine = normalize(setVector(outward, edge.normal[0], 0, edge.normal[2]))
  const { ground } = character
  // An edge that held it in the last tick still does, even if something now blocks the way to the top.
  const isSameEdge = ground.entity === edge.entity && Math.abs(ground.point[1] - edge.point[1]) < SAME_HEIGHT
  if (edge.point[1] > stepLimit(character) || !((isSameEdge && ground.isPerched) || hasTop(around, character)))
    return false
  addScaled(probe, character.position, outward, around.moverRadius * (1 - sine) + TOUCH_GAP)
  if (!around.cast(probe, DOWN, Math.max(stepHeight, snapDistance) + STEP_ROUNDING)) return false
  readVector(edge.normal, UP)
  edge.isFace = false
  edge.isPerched = true
  return true
}

/** Whether going on against `outward` would bring it onto walkable ground that is no higher than a step. */
function hasTop(around: Surroundings, character: CharacterState): boolean {
  const { position } = character
  const limit = stepLimit(character)
  if (limit <= position[1]) return false
  setVector(inward, -outward[0], 0, -outward[2])
  sweep(around, readVector(probe, position), UP, limit - position[1])
  for (let i = 0; i < TOP_PROBES; i++) {
    const isBlocked = sweep(around, probe, inward, around.moverRadius / TOP_PROBES) !== null
    const top = sweep(around, readVector(landing, probe), DOWN, probe[1] - position[1])
    if (top && top.normal[1] >= character.minGroundY && top.point[1] <= limit) return true
    if (isBlocked) break
  }
  return false
}
