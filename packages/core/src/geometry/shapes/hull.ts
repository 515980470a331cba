import type { Vec3, Vec3Like } from '../../base/math/types.js'
import {
  add,
  addScaled,
  cross,
  dot,
  normalize,
  readVector,
  scale,
  setVector,
  subtract,
  vec3,
  writeVector,
} from '../../base/math/vector.js'
import type { HullGeometry } from './geometry.js'
import { mergeFaces } from './hull-faces.js'
import { MAX_HULL_CORNERS } from './limits.js'
import { boundsOfPoints, farthestPoint } from './point-bounds.js'
import { quickhull } from './quickhull.js'

/** How a solid's volume is spread. */
export interface VolumeMoments {
  readonly center: Vec3
  readonly volume: number
  /** The integrals of xx, yy, zz, xy, xz and yz over the volume, about `center`. */
  readonly moments: Float64Array
}

/** A hull before it is scaled. */
export interface HullData extends VolumeMoments {
  /** Where they were given, and in that order. */
  readonly corners: Float64Array
  readonly faces: readonly (readonly number[])[]
  readonly normals: readonly Vec3[]
}

/** The row and the column of each of the six entries of a symmetric tensor. */
export const TENSOR_ROW = [0, 1, 2, 0, 0, 1]
export const TENSOR_COLUMN = [0, 1, 2, 1, 2, 2]

/** Measures what closed triangles hold, by the tetrahedra between each of them and one corner. */
export function measureSolid(points: ArrayLike<number>, indices: readonly number[]): VolumeMoments {
  const origin = readVector(vec3(), points, 3 * indices[0])
  const [a, b, c] = [vec3(), vec3(), vec3()]
  const center = vec3()
  const sum = vec3()
  const moments = new Float64Array(6)
  let volume = 0
  for (let at = 0; at < indices.length; at += 3) {
    subtract(a, readVector(a, points, 3 * indices[at]), origin)
    subtract(b, readVector(b, points, 3 * indices[at + 1]), origin)
    subtract(c, readVector(c, points, 3 * indices[at + 2]), origin)
    const share = dot(a, cross(sum, b, c)) / 6
    add(sum, add(sum, a, b), c)
    volume += share
    addScaled(center, center, sum, share / 4)
    for (let entry = 0; entry < 6; entry++) {
      const row = TENSOR_ROW[entry]
      const column = TENSOR_COLUMN[entry]
      moments[entry] +=
        (share / 20) * (a[row] * a[column] + b[row] * b[column] + c[row] * c[column] + sum[row] * sum[column])
    }
  }
  scale(center, center, 1 / volume)
  for (let entry = 0; entry < 6; entry++)
    moments[entry] -= volume * center[TENSOR_ROW[entry]] * center[TENSOR_COLUMN[entry]]
  return { center: add(center, center, origin), volume, moments }
}

/** The hull of x, y, z triples. If they have no volume, the normal of their plane instead, or zero for a line. */
export function buildHull(points: ArrayLike<number>): HullData | { readonly flat: Vec3 } {
  const hull = quickhull(points, MAX_HULL_CORNERS)
  if ('flat' in hull) return hull
  const faces = mergeFaces(points, hull.triangles, hull.tolerance)
  const used = [...new Set(faces.flatMap((face) => face.corners))].sort((a, b) => a - b)
  return {
    corners: Float64Array.from(used.flatMap((index) => readVector(vec3(), points, 3 * index))),
    faces: faces.map((face) => face.corners.map((index) => used.indexOf(index))),
    normals: faces.map((face) => face.normal),
    ...measureSolid(
      points,
      hull.triangles.flatMap((triangle) => triangle.corners),
    ),
  }
}

/** A solid's volume once it is scaled, and its inertia tensor about its centre at a density of 1. */
export function scaleSolid(solid: VolumeMoments, factors: Vec3Like): { volume: number; inertia: Float64Array } {
  const growth = Math.abs(factors[0] * factors[1] * factors[2])
  const [xx, yy, zz, xy, xz, yz] = solid.moments.map(
    (moment, entry) => moment * growth * factors[TENSOR_ROW[entry]] * factors[TENSOR_COLUMN[entry]],
  )
  return { volume: solid.volume * growth, inertia: Float64Array.of(yy + zz, xx + zz, xx + yy, -xy, -xz, -yz) }
}

/** The hull about its centre of volume. `factors` may mirror it. */
export function scaleHull(hull: HullData, factors: Vec3Like): HullGeometry {
  const points = hull.corners.map((value, at) => (value - hull.center[at % 3]) * factors[at % 3])
  const planes = new Float64Array(4 * hull.faces.length)
  const normal = vec3()
  let innerRadius = Infinity
  hull.normals.forEach((unscaled, face) => {
    normalize(setVector(normal, unscaled[0] / factors[0], unscaled[1] / factors[1], unscaled[2] / factors[2]))
    let distance = 0
    for (const corner of hull.faces[face]) {
      const at = 3 * corner
      distance = Math.max(distance, normal[0] * points[at] + normal[1] * points[at + 1] + normal[2] * points[at + 2])
    }
    writeVector(planes, 4 * face, normal)
    planes[4 * face + 3] = distance
    innerRadius = Math.min(innerRadius, distance)
  })

  const growth = factors[0] * factors[1] * factors[2]
  return {
    type: 'hull',
    bounds: boundsOfPoints(points),
    innerRadius,
    outerRadius: farthestPoint(points),
    ...scaleSolid(hull, factors),
    points,
    faces: growth < 0 ? hull.faces.map((face) => face.toReversed()) : hull.faces,
    planes,
  }
}
