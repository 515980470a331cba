import { finite, isList, isUsable, refuse, vector, wholeNumber } from '../../base/checks.js'
import { PhysicsError } from '../../base/errors.js'
import { writeVector } from '../../base/math/vector.js'
import { finish, inSteps, type Work } from '../../base/work.js'
import { ArrayMemo } from './array-memo.js'
import type { HeightfieldData, MeshData } from './geometry.js'
import { areEqual, hashArray } from './hashing.js'
import { buildHull, type HullData } from './hull.js'
import { MAX_HEIGHT_SAMPLES, MAX_HULL_POINTS, MAX_TRIANGLES, MAX_VERTICES } from './limits.js'
import { type WeldedMesh, weld } from './weld.js'

/** The checked content of a shape's arrays. Nothing in `data` is ever handed to the game. */
interface SourceOf<Type, Data> {
  readonly type: Type
  readonly data: Data
  readonly hash: number
}

export type HullSource = SourceOf<'hull', HullData>
export type MeshSource = SourceOf<'mesh', MeshData> & WeldedMesh
export type HeightfieldSource = SourceOf<'heightfield', HeightfieldData>
export type SurfaceSource = MeshSource | HeightfieldSource
export type Source = HullSource | SurfaceSource

export function haveEqualContent(a: Source, b: Source): boolean {
  if (a.type === 'hull') return b.type === 'hull' && areEqual(a.data.corners, b.data.corners)
  if (a.type === 'mesh') {
    return b.type === 'mesh' && areEqual(a.data.vertices, b.data.vertices) && areEqual(a.data.indices, b.data.indices)
  }
  return b.type === 'heightfield' && a.data.columns === b.data.columns && areEqual(a.data.heights, b.data.heights)
}

export function refuseCount(field: string, count: number, limit: number, things: string): never {
  const message = `${field} has ${count} ${things}, but the limit is ${limit}`
  throw new PhysicsError('limit-exceeded', message, { field, value: count })
}

function triples(value: unknown, field: string, limit: number, things: string): ArrayLike<unknown> {
  if (!isList(value) || value.length === 0 || value.length % 3 !== 0) {
    return refuse(field, `a flat list of ${things}, not empty, with three numbers for each`, value, 'invalid-shape')
  }
  return value.length > 3 * limit ? refuseCount(field, value.length / 3, limit, things) : value
}

/** The flat form of each list of vectors that the game gave, so that it is recognised while its numbers are the same. */
const flatLists = new WeakMap<object, Float64Array>()

/** Takes points as a flat list or as a list of vectors, and returns a flat list. */
function pointsOf(value: unknown, field: string, limit: number, things: string): ArrayLike<unknown> {
  if (!isList(value) || typeof value[0] !== 'object') return triples(value, field, limit, things)
  if (value.length > limit) refuseCount(field, value.length, limit, things)
  const flat = new Float64Array(3 * value.length)
  for (let at = 0; at < value.length; at++) writeVector(flat, 3 * at, vector(value[at], `${field}[${at}]`))
  const known = flatLists.get(value)
  if (known && areEqual(known, flat)) return known
  flatLists.set(value, flat)
  return flat
}

function* copyNumbers<T extends Float32Array | Float64Array>(out: T, list: ArrayLike<unknown>, field: string): Work<T> {
  yield* inSteps(list.length, (from, to) => {
    for (let at = from; at < to; at++) {
      const value = list[at]
      out[at] = isUsable(value) ? value : finite(value, `${field}[${at}]`)
      // This turns −0 into 0, so that equal numbers have equal bits.
      out[at] += 0
    }
  })
  return out
}

const hulls = new ArrayMemo<HullSource>()

/** Small hulls by the hash of their points, so that a literal written anew for each spawn is built once. */
const recentHulls: ({ points: Float64Array; source: HullSource } | undefined)[] = Array.from({ length: 64 })
const MAX_RECENT_NUMBERS = 3 * 1024

export function checkHull(value: unknown, field: string): HullSource {
  const list = pointsOf(value, field, MAX_HULL_POINTS, 'points')
  const known = hulls.get(list)
  if (known) return known
  const points = finish(copyNumbers(new Float64Array(list.length), list, field))
  const slot = (hashArray(points) >>> 0) % recentHulls.length
  const recent = recentHulls[slot]
  if (recent && areEqual(recent.points, points)) return hulls.set(list, recent.source)

  const data = buildHull(points)
  if ('flat' in data) return refuse(field, 'points that enclose a volume, not all in one plane', value, 'invalid-shape')
  const source: HullSource = { type: 'hull', data, hash: hashArray(data.corners) }
  if (points.length <= MAX_RECENT_NUMBERS) recentHulls[slot] = { points, source }
  return hulls.set(list, source)
}

