import { ANY_DOUBLE, CONTACT_RANGE, type Vec3, vec3 } from '@bitphys/core/backend'
import type { Witness } from './detector.js'
import { copy, signed } from './planes.js'
import { Face } from './support.js'

/** Metres. How much deeper than Bullet's rounded shapes the true corners may reach. */
export const GAP_TOLERANCE = 0.01
/** Metres. Points whose gaps are this close are equally deep. */
export const SAME_GAP = 0.0005

/** The cosine beyond which a face is too steep to the normal to measure a gap against. */
const STEEPEST_FACE = 0.1
/** The cosine within which two lines lie along each other. */
const PARALLEL = 0.999
/** Metres. Points this close are one. */
const SAME_POINT = 1e-4

export class PatchPoint {
  readonly onA = vec3()
  gap = ANY_DOUBLE
}

/** The side that `clipFace` keeps. */
export const inward = vec3()
const scratchFaces = [new Face(), new Face()]

/** What is left of `face` on the `inward` side of the plane through `origin`. */
export function clipFace(face: Face, origin: Vec3): Face {
  const kept = scratchFaces[face === scratchFaces[0] ? 1 : 0]
  kept.count = 0
  if (face.count === 0) return kept
  const level = origin[0] * inward[0] + origin[1] * inward[1] + origin[2] * inward[2]
  let from = face.corners[face.count - 1]
  let fromSide = from[0] * inward[0] + from[1] * inward[1] + from[2] * inward[2] - level
  for (let index = 0; index < face.count; index++) {
    const to = face.corners[index]
    const toSide = to[0] * inward[0] + to[1] * inward[1] + to[2] * inward[2] - level
    // A line has one edge, not one there and one back.
    if (fromSide < 0 !== toSide < 0 && (index > 0 || face.count > 2)) {
      const crossing = kept.next()
      const share = fromSide / (fromSide - toSide)
      for (let axis = 0; axis < 3; axis++) crossing[axis] = from[axis] + (to[axis] - from[axis]) * share
    }
    if (toSide >= 0) copy(kept.next(), to)
    from = to
    fromSide = toSide
  }
  return kept
}

/**
 * The points at which two shapes touch along one normal. Bullet finds one point a step and gathers the rest over the
 * next steps, by which time a shape that landed flat is spinning.
 */
export class Patch {
  /** From B toward A. */
  readonly normal = vec3()
  readonly points: PatchPoint[] = []
  count = 0
  /** Points with a smaller gap than this are left out, since faces may reach past each other where the shapes do not. */
  leastGap = ANY_DOUBLE
  /** False if it is known that the shapes meet, should they close the gap. */
  mayMiss = true

  start(normal: Vec3): void {
    copy(this.normal, normal)
    this.count = 0
    this.mayMiss = true
  }

  /** Adds the corners of the area in which the faces cover each other, seen along the normal. */
  addOverlap(faceA: Face, faceB: Face): void {
    if (faceA.count < 2 || faceB.count < 2) return
    if (faceB.count > 2) this.addWithin(faceA, faceB, 1)
    else if (faceA.count > 2) this.addWithin(faceB, faceA, -1)
    else this.addAlong(faceA, faceB)
  }

  /** Adds the witness, unless the faces have already given a point as deep. */
  addWitness(witness: Witness): void {
    for (let index = 0; index < this.count; index++) if (this.points[index].gap < witness.gap + SAME_GAP) return
    const point = this.spare()
    copy(point.onA, witness.onA)
    point.gap = witness.gap
    this.count++
  }

  /** The record after the last point, which `keepSpare` may make one of them. */
  private spare(): PatchPoint {
    if (this.count === this.points.length) this.points.push(new PatchPoint())
    return this.points[this.count]
  }

  private keepSpare(): void {
    const { onA, gap } = this.points[this.count]
    if (gap > CONTACT_RANGE || gap < this.leastGap) return
    for (let index = 0; index < this.count; index++) {
      const kept = this.points[index]
      const other = kept.onA
      if (Math.abs(other[0] - onA[0]) + Math.abs(other[1] - onA[1]) + Math.abs(other[2] - onA[2]) >= SAME_POINT)
        continue
      // Both walls of a thin mesh may lie under one point, and the nearer counts.
      kept.gap = Math.min(kept.gap, gap)
      return
    }
    this.count++
  }

  /** `sign` is 1 if `face` is A's and `polygon` B's, and -1 the other way round. */
  private addWithin(face: Face, polygon: Face, sign: number): void {
    const { normal } = this
    const { corners, count, normal: up } = polygon
    const slant = up[0] * normal[0] + up[1] * normal[1] + up[2] * normal[2]
    if (slant * sign < STEEPEST_FACE) return
    let kept = face
    for (let index = 0; index < count && kept.count > 0; index++) {
      const from = corners[index]
      const to = corners[index + 1 < count ? index + 1 : 0]
      inward[0] = sign * (normal[1] * (to[2] - from[2]) - normal[2] * (to[1] - from[1]))
      inward[1] = sign * (normal[2] * (to[0] - from[0]) - normal[0] * (to[2] - from[2]))
      inward[2] = sign * (normal[0] * (to[1] - from[1]) - normal[1] * (to[0] - from[0]))
      kept = clipFace(kept, from)
    }
    const level = corners[0][0] * up[0] + corners[0][1] * up[1] + corners[0][2] * up[2]
    for (let index = 0; index < kept.count; index++) {
      const point = this.spare()
      const corner = kept.corners[index]
      const height = (corner[0] * up[0] + corner[1] * up[1] + corner[2] * up[2] - level) / slant
      for (let axis = 0; axis < 3; axis++) point.onA[axis] = corner[axis] - (sign > 0 ? 0 : height * normal[axis])
      point.gap = sign * height
      this.keepSpare()
    }
  }

  private addAlong(lineA: Face, lineB: Face): void {
    const start = lineB.corners[0]
    const end = lineB.corners[1]
    let squaredA = 0
    let squaredB = 0
    let product = 0
    for (let axis = 0; axis < 3; axis++) {
      const alongA = lineA.corners[1][axis] - lineA.corners[0][axis]
      inward[axis] = end[axis] - start[axis]
      squaredA += alongA * alongA
      squaredB += inward[axis] * inward[axis]
      product += alongA * inward[axis]
    }
    if (product * product < PARALLEL * PARALLEL * squaredA * squaredB) return
    let kept = clipFace(lineA, start)
    signed(inward, inward, -1)
    kept = clipFace(kept, end)
    for (let index = 0; index < kept.count; index++) {
      const point = this.spare()
      const onA = copy(point.onA, kept.corners[index])
      let share = 0
      for (let axis = 0; axis < 3; axis++) share += ((onA[axis] - start[axis]) * inward[axis]) / squaredB
      point.gap = 0
      for (let axis = 0; axis < 3; axis++) {
        point.gap += (onA[axis] - start[axis] - share * inward[axis]) * this.normal[axis]
      }
      this.keepSpare()
    }
  }
}
