import { STATE_STRIDE } from '../../backend/engine.js'
import { IntList } from '../../base/collections/int-list.js'
import { ANY_DOUBLE } from '../../base/math/double.js'
import { createPose, writePose } from '../../base/math/pose.js'
import { length, subtract, vec3 } from '../../base/math/vector.js'
import { DYNAMIC } from '../../base/roles.js'
import type { BodyTable } from '../../state/bodies/body-table.js'
import type { ColliderTable } from '../../state/colliders/collider-table.js'
import { type Filter, SOLVED } from '../../state/colliders/filter.js'
import type { Path, Paths } from '../../state/paths.js'
import type { Space } from '../../state/space.js'
import type { ContactRecorder } from '../contacts/recorder.js'
import type { OneWay } from '../surfaces/one-way.js'
import { HitQueue, type PendingHit } from './hit-queue.js'
import type { HitSolver } from './hit-solver.js'
import type { Sweeper } from './sweeper.js'

/** After this many hits in one slice a body is wedged, or rattling. It waits where it is for the engine's next step. */
const MAX_HITS = 12
/** A search around one body costs as much as a look at this many. */
const IDS_PER_SEARCH = 32

const bound = { travel: ANY_DOUBLE }
const pose = createPose()
const relative = vec3()

export interface ContinuousCollisionParts {
  bodies: BodyTable
  colliders: ColliderTable
  filter: Filter
  space: Space
  paths: Paths
  sweeper: Sweeper
  hitSolver: HitSolver
  recorder: ContactRecorder
  oneWay: OneWay
}

/**
 * Continuous collision detection. After a step, each body that moved too far for the engine is swept along its path.
 * Hits are solved in order of time, and both bodies go on from there for the rest of the slice.
 */
export class ContinuousCollision {
  /** Sweep fast bodies whatever their `ccd` says. */
  sweepsAll = false
  private readonly queue = new HitQueue()
  private readonly nearby = new IntList()
  private readonly exposed = new IntList()

  constructor(private readonly parts: ContinuousCollisionParts) {}

  run(): void {
    const { bodies, paths } = this.parts
    const { steppedInSlice } = bodies
    for (let i = 0; i < steppedInSlice.count; i++) {
      const body = steppedInSlice.items[i]
      if (!this.isFast(body)) continue
      if (bodies.motion[body] === DYNAMIC) paths.of(body).isFast = true
      else paths.fastKinematics.add(body)
    }
    const fastCount = paths.usedCount
    const { fastKinematics } = paths
    const lookers = this.findExposed() ? this.exposed : fastKinematics
    for (let i = 0; i < fastCount; i++) this.findHits(paths.used[i], true)
    for (let i = 0; i < lookers.count; i++) this.findHits(paths.of(lookers.items[i]), true)
    while (this.queue.count > 0) this.solve(this.queue.pop())
  }

  private isFast(body: number): boolean {
    const { bodies, paths } = this.parts
    return paths.outrunsEngine(body) && (this.sweepsAll || bodies.get(body).values.ccd)
  }

  /**
   * Lists the slow dynamic bodies that the fastest kinematic one could outrun. Returns whether they are the fewer, so
   * that they should look for the kinematic bodies. Under platforms that carry crates there are none.
   */
  private findExposed(): boolean {
    const { bodies, paths } = this.parts
    const { exposed } = this
    const { items, count } = paths.fastKinematics
    exposed.clear()
    if (count * IDS_PER_SEARCH <= bodies.ids.highest) return false
    let most = 0
    for (let i = 0; i < count; i++) {
      paths.boundTravel(bound, items[i])
      most = Math.max(most, bound.travel)
    }
    for (let body = 1; body <= bodies.ids.highest && exposed.count < count; body++) {
      if (bodies.motion[body] !== DYNAMIC || !bodies.simulated[body] || paths.peek(body)?.isFast) continue
      paths.boundTravel(bound, body)
      if (bound.travel + most > bodies.safeTravel[body]) exposed.push(body)
    }
    return exposed.count < count
  }

  /** Whether the first pass leaves a pair to this collider, and not to the other one. */
  private looksFirst(path: Path, collider: number, other: number): boolean {
    const { colliders, paths } = this.parts
    const body = colliders.body[other]
    if (paths.fastKinematics.has(body)) return path.isDynamic
    if (!paths.peek(body)?.isFast) return path.isFast
    return path.isFast && path.isDynamic && other > collider
  }

