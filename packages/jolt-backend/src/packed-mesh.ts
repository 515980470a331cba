// Writes the packed tree of a `MeshShape` from the tree that core has built for its queries. Jolt's own builder takes ten
// times as long, and cannot pause.

import {
  countTriangles,
  getMeshTree,
  inSteps,
  type MeshData,
  type MeshTree,
  TREE_CHILD,
  type Work,
} from '@bitphys/core/backend'
import {
  MESH_HEADER_ID_BITS,
  MESH_HEADER_OFFSET,
  MESH_HEADER_ROOT,
  MESH_HEADER_SCALE,
  MESH_NODE_CHILDREN,
} from './layout.js'
import { enlargement } from './shape-factory.js'

/** Metres. A smaller mesh is built at least this large, and scaled back. */
const MESH_BUILD_SIZE = 16

const HEADER_WORDS = 14
const NODE_WORDS = 16
const LEAF_TRIANGLES = 8
/** A child is an offset in words, and above that its number of triangles: 0 for a node, and all ones for none. */
const COUNT_SHIFT = 28
const NO_CHILD = 15 << COUNT_SHIFT
const COORDINATE_BITS = 21
const MAX_COORDINATE = (1 << COORDINATE_BITS) - 1
/** Jolt reads these flags only where it does not remove inner edges itself, as this backend has it do. */
const ALL_EDGES_ACTIVE = 0xe0
/** Jolt drops a triangle if the square of twice its area is no more than this. */
const MIN_AREA_SQUARED = 1e-12
/** Jolt searches with a stack of 128, and each level can leave three children there. */
const MAX_DEPTH = 40
const MAX_HALF = 0x7bff
const SMALLEST_NORMAL_HALF = 0x400
/** By how much the bias of a float's exponent exceeds that of a half. */
const HALF_EXPONENT_OFFSET = 112
const NODES_PER_STEP = 16
/** What one node and its leaves can take: each has a word, two blocks of four, and two words for each vertex. */
const MAX_WORDS_PER_NODE = NODE_WORDS + 4 * (9 + 6 * LEAF_TRIANGLES)

/** The children that are yet to be gathered into a leaf. */
const below = new Int32Array(4 * LEAF_TRIANGLES)
/** A leaf's vertices, and for each corner of its triangles the place among them. */
const leafVertices = new Int32Array(3 * LEAF_TRIANGLES)
const leafCorners = new Uint8Array(3 * LEAF_TRIANGLES)

/** The half float next to a float, above it or below. `exponent` is added to the float's own, which scales it. */
function toHalf(bits: number, exponent: number, isUp: boolean): number {
  const sign = (bits >>> 16) & 0x8000
  const isOutward = isUp === (sign === 0)
  const size = (bits & 0x7fffffff) + (exponent - HALF_EXPONENT_OFFSET) * 0x800000
  if (size < 0x800000) return sign | (isOutward ? SMALLEST_NORMAL_HALF : 0)
  return sign | Math.min((size + (isOutward ? 0x1fff : 0)) >> 13, isOutward ? MAX_HALF + 1 : MAX_HALF)
}

/** The box around a mesh: min x, y, z, then max x, y, z. */
function boundsOf({ floats }: MeshTree): number[] {
  return [0, 1, 2, 3, 4, 5].map((side) => (side < 3 ? Math.min : Math.max)(...floats.subarray(4 * side, 4 * side + 4)))
}

/** How many times larger than its data a mesh is built. */
export function factorOf(data: MeshData): number {
  const bounds = boundsOf(getMeshTree(data))
  const extent = Math.max(bounds[3] - bounds[0], bounds[4] - bounds[1], bounds[5] - bounds[2])
  return enlargement(extent / 2, MESH_BUILD_SIZE)
}

class Packer {
  /** Its pages are touched only as they are written, so it has room for all but the most lopsided of trees. */
  readonly words: Int32Array
  length = HEADER_WORDS
  highestLeaf = 0
  depth = 0
  /** For each node that waits: its place in core's tree, the word that is to name it, and its depth. */
  readonly waiting = [0, MESH_HEADER_ROOT >> 2, 1]

