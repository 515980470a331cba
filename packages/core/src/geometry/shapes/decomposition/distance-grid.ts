import type { Vec3 } from '../../../base/math/types.js'
import { type GridMesh, someSample } from './grid-mesh.js'

/** Distances are known up to this. */
const FAR = 2.5
/** A step between two nodes that are both this far from the surface cannot cross it. */
const CLEARANCE = 0.55
/** Close enough that every node within the clearance of a triangle is a corner of a cell with a sample. */
const SAMPLE_SPACING = 0.7
/** The share of a node's distance that is surely free, since the triangle found for it may not be the very nearest. */
const SURE_SHARE = 0.9

export const UNKNOWN = 0
export const AIR = 1
export const SOLID = 2

/**
 * How far each point is from a mesh's solid, which is its triangles and all that they shut off from the outside. That
 * takes no account of winding or of how triangles are joined, and seals cracks narrower than a cell.
 */
export class DistanceGrid {
  /** From each node to the nearest triangle. */
  private readonly distances: Float32Array
  /** The same, but zero in the solid. */
  private readonly heights: Float32Array
  private readonly matter: Uint8Array
  private readonly row: number
  private readonly layer: number

  constructor(private readonly mesh: GridMesh) {
    this.row = mesh.counts[0]
    this.layer = this.row * mesh.counts[1]
    this.distances = new Float32Array(this.layer * mesh.counts[2]).fill(FAR)
    this.matter = new Uint8Array(this.distances.length)
    this.heights = new Float32Array(this.distances.length)
    // A step off one side of the grid comes in on the other, which is harmless: both are air.
    const steps = [1, -1, this.row, -this.row, this.layer, -this.layer]
    this.measure(steps)
    this.flood(steps)
  }

  /** The distance from the solid, up to `FAR`. On the surface it reads as much as half a cell. */
  heightAt(point: Vec3): number {
    const { heights, row, layer } = this
    const x = point[0] - Math.floor(point[0])
    const y = point[1] - Math.floor(point[1])
    const z = point[2] - Math.floor(point[2])
    let height = 0
    for (let side = 0, at = this.cellOf(point); side < 2; side++, at += layer) {
      const near = heights[at] + x * (heights[at + 1] - heights[at])
      const far = heights[at + row] + x * (heights[at + row + 1] - heights[at + row])
      height += (side ? z : 1 - z) * (near + y * (far - near))
    }
    return height
  }

  /** `AIR` or `SOLID` if a node of that kind is nearer to the point than to any triangle, else `UNKNOWN`. */
  matterAt(point: Vec3): number {
    const cell = this.cellOf(point)
    for (let corner = 0; corner < 8; corner++) {
      const node = this.cornerOf(cell, corner)
      if (this.matter[node] === UNKNOWN) continue
      let squared = 0
      for (let axis = 0; axis < 3; axis++) {
        const offset = point[axis] - Math.floor(point[axis]) - ((corner >> axis) & 1)
        squared += offset * offset
      }
      if (Math.sqrt(squared) < SURE_SHARE * this.distances[node]) return this.matter[node]
    }
    return UNKNOWN
  }

  private cellOf(point: Vec3): number {
    return (point[0] | 0) + (point[1] | 0) * this.row + (point[2] | 0) * this.layer
  }

  private cornerOf(cell: number, corner: number): number {
    return cell + (corner & 1) + (corner & 2 ? this.row : 0) + (corner & 4 ? this.layer : 0)
  }

