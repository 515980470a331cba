import type { Vec3 } from '../../../base/math/types.js'
import { addScaled, cross, length, readVector, subtract, vec3 } from '../../../base/math/vector.js'
import type { MeshData } from '../geometry.js'
import { firstOccurrences } from '../hashing.js'
import { boundsOfPoints, longestSide } from '../point-bounds.js'

/** Cells along the mesh's longest side. Every length in this folder is in cells. */
export const RESOLUTION = 64
/** Cells between the mesh's bounds and the edge of the grid, at least. */
const MARGIN = 2

/** A mesh that is moved and scaled into the middle of a grid, whose nodes lie at whole coordinates from zero. */
export interface GridMesh {
  /** x, y, z, x, y, z… Cuts add to them. */
  readonly vertices: number[]
  /** Winding means nothing, and a triangle that was given with both windings is here once. */
  readonly indices: number[]
  /** Nodes along each axis. */
  readonly counts: Vec3
  /** The side of a cell, and the place of the first node, in the mesh's own units. */
  readonly cellSize: number
  readonly origin: Vec3
}

export function fitToGrid({ vertices, indices }: MeshData): GridMesh {
  const bounds = boundsOfPoints(vertices)
  const cellSize = longestSide(bounds) / RESOLUTION
  const counts = vec3()
  const origin = vec3()
  for (let axis = 0; axis < 3; axis++) {
    const half = Math.ceil((bounds[axis + 3] - bounds[axis]) / cellSize / 2) + MARGIN
    counts[axis] = 2 * half + 1
    origin[axis] = (bounds[axis] + bounds[axis + 3]) / 2 - half * cellSize
  }
  const sorted = new Int32Array(indices.length)
  for (let at = 0; at < indices.length; at += 3) {
    sorted[at] = Math.min(indices[at], indices[at + 1], indices[at + 2])
    sorted[at + 2] = Math.max(indices[at], indices[at + 1], indices[at + 2])
    sorted[at + 1] = indices[at] + indices[at + 1] + indices[at + 2] - sorted[at] - sorted[at + 2]
  }
  const kept: number[] = []
  firstOccurrences(sorted).forEach((first, triangle) => {
    if (first === triangle) kept.push(indices[3 * first], indices[3 * first + 1], indices[3 * first + 2])
  })
  const moved = Array.from(vertices, (value, at) => (value - origin[at % 3]) / cellSize)
  return { vertices: moved, indices: kept, counts, cellSize, origin }
}

/** A triangle as a corner and the two sides that leave it. */
export class Triangle {
  readonly corner: Vec3 = vec3()
  readonly first: Vec3 = vec3()
  readonly second: Vec3 = vec3()
  /** As long as twice the area. */
  readonly normal: Vec3 = vec3()

  /** Reads the triangle whose indices begin at `at`, starting from its corner number `turn`. */
  read(vertices: ArrayLike<number>, indices: ArrayLike<number>, at: number, turn = 0): this {
    const { corner, first, second } = this
    readVector(corner, vertices, 3 * indices[at + turn])
    subtract(first, readVector(first, vertices, 3 * indices[at + ((turn + 1) % 3)]), corner)
    subtract(second, readVector(second, vertices, 3 * indices[at + ((turn + 2) % 3)]), corner)
    cross(this.normal, first, second)
    return this
  }
}

const triangle = new Triangle()
const sample = vec3()
const across = vec3()

/** Tests points all over a triangle, at most `spacing` apart, until one passes. Returns whether one did. */
export function someSample(
  vertices: ArrayLike<number>,
  indices: ArrayLike<number>,
  at: number,
  spacing: number,
  test: (point: Vec3) => boolean,
): boolean {
  // Rows run along the shortest side, so that a long thin triangle has few points.
  let turn = 0
  let shortest = Infinity
  for (let other = 0; other < 3; other++) {
    readVector(sample, vertices, 3 * indices[at + ((other + 1) % 3)])
    const side = length(subtract(across, readVector(across, vertices, 3 * indices[at + ((other + 2) % 3)]), sample))
    if (side >= shortest) continue
    shortest = side
    turn = other
  }
  const { corner, first, second } = triangle.read(vertices, indices, at, turn)
  subtract(across, second, first)
  const rows = Math.ceil(Math.max(length(first), length(second)) / spacing)
  for (let row = 0; row < rows; row++) {
    const down = (row + 0.5) / rows
    const columns = Math.ceil((down * shortest) / spacing)
    for (let column = 0; column < columns; column++) {
      addScaled(sample, addScaled(sample, corner, first, down), across, (down * (column + 0.5)) / columns)
      if (test(sample)) return true
    }
  }
  return false
}
