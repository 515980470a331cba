import { hypot } from '../../base/math/portable.js'
import { multiplyQuats, quat } from '../../base/math/quaternion.js'
import type { Quat, Vec3 } from '../../base/math/types.js'
import { vec3 } from '../../base/math/vector.js'
import type { HeightfieldData, MeshData, SurfaceGeometry } from './geometry.js'
import { farthestPoint } from './point-bounds.js'
import type { SurfaceSource } from './sources.js'

/** Caches a function's result for each object that it is given. */
export function once<Key extends object, Value>(make: (key: Key) => Value): (key: Key) => Value {
  const made = new WeakMap<Key, Value>()
  return (key) => {
    let value = made.get(key)
    if (value === undefined) {
      value = make(key)
      made.set(key, value)
    }
    return value
  }
}

/** Mirrored in X, with the winding turned so that the front stays the front. */
const mirrorMesh = once((data: MeshData): MeshData => {
  const vertices = data.vertices.slice()
  for (let at = 0; at < vertices.length; at += 3) vertices[at] = -vertices[at]
  const indices = data.indices.slice()
  for (let at = 0; at < indices.length; at += 3) {
    indices[at + 1] = data.indices[at + 2]
    indices[at + 2] = data.indices[at + 1]
  }
  return { vertices, indices }
})

/** With X and Z swapped: the one mirror that leaves each cell's diagonal as a heightfield has it. */
const mirrorHeightfield = once((data: HeightfieldData): HeightfieldData => {
  const { columns, rows } = data
  const heights = new Float32Array(columns * rows)
  for (let row = 0; row < rows; row++) {
    for (let column = 0; column < columns; column++) heights[column * rows + row] = data.heights[row * columns + column]
  }
  return { ...data, heights, columns: rows, rows: columns }
})

/** After this turn, swapping X and Z comes to mirroring X. */
const SWAP_TO_MIRROR = quat(0, -Math.SQRT1_2, 0, Math.SQRT1_2)

export function isMirror(factors: Vec3): boolean {
  return factors[0] * factors[1] * factors[2] < 0
}

/** Appends to `rotation` the turn that a scale's signs imply. Any signs amount to a turn and at most one mirror. */
export function turnForSigns(rotation: Quat, type: SurfaceSource['type'], factors: Vec3): void {
  const flipsY = factors[1] < 0
  const flipsZ = factors[2] < 0
  if (flipsY || flipsZ)
    multiplyQuats(rotation, rotation, quat(flipsY && flipsZ ? 1 : 0, flipsY ? 0 : 1, flipsZ ? 0 : 1, 0))
  if (type === 'heightfield' && isMirror(factors)) multiplyQuats(rotation, rotation, SWAP_TO_MIRROR)
}

/** The surface at the size of `factors`, to be turned by {@link turnForSigns}. */
export function scaleSurface(source: SurfaceSource, factors: Vec3, isTwoSided: boolean): SurfaceGeometry {
  const [x, y, z] = factors.map(Math.abs)
  const mirrored = isMirror(factors)
  if (source.type === 'mesh') {
    const data = mirrored ? mirrorMesh(source.data) : source.data
    const scale = vec3(x, y, z)
    const bounds = source.bounds.map((value, at) => value * scale[at % 3])
    if (mirrored) [bounds[0], bounds[3]] = [-bounds[3], -bounds[0]]
    const outerRadius = x === y && y === z ? x * source.radius : farthestPoint(data.vertices, x, y, z)
    return { type: 'mesh', bounds, innerRadius: 0, outerRadius, data, scale, isTwoSided }
  }
  const data = mirrored ? mirrorHeightfield(source.data) : source.data
  const scale = mirrored ? vec3(z, y, x) : vec3(x, y, z)
  const halfWidth = ((data.columns - 1) / 2) * scale[0]
  const halfDepth = ((data.rows - 1) / 2) * scale[2]
  return {
    type: 'heightfield',
    bounds: Float64Array.of(-halfWidth, data.minHeight * y, -halfDepth, halfWidth, data.maxHeight * y, halfDepth),
    innerRadius: 0,
    // That of its bounds, which spares a pass over the samples.
    outerRadius: hypot(halfWidth, Math.max(-data.minHeight, data.maxHeight) * y, halfDepth),
    data,
    scale,
    isTwoSided,
  }
}
