// The support point and face of a part: those that lie furthest in a direction, on its true surface, in world space.

import { cos, type HullGeometry, sin, type Vec3, vec3 } from '@bitphys/core/backend'
import type { WorldPart } from '../body.js'
import { directionToLocal, directionToWorld, pointToWorld } from '../pose.js'
import { copy, signed } from './planes.js'

const CAP_CORNERS = 8
const CAP_COSINES = Float64Array.from({ length: CAP_CORNERS }, (_, index) => cos((2 * Math.PI * index) / CAP_CORNERS))
const CAP_SINES = Float64Array.from({ length: CAP_CORNERS }, (_, index) => sin((2 * Math.PI * index) / CAP_CORNERS))
/** Radians. A cap that is tilted less than this keeps its corners where they are, so that it can come to rest. */
const LEVEL_CAP = 0.002

/** A polygon that runs anticlockwise about its normal, or without a normal a line (two corners) or nothing. */
export class Face {
  count = 0
  readonly corners: Vec3[] = []
  readonly normal = vec3()

  /** Appends a corner, for the caller to fill. */
  next(): Vec3 {
    if (this.count === this.corners.length) this.corners.push(vec3())
    return this.corners[this.count++]
  }
}

const local = vec3()

function hullSupport(out: Vec3, { points }: HullGeometry): void {
  let best = 0
  let furthest = -Number.MAX_VALUE
  for (let at = 0; at < points.length; at += 3) {
    const reach = points[at] * local[0] + points[at + 1] * local[1] + points[at + 2] * local[2]
    if (reach <= furthest) continue
    furthest = reach
    best = at
  }
  for (let axis = 0; axis < 3; axis++) out[axis] = points[best + axis]
}

function localSupport(out: Vec3, { type, bounds, hull }: WorldPart): void {
  const radius = bounds[3]
  if (hull) hullSupport(out, hull)
  else if (type === 'sphere' || type === 'capsule') {
    for (let axis = 0; axis < 3; axis++) out[axis] = local[axis] * radius
    out[1] += local[1] < 0 ? radius - bounds[4] : bounds[4] - radius
  } else if (type === 'cylinder') {
    const across = Math.sqrt(local[0] * local[0] + local[2] * local[2])
    const factor = across > 0 ? radius / across : 0
    out[0] = local[0] * factor
    out[1] = bounds[local[1] < 0 ? 1 : 4]
    out[2] = local[2] * factor
  } else {
    for (let axis = 0; axis < 3; axis++) out[axis] = bounds[local[axis] < 0 ? axis : axis + 3]
  }
}

/** Along the unit `direction` if `sign` is 1, and against it if -1. A mesh or a heightfield counts as its bounds. */
export function supportPoint(out: Vec3, floats: Float32Array, part: WorldPart, direction: Vec3, sign: number): Vec3 {
  signed(local, directionToLocal(local, floats, part.at, direction), sign)
  localSupport(out, part)
  return pointToWorld(out, floats, part.at, out)
}

function boxFace(face: Face, { bounds }: WorldPart): void {
  let axis = Math.abs(local[0]) > Math.abs(local[1]) ? 0 : 1
  if (Math.abs(local[2]) > Math.abs(local[axis])) axis = 2
  const side = local[axis] < 0 ? -1 : 1
  const second = (axis + 1) % 3
  const third = (axis + 2) % 3
  for (let other = 0; other < 3; other++) face.normal[other] = other === axis ? side : 0
  for (let index = 0; index < 4; index++) {
    const corner = face.next()
    corner[axis] = side * bounds[3 + axis]
    corner[second] = (index === 0 || index === 3 ? side : -side) * bounds[3 + second]
    corner[third] = (index < 2 ? 1 : -1) * bounds[3 + third]
  }
}

function hullFace(face: Face, { points, faces, planes }: HullGeometry): void {
  let best = 0
  let bestCosine = -Number.MAX_VALUE
  for (let at = 0; at < planes.length; at += 4) {
    const cosine = planes[at] * local[0] + planes[at + 1] * local[1] + planes[at + 2] * local[2]
    if (cosine <= bestCosine) continue
    bestCosine = cosine
    best = at
  }
  for (let axis = 0; axis < 3; axis++) face.normal[axis] = planes[best + axis]
  const indices = faces[best >> 2]
  for (let index = 0; index < indices.length; index++) {
    const corner = face.next()
    for (let axis = 0; axis < 3; axis++) corner[axis] = points[indices[index] * 3 + axis]
  }
}

/** A polygon within the cap, with a corner at the lowest point of the rim. */
function capFace(face: Face, { bounds }: WorldPart): void {
  const radius = bounds[3]
  const side = local[1] < 0 ? -1 : 1
  const tilt = Math.sqrt(local[0] * local[0] + local[2] * local[2])
  const x = tilt > LEVEL_CAP ? (radius * local[0]) / tilt : radius
  const z = tilt > LEVEL_CAP ? (radius * local[2]) / tilt : 0
  for (let axis = 0; axis < 3; axis++) face.normal[axis] = axis === 1 ? side : 0
  for (let index = 0; index < CAP_CORNERS; index++) {
    const corner = face.next()
    corner[0] = x * CAP_COSINES[index] + side * z * CAP_SINES[index]
    corner[1] = side * bounds[4]
    corner[2] = z * CAP_COSINES[index] - side * x * CAP_SINES[index]
  }
}

/** The line along the side of a capsule or a cylinder. */
function sideLine(face: Face, part: WorldPart): void {
  const halfHeight = part.bounds[4] - (part.type === 'capsule' ? part.bounds[3] : 0)
  const first = face.next()
  const second = face.next()
  localSupport(first, part)
  copy(second, first)
  second[1] += local[1] < 0 ? 2 * halfHeight : -2 * halfHeight
}

/** As {@link supportPoint}. A sphere has no face. */
export function supportFace(face: Face, floats: Float32Array, part: WorldPart, direction: Vec3, sign: number): Face {
  const { type, hull, at } = part
  face.count = 0
  if (type === 'sphere') return face
  signed(local, directionToLocal(local, floats, at, direction), sign)
  if (type === 'box') boxFace(face, part)
  else if (hull) hullFace(face, hull)
  else if (type === 'cylinder' && Math.abs(local[1]) > Math.SQRT1_2) capFace(face, part)
  else sideLine(face, part)
  for (let index = 0; index < face.count; index++) pointToWorld(face.corners[index], floats, at, face.corners[index])
  if (face.count > 2) directionToWorld(face.normal, floats, at, face.normal)
  return face
}