  private readonly factor: number
  /** The factor is two to this power. */
  private exponent = 0
  private readonly bytes: Uint8Array
  private readonly halves: Uint16Array
  private readonly offset: Float32Array
  private readonly toSteps: Float32Array
  /** Two words for each vertex, as Jolt stores it. */
  private readonly packed: Int32Array
  /** For each vertex: the last leaf that has it, times 32, and its place there. */
  private readonly places: Int32Array
  private leafCount = 0
  private vertexCount = 0
  private cornerCount = 0

  constructor(private readonly data: MeshData) {
    this.words = new Int32Array(HEADER_WORDS + MAX_WORDS_PER_NODE + 6 * data.indices.length)
    this.bytes = new Uint8Array(this.words.buffer)
    this.halves = new Uint16Array(this.words.buffer)
    this.packed = new Int32Array((2 * data.vertices.length) / 3)
    this.places = new Int32Array(data.vertices.length / 3)
    this.factor = factorOf(data)
    for (let power = 1; power < this.factor; power *= 2) this.exponent++
    const header = new Float32Array(this.words.buffer, 0, HEADER_WORDS)
    header.set(boundsOf(getMeshTree(data)).map((side) => side * this.factor))
    this.offset = header.slice(0, 3)
    const size = this.offset.map((low, axis) => header[axis + 3] - low)
    this.toSteps = size.map((length) => MAX_COORDINATE / Math.max(length, 1e-20))
    header.set(this.offset, MESH_HEADER_OFFSET >> 2)
    header.set(
      size.map((length) => length / MAX_COORDINATE),
      MESH_HEADER_SCALE >> 2,
    )
  }

  packVertices(from: number, to: number): void {
    for (let vertex = from; vertex < to; vertex++) {
      const y = this.stepsOf(vertex, 1)
      this.packed[2 * vertex] = this.stepsOf(vertex, 0) | (y << COORDINATE_BITS)
      this.packed[2 * vertex + 1] = this.stepsOf(vertex, 2) | ((y >> (32 - COORDINATE_BITS)) << COORDINATE_BITS)
    }
  }

  /** Writes the next node that waits, and its leaves. */
  packNode(tree: MeshTree): void {
    const { words, halves, waiting, exponent } = this
    const depth = waiting.pop() ?? 0
    words[waiting.pop() ?? 0] = this.length
    const node = waiting.pop() ?? 0
    const at = this.length
    this.length += NODE_WORDS
    this.depth = Math.max(this.depth, depth)
    for (let lane = 0; lane < 4; lane++) {
      const child = tree.ints[node + lane + TREE_CHILD]
      const word = at + (MESH_NODE_CHILDREN >> 2) + lane
      if (child > 0 && countTriangles(tree, child >> 2) > LEAF_TRIANGLES) waiting.push(child >> 2, word, depth + 1)
      else words[word] = this.packLeaf(tree, child)
      for (let side = 0; side < 6; side++) {
        const half = toHalf(tree.ints[node + lane + 4 * side], exponent, side >= 3)
        halves[2 * at + 4 * side + lane] = words[word] === NO_CHILD ? MAX_HALF : half
      }
    }
  }

  /** Rounds as Jolt does. */
  private stepsOf(vertex: number, axis: number): number {
    const height = Math.fround(this.data.vertices[3 * vertex + axis] * this.factor - this.offset[axis])
    return Math.min(Math.fround(Math.fround(height * this.toSteps[axis]) + 0.5) | 0, MAX_COORDINATE)
  }

