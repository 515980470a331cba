import { math, type Vec3 } from '@bitphys/core'
import { AXES } from '../file/matrices.js'
import type { Triangles } from '../file/meshes.js'
import { boundsOf, LEAST_SIZE, type SimpleShape } from './measures.js'

/** Metres, after scaling: the thickness that a flat box or cylinder gets. */
const THICKNESS = 0.002

/** The one axis along which a shape is too thin to be a collider, if there is just one. */
export function findFlatAxis(shape: SimpleShape, scale: Vec3): number | undefined {
  const { halfExtents } = boundsOf(shape)
  const flat = AXES.filter((axis) => Math.abs(2 * halfExtents[axis] * scale[axis]) < LEAST_SIZE)
  return flat.length === 1 ? flat[0] : undefined
}

/** Gives a flat box or cylinder some thickness, and returns any other shape as it is. */
export function thicken(shape: SimpleShape, scale: Vec3): SimpleShape {
  const axis = findFlatAxis(shape, scale)
  if (axis === undefined) return shape
  const half = THICKNESS / 2 / Math.abs(scale[axis])
  if (shape.type === 'box') return { ...shape, halfExtents: Array.from(shape.halfExtents).with(axis, half) }
  return shape.type === 'cylinder' && axis === 1 ? { ...shape, halfHeight: half } : shape
}

/** The convex polygon round points that lie in a plane, as a fan of triangles. */
export function convexPolygon(numbers: ArrayLike<number>): Triangles {
  const points = Array.from({ length: numbers.length / 3 }, (_, at) => math.readVector(math.vec3(), numbers, 3 * at))
  const arms = points.map((point) => math.subtract(math.vec3(), point, points[0]))
  const longest = (vectors: Vec3[]): Vec3 => vectors.reduce((a, b) => (math.length(b) > math.length(a) ? b : a))
  const along = longest(arms)
  const across = math.cross(math.vec3(), longest(arms.map((arm) => math.cross(math.vec3(), along, arm))), along)
  const flat = points.map((point, at) => ({ point, x: math.dot(arms[at], along), y: math.dot(arms[at], across) }))
  flat.sort((a, b) => a.x - b.x || a.y - b.y)

  // Andrew's monotone chain: the lower half of the outline, then the upper.
  const vertices = [flat, flat.toReversed()].flatMap((sorted) => {
    const chain: typeof flat = []
    for (const next of sorted) {
      while (chain.length >= 2) {
        const [a, b] = chain.slice(-2)
        if ((b.x - a.x) * (next.y - a.y) > (b.y - a.y) * (next.x - a.x)) break
        chain.pop()
      }
      chain.push(next)
    }
    return chain.slice(0, -1).flatMap(({ point }) => point)
  })
  const indices: number[] = []
  for (let corner = 2; corner < vertices.length / 3; corner++) indices.push(0, corner - 1, corner)
  return { vertices, indices }
}
