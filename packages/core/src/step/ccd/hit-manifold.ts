import { type BodyPart, CONTACT_RANGE } from '../../backend/engine.js'
import { IntList } from '../../base/collections/int-list.js'
import { ANY_DOUBLE } from '../../base/math/double.js'
import { composePoses, createPose } from '../../base/math/pose.js'
import type { Vec3 } from '../../base/math/types.js'
import {
  add,
  addScaled,
  cross,
  dot,
  normalize,
  readVector,
  scale,
  setVector,
  subtract,
  vec3,
} from '../../base/math/vector.js'
import { DYNAMIC } from '../../base/roles.js'
import { castRay } from '../../geometry/casts/ray.js'
import { closestPoints } from '../../geometry/distance/closest.js'
import { contactPatch, createPatch } from '../../geometry/patches/patch.js'
import { MAX_PATCH_POINTS } from '../../geometry/patches/patch-region.js'
import { Placed } from '../../geometry/placed.js'
import { createTouch, TOUCH_DEPTH, TOUCH_GAP } from '../../geometry/touch.js'
import type { BodyTable } from '../../state/bodies/body-table.js'
import type { ColliderTable } from '../../state/colliders/collider-table.js'
import { type Filter, SOLVED } from '../../state/colliders/filter.js'
import type { Space } from '../../state/space.js'
import type { PendingHit } from './hit-queue.js'
import type { Sweeper, SweptPart } from './sweeper.js'

export const MAX_HIT_POINTS = 32

/** Metres. The look at a seam aims this far off the face that was hit, and goes on this far beyond. */
const SEAM_ASIDE = 0.0005
const SEAM_BEYOND = 0.005
/** The cosine above which two normals are the same. */
const SAME_NORMAL = 1 - 1e-8
/** The cosine above which two normals can be those of one hit on a round part. */
const LIKE_NORMAL = 0.9
/** The cosine above which a face goes on with the triangle that it borders on: 45°. */
const MIN_CREASE_COSINE = 0.7
/** The sine of the angle to a normal below which a shaft stands on its end. */
const STANDING_SINE = 0.2
const MAX_NEWTON_STEPS = 4

const pose = createPose()
const target = new Placed()
const touch = createTouch()
const patch = createPatch()
const nearby = new IntList()
/** The point of the hit on the obstacle, as the sweep found it, and where the mover was then. */
const deepPoint = vec3()
const deepCentre = vec3()
const direction = vec3()
const face = vec3()
const ownFace = vec3()
const outward = vec3()
const point = vec3()
const other = vec3()

export interface HitManifoldParts {
  bodies: BodyTable
  colliders: ColliderTable
  filter: Filter
  space: Space
  sweeper: Sweeper
}

/**
 * When and where two parts first touched. A sweep finds a hit only once it is a skin deep, and by then a slanting one
 * has slid off centre, or against the hidden side of the next tile.
 */
export class HitManifold {
  /** Seconds into the slice. */
  time = ANY_DOUBLE
  /** A dynamic body, and the one that it has hit. */
  readonly bodies = Int32Array.of(0, 0)
  readonly poses = [createPose(), createPose()]
  /** Whether the first of them is that of the hit's collider B. */
  isSwapped = false
  /** From the second body toward the first. */
  readonly normal = vec3()
  readonly points = Array.from({ length: MAX_HIT_POINTS }, () => vec3())
  count = 0
  /** The middle of the area that touches. */
  readonly middle = vec3()
  private depth = ANY_DOUBLE
  private closing = ANY_DOUBLE

  constructor(private readonly parts: HitManifoldParts) {}

