import { type BodyPart, LAYER_WORDS } from '../../backend/engine.js'
import { IntList } from '../../base/collections/int-list.js'
import { ANY_DOUBLE } from '../../base/math/double.js'
import { composePoses, createPose } from '../../base/math/pose.js'
import type { Vec3 } from '../../base/math/types.js'
import { readVector, setVector, vec3 } from '../../base/math/vector.js'
import { castConvex, castRay } from '../../geometry/casts/cast.js'
import { readHit } from '../../geometry/casts/ray.js'
import { overlaps } from '../../geometry/distance/closest.js'
import { Placed } from '../../geometry/placed.js'
import type { Part } from '../../geometry/shapes/geometry.js'
import { createTouch } from '../../geometry/touch.js'
import { type BoundsTree, passVector } from '../../geometry/trees/bounds-tree.js'
import { kernel, views } from '../../kernel/space-kernel.js'
import { DIRECTION, LAYER_MASK, MAX_SKIPPED, ORIGIN, REACH, SKIPPED } from '../../kernel/space-layout.js'
import { copyTouch } from '../../state/space.js'
import type { Simulation } from '../../tick/simulation.js'
import { CompiledFilter } from './query-filter.js'

/** Where a ray or a shape first meets a collider, in world space. */
export interface Hit {
  /** The collider. */
  entity: number
  /** The entity with the `Rigidbody` that the collider belongs to, or else the collider. */
  body: number
  /** Metres travelled; 0 if the cast starts inside. */
  distance: number
  /** On the collider. */
  point: Vec3
  /** Unit length, out of the collider. */
  normal: Vec3
}

export function createHit(): Hit {
  return { entity: 0, body: 0, distance: ANY_DOUBLE, point: vec3(), normal: vec3() }
}

const partPose = createPose()
const own = new Placed()
const target = new Placed()
const touch = createTouch()
const nearest = createTouch()
const bounds = new Float64Array(6)
const partBounds = new Float64Array(6)

function describe(out: Hit, collider: number, bodyEntity: number): Hit {
  out.entity = collider
  out.body = bodyEntity
  copyTouch(out, nearest)
  return out
}

/** A ray or a shape that is held against the colliders. A predicate may start another query, so each has its own. */
export class Probe {
  readonly filter: CompiledFilter
  readonly pose = createPose()
  /** None for a ray. */
  parts: readonly Part[] = []
  /** Where a cast goes, with unit length, and for how many metres. */
  readonly direction = vec3()
  reach = ANY_DOUBLE
  /** The box around the shape, where it starts. */
  protected readonly centre = vec3()
  protected readonly extents = vec3()
  private readonly candidates = new IntList()
  /** The colliders that this ray has hit, and that the filter has turned down. */
  private readonly skipped = new IntList()
  protected first: Hit | undefined
  private all: Hit[] = []

  constructor(protected readonly simulation: Simulation) {
    this.filter = new CompiledFilter(simulation)
  }

  /** Fills `out` with the first hit, if there is one. Of equals, the lowest slot wins. */
  castFirst(out: Hit): boolean {
    out.entity = 0
    this.first = out
    this.cast()
    if (out.entity === 0) return false
    this.giveIds(out)
    return true
  }

  /** The first hit on each collider, nearest first. */
  castAll(): Hit[] {
    this.first = undefined
    this.all = []
    this.cast()
    this.all.sort((a, b) => a.distance - b.distance || a.entity - b.entity)
    for (const hit of this.all) this.giveIds(hit)
    return this.all
  }

  /** The slots of the colliders that the shape overlaps, in rising order. */
  overlap(): number[] {
    const { space, changes, colliders, bodies } = this.simulation
    const { candidates } = this
    changes.apply()
    candidates.clear()
    space.refresh(space.everything).tree.query(this.measure(), candidates)
    const near = Array.from(candidates.items.subarray(0, candidates.count))
    return near.filter(
      (collider) =>
        this.sees(collider) &&
        this.overlaps(colliders.get(collider).bodyParts, colliders.body[collider], bodies.states),
    )
  }

  /** Whether a collider counts, as it is now. */
  protected sees(collider: number): boolean {
    return this.filter.passes(collider)
  }

  protected cast(): void {
    const { space, changes } = this.simulation
    changes.apply()
    const { tree } = space.refresh(space.everything)
    this.skipped.clear()
    if (this.first && this.parts.length === 0 && this.castInKernel(tree, this.first)) return
    this.findBox()
    tree.cast(this.centre, this.direction, this.reach, this.extents, this.visit)
  }

