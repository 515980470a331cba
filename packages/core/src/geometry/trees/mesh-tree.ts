import { IntList } from '../../base/collections/int-list.js'
import { boundsMeet, type SweptBox } from '../casts/swept-box.js'
import type { MeshData } from '../shapes/geometry.js'
import { once } from '../shapes/surfaces.js'

const LEAF_TRIANGLES = 4

const stack = new IntList()
const triangleBox = new Float32Array(6)

function writeTriangleBox({ vertices, indices }: MeshData, triangle: number, out: Float32Array, at: number): void {
  const a = 3 * indices[3 * triangle]
  const b = 3 * indices[3 * triangle + 1]
  const c = 3 * indices[3 * triangle + 2]
  for (let axis = 0; axis < 3; axis++) {
    out[at + axis] = Math.min(vertices[a + axis], vertices[b + axis], vertices[c + axis])
    out[at + axis + 3] = Math.max(vertices[a + axis], vertices[b + axis], vertices[c + axis])
  }
}

/** A tree of boxes over a mesh's triangles, before they are scaled. */
class MeshTree {
  private readonly data: MeshData
  /** The triangles, so ordered that each leaf has a run of them. */
  private readonly order: Int32Array
  private boxes: Float32Array
  /** Two for each node: a leaf's first place in `order` and its count, or else the second child and zero. */
  private nodes: Int32Array
  private nodeCount = 0

  constructor(data: MeshData) {
    const count = data.indices.length / 3
    this.data = data
    this.order = new Int32Array(count)
    this.boxes = new Float32Array(12 * count)
    this.nodes = new Int32Array(4 * count)
    const centers = new Float32Array(3 * count)
    for (let triangle = 0; triangle < count; triangle++) {
      this.order[triangle] = triangle
      writeTriangleBox(data, triangle, triangleBox, 0)
      for (let axis = 0; axis < 3; axis++)
        centers[3 * triangle + axis] = (triangleBox[axis] + triangleBox[axis + 3]) / 2
    }
    this.build(centers, 0, count)
    this.boxes = this.boxes.slice(0, 6 * this.nodeCount)
    this.nodes = this.nodes.slice(0, 2 * this.nodeCount)
  }

  /** Appends the triangles whose boxes the sweep meets. */
  collect(sweep: SweptBox, out: IntList): void {
    const { nodes, boxes, order } = this
    stack.push(0)
    while (stack.count > 0) {
      const node = stack.pop()
      if (!sweep.enters(boxes, 6 * node)) continue
      const start = nodes[2 * node]
      const count = nodes[2 * node + 1]
      if (count === 0) {
        stack.push(start)
        stack.push(node + 1)
      }
      for (let at = start; at < start + count; at++) {
        writeTriangleBox(this.data, order[at], triangleBox, 0)
        if (sweep.enters(triangleBox, 0)) out.push(order[at])
      }
    }
  }

  /** The same, and faster, for a box that stands still. */
  collectWithin(bounds: Float64Array, out: IntList, node = 0): void {
    const { nodes, boxes, order } = this
    for (; boundsMeet(bounds, boxes, 6 * node); node = nodes[2 * node]) {
      const count = nodes[2 * node + 1]
      if (count === 0) this.collectWithin(bounds, out, node + 1)
      for (let at = nodes[2 * node], end = at + count; at < end; at++) {
        writeTriangleBox(this.data, order[at], triangleBox, 0)
        if (boundsMeet(bounds, triangleBox, 0)) out.push(order[at])
      }
      if (count > 0) return
    }
  }

  /** A node's first child directly follows it. */
  private build(centers: Float32Array, start: number, end: number): number {
    const { boxes, nodes } = this
    const node = this.nodeCount++
    if (end - start <= LEAF_TRIANGLES) {
      nodes[2 * node] = start
      nodes[2 * node + 1] = end - start
      writeTriangleBox(this.data, this.order[start], boxes, 6 * node)
      for (let at = start + 1; at < end; at++) {
        writeTriangleBox(this.data, this.order[at], triangleBox, 0)
        this.grow(node, triangleBox, 0)
      }
      return node
    }
    const middle = this.split(centers, start, end)
    this.build(centers, start, middle)
    nodes[2 * node] = this.build(centers, middle, end)
    for (let index = 0; index < 6; index++) boxes[6 * node + index] = boxes[6 * node + 6 + index]
    this.grow(node, boxes, 6 * nodes[2 * node])
    return node
  }

  private grow(node: number, other: Float32Array, at: number): void {
    const { boxes } = this
    for (let axis = 0; axis < 3; axis++) {
      boxes[6 * node + axis] = Math.min(boxes[6 * node + axis], other[at + axis])
      boxes[6 * node + axis + 3] = Math.max(boxes[6 * node + axis + 3], other[at + axis + 3])
    }
  }

  /** Parts a run at the middle of the axis along which its centres spread most, and returns where. */
  private split(centers: Float32Array, start: number, end: number): number {
    const { order } = this
    let widest = 0
    let width = -1
    let cut = 0
    for (let axis = 0; axis < 3; axis++) {
      let low = Infinity
      let high = -Infinity
      for (let at = 3 * start + axis; at < 3 * end; at += 3) {
        if (centers[at] < low) low = centers[at]
        if (centers[at] > high) high = centers[at]
      }
      if (high - low <= width) continue
      widest = axis
      width = high - low
      cut = (low + high) / 2
    }
    if (width === 0) return (start + end) >> 1

    let low = start
    let high = end - 1
    for (;;) {
      while (centers[3 * low + widest] < cut) low++
      while (centers[3 * high + widest] >= cut) high--
      if (low > high) return low
      const triangle = order[low]
      order[low] = order[high]
      order[high] = triangle
      for (let axis = 0; axis < 3; axis++) {
        const value = centers[3 * low + axis]
        centers[3 * low + axis] = centers[3 * high + axis]
        centers[3 * high + axis] = value
      }
    }
  }
}

/** Built when it is first needed, and shared by every scale of the mesh. */
export const treeOf = once((data: MeshData) => new MeshTree(data))