  find(hit: PendingHit): void {
    const { bodies, sweeper } = this.parts
    const swept = sweeper.place(hit.a, hit.partA, hit.b, hit.partB)
    this.isSwapped = !swept[0].path.isDynamic
    const mover = swept[this.isSwapped ? 1 : 0].moveTo(hit)
    const obstacle = swept[this.isSwapped ? 0 : 1].moveTo(hit)
    this.bodies[0] = mover.path.body
    this.bodies[1] = obstacle.path.body
    this.time = hit.time
    this.depth = Math.max(-hit.touch.distance, 0)
    scale(this.normal, hit.touch.normal, this.isSwapped ? -1 : 1)
    // A sweep leaves the point on a surface, or else on collider B.
    const isOnMover = this.isSwapped && !obstacle.whole.isSurface
    addScaled(deepPoint, hit.touch.point, hit.touch.normal, isOnMover ? hit.touch.distance : 0)
    readVector(deepCentre, mover.whole.position)
    this.measureClosing(mover, obstacle, deepPoint, this.normal)

    nearby.clear()
    if (bodies.motion[obstacle.path.body] !== DYNAMIC) {
      this.findNeighbours(mover.part.collider)
      if (mover.whole.rounding > 0) this.preferDeepest(mover, obstacle)
      else if (!this.preferOpenFace(mover, obstacle, hit.triangle)) this.limitToCrease(mover, obstacle, hit.triangle)
    }
    const setOff = Math.max(mover.path.lastLeg.start, obstacle.path.lastLeg.start)
    if (this.closing > 0) this.time = Math.max(hit.time - this.depth / this.closing, setOff)
    if (mover.whole.rounding > 0 && obstacle.whole.rounding > 0) this.refineRound(mover, obstacle, hit)
    this.findPoints(mover, obstacle)
    if (this.time === hit.time || this.closesAnywhere(mover, obstacle)) return
    // It turns so fast that it was not yet closing in then.
    this.time = hit.time
    this.findPoints(mover, obstacle)
  }

  /** Leaves in `nearby` the colliders that `collider` may meet, of static bodies or else of the kinematic one that it has hit. */
  private findNeighbours(collider: number): void {
    const { bodies, filter, space } = this.parts
    const { values, colliders } = bodies.get(this.bodies[1])
    if (values.motion === 'static') space.findNear(collider, space.statics, nearby)
    else for (let i = 0; i < colliders.length; i++) nearby.push(colliders[i])
    const { items, count } = nearby
    nearby.clear()
    for (let i = 0; i < count; i++) if (filter.meeting(collider, items[i]) === SOLVED) nearby.push(items[i])
  }

  /** Sets `target` to a part of a neighbour, where it is at this time. */
  private placeNeighbour(part: BodyPart, obstacle: SweptPart): void {
    const body = this.parts.colliders.body[part.collider]
    if (body !== obstacle.path.body) this.parts.space.place(target, part, body)
    else target.setPose(part.geometry, composePoses(pose, obstacle.path.poseWhen(pose, this), part))
  }

  /** Sets `closing`, the speed at which the two paths meet at a point. */
  private measureClosing(mover: SweptPart, obstacle: SweptPart, at: Vec3, normal: Vec3): void {
    const { bodies } = this.parts
    this.closing = 0
    for (let side = 0; side < 2; side++) {
      const { path } = side === 0 ? mover : obstacle
      subtract(other, at, path.poseWhen(pose, this).position)
      this.closing += dot(bodies.velocityAt(other, bodies.states, path.body, other), normal) * (side === 0 ? -1 : 1)
    }
  }

  private closesAnywhere(mover: SweptPart, obstacle: SweptPart): boolean {
    for (let i = 0; i < this.count; i++) {
      this.measureClosing(mover, obstacle, this.points[i], this.normal)
      if (this.closing > 0) return true
    }
    return false
  }

  /**
   * A corner that lands beside a seam may be found in the side of the next tile, or on an inner edge. The face that the
   * mover's centre sees there is in the open. That is the one it has hit, if it was no more than a skin below it before.
   * Returns whether it was.
   */
  private preferOpenFace(mover: SweptPart, obstacle: SweptPart, triangle: number): boolean {
    const { normal, depth, closing } = this
    if (closing <= 0 || !this.findSeenFace(obstacle) || dot(face, normal) > SAME_NORMAL) return false
    if (obstacle.whole.isSurface) obstacle.useTriangle(triangle)
    mover.whole.support(scale(direction, face, -1), point)
    const below = dot(subtract(other, obstacle.convex.support(face, other), point), face)
    this.measureClosing(mover, obstacle, point, face)
    if (this.closing <= 0 || below - (this.closing * depth) / closing > depth + TOUCH_DEPTH) {
      this.closing = closing
      return false
    }
    readVector(normal, face)
    addScaled(deepPoint, point, face, below)
    this.depth = below
    return true
  }

