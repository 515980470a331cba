import { IntList } from '../../base/collections/int-list.js'
import type { Vec3 } from '../../base/math/types.js'
import { dot, readVector, vec3 } from '../../base/math/vector.js'
import type { Placed } from '../placed.js'
import { isSurface, type SurfaceGeometry } from '../shapes/geometry.js'
import { readTriangle } from '../shapes/triangles.js'
import { collectLocal } from '../surface-query.js'
import { createTouch } from '../touch.js'
import { pointDistance } from './point-distance.js'

/** A ball of free space. */
export interface Clearance {
  readonly centre: Vec3
  /** Metres. Negative if the centre is inside a solid. */
  radius: number
  /** Metres. Triangles are looked for no further away than this, since their number grows with its square. */
  triangleRange: number
}

const STILL = vec3()
const local = vec3()
const halfSize = vec3()
const normal = vec3()
const touch = createTouch()
const triangles = new IntList()
const corners = new Float64Array(9)

/** Combines the height over the triangle's plane with the distance beyond its farthest edge. */
function shrinkByTriangle(ball: Clearance): void {
  for (let at = 0; at < 9; at += 3) {
    corners[at] -= local[0]
    corners[at + 1] -= local[1]
    corners[at + 2] -= local[2]
  }
  const firstX = corners[3] - corners[0]
  const firstY = corners[4] - corners[1]
  const firstZ = corners[5] - corners[2]
  const x = firstY * (corners[8] - corners[2]) - firstZ * (corners[7] - corners[1])
  const y = firstZ * (corners[6] - corners[0]) - firstX * (corners[8] - corners[2])
  const z = firstX * (corners[7] - corners[1]) - firstY * (corners[6] - corners[0])
  const sizeSquared = x * x + y * y + z * z
  const height = x * corners[0] + y * corners[1] + z * corners[2]
  const heightSquared = (height * height) / sizeSquared
  if (!(heightSquared < ball.radius * ball.radius)) return

  let beyondSquared = 0
  for (let at = 0, from = 6; at < 9; from = at, at += 3) {
    const edgeX = corners[at] - corners[from]
    const edgeY = corners[at + 1] - corners[from + 1]
    const edgeZ = corners[at + 2] - corners[from + 2]
    const beyond =
      (y * edgeZ - z * edgeY) * corners[at] +
      (z * edgeX - x * edgeZ) * corners[at + 1] +
      (x * edgeY - y * edgeX) * corners[at + 2]
    if (beyond <= 0) continue
    const scaleSquared = sizeSquared * (edgeX * edgeX + edgeY * edgeY + edgeZ * edgeZ)
    beyondSquared = Math.max(beyondSquared, (beyond * beyond) / scaleSquared)
  }
  ball.radius = Math.min(ball.radius, Math.sqrt(heightSquared + beyondSquared))
}

function shrinkBySurface(ball: Clearance, surface: Placed, geometry: SurfaceGeometry): void {
  const { bounds } = geometry
  let outside = 0
  for (let axis = 0; axis < 3; axis++) {
    outside = Math.max(outside, bounds[axis] - local[axis], local[axis] - bounds[axis + 3])
  }
  ball.radius = Math.min(ball.radius, Math.max(outside, ball.triangleRange))
  if (outside >= ball.radius) return
  for (let axis = 0; axis < 3; axis++) halfSize[axis] = ball.radius
  triangles.clear()
  collectLocal(surface, local, STILL, halfSize, triangles)
  for (let at = 0; at < triangles.count; at++) {
    readTriangle(geometry, triangles.items[at], corners)
    shrinkByTriangle(ball)
  }
}

/** Shrinks the ball until the shape does not reach into it. That is quick, and may shrink it more than is needed. */
export function shrinkToClear(ball: Clearance, shape: Placed): void {
  const { geometry } = shape
  shape.toLocal(local, ball.centre)
  if (isSurface(geometry)) {
    shrinkBySurface(ball, shape, geometry)
    return
  }
  if (geometry.type === 'hull') {
    const { planes } = geometry
    touch.distance = Number.NEGATIVE_INFINITY
    for (let at = 0; at < planes.length; at += 4) {
      touch.distance = Math.max(touch.distance, dot(readVector(normal, planes, at), local) - planes[at + 3])
    }
  } else {
    pointDistance(local, shape, touch)
  }
  ball.radius = Math.min(ball.radius, touch.distance)
}
