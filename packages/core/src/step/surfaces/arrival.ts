import { type BodyPart, CONTACT_RANGE } from '../../backend/engine.js'
import { ANY_DOUBLE } from '../../base/math/double.js'
import { composePoses, createPose } from '../../base/math/pose.js'
import { addScaled, dot, readVector, subtract, vec3 } from '../../base/math/vector.js'
import { closestPoints } from '../../geometry/distance/closest.js'
import { Placed } from '../../geometry/placed.js'
import { copyTouch, createTouch } from '../../geometry/touch.js'
import { type DirectionParts, ONE_WAY_COSINE, readOneWay } from '../../state/colliders/directions.js'
import { type Filter, SOLVED } from '../../state/colliders/filter.js'
import { NORMAL } from '../../state/contacts/contact.js'
import { GAP, IS_SENSOR, IS_SUBMITTED, PAIR_FLOATS, type PairTable } from '../../state/contacts/pair-table.js'
import type { Moment, Paths } from '../../state/paths.js'
import type { Space } from '../../state/space.js'

/** Metres. A body is judged from further out than an engine sees a contact. */
const LOOKOUT = 1.5 * CONTACT_RANGE
/** Metres, and the share of its inner radius, by which a body may be sunk into a platform and still be on top. */
const MAX_SINKING = 0.005
const MAX_SINKING_SHARE = 0.5
/** What already touches a platform is held up to this cosine, so that it can roll or tip over the edge. */
const LEANING_COSINE = 0.1
/** Metres. A sweep finds a hit at about half of this depth. A deeper one began inside. */
const MAX_HIT_DEPTH = 0.02

const NO_PARTS: readonly BodyPart[] = []
const pose = createPose()
const ownPose = createPose()
const platformPose = createPose()
const own = new Placed()
const target = new Placed()
const touch = createTouch()
const nearest = createTouch()
const up = vec3()
const normal = vec3()
const arm = vec3()
const velocity = vec3()
const closing = vec3()

export interface ArrivalParts extends DirectionParts {
  filter: Filter
  pairs: PairTable
  space: Space
  paths: Paths
}

/**
 * Decides whether a body is on the solid side of a one-way collider. It is if it would be clear of it there, were it
 * lifted by as much as it can have sunk. A plain test of the normal would miss the next tile of a floor.
 */
export class Arrival {
  private lift = ANY_DOUBLE

  constructor(private readonly parts: ArrivalParts) {}

  /** Whether the platform must let the body pass. One that is far away does not need to. */
  passes(platform: number, body: number, wasPassing: boolean, isDropping: boolean): boolean {
    const { bodies, filter } = this.parts
    if (!readOneWay(up, this.parts, platform)) return false
    if (!isDropping && this.liesOn(platform, body)) return false
    const members = bodies.get(body).colliders
    let isBeside = false
    let isAbove = false
    for (let i = 0; i < members.length; i++) {
      if (filter.meeting(members[i], platform, true) !== SOLVED || !this.findNearest(members[i], platform, 0)) continue
      if (isDropping) return true
      if (nearest.distance < 0 || dot(nearest.normal, up) < ONE_WAY_COSINE) {
        this.measureLift(platform, body, wasPassing)
        const isNear = this.findNearest(members[i], platform, 1)
        if (isNear && nearest.distance < 0) return true
        if (isNear && dot(nearest.normal, up) < ONE_WAY_COSINE) {
          isBeside = true
          continue
        }
      }
      isAbove = true
    }
    return isBeside && !isAbove
  }

  /** Whether any part of a body is well inside a platform at a moment of this slice. */
  isInside(platform: number, body: number, moment: Moment): boolean {
    const { bodies, colliders, paths } = this.parts
    const parts = bodies.descriptionOf(body)?.parts ?? NO_PARTS
    const platformParts = colliders.get(platform).bodyParts
    paths.of(body).poseWhen(ownPose, moment)
    paths.of(colliders.body[platform]).poseWhen(platformPose, moment)
    for (let i = 0; i < parts.length; i++) {
      own.setPose(parts[i].geometry, composePoses(pose, ownPose, parts[i]))
      for (let k = 0; k < platformParts.length; k++) {
        target.setPose(platformParts[k].geometry, composePoses(pose, platformPose, platformParts[k]))
        if (closestPoints(own, target, 0, touch) && touch.distance < -MAX_HIT_DEPTH) return true
      }
    }
    return false
  }

  private liesOn(platform: number, body: number): boolean {
    const { bodies, colliders, pairs } = this.parts
    if (this.wasPlaced(body) || this.wasPlaced(colliders.body[platform])) return false
    const members = bodies.get(body).colliders
    for (let i = 0; i < members.length; i++) {
      const pair = pairs.findEitherWay(members[i], platform)
      if (pair !== 0 && this.riseOf(2 * pair + (members[i] < platform ? 0 : 1)) > LEANING_COSINE) return true
    }
    return false
  }

  private wasPlaced(body: number): boolean {
    const { changedByGame, poseDirty } = this.parts.bodies
    return changedByGame.has(body) && poseDirty.has(body)
  }

  /** The cosine between `up` and the push that a pair gives the collider at this end. */
  private riseOf(end: number): number {
    const { pairs } = this.parts
    if (pairs.hasFlag(end >> 1, IS_SENSOR | IS_SUBMITTED)) return 0
    return dot(readVector(normal, pairs.rows.floats, (end >> 1) * PAIR_FLOATS + NORMAL), up) * (end & 1 ? -1 : 1)
  }

  /** Sets `lift`: the usual sinking, that into what it stands on and, if it is new here, its fall of one step. */
  private measureLift(platform: number, body: number, wasPassing: boolean): void {
    const { bodies, colliders, pairs, paths } = this.parts
    const members = bodies.get(body).colliders
    let depth = 0
    for (let i = 0; i < members.length; i++) {
      for (let end = pairs.firstEnd[members[i]]; end !== 0; end = pairs.nextEnd(end)) {
        const rise = this.riseOf(end)
        if (rise >= ONE_WAY_COSINE) depth = Math.max(depth, -pairs.rows.floats[(end >> 1) * PAIR_FLOATS + GAP] / rise)
      }
    }
    this.lift = depth + Math.min(MAX_SINKING, MAX_SINKING_SHARE * bodies.thinnest[body])
    if (wasPassing) return
    const { states } = bodies
    const holder = colliders.body[platform]
    bodies.velocityAt(closing, states, holder, bodies.armTo(arm, states, holder, nearest.point))
    bodies.velocityAt(velocity, states, body, bodies.armTo(arm, states, body, nearest.point))
    this.lift += Math.max(dot(subtract(closing, closing, velocity), up), 0) * paths.seconds
  }

  /** Sets `nearest`, for a collider that is raised by `lift` if `lifted` is 1. */
  private findNearest(collider: number, platform: number, lifted: 0 | 1): boolean {
    const { colliders, space } = this.parts
    const parts = colliders.get(collider).bodyParts
    const platformParts = colliders.get(platform).bodyParts
    // Lifting must not take what is beside the platform out of sight.
    const range = LOOKOUT + lifted * this.lift
    nearest.distance = Number.POSITIVE_INFINITY
    for (let i = 0; i < parts.length; i++) {
      const { position } = space.place(own, parts[i], colliders.body[collider])
      addScaled(position, position, up, lifted * this.lift)
      for (let k = 0; k < platformParts.length; k++) {
        space.place(target, platformParts[k], colliders.body[platform])
        if (closestPoints(own, target, range, touch) && touch.distance < nearest.distance) copyTouch(nearest, touch)
      }
    }
    return nearest.distance <= range
  }
}
