import { IntList } from '../../base/collections/int-list.js'
import { ANY_DOUBLE } from '../../base/math/double.js'
import type { Pose } from '../../base/math/pose.js'
import { multiplyQuats, quat } from '../../base/math/quaternion.js'
import type { Vec3 } from '../../base/math/types.js'
import { addScaled, dot, normalize, scale, subtract, vec3 } from '../../base/math/vector.js'
import { closestPoints } from '../distance/closest.js'
import { Placed } from '../placed.js'
import { type CylinderGeometry, type HeightfieldGeometry, isSurface, type SurfaceGeometry } from '../shapes/geometry.js'
import { createCylinder } from '../shapes/primitives.js'
import { readTriangle } from '../shapes/triangles.js'
import { collectLocal } from '../surface-query.js'
import { createTouch } from '../touch.js'
import { castConvex } from './cast.js'

/** A wheel that slides along its own Y. Its axle is X. Lengths are in metres. */
export interface WheelPath {
  radius: number
  halfWidth: number
  /** The lifts between which it slides. */
  lowest: number
  highest: number
}

/** The cosine with the wheel's Y below which a face is a wall. */
export const STEEPEST_GROUND = 0.2
/** Metres. An edge that is shorter than this along Z is seen end on. */
const END_ON = 1e-9

/** Metres. Covers the rounding of a change of frame. */
const SKIN = 1e-7

const STILL = vec3()
/** Turns a cylinder's axis from Y to X. */
const TO_AXLE = quat(0, 0, Math.SQRT1_2, Math.SQRT1_2)
const own = new Placed()
const rotation = quat()
const touch = createTouch()
const triangles = new IntList()
const center = vec3()
const halfSize = vec3()
const side = vec3()
/** The wheel's three axes and its hub, in the space of what it is cast at. */
const view = new Float64Array(12)
const UP = 3
const AHEAD = 6
const HUB = 9
/** The corners of a face of that: in its space, and then in the wheel's. */
const corners = new Float64Array(12)

/**
 * Lowers a wheel, which is a cylinder, onto shapes. Since it moves across its axle, a flat face is met where a circle
 * meets the part of that face which lies between the wheel's two sides. That has a closed form, which is exact at seams
 * and many times faster than the general cast.
 */
export class WheelCast {
  // The latest hit, in the wheel's space.
  /** The hub's height when the wheel touches. It is above `highest` if the wheel cannot rise far enough. */
  lift = ANY_DOUBLE
  /** The most lift that rolling on over this edge, face or convex shape would take. */
  crest = ANY_DOUBLE
  /** The height of the top of what it meets: of a face where it touches, and of a convex shape as a whole. */
  top = ANY_DOUBLE
  readonly normal = vec3()
  /** Hits with no more lift than this are passed over. */
  floor = ANY_DOUBLE

  /** The wheel's pose at a lift of 0. */
  readonly frame = new Placed()
  private readonly cylinder: { -readonly [Key in keyof CylinderGeometry]: CylinderGeometry[Key] } = createCylinder(1, 1)
  private radius = ANY_DOUBLE
  private halfWidth = ANY_DOUBLE
  private lowest = ANY_DOUBLE
  private highest = ANY_DOUBLE

  /** `onHit` hears of each face or convex shape that the wheel meets. It may raise `floor`. */
  constructor(private readonly onHit: () => void) {}

  begin(path: WheelPath, hub: Pose): void {
    this.radius = path.radius
    this.halfWidth = path.halfWidth
    this.lowest = path.lowest
    this.highest = path.highest
    this.floor = path.lowest
    this.frame.setPose(this.cylinder, hub)
  }

