import { type BodyPart, CONTACT_RANGE, STATE_ROTATION, STATE_STRIDE } from '../backend/engine.js'
import type { Archive, Serializable } from '../base/archive.js'
import type { Clock } from '../base/clock.js'
import type { IntList } from '../base/collections/int-list.js'
import { IntSet } from '../base/collections/int-set.js'
import { composePoses, createPose, readPose } from '../base/math/pose.js'
import { rotate } from '../base/math/quaternion.js'
import type { Vec3 } from '../base/math/types.js'
import { add, length, readVector, subtract, vec3 } from '../base/math/vector.js'
import { STATIC } from '../base/roles.js'
import type { StateStore } from '../base/store/state-store.js'
import { closestPoints, overlaps } from '../geometry/distance/closest.js'
import { Placed } from '../geometry/placed.js'
import { isSurface } from '../geometry/shapes/geometry.js'
import { createTouch, type Touch } from '../geometry/touch.js'
import { BoundsTree } from '../geometry/trees/bounds-tree.js'
import type { BodyTable } from './bodies/body-table.js'
import { type ColliderTable, SPHERE_STRIDE } from './colliders/collider-table.js'
import { KernelColliders } from './colliders/kernel-colliders.js'
import type { Paths } from './paths.js'

const pose = createPose()
const centre = vec3()
const localCentre = vec3()
const bounds = new Float64Array(6)
const partBounds = new Float64Array(6)
const placedA = new Placed()
const placedB = new Placed()
const candidate = createTouch()
/** For a physics that is dropped without being disposed. */
const dropped = new FinalizationRegistry<KernelColliders>((copy) => copy.clear())

function includeSphere(middle: Vec3, radius: number): void {
  for (let axis = 0; axis < 3; axis++) {
    bounds[axis] = Math.min(bounds[axis], middle[axis] - radius)
    bounds[axis + 3] = Math.max(bounds[axis + 3], middle[axis] + radius)
  }
}

function hasTriangles({ geometry }: BodyPart): boolean {
  return isSurface(geometry)
}

export function copyTouch(out: Touch, touch: Touch): void {
  out.distance = touch.distance
  readVector(out.point, touch.point)
  readVector(out.normal, touch.normal)
}

/** A tree of some colliders, which catches up with their bodies only when it is used. */
export class ColliderIndex {
  readonly tree = new BoundsTree()
  readonly outdated: IntSet
  /** The bodies whose boxes hold their way through the slice `sweptAt`. */
  readonly swept: IntSet
  sweptAt = 0

  constructor(
    capacity: number,
    readonly wants: (collider: number, body: number) => boolean,
  ) {
    this.outdated = new IntSet(capacity)
    this.swept = new IntSet(capacity)
  }
}

/** Follows where the colliders are from tick to tick. */
export interface SpaceObserver {
  /** The body has moved, or been rebuilt. */
  noticeBody(body: number, isPlaced: boolean): void
  /** The collider has left the simulation. */
  noticeRemoval(collider: number): void
  /** A tick has begun, and has changed nothing yet. */
  beginTick(): void
}

/**
 * Where the simulated colliders are. Queries, sensors and sweeps all look here, and never ask the engine. All that it
 * keeps is a cache: a collider's box in a refreshed tree follows from the tables alone.
 */
export class Space implements Serializable {
  readonly everything: ColliderIndex
  /** Sensors, and the colliders of kinematic bodies that ask for their contacts. */
  readonly watchers: ColliderIndex
  /** The solid colliders of static bodies. Keeping these up to date costs nothing while other bodies move. */
  readonly statics: ColliderIndex
  /** It is up to date for the colliders of a refreshed index. */
  readonly inKernel = new KernelColliders()
  /** By body: its collider, if it has just one and the kernel has its shape. That spares fetching two records. */
  readonly soleCollider: Int32Array
  observer: SpaceObserver | undefined = undefined
  /** Counts the calls of `doubtAll`, for other caches of where things are. */
  doubts = 0
  private readonly indices: readonly ColliderIndex[]
  private isInDoubt = false

