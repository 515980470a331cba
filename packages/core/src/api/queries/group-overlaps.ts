import * as check from '../../base/checks.js'
import { IntList } from '../../base/collections/int-list.js'
import { composePoses, createPose, createScaledPose, type Pose, relativePose } from '../../base/math/pose.js'
import { length, subtract, vec3 } from '../../base/math/vector.js'
import { closestPoints } from '../../geometry/distance/closest.js'
import { Placed } from '../../geometry/placed.js'
import type { Geometry } from '../../geometry/shapes/geometry.js'
import { createTouch } from '../../geometry/touch.js'
import { TOUCH_GAP } from '../../step/contacts/strikes.js'
import type { Simulation } from '../../tick/simulation.js'
import { type Physics, simulationOf } from '../physics.js'
import { requireCollider } from './distance.js'

/** Two colliders that lie more than 1 mm in each other. */
export interface Overlap {
  a: number
  b: number
  /** Metres. */
  depth: number
}

/** A part in world space. `owner` stands for its collider. */
interface WorldPart extends Pose {
  geometry: Geometry
  owner: number
}

/** The overlaps among parts that lay like this, with each collider as its place in the list that was asked about. */
interface Arrangement {
  parts: WorldPart[]
  overlaps: Overlap[]
}

/** Metres, and about half as many radians. Parts that lie alike within this overlap alike. */
const ALIKE = 1e-4
/** How many arrangements are remembered that begin with the same geometry. */
const MAX_REMEMBERED = 16

const remembered = /* @__PURE__ */ new WeakMap<Geometry, Arrangement[]>()
const entityPose = createScaledPose()
const pose = createPose()
const placedA = new Placed()
const placedB = new Placed()
const touch = createTouch()
const between = vec3()
const bounds = new Float64Array(6)
const nearby = new IntList()

function partsOf(
  { colliders, transforms }: Simulation,
  collider: number,
  owner: number,
  out: WorldPart[],
): WorldPart[] {
  transforms.readWorld(collider, entityPose)
  for (const part of colliders.get(collider).parts) {
    const { position, rotation } = composePoses(createPose(), entityPose, part)
    out.push({ position, rotation, geometry: part.geometry, owner })
  }
  return out
}

function addOverlap(a: WorldPart, b: WorldPart, out: Overlap[]): void {
  if (length(subtract(between, a.position, b.position)) > a.geometry.outerRadius + b.geometry.outerRadius) return
  placedA.set(a.geometry, a.position, a.rotation)
  placedB.set(b.geometry, b.position, b.rotation)
  if (!closestPoints(placedA, placedB, 0, touch) || touch.distance > -TOUCH_GAP) return
  const known = out.find((overlap) => overlap.a === a.owner && overlap.b === b.owner)
  if (known) known.depth = Math.max(known.depth, -touch.distance)
  else out.push({ a: a.owner, b: b.owner, depth: -touch.distance })
}

/** Whether `parts`, seen from their first, lie as those of an arrangement. */
function liesAs(parts: readonly WorldPart[], arrangement: Arrangement): boolean {
  if (parts.length !== arrangement.parts.length) return false
  return arrangement.parts.every(({ geometry, owner, position, rotation }, index) => {
    if (geometry !== parts[index].geometry || owner !== parts[index].owner) return false
    relativePose(pose, parts[0], parts[index])
    let cosine = 0
    for (let i = 0; i < 4; i++) cosine += rotation[i] * pose.rotation[i]
    return length(subtract(between, position, pose.position)) < ALIKE && 1 - Math.abs(cosine) < ALIKE ** 2
  })
}

function overlapsAmong(parts: readonly WorldPart[]): readonly Overlap[] {
  const arrangements = remembered.get(parts[0].geometry) ?? []
  const known = arrangements.find((arrangement) => liesAs(parts, arrangement))
  if (known) return known.overlaps
  const overlaps: Overlap[] = []
  for (let i = 0; i < parts.length; i++) {
    for (let k = i + 1; k < parts.length; k++)
      if (parts[i].owner !== parts[k].owner) addOverlap(parts[i], parts[k], overlaps)
  }
  const seenFromFirst = parts.map((part) => ({ ...part, ...relativePose(createPose(), parts[0], part) }))
  remembered.set(parts[0].geometry, [{ parts: seenFromFirst, overlaps }, ...arrangements.slice(0, MAX_REMEMBERED - 1)])
  return overlaps
}

function collidersNear({ space }: Simulation, parts: readonly WorldPart[]): Int32Array {
  bounds.fill(Number.POSITIVE_INFINITY, 0, 3).fill(Number.NEGATIVE_INFINITY, 3)
  for (const { position, geometry } of parts) {
    for (let axis = 0; axis < 3; axis++) {
      bounds[axis] = Math.min(bounds[axis], position[axis] - geometry.outerRadius)
      bounds[axis + 3] = Math.max(bounds[axis + 3], position[axis] + geometry.outerRadius)
    }
  }
  nearby.clear()
  space.refresh(space.everything).tree.query(bounds, nearby)
  return nearby.items.slice(0, nearby.count).sort()
}

/**
 * The overlaps among `colliders`, enabled or not, whatever their filters say. These are remembered by how the shapes lie
 * to each other, so asking once ahead makes it cheap later. With `others`, it also looks for overlaps with every other
 * simulated solid collider for which that is true, which is then `b`.
 */
export function findOverlaps(
  physics: Physics,
  colliders: readonly number[],
  others?: (collider: number) => boolean,
): Overlap[] {
  const simulation = simulationOf(physics)
  const { changes } = simulation
  const list = check.listOf((value, field) => requireCollider(simulation, value, field))(colliders, 'findOverlaps')
  if (others !== undefined) check.callback(others, 'findOverlaps: others')
  for (const collider of list) changes.notice(collider)
  changes.apply()
  const parts: WorldPart[] = []
  for (const [index, collider] of list.entries()) partsOf(simulation, collider, index, parts)
  if (parts.length === 0) return []

  const outside: Overlap[] = []
  for (const other of others ? collidersNear(simulation, parts) : []) {
    if (simulation.colliders.sensor[other] || list.includes(other) || !others?.(other)) continue
    for (const otherPart of partsOf(simulation, other, other, []))
      for (const part of parts) addOverlap(part, otherPart, outside)
  }
  return [
    ...overlapsAmong(parts).map(({ a, b, depth }) => ({ a: list[a], b: list[b], depth })),
    ...outside.map(({ a, b, depth }) => ({ a: list[a], b, depth })),
  ]
}
