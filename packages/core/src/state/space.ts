import { type BodyPart, CONTACT_RANGE, STATE_ROTATION, STATE_STRIDE } from '../backend/engine.js'
import type { IntList } from '../base/collections/int-list.js'
import type { IntSet } from '../base/collections/int-set.js'
import { composePoses, createPose, readPose } from '../base/math/pose.js'
import { rotate } from '../base/math/quaternion.js'
import type { Vec3 } from '../base/math/types.js'
import { add, length, readVector, subtract, vec3 } from '../base/math/vector.js'
import { STATIC } from '../base/roles.js'
import type { StateStore } from '../base/store/state-store.js'
import { closestPoints, overlaps } from '../geometry/distance/closest.js'
import { Placed } from '../geometry/placed.js'
import { createTouch, type Touch } from '../geometry/touch.js'
import { BoundsTree } from '../geometry/trees/bounds-tree.js'
import type { BodyTable } from './bodies/body-table.js'
import { type ColliderTable, SPHERE_STRIDE } from './colliders/collider-table.js'
import type { Paths } from './paths.js'

/** Metres that a collider can move before its leaf in a tree must. */
const LEAF_MARGIN = 0.1

const pose = createPose()
const centre = vec3()
const localCentre = vec3()
const bounds = new Float64Array(6)
const partBounds = new Float64Array(6)
const placedA = new Placed()
const placedB = new Placed()
const candidate = createTouch()

function includeSphere(middle: Vec3, radius: number): void {
  for (let axis = 0; axis < 3; axis++) {
    bounds[axis] = Math.min(bounds[axis], middle[axis] - radius)
    bounds[axis + 3] = Math.max(bounds[axis + 3], middle[axis] + radius)
  }
}

export function copyTouch(out: Touch, touch: Touch): void {
  out.distance = touch.distance
  readVector(out.point, touch.point)
  readVector(out.normal, touch.normal)
}

/** A tree of some colliders, which catches up with their bodies only when it is used. */
export class ColliderIndex {
  readonly tree: BoundsTree
  readonly outdated: IntSet

  /** For each collider, its leaf plus one, or zero. */
  private readonly leaves: Int32Array

  constructor(
    store: StateStore,
    readonly wants: (collider: number, body: number) => boolean,
  ) {
    this.tree = store.add(new BoundsTree(LEAF_MARGIN))
    this.outdated = store.intSet()
    this.leaves = store.column(Int32Array)
  }

  put(collider: number, box: Float64Array): void {
    if (this.leaves[collider] !== 0) {
      this.tree.move(this.leaves[collider] - 1, box)
      return
    }
    this.leaves[collider] = this.tree.insert(collider, box) + 1
  }

  remove(collider: number): void {
    if (this.leaves[collider] === 0) return
    this.tree.remove(this.leaves[collider] - 1)
    this.leaves[collider] = 0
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

/** Where the simulated colliders are. Queries, sensors and sweeps all look here, and never ask the engine. */
export class Space {
  readonly everything: ColliderIndex
  /** Sensors, and the colliders of kinematic bodies that ask for their contacts. */
  readonly watchers: ColliderIndex
  /** The solid colliders of static bodies. Keeping these up to date costs nothing while other bodies move. */
  readonly statics: ColliderIndex
  observer: SpaceObserver | undefined = undefined

  constructor(
    store: StateStore,
    private readonly bodies: BodyTable,
    private readonly colliders: ColliderTable,
    private readonly paths: Paths,
  ) {
    this.everything = new ColliderIndex(store, () => true)
    this.watchers = new ColliderIndex(
      store,
      (collider, body) => colliders.sensor[collider] === 1 || bodies.watchesSolids[body] === 1,
    )
    this.statics = new ColliderIndex(
      store,
      (collider, body) => bodies.motion[body] === STATIC && colliders.sensor[collider] === 0,
    )
  }

  /** The body has moved. With `isPlaced` the game has put it there, with no path between. */
  outdate(body: number, isPlaced = false): void {
    this.everything.outdated.add(body)
    this.observer?.noticeBody(body, isPlaced)
    if (this.bodies.watches[body]) this.watchers.outdated.add(body)
    if (this.bodies.motion[body] === STATIC) this.statics.outdated.add(body)
  }

  /** The body has been rebuilt. */
  refile(body: number): void {
    this.outdate(body)
    for (const collider of this.bodies.get(body).colliders) {
      this.watchers.remove(collider)
      if (!this.statics.wants(collider, body)) this.statics.remove(collider)
    }
  }

  remove(collider: number): void {
    this.everything.remove(collider)
    this.observer?.noticeRemoval(collider)
    this.statics.remove(collider)
    this.watchers.remove(collider)
  }

  refresh(index: ColliderIndex): ColliderIndex {
    const { bodies } = this
    const { outdated } = index
    // Sorted, so that the tree's shape and the order of its results do not depend on the order of the engine's.
    outdated.sort()
    for (let i = 0; i < outdated.count; i++) {
      const body = outdated.items[i]
      if (!bodies.simulated[body]) continue
      const members = bodies.get(body).colliders
      for (let k = 0; k < members.length; k++) {
        if (index.wants(members[k], body)) index.put(members[k], this.boundsOf(members[k]))
      }
    }
    outdated.clear()
    return index
  }

  /** Lists the colliders of `index` that `collider` may be near, or have been near during this slice. */
  findNear(collider: number, index: ColliderIndex, out: IntList): void {
    out.clear()
    this.refresh(index).tree.query(this.boundsOf(collider), out)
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
    for (let axis = 0; axis < 3; axis++) {
      bounds[axis] = Number.POSITIVE_INFINITY
      bounds[axis + 3] = Number.NEGATIVE_INFINITY
    }
    if (bodies.movesInSlice(body)) this.includeSweep(collider, body)
    else this.includeParts(collider, body)
    return bounds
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
    if (hasTurns || offset === 0) {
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
