// Welds a mesh, a run of vertices or triangles at a time. src/geometry/shapes/weld.ts says what that means.

import { most } from '../math'
import { Vertex } from './mesh'
import { higher, lower } from './node'

/** A triangle whose height is less than this share of its length has no normal in single precision. */
const MIN_HEIGHT_SHARE: f64 = 1e-7
const VERTEX_BYTES = 12
const TRIANGLE_BYTES = 12

/** It begins as src/kernel/space-layout.ts says, and its arrays follow it in one block. */
@unmanaged
export class Welder {
  vertices: usize
  /** The triangles that are kept take the place of those that were given. */
  indices: usize
  keptVertices: usize
  vertexCount: i32
  triangleCount: i32
  hash: i32
  minX: f32
  minY: f32
  minZ: f32
  maxX: f32
  maxY: f32
  maxZ: f32
  radiusSquared: f64
  /** For each vertex: the first at the same position, and for that one its new number, or −1. */
  firsts: usize
  /** A table for open addressing, first of vertices and then of triangles. Each slot is a number plus one, or zero. */
  slots: usize
  slotCount: i32

  @inline
  vertexAt(index: i32): Vertex {
    return changetype<Vertex>(this.vertices + index * VERTEX_BYTES)
  }

  @inline
  slotAt(hash: i32): usize {
    return this.slots + 4 * (hash & (this.slotCount - 1))
  }
}

function mix(hash: i32, word: i32): i32 {
  const product = (hash ^ word) * i32(0x9e3779b1)
  return product ^ (product >>> 15)
}

function hashTriple(words: usize, seed: i32): i32 {
  return mix(mix(mix(seed, load<i32>(words)), load<i32>(words, 4)), load<i32>(words, 8))
}

/** The caller fills in the vertices and the indices, and frees it as a block. */
export function createWelder(vertexCount: i32, triangleCount: i32): Welder {
  // A power of two that leaves the table at most two thirds full.
  const slotCount = 1 << (32 - clz((3 * max(vertexCount, triangleCount)) / 2 + 1))
  const bytes = (2 * VERTEX_BYTES + 8) * vertexCount + TRIANGLE_BYTES * triangleCount + 4 * slotCount
  const block = heap.alloc(offsetof<Welder>() + bytes)
  memory.fill(block, 0, offsetof<Welder>())
  const welder = changetype<Welder>(block)
  welder.vertices = block + offsetof<Welder>()
  welder.keptVertices = welder.vertices + VERTEX_BYTES * vertexCount
  welder.indices = welder.keptVertices + VERTEX_BYTES * vertexCount
  welder.firsts = welder.indices + TRIANGLE_BYTES * triangleCount
  welder.slots = welder.firsts + 8 * vertexCount
  welder.slotCount = slotCount
  welder.minX = welder.minY = welder.minZ = f32.POSITIVE_INFINITY
  welder.maxX = welder.maxY = welder.maxZ = f32.NEGATIVE_INFINITY
  return welder
}

/** Empties some slots, from `from` on. Returns where to go on, or 0 when all are empty. Each of the next two needs that. */
export function clearSlots(welder: Welder, from: i32, count: i32): i32 {
  const to = min(from + count, welder.slotCount)
  memory.fill(welder.slots + 4 * from, 0, 4 * (to - from))
  return to < welder.slotCount ? to : 0
}

export function joinVertices(welder: Welder, from: i32, to: i32): void {
  for (let index = from; index < to; index++) {
    const vertex = welder.vertexAt(index)
    let hash = mix(hashTriple(changetype<usize>(vertex), 1), 0)
    for (; load<i32>(welder.slotAt(hash)) !== 0; hash++) {
      const other = welder.vertexAt(load<i32>(welder.slotAt(hash)) - 1)
      if (other.x === vertex.x && other.y === vertex.y && other.z === vertex.z) break
    }
    if (load<i32>(welder.slotAt(hash)) === 0) store<i32>(welder.slotAt(hash), index + 1)
    store<i32>(welder.firsts + 8 * index, load<i32>(welder.slotAt(hash)) - 1)
    store<i32>(welder.firsts + 8 * index, -1, 4)
  }
}

