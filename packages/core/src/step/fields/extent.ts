import type { BodyPart } from '../../backend/engine.js'
import { ANY_DOUBLE } from '../../base/math/double.js'
import { rotateBack } from '../../base/math/quaternion.js'
import type { Quat, Vec3 } from '../../base/math/types.js'
import { vec3 } from '../../base/math/vector.js'
import { Placed } from '../../geometry/placed.js'

const placed = new Placed()
const bounds = new Float64Array(6)
const low = vec3()
const high = vec3()
const local = vec3()

/** How large a body is. */
export class Extent {
  /** Of the sphere about its centre of mass that holds it. */
  radius = ANY_DOUBLE
  /** Of the box along its own axes that holds it. */
  readonly size = vec3()

  measureRadius(parts: readonly BodyPart[]): void {
    this.radius = 0
    for (let i = 0; i < parts.length; i++) {
      const { position, geometry } = parts[i]
      const distance = Math.sqrt(position[0] ** 2 + position[1] ** 2 + position[2] ** 2)
      this.radius = Math.max(this.radius, distance + geometry.outerRadius)
    }
  }

  measureSize(parts: readonly BodyPart[]): void {
    for (let i = 0; i < parts.length; i++) {
      placed.setPose(parts[i].geometry, parts[i]).bounds(bounds)
      for (let axis = 0; axis < 3; axis++) {
        low[axis] = i === 0 ? bounds[axis] : Math.min(low[axis], bounds[axis])
        high[axis] = i === 0 ? bounds[axis + 3] : Math.max(high[axis], bounds[axis + 3])
        this.size[axis] = high[axis] - low[axis]
      }
    }
  }

  /** Writes how far the ellipsoid in that box reaches along a world direction. */
  writeReach(out: Float64Array, at: number, rotation: Quat, direction: Vec3): void {
    rotateBack(local, rotation, direction)
    for (let axis = 0; axis < 3; axis++) local[axis] *= this.size[axis] / 2
    out[at] = Math.sqrt(local[0] ** 2 + local[1] ** 2 + local[2] ** 2)
  }
}
