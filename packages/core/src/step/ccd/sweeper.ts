import type { BodyPart } from '../../backend/engine.js'
import { IntList } from '../../base/collections/int-list.js'
import { ANY_DOUBLE } from '../../base/math/double.js'
import { composePoses, createPose } from '../../base/math/pose.js'
import { rotate, rotateBack } from '../../base/math/quaternion.js'
import { add, addScaled, dot, length, readVector, scale, subtract, vec3 } from '../../base/math/vector.js'
import { Advancement } from '../../geometry/casts/advancement.js'
import { closestPoints } from '../../geometry/distance/closest.js'
import { Placed } from '../../geometry/placed.js'
import { isSurface } from '../../geometry/shapes/geometry.js'
import { collectTrianglesAlong } from '../../geometry/surface-query.js'
import { createTouch } from '../../geometry/touch.js'
import { turnReachOf } from '../../state/bodies/description.js'
import type { ColliderTable } from '../../state/colliders/collider-table.js'
import type { Moment, Path, Paths } from '../../state/paths.js'
import { copyTouch } from '../../state/space.js'

/** Metres. A solid hit must go this deep, so that a body sliding on a floor never catches on the next tile's edge. */
const SKIN = 0.01
/** A thin part of a dynamic body has a thinner skin, so that it cannot vanish in it: this share of its inner radius. */
const THIN_SKIN_SHARE = 0.5
/** A body that already lies deeper than the skin hits only if it goes in further by this share of the skin. */
const DEEPER_SHARE = 0.2
/** But every hit counts from this share of the sum of both inner radii on. */
const MAX_DEPTH_SHARE = 0.8
/** How exactly the depth of a hit is found, as a share of the skin. */
const TOLERANCE_SHARE = 0.04
/** The most radians of turning in one stretch. In more, a corner could dip in and out unseen. */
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

/** A moment of a sweep, and how far apart the two are then along the held axis. */
class Sample implements Moment {
  time = ANY_DOUBLE
  separation = ANY_DOUBLE
}

/** The ends of the stretch being swept, how far it has been cleared, and a guess at the hit. */
const start = new Sample()
const end = new Sample()
const reached = new Sample()
const guess = new Sample()

/** The first moment at which two colliders meet. */
export class SweepHit {
  /** Seconds into the slice. */
  time = ANY_DOUBLE
  /** The normal is from the second collider toward the first. */
  readonly touch = createTouch()
  partA = 0
  partB = 0
  /** The triangle that was hit, if either part is a surface. */
  triangle = NO_TRIANGLE
}

/** A part on its body's path. */
export class SweptPart {
  readonly whole = new Placed()
  /** `whole`, or one of its triangles. */
  convex = this.whole
  private readonly triangle = new Placed()
  triangleIndex = NO_TRIANGLE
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

  moveTo(moment: Moment): this {
    if (moment.time === this.time || (!this.path.moves && !Number.isNaN(this.time))) return this
    this.time = moment.time
    composePoses(pose, this.path.poseWhen(pose, moment), this.part)
    this.whole.setPose(this.part.geometry, pose)
    this.useTriangle(this.triangleIndex)
    return this
  }

  /** Metres. */
  get skin(): number {
    return this.path.isDynamic ? Math.min(SKIN, this.part.geometry.innerRadius * THIN_SKIN_SHARE) : SKIN
  }

  /** rad/s, or 0 if turning moves none of its surface. */
  spinAt(moment: Moment): number {
    return turnReachOf(this.part) > 0 ? length(this.path.legAt(moment).angular) : 0
  }
}

/** With more pairs of parts than this, it pays to bound each part's path first. */
const MAX_UNCULLED_PAIRS = 8
/** For each part, how far it reaches along +X, +Y, +Z, −X, −Y and −Z. */
const boxesA: number[] = []
const boxesB: number[] = []
const partBounds = new Float64Array(6)

