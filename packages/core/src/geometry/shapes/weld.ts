import { cross, dot, readVector, subtract, vec3 } from '../../base/math/vector.js'
import type { MeshData } from './geometry.js'
import { firstOccurrences, wordsOf } from './hashing.js'

/** A triangle whose height is less than this share of its length has no normal in single precision. */
const MIN_HEIGHT_SHARE = 1e-7

const origin = vec3()
const first = vec3()
const second = vec3()

function hasArea(vertices: Float32Array, a: number, b: number, c: number): boolean {
  readVector(origin, vertices, 3 * a)
  subtract(first, readVector(first, vertices, 3 * b), origin)
  subtract(second, readVector(second, vertices, 3 * c), origin)
  const longestSquared = Math.max(dot(first, first), dot(second, second))
  cross(first, first, second)
  return dot(first, first) > (MIN_HEIGHT_SHARE * longestSquared) ** 2
}

/**
 * Joins vertices at the same position, and drops degenerate and repeated triangles and unused vertices. What is left
 * is numbered by first use, so a mesh comes out the same with and without shared vertices.
 */
export function weld(vertices: Float32Array, indices: Uint32Array): MeshData {
  const sameVertex = firstOccurrences(wordsOf(vertices))
  // Each triangle starts at its lowest corner, so that a repeat has the same key and an opposite winding has not.
  const turned = new Int32Array(indices.length)
  for (let at = 0; at < indices.length; at += 3) {
    const a = sameVertex[indices[at]]
    const b = sameVertex[indices[at + 1]]
    const c = sameVertex[indices[at + 2]]
    const lowest = a < b && a < c ? 0 : b < c ? 1 : 2
    for (let corner = 0; corner < 3; corner++) turned[at + corner] = sameVertex[indices[at + ((lowest + corner) % 3)]]
  }
  const sameTriangle = firstOccurrences(turned)

  const renumbered = new Int32Array(sameVertex.length).fill(-1)
  const keptVertices = new Float32Array(vertices.length)
  const keptIndices = new Uint32Array(indices.length)
  let vertexCount = 0
  let indexCount = 0
  for (let at = 0; at < indices.length; at += 3) {
    if (3 * sameTriangle[at / 3] !== at || !hasArea(vertices, turned[at], turned[at + 1], turned[at + 2])) continue
    for (let corner = 0; corner < 3; corner++) {
      const vertex = sameVertex[indices[at + corner]]
      if (renumbered[vertex] < 0) {
        for (let axis = 0; axis < 3; axis++) keptVertices[3 * vertexCount + axis] = vertices[3 * vertex + axis]
        renumbered[vertex] = vertexCount++
      }
      keptIndices[indexCount++] = renumbered[vertex]
    }
  }
  return { vertices: keptVertices.slice(0, 3 * vertexCount), indices: keptIndices.slice(0, indexCount) }
}
