// The surface of a convex shape as triangles, for cutting.

import { cos, sin } from '../../base/math/portable.js'
import type { Vec3 } from '../../base/math/types.js'
import { addScaled, cross, dot, normalize, readVector, vec3, writeVector } from '../../base/math/vector.js'
import { perpendiculars } from '../distance/directions.js'
import type { Placed } from '../placed.js'

/** A triangle is three corners, anticlockwise from outside, and then a number that marks the plane which made it. */
export const FACET = 10
export const MARK = 9

/** A round shape has this many sides, and each of its domes this many rings. */
const SIDES = 16
const RINGS = 4
/** The polygon that has the area of a unit circle. */
const WIDENING = Math.sqrt((2 * Math.PI) / SIDES / sin((2 * Math.PI) / SIDES))
const COSINES = Float64Array.from({ length: SIDES }, (_, side) => WIDENING * cos((2 * Math.PI * side) / SIDES))
const SINES = Float64Array.from({ length: SIDES }, (_, side) => WIDENING * sin((2 * Math.PI * side) / SIDES))
/** The radius and the height of each ring from the pole on. Those in between are swollen so that a dome has its true volume. */
const SWELLING = 1.016668
const RADII = Float64Array.from(
  { length: RINGS + 1 },
  (_, ring) => (ring < RINGS ? SWELLING : 1) * sin((Math.PI * ring) / (2 * RINGS)),
)
const HEIGHTS = RADII.toReversed()

/** The corners of each face of a box. Bits 0 to 2 of a corner say on which side of X, Y and Z it lies. */
const BOX_FACES = [
  [1, 3, 7, 5],
  [0, 4, 6, 2],
  [2, 6, 7, 3],
  [0, 1, 5, 4],
  [4, 5, 7, 6],
  [0, 2, 3, 1],
]

const corners = new Float64Array(3 * 256)
const corner = vec3()
const axis = vec3()
const right = vec3()
const ahead = vec3()

/** A list of triangles that grows. */
export class Facets {
  numbers = new Float64Array(64 * FACET)
  /** How many of `numbers` are in use. */
  end = 0

  reserve(triangles: number): void {
    const size = this.end + triangles * FACET
    if (size <= this.numbers.length) return
    const larger = new Float64Array(2 * size)
    larger.set(this.numbers)
    this.numbers = larger
  }

  /** `a`, `b` and `c` are offsets in `points`. There must be room. */
  add(points: Float64Array, a: number, b: number, c: number, mark: number): void {
    const { numbers, end } = this
    for (let k = 0; k < 3; k++) {
      numbers[end + k] = points[a + k]
      numbers[end + 3 + k] = points[b + k]
      numbers[end + 6 + k] = points[c + k]
    }
    numbers[end + MARK] = mark
    this.end += FACET
  }

  /**
   * Becomes a shape, measured from its centre. A round one is made symmetric about the direction `facing`, so that a cut across
   * that does not turn it toward one of its facets.
   */
  set(shape: Placed, facing: Vec3): void {
    const { geometry, halfSize } = shape
    this.end = 0
    if (geometry.type === 'hull') {
      for (let at = 0; at < geometry.points.length; at += 3) {
        writeVector(corners, at, shape.turn(corner, readVector(corner, geometry.points, at)))
      }
      this.addFaces(geometry.faces)
    } else if (geometry.type === 'box') {
      for (let index = 0; index < 8; index++) {
        for (let k = 0; k < 3; k++) corner[k] = (index >> k) & 1 ? halfSize[k] : -halfSize[k]
        writeVector(corners, 3 * index, shape.turn(corner, corner))
      }
      this.addFaces(BOX_FACES)
    } else this.addRound(shape, facing)
  }

  private addFaces(faces: readonly (readonly number[])[]): void {
    for (let i = 0; i < faces.length; i++) {
      const face = faces[i]
      this.reserve(face.length)
      for (let k = 2; k < face.length; k++) this.add(corners, 3 * face[0], 3 * face[k - 1], 3 * face[k], 0)
    }
  }

  private addRound({ core, axes, halfSize, rounding }: Placed, facing: Vec3): void {
    readVector(axis, core === 'point' ? facing : axes[1])
    if (normalize(addScaled(right, facing, axis, -dot(facing, axis))) < 1e-6) perpendiculars(right, ahead, axis)
    cross(ahead, axis, right)
    // A cylinder's domes are flat, and need one ring each.
    const rings = core === 'cylinder' ? 1 : RINGS
    const last = 2 * rings + 1
    for (let ring = 0, at = 0; ring <= last; ring++) {
      const fromPole = Math.min(ring, last - ring)
      const radius = core === 'cylinder' ? fromPole * halfSize[0] : RADII[fromPole] * rounding
      const height = (ring <= rings ? -1 : 1) * (halfSize[1] + HEIGHTS[fromPole] * rounding)
      for (let side = 0; side < SIDES; side++, at += 3) {
        for (let k = 0; k < 3; k++) {
          corners[at + k] = axis[k] * height + (right[k] * COSINES[side] + ahead[k] * SINES[side]) * radius
        }
      }
    }
    this.reserve(2 * last * SIDES)
    for (let ring = 0; ring < last; ring++) {
      for (let side = 0; side < SIDES; side++) {
        const a = 3 * (ring * SIDES + side)
        const b = 3 * (ring * SIDES + ((side + 1) % SIDES))
        if (ring > 0) this.add(corners, a, b, b + 3 * SIDES, 0)
        if (ring < last - 1) this.add(corners, a, b + 3 * SIDES, a + 3 * SIDES, 0)
      }
    }
  }
}
