import { IntList } from '../../base/collections/int-list.js'
import { ANY_DOUBLE } from '../../base/math/double.js'
import { composePoses, createPose } from '../../base/math/pose.js'
import type { Vec3 } from '../../base/math/types.js'
import { readVector, setVector, vec3 } from '../../base/math/vector.js'
import { castConvex, castRay } from '../../geometry/casts/cast.js'
import { overlaps } from '../../geometry/distance/closest.js'
import { Placed } from '../../geometry/placed.js'
import type { Part } from '../../geometry/shapes/geometry.js'
import { createTouch } from '../../geometry/touch.js'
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

/** A ray or a shape that is held against the colliders. A predicate may start another query, so each has its own. */
export class Probe {
  readonly filter: CompiledFilter
  readonly pose = createPose()
  /** None for a ray. */
  parts: readonly Part[] = []
  private readonly direction = vec3()
  private readonly centre = vec3()
  private readonly extents = vec3()
  private readonly candidates = new IntList()
  private first: Hit | undefined
  private all: Hit[] = []

  constructor(private readonly simulation: Simulation) {
    this.filter = new CompiledFilter(simulation)
  }

  /** Fills `out` with the first hit along a unit `direction`, if there is one. Of equals, the lowest entity wins. */
  castFirst(direction: Vec3, maxDistance: number, out: Hit): boolean {
    out.entity = 0
    this.first = out
    this.cast(direction, maxDistance)
    return out.entity !== 0
  }

  /** The first hit on each collider, nearest first. */
  castAll(direction: Vec3, maxDistance: number): Hit[] {
    this.first = undefined
    this.all = []
    this.cast(direction, maxDistance)
    return this.all.sort((a, b) => a.distance - b.distance || a.entity - b.entity)
  }

  /** The colliders that the shape overlaps, in rising order. */
  overlap(): number[] {
    const { space, changes } = this.simulation
    const { candidates } = this
    changes.apply()
    candidates.clear()
    space.refresh(space.everything).tree.query(this.measure(), candidates)
    const sorted = Array.from(candidates.items.slice(0, candidates.count).sort())
    return sorted.filter((collider) => this.filter.passes(collider) && this.overlaps(collider))
  }

  private cast(direction: Vec3, maxDistance: number): void {
    const { space, changes } = this.simulation
    const { centre, extents } = this
    changes.apply()
    const { tree } = space.refresh(space.everything)
    readVector(this.direction, direction)
    readVector(centre, this.pose.position)
    setVector(extents, 0, 0, 0)
    if (this.parts.length > 0) this.measure()
    for (let axis = 0; axis < 3 && this.parts.length > 0; axis++) {
      centre[axis] = (bounds[axis] + bounds[axis + 3]) / 2
      extents[axis] = bounds[axis + 3] - centre[axis]
    }
    tree.cast(centre, this.direction, maxDistance, extents, this.visit)
  }

  private readonly visit = (collider: number, maxDistance: number): number => {
    const { bodies, filter } = this.simulation
    if (bodies.mover[collider] && filter.hasStandIn(collider)) return maxDistance
    if (!this.filter.passes(collider) || !this.castAt(collider, maxDistance)) return maxDistance
    const { first } = this
    if (!first) {
      this.all.push(this.describe(collider, createHit()))
      return maxDistance
    }
    const isBetter =
      nearest.distance < first.distance || (nearest.distance === first.distance && collider < first.entity)
    if (first.entity === 0 || isBetter) this.describe(collider, first)
    return first.distance
  }

  /** Sets `nearest`. */
  private castAt(collider: number, maxDistance: number): boolean {
    const { colliders, space } = this.simulation
    const targets = colliders.get(collider).bodyParts
    let reach = maxDistance
    let found = false
    for (let i = 0; i < targets.length; i++) {
      space.place(target, targets[i], colliders.body[collider])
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

  private overlaps(collider: number): boolean {
    const { colliders, space } = this.simulation
    return colliders.get(collider).bodyParts.some((part) => {
      space.place(target, part, colliders.body[collider])
      return this.parts.some((_, index) => overlaps(this.place(index), target))
    })
  }

  private describe(collider: number, out: Hit): Hit {
    const { bodies, colliders } = this.simulation
    out.entity = collider
    out.body = bodies.entity[colliders.body[collider]]
    copyTouch(out, nearest)
    return out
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
