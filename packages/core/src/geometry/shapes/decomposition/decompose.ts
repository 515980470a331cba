import { addScaled, dot, length, subtract, vec3 } from '../../../base/math/vector.js'
import type { MeshData } from '../geometry.js'
import { buildHull, type HullData, type VolumeMoments } from '../hull.js'
import { MAX_MESH_HULLS, MESH_TOLERANCE, SHELL_THICKNESS } from '../limits.js'
import { DistanceGrid } from './distance-grid.js'
import { fitToGrid, type GridMesh, RESOLUTION, Triangle } from './grid-mesh.js'
import { merge } from './merge.js'
import { errorOf, type RoughHull, roughHull } from './rough-hull.js'
import { split } from './split.js'
import { thicken } from './thicken.js'
import { weigh } from './weigh.js'

/** The grid reads low in a crease and between samples, so it is held to this share of the tolerance. */
const TOLERANCE = 0.85 * MESH_TOLERANCE * RESOLUTION
const THICKNESS = SHELL_THICKNESS * RESOLUTION
/** By how much the tolerance grows each time that there are too many hulls. */
const LOOSENING = 1.2
/** Areas and volumes that differ by less than this share are the same. */
const SAME_MEASURE = 2e-4

/** A concave mesh as hulls, which may overlap, and the solid that they stand for. In the mesh's own units. */
export interface Decomposition {
  readonly hulls: readonly HullData[]
  readonly solid: VolumeMoments
}

const triangle = new Triangle()

/** Whether the triangles are just the faces of their hull. That spares most convex meshes the grid. */
function isOwnHull(mesh: GridMesh, hull: RoughHull): boolean {
  const middle = vec3()
  for (let at = 0; at < hull.points.length; at++) middle[at % 3] += (3 * hull.points[at]) / hull.points.length
  const measure = (vertices: readonly number[], indices: readonly number[]): number[] => {
    let area = 0
    let volume = 0
    for (let at = 0; at < indices.length; at += 3) {
      const { corner, normal } = triangle.read(vertices, indices, at)
      area += length(normal)
      volume += Math.abs(dot(normal, subtract(corner, corner, middle)))
    }
    return [area, volume]
  }
  const own = measure(mesh.vertices, mesh.indices)
  return measure(hull.points, hull.indices).every(
    (value, index) => Math.abs(own[index] - value) <= SAME_MEASURE * value,
  )
}

/**
 * Splits a mesh into hulls, or returns null if one will do. It cuts the triangles along planes until the hull of each
 * piece stays near the solid, then merges the pieces that can be. The corners of the hulls lie on the mesh itself: the
 * grid only judges them.
 */
export function decompose(data: MeshData): Decomposition | null {
  const mesh = fitToGrid(data)
  const whole = roughHull(mesh.vertices)
  if (!whole || isOwnHull(mesh, whole)) return null
  const grid = new DistanceGrid(mesh)
  if (errorOf(whole, grid, TOLERANCE) <= TOLERANCE) return null
  const { volume, center, moments } = weigh(mesh, grid, THICKNESS)

  let merged = merge(split(mesh, grid, TOLERANCE), grid, TOLERANCE, 1)
  for (let tolerance = LOOSENING * TOLERANCE; merged.length > MAX_MESH_HULLS; tolerance *= LOOSENING) {
    merged = merge(merged, grid, tolerance, MAX_MESH_HULLS)
  }

  const { cellSize, origin } = mesh
  const hulls = merged.flatMap((piece) => {
    const { points } = thicken(piece, whole, THICKNESS)
    const hull = buildHull(points.map((value, at) => origin[at % 3] + value * cellSize))
    return 'flat' in hull ? [] : [hull]
  })
  if (hulls.length < 2) return null
  const cellVolume = cellSize * cellSize * cellSize
  const solid = {
    volume: volume * cellVolume,
    center: addScaled(vec3(), origin, center, cellSize),
    moments: moments.map((moment) => moment * cellVolume * cellSize * cellSize),
  }
  return { hulls, solid }
}
