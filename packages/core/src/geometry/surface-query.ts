import type { IntList } from '../base/collections/int-list.js'
import type { Vec3, Vec3Like } from '../base/math/types.js'
import { dot, scale, setVector, subtract, vec3 } from '../base/math/vector.js'
import { SweptBox } from './casts/swept-box.js'
import type { Placed } from './placed.js'
import type { HeightfieldData } from './shapes/geometry.js'
import { treeOf } from './trees/mesh-tree.js'

/** Metres. Covers the rounding of a change of frame. */
const SKIN = 1e-7

// The box that is being searched for, in the space of the surface's data: it moves from `start` by `travel`.
const start = vec3()
const travel = vec3()
const half = vec3()
const sweep = new SweptBox()
const stillBounds = new Float64Array(6)
/** The shares of the travel between which the box is over a row of cells, and then over one cell. */
const span = new Float64Array(4)

const center = vec3()
const extents = vec3()
const path = vec3()
const extreme = vec3()

/** Writes to `span[to]` the part of `span[from]` in which the box is over the cells numbered `cell` along an axis. */
function narrowSpan(from: number, to: number, axis: number, cell: number): void {
  let first = from < 0 ? 0 : span[from]
  let last = from < 0 ? 1 : span[from + 1]
  if (travel[axis] !== 0) {
    const low = (cell - half[axis] - start[axis]) / travel[axis]
    const high = (cell + 1 + half[axis] - start[axis]) / travel[axis]
    first = Math.max(first, Math.min(low, high))
    last = Math.min(last, Math.max(low, high))
  }
  span[to] = first
  span[to + 1] = last
}

function lowest(axis: number, at: number): number {
  return start[axis] + travel[axis] * span[travel[axis] < 0 ? at + 1 : at] - half[axis]
}

function highest(axis: number, at: number): number {
  return start[axis] + travel[axis] * span[travel[axis] < 0 ? at : at + 1] + half[axis]
}

function collectCells({ heights, columns, rows, minHeight, maxHeight }: HeightfieldData, out: IntList): void {
  start[0] += (columns - 1) / 2
  start[2] += (rows - 1) / 2
  span[0] = 0
  span[1] = 1
  const lastRow = Math.min(rows - 2, Math.floor(highest(2, 0)))
  for (let row = Math.max(0, Math.floor(lowest(2, 0))); row <= lastRow; row++) {
    narrowSpan(-1, 0, 2, row)
    if (lowest(1, 0) > maxHeight || highest(1, 0) < minHeight) continue
    const lastColumn = Math.min(columns - 2, Math.floor(highest(0, 0)))
    for (let column = Math.max(0, Math.floor(lowest(0, 0))); column <= lastColumn; column++) {
      narrowSpan(0, 2, 0, column)
      const bottom = lowest(1, 2)
      const top = highest(1, 2)
      const sample = row * columns + column
      const diagonalLow = Math.min(heights[sample + 1], heights[sample + columns])
      const diagonalHigh = Math.max(heights[sample + 1], heights[sample + columns])
      for (let second = 0; second < 2; second++) {
        const corner = heights[sample + second * (columns + 1)]
        if (Math.min(corner, diagonalLow) > top || Math.max(corner, diagonalHigh) < bottom) continue
        out.push(2 * (sample - row) + second)
      }
    }
  }
}

/** Appends the triangles near a box that moves from `from` by `by`, all in the surface's own space. */
export function collectLocal({ geometry }: Placed, from: Vec3, by: Vec3, halfSize: Vec3, out: IntList): void {
  if (geometry.type !== 'mesh' && geometry.type !== 'heightfield') return
  for (let axis = 0; axis < 3; axis++) {
    start[axis] = from[axis] / geometry.scale[axis]
    travel[axis] = by[axis] / geometry.scale[axis]
    half[axis] = (halfSize[axis] + SKIN) / geometry.scale[axis]
  }
  if (geometry.type === 'heightfield') collectCells(geometry.data, out)
  else if (by[0] === 0 && by[1] === 0 && by[2] === 0) treeOf(geometry.data).collectWithin(boundsAtStart(), out)
  else treeOf(geometry.data).collect(sweep.set(start, travel, 1, half), out)
}

function boundsAtStart(): Float64Array {
  for (let axis = 0; axis < 3; axis++) {
    stillBounds[axis] = start[axis] - half[axis]
    stillBounds[axis + 3] = start[axis] + half[axis]
  }
  return stillBounds
}

/** The box around a convex shape and a margin, in the surface's own space. */
export function boxWithin(surface: Placed, convex: Placed, margin: number, middle: Vec3, halfSize: Vec3): void {
  surface.toLocal(middle, convex.position)
  for (let axis = 0; axis < 3; axis++) {
    const along = surface.axes[axis]
    const high = dot(along, convex.coreSupport(along, extreme))
    const isSymmetric = convex.core !== 'hull' && convex.core !== 'triangle'
    const low = isSymmetric ? -high : dot(along, convex.coreSupport(scale(path, along, -1), extreme))
    middle[axis] += (low + high) / 2
    halfSize[axis] = (high - low) / 2 + convex.rounding + margin
  }
}

/** Appends the triangles that may be within `margin` of a convex shape. */
export function collectTrianglesNear(surface: Placed, convex: Placed, margin: number, out: IntList): void {
  boxWithin(surface, convex, margin, center, extents)
  collectLocal(surface, center, setVector(path, 0, 0, 0), extents, out)
}

/** Appends the triangles that may meet a finite box in the world: min x, y, z, then max x, y, z. */
export function collectTriangles(surface: Placed, worldBounds: Float64Array, out: IntList): void {
  for (let axis = 0; axis < 3; axis++) {
    center[axis] = (worldBounds[axis] + worldBounds[axis + 3]) / 2
    path[axis] = (worldBounds[axis + 3] - worldBounds[axis]) / 2
  }
  for (let axis = 0; axis < 3; axis++) {
    const along = surface.axes[axis]
    extents[axis] = Math.abs(along[0]) * path[0] + Math.abs(along[1]) * path[1] + Math.abs(along[2]) * path[2]
  }
  collectLocal(surface, surface.toLocal(center, center), setVector(path, 0, 0, 0), extents, out)
}

/** Appends the triangles that a sphere may meet on its way between two points of the world. */
export function collectTrianglesAlong(
  surface: Placed,
  from: Vec3Like,
  to: Vec3Like,
  radius: number,
  out: IntList,
): void {
  surface.turnBack(path, subtract(path, to, from))
  collectLocal(surface, surface.toLocal(center, from), path, setVector(extents, radius, radius, radius), out)
}
