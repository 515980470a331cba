// Rays from `ORIGIN` along the unit vector `DIRECTION`, up to `REACH`. A hit is left in `HIT_DISTANCE` and what follows.

import {
  HIT_DISTANCE,
  HIT_NORMAL,
  HIT_POINT,
  LAYER_MASK,
  REACH,
  SKIPPED,
  TARGET,
  TRIANGLE,
} from '../../src/kernel/space-layout'
import { TOUCH_DEPTH } from '../../src/kernel/tolerances'
import { Vector } from '../vector'
import { forward, hit, normal, start } from './local-ray'
import { Collider, colliderAt, findAxes, findPosition, Part, position, turn, turnBack } from './parts'
import { rayOnConvex } from './ray-convex'
import { rayOnSurface } from './ray-surface'
import { direction, extents, origin, outerSweep } from './search'
import { Tree } from './tree'
import { settle } from './update'

/**
 * Metres. A ray that starts within a touch of a triangle counts as in front of it. The point of a hit on the back is
 * therefore put this far behind the plane, so that a ray which goes on from it starts on the side that it came from.
 */
const BACK_OFFSET: f64 = 2 * TOUCH_DEPTH
/** Metres. A ray that passes the sphere around a part by more than this is not tested. */
const NEAR_MISS: f64 = 0.01

const worldPoint = changetype<Vector>(HIT_POINT)
const worldNormal = changetype<Vector>(HIT_NORMAL)

/** Whether the ray hits a part within `reach`. */
function hitsPart(owner: Part, part: Part, reach: f64): bool {
  findPosition(owner, part)
  start.setDifference(origin, position)
  forward.setCross(start, direction)
  const radius = part.outerRadius + NEAR_MISS
  if (forward.dot(forward) > radius * radius) return false
  findAxes(owner, part)
  turnBack(start, start)
  turnBack(forward, direction)
  hit.distance = reach
  hit.isBehind = false
  return part.kind >= TRIANGLE ? rayOnSurface(part) : rayOnConvex(part)
}

/** Describes the hit that `hitsPart` has just found, and returns its distance. */
function keepHit(): f64 {
  const distance = max(hit.distance, 0)
  if (hit.distance < 0) worldNormal.setScaled(direction, -1)
  else turn(worldNormal, normal)
  worldPoint.copy(origin)
  worldPoint.addScaled(direction, distance)
  if (hit.isBehind) worldPoint.addScaled(worldNormal, BACK_OFFSET)
  store<f64>(HIT_DISTANCE, distance)
  return distance
}

/** Casts at the part in `TARGET`. */
export function castAtTarget(): bool {
  const target = changetype<Part>(TARGET)
  if (!hitsPart(target, target, load<f64>(REACH))) return false
  keepHit()
  return true
}

function isSeen(id: i32, collider: Collider, seesSensors: bool, skippedCount: i32): bool {
  if (collider.isSensor && !seesSensors) return false
  for (let index = 0; index < skippedCount; index++) if (load<i32>(SKIPPED + 4 * index) === id) return false
  return (load<i32>(LAYER_MASK + 4 * (collider.layer >> 5)) & (1 << collider.layer)) !== 0
}

/**
 * Returns the first collider that the ray hits, or 0. Of equals, the lowest wins. It sees the layers of `LAYER_MASK`, and
 * not the colliders that `SKIPPED` lists.
 */
export function castAtColliders(tree: Tree, table: usize, seesSensors: bool, skippedCount: i32): i32 {
  settle(tree)
  let reach = load<f64>(REACH)
  let nearest = 0
  extents.clear()
  outerSweep.begin(tree, origin, direction, extents, reach)
  for (let id = outerSweep.next(); id >= 0; id = outerSweep.next()) {
    const collider = colliderAt(table, id)
    if (!isSeen(id, collider, seesSensors, skippedCount)) continue
    for (let index = 0; index < collider.partCount; index++) {
      if (!hitsPart(collider, collider.partAt(index), reach)) continue
      if (nearest !== 0 && nearest < id && max(hit.distance, 0) === reach) continue
      nearest = id
      reach = keepHit()
      outerSweep.shorten(reach)
    }
  }
  return nearest
}