  constructor(
    private readonly store: StateStore,
    private readonly bodies: BodyTable,
    private readonly colliders: ColliderTable,
    private readonly paths: Paths,
    private readonly clock: Clock,
  ) {
    const { capacity } = store
    this.everything = new ColliderIndex(capacity, () => true)
    this.watchers = new ColliderIndex(
      capacity,
      (collider, body) => colliders.sensor[collider] === 1 || bodies.watchesSolids[body] === 1,
    )
    this.statics = new ColliderIndex(
      capacity,
      (collider, body) => bodies.motion[body] === STATIC && colliders.sensor[collider] === 0,
    )
    this.indices = [this.everything, this.watchers, this.statics]
    this.soleCollider = new Int32Array(capacity)
    store.add(this)
    dropped.register(this, this.inKernel)
  }

  /** The body has moved. With `isPlaced` the game has put it there, with no path between. */
  outdate(body: number, isPlaced = false): void {
    this.observer?.noticeBody(body, isPlaced)
    this.outdateIndices(body)
  }

  /** As `outdate`, for bodies that are not static. */
  outdateAll(moved: IntList | IntSet): void {
    const { observer, bodies } = this
    const { items, count } = moved
    const { watches } = bodies
    if (observer) for (let i = 0; i < count; i++) observer.noticeBody(items[i], false)
    this.everything.outdated.addAll(moved, bodies.ids.highest)
    for (let i = 0; i < count; i++) if (watches[items[i]]) this.watchers.outdated.add(items[i])
  }

  /** The body has been rebuilt. */
  refile(body: number): void {
    this.outdate(body)
    this.soleCollider[body] = 0
    for (const collider of this.bodies.get(body).colliders) {
      this.review(this.watchers, collider, body)
      this.review(this.statics, collider, body)
      // An engine searches a surface whether or not anything here does, and its tree should go when the collider does.
      if (this.colliders.get(collider).bodyParts.some(hasTriangles)) this.inKernel.writeShape(collider, this.colliders)
    }
  }

  remove(collider: number): void {
    this.observer?.noticeRemoval(collider)
    this.forget(collider)
  }

  /** Call before the slice's paths are cleared, since the boxes of those with turns shrink then. */
  endSlice(): void {
    const { used, usedCount } = this.paths
    for (let i = 0; i < usedCount; i++) if (used[i].legCount > 1) this.outdateIndices(used[i].body)
  }

  refresh(index: ColliderIndex): ColliderIndex {
    if (this.isInDoubt) this.reconcile()
    if (index.outdated.count > 0 || index.sweptAt !== this.clock.slices) this.catchUp(index)
    return index
  }

  /** Lists, in rising order, the colliders of `index` that `collider` may be near, or have been near during this slice. */
  findNear(collider: number, index: ColliderIndex, out: IntList): void {
    out.clear()
    this.refresh(index).tree.query(this.boundsOf(collider), out)
  }

  /** Brings the kernel's copy of a collider up to date, and returns its box, which holds until the next call. */
  update(collider: number): Float64Array {
    const { bodies, colliders, inKernel } = this
    const body = colliders.body[collider]
    if (this.soleCollider[body] !== collider || inKernel.parts[collider] === undefined) {
      inKernel.writeShape(collider, colliders)
      this.soleCollider[body] = bodies.get(body).colliders.length === 1 ? collider : 0
    }
    inKernel.writePose(collider, bodies.states, body)
    return this.boundsOf(collider)
  }

  serialize(archive: Archive): void {
    if (archive.isLoading) this.doubtAll()
  }

  /** Any body may be elsewhere than the trees have it, though none has moved. */
  doubtAll(): void {
    this.isInDoubt = true
    this.doubts++
  }

  dispose(): void {
    for (const index of this.indices) index.tree.clear()
    this.inKernel.clear()
  }

