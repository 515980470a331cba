import { type BodyPart, SLEEP_SPEED, STATE_STRIDE } from '../../backend/engine.js'
import { ANY_DOUBLE } from '../../base/math/double.js'
import { createPose, type Pose, readPose, writePose } from '../../base/math/pose.js'
import { readQuat, rotate } from '../../base/math/quaternion.js'
import type { Vec3 } from '../../base/math/types.js'
import { add, dot, length, readVector, scale, setVector, subtract, vec3 } from '../../base/math/vector.js'
import { DYNAMIC, STATIC } from '../../base/roles.js'
import type { StateStore } from '../../base/store/state-store.js'
import { mobility } from '../../state/bodies/inertia.js'
import { IS_SENSOR, type PairTable } from '../../state/contacts/pair-table.js'
import type { Path, Paths } from '../../state/paths.js'
import type { Clearances } from './clearances.js'
import type { ContinuousCollision } from './continuous.js'
import { CoreSlide, type CoreSlideParts } from './core-slide.js'
import { Embedding } from './embedding.js'

/** The most radians that a body turns between two waypoints, if that moves its parts' centres, and the most for a leg. */
const MAX_TURN = 0.35
const MAX_WAYPOINTS = 16
/** Moving a body for one part can push another in. After this many passes over its parts it is wedged. */
const MAX_PASSES = 4

/** The last pose that is known to be on the right side of everything, and the one that the body is to reach from there. */
const reached = createPose()
const next = createPose()
/** How far static geometry has moved the body off its path. */
const shift = vec3()
const end = vec3()
const arm = vec3()
const velocity = vec3()
const moment = { time: ANY_DOUBLE }

function centreOf(out: Vec3, pose: Pose, part: BodyPart): Vec3 {
  return add(out, pose.position, rotate(out, pose.rotation, part.position))
}

export interface ContainmentParts extends CoreSlideParts {
  pairs: PairTable
  paths: Paths
  clearances: Clearances
  ccd: ContinuousCollision
}

/**
 * Keeps dynamic bodies on their own side of static geometry. An engine pushes a part out toward the side that its centre
 * is on, so it is enough that no centre crosses. A small ball about each, its core, is followed through the slice, and
 * the body is put back where one is blocked.
 */
export class Containment {
  private readonly slide: CoreSlide
  private readonly embedding: Embedding
  private body = 0
  private guarded: readonly BodyPart[] = []
  private isBlocked = false

  constructor(
    store: StateStore,
    private readonly parts: ContainmentParts,
  ) {
    this.slide = new CoreSlide(parts)
    this.embedding = new Embedding(store, parts)
  }

  /** Takes note of what the game has added, moved or changed. */
  beginTick(): void {
    const { bodies, clearances } = this.parts
    const { changedByGame, motion } = bodies
    let hasStaticChanged = false
    for (let i = 0; i < changedByGame.count; i++) {
      const body = changedByGame.items[i]
      clearances.forget(body)
      this.embedding.update(body)
      if (motion[body] === STATIC && bodies.simulated[body]) hasStaticChanged = true
    }
    if (hasStaticChanged) clearances.forgetAll()
  }

  shift(offset: Vec3): void {
    this.parts.clearances.shift(offset)
  }

  /** After all else that moves bodies in a slice. */
  run(): void {
    const { bodies, clearances, space } = this.parts
    const { steppedInSlice, motion, states, before } = bodies
    if (space.refresh(space.statics).tree.isEmpty) return
    for (let i = 0; i < steppedInSlice.count; i++) {
      const body = steppedInSlice.items[i]
      // Where it began was covered too, or else the clearance has been forgotten.
      if (clearances.covers(body, states) || motion[body] !== DYNAMIC) continue
      clearances.measure(body)
      if (!clearances.covers(body, before) && !this.mayTunnel(body)) this.follow(body)
    }
  }