  against(target: Placed): void {
    const { geometry } = target
    if (geometry.type !== 'box' && !isSurface(geometry)) {
      this.castOnConvex(target)
      return
    }
    const { position, axes } = this.frame
    const x = position[0] - target.position[0]
    const y = position[1] - target.position[1]
    const z = position[2] - target.position[2]
    const left = axes[0]
    const up = axes[1]
    const ahead = axes[2]
    for (let axis = 0; axis < 3; axis++) {
      const along = target.axes[axis]
      const alongX = along[0]
      const alongY = along[1]
      const alongZ = along[2]
      view[axis] = alongX * left[0] + alongY * left[1] + alongZ * left[2]
      view[UP + axis] = alongX * up[0] + alongY * up[1] + alongZ * up[2]
      view[AHEAD + axis] = alongX * ahead[0] + alongY * ahead[1] + alongZ * ahead[2]
      view[HUB + axis] = alongX * x + alongY * y + alongZ * z
    }
    if (geometry.type === 'box') this.castOnBox(geometry.halfExtents)
    else this.castOnSurface(target, geometry)
  }

  private castOnBox(half: Vec3): void {
    for (let axis = 0; axis < 3; axis++) {
      if (Math.abs(view[UP + axis]) < STEEPEST_GROUND) continue
      const sign = view[UP + axis] < 0 ? -1 : 1
      const second = (axis + 1) % 3
      const third = (axis + 2) % 3
      for (let corner = 0; corner < 4; corner++) {
        corners[3 * corner + axis] = sign * half[axis]
        corners[3 * corner + second] = corner === 0 || corner === 3 ? half[second] : -half[second]
        corners[3 * corner + third] = (corner < 2 ? sign : -sign) * half[third]
      }
      this.castOnFace(12, false)
    }
  }

  private castOnSurface(surface: Placed, geometry: SurfaceGeometry): void {
    const { radius, halfWidth, lowest, highest } = this
    for (let axis = 0; axis < 3; axis++) {
      const up = view[UP + axis]
      const forward = view[AHEAD + axis]
      center[axis] = view[HUB + axis] + (up * (lowest + highest)) / 2
      halfSize[axis] =
        Math.abs(view[axis]) * halfWidth +
        Math.sqrt(up * up + forward * forward) * radius +
        (Math.abs(up) * (highest - lowest)) / 2
    }
    if (geometry.type === 'heightfield') {
      this.castOnCells(geometry)
      return
    }
    triangles.clear()
    collectLocal(surface, center, STILL, halfSize, triangles)
    for (let i = 0; i < triangles.count; i++) {
      readTriangle(geometry, triangles.items[i], corners)
      this.castOnFace(9, geometry.isTwoSided)
    }
  }

  /** A wheel covers so few cells that walking them here is faster than asking the kernel for their triangles. */
  private castOnCells({ data, scale, isTwoSided }: HeightfieldGeometry): void {
    const { radius, halfWidth } = this
    const { columns, rows, heights } = data
    const width = scale[0]
    const height = scale[1]
    const depth = scale[2]
    const middleColumn = (columns - 1) / 2
    const middleRow = (rows - 1) / 2
    const firstColumn = Math.max(Math.floor((center[0] - halfSize[0] - SKIN) / width + middleColumn), 0)
    const lastColumn = Math.min(Math.floor((center[0] + halfSize[0] + SKIN) / width + middleColumn), columns - 2)
    const firstRow = Math.max(Math.floor((center[2] - halfSize[2] - SKIN) / depth + middleRow), 0)
    const lastRow = Math.min(Math.floor((center[2] + halfSize[2] + SKIN) / depth + middleRow), rows - 2)
    if (!(firstColumn <= lastColumn && firstRow <= lastRow)) return
    const bottom = center[1] - halfSize[1] - SKIN - view[HUB + 1]
    const top = center[1] + halfSize[1] + SKIN - view[HUB + 1]
    for (let row = firstRow | 0, endRow = lastRow | 0; row <= endRow; row++) {
      // Each row of cells is a strip of triangles, and each of its samples makes one with the two before it.
      let lastSides = 0
      let earlierSides = 0
      for (let at = 2 * (firstColumn | 0), first = at, end = 2 * (lastColumn | 0) + 4; at < end; at++) {
        const column = at >> 1
        const isFar = at & 1
        const x = (column - middleColumn) * width - view[HUB]
        const y = heights[(row + isFar) * columns + column] * height - view[HUB + 1]
        const z = (row + isFar - middleRow) * depth - view[HUB + 2]
        const left = view[0] * x + view[1] * y + view[2] * z
        const ahead = view[AHEAD] * x + view[AHEAD + 1] * y + view[AHEAD + 2] * z
        // It takes the place of the oldest corner, which turns the triangle over each time.
        const corner = 3 * ((at - first) % 3)
        corners[corner] = left
        corners[corner + 1] = view[UP] * x + view[UP + 1] * y + view[UP + 2] * z
        corners[corner + 2] = ahead
        // A bit for each side of the wheel's path that the sample lies beyond.
        const sides =
          +(left > halfWidth) |
          (+(left < -halfWidth) << 1) |
          (+(ahead > radius) << 2) |
          (+(ahead < -radius) << 3) |
          (+(y > top) << 4) |
          (+(y < bottom) << 5)
        if (at > first + 1 && (sides & lastSides & earlierSides) === 0) this.meetFace(9, isTwoSided ? 0 : 1 - 2 * isFar)
        earlierSides = lastSides
        lastSides = sides
      }
    }
  }

