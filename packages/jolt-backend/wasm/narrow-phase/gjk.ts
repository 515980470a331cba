// The nearest points of two cores, by the method of Gilbert, Johnson and Keerthi. It looks for the point nearest to the
// origin among the differences of their corners. Corners are floats and the rest is in doubles, so it ends on the exact
// features.

import { x, y, z } from '../heap'
import { Core, furthestCorner, storeCorner } from './cores'
import { APART, TOUCHING, UNSURE } from './placed-triangle'

const MAX_VERTICES = 32
/** The search ends when a new corner is nearer by less than this share of the distance. */
const MIN_PROGRESS: f64 = 1e-7
/** Metres. Between cores that are closer, the rounding of their corners would decide the direction. */
const MIN_DISTANCE: f64 = 1e-5

/** A corner of the first core less one of the second, then the former, and the index of each in a byte. */
@unmanaged
class Vertex {
  x: f64
  y: f64
  z: f64
  firstX: f32
  firstY: f32
  firstZ: f32
  indices: u32
}

const VERTEX_BYTES: usize = 40

/** A simplex is kept as the `indices` of three vertices, 16 bits apart. */
export const NO_SIMPLEX = u64.MAX_VALUE

// Wasm globals belong to one thread.
/** From the nearest point of the second core to that of the first, and the square of its length. */
export let awayX: f64 = 0
export let awayY: f64 = 0
export let awayZ: f64 = 0
export let awaySquared: f64 = 0
/** The simplex that holds that point: its newest vertex, and how far the point lies toward each of the others. */
let size = 0
let apex = changetype<Vertex>(0)
let second = changetype<Vertex>(0)
let third = changetype<Vertex>(0)
let secondShare: f64 = 0
let thirdShare: f64 = 0

/** Takes a point if it is the nearest so far. */
function offer(atX: f64, atY: f64, atZ: f64): bool {
  const squared = atX * atX + atY * atY + atZ * atZ
  if (!(squared < awaySquared)) return false
  awayX = atX
  awayY = atY
  awayZ = atZ
  awaySquared = squared
  return true
}

function tryEdge(from: Vertex, to: Vertex): void {
  const edgeX = to.x - from.x
  const edgeY = to.y - from.y
  const edgeZ = to.z - from.z
  const along = -(from.x * edgeX + from.y * edgeY + from.z * edgeZ)
  const squared = edgeX * edgeX + edgeY * edgeY + edgeZ * edgeZ
  if (along >= squared) return
  const share = along > 0 ? along / squared : 0
  if (!offer(from.x + share * edgeX, from.y + share * edgeY, from.z + share * edgeZ)) return
  size = along > 0 ? 2 : 1
  apex = from
  second = to
  third = from
  secondShare = share
  thirdShare = 0
}

/**
 * Only the features with the new vertex, `from`, can be nearer. `volume` is that of the tetrahedron that the triangle
 * is a face of, or 0. Returns false if the origin lies on the inner side of that face.
 */
function tryTriangle(from: Vertex, left: Vertex, right: Vertex, volume: f64): bool {
  const leftX = left.x - from.x
  const leftY = left.y - from.y
  const leftZ = left.z - from.z
  const rightX = right.x - from.x
  const rightY = right.y - from.y
  const rightZ = right.z - from.z
  const normalX = leftY * rightZ - leftZ * rightY
  const normalY = leftZ * rightX - leftX * rightZ
  const normalZ = leftX * rightY - leftY * rightX
  const height = normalX * from.x + normalY * from.y + normalZ * from.z
  if (height * volume < 0) return false
  const acrossX = from.y * normalZ - from.z * normalY
  const acrossY = from.z * normalX - from.x * normalZ
  const acrossZ = from.x * normalY - from.y * normalX
  const toLeft = rightX * acrossX + rightY * acrossY + rightZ * acrossZ
  const toRight = -(leftX * acrossX + leftY * acrossY + leftZ * acrossZ)
  if (toRight <= 0) tryEdge(from, left)
  if (toLeft <= 0) tryEdge(from, right)
  const squared = normalX * normalX + normalY * normalY + normalZ * normalZ
  if (toLeft <= 0 || toRight <= 0 || toLeft + toRight > squared) return true
  const inverse = 1 / squared
  if (!offer(normalX * height * inverse, normalY * height * inverse, normalZ * height * inverse)) return true
  size = 3
  apex = from
  second = left
  third = right
  secondShare = toLeft * inverse
  thirdShare = toRight * inverse
  return true
}

