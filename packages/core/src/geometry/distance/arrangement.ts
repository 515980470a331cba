import { createPose, type Pose, relativePose } from '../../base/math/pose.js'
import { length, subtract, vec3 } from '../../base/math/vector.js'
import { Placed } from '../placed.js'
import type { Geometry } from '../shapes/geometry.js'
import { createTouch } from '../touch.js'
import { closestPoints } from './closest.js'

/** Two colliders that lie in each other, or that touch. */
export interface Overlap {
  a: number
  b: number
  /** Metres; negative for a gap. */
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
  /** Metres: the widest gap that counted. */
  gap: number
  overlaps: Overlap[]
}

/** Metres, and about half as many radians. Parts that lie alike within this overlap alike. */
const ALIKE = 1e-4
/** How many arrangements are remembered for each gap that begin with the same geometry. */
const MAX_REMEMBERED = 16

const pose = createPose()
const placedA = new Placed()
const placedB = new Placed()
const touch = createTouch()
const between = vec3()
const box = new Float64Array(6)

/** Notes in `out`, once for each two owners, if these parts are no more than `gap` metres apart. That may be negative. */
export function addOverlap(a: WorldPart, b: WorldPart, gap: number, out: Map<string, Overlap>): void {
  const reach = Math.max(gap, 0)
  if (length(subtract(between, a.position, b.position)) > a.geometry.outerRadius + b.geometry.outerRadius + reach)
    return
  placedA.set(a.geometry, a.position, a.rotation)
  placedB.set(b.geometry, b.position, b.rotation)
  if (!closestPoints(placedA, placedB, reach, touch) || touch.distance > gap) return
  const key = `${a.owner} ${b.owner}`
  const known = out.get(key)
  if (known) known.depth = Math.max(known.depth, -touch.distance)
  else out.set(key, { a: a.owner, b: b.owner, depth: -touch.distance })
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

/** Six numbers for each part: its box in world space, grown by `margin` metres. */
function boxesOf(parts: readonly WorldPart[], margin: number): Float64Array {
  const boxes = new Float64Array(6 * parts.length)
  for (const [index, { geometry, position, rotation }] of parts.entries()) {
    placedA.set(geometry, position, rotation).bounds(box)
    for (let side = 0; side < 6; side++) boxes[6 * index + side] = box[side] + (side < 3 ? -margin : margin)
  }
  return boxes
}

function boxesMeet(boxes: Float64Array, a: number, b: number): boolean {
  for (let axis = 0; axis < 3; axis++) {
    if (boxes[a + axis] > boxes[b + 3 + axis] || boxes[b + axis] > boxes[a + 3 + axis]) return false
  }
  return true
}

/** The overlaps between parts of different owners, and their gaps up to `gap`. It looks in `remembered` first, and adds to that. */
export function overlapsAmong(
  parts: readonly WorldPart[],
  gap: number,
  remembered: Map<Geometry, readonly Arrangement[]>,
): readonly Overlap[] {
  if (parts.every((part) => part.owner === parts[0].owner)) return []
  const all = remembered.get(parts[0].geometry) ?? []
  const arrangements = all.filter((arrangement) => arrangement.gap === gap)
  const known = arrangements.find((arrangement) => liesAs(parts, arrangement))
  if (known) return known.overlaps
  const found = new Map<string, Overlap>()
  const boxes = boxesOf(parts, Math.max(gap, 0) / 2)
  for (let i = 0; i < parts.length; i++) {
    for (let k = i + 1; k < parts.length; k++) {
      if (boxesMeet(boxes, 6 * i, 6 * k) && parts[i].owner !== parts[k].owner)
        addOverlap(parts[i], parts[k], gap, found)
    }
  }
  const overlaps = [...found.values()]
  const seenFromFirst = parts.map((part) => {
    const { position, rotation } = relativePose(createPose(), parts[0], part)
    return { position, rotation, geometry: part.geometry, owner: part.owner }
  })
  remembered.set(parts[0].geometry, [
    { parts: seenFromFirst, gap, overlaps },
    ...arrangements.slice(0, MAX_REMEMBERED - 1),
    ...all.filter((arrangement) => arrangement.gap !== gap),
  ])
  return overlaps
}