  /**
   * A part that has sunk into one triangle may be found in the edge of the next, as if that were a wall. Where the ground
   * goes on beyond the edge, the normal is the triangle's own in a hollow, and lies between the two faces' on a ridge.
   */
  private limitToCrease(mover: SweptPart, obstacle: SweptPart, triangle: number): void {
    if (!obstacle.whole.isSurface) return
    const { normal } = this
    obstacle.useTriangle(triangle)
    const { triangleNormal } = obstacle.convex
    scale(ownFace, triangleNormal, dot(subtract(other, deepCentre, deepPoint), triangleNormal) < 0 ? -1 : 1)
    const cosine = dot(normal, ownFace)
    if (Math.abs(cosine) > SAME_NORMAL) return
    const lean = normalize(addScaled(outward, normal, ownFace, -cosine))
    addScaled(point, addScaled(point, deepPoint, outward, SEAM_ASIDE), ownFace, SEAM_BEYOND)
    scale(direction, ownFace, -1)
    if (!this.findFace(obstacle, point, 2 * SEAM_BEYOND) || dot(face, ownFace) < MIN_CREASE_COSINE) return
    const ridgeLean = dot(face, outward)
    if (cosine > 0 && lean * dot(face, ownFace) <= cosine * ridgeLean) return
    readVector(normal, ridgeLean > 0 ? face : ownFace)
    this.measureClosing(mover, obstacle, deepPoint, normal)
  }

  /** A round part lies deepest in the tile that it is over, but a sweep may find the next one's edge a moment sooner. */
  private preferDeepest(mover: SweptPart, obstacle: SweptPart): void {
    const { colliders } = this.parts
    for (let i = 0; i < nearby.count; i++) {
      const parts = colliders.get(nearby.items[i]).bodyParts
      for (let k = 0; k < parts.length; k++) {
        this.placeNeighbour(parts[k], obstacle)
        if (!closestPoints(mover.whole, target, 0, touch) || -touch.distance <= this.depth) continue
        if (dot(touch.normal, this.normal) < LIKE_NORMAL) continue
        this.depth = -touch.distance
        readVector(this.normal, touch.normal)
        readVector(deepPoint, touch.point)
      }
    }
    this.measureClosing(mover, obstacle, deepPoint, this.normal)
  }

  /** Sets `face`. */
  private findSeenFace(obstacle: SweptPart): boolean {
    addScaled(direction, deepPoint, this.normal, SEAM_ASIDE)
    return this.findFace(obstacle, deepCentre, normalize(subtract(direction, direction, deepCentre)) + SEAM_BEYOND)
  }

  /** Sets `face` to the normal of the first of the neighbours that a ray along `direction` meets. */
  private findFace(obstacle: SweptPart, from: Vec3, reach: number): boolean {
    const { colliders } = this.parts
    let isFound = false
    for (let i = 0; i < nearby.count; i++) {
      const parts = colliders.get(nearby.items[i]).bodyParts
      for (let k = 0; k < parts.length; k++) {
        this.placeNeighbour(parts[k], obstacle)
        if (!castRay(from, direction, reach, target, touch) || touch.distance === 0) continue
        reach = touch.distance
        readVector(face, touch.normal)
        isFound = true
      }
    }
    return isFound
  }

  /** The normal between two round parts turns as they sink in, so both it and the time are found again. */
  private refineRound(mover: SweptPart, obstacle: SweptPart, hit: PendingHit): void {
    for (let step = 0; step < MAX_NEWTON_STEPS; step++) {
      closestPoints(mover.moveTo(this).whole, obstacle.moveTo(this).whole, Number.POSITIVE_INFINITY, touch)
      readVector(this.normal, touch.normal)
      this.measureClosing(mover, obstacle, touch.point, touch.normal)
      if (touch.distance < TOUCH_DEPTH || this.closing <= 0) return
      this.time = Math.min(this.time + touch.distance / this.closing, hit.time)
    }
  }