function boxesMeet(a: number, b: number): boolean {
  for (let side = 0; side < 6; side++) if (boxesA[a + side] + boxesB[b + ((side + 3) % 6)] < 0) return false
  return true
}

/** The part that the plane between two parts turns with: a triangle, or else the larger one. */
function holderOf(a: SweptPart, b: SweptPart): SweptPart {
  return b.convex !== b.whole || b.part.geometry.outerRadius >= a.part.geometry.outerRadius ? b : a
}

/** Finds when two moving colliders first meet. Both follow their paths, turning included, so the motion is relative. */
export class Sweeper extends Advancement<SweptPart, SweptPart> {
  private swept: [SweptPart, SweptPart] | undefined
  private readonly triangles = new IntList()
  /** The depth at which the parts being swept count as meeting. */
  private skin = ANY_DOUBLE
  /** Metres. */
  private tolerance = ANY_DOUBLE
  private isSolid = false
  /** How far the path of the convex one's centre may bulge from a straight line in this stretch. */
  private bulge = ANY_DOUBLE
  /** The separation that counts as a hit. */
  private target = ANY_DOUBLE

  constructor(
    private readonly colliders: ColliderTable,
    private readonly paths: Paths,
  ) {
    super(MAX_ADVANCES)
  }

  /**
   * Sweeps between two times. For a solid hit, `depth` is how deep they already lie in anything. Without `depth`, as
   * for a sensor, any touch counts and all triangles have two sides.
   */
  sweep(a: number, b: number, from: number, to: number, depth: number | undefined, out: SweepHit): boolean {
    const partsA = this.colliders.get(a).bodyParts
    const partsB = this.colliders.get(b).bodyParts
    this.isSolid = depth !== undefined
    this.limit = to
    let found = false
    const culls = partsA.length * partsB.length > MAX_UNCULLED_PAIRS
    if (culls) {
      for (let i = 0; i < partsA.length; i++) this.boundPath(this.place(a, i, b, 0)[0], from, boxesA, 6 * i)
      for (let k = 0; k < partsB.length; k++) this.boundPath(this.place(a, 0, b, k)[1], from, boxesB, 6 * k)
    }
    for (let i = 0; i < partsA.length; i++) {
      for (let k = 0; k < partsB.length; k++) {
        if (culls && !boxesMeet(6 * i, 6 * k)) continue
        const swapped = isSurface(partsA[i].geometry)
        if (swapped && isSurface(partsB[k].geometry)) continue
        const thickness = partsA[i].geometry.innerRadius + partsB[k].geometry.innerRadius
        const swept = this.place(a, i, b, k)
        const usual = Math.min(swept[0].skin, swept[1].skin, thickness * THIN_SKIN_SHARE)
        const wanted = depth === undefined ? 0 : Math.max(usual, depth + usual * DEEPER_SHARE)
        this.skin = Math.min(wanted, thickness * MAX_DEPTH_SHARE)
        this.tolerance = (this.isSolid ? usual : SKIN) * TOLERANCE_SHARE
        if (!this.sweepParts(swept[swapped ? 1 : 0], swept[swapped ? 0 : 1], from, out)) continue
        if (swapped) scale(out.touch.normal, out.touch.normal, -1)
        out.partA = i
        out.partB = k
        found = true
      }
    }
    return found
  }

  /** Puts one part of each collider on its path. The next call reuses the result. */
  place(a: number, partA: number, b: number, partB: number): [SweptPart, SweptPart] {
    const { colliders, paths } = this
    const first = colliders.get(a).bodyParts[partA]
    const second = colliders.get(b).bodyParts[partB]
    const pathA = paths.of(colliders.body[a])
    const pathB = paths.of(colliders.body[b])
    this.swept ??= [new SweptPart(first, pathA), new SweptPart(second, pathB)]
    this.swept[0].set(first, pathA)
    this.swept[1].set(second, pathB)
    return this.swept
  }