  /** Places a part of `body` where `states` has that body. */
  place(out: Placed, part: BodyPart, body: number, states = this.bodies.states): Placed {
    composePoses(pose, readPose(pose, states, body * STATE_STRIDE), part)
    return out.setPose(part.geometry, pose)
  }

  overlap(a: number, b: number): boolean {
    return this.compare(a, b, 0, undefined)
  }

  /** The nearest or deepest points of two colliders, unless they are more than `maxDistance` apart. */
  nearest(a: number, b: number, maxDistance: number, out: Touch): boolean {
    return this.compare(a, b, maxDistance, out)
  }

  private outdateIndices(body: number): void {
    this.everything.outdated.add(body)
    if (this.bodies.watches[body]) this.watchers.outdated.add(body)
    if (this.bodies.motion[body] === STATIC) this.statics.outdated.add(body)
  }

  private forget(collider: number): void {
    for (let i = 0; i < this.indices.length; i++) this.indices[i].tree.remove(collider)
    this.inKernel.remove(collider)
  }

  private catchUp(index: ColliderIndex): void {
    const { bodies, clock } = this
    const { outdated, swept } = index
    if (index.sweptAt !== clock.slices) {
      for (let i = 0; i < swept.count; i++) outdated.add(swept.items[i])
      swept.clear()
      index.sweptAt = clock.slices
    }
    const { items, count } = outdated
    outdated.clear()
    for (let i = 0; i < count; i++) {
      const body = items[i]
      if (!bodies.simulated[body]) continue
      if (this.soleCollider[body] !== 0) this.file(this.soleCollider[body], body, index)
      else this.fileAll(bodies.get(body).colliders, body, index)
      if (bodies.movesInSlice(body)) swept.add(body)
    }
  }

  private fileAll(members: readonly number[], body: number, index: ColliderIndex): void {
    for (let i = 0; i < members.length; i++) this.file(members[i], body, index)
  }

  private file(collider: number, body: number, index: ColliderIndex): void {
    if (index === this.everything || index.wants(collider, body)) index.tree.put(collider, this.update(collider))
  }

  /** After a restore or a shift of the origin, outdates what is no longer as the kernel has it. */
  private reconcile(): void {
    const { bodies, colliders, inKernel, indices } = this
    this.isInDoubt = false
    this.soleCollider.fill(0, 0, bodies.ids.peak + 1)
    for (let collider = 1; collider <= this.store.entityIds.peak; collider++) {
      const body = colliders.body[collider]
      if (body === 0) {
        if (inKernel.parts[collider]) this.forget(collider)
        continue
      }
      const isMisfiled = this.review(this.watchers, collider, body) + this.review(this.statics, collider, body) > 0
      if (isMisfiled || bodies.movesInSlice(body) || !inKernel.isCurrent(collider, colliders, bodies.states)) {
        this.outdateIndices(body)
      }
    }
    // The slices from here on have the numbers of those that were taken back.
    for (let i = 0; i < indices.length; i++) indices[i].sweptAt = -1
  }

  /** Takes a collider out of an index that does not want it. Returns 1 if one that does lacks it. */
  private review({ tree, wants }: ColliderIndex, collider: number, body: number): number {
    if (wants(collider, body)) return tree.has(collider) ? 0 : 1
    tree.remove(collider)
    return 0
  }

  private compare(a: number, b: number, maxDistance: number, out: Touch | undefined): boolean {
    const { colliders } = this
    const partsA = colliders.get(a).bodyParts
    const partsB = colliders.get(b).bodyParts
    let found = false
    for (let i = 0; i < partsA.length; i++) {
      this.place(placedA, partsA[i], colliders.body[a])
      for (let k = 0; k < partsB.length; k++) {
        this.place(placedB, partsB[k], colliders.body[b])
        const reach = partsA[i].geometry.outerRadius + partsB[k].geometry.outerRadius + maxDistance
        subtract(centre, placedA.position, placedB.position)
        if (centre[0] ** 2 + centre[1] ** 2 + centre[2] ** 2 > reach ** 2) continue
        if (!out) {
          if (overlaps(placedA, placedB)) return true
        } else if (closestPoints(placedA, placedB, maxDistance, candidate)) {
          if (!found || candidate.distance < out.distance) copyTouch(out, candidate)
          found = true
        }
      }
    }
    return found
  }