  /** Each triangle is offered to the nodes around it, and each node then offers its nearest to its neighbours. */
  private measure(steps: readonly number[]): void {
    const { distances } = this
    const { vertices, indices } = this.mesh
    const nearest = new Int32Array(distances.length).fill(-1)
    const lastOffered = nearest.slice()
    const isQueued = new Uint8Array(distances.length)
    const queue: number[] = []
    const offer = (node: number, at: number): void => {
      if (lastOffered[node] === at || nearest[node] === at) return
      lastOffered[node] = at
      if (!this.lowerDistance(node, at)) return
      nearest[node] = at
      if (!isQueued[node]) queue.push(node)
      isQueued[node] = 1
    }
    let at = 0
    const offerAround = (point: Vec3): boolean => {
      const cell = this.cellOf(point)
      for (let corner = 0; corner < 8; corner++) offer(this.cornerOf(cell, corner), at)
      return false
    }
    for (; at < indices.length; at += 3) someSample(vertices, indices, at, SAMPLE_SPACING, offerAround)
    for (let head = 0; head < queue.length; head++) {
      const node = queue[head]
      for (let side = 0; side < 6; side++) {
        const next = node + steps[side]
        if (next >= 0 && next < distances.length && distances[next] > distances[node]) offer(next, nearest[node])
      }
    }
  }

  /** Takes a node's distance to the triangle whose indices begin at `at`, if that is the least so far. */
  private lowerDistance(node: number, at: number): boolean {
    const { vertices, indices } = this.mesh
    const a = 3 * indices[at]
    const b = 3 * indices[at + 1]
    const c = 3 * indices[at + 2]
    const x = (node % this.row) - vertices[a]
    const y = (((node % this.layer) / this.row) | 0) - vertices[a + 1]
    const z = ((node / this.layer) | 0) - vertices[a + 2]
    const ux = vertices[b] - vertices[a]
    const uy = vertices[b + 1] - vertices[a + 1]
    const uz = vertices[b + 2] - vertices[a + 2]
    const vx = vertices[c] - vertices[a]
    const vy = vertices[c + 1] - vertices[a + 1]
    const vz = vertices[c + 2] - vertices[a + 2]
    const uu = ux * ux + uy * uy + uz * uz
    const uv = ux * vx + uy * vy + uz * vz
    const vv = vx * vx + vy * vy + vz * vz
    const up = ux * x + uy * y + uz * z
    const vp = vx * x + vy * y + vz * z
    // The nearest point is s × u + t × v: in the face if it can be, and else on the side that faces the node.
    let s = (vv * up - uv * vp) / (uu * vv - uv * uv)
    let t = (uu * vp - uv * up) / (uu * vv - uv * uv)
    if (!(s >= 0 && t >= 0 && s + t <= 1)) {
      const onU = Math.min(1, Math.max(0, up / uu))
      const onV = Math.min(1, Math.max(0, vp / vv))
      t = Math.min(1, Math.max(0, (uu - uv - up + vp) / (uu - 2 * uv + vv)))
      s = 1 - t
      const byU = onU * (onU * uu - 2 * up)
      const byV = onV * (onV * vv - 2 * vp)
      if (!(s * (s * uu + 2 * t * uv - 2 * up) + t * (t * vv - 2 * vp) < Math.min(byU, byV))) {
        s = byU < byV ? onU : 0
        t = byU < byV ? 0 : onV
      }
    }
    const dx = x - s * ux - t * vx
    const dy = y - s * uy - t * vy
    const dz = z - s * uz - t * vz
    const distance = Math.sqrt(dx * dx + dy * dy + dz * dz)
    if (!(distance < this.distances[node])) return false
    this.distances[node] = distance
    return true
  }

  /** Air is what can be reached from a corner of the grid. */
  private flood(steps: readonly number[]): void {
    const { distances, matter, heights } = this
    for (let node = 0; node < matter.length; node++) matter[node] = distances[node] > CLEARANCE ? SOLID : UNKNOWN
    const stack = new Int32Array(matter.length)
    matter[0] = AIR
    for (let count = 1; count > 0; ) {
      const node = stack[--count]
      for (let side = 0; side < 6; side++) {
        const next = node + steps[side]
        if (next < 0 || next >= matter.length || matter[next] !== SOLID) continue
        matter[next] = AIR
        stack[count++] = next
      }
    }
    for (let node = 0; node < matter.length; node++) heights[node] = matter[node] === SOLID ? 0 : distances[node]
  }
}