/** By vertices and then by indices, since several meshes may draw on one list of vertices. */
const meshes = new ArrayMemo<ArrayMemo<MeshSource>>()

function rememberMesh(vertices: ArrayLike<unknown>, indices: ArrayLike<unknown>, source: MeshSource): MeshSource {
  return (meshes.get(vertices) ?? meshes.set(vertices, new ArrayMemo())).set(indices, source)
}

export function* checkMesh(vertexValue: unknown, indexValue: unknown, field: string): Work<MeshSource> {
  const vertexList = pointsOf(vertexValue, `${field}.vertices`, MAX_VERTICES, 'vertices')
  const indexList = triples(indexValue, `${field}.indices`, MAX_TRIANGLES, 'triangles')
  const known = meshes.get(vertexList)?.get(indexList)
  if (known) return known

  const vertices = yield* copyNumbers(new Float32Array(vertexList.length), vertexList, `${field}.vertices`)
  const last = vertices.length / 3 - 1
  const indices = new Uint32Array(indexList.length)
  yield* inSteps(indices.length, (from, to) => {
    for (let at = from; at < to; at++) {
      const index = indexList[at]
      if (typeof index !== 'number' || !Number.isInteger(index) || index < 0 || index > last) {
        refuse(`${field}.indices[${at}]`, `the index of a vertex, from 0 to ${last}`, index, 'invalid-shape')
      }
      indices[at] = index
    }
  })
  const source: MeshSource = { type: 'mesh', ...(yield* weld(vertices, indices)) }
  if (source.data.indices.length === 0) {
    refuse(`${field}.indices`, 'triangles of which at least one has an area', indexValue, 'invalid-shape')
  }
  // Another check of the same arrays may have ended during a pause.
  return meshes.get(vertexList)?.get(indexList) ?? rememberMesh(vertexList, indexList, source)
}

const heightfields = new ArrayMemo<HeightfieldSource>()
const sampleCount = wholeNumber(2, MAX_HEIGHT_SAMPLES)

export function* checkHeightfield(shape: Record<string, unknown>, field: string): Work<HeightfieldSource> {
  const columns = sampleCount(shape.columns, `${field}.columns`)
  const rows = sampleCount(shape.rows, `${field}.rows`)
  const count = columns * rows
  if (count > MAX_HEIGHT_SAMPLES) refuseCount(`${field}.heights`, count, MAX_HEIGHT_SAMPLES, 'samples')
  const list = shape.heights
  if (!isList(list) || list.length !== count) {
    return refuse(`${field}.heights`, `a list of ${count} (${columns} columns × ${rows} rows)`, list, 'invalid-shape')
  }
  const known = heightfields.get(list)
  if (known?.data.columns === columns) return known

  const heights = yield* copyNumbers(new Float32Array(count), list, `${field}.heights`)
  let minHeight = Infinity
  let maxHeight = -Infinity
  let hash = columns
  yield* inSteps(count, (from, to) => {
    hash = hashArray(heights.subarray(from, to), hash)
    for (let at = from; at < to; at++) {
      minHeight = Math.min(minHeight, heights[at])
      maxHeight = Math.max(maxHeight, heights[at])
    }
  })
  const data = { heights, columns, rows, minHeight, maxHeight }
  return heightfields.set(list, { type: 'heightfield', data, hash })
}

// The game reads a shape back through copies of its arrays, one set for each source. Given back unchanged they are
// recognised at once, and an edit to them cannot reach what is simulated.

const pointCopies = new WeakMap<HullSource, Float64Array>()
const meshCopies = new WeakMap<MeshSource, MeshData>()
const heightCopies = new WeakMap<HeightfieldSource, Float32Array>()

export function copyOfPoints(source: HullSource): Float64Array {
  const known = pointCopies.get(source)
  if (known && hulls.get(known) === source) return known
  const copy = source.data.corners.slice()
  pointCopies.set(source, copy)
  hulls.set(copy, source)
  return copy
}

export function copyOfMesh(source: MeshSource): MeshData {
  const known = meshCopies.get(source)
  if (known && meshes.get(known.vertices)?.get(known.indices) === source) return known
  const copy = { vertices: source.data.vertices.slice(), indices: source.data.indices.slice() }
  meshCopies.set(source, copy)
  rememberMesh(copy.vertices, copy.indices, source)
  return copy
}

export function copyOfHeights(source: HeightfieldSource): Float32Array {
  const known = heightCopies.get(source)
  if (known && heightfields.get(known) === source) return known
  const copy = source.data.heights.slice()
  heightCopies.set(source, copy)
  heightfields.set(copy, source)
  return copy
}
