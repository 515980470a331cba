import { IntList } from '../../base/collections/int-list.js'
import { atan2 } from '../../base/math/portable.js'
import type { Numbers, Vec3 } from '../../base/math/types.js'
import { cross, dot, length, readVector, subtract, vec3 } from '../../base/math/vector.js'
import { findTriangles } from '../trees/mesh-tree.js'
import type { HeightfieldGeometry, MeshData, SurfaceGeometry } from './geometry.js'
import { once } from './surfaces.js'

/** Radians. An edge that bends less than this is flat. */
const FLAT_BEND = Math.PI / 180
/** A neighbour that folds back onto a triangle this closely is its other side. */
const FOLDED_BEND = Math.PI - 1e-6
/** How many of the triangles on one edge are looked at. */
const MAX_NEIGHBOURS = 16

/** How many triangles a mesh or heightfield has. */
export function triangleCount(geometry: SurfaceGeometry): number {
  if (geometry.type === 'mesh') return geometry.data.indices.length / 3
  return 2 * (geometry.data.columns - 1) * (geometry.data.rows - 1)
}

function readSample({ data, scale }: HeightfieldGeometry, column: number, row: number, out: Numbers, at: number): void {
  out[at] = (column - (data.columns - 1) / 2) * scale[0]
  out[at + 1] = data.heights[row * data.columns + column] * scale[1]
  out[at + 2] = (row - (data.rows - 1) / 2) * scale[2]
}

/** Writes a triangle's three corners, scaled, to `out`: nine numbers, anticlockwise from the front. */
export function readTriangle(geometry: SurfaceGeometry, index: number, out: Float64Array): void {
  if (geometry.type === 'mesh') {
    const { scale } = geometry
    const { vertices, indices } = geometry.data
    for (let corner = 0; corner < 3; corner++) {
      const at = 3 * indices[3 * index + corner]
      out[3 * corner] = vertices[at] * scale[0]
      out[3 * corner + 1] = vertices[at + 1] * scale[1]
      out[3 * corner + 2] = vertices[at + 2] * scale[2]
    }
    return
  }
  const cellsPerRow = geometry.data.columns - 1
  const column = (index >> 1) % cellsPerRow
  const row = ((index >> 1) - column) / cellsPerRow
  const second = index & 1
  readSample(geometry, column, row + second, out, 0)
  readSample(geometry, column + second, row + 1, out, 3)
  readSample(geometry, column + 1, row, out, 6)
}

const start = vec3()
const edge = vec3()
const inward = vec3()
const normal = vec3()
const apex = vec3()
const corners = new Float64Array(9)

/** The angle by which the neighbour with the far corner `tip` rises from a side of `corners`. Convex is negative. */
function bendAt(side: number, tip: Vec3): number {
  readVector(start, corners, 3 * side)
  subtract(edge, readVector(edge, corners, 3 * ((side + 1) % 3)), start)
  subtract(inward, readVector(inward, corners, 3 * ((side + 2) % 3)), start)
  cross(normal, edge, inward)
  cross(inward, normal, edge)
  subtract(tip, tip, start)
  const bend = atan2(dot(tip, normal) * length(edge), -dot(tip, inward))
  return bend > FOLDED_BEND ? -Math.PI : bend
}

/** The index of the corner that follows, in the same triangle. */
function following(at: number): number {
  return at % 3 === 2 ? at - 2 : at + 1
}

const nearby = new IntList()
const midpoint = new Float64Array(6)

/** The far vertex of the least convex neighbour on the side that begins at `indices[at]`, or -1 at a boundary. */
function findFarVertex(data: MeshData, at: number): number {
  const { vertices, indices } = data
  const from = indices[at]
  const to = indices[following(at)]
  const side = at % 3
  for (let axis = 0; axis < 3; axis++) {
    midpoint[axis] = midpoint[axis + 3] = (vertices[3 * from + axis] + vertices[3 * to + axis]) / 2
    for (let corner = 0; corner < 3; corner++)
      corners[3 * corner + axis] = vertices[3 * indices[at - side + corner] + axis]
  }
  nearby.clear()
  findTriangles(data, midpoint, nearby)
  let far = -1
  let most = -Infinity
  for (let i = nearby.count - 1, seen = 0; i >= 0 && seen < MAX_NEIGHBOURS; i--) {
    for (let twin = 3 * nearby.items[i]; twin < 3 * nearby.items[i] + 3; twin++) {
      if (indices[twin] !== to || indices[following(twin)] !== from) continue
      seen++
      const vertex = indices[following(following(twin))]
      const bend = bendAt(side, readVector(apex, vertices, 3 * vertex))
      if (bend <= most) continue
      most = bend
      far = vertex
    }
  }
  return far
}

/** For each side of each triangle, its far vertex plus two, or zero until that is needed. */
const farVertices = once(({ indices }: MeshData) => new Int32Array(indices.length))

/** For the three sides of a cell's two triangles, where the neighbour's far sample lies from the cell's first. */
const FAR_COLUMN = [-1, 1, 1, 0, 2, 0]
const FAR_ROW = [1, 1, -1, 2, 0, 0]

/** Reads the far corner of the neighbour on one side into `apex`, or returns false at a boundary. */
function readApex(geometry: SurfaceGeometry, index: number, side: number): boolean {
  if (geometry.type === 'mesh') {
    const vertex = farVertices(geometry.data)[3 * index + side] - 2
    if (vertex < 0) return false
    for (let axis = 0; axis < 3; axis++) apex[axis] = geometry.data.vertices[3 * vertex + axis] * geometry.scale[axis]
    return true
  }
  const { columns, rows } = geometry.data
  const column = ((index >> 1) % (columns - 1)) + FAR_COLUMN[3 * (index & 1) + side]
  const row = Math.floor((index >> 1) / (columns - 1)) + FAR_ROW[3 * (index & 1) + side]
  if (column < 0 || column >= columns || row < 0 || row >= rows) return false
  readSample(geometry, column, row, apex, 0)
  return true
}

/**
 * Which edges of a triangle can be hit. Bit k is set if the edge from corner k to the next is a boundary, or bends
 * convexly by more than a degree.
 */
export function convexEdges(geometry: SurfaceGeometry, index: number): number {
  // Finding the neighbours uses `corners`, so it comes first.
  if (geometry.type === 'mesh') {
    const far = farVertices(geometry.data)
    for (let at = 3 * index; at < 3 * index + 3; at++) far[at] ||= findFarVertex(geometry.data, at) + 2
  }
  readTriangle(geometry, index, corners)
  let bits = 0
  for (let side = 0; side < 3; side++) {
    if (!readApex(geometry, index, side) || bendAt(side, apex) < -FLAT_BEND) bits |= 1 << side
  }
  return bits
}
