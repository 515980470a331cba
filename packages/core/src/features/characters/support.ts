import { type Encounter, math, type Surroundings, type Vec3 } from '../../api/index.js'
import { Planes } from './planes.js'
import { DOWN, type Ground, TOUCH_GAP, UP, type Walker } from './walker.js'

const { addScaled, dot, length, normalize, readVector, setVector, subtract, vec3 } = math

/** Metres. A step of exactly `stepHeight` must not fail by the rounding of its pose. */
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
export function stepLimit(walker: Walker): number {
  return walker.footing[1] + walker.values.stepHeight + STEP_ROUNDING
}

/** Whether a contact can be walked on. A capsule meets even a high edge at a gentle angle, so there height counts too. */
export function isFloor(walker: Walker, { normal, point, isEdge }: Encounter): boolean {
  if (normal[1] < walker.minGroundY) return false
  if (!isEdge || !walker.isGrounded || point[1] <= stepLimit(walker)) return true
  return dot(subtract(slide, point, walker.footing), walker.ground.normal) <= walker.values.stepHeight + STEP_ROUNDING
}

/** Moves `position` along a unit `direction` for as far as it can, and returns what stopped it. */
export function advance(around: Surroundings, position: Vec3, direction: Vec3, distance: number): Encounter | null {
  const hit = around.cast(position, direction, distance)
  addScaled(position, position, direction, hit ? hit.distance : distance)
  return hit
}

/** Finds what holds it up where it is: walkable ground, or steep faces that it is wedged between. */
export function findSupport(around: Surroundings, walker: Walker, out: Ground): boolean {
  const count = around.measure(walker.position, TOUCH_GAP)
  let flattest: Encounter | undefined
  planes.clear()
  for (let i = 0; i < count; i++) {
    const found = around.found[i]
    planes.add(found.normal)
    if (found.normal[1] > (flattest ? flattest.normal[1] : WALL_Y)) flattest = found
  }
  if (!flattest) return false
  out.set(flattest)
  if (flattest.normal[1] >= walker.minGroundY) return true
  // What is left of the way down is as long as the sine of the slope that it would slide on.
  planes.confine(readVector(slide, DOWN))
  if (length(slide) ** 2 > 1 - walker.minGroundY ** 2) return false
  normalize(subtract(out.normal, slide, DOWN))
  out.isFace = false
  return true
}

/** Lowers a character that was on the ground by up to `reach`. Returns false, and leaves it, if it cannot stand there. */
export function settle(around: Surroundings, walker: Walker, reach: number, out: Ground): boolean {
  const { position } = walker
  const height = position[1]
  // The ground is nearly always close, and a short cast has far less to look at.
  const near = Math.min(NEAR_GROUND, reach)
  const hit = advance(around, position, DOWN, near) ?? advance(around, position, DOWN, reach - near)
  if (hit && hit.normal[1] >= walker.minGroundY) {
    out.set(hit)
    return true
  }
  if (hit && (findSupport(around, walker, out) || perch(around, walker, out.set(hit)))) return true
  position[1] = height
  return false
}

/** A steep contact holds a character up if it is the edge of a step: there is ground to stand on above it and below. */
function perch(around: Surroundings, walker: Walker, contact: Ground): boolean {
  const { stepHeight, snapDistance } = walker.values
  const sine = normalize(setVector(outward, contact.normal[0], 0, contact.normal[2]))
  const { ground } = walker
  // An edge that has borne it goes on doing so, also when someone has got in the way to the top.
  const isSameEdge = ground.entity === contact.entity && Math.abs(ground.point[1] - contact.point[1]) < SAME_HEIGHT
  if (contact.point[1] > stepLimit(walker) || !((isSameEdge && ground.isPerched) || hasTop(around, walker)))
    return false
  addScaled(probe, walker.position, outward, around.moverRadius * (1 - sine) + TOUCH_GAP)
  if (!around.cast(probe, DOWN, Math.max(stepHeight, snapDistance) + STEP_ROUNDING)) return false
  readVector(contact.normal, UP)
  contact.isFace = false
  contact.isPerched = true
  return true
}

/** Whether going on against `outward` would bring it onto walkable ground that is no higher than a step. */
function hasTop(around: Surroundings, walker: Walker): boolean {
  const { position } = walker
  const limit = stepLimit(walker)
  if (limit <= position[1]) return false
  setVector(inward, -outward[0], 0, -outward[2])
  advance(around, readVector(probe, position), UP, limit - position[1])
  for (let i = 0; i < TOP_PROBES; i++) {
    const isBlocked = advance(around, probe, inward, around.moverRadius / TOP_PROBES) !== null
    const top = advance(around, readVector(landing, probe), DOWN, probe[1] - position[1])
    if (top && top.normal[1] >= walker.minGroundY && top.point[1] <= limit) return true
    if (isBlocked) break
  }
  return false
}
