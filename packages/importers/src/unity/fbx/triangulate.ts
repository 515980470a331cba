import { math, type Vec3 } from '@bitphys/core'

/** Clipping ears takes time with the square of the corners or worse, so a polygon with more is made a fan. */
const MAX_CLIPPED_CORNERS = 256

const edge = math.vec3()
const reach = math.vec3()

/** Positive if `a`, `b`, `c` turn anticlockwise about `normal`. */
function turn(a: Vec3, b: Vec3, c: Vec3, normal: Vec3): number {
  return math.dot(math.cross(edge, math.subtract(edge, b, a), math.subtract(reach, c, a)), normal)
}

function isEar(points: Vec3[], at: number, normal: Vec3): boolean {
  const [a, b, c] = [at - 1, at, at + 1].map((index) => points[(index + points.length) % points.length])
  const isInside = (point: Vec3): boolean =>
    point !== a &&
    point !== b &&
    point !== c &&
    Math.min(turn(a, b, point, normal), turn(b, c, point, normal), turn(c, a, point, normal)) >= 0
  return turn(a, b, c, normal) > 0 && !points.some(isInside)
}

/** Adds the triangles of a polygon, which may be concave, as the floor of an L-shaped room is. Uses `corners` up. */
export function triangulate(indices: number[], corners: number[], vertices: number[]): void {
  if (corners.length > 3 && corners.length <= MAX_CLIPPED_CORNERS) {
    const points = corners.map((index): Vec3 => [vertices[3 * index], vertices[3 * index + 1], vertices[3 * index + 2]])
    const normal = math.vec3()
    for (const [at, point] of points.entries()) {
      math.add(normal, normal, math.cross(edge, point, points[(at + 1) % points.length]))
    }
    for (let at = 1; at < corners.length && corners.length > 3; at++) {
      if (!isEar(points, at, normal)) continue
      indices.push(corners[at - 1], corners[at], corners[(at + 1) % corners.length])
      corners.splice(at, 1)
      points.splice(at, 1)
      at = Math.max(0, at - 2)
    }
  }
  for (let at = 2; at < corners.length; at++) indices.push(corners[0], corners[at - 1], corners[at])
}
