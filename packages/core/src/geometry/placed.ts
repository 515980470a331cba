import { ANY_DOUBLE } from '../base/math/double.js'
import type { Pose } from '../base/math/pose.js'
import { quat, setQuat } from '../base/math/quaternion.js'
import type { Quat, QuatLike, Vec3, Vec3Like } from '../base/math/types.js'
import { add, cross, readVector, setVector, subtract, vec3 } from '../base/math/vector.js'
import { type Geometry, isSurface, type SphereGeometry } from './shapes/geometry.js'
import { createSphere } from './shapes/primitives.js'
import { readTriangle } from './shapes/triangles.js'

/** What is left of a shape without its rounding: a sphere is a point, and a capsule a segment. */
export type Core = 'point' | 'segment' | 'box' | 'cylinder' | 'hull' | 'triangle' | 'surface'

const scratch = vec3()
const side = vec3()
const extreme = vec3()

/** A geometry at a pose in the world. It is made once and set again for each use. */
export class Placed {
  /** After `setSphere` or `setTriangle` this is a bounding sphere, which the next such call overwrites. */
  geometry: Geometry
  /** May be written, to move the shape without turning it. */
  readonly position: Vec3 = vec3()
  /** Only to be read. */
  readonly rotation: Quat = quat()
  /** The front of the triangle, after `setTriangle`. */
  readonly triangleNormal: Vec3 = vec3()

  core: Core = 'point'
  /** How far the surface lies outside the core. */
  rounding = ANY_DOUBLE
  /** Of a box, a cylinder or a segment. */
  readonly halfSize: Vec3 = vec3()
  /** The shape's own X, Y and Z in the world. */
  readonly axes: readonly [Vec3, Vec3, Vec3] = [vec3(1, 0, 0), vec3(0, 1, 0), vec3(0, 0, 1)]
  /** The corners of a hull or a triangle, in its own space. */
  corners: Float64Array

  private readonly triangle = new Float64Array(9)
  private readonly sphere: { -readonly [Key in keyof SphereGeometry]: SphereGeometry[Key] } = createSphere(0.5)

  constructor() {
    this.geometry = this.sphere
    this.corners = this.triangle
  }

  get isSurface(): boolean {
    return this.core === 'surface'
  }

  /** `rotation` must have unit length. */
  set(geometry: Geometry, position: Vec3Like, rotation: QuatLike): this {
    for (let axis = 0; axis < 3; axis++) this.position[axis] = position[axis]
    for (let axis = 0; axis < 4; axis++) this.rotation[axis] = rotation[axis]
    return this.become(geometry)
  }

  /** A copy of `set` for hot loops. `set` is given so many types of array that V8 allocates for each number it reads. */
  setPose(geometry: Geometry, pose: Pose): this {
    for (let axis = 0; axis < 3; axis++) this.position[axis] = pose.position[axis]
    for (let axis = 0; axis < 4; axis++) this.rotation[axis] = pose.rotation[axis]
    return this.become(geometry)
  }

  private become(geometry: Geometry): this {
    this.geometry = geometry
    this.rounding = 0
    this.updateAxes()
    switch (geometry.type) {
      case 'sphere':
        this.core = 'point'
        this.rounding = geometry.radius
        setVector(this.halfSize, 0, 0, 0)
        break
      case 'capsule':
        this.core = 'segment'
        this.rounding = geometry.radius
        setVector(this.halfSize, 0, 0, 0)
        this.halfSize[1] = geometry.halfHeight
        break
      case 'box':
        this.core = 'box'
        for (let axis = 0; axis < 3; axis++) this.halfSize[axis] = geometry.halfExtents[axis]
        break
      case 'cylinder':
        this.core = 'cylinder'
        for (let axis = 0; axis < 3; axis++) this.halfSize[axis] = geometry.bounds[3 + axis]
        break
      case 'hull':
        this.core = 'hull'
        this.corners = geometry.points
        break
      default:
        this.core = 'surface'
    }
    return this
  }

