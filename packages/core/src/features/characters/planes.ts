import { math, type Vec3 } from '../../api/index.js'

const { addScaled, cross, dot, readVector, setVector, vec3 } = math

/** A vector that is this little on the wrong side of a plane counts as on it. */
const ROUNDING = 1e-9
/** The squared sine below which two planes are parallel. */
const PARALLEL = 1e-12

const wanted = vec3()
const onPlane = vec3()
const line = vec3()

/** Limits on a vector, each of the form `normal · vector ≥ least`. */
export class Planes {
  count = 0
  readonly least: number[] = []
  private readonly normals: Vec3[] = []

  clear(): void {
    this.count = 0
  }

  /** `normal` has unit length. */
  add(normal: Vec3, least = 0): void {
    if (this.count === this.normals.length) this.normals.push(vec3())
    readVector(this.normals[this.count], normal)
    this.least[this.count++] = least
  }

  /** Adds the limits that keep a vector at zero along each axis for which `freedom` is 0. */
  addLocks(freedom: Vec3): void {
    for (let axis = 0; axis < 3; axis++) {
      for (let sign = -1; sign <= 1 && freedom[axis] === 0; sign += 2) {
        setVector(line, 0, 0, 0)[axis] = sign
        this.add(line)
      }
    }
  }

  /**
   * Moves `vector` to the nearest one within all limits, or returns false and makes it zero if there is none. The answer
   * is exact, which is why a character comes to rest in a corner: if the vector breaks a limit, the answer lies in
   * that limit's plane, so the search goes on there, and then within a line.
   */
  confine(vector: Vec3): boolean {
    readVector(wanted, vector)
    for (let i = 0; i < this.count; i++) {
      if (this.shortfall(i, vector) <= ROUNDING || this.confineToPlane(i, vector)) continue
      setVector(vector, 0, 0, 0)
      return false
    }
    return true
  }

  private shortfall(index: number, vector: Vec3): number {
    return this.least[index] - dot(this.normals[index], vector)
  }

  private confineToPlane(plane: number, vector: Vec3): boolean {
    const normal = this.normals[plane]
    readVector(vector, addScaled(onPlane, wanted, normal, this.shortfall(plane, wanted)))
    for (let other = 0; other < plane; other++) {
      if (this.shortfall(other, vector) <= ROUNDING) continue
      const sineSquared = dot(cross(line, normal, this.normals[other]), line)
      if (sineSquared < PARALLEL) return false
      addScaled(vector, onPlane, cross(vector, line, normal), this.shortfall(other, onPlane) / sineSquared)
      if (!this.confineToLine(other, vector)) return false
    }
    return true
  }

  /** Slides `vector` along `line` until it is within the first `count` limits. */
  private confineToLine(count: number, vector: Vec3): boolean {
    let way = 0
    for (let i = 0; i < count; i++) {
      const shortfall = this.shortfall(i, vector)
      if (shortfall <= ROUNDING) continue
      const slope = dot(this.normals[i], line)
      if (slope * slope < PARALLEL || slope * way < 0) return false
      addScaled(vector, vector, line, shortfall / slope)
      way = slope
    }
    for (let i = 0; i < count && way !== 0; i++) if (this.shortfall(i, vector) > ROUNDING) return false
    return true
  }
}