  /** The first `end` numbers of `corners` are a convex polygon in the target's space, anticlockwise from its front. */
  private castOnFace(end: number, isTwoSided: boolean): void {
    const { radius, halfWidth } = this
    // A bit for each side of the wheel that all corners lie beyond.
    let beyond = 0b1111
    for (let at = 0; at < end; at += 3) {
      const x = corners[at] - view[HUB]
      const y = corners[at + 1] - view[HUB + 1]
      const z = corners[at + 2] - view[HUB + 2]
      const left = view[0] * x + view[1] * y + view[2] * z
      const ahead = view[AHEAD] * x + view[AHEAD + 1] * y + view[AHEAD + 2] * z
      corners[at] = left
      corners[at + 1] = view[UP] * x + view[UP + 1] * y + view[UP + 2] * z
      corners[at + 2] = ahead
      beyond &= +(left > halfWidth) | (+(left < -halfWidth) << 1) | (+(ahead > radius) << 2) | (+(ahead < -radius) << 3)
    }
    if (beyond === 0) this.meetFace(end, isTwoSided ? 0 : 1)
  }

  /** As `castOnFace`, in the wheel's space. `front` is 1 where the corners go anticlockwise, −1 where not, and 0 for both. */
  private meetFace(end: number, front: number): void {
    const { radius, halfWidth, normal } = this
    const firstX = corners[3] - corners[0]
    const firstY = corners[4] - corners[1]
    const firstZ = corners[5] - corners[2]
    const secondX = corners[6] - corners[0]
    const secondY = corners[7] - corners[1]
    const secondZ = corners[8] - corners[2]
    let faceX = firstY * secondZ - firstZ * secondY
    let faceY = firstZ * secondX - firstX * secondZ
    let faceZ = firstX * secondY - firstY * secondX
    const winding = front !== 0 ? front : faceY < 0 ? -1 : 1
    faceX *= winding
    faceY *= winding
    faceZ *= winding
    // Most faces are passed over, so the normal is brought to unit length only for a hit.
    const acrossSquared = faceY * faceY + faceZ * faceZ
    const sizeSquared = acrossSquared + faceX * faceX
    if (!(faceY > 0 && faceY * faceY >= STEEPEST_GROUND ** 2 * sizeSquared)) return

    // The point of the wheel that first meets the face's plane.
    const across = Math.sqrt(acrossSquared)
    const x = faceX < 0 ? halfWidth : -halfWidth
    const z = (-radius * faceZ) / across
    const onPlane = corners[1] + (faceX * (corners[0] - x) + faceZ * corners[2] + radius * across) / faceY
    if (onPlane <= this.floor) return
    // If that point misses the face, the wheel meets one of the edges which it lies outside.
    let isInside = true
    this.lift = Number.NEGATIVE_INFINITY
    for (let from = end - 3, to = 0; to < end; from = to, to += 3) {
      const alongX = corners[to] - corners[from]
      const alongZ = corners[to + 2] - corners[from + 2]
      if (winding * (alongZ * (x - corners[from]) - alongX * (z - corners[from + 2])) >= 0) continue
      isInside = false
      this.tryEdge(from, to)
    }
    if (isInside) this.lift = onPlane
    else if (this.lift <= this.floor) return
    let top = corners[1]
    for (let at = 4; at < end; at += 3) top = Math.max(top, corners[at])
    // An edge leans sideways as its face does, so that a seam pushes no other way than the faces beside it.
    const factor = 1 / Math.sqrt(sizeSquared)
    normal[0] = faceX * factor
    normal[1] = (isInside ? faceY : normal[1] * across) * factor
    normal[2] = (isInside ? faceZ : normal[2] * across) * factor
    this.crest = isInside ? top + radius : Math.min(top + radius, onPlane)
    this.top = this.lift - (radius * normal[1]) / (across * factor)
    this.onHit()
  }

