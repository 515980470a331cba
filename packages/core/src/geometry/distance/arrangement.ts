import { createPose, type Pose, relativePose } from '../../base/math/pose.js'
import { length, subtract, vec3 } from '../../base/math/vector.js'
import { Placed } from '../placed.js'
import type { Geometry } from '../shapes/geometry.js'
import { createTouch, TOUCH_GAP } from '../touch.js'
import { closestPoints } from './closest.js'

/** Two colliders that lie more than 1 mm in each other. */
export interface Overlap {
  a: number
  b: number
  /** Metres. */
  depth: number
}

/** A part in world space. `owner` stands for its collider. */
export interface WorldPart extends Pose {
  geometry: Geometry
  owner: number
}

/** The overlaps among parts that lay like this, with each collider as its place in the list that was asked about. */
export interface Arrangement {
  parts: WorldPart[]
  overlaps: Overlap[]
}

/** Metres, and about half as many radians. Parts that lie alike within this overlap alike. */
const ALIKE = 1e-4
/** How many arrangements are remembered that begin with the same geometry. */
const MAX_REMEMBERED = 16

const pose = createPose()
const placedA = new Placed()
const placedB = new Placed()
const touch = createTouch()
const between = vec3()

export function addOverlap(a: WorldPart, b: WorldPart, out: Overlap[]): void {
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

/** The overlaps between parts of different owners. It looks in `remembered` first, and adds to that. */
export function overlapsAmong(
  parts: readonly WorldPart[],
  remembered: Map<Geometry, readonly Arrangement[]>,
): readonly Overlap[] {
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
