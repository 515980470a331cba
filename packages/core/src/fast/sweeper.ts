import type { BodyPart } from '../backend/engine.js'
import { turnReachOf } from '../bodies/description.js'
import { IntList } from '../collections/int-list.js'
import type { ColliderTable } from '../colliders/collider-table.js'
import { closestPoints } from '../geometry/closest.js'
import { Placed } from '../geometry/placed.js'
import { collectTrianglesAlong } from '../geometry/surface-query.js'
import { createTouch } from '../geometry/touch.js'
import { composePoses, createPose } from '../math/pose.js'
import { rotate, rotateBack } from '../math/quaternion.js'
import { add, addScaled, dot, length, readVector, scale, subtract, vec3 } from '../math/vector.js'
import { copyTouch } from '../queries/space.js'
import { isSurface } from '../shapes/geometry.js'
import type { Path, Paths } from './paths.js'

/** Metres. A solid hit is one that goes this deep, so that sliding on a floor never catches on the next tile's edge. */
const SKIN = 0.01
/** Metres by which a body that already lies deeper must go further in. */
const DEEPER = 0.002
/** The skin stays within this share of the depth that two parts reach when one's centre passes the other's. */
const MAX_SKIN_SHARE = 0.8
const USUAL_SKIN_SHARE = 0.5
/** Metres. */
const TOLERANCE = 0.0004
/** Radians. Over a longer turn, a corner could dip in and out between the two ends. */
const MAX_TURN = 0.35
const MAX_STRETCHES = 24
const MAX_ADVANCES = 24
const MAX_ROOT_STEPS = 20
const NO_TRIANGLE = -1

const pose = createPose()
const touch = createTouch()
const axis = vec3()
const heldAxis = vec3()
const opposite = vec3()
const pointA = vec3()
const pointB = vec3()
const startCentre = vec3()
const endCentre = vec3()

/** The first moment at which two colliders meet. */
export class SweepHit {
  /** Seconds into the slice. */
  time = 0.5
  /** The normal is from the second collider toward the first. */
  readonly touch = createTouch()
  partA = 0
  partB = 0
}

/** A part on its body's path. */
export class Mover {
  readonly whole = new Placed()
  /** `whole`, or one of its triangles. */
  convex = this.whole
  private readonly triangle = new Placed()
  private triangleIndex = NO_TRIANGLE
  private time = Number.NaN

  constructor(
    public part: BodyPart,
    public path: Path,
  ) {}

  set(part: BodyPart, path: Path): this {
    this.part = part
    this.path = path
    this.time = Number.NaN
    this.useTriangle(NO_TRIANGLE)
    return this
  }

  useTriangle(index: number): void {
    this.triangleIndex = index
    this.convex = index === NO_TRIANGLE ? this.whole : this.triangle.setTriangle(this.whole, index)
  }

  moveTo(time: number): this {
    if (time === this.time || (!this.path.moves && !Number.isNaN(this.time))) return this
    this.time = time
    composePoses(pose, this.path.poseAt(pose, time), this.part)
    this.whole.set(this.part.geometry, pose.position, pose.rotation)
    this.useTriangle(this.triangleIndex)
    return this
  }

  /** rad/s, or 0 if turning moves none of its surface. */
  spinAt(time: number): number {
    return turnReachOf(this.part) > 0 ? length(this.path.legAt(time).angular) : 0
  }
}

/** Finds when two moving colliders first meet. Both follow their paths, turning included, so the motion is relative. */
export class Sweeper {
  private movers: [Mover, Mover] | undefined
  private readonly triangles = new IntList()
  /** The depth at which the parts being swept count as meeting. */
  private skin = 0.5
  private isSolid = false
  /** The earliest hit so far, or the end of the sweep. */
  private limit = 0.5

  constructor(
    private readonly colliders: ColliderTable,
    private readonly paths: Paths,
  ) {}

