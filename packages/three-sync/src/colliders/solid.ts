import { Box3, Vector3 } from 'three'
import type { TriangleSet } from './triangles.js'

/** Vertices closer than this share of the whole size are one corner. */
const WELD_DISTANCE = 1e-5
/** How far a corner may stand above a face of a convex solid, as a share of the whole size. */
const CONVEX_TOLERANCE = 1e-3

export interface Face {
  normal: Vector3
  corner: Vector3
  area: number
}

/** A closed surface that faces outward. */
export interface Solid {
  corners: Vector3[]
  faces: Face[]
  volume: number
  /** The centre of its volume. */
  center: Vector3
  /** The diagonal of its bounds. */
  size: number
}

export function facesOf({ vertices, indices }: TriangleSet): Face[] {
  const faces: Face[] = []
  const edge = new Vector3()
  for (let i = 0; i < indices.length; i += 3) {
    const corner = vertices[indices[i]]
    const normal = vertices[indices[i + 1]].clone().sub(corner)
    normal.cross(edge.subVectors(vertices[indices[i + 2]], corner))
    const area = normal.length() / 2
    if (area > 0) faces.push({ normal: normal.normalize(), corner, area })
  }
  return faces
}

/** `null` if the triangle set is open or inside out, as a floor, a tube or a room is. */
export function solidOf(set: TriangleSet): Solid | null {
  const bounds = new Box3().setFromPoints(set.vertices)
  const size = bounds.getSize(new Vector3()).length()
  const welded = weld(set, size * WELD_DISTANCE)
  if (!isClosed(welded)) return null

  // The volume is the sum of the tetrahedra between each triangle and one apex.
  const { vertices, indices } = welded
  const apex = bounds.getCenter(new Vector3())
  const center = new Vector3()
  const [a, b, c, cross] = [new Vector3(), new Vector3(), new Vector3(), new Vector3()]
  let volume = 0
  for (let i = 0; i < indices.length; i += 3) {
    a.subVectors(vertices[indices[i]], apex)
    b.subVectors(vertices[indices[i + 1]], apex)
    c.subVectors(vertices[indices[i + 2]], apex)
    const share = a.dot(cross.crossVectors(b, c)) / 6
    volume += share
    center.addScaledVector(a.add(b).add(c), share / 4)
  }
  if (!(volume > size * WELD_DISTANCE * size * size)) return null
  return { corners: vertices, faces: facesOf(welded), volume, center: center.divideScalar(volume).add(apex), size }
}

export function isConvex({ corners, faces, size }: Solid): boolean {
  return faces.every(({ normal, corner }) => {
    const limit = normal.dot(corner) + size * CONVEX_TOLERANCE
    return corners.every((other) => normal.dot(other) <= limit)
  })
}

/** Joins the vertices that were split for normals or texture seams, and drops the triangles that collapse. */
function weld(set: TriangleSet, distance: number): TriangleSet {
  const welded: TriangleSet = { vertices: [], indices: [], backIndices: [] }
  const cells = new Map<string, number>()
  const renumbered = set.vertices.map((vertex) => {
    const cell = `${Math.round(vertex.x / distance)},${Math.round(vertex.y / distance)},${Math.round(vertex.z / distance)}`
    const index = cells.get(cell) ?? welded.vertices.push(vertex) - 1
    cells.set(cell, index)
    return index
  })
  for (let i = 0; i < set.indices.length; i += 3) {
    const a = renumbered[set.indices[i]]
    const b = renumbered[set.indices[i + 1]]
    const c = renumbered[set.indices[i + 2]]
    if (a !== b && b !== c && c !== a) welded.indices.push(a, b, c)
  }
  return welded
}

/** A surface is closed if each edge is walked as often one way as the other. */
function isClosed({ vertices, indices }: TriangleSet): boolean {
  const unmatched = new Map<number, number>()
  for (let i = 0; i < indices.length; i++) {
    const from = indices[i]
    const to = indices[i % 3 === 2 ? i - 2 : i + 1]
    const edge = Math.min(from, to) * vertices.length + Math.max(from, to)
    const balance = (unmatched.get(edge) ?? 0) + (from < to ? 1 : -1)
    if (balance === 0) unmatched.delete(edge)
    else unmatched.set(edge, balance)
  }
  return unmatched.size === 0
}
