import type { Vec3 } from '../../base/math/types.js'
import { cross, dot, length, normalize, readVector, scale, subtract, vec3 } from '../../base/math/vector.js'
import { boundsOfPoints, longestSide } from './point-bounds.js'

// The points are snapped to a grid of integers, on which "is this point above that triangle" has an exact answer. So
// the hull stays convex and closed whatever is coplanar or nearly so.

/** Grid steps along the longest side: as many as keep a cross product exact in doubles. */
const GRID_STEPS = 2 ** 25
/** Detail below this share of the longest side is noise. */
const SIZE_TOLERANCE = 1e-6
/** Detail below this share of a coordinate is rounding, up to `MAX_TOLERANCE` of the longest side. */
const COORDINATE_TOLERANCE = 2.5e-7
const MAX_TOLERANCE = 1e-4
/** More than the relative error of a sum of three products. */
const ROUNDING = 1e-15

export interface HullTriangle {
  /** Indices of points, anticlockwise from outside. */
  readonly corners: readonly [number, number, number]
  /** Outward, and as long as twice the area on the grid. */
  readonly normal: Vec3
}

interface Facet extends HullTriangle {
  readonly unit: Vec3
  readonly offset: number
  /** The head of the list of points that lie above, or -1. */
  first: number
  farthest: number
  height: number
}

export type Quickhull =
  | { readonly triangles: readonly HullTriangle[] /** In the points' units. */; readonly tolerance: number }
  /** The normal of a plane that holds all the points, or zero if a line does. */
  | { readonly flat: Vec3 }

class Grid {
  readonly count: number
  readonly step: number
  /** In steps of the grid. */
  readonly tolerance: number
  readonly values: Int32Array

  constructor(points: ArrayLike<number>) {
    const bounds = boundsOfPoints(points)
    const size = longestSide(bounds) || 1
    const noise = (Math.max(...bounds.map(Math.abs)) * COORDINATE_TOLERANCE) / size
    this.count = points.length / 3
    this.step = size / GRID_STEPS
    this.tolerance = Math.min(SIZE_TOLERANCE + noise, MAX_TOLERANCE) * GRID_STEPS
    this.values = new Int32Array(points.length)
    for (let at = 0; at < points.length; at++) this.values[at] = Math.round((points[at] - bounds[at % 3]) / this.step)
  }

  point(index: number): Vec3 {
    return readVector(vec3(), this.values, 3 * index)
  }

  between(out: Vec3, from: number, to: number): Vec3 {
    for (let axis = 0; axis < 3; axis++) out[axis] = this.values[3 * to + axis] - this.values[3 * from + axis]
    return out
  }

  facet(a: number, b: number, c: number): Facet {
    const normal = cross(vec3(), this.between(vec3(), a, b), this.between(vec3(), a, c))
    const unit = scale(vec3(), normal, 1 / length(normal))
    return { corners: [a, b, c], normal, unit, offset: dot(unit, this.point(a)), first: -1, farthest: -1, height: 0 }
  }

  height({ unit, offset }: Facet, index: number): number {
    const { values } = this
    return unit[0] * values[3 * index] + unit[1] * values[3 * index + 1] + unit[2] * values[3 * index + 2] - offset
  }

  isAbove({ normal, corners }: Facet, index: number): boolean {
    this.between(arm, corners[0], index)
    const x = normal[0] * arm[0]
    const y = normal[1] * arm[1]
    const z = normal[2] * arm[2]
    if (Math.abs(x + y + z) >= ROUNDING * (Math.abs(x) + Math.abs(y) + Math.abs(z))) return x + y + z > 0
    return normal.reduce((sum, value, axis) => sum + BigInt(value) * BigInt(arm[axis]), 0n) > 0n
  }

  /** The point with the highest score, and that score. */
  best(score: (index: number) => number): [index: number, score: number] {
    let best = 0
    let highest = -Infinity
    for (let index = 0; index < this.count; index++) {
      const value = score(index)
      if (value > highest) {
        highest = value
        best = index
      }
    }
    return [best, highest]
  }
}

const arm = vec3()

/** Four facets, or the `flat` of points that have no volume. */
function firstTetrahedron(grid: Grid): Facet[] | { flat: Vec3 } {
  const [a] = grid.best((index) => length(grid.between(arm, 0, index)))
  const [b] = grid.best((index) => length(grid.between(arm, a, index)))
  const line = subtract(vec3(), grid.point(b), grid.point(a))
  normalize(line)
  const [c, width] = grid.best((index) => length(cross(arm, grid.between(arm, a, index), line)))
  if (width <= 2 * grid.tolerance) return { flat: vec3() }
  const base = grid.facet(a, b, c)
  const [d, depth] = grid.best((index) => Math.abs(grid.height(base, index)))
  if (depth <= 2 * grid.tolerance) return { flat: base.unit }
  const [p, q] = grid.height(base, d) > 0 ? [b, a] : [a, b]
  return [grid.facet(p, q, c), grid.facet(q, p, d), grid.facet(c, q, d), grid.facet(p, c, d)]
}

/** Puts a point on the list of the facet that it is highest above, if there is one. */
function assign(grid: Grid, facets: readonly Facet[], next: Int32Array, index: number): void {
  let owner: Facet | undefined
  let most = 0
  for (let at = 0; at < facets.length; at++) {
    const height = grid.height(facets[at], index)
    if (height > most) {
      most = height
      owner = facets[at]
    }
  }
  if (!owner) return
  next[index] = owner.first
  owner.first = index
  if (most > owner.height) {
    owner.height = most
    owner.farthest = index
  }
}

/** The facets that join `eye` to the outline of those that it sees. */
function cone(grid: Grid, seen: readonly Facet[], eye: number): Facet[] {
  const edges = new Set<number>()
  for (const { corners } of seen) {
    for (let side = 0; side < 3; side++) edges.add(corners[side] * grid.count + corners[(side + 1) % 3])
  }
  const facets: Facet[] = []
  for (const edge of edges) {
    const from = Math.floor(edge / grid.count)
    const to = edge % grid.count
    if (!edges.has(to * grid.count + from)) facets.push(grid.facet(from, to, eye))
  }
  return facets
}

/**
 * The hull of x, y, z triples as triangles. The farthest point is always added next, until `maxCorners` are in or none
 * lies outside by more than `slack`, which is a share of the hull's thickness.
 */
export function quickhull(points: ArrayLike<number>, maxCorners: number, slack = 0): Quickhull {
  const grid = new Grid(points)
  const start = firstTetrahedron(grid)
  if (!Array.isArray(start)) return start
  let facets = start
  // The first facet is the widest, and the second one's last corner is the farthest from it.
  const enough = Math.max(grid.tolerance, -slack * grid.height(start[0], start[1].corners[2]))
  const next = new Int32Array(grid.count)
  for (let index = 0; index < grid.count; index++) assign(grid, facets, next, index)

  // A closed surface of triangles has half as many corners as triangles, and two more.
  while (facets.length / 2 + 2 < maxCorners) {
    const { farthest: eye, height } = facets.reduce((best, facet) => (facet.height > best.height ? facet : best))
    if (height <= enough) break
    const seen: Facet[] = []
    const kept: Facet[] = []
    for (const facet of facets) (grid.isAbove(facet, eye) ? seen : kept).push(facet)
    const added = cone(grid, seen, eye)
    for (const facet of seen) {
      for (let index = facet.first; index >= 0; ) {
        const following = next[index]
        if (index !== eye) assign(grid, added, next, index)
        index = following
      }
    }
    facets = kept.concat(added)
  }
  return { triangles: facets, tolerance: grid.tolerance * grid.step }
}