  /**
   * Sweeps between two times. For a solid hit, `depth` is how far they already lie in anything; without it, any touch
   * counts, and triangles have two sides.
   */
  sweep(a: number, b: number, from: number, to: number, depth: number | undefined, out: SweepHit): boolean {
    const partsA = this.colliders.get(a).bodyParts
    const partsB = this.colliders.get(b).bodyParts
    this.isSolid = depth !== undefined
    this.limit = to
    let found = false
    for (let i = 0; i < partsA.length; i++) {
      for (let k = 0; k < partsB.length; k++) {
        const swapped = isSurface(partsA[i].geometry)
        if (swapped && isSurface(partsB[k].geometry)) continue
        const thickness = partsA[i].geometry.innerRadius + partsB[k].geometry.innerRadius
        const usual = Math.min(SKIN, thickness * USUAL_SKIN_SHARE)
        this.skin = depth === undefined ? 0 : Math.min(Math.max(usual, depth + DEEPER), thickness * MAX_SKIN_SHARE)
        const movers = this.place(a, i, b, k)
        if (!this.sweepParts(movers[swapped ? 1 : 0], movers[swapped ? 0 : 1], from, out)) continue
        if (swapped) scale(out.touch.normal, out.touch.normal, -1)
        out.partA = i
        out.partB = k
        found = true
      }
    }
    return found
  }

  /** One part of each collider, on its path. They hold until the next call. */
  place(a: number, partA: number, b: number, partB: number): [Mover, Mover] {
    const { colliders, paths } = this
    const first = colliders.get(a).bodyParts[partA]
    const second = colliders.get(b).bodyParts[partB]
    const pathA = paths.of(colliders.body[a])
    const pathB = paths.of(colliders.body[b])
    this.movers ??= [new Mover(first, pathA), new Mover(second, pathB)]
    this.movers[0].set(first, pathA)
    this.movers[1].set(second, pathB)
    return this.movers
  }

  /** Cuts the time into stretches in which both move steadily and turn little. `a` is convex. */
  private sweepParts(a: Mover, b: Mover, from: number, out: SweepHit): boolean {
    const shortest = (this.limit - from) / MAX_STRETCHES
    for (let start = from; start < this.limit; ) {
      const spin = a.spinAt(start) + b.spinAt(start)
      const turnEnd = start + Math.max(MAX_TURN / spin, shortest, Number.EPSILON)
      const end = Math.min(this.limit, turnEnd, a.path.nextTurnAfter(start), b.path.nextTurnAfter(start))
      const bulge = this.followCentre(a, b, start, end)
      if (this.spheresMeet(a, b, bulge)) {
        const found = b.whole.isSurface
          ? this.sweepSurface(a, b, start, end, bulge, out)
          : this.advance(a, b, start, end, out)
        if (found) return true
      }
      start = end
    }
    return false
  }

  /**
   * Sets `startCentre` and `endCentre` to the path of `a`'s centre as `b` sees it from its pose at `start`. Returns how
   * far the true path may bulge from that line.
   */
  private followCentre(a: Mover, b: Mover, start: number, end: number): number {
    subtract(endCentre, a.moveTo(end).whole.position, b.moveTo(end).whole.position)
    rotateBack(endCentre, b.whole.rotation, endCentre)
    readVector(startCentre, a.moveTo(start).whole.position)
    add(endCentre, b.moveTo(start).whole.position, rotate(endCentre, b.whole.rotation, endCentre))
    const turnA = length(a.path.legAt(start).angular) * (end - start)
    const turnB = length(b.path.legAt(start).angular) * (end - start)
    const travel = length(subtract(pointA, endCentre, startCentre))
    // An arc bulges from its chord by radius × angle² / 8, and a straight path curls as the frame that sees it turns.
    const arcs = (turnA ** 2 * length(a.part.position) + turnB ** 2 * turnReachOf(b.part)) / 8
    return arcs + Math.min(turnB, 2) * travel
  }

