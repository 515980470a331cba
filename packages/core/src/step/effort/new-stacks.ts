import { STATE_LINEAR, STATE_STRIDE } from '../../backend/engine.js'
import { IntList } from '../../base/collections/int-list.js'
import { dot, length, readVector, vec3 } from '../../base/math/vector.js'
import { DYNAMIC } from '../../base/roles.js'
import { BoundsTree } from '../../geometry/trees/bounds-tree.js'
import type { BodyTable } from '../../state/bodies/body-table.js'
import type { Islands } from './islands.js'
import type { Loads } from './loads.js'

/** Bodies that the game has just put down next to each other. No step has found their contacts yet. */
export interface NewStack {
  readonly bodies: number[]
  /** The iterations that they need if they are a tower, with the heaviest on the lightest. */
  readonly need: number
}

const NONE: readonly NewStack[] = []
const tree = new BoundsTree()
const placed = new IntList()
const nearby = new IntList()
const centre = vec3()
const bounds = new Float64Array(6)

function isAtRest({ states }: BodyTable, body: number): boolean {
  const at = body * STATE_STRIDE + STATE_LINEAR
  return states[at] === 0 && states[at + 1] === 0 && states[at + 2] === 0
}

function boundsOf(bodies: BodyTable, body: number): Float64Array {
  let radius = 0
  for (const { position, geometry } of bodies.descriptionOf(body)?.parts ?? []) {
    radius = Math.max(radius, length(position) + geometry.outerRadius)
  }
  readVector(centre, bodies.states, body * STATE_STRIDE)
  for (let axis = 0; axis < 3; axis++) {
    bounds[axis] = centre[axis] - radius
    bounds[axis + 3] = centre[axis] + radius
  }
  return bounds
}

/** Joins the placed bodies whose bounding spheres come near each other. */
function joinNeighbours(bodies: BodyTable, islands: Islands): void {
  const { items, count } = placed
  for (let i = 0; i < count; i++) tree.put(i, boundsOf(bodies, items[i]))
  for (let i = 0; i < count; i++) {
    nearby.clear()
    tree.query(boundsOf(bodies, items[i]), nearby)
    for (let k = 0; k < nearby.count && nearby.items[k] < i; k++) islands.join(items[nearby.items[k]], items[i], 0)
  }
  tree.clear()
}

function describe(members: number[], { states, mass, thinnest }: BodyTable, loads: Loads): NewStack {
  const least = (of: (body: number) => number): number =>
    members.reduce((found, body) => Math.min(found, of(body)), Number.POSITIVE_INFINITY)
  const up = loads.aim(members[0])
  const heightOf = (body: number): number => dot(readVector(centre, states, body * STATE_STRIDE), up)
  const halfSize = least((body) => thinnest[body])
  const rise = -least((body) => -heightOf(body)) - least(heightOf)
  const levels = Math.min(rise / (2 * halfSize) + 1, members.length)
  const ratio = -least((body) => -mass[body]) / least((body) => mass[body])
  return { bodies: members, need: rise < halfSize ? 0 : loads.guess(levels, halfSize, ratio) }
}

/** Finds them among the bodies that the game has added, moved or changed. It uses `islands`, which must be empty. */
export function findNewStacks(bodies: BodyTable, islands: Islands, loads: Loads): readonly NewStack[] {
  const { changedByGame } = bodies
  placed.clear()
  for (let i = 0; i < changedByGame.count; i++) {
    const body = changedByGame.items[i]
    if (bodies.motion[body] === DYNAMIC && bodies.simulated[body] && isAtRest(bodies, body)) placed.push(body)
  }
  if (placed.count < 2) return NONE
  joinNeighbours(bodies, islands)
  const groups = new Map<number, number[]>()
  for (const body of islands.members.items.subarray(0, islands.members.count)) {
    const members = groups.get(islands.rootOf(body)) ?? []
    groups.set(islands.rootOf(body), members)
    members.push(body)
  }
  islands.clear()
  return Array.from(groups.values(), (members) => describe(members, bodies, loads))
}
