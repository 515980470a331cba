import type { Vec3 } from '../../base/math/types.js'
import { multiply, subtract, vec3 } from '../../base/math/vector.js'
import type { Form } from './check-shape.js'
import { type Decomposition, decompose } from './decomposition/decompose.js'
import type { HeightfieldData, MeshData } from './geometry.js'
import { scaleHull, scaleSolid } from './hull.js'
import { MIN_SIZE } from './limits.js'
import type { Recipe } from './recipes.js'
import type { Source, SurfaceSource } from './sources.js'
import { once } from './surfaces.js'

/** Cells along a side of a heightfield that is split. A finer one is sampled at this many. */
const MAX_CELLS = 256

function meshOfHeightfield({ heights, columns, rows }: HeightfieldData, cellSize: readonly number[]): MeshData {
  const across = Math.min(columns - 1, MAX_CELLS)
  const down = Math.min(rows - 1, MAX_CELLS)
  const vertices: number[] = []
  const indices: number[] = []
  for (let z = 0; z <= down; z++) {
    for (let x = 0; x <= across; x++) {
      const column = Math.round((x * (columns - 1)) / across)
      const row = Math.round((z * (rows - 1)) / down)
      const here = vertices.length / 3
      const below = here + across + 1
      if (x < across && z < down) indices.push(here, below, here + 1, below, below + 1, here + 1)
      const height = heights[row * columns + column]
      vertices.push((column - (columns - 1) / 2) * cellSize[0], height, (row - (rows - 1) / 2) * cellSize[1])
    }
  }
  return { vertices: Float32Array.from(vertices), indices: Uint32Array.from(indices) }
}

/** By cell size, which is part of a heightfield's form but not of its source. */
const decompositions = once((_: SurfaceSource) => new Map<string, Decomposition | null>())

const leastRadius = once(({ hulls }: Decomposition) =>
  Math.min(...hulls.map((hull) => scaleHull(hull, [1, 1, 1]).innerRadius)),
)

/**
 * The hulls that keep the hollows of a mesh or heightfield, or undefined if it is one hull. `source` and `id` stand for
 * the content of `form`, and `factors` leave out the cell size.
 */
export function hullRecipes(form: Form, source: Source, id: number, factors: Vec3): Recipe[] | undefined {
  if (source.type === 'hull') return undefined
  const cellSize = form.type === 'heightfield' ? form.cellSize : []
  const known = decompositions(source)
  const cellKey = `${cellSize}`
  if (!known.has(cellKey)) {
    known.set(cellKey, decompose(source.type === 'mesh' ? source.data : meshOfHeightfield(source.data, cellSize)))
  }
  const decomposition = known.get(cellKey)
  // At a scale where a piece would be too thin to simulate, the whole may not be.
  if (!decomposition || 2 * leastRadius(decomposition) * Math.min(...factors.map(Math.abs)) < MIN_SIZE) return undefined

  const { hulls, solid } = decomposition
  const key = `piece ${id} ${cellKey} ${factors}`
  return hulls.map((hull, index) => ({
    key: `${key} ${index}`,
    make() {
      const { volume, inertia } = scaleSolid(solid, factors)
      const massShare = {
        volume: volume / hulls.length,
        center: multiply(vec3(), subtract(vec3(), solid.center, hull.center), factors),
        inertia: inertia.map((moment) => moment / hulls.length),
      }
      return { geometry: { ...scaleHull(hull, factors), massShare }, offset: multiply(vec3(), hull.center, factors) }
    },
  }))
}