  /** A box that holds a collider and its contacts: all through this slice, if it moves. Holds until the next call. */
  private boundsOf(collider: number): Float64Array {
    const { bodies, colliders } = this
    const body = colliders.body[collider]
    if (bodies.movesInSlice(body) && this.fitStraightSweep(collider, body)) return bounds
    for (let axis = 0; axis < 3; axis++) {
      bounds[axis] = Number.POSITIVE_INFINITY
      bounds[axis + 3] = Number.NEGATIVE_INFINITY
    }
    if (bodies.movesInSlice(body)) this.includeSweep(collider, body)
    else this.includeParts(collider, body)
    return bounds
  }

  /** The usual case of `includeSweep`: a collider about its body's centre, on a straight path. */
  private fitStraightSweep(collider: number, body: number): boolean {
    const { before, states } = this.bodies
    const { spheres } = this.colliders
    const sphere = collider * SPHERE_STRIDE
    if (spheres[sphere] !== 0 || spheres[sphere + 1] !== 0 || spheres[sphere + 2] !== 0) return false
    if (this.hasTurns(body)) return false
    const radius = spheres[sphere + 3] + CONTACT_RANGE
    for (let axis = 0, at = body * STATE_STRIDE; axis < 3; axis++, at++) {
      // Without `Math.min`, whose branches are hard to predict.
      const middle = (before[at] + states[at]) / 2
      const half = Math.abs(states[at] - before[at]) / 2 + radius
      bounds[axis] = middle - half
      bounds[axis + 3] = middle + half
    }
    return true
  }

  private hasTurns(body: number): boolean {
    return (this.paths.peek(body)?.legCount ?? 1) > 1
  }

  private includeParts(collider: number, body: number): void {
    const parts = this.colliders.get(collider).bodyParts
    for (let i = 0; i < parts.length; i++) {
      this.place(placedA, parts[i], body).bounds(partBounds)
      for (let axis = 0; axis < 3; axis++) {
        bounds[axis] = Math.min(bounds[axis], partBounds[axis] - CONTACT_RANGE)
        bounds[axis + 3] = Math.max(bounds[axis + 3], partBounds[axis + 3] + CONTACT_RANGE)
      }
    }
  }

  private includeSweep(collider: number, body: number): void {
    const { before, states } = this.bodies
    const { spheres } = this.colliders
    const at = body * STATE_STRIDE
    const offset = length(readVector(localCentre, spheres, collider * SPHERE_STRIDE))
    const radius = spheres[collider * SPHERE_STRIDE + 3] + CONTACT_RANGE
    const path = this.paths.peek(body)
    const hasTurns = path !== undefined && path.legCount > 1
    if (hasTurns) for (let i = 1; i < path.legCount; i++) includeSphere(path.legs[i].pose.position, radius + offset)
    if (hasTurns) {
      includeSphere(readVector(centre, before, at), radius + offset)
      includeSphere(readVector(centre, states, at), radius + offset)
      return
    }
    // The arc of a turn by an angle a bulges by offset × (1 − cos(a / 2)) from its chord.
    let cosine = 0
    for (let i = at + STATE_ROTATION; i < at + STATE_ROTATION + 4; i++) cosine += before[i] * states[i]
    const bulge = offset * Math.max(1 - Math.abs(cosine), 0)
    readPose(pose, before, at)
    includeSphere(add(centre, pose.position, rotate(centre, pose.rotation, localCentre)), radius + bulge)
    readPose(pose, states, at)
    includeSphere(add(centre, pose.position, rotate(centre, pose.rotation, localCentre)), radius + bulge)
  }
}