function hasArea(a: Vertex, b: Vertex, c: Vertex): bool {
  const firstX = f64(b.x) - a.x
  const firstY = f64(b.y) - a.y
  const firstZ = f64(b.z) - a.z
  const secondX = f64(c.x) - a.x
  const secondY = f64(c.y) - a.y
  const secondZ = f64(c.z) - a.z
  const first = firstX * firstX + firstY * firstY + firstZ * firstZ
  const least = MIN_HEIGHT_SHARE * max(first, secondX * secondX + secondY * secondY + secondZ * secondZ)
  const x = firstY * secondZ - firstZ * secondY
  const y = firstZ * secondX - firstX * secondZ
  const z = firstX * secondY - firstY * secondX
  return x * x + y * y + z * z > least * least
}

/** Returns a vertex's new number, and keeps it if it had none. */
function renumber(welder: Welder, index: i32): i32 {
  const number = load<i32>(welder.firsts + 8 * index, 4)
  if (number >= 0) return number
  const vertex = welder.vertexAt(index)
  const kept = changetype<Vertex>(welder.keptVertices + welder.vertexCount * VERTEX_BYTES)
  const x = vertex.x
  const y = vertex.y
  const z = vertex.z
  kept.x = x
  kept.y = y
  kept.z = z
  welder.minX = lower(welder.minX, x)
  welder.minY = lower(welder.minY, y)
  welder.minZ = lower(welder.minZ, z)
  welder.maxX = higher(welder.maxX, x)
  welder.maxY = higher(welder.maxY, y)
  welder.maxZ = higher(welder.maxZ, z)
  welder.radiusSquared = most(welder.radiusSquared, f64(x) * x + f64(y) * y + f64(z) * z)
  welder.hash = hashTriple(changetype<usize>(vertex), welder.hash)
  store<i32>(welder.firsts + 8 * index, welder.vertexCount, 4)
  return welder.vertexCount++
}

/** Whether a triangle has these corners in this winding, from whichever it starts. */
function isSame(triangle: usize, a: i32, b: i32, c: i32): bool {
  const first = load<i32>(triangle)
  const second = load<i32>(triangle, 4)
  const third = load<i32>(triangle, 8)
  if (first === a) return second === b && third === c
  return first === b ? second === c && third === a : first === c && second === a && third === b
}

function keepUnlessRepeated(welder: Welder, a: i32, b: i32, c: i32): void {
  let hash = mix(mix(1, a) + mix(1, b) + mix(1, c), 0)
  for (; load<i32>(welder.slotAt(hash)) !== 0; hash++) {
    if (isSame(welder.indices + (load<i32>(welder.slotAt(hash)) - 1) * TRIANGLE_BYTES, a, b, c)) return
  }
  const kept = welder.indices + welder.triangleCount++ * TRIANGLE_BYTES
  store<i32>(welder.slotAt(hash), welder.triangleCount)
  store<i32>(kept, a)
  store<i32>(kept, b, 4)
  store<i32>(kept, c, 8)
  welder.hash = hashTriple(kept, welder.hash)
}

export function keepTriangles(welder: Welder, from: i32, to: i32): void {
  for (let index = from; index < to; index++) {
    const triangle = welder.indices + index * TRIANGLE_BYTES
    const a = load<i32>(welder.firsts + 8 * load<i32>(triangle))
    const b = load<i32>(welder.firsts + 8 * load<i32>(triangle, 4))
    const c = load<i32>(welder.firsts + 8 * load<i32>(triangle, 8))
    // From the lowest corner, so that a triangle and its repeats are judged alike.
    const lowest = min(min(a, b), c)
    const highest = max(max(a, b), c)
    const middle = a + b + c - lowest - highest
    if (!hasArea(welder.vertexAt(lowest), welder.vertexAt(middle), welder.vertexAt(highest))) continue
    keepUnlessRepeated(welder, renumber(welder, a), renumber(welder, b), renumber(welder, c))
  }
}
