import type { Vec3 } from '../../base/math/types.js'
import { addScaled, normalize, readVector, scale, subtract, vec3 } from '../../base/math/vector.js'
import type { Placed } from '../placed.js'

/** A plane is its outward unit normal and its distance from the origin. Inside is where normal · point is no more. */
export const PLANE = 4
export const OFFSET = 3

const normal = vec3()
const relative = vec3()

/** A list of planes that grows. */
export class Planes {
  numbers = new Float64Array(16 * PLANE)
  /** How many of `numbers` are in use. */
  end = 0

  /** Returns where the new plane is. Its offset is left to the caller. */
  add(direction: Vec3): number {
    if (this.end === this.numbers.length) {
      const larger = new Float64Array(2 * this.end)
      larger.set(this.numbers)
      this.numbers = larger
    }
    for (let k = 0; k < 3; k++) this.numbers[this.end + k] = direction[k]
    this.end += PLANE
    return this.end - PLANE
  }

  /** Adds a plane of another list, or with a `sign` of −1 its other side. */
  copy(from: Planes, at: number, sign: 1 | -1): void {
    const own = this.add(scale(normal, readVector(normal, from.numbers, at), sign))
    this.numbers[own + OFFSET] = sign * from.numbers[at + OFFSET]
  }

  /**
   * Becomes the planes that bound a convex shape near `point`, measured from that point. Of a round surface that is the
   * tangent, lowered by how far the surface curves away on average, over an area of this mean squared radius.
   */
  setBounds(shape: Placed, point: Vec3, { spread }: { spread: number }): void {
    const { geometry, core, axes, halfSize } = shape
    this.end = 0
    subtract(relative, point, shape.position)
    if (geometry.type === 'hull') {
      for (let at = 0; at < geometry.planes.length; at += PLANE) {
        const own = this.addFrom(shape.turn(normal, readVector(normal, geometry.planes, at)))
        this.numbers[own + OFFSET] += geometry.planes[at + OFFSET]
      }
      return
    }
    for (let side = 0; side < 6; side++) {
      const axis = side >> 1
      if (core !== 'box' && (core !== 'cylinder' || axis !== 1)) continue
      const own = this.addFrom(scale(normal, axes[axis], side & 1 ? 1 : -1))
      this.numbers[own + OFFSET] += halfSize[axis]
    }
    if (core === 'box') return
    const along = relative[0] * axes[1][0] + relative[1] * axes[1][1] + relative[2] * axes[1][2]
    const onAxis = core === 'cylinder' ? along : Math.min(Math.max(along, -halfSize[1]), halfSize[1])
    addScaled(relative, relative, axes[1], -onAxis)
    if (normalize(readVector(normal, relative)) === 0) readVector(normal, axes[0])
    const radius = core === 'cylinder' ? halfSize[0] : shape.rounding
    const own = this.addFrom(normal)
    this.numbers[own + OFFSET] +=
      radius - Math.min(spread / (onAxis === along && core !== 'point' ? 4 : 2) / radius, radius)
  }

  /** Adds the plane through the point that `relative` is measured from. */
  private addFrom(direction: Vec3): number {
    const at = this.add(direction)
    this.numbers[at + OFFSET] = -(direction[0] * relative[0] + direction[1] * relative[1] + direction[2] * relative[2])
    return at
  }
}