/** Returns false if the origin lies inside. */
function tryTetrahedron(from: Vertex, a: Vertex, b: Vertex, c: Vertex): bool {
  const volume =
    ((a.y - from.y) * (b.z - from.z) - (a.z - from.z) * (b.y - from.y)) * (c.x - from.x) +
    ((a.z - from.z) * (b.x - from.x) - (a.x - from.x) * (b.z - from.z)) * (c.y - from.y) +
    ((a.x - from.x) * (b.y - from.y) - (a.y - from.y) * (b.x - from.x)) * (c.z - from.z)
  const outside = i32(tryTriangle(from, a, b, volume)) + i32(tryTriangle(from, b, c, volume))
  return outside + i32(tryTriangle(from, c, a, volume)) > 0
}

function placeVertex(vertex: Vertex, core1: Core, core2: Core, index1: u32, index2: u32): void {
  const first = changetype<usize>(vertex) + offsetof<Vertex>('firstX')
  // The second corner passes through the room of the next vertex.
  const other = changetype<usize>(vertex) + VERTEX_BYTES
  inline.always(storeCorner(first, core1, index1))
  inline.always(storeCorner(other, core2, index2))
  vertex.x = f64(x(first)) - f64(x(other))
  vertex.y = f64(y(first)) - f64(y(other))
  vertex.z = f64(z(first)) - f64(z(other))
  vertex.indices = index1 | (index2 << 8)
}

/** Makes a vertex the whole simplex. Returns false if it is not a number. */
function startAt(vertex: Vertex): bool {
  awaySquared = Infinity
  size = 1
  apex = vertex
  second = vertex
  third = vertex
  secondShare = 0
  thirdShare = 0
  return offer(vertex.x, vertex.y, vertex.z)
}

/** Starts from the corners of an earlier search, which take three vertices of `room`. */
function resume(core1: Core, core2: Core, simplex: u64, room: usize): bool {
  for (let at = room; at < room + 3 * VERTEX_BYTES; at += VERTEX_BYTES, simplex >>= 16) {
    inline.always(placeVertex(changetype<Vertex>(at), core1, core2, u32(simplex) & 0xff, (u32(simplex) >> 8) & 0xff))
  }
  const from = changetype<Vertex>(room)
  if (!startAt(from)) return false
  tryTriangle(from, changetype<Vertex>(room + VERTEX_BYTES), changetype<Vertex>(room + 2 * VERTEX_BYTES), 0)
  return awaySquared >= MIN_DISTANCE * MIN_DISTANCE
}

/** The corners that `findNearest` has ended on. */
export function lastSimplex(): u64 {
  return u64(apex.indices) | (u64(second.indices) << 16) | (u64(third.indices) << 32)
}

/**
 * `TOUCHING` if the cores may be within `range` metres, and `UNSURE` if they overlap. It starts from `simplex`, or without
 * one from the guess, which is a direction from the second toward the first. `room` takes `MAX_VERTICES` and a vector.
 */
export function findNearest(
  core1: Core,
  core2: Core,
  simplex: u64,
  guessX: f64,
  guessY: f64,
  guessZ: f64,
  range: f64,
  room: usize,
): i32 {
  let at = room
  if (simplex === NO_SIMPLEX) {
    awayX = guessX
    awayY = guessY
    awayZ = guessZ
    awaySquared = awayX * awayX + awayY * awayY + awayZ * awayZ
    size = 0
  } else if (resume(core1, core2, simplex, room)) at += 3 * VERTEX_BYTES
  else return UNSURE
  for (; at < room + MAX_VERTICES * VERTEX_BYTES; at += VERTEX_BYTES) {
    const vertex = changetype<Vertex>(at)
    const last = awaySquared
    const index1 = inline.always(furthestCorner(core1, -f32(awayX), -f32(awayY), -f32(awayZ)))
    const index2 = inline.always(furthestCorner(core2, f32(awayX), f32(awayY), f32(awayZ)))
    inline.always(placeVertex(vertex, core1, core2, index1, index2))
    const along = vertex.x * awayX + vertex.y * awayY + vertex.z * awayZ
    if (along > 0 && along * along > range * range * last) return APART
    if (size === 0) {
      if (!startAt(vertex)) return UNSURE
    } else if (last - along <= last * MIN_PROGRESS) return TOUCHING
    else {
      if (size === 1) tryEdge(vertex, apex)
      else if (size === 2) tryTriangle(vertex, apex, second, 0)
      else if (!tryTetrahedron(vertex, apex, second, third)) return UNSURE
      if (awaySquared === last) return along > 0 ? TOUCHING : UNSURE
    }
    if (awaySquared < MIN_DISTANCE * MIN_DISTANCE) return UNSURE
  }
  return UNSURE
}

/** One coordinate of the first core's nearest point, after `findNearest`. `axis` is 0, 4 or 8. */
export function nearestOnFirst(axis: usize): f64 {
  const offset = offsetof<Vertex>('firstX') + axis
  const start = f64(load<f32>(changetype<usize>(apex) + offset))
  const toSecond = f64(load<f32>(changetype<usize>(second) + offset)) - start
  return start + secondShare * toSecond + thirdShare * (f64(load<f32>(changetype<usize>(third) + offset)) - start)
}