  /** Returns the child that names it. A leaf is a word, blocks of four triangles, and here its vertices too. */
  private packLeaf(tree: MeshTree, child: number): number {
    const { words, bytes, packed } = this
    this.leafCount++
    this.vertexCount = 0
    this.cornerCount = 0
    this.gather(tree, child)
    const count = this.cornerCount / 3
    if (count === 0) return NO_CHILD
    const leaf = this.length
    words[leaf] = 1 + 4 * ((count + 3) >> 2)
    for (let triangle = 0; triangle < count; triangle++) {
      const column = 4 * (leaf + 1) + 16 * (triangle >> 2) + (triangle & 3)
      bytes[column] = leafCorners[3 * triangle]
      bytes[column + 4] = leafCorners[3 * triangle + 1]
      bytes[column + 8] = leafCorners[3 * triangle + 2]
      bytes[column + 12] = ALL_EDGES_ACTIVE
    }
    let end = leaf + words[leaf]
    for (let place = 0; place < this.vertexCount; place++) {
      words[end++] = packed[2 * leafVertices[place]]
      words[end++] = packed[2 * leafVertices[place] + 1]
    }
    this.length = end
    this.highestLeaf = leaf
    return leaf | (count << COUNT_SHIFT)
  }

  private gather(tree: MeshTree, child: number): void {
    const { ints } = tree
    let count = 0
    for (below[count++] = child; count > 0; ) {
      const next = below[--count]
      if (next < 0) this.addTriangle(~next)
      else if (next > 0) for (let lane = 3; lane >= 0; lane--) below[count++] = ints[(next >> 2) + lane + TREE_CHILD]
    }
  }

  private addTriangle(triangle: number): void {
    const { places } = this
    const { indices } = this.data
    if (this.isSliver(indices[3 * triangle], indices[3 * triangle + 1], indices[3 * triangle + 2])) return
    for (let corner = 3 * triangle; corner < 3 * triangle + 3; corner++) {
      const vertex = indices[corner]
      if (places[vertex] >> 5 !== this.leafCount) {
        places[vertex] = (this.leafCount << 5) | this.vertexCount
        leafVertices[this.vertexCount++] = vertex
      }
      leafCorners[this.cornerCount++] = places[vertex] & 31
    }
  }

  private isSame(a: number, b: number): boolean {
    return this.packed[2 * a] === this.packed[2 * b] && this.packed[2 * a + 1] === this.packed[2 * b + 1]
  }

  /** Whether Jolt would drop a triangle, as rounding flattens it. */
  private isSliver(a: number, b: number, c: number): boolean {
    if (this.isSame(a, b) || this.isSame(b, c) || this.isSame(c, a)) return true
    const { vertices } = this.data
    const firstX = vertices[3 * b] - vertices[3 * a]
    const firstY = vertices[3 * b + 1] - vertices[3 * a + 1]
    const firstZ = vertices[3 * b + 2] - vertices[3 * a + 2]
    const secondX = vertices[3 * c] - vertices[3 * a]
    const secondY = vertices[3 * c + 1] - vertices[3 * a + 1]
    const secondZ = vertices[3 * c + 2] - vertices[3 * a + 2]
    const x = firstY * secondZ - firstZ * secondY
    const y = firstZ * secondX - firstX * secondZ
    const z = firstX * secondY - firstY * secondX
    const scale = this.factor * this.factor
    return (x * x + y * y + z * z) * scale * scale <= MIN_AREA_SQUARED
  }
}

/** Returns nothing for a tree that Jolt could not search, or that has no triangle left. */
export function* packMesh(data: MeshData): Work<Int32Array | undefined> {
  const packer = new Packer(data)
  const { words, waiting } = packer
  yield* inSteps(data.vertices.length / 3, (from, to) => packer.packVertices(from, to))
  while (waiting.length > 0) {
    const tree = getMeshTree(data)
    for (let done = 0; done < NODES_PER_STEP && waiting.length > 0; done++) packer.packNode(tree)
    yield
  }
  words[MESH_HEADER_ID_BITS >> 2] = 32 - Math.clz32(packer.highestLeaf)
  const isUsable = packer.depth <= MAX_DEPTH && packer.highestLeaf > 0 && packer.length <= words.length
  return isUsable ? words.subarray(0, packer.length) : undefined
}