  private spheresMeet(a: Mover, b: Mover, bulge: number): boolean {
    subtract(pointA, endCentre, startCentre)
    subtract(pointB, b.whole.position, startCentre)
    const squared = dot(pointA, pointA)
    const share = squared > 0 ? Math.min(Math.max(dot(pointA, pointB) / squared, 0), 1) : 0
    const reach = a.part.geometry.outerRadius + b.part.geometry.outerRadius + bulge
    return length(addScaled(pointB, pointB, pointA, -share)) <= reach
  }

  private sweepSurface(a: Mover, b: Mover, start: number, end: number, bulge: number, out: SweepHit): boolean {
    const { triangles } = this
    triangles.clear()
    collectTrianglesAlong(b.whole, startCentre, endCentre, a.part.geometry.outerRadius + bulge, triangles)
    let found = false
    for (let i = 0; i < triangles.count; i++) {
      b.useTriangle(triangles.items[i])
      const until = Math.min(end, this.limit)
      if (this.isSolid && !this.entersFromFront(a, b, start, until)) continue
      if (this.advance(a, b, start, until, out)) found = true
    }
    b.useTriangle(NO_TRIANGLE)
    return found
  }

  /** Whether `a`'s centre starts in front of the triangle's plane, and `a` comes near enough to that plane to hit. */
  private entersFromFront(a: Mover, b: Mover, start: number, end: number): boolean {
    a.moveTo(start)
    readVector(axis, b.moveTo(start).convex.triangleNormal)
    if (dot(subtract(pointA, a.whole.position, b.convex.support(axis, pointB)), axis) < 0) return false
    rotateBack(heldAxis, b.whole.rotation, axis)
    return Math.min(this.separationAt(a, b, b, start), this.separationAt(a, b, b, end)) <= TOLERANCE - this.skin
  }

  /**
   * Advances in time while some plane keeps the two apart: the one between their nearest points, held by the larger of
   * them. Their distance is never less than their separation along it, so no hit is stepped over.
   */
  private advance(a: Mover, b: Mover, start: number, end: number, out: SweepHit): boolean {
    const holder = b.convex !== b.whole || b.part.geometry.outerRadius >= a.part.geometry.outerRadius ? b : a
    let target = -this.skin
    let time = start
    for (let advances = 0; ; advances++) {
      closestPoints(a.moveTo(time).convex, b.moveTo(time).convex, Number.POSITIVE_INFINITY, touch)
      if (advances === 0 && this.isSolid) target = Math.min(target, touch.distance - 2 * TOLERANCE)
      if (touch.distance <= target + TOLERANCE) break
      // Out of patience: stopping a solid body early is safe, and inventing a sensor's contact is not.
      if (advances === MAX_ADVANCES && this.isSolid) break
      rotateBack(heldAxis, holder.whole.rotation, touch.normal)
      const last = this.separationAt(a, b, holder, end)
      if (last > target || advances === MAX_ADVANCES) return false
      time = this.findCrossing(a, b, holder, time, touch.distance, end, last, target)
    }
    this.limit = time
    out.time = time
    copyTouch(out.touch, touch)
    return true
  }

  /** When the separation falls to `target`, by false position and bisection in turn. */
  private findCrossing(
    a: Mover,
    b: Mover,
    holder: Mover,
    start: number,
    atStart: number,
    end: number,
    atEnd: number,
    target: number,
  ): number {
    let early = start
    let late = end
    let above = atStart - target
    let below = atEnd - target
    for (let step = 0; step < MAX_ROOT_STEPS; step++) {
      const time = early + (late - early) * (step % 2 === 0 ? above / (above - below) : 0.5)
      const value = this.separationAt(a, b, holder, time) - target
      if (Math.abs(value) <= TOLERANCE / 2) return time
      if (value > 0) {
        early = time
        above = value
      } else {
        late = time
        below = value
      }
    }
    return early
  }

  private separationAt(a: Mover, b: Mover, holder: Mover, time: number): number {
    a.moveTo(time)
    b.moveTo(time)
    const normal = rotate(axis, holder.whole.rotation, heldAxis)
    a.convex.support(scale(opposite, normal, -1), pointA)
    b.convex.support(normal, pointB)
    return dot(subtract(pointA, pointA, pointB), normal)
  }
}