  private findPoints(mover: SweptPart, obstacle: SweptPart): void {
    const { normal, middle } = this
    const own = mover.moveTo(this).whole
    const theirs = obstacle.moveTo(this).whole
    mover.path.poseWhen(this.poses[0], this)
    obstacle.path.poseWhen(this.poses[1], this)
    this.count = 0
    if (own.core === 'point') own.support(scale(direction, normal, -1), middle)
    else if (theirs.core === 'point') theirs.support(normal, middle)
    else {
      this.addFlushNeighbours(mover, obstacle)
      this.addPatch(own, theirs)
    }
    if (this.count === 0) readVector(this.points[this.count++], middle)
    if (own.core === 'segment' || own.core === 'cylinder') this.moveUnderShaft(own)
    this.addOtherParts(mover, obstacle)
  }

  /** A part that rolls touches straight under its shaft. A point on the border ahead would turn its spin into a hop. */
  private moveUnderShaft({ axes, position }: Placed): void {
    if (normalize(cross(direction, axes[1], this.normal)) < STANDING_SINE) return
    for (let i = 0; i <= this.count; i++) {
      const at = i < this.count ? this.points[i] : this.middle
      addScaled(at, at, direction, dot(subtract(other, position, at), direction))
    }
  }

  /** A body of several parts, such as a chair, lands on all of them that touch, and not on one leg at a time. */
  private addOtherParts(mover: SweptPart, obstacle: SweptPart): void {
    const { bodies, colliders, filter } = this.parts
    const { normal, middle } = this
    const members = bodies.get(mover.path.body).colliders
    let touching = 1
    for (let i = 0; i < members.length; i++) {
      if (filter.meeting(members[i], obstacle.part.collider) !== SOLVED) continue
      const parts = colliders.get(members[i]).bodyParts
      for (let k = 0; k < parts.length && this.count < MAX_HIT_POINTS; k++) {
        if (parts[k] === mover.part) continue
        target.setPose(parts[k].geometry, composePoses(pose, this.poses[0], parts[k]))
        if (dot(subtract(other, target.position, middle), normal) > parts[k].geometry.outerRadius + TOUCH_GAP) continue
        if (!closestPoints(target, obstacle.whole, TOUCH_GAP, touch) || dot(touch.normal, normal) < LIKE_NORMAL)
          continue
        const at = contactPatch(target, obstacle.whole, normal, CONTACT_RANGE, patch) ? patch.centroid : touch.point
        readVector(this.points[this.count++], at)
        addScaled(middle, middle, subtract(other, at, middle), 1 / ++touching)
      }
    }
  }

  /** Adds the points on the part that was hit, unless the mover was still wholly over its neighbours. Sets `middle`. */
  private addPatch(own: Placed, theirs: Placed): void {
    const { points, middle } = this
    const isAlone = this.count === 0
    const counts = isAlone || closestPoints(own, theirs, TOUCH_GAP, touch)
    const hasPatch = counts && contactPatch(own, theirs, this.normal, CONTACT_RANGE, patch)
    for (let i = 0; hasPatch && i < patch.count; i++) readVector(points[this.count++], patch.points, 3 * i)
    if (!isAlone) {
      setVector(middle, 0, 0, 0)
      for (let i = 0; i < this.count; i++) addScaled(middle, middle, points[i], 1 / this.count)
    } else if (hasPatch) readVector(middle, patch.centroid)
    else add(middle, deepPoint, subtract(point, own.position, deepCentre))
  }

  /** A face that lands across a seam is stopped by both sides at once. */
  private addFlushNeighbours(mover: SweptPart, obstacle: SweptPart): void {
    const { colliders } = this.parts
    const { normal } = this
    for (let i = 0; i < nearby.count; i++) {
      const parts = colliders.get(nearby.items[i]).bodyParts
      for (let k = 0; k < parts.length; k++) {
        if (parts[k] === obstacle.part) continue
        this.placeNeighbour(parts[k], obstacle)
        if (!closestPoints(mover.whole, target, TOUCH_GAP, touch)) continue
        if (!contactPatch(mover.whole, target, normal, CONTACT_RANGE, patch)) continue
        for (let index = 0; index < patch.count && this.count < MAX_HIT_POINTS - MAX_PATCH_POINTS; index++) {
          readVector(point, patch.points, 3 * index)
          const isFlush = Math.abs(dot(subtract(other, point, deepPoint), normal)) < TOUCH_GAP
          if (isFlush) readVector(this.points[this.count++], point)
        }
      }
    }
  }
}
