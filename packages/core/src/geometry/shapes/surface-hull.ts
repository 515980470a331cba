import { PhysicsError } from '../../base/errors.js'
import type { Vec3 } from '../../base/math/types.js'
import { add, addScaled, dot, multiply, normalize, readVector, vec3, writeVector } from '../../base/math/vector.js'
import type { HeightfieldData, HullGeometry } from './geometry.js'
import { buildHull, type HullData, scaleHull } from './hull.js'
import { FLAT_THICKNESS, MIN_SIZE } from './limits.js'
import { boundsOfPoints, longestSide } from './point-bounds.js'
import type { SurfaceSource } from './sources.js'
import { once } from './surfaces.js'

/** The thickness that lets flat points be reduced to their outline, as a share of their length. */
const OUTLINE_THICKNESS = 1e-3

function heightfieldPoints({ heights, columns, rows }: HeightfieldData): Float32Array {
  const points = new Float32Array(3 * heights.length)
  for (let sample = 0; sample < heights.length; sample++) {
    points[3 * sample] = (sample % columns) - (columns - 1) / 2
    points[3 * sample + 1] = heights[sample]
    points[3 * sample + 2] = Math.floor(sample / columns) - (rows - 1) / 2
  }
  return points
}

/** The hull of the points once they are pressed into the plane at `level` along `normal` and given a thickness. */
function buildSlab(points: ArrayLike<number>, normal: Vec3, level: number, thickness: number): HullData {
  const both = new Float64Array(2 * points.length)
  const point = vec3()
  for (let at = 0; at < points.length; at += 3) {
    readVector(point, points, at)
    writeVector(both, 2 * at, addScaled(point, point, normal, level - dot(point, normal) - thickness / 2))
    writeVector(both, 2 * at + 3, addScaled(point, point, normal, thickness))
  }
  const slab = buildHull(both)
  if (!('flat' in slab)) return slab
  const message = 'A mesh or heightfield that must act as its hull is too thin for its length to have a volume'
  throw new PhysicsError('invalid-shape', message, { field: 'shape' })
}

const unscaledHull = once((source: SurfaceSource): { hull: HullData; flat?: Vec3 } => {
  const points = source.type === 'mesh' ? source.data.vertices : heightfieldPoints(source.data)
  const hull = buildHull(points)
  if (!('flat' in hull)) return { hull }
  const thickness = OUTLINE_THICKNESS * longestSide(boundsOfPoints(points))
  return { hull: buildSlab(points, hull.flat, dot(hull.flat, points), thickness), flat: hull.flat }
})

function nearestNormal({ planes, innerRadius }: HullGeometry): Vec3 {
  let at = 0
  while (planes[at + 3] > innerRadius) at += 4
  return readVector(vec3(), planes, at)
}

/** The hull of a mesh or heightfield, and where its centre lies. */
export function hullOfSurface(source: SurfaceSource, factors: Vec3): { geometry: HullGeometry; offset: Vec3 } {
  const { hull, flat } = unscaledHull(source)
  const geometry = scaleHull(hull, factors)
  const offset = multiply(vec3(), hull.center, factors)
  if (!flat && 2 * geometry.innerRadius >= MIN_SIZE) return { geometry, offset }

  // The thickness is added after scaling, so that it is the same at any scale.
  const normal = flat ? vec3(flat[0] / factors[0], flat[1] / factors[1], flat[2] / factors[2]) : nearestNormal(geometry)
  normalize(normal)
  const slab = buildSlab(geometry.points, normal, 0, FLAT_THICKNESS)
  return { geometry: scaleHull(slab, [1, 1, 1]), offset: add(offset, offset, slab.center) }
}