  /** Writes a box that holds a part from `from` to the limit. */
  private boundPath(swept: SweptPart, from: number, boxes: number[], at: number): void {
    for (let side = 0; side < 6; side++) boxes[at + side] = Number.NEGATIVE_INFINITY
    for (start.time = from; ; start.time = end.time) {
      end.time = Math.min(this.limit, swept.path.nextTurnAfter(start.time))
      const turn = length(swept.path.legAt(start).angular) * (end.time - start.time)
      const margin = SKIN + Math.min(2, (turn * turn) / 8) * turnReachOf(swept.part)
      for (let which = 0; which < 2; which++) {
        swept.moveTo(which ? end : start).whole.bounds(partBounds)
        for (let side = 0; side < 6; side++) {
          const reach = side < 3 ? partBounds[side + 3] : -partBounds[side - 3]
          boxes[at + side] = Math.max(boxes[at + side], reach + margin)
        }
      }
      if (end.time >= this.limit) return
    }
  }

  /** Cuts the time into stretches in which both move steadily and turn little. `a` is convex. */
  private sweepParts(a: SweptPart, b: SweptPart, from: number, out: SweepHit): boolean {
    const shortest = (this.limit - from) / MAX_STRETCHES
    for (start.time = from; start.time < this.limit; ) {
      const spin = a.spinAt(start) + b.spinAt(start)
      const turnEnd = start.time + Math.max(MAX_TURN / spin, shortest, Number.EPSILON)
      end.time = Math.min(this.limit, turnEnd, a.path.nextTurnAfter(start.time), b.path.nextTurnAfter(start.time))
      this.followCentre(a, b)
      if (this.spheresMeet(a, b) && (b.whole.isSurface ? this.sweepSurface(a, b, out) : this.sweepConvex(a, b, out)))
        return true
      start.time = end.time
    }
    return false
  }

  /** Sets `startCentre`, `endCentre` and `bulge`: the path of `a`'s centre if `b` stood still at its pose at `start`. */
  private followCentre(a: SweptPart, b: SweptPart): void {
    subtract(endCentre, a.moveTo(end).whole.position, b.moveTo(end).whole.position)
    rotateBack(endCentre, b.whole.rotation, endCentre)
    readVector(startCentre, a.moveTo(start).whole.position)
    add(endCentre, b.moveTo(start).whole.position, rotate(endCentre, b.whole.rotation, endCentre))
    const turnA = length(a.path.legAt(start).angular) * (end.time - start.time)
    const turnB = length(b.path.legAt(start).angular) * (end.time - start.time)
    const travel = length(subtract(pointA, endCentre, startCentre))
    // An arc bulges from its chord by radius × angle² / 8, and a straight path curls as the frame that sees it turns.
    const arcs = (turnA ** 2 * length(a.part.position) + turnB ** 2 * turnReachOf(b.part)) / 8
    this.bulge = arcs + Math.min(turnB, 2) * travel
  }

  private spheresMeet(a: SweptPart, b: SweptPart): boolean {
    subtract(pointA, endCentre, startCentre)
    subtract(pointB, b.whole.position, startCentre)
    const squared = dot(pointA, pointA)
    const share = squared > 0 ? Math.min(Math.max(dot(pointA, pointB) / squared, 0), 1) : 0
    const reach = a.part.geometry.outerRadius + b.part.geometry.outerRadius + this.bulge
    return length(addScaled(pointB, pointB, pointA, -share)) <= reach
  }

  private sweepSurface(a: SweptPart, b: SweptPart, out: SweepHit): boolean {
    const { triangles } = this
    triangles.clear()
    collectTrianglesAlong(b.whole, startCentre, endCentre, a.part.geometry.outerRadius + this.bulge, triangles)
    let found = false
    for (let i = 0; i < triangles.count; i++) {
      b.useTriangle(triangles.items[i])
      end.time = Math.min(end.time, this.limit)
      if (this.isSolid && !this.reachesPlane(a, b)) continue
      if (this.sweepConvex(a, b, out)) found = true
    }
    b.useTriangle(NO_TRIANGLE)
    return found
  }

