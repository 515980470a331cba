import {
  addScaled,
  CONTACT_RANGE,
  cross,
  dot,
  normalize,
  scale,
  setVector,
  subtract,
  type Vec3,
  vec3,
} from '@bitphys/core/backend'
import { MANIFOLD_CAPACITY } from '../layout.js'
import type { Witness } from './detector.js'
import { Face } from './faces.js'

/** The cosine beyond which a face is too steep to the normal to measure a gap against. */
const STEEPEST_FACE = 0.1
/** The cosine within which two lines lie along each other. */
const PARALLEL = 0.999
/** Metres. Points this close are one. */
const SAME_POINT = 1e-4
/** Metres. Faces that come this close to the gap of their witness have found the same place. */
const SAME_GAP = 0.0005
/** Metres. When points are chosen, one whose gap is this much wider than the least counts for half. */
const HALVING_GAP = 0.002
/** Breaks a tie for the last point in favour of the one opposite the third, which keeps the centroid in the middle. */
const OPPOSITE_WEIGHT = 0.01

interface PatchPoint {
  readonly onA: Vec3
  gap: number
  score: number
}

const edge = vec3()
const inward = vec3()
const offset = vec3()
const place = vec3()
const scratchFaces = [new Face(), new Face()]

/** What is left of `face` on the `inward` side of the plane through `origin`. */
function cut(face: Face, origin: Vec3): Face {
  const kept = scratchFaces[face === scratchFaces[0] ? 1 : 0]
  kept.count = 0
  if (face.count === 0) return kept
  let from = face.corners[face.count - 1]
  let fromSide = dot(subtract(offset, from, origin), inward)
  for (let index = 0; index < face.count; index++) {
    const to = face.corners[index]
    const toSide = dot(subtract(offset, to, origin), inward)
    // A line has one edge, not one there and one back.
    if (fromSide < 0 !== toSide < 0 && (index > 0 || face.count > 2)) {
      addScaled(kept.next(), from, subtract(offset, to, from), fromSide / (fromSide - toSide))
    }
    if (toSide >= 0) scale(kept.next(), to, 1)
    from = to
    fromSide = toSide
  }
  return kept
}

/**
 * The points at which two shapes touch along one normal. Bullet finds one point a step and gathers
 * the rest over the next steps, by which time a shape that landed flat is spinning.
 */
export class Patch {
  /** From B toward A. */
  readonly normal = vec3()
  readonly points: PatchPoint[] = []
  count = 0
  /** Faces may reach past each other where the shapes do not, so points with a smaller gap than this are left out. */
  leastGap = 0.5
  private deepestGap = 0.5

  start(normal: Vec3): void {
    scale(this.normal, normal, 1)
    this.count = 0
    this.leastGap = -Infinity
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
    scale(point.onA, witness.onA, 1)
    point.gap = witness.gap
    this.count++
  }

  /** Leaves as many points as a manifold holds: a deep one, and those that span the largest area with it. */
  reduce(): void {
    const { points, count } = this
    if (count <= MANIFOLD_CAPACITY) return
    setVector(place, 0, 0, 0)
    this.deepestGap = Infinity
    for (let index = 0; index < count; index++) {
      addScaled(place, place, points[index].onA, 1 / count)
      this.deepestGap = Math.min(this.deepestGap, points[index].gap)
    }
    for (let chosen = 0; chosen < MANIFOLD_CAPACITY; chosen++) {
      if (chosen === 2) cross(inward, this.normal, subtract(edge, points[1].onA, points[0].onA))
      if (chosen === 3) scale(inward, inward, dot(subtract(offset, points[2].onA, points[0].onA), inward) > 0 ? -1 : 1)
      let best = chosen
      for (let index = chosen; index < count; index++) {
        this.rate(points[index], chosen)
        if (points[index].score > points[best].score) best = index
      }
      const point = points[best]
      points[best] = points[chosen]
      points[chosen] = point
    }
    this.count = MANIFOLD_CAPACITY
  }

  /** How well a point would do after `chosen` others. `place` is the centroid, and `inward` points across the first two. */
  private rate(point: PatchPoint, chosen: number): void {
    subtract(offset, point.onA, chosen === 0 ? place : this.points[chosen - 1].onA)
    const squared = dot(offset, offset)
    const height = point.gap - this.deepestGap
    if (chosen === 0) point.score = height < SAME_GAP ? squared : -1
    else if (chosen === 1) point.score = Math.sqrt(squared)
    else if (chosen === 2) point.score = Math.abs(dot(offset, inward))
    else point.score = dot(subtract(edge, point.onA, this.points[0].onA), inward) + OPPOSITE_WEIGHT * squared
    if (point.score > 0) point.score /= 1 + height / HALVING_GAP
  }

  /** The record after the last point, which `keepSpare` may make one of them. */
  private spare(): PatchPoint {
    if (this.count === this.points.length) this.points.push({ onA: vec3(), gap: 0.5, score: 0.5 })
    return this.points[this.count]
  }

  private keepSpare(): void {
    const { onA, gap } = this.points[this.count]
    if (gap > CONTACT_RANGE || gap < this.leastGap) return
    for (let index = 0; index < this.count; index++) {
      subtract(offset, this.points[index].onA, onA)
      if (dot(offset, offset) < SAME_POINT ** 2) return
    }
    this.count++
  }

  /** `sign` is 1 if `face` is A's and `polygon` B's, and -1 the other way round. */
  private addWithin(face: Face, polygon: Face, sign: number): void {
    const { corners, count } = polygon
    const slant = dot(polygon.normal, this.normal)
    if (slant * sign < STEEPEST_FACE) return
    let kept = face
    for (let index = 0; index < count && kept.count > 0; index++) {
      subtract(edge, corners[index + 1 < count ? index + 1 : 0], corners[index])
      scale(inward, cross(inward, this.normal, edge), sign)
      kept = cut(kept, corners[index])
    }
    for (let index = 0; index < kept.count; index++) {
      const point = this.spare()
      const height = dot(subtract(offset, kept.corners[index], corners[0]), polygon.normal) / slant
      addScaled(point.onA, kept.corners[index], this.normal, sign > 0 ? 0 : -height)
      point.gap = sign * height
      this.keepSpare()
    }
  }

  private addAlong(lineA: Face, lineB: Face): void {
    const start = lineB.corners[0]
    normalize(subtract(edge, lineA.corners[1], lineA.corners[0]))
    normalize(subtract(inward, lineB.corners[1], start))
    if (Math.abs(dot(edge, inward)) < PARALLEL) return
    let kept = cut(lineA, start)
    scale(inward, inward, -1)
    kept = cut(kept, lineB.corners[1])
    for (let index = 0; index < kept.count; index++) {
      const point = this.spare()
      subtract(offset, scale(point.onA, kept.corners[index], 1), start)
      point.gap = dot(addScaled(offset, offset, inward, -dot(offset, inward)), this.normal)
      this.keepSpare()
    }
  }
}
