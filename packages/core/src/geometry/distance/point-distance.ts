import type { Vec3 } from '../../base/math/types.js'
import type { Placed } from '../placed.js'
import type { Touch } from '../touch.js'

// No fraction is passed to or from a function here: one that V8 has not inlined would make garbage of it.

export function hasClosedForm({ core }: Placed): boolean {
  return core === 'point' || core === 'segment' || core === 'box' || core === 'cylinder'
}

/** Scales `out.normal` to unit length, and sets `out.distance` to the length that it had. */
function measureNormal(out: Touch): void {
  const { normal } = out
  const size = Math.sqrt(normal[0] * normal[0] + normal[1] * normal[1] + normal[2] * normal[2])
  out.distance = size
  if (size > 0) for (let axis = 0; axis < 3; axis++) normal[axis] *= 1 / size
}

function fromBox(point: Vec3, half: Vec3, out: Touch): void {
  const { normal } = out
  let nearest = 1
  for (let axis = 0; axis < 3; axis++) {
    normal[axis] = point[axis] - Math.max(-half[axis], Math.min(half[axis], point[axis]))
    if (Math.abs(point[axis]) - half[axis] > Math.abs(point[nearest]) - half[nearest]) nearest = axis
  }
  measureNormal(out)
  if (out.distance > 0) return
  normal[nearest] = point[nearest] < 0 ? -1 : 1
  out.distance = Math.abs(point[nearest]) - half[nearest]
}

/** A segment is a cylinder without a radius, and a point one without a height too. */
function fromCylinder(point: Vec3, half: Vec3, out: Touch): void {
  const { normal } = out
  normal[0] = point[0]
  normal[1] = 0
  normal[2] = point[2]
  measureNormal(out)
  const beyondSide = out.distance - half[0]
  const beyondCap = Math.abs(point[1]) - half[1]
  const up = point[1] < 0 ? -1 : 1
  if (beyondSide > 0 && beyondCap > 0) {
    normal[0] *= beyondSide
    normal[1] = up * beyondCap
    normal[2] *= beyondSide
    measureNormal(out)
  } else if (beyondCap >= beyondSide) {
    out.distance = beyondCap
    for (let axis = 0; axis < 3; axis++) normal[axis] = axis === 1 ? up : 0
  } else {
    out.distance = beyondSide
    if (normal[0] === 0 && normal[2] === 0) normal[0] = 1
  }
}

/** The signed distance of a point from a shape that {@link hasClosedForm}, all in the shape's own space. */
export function pointDistance(point: Vec3, shape: Placed, out: Touch): void {
  if (shape.core === 'box') fromBox(point, shape.halfSize, out)
  else fromCylinder(point, shape.halfSize, out)
  out.distance -= shape.rounding
  for (let axis = 0; axis < 3; axis++) out.point[axis] = point[axis] - out.normal[axis] * out.distance
}
