import * as check from '../../base/checks.js'
import { IntList } from '../../base/collections/int-list.js'
import { composePoses, createPose, createScaledPose } from '../../base/math/pose.js'
import { addOverlap, type Overlap, overlapsAmong, type WorldPart } from '../../geometry/distance/arrangement.js'
import { TOUCH_GAP } from '../../geometry/touch.js'
import type { Simulation } from '../../tick/simulation.js'
import { type Physics, simulationOf } from '../physics.js'
import { requireCollider } from './distance.js'

const entityPose = createScaledPose()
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

function collidersNear({ space }: Simulation, parts: readonly WorldPart[], reach: number): Int32Array {
  bounds.fill(Number.POSITIVE_INFINITY, 0, 3).fill(Number.NEGATIVE_INFINITY, 3)
  for (const { position, geometry } of parts) {
    for (let axis = 0; axis < 3; axis++) {
      bounds[axis] = Math.min(bounds[axis], position[axis] - geometry.outerRadius - reach)
      bounds[axis + 3] = Math.max(bounds[axis + 3], position[axis] + geometry.outerRadius + reach)
    }
  }
  nearby.clear()
  space.refresh(space.everything).tree.query(bounds, nearby)
  return nearby.items.slice(0, nearby.count)
}

/**
 * The overlaps among `colliders`, enabled or not, whatever their filters say. These are remembered by how the shapes lie
 * to each other, so asking once ahead makes it cheap later. With `others`, it also looks for overlaps with every other
 * simulated solid collider for which that is true, which is then `b`. An overlap is more than 1 mm deep. With `gap`, all
 * pairs count that are no more than that many metres apart.
 */
export function findOverlaps(
  physics: Physics,
  colliders: readonly number[],
  others?: (collider: number) => boolean,
  gap?: number,
): Overlap[] {
  const simulation = simulationOf(physics)
  const { changes, slots } = simulation
  const list = check.listOf((value, field) => requireCollider(simulation, value, field))(colliders, 'findOverlaps')
  if (others !== undefined) check.callback(others, 'findOverlaps: others')
  const widest = gap === undefined ? -TOUCH_GAP : check.nonNegative(gap, 'findOverlaps: gap')
  for (const collider of list) changes.notice(collider)
  changes.apply()
  const parts: WorldPart[] = []
  for (let index = 0; index < list.length; index++) partsOf(simulation, list[index], index, parts)
  if (parts.length === 0) return []

  const outside = new Map<string, Overlap>()
  const own = new Set(list)
  for (const other of others ? collidersNear(simulation, parts, gap ?? 0) : []) {
    if (simulation.colliders.sensor[other] || own.has(other) || !others?.(slots.idOf(other))) continue
    for (const otherPart of partsOf(simulation, other, other, []))
      for (const part of parts) addOverlap(part, otherPart, widest, outside)
  }
  return [
    ...overlapsAmong(parts, widest, simulation.colliders.geometries.arrangements).map(({ a, b, depth }) => ({
      a: colliders[a],
      b: colliders[b],
      depth,
    })),
    ...Array.from(outside.values(), ({ a, b, depth }) => ({ a: colliders[a], b: slots.idOf(b), depth })),
  ]
}
