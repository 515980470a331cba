// A heightfield has no holes. A terrain with some is split into squares: those without a hole are heightfields, and the
// small ones around the holes are one mesh. Unity and a heightfield cut their cells along opposite diagonals, so after
// either mirror the triangles are the same.

import type { Shape, Vec3 } from '@bitphys/core'
import { type Mirror, tidy } from '../space.js'
import type { Heightmap } from './terrain-data.js'

/** Cells along the side of a square that is split no further, unless that would make more than `MAX_SQUARES` a side. */
const SMALLEST_SQUARE = 8
const MAX_SQUARES = 128

/** Cells of the mirrored terrain. */
interface Patch {
  column: number
  row: number
  columns: number
  rows: number
}

function mirrored(map: Heightmap, mirror: Mirror): Heightmap {
  const { columns, rows, heightAt, isHole } = map
  if (mirror === 'x') {
    return {
      ...map,
      heightAt: (x, z) => heightAt(columns - x, z),
      isHole: isHole && ((x, z) => isHole(columns - 1 - x, z)),
    }
  }
  return { ...map, heightAt: (x, z) => heightAt(x, rows - z), isHole: isHole && ((x, z) => isHole(x, rows - 1 - z)) }
}

function halves(patch: Patch): Patch[] {
  const [start, count] = patch.columns >= patch.rows ? (['column', 'columns'] as const) : (['row', 'rows'] as const)
  const half = patch[count] >> 1
  return [
    { ...patch, [count]: half },
    { ...patch, [start]: patch[start] + half, [count]: patch[count] - half },
  ]
}

function hasHole({ isHole }: Heightmap, { column, row, columns, rows }: Patch): boolean {
  for (let z = row; isHole && z < row + rows; z++) {
    for (let x = column; x < column + columns; x++) if (isHole(x, z)) return true
  }
  return false
}

function placeOf({ columns, rows, size }: Heightmap, x: number, y: number, z: number): Vec3 {
  return tidy([(x / columns - 0.5) * size[0], y, (z / rows - 0.5) * size[2]])
}

function heightfieldOf(map: Heightmap, { column, row, columns, rows }: Patch): Shape {
  const heights: number[] = []
  for (let z = row; z <= row + rows; z++)
    for (let x = column; x <= column + columns; x++) heights.push(map.heightAt(x, z))
  const cellSize = tidy([map.size[0] / map.columns, map.size[2] / map.rows])
  return { type: 'heightfield', heights, columns: columns + 1, rows: rows + 1, cellSize }
}

/** The cells of `patches` that are no holes. */
function meshOf(map: Heightmap, patches: Patch[]): { vertices: number[]; indices: number[] } {
  const vertices: number[] = []
  const indices: number[] = []
  const known = new Map<number, number>()
  function vertexAt(x: number, z: number): number {
    const sample = z * (map.columns + 1) + x
    const vertex = known.get(sample) ?? vertices.push(...placeOf(map, x, map.heightAt(x, z), z)) / 3 - 1
    known.set(sample, vertex)
    return vertex
  }
  for (const { column, row, columns, rows } of patches) {
    for (let z = row; z < row + rows; z++) {
      for (let x = column; x < column + columns; x++) {
        if (map.isHole?.(x, z)) continue
        const [below, beside] = [vertexAt(x, z + 1), vertexAt(x + 1, z)]
        indices.push(vertexAt(x, z), below, beside, below, vertexAt(x + 1, z + 1), beside)
      }
    }
  }
  return { vertices, indices }
}

/** A terrain's surface, centred in X and Z. `undefined` if it is all hole. */
export function groundShape(heightmap: Heightmap, mirror: Mirror): Shape | undefined {
  const map = mirrored(heightmap, mirror)
  const all: Patch = { column: 0, row: 0, columns: map.columns, rows: map.rows }
  if (!hasHole(map, all)) return heightfieldOf(map, all)

  const smallest = Math.max(SMALLEST_SQUARE, map.columns / MAX_SQUARES, map.rows / MAX_SQUARES)
  const children: { shape: Shape; position?: Vec3 }[] = []
  const holed: Patch[] = []
  const waiting = [all]
  for (const patch of waiting) {
    const { column, row, columns, rows } = patch
    if (!hasHole(map, patch)) {
      children.push({
        shape: heightfieldOf(map, patch),
        position: placeOf(map, column + columns / 2, 0, row + rows / 2),
      })
    } else if (Math.max(columns, rows) <= smallest) holed.push(patch)
    else waiting.push(...halves(patch))
  }
  const mesh = meshOf(map, holed)
  if (mesh.indices.length > 0) children.push({ shape: { type: 'mesh', ...mesh } })
  return children.length > 0 ? { type: 'compound', children } : undefined
}