  /** Raises `lift` to where the wheel meets an edge, and then sets the Y and Z of `normal` to a unit vector. */
  private tryEdge(from: number, to: number): void {
    const { radius, halfWidth, normal } = this
    const alongX = corners[to] - corners[from]
    const alongY = corners[to + 1] - corners[from + 1]
    const alongZ = corners[to + 2] - corners[from + 2]
    // The shares of the edge between which it is under the wheel.
    let first = 0
    let last = 1
    for (let axis = 0; axis < 3; axis += 2) {
      const half = axis === 0 ? halfWidth : radius
      const along = axis === 0 ? alongX : alongZ
      const start = corners[from + axis]
      if (along !== 0) {
        first = Math.max(first, (along < 0 ? half - start : -half - start) / along)
        last = Math.min(last, (along < 0 ? -half - start : half - start) / along)
      } else if (Math.abs(start) > half) return
    }
    if (first > last) return
    let share = alongY > 0 ? last : first
    if (Math.abs(alongZ) > END_ON) {
      const tangent = (radius * alongY * Math.sign(alongZ)) / Math.sqrt(alongY ** 2 + alongZ ** 2)
      share = Math.min(Math.max((tangent - corners[from + 2]) / alongZ, first), last)
    }
    const z = corners[from + 2] + alongZ * share
    const below = Math.sqrt(Math.max(radius * radius - z * z, 0))
    const lift = corners[from + 1] + alongY * share + below
    if (lift <= this.lift) return
    this.lift = lift
    normal[1] = below / radius
    normal[2] = -z / radius
  }

  private castOnConvex(target: Placed): void {
    const { frame, normal, highest, cylinder, radius, halfWidth } = this
    cylinder.radius = radius
    cylinder.halfHeight = halfWidth
    cylinder.innerRadius = Math.min(radius, halfWidth)
    cylinder.outerRadius = Math.sqrt(radius ** 2 + halfWidth ** 2)
    for (let axis = 0; axis < 3; axis++) {
      cylinder.bounds[axis + 3] = axis === 1 ? halfWidth : radius
      cylinder.bounds[axis] = -cylinder.bounds[axis + 3]
    }
    const up = frame.axes[1]
    own.set(cylinder, addScaled(center, frame.position, up, highest), multiplyQuats(rotation, frame.rotation, TO_AXLE))
    if (this.floor >= highest || !castConvex(own, scale(side, up, -1), highest - this.floor, target, touch)) return
    this.lift = highest - touch.distance
    if (touch.distance === 0 && closestPoints(own, target, 0, touch)) {
      this.lift -= touch.distance / Math.max(dot(touch.normal, up), STEEPEST_GROUND)
    }
    normalize(frame.turnBack(normal, touch.normal))
    this.top = dot(subtract(side, target.support(up, side), frame.position), up)
    this.crest = this.top + radius
    this.onHit()
  }
}
