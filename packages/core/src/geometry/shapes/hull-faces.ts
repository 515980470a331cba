import { hypot } from '../../base/math/portable.js'
import type { Vec3 } from '../../base/math/types.js'
import { cross, dot, length, normalize, readVector, scale, subtract, vec3 } from '../../base/math/vector.js'
import type { HullTriangle } from './quickhull.js'

export interface HullFace {
  /** Indices of points, anticlockwise from outside. */
  readonly corners: number[]
  readonly normal: Vec3
}

interface FlatPoint {
  readonly index: number
  readonly x: number
  readonly y: number
}

/** Twice the area, positive if the path from `a` by `b` to `c` turns left. */
function turn(a: FlatPoint, b: FlatPoint, c: FlatPoint): number {
  return (b.x - a.x) * (c.y - a.y) - (b.y - a.y) * (c.x - a.x)
}

function halfOutline(sorted: readonly FlatPoint[]): FlatPoint[] {
  const chain: FlatPoint[] = []
  for (const point of sorted) {
    while (chain.length > 1 && turn(chain[chain.length - 2], chain[chain.length - 1], point) <= 0) chain.pop()
    chain.push(point)
  }
  return chain.slice(0, -1)
}

/** The convex outline of points in a plane, without those that lie along a side. */
function outline(points: FlatPoint[], tolerance: number): number[] {
  points.sort((a, b) => a.x - b.x || a.y - b.y)
  const ring = [...halfOutline(points), ...halfOutline(points.toReversed())]
  for (let at = ring.length - 1; at >= 0 && ring.length > 3; at--) {
    const before = ring[(at + ring.length - 1) % ring.length]
    const here = ring[at]
    const after = ring[(at + 1) % ring.length]
    const liesBetween = (here.x - before.x) * (after.x - here.x) + (here.y - before.y) * (after.y - here.y) > 0
    const span = hypot(after.x - before.x, after.y - before.y)
    if (liesBetween && turn(before, here, after) <= tolerance * span) ring.splice(at, 1)
  }
  return ring.map((point) => point.index)
}

/**
 * Joins a hull's triangles that lie in one plane. The largest go first, since their planes are the best known. Every
 * face is made convex, so two that are all but coplanar may overlap; that serves contact better than many small ones.
 */
export function mergeFaces(
  points: ArrayLike<number>,
  triangles: readonly HullTriangle[],
  tolerance: number,
): HullFace[] {
  const count = points.length / 3
  const byEdge = new Map<number, HullTriangle>()
  for (const triangle of triangles) {
    const { corners } = triangle
    for (let side = 0; side < 3; side++) byEdge.set(corners[side] * count + corners[(side + 1) % 3], triangle)
  }

  const faces: HullFace[] = []
  const taken = new Set<HullTriangle>()
  const arm = vec3()
  for (const seed of triangles.toSorted((a, b) => length(b.normal) - length(a.normal))) {
    if (taken.has(seed)) continue
    const normal = scale(vec3(), seed.normal, 1 / length(seed.normal))
    const origin = readVector(vec3(), points, 3 * seed.corners[0])
    const along = (axis: Vec3, index: number) => dot(axis, subtract(arm, readVector(arm, points, 3 * index), origin))

    const group = [seed]
    taken.add(seed)
    for (const { corners } of group) {
      for (let side = 0; side < 3; side++) {
        const neighbour = byEdge.get(corners[(side + 1) % 3] * count + corners[side])
        if (!neighbour || taken.has(neighbour)) continue
        if (neighbour.corners.some((index) => Math.abs(along(normal, index)) > tolerance)) continue
        taken.add(neighbour)
        group.push(neighbour)
      }
    }

    const right = cross(vec3(), normal, Math.abs(normal[0]) < 0.5 ? [1, 0, 0] : [0, 1, 0])
    normalize(right)
    const up = cross(vec3(), normal, right)
    const members = [...new Set(group.flatMap((triangle) => triangle.corners))]
    const corners = outline(
      members.map((index) => ({ index, x: along(right, index), y: along(up, index) })),
      tolerance,
    )
    if (corners.length >= 3) faces.push({ corners, normal })
  }
  return faces
}