  /** `radius` may be zero. */
  setSphere(radius: number, position: Vec3Like): this {
    this.sphere.radius = radius
    readVector(this.position, position)
    return this.becomeSphere()
  }

  /** One triangle of another `Placed` that is a mesh or a heightfield, as a convex shape. */
  setTriangle(surface: Placed, index: number): this {
    const { triangle, triangleNormal, position } = this
    if (!isSurface(surface.geometry)) throw new TypeError('Only a mesh or a heightfield has triangles')
    readTriangle(surface.geometry, index, triangle)
    for (let axis = 0; axis < 3; axis++) position[axis] = (triangle[axis] + triangle[axis + 3] + triangle[axis + 6]) / 3
    let reachSquared = 0
    for (let at = 0; at < 9; at += 3) {
      for (let axis = 0; axis < 3; axis++) scratch[axis] = triangle[at + axis] - position[axis]
      surface.turn(scratch, scratch)
      for (let axis = 0; axis < 3; axis++) triangle[at + axis] = scratch[axis]
      reachSquared = Math.max(reachSquared, scratch[0] * scratch[0] + scratch[1] * scratch[1] + scratch[2] * scratch[2])
    }
    for (let axis = 0; axis < 3; axis++) {
      side[axis] = triangle[3 + axis] - triangle[axis]
      scratch[axis] -= triangle[axis]
    }
    cross(triangleNormal, side, scratch)
    const size = Math.sqrt(triangleNormal[0] ** 2 + triangleNormal[1] ** 2 + triangleNormal[2] ** 2)
    if (size > 0) for (let axis = 0; axis < 3; axis++) triangleNormal[axis] *= 1 / size
    this.sphere.radius = Math.sqrt(reachSquared)
    surface.toWorld(position, position)
    this.becomeSphere()
    this.sphere.innerRadius = 0
    this.core = 'triangle'
    this.rounding = 0
    this.corners = triangle
    return this
  }

  /** A direction of the shape's own space, in the world. */
  turn(out: Vec3, local: Vec3): Vec3 {
    const { axes } = this
    const x = local[0]
    const y = local[1]
    const z = local[2]
    for (let axis = 0; axis < 3; axis++) out[axis] = axes[0][axis] * x + axes[1][axis] * y + axes[2][axis] * z
    return out
  }

  turnBack(out: Vec3, world: Vec3Like): Vec3 {
    const { axes } = this
    const x = world[0]
    const y = world[1]
    const z = world[2]
    for (let axis = 0; axis < 3; axis++) out[axis] = axes[axis][0] * x + axes[axis][1] * y + axes[axis][2] * z
    return out
  }

  toWorld(out: Vec3, local: Vec3): Vec3 {
    return add(out, this.turn(out, local), this.position)
  }

  toLocal(out: Vec3, world: Vec3Like): Vec3 {
    return this.turnBack(out, subtract(out, world, this.position))
  }

  /** The box around it in the world: min x, y, z, then max x, y, z. It is loose for a turned surface. */
  bounds(out: Float64Array): void {
    const { axes, position, halfSize, core } = this
    const own = this.geometry.bounds
    for (let axis = 0; axis < 3; axis++) {
      setVector(side, axes[0][axis], axes[1][axis], axes[2][axis])
      let low = 0
      let high = 0
      if (core === 'hull' || core === 'triangle') {
        const { corners } = this
        for (let at = 0; at < corners.length; at += 3) {
          const along = side[0] * corners[at] + side[1] * corners[at + 1] + side[2] * corners[at + 2]
          if (along < low) low = along
          if (along > high) high = along
        }
      } else if (core === 'surface') {
        for (let other = 0; other < 3; other++) {
          low += side[other] * own[side[other] < 0 ? other + 3 : other]
          high += side[other] * own[side[other] < 0 ? other : other + 3]
        }
      } else {
        const across =
          core === 'cylinder'
            ? halfSize[0] * Math.sqrt(side[0] * side[0] + side[2] * side[2])
            : halfSize[0] * Math.abs(side[0]) + halfSize[2] * Math.abs(side[2])
        high = across + halfSize[1] * Math.abs(side[1]) + this.rounding
        low = -high
      }
      out[axis] = position[axis] + low
      out[axis + 3] = position[axis] + high
    }
  }