  /** Without `ccd`, a fast body that touches nothing is left alone. */
  private mayTunnel(body: number): boolean {
    const { bodies, pairs, paths, ccd } = this.parts
    const { values, colliders } = bodies.get(body)
    if (values.ccd || ccd.sweepsAll || !paths.outrunsEngine(body)) return false
    for (let i = 0; i < colliders.length; i++) {
      for (let at = pairs.firstEnd[colliders[i]]; at !== 0; at = pairs.nextEnd(at)) {
        if (!pairs.hasFlag(at >> 1, IS_SENSOR)) return false
      }
    }
    return true
  }

  private follow(body: number): void {
    const { bodies, paths, space, clearances } = this.parts
    this.body = body
    this.guarded = this.embedding.partsToContain(body)
    this.isBlocked = false
    readPose(reached, bodies.before, body * STATE_STRIDE)
    setVector(shift, 0, 0, 0)
    const path = paths.peek(body)
    if (!path || this.followPath(path)) {
      bodies.readPose(next, body)
      this.goToNext()
    }
    if (!this.isBlocked) return
    writePose(bodies.states, body * STATE_STRIDE, reached)
    bodies.poseDirty.add(body)
    space.outdate(body)
    clearances.forget(body)
  }

  /** A straight line would cut the corners that the body has bounced or swung around. Returns false if it is wedged. */
  private followPath(path: Path): boolean {
    const hasOffsets = this.guarded.length > 1 || (this.guarded.length > 0 && length(this.guarded[0].position) > 0)
    for (let i = 0; i < path.legCount; i++) {
      const { start, angular } = path.legs[i]
      const isLast = i === path.legCount - 1
      const seconds = (isLast ? this.parts.paths.seconds : path.legs[i + 1].start) - start
      const turn = hasOffsets ? length(angular) * seconds : 0
      const count = Math.min(Math.floor(turn / MAX_TURN) + 1, MAX_WAYPOINTS)
      for (let k = 1; k <= (isLast ? count - 1 : count); k++) {
        moment.time = start + (seconds * k) / count
        path.poseWhen(next, moment)
        if (!this.goToNext()) return false
      }
    }
    return true
  }

  /** Moves `reached` to `next`, or as near as it can get. Returns false, and leaves it, if the body is wedged. */
  private goToNext(): boolean {
    const { slide, guarded } = this
    add(next.position, next.position, shift)
    // It is done when every part has been tried since the last one that moved the body.
    for (let tried = 0, clear = 0; clear < guarded.length; tried++, clear++) {
      const part = guarded[tried % guarded.length]
      centreOf(slide.from, reached, part)
      readVector(slide.to, centreOf(end, next, part))
      const isWedged = !slide.run(this.body, part) || tried >= MAX_PASSES * guarded.length
      if (!isWedged && slide.blockCount === 0) continue
      this.isBlocked = true
      for (let i = 0; i < slide.blockCount; i++) this.stopAlong(slide.normals[i], part)
      if (isWedged) return false
      subtract(end, slide.to, end)
      add(shift, shift, end)
      add(next.position, next.position, end)
      clear = 0
    }
    readVector(reached.position, next.position)
    readQuat(reached.rotation, next.rotation)
    return true
  }

  /** Takes away the speed at which a part's centre goes into a surface. */
  private stopAlong(normal: Vec3, part: BodyPart): void {
    const { bodies } = this.parts
    const { body } = this
    rotate(arm, next.rotation, part.position)
    const inward = -dot(bodies.velocityAt(velocity, bodies.states, body, arm), normal)
    // Less is left as it is, since a new velocity would keep the body awake.
    if (inward < SLEEP_SPEED) return
    const yielding = mobility(bodies.get(body).inertia, next.rotation, arm, normal)
    bodies.applyImpulse(body, next.rotation, arm, scale(velocity, normal, inward / yielding))
    bodies.commitVelocity(body)
  }
}
