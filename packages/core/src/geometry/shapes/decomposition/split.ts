import { addScaled, dot, readVector, subtract, vec3 } from '../../../base/math/vector.js'
import { choosePlane, IN_PLANE, type Plane } from './choose-plane.js'
import { groupByComponent } from './components.js'
import { type DistanceGrid, SOLID } from './distance-grid.js'
import type { GridMesh } from './grid-mesh.js'
import { errorOf, type RoughHull, roughHull } from './rough-hull.js'

/** The most cuts and components together, which bounds the time. */
const MAX_PIECES = 320

/** The part of the solid that lies between some planes. */
interface Piece {
  readonly indices: readonly number[]
  /** Its corners that are on no triangle, where three planes meet within the solid: x, y, z, x, y, z… */
  readonly buried: readonly number[]
  readonly hull: RoughHull
  readonly error: number
}

const point = vec3()
const line = vec3()

function heightOver({ normal, level }: Plane, points: readonly number[], index: number): number {
  const height = dot(normal, readVector(point, points, 3 * index)) - level
  return Math.abs(height) <= IN_PLANE ? 0 : height
}

/** Leaves in `point` where the line between two points passes through the plane, if it does. */
function findCrossing(plane: Plane, points: readonly number[], from: number, to: number): boolean {
  const end = heightOver(plane, points, to)
  const start = heightOver(plane, points, from)
  if (start * end >= 0) return false
  subtract(line, readVector(line, points, 3 * to), point)
  addScaled(point, point, line, start / (start - end))
  return true
}

/** The triangles behind the plane, and those in front. New vertices are added to `vertices`. */
function cutTriangles(vertices: number[], indices: readonly number[], plane: Plane): number[][] {
  const sides: number[][] = [[], []]
  for (let at = 0; at < indices.length; at += 3) {
    const a = heightOver(plane, vertices, indices[at])
    const b = heightOver(plane, vertices, indices[at + 1])
    const c = heightOver(plane, vertices, indices[at + 2])
    const isInFront = a > 0 || b > 0 || c > 0
    if (!isInFront || (a >= 0 && b >= 0 && c >= 0)) {
      sides[isInFront ? 1 : 0].push(indices[at], indices[at + 1], indices[at + 2])
      continue
    }
    const outlines: number[][] = [[], []]
    for (const [corner, height] of [a, b, c].entries()) {
      const from = indices[at + corner]
      if (height <= 0) outlines[0].push(from)
      if (height >= 0) outlines[1].push(from)
      if (!findCrossing(plane, vertices, from, indices[at + ((corner + 1) % 3)])) continue
      for (const outline of outlines) outline.push(vertices.length / 3)
      vertices.push(...point)
    }
    outlines.forEach((outline, side) => {
      for (let last = 2; last < outline.length; last++) sides[side].push(outline[0], outline[last - 1], outline[last])
    })
  }
  return sides
}

function cutBuried({ buried, hull: { points, indices } }: Piece, plane: Plane, grid: DistanceGrid): number[][] {
  const sides: number[][] = [[], []]
  for (let index = 0; 3 * index < buried.length; index++) {
    const height = heightOver(plane, buried, index)
    if (height <= 0) sides[0].push(...point)
    if (height >= 0) sides[1].push(...point)
  }
  indices.forEach((from, at) => {
    const to = indices[at % 3 === 2 ? at - 2 : at + 1]
    if (from > to || !findCrossing(plane, points, from, to) || grid.matterAt(point) !== SOLID) return
    for (const side of sides) side.push(...point)
  })
  return sides
}

/** Cuts the worst piece in two until the hull of each is within `tolerance`. */
export function split(mesh: GridMesh, grid: DistanceGrid, tolerance: number): RoughHull[] {
  const { vertices } = mesh
  const pieces: Piece[] = []
  /** For each vertex, the triangles that last used it. */
  const lastUsers: (readonly number[] | undefined)[] = []
  const addPiece = (indices: readonly number[], buried: readonly number[]): void => {
    while (3 * lastUsers.length < vertices.length) lastUsers.push(undefined)
    const cloud = [...buried]
    for (const vertex of indices) {
      if (lastUsers[vertex] !== indices)
        cloud.push(vertices[3 * vertex], vertices[3 * vertex + 1], vertices[3 * vertex + 2])
      lastUsers[vertex] = indices
    }
    const hull = roughHull(cloud)
    if (hull) pieces.push({ indices, buried, hull, error: errorOf(hull, grid) })
  }

  const groups = groupByComponent(mesh)
  for (const group of groups) addPiece(group, [])
  for (let count = groups.length; ; count++) {
    pieces.sort((a, b) => a.error - b.error || a.hull.volume - b.hull.volume)
    const worst = pieces.at(-1)
    if (!worst || worst.error <= tolerance || count >= MAX_PIECES) return pieces.map((piece) => piece.hull)
    pieces.pop()
    const plane = choosePlane(vertices, worst.indices, worst.hull, grid)
    const buried = cutBuried(worst, plane, grid)
    for (const [side, indices] of cutTriangles(vertices, worst.indices, plane).entries())
      addPiece(indices, buried[side])
  }
}