  /** The point of a convex shape that is farthest along `direction`, in the world. */
  support(direction: Vec3Like, out: Vec3): Vec3 {
    for (let axis = 0; axis < 3; axis++) side[axis] = direction[axis]
    const size = Math.sqrt(side[0] * side[0] + side[1] * side[1] + side[2] * side[2])
    const share = size > 0 ? this.rounding / size : 0
    this.coreSupport(side, extreme)
    for (let axis = 0; axis < 3; axis++) out[axis] = extreme[axis] + this.position[axis] + side[axis] * share
    return out
  }

  /** The same for the core, and measured from `position`, so that no precision is lost far from the origin. */
  coreSupport(direction: Vec3, out: Vec3): Vec3 {
    const { halfSize, core } = this
    if (core === 'point') return setVector(out, 0, 0, 0)
    if (core === 'triangle') return readVector(out, this.corners, this.farthestCorner(direction))
    this.turnBack(out, direction)
    if (core === 'hull') return this.turn(out, readVector(out, this.corners, this.farthestCorner(out)))
    out[1] = out[1] < 0 ? -halfSize[1] : halfSize[1]
    if (core === 'cylinder') {
      const across = Math.sqrt(out[0] * out[0] + out[2] * out[2])
      out[0] = across > 0 ? (out[0] / across) * halfSize[0] : 0
      out[2] = across > 0 ? (out[2] / across) * halfSize[0] : 0
    } else {
      out[0] = out[0] < 0 ? -halfSize[0] : halfSize[0]
      out[2] = out[2] < 0 ? -halfSize[2] : halfSize[2]
    }
    return this.turn(out, out)
  }

  /** The offset in `corners` of the corner that is farthest along a direction in the shape's own space. */
  farthestCorner(local: Vec3): number {
    const { corners } = this
    let best = 0
    let most = -Infinity
    for (let at = 0; at < corners.length; at += 3) {
      const along = local[0] * corners[at] + local[1] * corners[at + 1] + local[2] * corners[at + 2]
      if (along > most) {
        most = along
        best = at
      }
    }
    return best
  }

  /** Makes `sphere` its geometry. Set that sphere's radius first. */
  private becomeSphere(): this {
    const { sphere } = this
    sphere.innerRadius = sphere.radius
    sphere.outerRadius = sphere.radius
    for (let axis = 0; axis < 3; axis++) {
      sphere.bounds[axis] = -sphere.radius
      sphere.bounds[axis + 3] = sphere.radius
    }
    setQuat(this.rotation, 0, 0, 0, 1)
    return this.become(sphere)
  }

  private updateAxes(): void {
    const x = this.rotation[0]
    const y = this.rotation[1]
    const z = this.rotation[2]
    const w = this.rotation[3]
    // A rotation from an engine has unit length only to single precision, which would skew a long shape.
    const twice = 2 / (x * x + y * y + z * z + w * w)
    const alongX = this.axes[0]
    const alongY = this.axes[1]
    const alongZ = this.axes[2]
    alongX[0] = 1 - twice * (y * y + z * z)
    alongX[1] = twice * (x * y + z * w)
    alongX[2] = twice * (x * z - y * w)
    alongY[0] = twice * (x * y - z * w)
    alongY[1] = 1 - twice * (x * x + z * z)
    alongY[2] = twice * (y * z + x * w)
    alongZ[0] = twice * (x * z + y * w)
    alongZ[1] = twice * (y * z - x * w)
    alongZ[2] = 1 - twice * (x * x + y * y)
  }
}