  /** Whether `a`'s centre starts on a solid side of the triangle's plane, and `a` comes near enough to it to hit. */
  private reachesPlane(a: SweptPart, b: SweptPart): boolean {
    const { geometry } = b.part
    a.moveTo(start)
    readVector(axis, b.moveTo(start).convex.triangleNormal)
    if (dot(subtract(pointA, a.whole.position, b.convex.support(axis, pointB)), axis) < 0) {
      if (!isSurface(geometry) || !geometry.isTwoSided) return false
      scale(axis, axis, -1)
    }
    rotateBack(heldAxis, b.whole.rotation, axis)
    this.separate(a, b, b, start)
    this.separate(a, b, b, end)
    return Math.min(start.separation, end.separation) <= this.tolerance - this.skin
  }

  /** Sweeps two convex shapes through the stretch. A hit becomes the new `limit`. */
  private sweepConvex(a: SweptPart, b: SweptPart, out: SweepHit): boolean {
    this.target = -this.skin
    this.time = start.time
    if (!this.run(a, b, touch)) return false
    this.limit = this.time
    out.time = this.time
    out.triangle = b.triangleIndex
    copyTouch(out.touch, touch)
    return true
  }

  protected measure(a: SweptPart, b: SweptPart): void {
    reached.time = this.time
    closestPoints(a.moveTo(reached).convex, b.moveTo(reached).convex, Number.POSITIVE_INFINITY, touch)
    this.gap = touch.distance
    if (this.steps === 0 && this.isSolid) this.target = Math.min(this.target, this.gap - 2 * this.tolerance)
  }

  protected touches(): boolean {
    return this.gap <= this.target + this.tolerance
  }

  /** Stopping a solid body early is safe, but a sensor must not report a contact that never was. */
  protected override hitsWhenOutOfSteps(): boolean {
    return this.isSolid
  }

  /**
   * Whether the plane between their nearest points still keeps them apart at the end of the stretch. Their distance is
   * never less than their separation along its normal, so no hit is stepped over.
   */
  protected staysClear(a: SweptPart, b: SweptPart): boolean {
    const holder = holderOf(a, b)
    rotateBack(heldAxis, holder.whole.rotation, touch.normal)
    this.separate(a, b, holder, end)
    return end.separation > this.target
  }

  /** Turning shapes can make Newton's step overshoot. This one brackets the target, by false position and bisection. */
  protected override advance(a: SweptPart, b: SweptPart): void {
    const holder = holderOf(a, b)
    let late = end.time
    let above = this.gap - this.target
    let below = end.separation - this.target
    for (let step = 0; step < MAX_ROOT_STEPS; step++) {
      guess.time = this.time + (late - this.time) * (step % 2 === 0 ? above / (above - below) : 0.5)
      this.separate(a, b, holder, guess)
      const value = guess.separation - this.target
      if (value >= -this.tolerance / 2) {
        this.time = guess.time
        above = value
        if (value <= this.tolerance / 2) return
      } else {
        late = guess.time
        below = value
      }
    }
  }

  /** Sets the sample's separation along `heldAxis`, which turns with `holder`. */
  private separate(a: SweptPart, b: SweptPart, holder: SweptPart, sample: Sample): void {
    a.moveTo(sample)
    b.moveTo(sample)
    const normal = rotate(axis, holder.whole.rotation, heldAxis)
    a.convex.support(scale(opposite, normal, -1), pointA)
    b.convex.support(normal, pointB)
    subtract(pointA, pointA, pointB)
    sample.separation = pointA[0] * normal[0] + pointA[1] * normal[1] + pointA[2] * normal[2]
  }
}
