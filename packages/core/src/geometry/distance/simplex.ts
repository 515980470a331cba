import { ANY_DOUBLE } from '../../base/math/double.js'
import type { Vec3 } from '../../base/math/types.js'
import { addScaled, cross, dot, readVector, scale, setVector, subtract, vec3 } from '../../base/math/vector.js'

/** The squared sine below which three points lie on a line. */
const COLLINEAR = 1e-24

const first = vec3()
const second = vec3()
const normal = vec3()
const foot = vec3()
const scratch = vec3()

/** Up to four points of the difference A − B of two cores, and the point between them that is nearest to the origin. */
export class Simplex {
  count = 0
  readonly points = [vec3(), vec3(), vec3(), vec3()]
  /** The point of B that each came from. */
  readonly onB = [vec3(), vec3(), vec3(), vec3()]
  readonly nearest = vec3()
  private readonly weights = new Float64Array(4)
  private distanceSquared = ANY_DOUBLE

  /** The point of B that belongs to `nearest`. */
  witness(out: Vec3): Vec3 {
    setVector(out, 0, 0, 0)
    for (let index = 0; index < this.count; index++) addScaled(out, out, this.onB[index], this.weights[index])
    return out
  }

  /** Finds `nearest`, and drops the points that it does not need. All four stay only if they enclose the origin. */
  reduce(): void {
    this.distanceSquared = Infinity
    if (this.count === 1) this.tryPoint(0)
    else if (this.count === 2) this.trySegment(0, 1)
    else if (this.count === 3) this.tryTriangle(0, 1, 2)
    else if (this.enclosesOrigin()) return

    const { weights, points, onB } = this
    let kept = 0
    for (let index = 0; index < this.count; index++) {
      if (weights[index] <= 0) continue
      if (kept < index) {
        readVector(points[kept], points[index])
        readVector(onB[kept], onB[index])
        weights[kept] = weights[index]
      }
      kept++
    }
    this.count = kept
  }

  /** Takes `point` if it is the nearest so far, and then clears the weights for the caller to set. */
  private offer(point: Vec3): boolean {
    const distanceSquared = dot(point, point)
    if (distanceSquared >= this.distanceSquared) return false
    this.distanceSquared = distanceSquared
    readVector(this.nearest, point)
    const { weights } = this
    for (let index = 0; index < 4; index++) weights[index] = 0
    return true
  }

  private tryPoint(a: number): void {
    if (this.offer(this.points[a])) this.weights[a] = 1
  }

  private trySegment(a: number, b: number): void {
    const { points } = this
    const lengthSquared = dot(subtract(first, points[b], points[a]), first)
    const share = -dot(points[a], first) / lengthSquared
    if (share >= 1) {
      this.tryPoint(b)
    } else if (share > 0) {
      addScaled(foot, points[a], first, share)
      // A second projection removes the rounding of the first, which matters beside a long edge.
      if (!this.offer(addScaled(foot, foot, first, -dot(foot, first) / lengthSquared))) return
      this.weights[a] = 1 - share
      this.weights[b] = share
    } else {
      this.tryPoint(a)
    }
  }

  private tryTriangle(a: number, b: number, c: number): void {
    const { points } = this
    cross(normal, subtract(first, points[b], points[a]), subtract(second, points[c], points[a]))
    const areaSquared = dot(normal, normal)
    const isLine = areaSquared <= COLLINEAR * dot(first, first) * dot(second, second)
    const shareB = isLine ? -1 : dot(cross(scratch, second, points[a]), normal) / areaSquared
    const shareC = isLine ? -1 : dot(cross(scratch, points[a], first), normal) / areaSquared
    const shareA = isLine ? -1 : 1 - shareB - shareC
    if (shareA > 0 && shareB > 0 && shareC > 0) {
      // Along the normal, whose direction is known far better than that of a sum of distant corners.
      if (!this.offer(scale(foot, normal, dot(normal, points[a]) / areaSquared))) return
      this.weights[a] = shareA
      this.weights[b] = shareB
      this.weights[c] = shareC
      return
    }
    if (shareA <= 0) this.trySegment(b, c)
    if (shareB <= 0) this.trySegment(a, c)
    if (shareC <= 0) this.trySegment(a, b)
  }

  /** Tries each face that has the origin outside it. */
  private enclosesOrigin(): boolean {
    const { points } = this
    let isInside = true
    for (let opposite = 0; opposite < 4; opposite++) {
      const a = (opposite + 1) & 3
      const b = (opposite + 2) & 3
      const c = (opposite + 3) & 3
      cross(normal, subtract(first, points[b], points[a]), subtract(second, points[c], points[a]))
      const inward = dot(normal, subtract(scratch, points[opposite], points[a]))
      const isFlat = inward * inward <= COLLINEAR * dot(normal, normal) * dot(scratch, scratch)
      if (!isFlat && inward * dot(normal, points[a]) <= 0) continue
      isInside = false
      this.tryTriangle(a, b, c)
    }
    if (isInside) setVector(this.nearest, 0, 0, 0)
    return isInside
  }
}
