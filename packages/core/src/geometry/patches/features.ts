import { cos } from '../../base/math/portable.js'
import type { Vec3 } from '../../base/math/types.js'
import { dot, length, normalize, readVector, scale, setVector, subtract, vec3 } from '../../base/math/vector.js'
import type { Placed } from '../placed.js'
import type { HullGeometry } from '../shapes/geometry.js'
import { GAP, HEIGHT, type Outline } from './outline.js'

/** A face or an edge that is tilted by more than this sine meets the other shape only with its edge or its end. */
const MAX_TILT = 0.15
const MIN_FACING = Math.sqrt(1 - MAX_TILT ** 2)
/** The sine below which a cap has no lowest point worth a corner. */
const LEVEL = 1e-6
const CAP_CORNERS = 16
const CAP_COSINES = Float64Array.from({ length: CAP_CORNERS }, (_, index) => cos((2 * Math.PI * index) / CAP_CORNERS))

const TRIANGLE_FACES = [[0, 1, 2]]

/** The space of outlines: two axes across a contact's normal, and the normal, from a point near the contact. */
export interface Frame {
  readonly origin: Vec3
  readonly right: Vec3
  readonly up: Vec3
  readonly normal: Vec3
}

// In the shape's own space.
const toward = vec3()
const tip = vec3()
const point = vec3()
const edge = vec3()

function emit(shape: Placed, local: Vec3, frame: Frame, out: Outline): void {
  const { axes, position, rounding } = shape
  const { origin, right, up, normal } = frame
  const localX = local[0] + toward[0] * rounding
  const localY = local[1] + toward[1] * rounding
  const localZ = local[2] + toward[2] * rounding
  const x = axes[0][0] * localX + axes[1][0] * localY + axes[2][0] * localZ + (position[0] - origin[0])
  const y = axes[0][1] * localX + axes[1][1] * localY + axes[2][1] * localZ + (position[1] - origin[1])
  const z = axes[0][2] * localX + axes[1][2] * localY + axes[2][2] * localZ + (position[2] - origin[2])
  const at = out.extend()
  const { values } = out
  values[at] = x * right[0] + y * right[1] + z * right[2]
  values[at + 1] = x * up[0] + y * up[1] + z * up[2]
  values[at + HEIGHT] = x * normal[0] + y * normal[1] + z * normal[2]
  values[at + GAP] = 0
}

/** `tip`, and the edge that leads from it along `axis` if that is level enough. */
function emitEdge(shape: Placed, axis: number, frame: Frame, out: Outline): void {
  emit(shape, tip, frame, out)
  if (Math.abs(toward[axis]) > MAX_TILT || tip[axis] === 0) return
  tip[axis] = -tip[axis]
  emit(shape, tip, frame, out)
}

function boxFeature(shape: Placed, frame: Frame, out: Outline): void {
  let most = 0
  let least = 0
  for (let axis = 1; axis < 3; axis++) {
    if (Math.abs(toward[axis]) > Math.abs(toward[most])) most = axis
    if (Math.abs(toward[axis]) < Math.abs(toward[least])) least = axis
  }
  if (Math.abs(toward[most]) < MIN_FACING) {
    emitEdge(shape, least, frame, out)
    return
  }
  for (let corner = 0; corner < 4; corner++) {
    emit(shape, tip, frame, out)
    tip[(most + 1 + (corner & 1)) % 3] *= -1
  }
}

/** A polygon with one corner at the rim's farthest point. */
function capFeature(shape: Placed, frame: Frame, out: Outline): void {
  const radius = shape.halfSize[0]
  if (normalize(setVector(edge, toward[0], 0, toward[2])) < LEVEL) setVector(edge, 1, 0, 0)
  for (let corner = 0; corner < CAP_CORNERS; corner++) {
    const cosine = radius * CAP_COSINES[corner]
    const sine = radius * CAP_COSINES[(corner + CAP_CORNERS / 4) % CAP_CORNERS]
    emit(
      shape,
      setVector(point, edge[0] * cosine - edge[2] * sine, tip[1], edge[2] * cosine + edge[0] * sine),
      frame,
      out,
    )
  }
}

function polytopeFeature(shape: Placed, hull: HullGeometry | undefined, frame: Frame, out: Outline): void {
  const { corners } = shape
  const faces = hull ? hull.faces : TRIANGLE_FACES
  const farthest = shape.farthestCorner(toward) / 3
  let bestFace = -1
  let facing = MIN_FACING
  let bestNeighbour = -1
  let tilt = MAX_TILT
  readVector(tip, corners, 3 * farthest)
  for (let index = 0; index < faces.length; index++) {
    const face = faces[index]
    let place = face.length - 1
    while (place >= 0 && face[place] !== farthest) place--
    if (place < 0) continue
    const alignment = hull
      ? dot(toward, readVector(edge, hull.planes, 4 * index))
      : Math.abs(dot(toward, shape.triangleNormal))
    if (alignment > facing) {
      facing = alignment
      bestFace = index
    }
    for (let step = -1; step <= 1; step += 2) {
      const neighbour = face[(place + step + face.length) % face.length]
      const drop = dot(toward, subtract(edge, tip, readVector(edge, corners, 3 * neighbour))) / length(edge)
      if (drop >= tilt) continue
      tilt = drop
      bestNeighbour = neighbour
    }
  }
  if (bestFace >= 0) {
    const face = faces[bestFace]
    for (let place = 0; place < face.length; place++)
      emit(shape, readVector(point, corners, 3 * face[place]), frame, out)
    return
  }
  emit(shape, tip, frame, out)
  if (bestNeighbour >= 0) emit(shape, readVector(point, corners, 3 * bestNeighbour), frame, out)
}

/** The face, edge or corner that a convex shape turns along the frame's normal (`side` 1) or against it (−1). */
export function findFeature(shape: Placed, side: number, frame: Frame, out: Outline): void {
  const { core, geometry } = shape
  out.end = 0
  shape.turnBack(toward, scale(edge, frame.normal, side))
  if (core === 'hull' || core === 'triangle') {
    polytopeFeature(shape, geometry.type === 'hull' ? geometry : undefined, frame, out)
    return
  }
  for (let axis = 0; axis < 3; axis++) tip[axis] = toward[axis] < 0 ? -shape.halfSize[axis] : shape.halfSize[axis]
  if (core === 'box') {
    boxFeature(shape, frame, out)
  } else if (core === 'cylinder' && Math.abs(toward[1]) >= MIN_FACING) {
    capFeature(shape, frame, out)
  } else {
    normalize(setVector(edge, toward[0], 0, toward[2]))
    setVector(tip, edge[0] * shape.halfSize[0], tip[1], edge[2] * shape.halfSize[0])
    emitEdge(shape, 1, frame, out)
  }
}
