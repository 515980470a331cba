import { math, type Surroundings, type Vec3 } from '../../api/index.js'
import { Planes } from './planes.js'
import type { CharacterState } from './state.js'
import { WALL_RISE } from './support.js'

const { add, addScaled, dot, normalize, readVector, rotate, scale, vec3 } = math

/** Metres. A shallower overlap needs no search. */
const INSIDE = 0.005
/** Metres. A shallower overlap is a touch. */
const OVERLAP = 2.5e-4
/** How often the best way is straightened by the surfaces at its end. */
const REFINEMENTS = 3
/** The search goes this many radii beyond the depth of the deepest overlap, in strides of a share of a radius. */
const REACH = 12
const STRIDE_SHARE = 0.25
const HALVINGS = 12
/** Metres. With nothing within this distance below it, a character has fallen out of the world. */
const LONGEST_FALL = 1000

const planes = new Planes()
const probe = vec3()

/** Toward the faces, edges and corners of a cube, from the top down, in the character's own space. */
const SEARCH_DIRECTIONS: readonly Vec3[] = [1, 0, -1]
  .flatMap((y) => [0, 1, -1].flatMap((x) => [0, 1, -1].map((z) => vec3(x, y, z))))
  .filter((direction) => normalize(direction) > 0)

/** The deepest overlap at a place. */
const deepest = { depth: math.ANY_DOUBLE, isBehind: false, isTwoSided: false, normal: vec3() }

function measureDepth(around: Surroundings, position: Vec3): number {
  deepest.depth = 0
  for (let i = 0, count = around.measure(position, 0); i < count; i++) {
    const { distance, normal, isBehind, isTwoSided } = around.found[i]
    if (-distance <= deepest.depth) continue
    deepest.depth = -distance
    deepest.isBehind = isBehind
    deepest.isTwoSided = isTwoSided
    readVector(deepest.normal, normal)
  }
  return deepest.depth
}

/**
 * Narrows down where an overlap ends. Returns `Infinity` if that is inside or under a mesh: behind a one-sided triangle,
 * or below a two-sided one with nothing to land on.
 */
function findSurface(
  around: Surroundings,
  character: CharacterState,
  direction: Vec3,
  inside: number,
  outside: number,
): number {
  const { position: from, down } = character
  let low = inside
  let high = outside
  for (let i = 0; i < HALVINGS; i++) {
    const middle = (low + high) / 2
    if (measureDepth(around, addScaled(probe, from, direction, middle)) > OVERLAP) low = middle
    else high = middle
  }
  measureDepth(around, addScaled(probe, from, direction, low))
  const isOverhead = deepest.isTwoSided && dot(deepest.normal, down) > WALL_RISE
  const isLost = isOverhead && !around.cast(addScaled(probe, from, direction, high), down, LONGEST_FALL)
  return deepest.isBehind || isLost ? Number.POSITIVE_INFINITY : high
}

/** The distance along `direction` to the first free place, if that is less than `limit`. */
function findExit(around: Surroundings, character: CharacterState, direction: Vec3, limit: number): number {
  const from = character.position
  const stride = around.moverRadius * STRIDE_SHARE
  let depth = measureDepth(around, from)
  for (let travel = 0; travel < limit; ) {
    const next = travel + Math.max(depth, stride)
    const wasInside = depth > OVERLAP
    depth = measureDepth(around, addScaled(probe, from, direction, next))
    const exit = wasInside && depth <= OVERLAP ? findSurface(around, character, direction, travel, next) : limit
    if (exit < limit) return exit
    travel = next
  }
  return limit
}

/** Improves an exit's direction: treats the surfaces around the exit as planes, and aims at the nearest free place. */
function straighten(around: Surroundings, position: Vec3, direction: Vec3, exit: number): Vec3 {
  const way = scale(vec3(), direction, exit)
  planes.clear()
  for (let i = 0, count = around.measure(add(probe, position, way), around.moverRadius); i < count; i++) {
    planes.add(around.found[i].normal, -around.found[i].distance)
  }
  const back = scale(vec3(), way, -1)
  planes.confine(back)
  return normalize(add(way, way, back)) > 0 ? way : direction
}

export function isInside(around: Surroundings, position: Vec3): boolean {
  return measureDepth(around, position) > INSIDE
}

/** Moves a character that is inside something out by the shortest straight way. Returns false if it finds none. */
export function moveOut(around: Surroundings, character: CharacterState): boolean {
  const { position, rotation } = character.pose
  const reach = measureDepth(around, position) + around.moverRadius * REACH
  const normals = around.found
    .slice(0, around.measure(position, 0))
    .filter(({ distance }) => distance < -OVERLAP)
    .sort((a, b) => a.distance - b.distance)
    .slice(0, SEARCH_DIRECTIONS.length)
    .flatMap(({ normal, isBehind, isTwoSided }) =>
      (isTwoSided ? [1, -1] : [isBehind ? -1 : 1]).map((sign) => scale(vec3(), normal, sign)),
    )
  let shortest = reach
  let best: Vec3 | undefined
  const tryWay = (direction: Vec3): void => {
    if (dot(character.lockNormal(direction), direction) === 0) return
    const exit = findExit(around, character, direction, shortest)
    if (exit >= shortest) return
    shortest = exit
    best = direction
  }
  for (const direction of [...normals, ...SEARCH_DIRECTIONS.map((own) => rotate(vec3(), rotation, own))])
    tryWay(direction)
  for (let i = 0; i < REFINEMENTS && best; i++) tryWay(straighten(around, position, best, shortest))
  if (best) readVector(position, addScaled(probe, position, best, shortest))
  return best !== undefined
}
