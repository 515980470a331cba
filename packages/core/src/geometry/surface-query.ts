import type { IntList } from '../base/collections/int-list.js'
import type { Vec3, Vec3Like } from '../base/math/types.js'
import { dot, scale, setVector, subtract, vec3 } from '../base/math/vector.js'
import { kernel, readFound, views } from '../kernel/space-kernel.js'
import { DIRECTION, EXTENTS, MESH_TREE, ORIGIN, REACH } from '../kernel/space-layout.js'
import type { Placed } from './placed.js'
import { addressOf } from './trees/kernel-shapes.js'
import { findTriangles } from './trees/mesh-tree.js'

/** Metres. Covers the rounding of a change of frame. */
const SKIN = 1e-7

const bounds = new Float64Array(6)
const center = vec3()
const extents = vec3()
const path = vec3()
const extreme = vec3()

/** Appends, in rising order, the triangles near a box that moves from `from` by `by`, all in the surface's own space. */
export function collectLocal({ geometry }: Placed, from: Vec3, by: Vec3, halfSize: Vec3, out: IntList): void {
  if (geometry.type !== 'mesh' && geometry.type !== 'heightfield') return
  const { data, scale } = geometry
  if (by[0] === 0 && by[1] === 0 && by[2] === 0) {
    for (let axis = 0; axis < 3; axis++) {
      bounds[axis] = (from[axis] - halfSize[axis] - SKIN) / scale[axis]
      bounds[axis + 3] = (from[axis] + halfSize[axis] + SKIN) / scale[axis]
    }
    findTriangles(data, bounds, out)
    return
  }
  const address = addressOf(data)
  const { ints, doubles } = views()
  for (let axis = 0; axis < 3; axis++) {
    doubles[(ORIGIN >> 3) + axis] = from[axis] / scale[axis]
    doubles[(DIRECTION >> 3) + axis] = by[axis] / scale[axis]
    doubles[(EXTENTS >> 3) + axis] = (halfSize[axis] + SKIN) / scale[axis]
  }
  doubles[REACH >> 3] = 1
  const isMesh = geometry.type === 'mesh'
  readFound(isMesh ? kernel.findAlong(ints[(address + MESH_TREE) >> 2], 0) : kernel.findCells(address), out)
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