  /** Queues what a path runs into. */
  private findHits(path: Path, isFirstPass: boolean): void {
    const { bodies, colliders, filter, space, paths } = this.parts
    const { nearby } = this
    const members = bodies.get(path.body).colliders
    for (let i = 0; i < members.length; i++) {
      if (colliders.sensor[members[i]] || !filter.isSolved(members[i], path.body)) continue
      space.findNear(members[i], space.everything, nearby)
      for (let k = 0; k < nearby.count; k++) {
        const other = nearby.items[k]
        const isWanted = isFirstPass
          ? this.looksFirst(path, members[i], other)
          : path.isFast || paths.peek(colliders.body[other])?.isFast
        if (isWanted && filter.meeting(members[i], other, true) === SOLVED) {
          this.queueHit(Math.min(members[i], other), Math.max(members[i], other))
        }
      }
    }
  }

  private queueHit(a: number, b: number): void {
    const { colliders, paths, sweeper } = this.parts
    const pathA = paths.of(colliders.body[a])
    const pathB = paths.of(colliders.body[b])
    if ((!this.canTurn(pathA) && !this.canTurn(pathB)) || this.isLeftToEngine(pathA, pathB)) return
    const from = Math.max(pathA.lastLeg.start, pathB.lastLeg.start)
    const hit = this.queue.next
    if (!sweeper.sweep(a, b, from, paths.seconds, Math.max(this.depthOf(a), this.depthOf(b)), hit)) return
    if (!this.parts.oneWay.admits(a, b, hit)) return
    hit.a = a
    hit.b = b
    hit.legsA = pathA.legCount
    hit.legsB = pathB.legCount
    this.queue.push()
  }

  /** Bodies that are fast but move alike, as in a shower of debris, meet gently enough for the engine's next step. */
  private isLeftToEngine(pathA: Path, pathB: Path): boolean {
    const { motion, safeTravel, turnReach } = this.parts.bodies
    const a = pathA.body
    const b = pathB.body
    const closing = length(subtract(relative, pathA.lastLeg.linear, pathB.lastLeg.linear))
    const turning = length(pathA.lastLeg.angular) * turnReach[a] + length(pathB.lastLeg.angular) * turnReach[b]
    const safe = (motion[a] === DYNAMIC ? safeTravel[a] : 0) + (motion[b] === DYNAMIC ? safeTravel[b] : 0)
    return (closing + turning) * this.parts.paths.seconds <= safe
  }

  private depthOf(collider: number): number {
    const { bodies, colliders, paths, recorder } = this.parts
    const body = colliders.body[collider]
    return bodies.motion[body] === DYNAMIC && paths.of(body).isFast ? recorder.depthOf(collider) : 0
  }

  private canTurn(path: Path): boolean {
    return path.isDynamic && !path.isHalted
  }

  private solve(hit: PendingHit): void {
    const { colliders, paths, hitSolver } = this.parts
    const pathA = paths.of(colliders.body[hit.a])
    const pathB = paths.of(colliders.body[hit.b])
    if (pathA.legCount !== hit.legsA || pathB.legCount !== hit.legsB) return
    const time = hitSolver.solve(hit)
    const isBlocked = pathA.isHalted || pathB.isHalted
    const turnsA = this.turn(pathA, time, isBlocked)
    const turnsB = this.turn(pathB, time, isBlocked)
    if (turnsA) this.findHits(pathA, false)
    if (turnsB) this.findHits(pathB, false)
  }

  /** Sends a body on from `time` with its new velocity. Returns false if its path is not ours to change. */
  private turn(path: Path, time: number, isBlocked: boolean): boolean {
    const { bodies, paths, space, hitSolver } = this.parts
    const { body } = path
    if (bodies.motion[body] !== DYNAMIC) return false
    bodies.beginStep(body)
    const halts = !path.isHalted && (isBlocked || path.legCount > MAX_HITS)
    if (halts) hitSolver.takeBackFall(body)
    bodies.commitVelocity(body)
    if (path.isHalted) return false
    path.isHalted = halts
    path.isFast ||= this.isFast(body)
    path.turn(time, bodies.states)
    writePose(bodies.states, body * STATE_STRIDE, path.poseAt(pose, paths.seconds))
    bodies.poseDirty.add(body)
    space.outdate(body)
    return true
  }
}
