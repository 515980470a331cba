import type { Vec3 } from '../../../base/math/types.js'
import { addScaled, dot, normalize, readVector, vec3, writeVector } from '../../../base/math/vector.js'
import { Triangle } from './grid-mesh.js'
import { extrude, type RoughHull, roughHull } from './rough-hull.js'

const triangle = new Triangle()
const point = vec3()

/** The least and the greatest level of the points along `normal`. */
function extentAlong(points: readonly number[], normal: Vec3): [low: number, high: number] {
  let low = Infinity
  let high = -Infinity
  for (let at = 0; at < points.length; at += 3) {
    const level = dot(normal, readVector(point, points, at))
    low = Math.min(low, level)
    high = Math.max(high, level)
  }
  return [low, high]
}

/** Presses `points` back behind each face of `whole` that `piece` was behind, unless `whole` is too thin that way. */
function keepWithin(points: number[], piece: RoughHull, whole: RoughHull, thickness: number): number[] {
  for (let face = 0; face < whole.indices.length; face += 3) {
    const { normal } = triangle.read(whole.points, whole.indices, face)
    normalize(normal)
    const [floor, ceiling] = extentAlong(whole.points, normal)
    if (ceiling - floor < 2 * thickness) continue
    const limit = Math.max(ceiling, extentAlong(piece.points, normal)[1])
    for (let at = 0; at < points.length; at += 3) {
      const height = dot(normal, readVector(point, points, at)) - limit
      if (height > 0) writeVector(points, at, addScaled(point, point, normal, -height))
    }
  }
  return points
}

/**
 * Makes a hull `thickness` thick wherever it is thinner. It grows evenly to both sides, but stays within `whole` if it
 * can, so that a shell stands on its true surface.
 */
export function thicken(thin: RoughHull, whole: RoughHull, thickness: number): RoughHull {
  let hull = thin
  // A plate is thin one way, a wire two ways and a speck three.
  for (let pass = 0; pass < 3; pass++) {
    let lack = 0
    let direction = vec3()
    for (let at = 0; at < hull.indices.length; at += 3) {
      const { normal } = triangle.read(hull.points, hull.indices, at)
      if (!(normalize(normal) > 0)) continue
      const [low, high] = extentAlong(hull.points, normal)
      if (thickness - (high - low) <= lack) continue
      lack = thickness - (high - low)
      direction = vec3(...normal)
    }
    if (lack < thickness / 10) break
    const [low, high] = extentAlong(hull.points, direction)
    const [floor, ceiling] = extentAlong(whole.points, direction)
    const below = Math.max(0, low - floor)
    const above = Math.max(0, ceiling - high)
    const down = below + above < lack ? (lack + below - above) / 2 : Math.min(below, Math.max(lack / 2, lack - above))
    hull = roughHull(keepWithin(extrude(hull.points, direction, -down, lack - down), thin, whole, thickness)) ?? hull
  }
  return hull
}
