import type { Vec3 } from '../math/types.js'
import { addScaled, normalize, readVector, setVector } from '../math/vector.js'
import type { Placed } from './placed.js'
import type { Touch } from './touch.js'

export function hasClosedForm({ core }: Placed): boolean {
  return core === 'point' || core === 'segment' || core === 'box' || core === 'cylinder'
}

function fromBox(point: Vec3, half: Vec3, out: Touch): void {
  const { normal } = out
  let nearest = 1
  for (let axis = 0; axis < 3; axis++) {
    normal[axis] = point[axis] - Math.max(-half[axis], Math.min(half[axis], point[axis]))
    if (Math.abs(point[axis]) - half[axis] > Math.abs(point[nearest]) - half[nearest]) nearest = axis
  }
  out.distance = normalize(normal)
  if (out.distance > 0) return
  normal[nearest] = point[nearest] < 0 ? -1 : 1
  out.distance = Math.abs(point[nearest]) - half[nearest]
}

/** A segment is a cylinder without a radius, and a point one without a height too. */
function fromCylinder(point: Vec3, half: Vec3, out: Touch): void {
  const { normal } = out
  const beyondSide = normalize(setVector(normal, point[0], 0, point[2])) - half[0]
  const beyondCap = Math.abs(point[1]) - half[1]
  const up = point[1] < 0 ? -1 : 1
  if (beyondSide > 0 && beyondCap > 0) {
    out.distance = normalize(setVector(normal, normal[0] * beyondSide, up * beyondCap, normal[2] * beyondSide))
  } else if (beyondCap >= beyondSide) {
    out.distance = beyondCap
    setVector(normal, 0, up, 0)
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
  addScaled(out.point, readVector(out.point, point), out.normal, -out.distance)
}
