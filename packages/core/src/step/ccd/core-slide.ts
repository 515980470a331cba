import type { BodyPart } from '../../backend/engine.js'
import { IntList } from '../../base/collections/int-list.js'
import { ANY_DOUBLE } from '../../base/math/double.js'
import { addScaled, dot, multiply, normalize, readVector, subtract, vec3 } from '../../base/math/vector.js'
import { castConvex, castRay } from '../../geometry/casts/cast.js'
import { Placed } from '../../geometry/placed.js'
import { isSurface } from '../../geometry/shapes/geometry.js'
import { copyTouch, createTouch, TOUCH_DEPTH } from '../../geometry/touch.js'
import type { BodyTable } from '../../state/bodies/body-table.js'
import type { ColliderTable } from '../../state/colliders/collider-table.js'
import { type Filter, SOLVED } from '../../state/colliders/filter.js'
import type { Space } from '../../state/space.js'
import { coreRadiusOf } from './clearances.js'

/** A core that has hit this many surfaces is wedged. */
const MAX_TURNS = 5
/** A blocked part is put back at least this many core radii from the surface, so that rounding cannot bring it to touch. */
const MARGIN_IN_RADII = 2
/** A body cannot be moved off a surface if its free axes have less than this squared share of the normal. */
const MIN_FREEDOM = 0.01

const core = new Placed()
const target = new Placed()
const touch = createTouch()
const nearest = createTouch()
const probe = createTouch()
const at = vec3()
const direction = vec3()
const offset = vec3()
const free = vec3()
const bounds = new Float64Array(6)
const nearby = new IntList()

export interface CoreSlideParts {
  bodies: BodyTable
  colliders: ColliderTable
  filter: Filter
  space: Space
}

/** Moves the core of one part from one place toward another, sliding along the static geometry that is in its way. */
export class CoreSlide {
  readonly from = vec3()
  /** Where it was to go, and after `run` where it got to. */
  readonly to = vec3()
  /** The normals of the surfaces that changed `to`. */
  readonly normals = Array.from({ length: MAX_TURNS }, () => vec3())
  blockCount = 0
  private reach = ANY_DOUBLE

  constructor(private readonly parts: CoreSlideParts) {}

  /** Returns false if it is wedged, and `to` is of no use. */
  run(body: number, part: BodyPart): boolean {
    const { from, to } = this
    const { inertia } = this.parts.bodies.get(body)
    const radius = coreRadiusOf(part)
    const margin = MARGIN_IN_RADII * radius
    this.blockCount = 0
    readVector(at, from)
    for (let turn = 0; turn < MAX_TURNS; turn++) {
      this.reach = normalize(subtract(direction, to, at))
      core.setSphere(radius, at)
      if (this.reach === 0 || !this.findFirstHit(part.collider)) return true
      const { point, normal } = nearest
      addScaled(at, at, direction, nearest.distance)
      // It goes back as far from the surface as it began, but is not lifted off it.
      const began = Math.min(dot(subtract(offset, from, point), normal), part.geometry.innerRadius)
      const missing = Math.max(began, margin) - dot(subtract(offset, to, point), normal)
      if (missing > 0) {
        multiply(free, normal, inertia.inverseMass)
        if (dot(free, normal) * inertia.mass < MIN_FREEDOM) return false
        addScaled(to, to, free, missing / dot(free, normal))
        readVector(this.normals[this.blockCount++], normal)
      }
      this.reach = margin - dot(subtract(offset, at, point), normal)
      if (!this.stepOff(part.collider)) return false
    }
    return false
  }

  /** Moves `at` off the surface that it has hit, by `reach`. Returns false if that would take it through another. */
  private stepOff(own: number): boolean {
    if (this.reach <= 0) return true
    readVector(direction, nearest.normal)
    core.setSphere(0, at)
    if (this.findFirstHit(own) && nearest.distance > 0) return false
    addScaled(at, at, direction, this.reach)
    return true
  }

  /** Sets `nearest`. */
  private findFirstHit(own: number): boolean {
    const { colliders, filter, space } = this.parts
    for (let axis = 0; axis < 3; axis++) {
      const travel = direction[axis] * this.reach
      bounds[axis] = at[axis] + Math.min(travel, 0) - core.rounding
      bounds[axis + 3] = at[axis] + Math.max(travel, 0) + core.rounding
    }
    nearby.clear()
    space.statics.tree.query(bounds, nearby)
    nearest.distance = Number.POSITIVE_INFINITY
    for (let i = 0; i < nearby.count; i++) {
      const other = nearby.items[i]
      if (filter.meeting(own, other) !== SOLVED) continue
      const parts = colliders.get(other).bodyParts
      for (let k = 0; k < parts.length; k++) {
        space.place(target, parts[k], colliders.body[other])
        if (this.hitsTarget() && touch.distance < nearest.distance) copyTouch(nearest, touch)
      }
    }
    return nearest.distance < Number.POSITIVE_INFINITY
  }

  /** A centre that starts inside a solid, or behind a triangle that has no back, is free to leave. */
  private hitsTarget(): boolean {
    if (!castConvex(core, direction, this.reach, target, touch)) return false
    if (touch.distance > 0) return true
    const { geometry } = target
    if (!isSurface(geometry)) return dot(subtract(offset, at, touch.point), touch.normal) > 0
    if (!geometry.isTwoSided) return castRay(at, direction, this.reach + core.rounding, target, touch)
    // A centre that lies on a triangle is in front of it, as it is for an engine and for a ray.
    if (castRay(at, touch.normal, TOUCH_DEPTH, target, probe)) readVector(touch.normal, probe.normal)
    return true
  }
}
