import type { Numbers } from '../math/types.js'
import type { HeightfieldGeometry, SurfaceGeometry } from './geometry.js'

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
