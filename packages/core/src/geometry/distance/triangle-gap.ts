import { ANY_DOUBLE } from '../../base/math/double.js'
import { vec3 } from '../../base/math/vector.js'
import type { Placed } from '../placed.js'
import type { Touch } from '../touch.js'

/**
 * The distance between a capsule or a ball and a triangle, in closed form. A walk on terrain asks for it dozens of times
 * a tick, which the general search is too slow for.
 */
export class TriangleGap {
  /** The triangle's normal on the side of the capsule's middle. */
  readonly side = vec3()
  /** Metres from the capsule's surface to the triangle's plane. */
  planeGap = ANY_DOUBLE
  /** Metres from the capsule's axis to that plane; negative if the axis crosses it. */
  axisGap = ANY_DOUBLE
  /** The end of the axis that is nearer to the plane, from the triangle's position, and the way to the other end. */
  private readonly end = vec3()
  private readonly axis = vec3()

  measurePlane(capsule: Placed, triangle: Placed): void {
    const { side, end, axis } = this
    const normal = triangle.triangleNormal
    const along = capsule.axes[1]
    const x = capsule.position[0] - triangle.position[0]
    const y = capsule.position[1] - triangle.position[1]
    const z = capsule.position[2] - triangle.position[2]
    const sign = x * normal[0] + y * normal[1] + z * normal[2] < 0 ? -1 : 1
    const lean = sign * (along[0] * normal[0] + along[1] * normal[1] + along[2] * normal[2])
    const half = lean < 0 ? -capsule.halfSize[1] : capsule.halfSize[1]
    end[0] = x - along[0] * half
    end[1] = y - along[1] * half
    end[2] = z - along[2] * half
    for (let i = 0; i < 3; i++) {
      side[i] = sign * normal[i]
      axis[i] = 2 * half * along[i]
    }
    this.axisGap = end[0] * side[0] + end[1] * side[1] + end[2] * side[2]
    this.planeGap = this.axisGap - capsule.rounding
  }

  /** After `measurePlane`, if `axisGap` is positive: finds the nearest points. */
  measure(capsule: Placed, triangle: Placed, out: Touch): void {
    const { side, end, axisGap } = this
    const passed = this.findPassedEdges(triangle)
    if (passed === 0) {
      out.distance = axisGap
      for (let i = 0; i < 3; i++) {
        out.normal[i] = side[i]
        out.point[i] = end[i] - side[i] * axisGap
      }
    } else {
      out.distance = Number.POSITIVE_INFINITY
      for (let at = 0; at < 9; at += 3) if (passed & (1 << at)) this.tryEdge(triangle.corners, at, out)
      out.distance = Math.sqrt(out.distance)
      for (let i = 0; i < 3; i++) out.normal[i] /= out.distance
    }
    out.distance -= capsule.rounding
    for (let i = 0; i < 3; i++) out.point[i] += triangle.position[i]
  }

  /** The edges that the axis reaches past, as bits numbered by their offsets in `corners`; 0 if `end` is over the face. */
  private findPassedEdges({ corners, triangleNormal: normal }: Placed): number {
    const { end, axis } = this
    let byEnd = 0
    let byOtherEnd = 0
    for (let at = 0; at < 9; at += 3) {
      const next = at === 6 ? 0 : at + 3
      const edgeX = corners[next] - corners[at]
      const edgeY = corners[next + 1] - corners[at + 1]
      const edgeZ = corners[next + 2] - corners[at + 2]
      const x = normal[1] * edgeZ - normal[2] * edgeY
      const y = normal[2] * edgeX - normal[0] * edgeZ
      const z = normal[0] * edgeY - normal[1] * edgeX
      const inward = x * (end[0] - corners[at]) + y * (end[1] - corners[at + 1]) + z * (end[2] - corners[at + 2])
      if (inward < 0) byEnd |= 1 << at
      else if (inward + x * axis[0] + y * axis[1] + z * axis[2] < 0) byOtherEnd |= 1 << at
    }
    return byEnd === 0 ? 0 : byEnd | byOtherEnd
  }

  /** Writes the nearest points of the axis and an edge to `out`, if they are the nearest yet. The distance is squared. */
  private tryEdge(corners: Float64Array, at: number, out: Touch): void {
    const { end, axis } = this
    const next = at === 6 ? 0 : at + 3
    const edgeX = corners[next] - corners[at]
    const edgeY = corners[next + 1] - corners[at + 1]
    const edgeZ = corners[next + 2] - corners[at + 2]
    const x = end[0] - corners[at]
    const y = end[1] - corners[at + 1]
    const z = end[2] - corners[at + 2]
    const edgeSquared = edgeX * edgeX + edgeY * edgeY + edgeZ * edgeZ
    const axisSquared = axis[0] * axis[0] + axis[1] * axis[1] + axis[2] * axis[2]
    const shared = axis[0] * edgeX + axis[1] * edgeY + axis[2] * edgeZ
    const alongEdge = x * edgeX + y * edgeY + z * edgeZ
    const alongAxis = x * axis[0] + y * axis[1] + z * axis[2]
    const skew = axisSquared * edgeSquared - shared * shared

    let onAxis = skew > 0 ? Math.min(Math.max((shared * alongEdge - alongAxis * edgeSquared) / skew, 0), 1) : 0
    const onEdge = Math.min(Math.max((alongEdge + shared * onAxis) / edgeSquared, 0), 1)
    if (axisSquared > 0) onAxis = Math.min(Math.max((shared * onEdge - alongAxis) / axisSquared, 0), 1)
    const gapX = x + axis[0] * onAxis - edgeX * onEdge
    const gapY = y + axis[1] * onAxis - edgeY * onEdge
    const gapZ = z + axis[2] * onAxis - edgeZ * onEdge
    const squared = gapX * gapX + gapY * gapY + gapZ * gapZ
    if (squared >= out.distance) return
    out.distance = squared
    out.normal[0] = gapX
    out.normal[1] = gapY
    out.normal[2] = gapZ
    out.point[0] = corners[at] + edgeX * onEdge
    out.point[1] = corners[at + 1] + edgeY * onEdge
    out.point[2] = corners[at + 2] + edgeZ * onEdge
  }
}