  /**
   * The kernel knows only layers and sensors, so a ray is cast again for each hit that the rest of the filter turns
   * down. Returns false if those are too many.
   */
  private castInKernel(tree: BoundsTree, out: Hit): boolean {
    const { space, bodies, colliders } = this.simulation
    const { filter, skipped } = this
    const { mask } = filter
    while (skipped.count <= MAX_SKIPPED) {
      const { ints, doubles } = views()
      passVector(doubles, ORIGIN, this.pose.position)
      passVector(doubles, DIRECTION, this.direction)
      doubles[REACH >> 3] = this.reach
      for (let i = 0; i < LAYER_WORDS; i++) ints[(LAYER_MASK >> 2) + i] = mask[i]
      for (let i = 0; i < skipped.count; i++) ints[(SKIPPED >> 2) + i] = skipped.items[i]
      const collider = kernel.castAtColliders(tree.address, space.inKernel.table, filter.sensors ? 1 : 0, skipped.count)
      if (collider === 0) return true
      readHit(out)
      if (this.stopsCast(collider)) {
        out.entity = collider
        out.body = bodies.entity[colliders.body[collider]]
        return true
      }
      skipped.push(collider)
    }
    return false
  }

  /** A hit holds slots until its cast has ended. */
  private giveIds(hit: Hit): void {
    const { slots } = this.simulation
    hit.entity = slots.idOf(hit.entity)
    hit.body = slots.idOf(hit.body)
  }

  private stopsCast(collider: number): boolean {
    const { bodies, filter } = this.simulation
    return !(bodies.mover[collider] && filter.hasStandIn(collider)) && this.sees(collider)
  }

  protected findBox(): void {
    const { centre, extents } = this
    readVector(centre, this.pose.position)
    setVector(extents, 0, 0, 0)
    if (this.parts.length > 0) this.measure()
    for (let axis = 0; axis < 3 && this.parts.length > 0; axis++) {
      centre[axis] = (bounds[axis] + bounds[axis + 3]) / 2
      extents[axis] = bounds[axis + 3] - centre[axis]
    }
  }

  private readonly visit = (collider: number, maxDistance: number): number => {
    const { bodies, colliders } = this.simulation
    const { skipped } = this
    for (let i = 0; i < skipped.count; i++) if (skipped.items[i] === collider) return maxDistance
    if (!this.stopsCast(collider)) return maxDistance
    const body = colliders.body[collider]
    if (!this.castAt(colliders.get(collider).bodyParts, body, bodies.states, maxDistance)) return maxDistance
    return this.keepHit(collider, bodies.entity[body], maxDistance)
  }

  /** Takes the hit that `castAt` has found, and returns how far the cast must still look. */
  protected keepHit(collider: number, bodyEntity: number, maxDistance: number): number {
    const { first } = this
    if (!first) {
      this.all.push(describe(createHit(), collider, bodyEntity))
      return maxDistance
    }
    const isBetter =
      nearest.distance < first.distance || (nearest.distance === first.distance && collider < first.entity)
    if (first.entity === 0 || isBetter) describe(first, collider, bodyEntity)
    return first.distance
  }

  /** Casts at the parts of a body, where `states` has that. Sets `nearest`. */
  protected castAt(targets: readonly BodyPart[], body: number, states: Float64Array, maxDistance: number): boolean {
    const { space } = this.simulation
    let reach = maxDistance
    let found = false
    for (let i = 0; i < targets.length; i++) {
      space.place(target, targets[i], body, states)
      for (let k = 0; k === 0 || k < this.parts.length; k++) {
        const hits =
          this.parts.length === 0
            ? castRay(this.pose.position, this.direction, reach, target, touch)
            : castConvex(this.place(k), this.direction, reach, target, touch)
        if (!hits) continue
        copyTouch(nearest, touch)
        reach = touch.distance
        found = true
      }
    }
    return found
  }

  protected overlaps(targets: readonly BodyPart[], body: number, states: Float64Array): boolean {
    return targets.some((part) => {
      this.simulation.space.place(target, part, body, states)
      return this.parts.some((_, index) => overlaps(this.place(index), target))
    })
  }

  private place(index: number): Placed {
    composePoses(partPose, this.pose, this.parts[index])
    return own.set(this.parts[index].geometry, partPose.position, partPose.rotation)
  }

  private measure(): Float64Array {
    for (let index = 0; index < this.parts.length; index++) {
      this.place(index).bounds(index === 0 ? bounds : partBounds)
      for (let axis = 0; axis < 3 && index > 0; axis++) {
        bounds[axis] = Math.min(bounds[axis], partBounds[axis])
        bounds[axis + 3] = Math.max(bounds[axis + 3], partBounds[axis + 3])
      }
    }
    return bounds
  }
}
