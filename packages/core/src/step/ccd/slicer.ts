import { STATE_LINEAR, STATE_STRIDE } from '../../backend/engine.js'
import { IntList } from '../../base/collections/int-list.js'
import { ANY_DOUBLE } from '../../base/math/double.js'
import { addScaled, dot, length, normalize, readVector, setVector, subtract, vec3 } from '../../base/math/vector.js'
import { STATIC } from '../../base/roles.js'
import { castConvex } from '../../geometry/casts/cast.js'
import { Placed } from '../../geometry/placed.js'
import { createTouch } from '../../geometry/touch.js'
import type { BodyTable } from '../../state/bodies/body-table.js'
import type { ColliderTable } from '../../state/colliders/collider-table.js'
import { type Filter, SOLVED } from '../../state/colliders/filter.js'
import type { Paths } from '../../state/paths.js'
import type { Space } from '../../state/space.js'

/** Triangles have no thickness to catch a body in, so a hit on them takes this many times the slices. */
const SURFACE_FACTOR = 2

const sphere = new Placed()
const target = new Placed()
const touch = createTouch()
const centre = vec3()
const velocity = vec3()
const direction = vec3()
const apart = vec3()
const extents = vec3()

export interface SlicerParts {
  bodies: BodyTable
  colliders: ColliderTable
  filter: Filter
  space: Space
  paths: Paths
}

/** Slicing on demand: looks ahead one tick, and says how many slices it takes for nothing to be stepped over. */
export class Slicer {
  private readonly fast = new IntList()
  private body = 0
  private dt = ANY_DOUBLE
  private needed = ANY_DOUBLE

  constructor(private readonly parts: SlicerParts) {}

  count(dt: number, maxSlices: number): number {
    const { bodies, paths } = this.parts
    const { fast } = this
    paths.seconds = dt
    fast.clear()
    for (let body = 1; body <= bodies.ids.highest; body++) {
      if (bodies.asleep[body] || bodies.motion[body] === STATIC || !bodies.simulated[body]) continue
      if (paths.outrunsEngine(body) && bodies.descriptionOf(body)) fast.push(body)
    }
    this.dt = dt
    this.needed = 1
    for (let i = 0; i < fast.count && this.needed < maxSlices; i++) {
      this.enclose(fast.items[i])
      this.lookAhead()
      for (let k = 0; k < i; k++) this.compareWith(fast.items[k])
    }
    return Math.min(Math.ceil(this.needed), maxSlices)
  }

  private radiusOf(body: number): number {
    const parts = this.parts.bodies.descriptionOf(body)?.parts ?? []
    let radius = 0
    for (let i = 0; i < parts.length; i++) {
      radius = Math.max(radius, length(parts[i].position) + parts[i].geometry.outerRadius)
    }
    return radius
  }

  private enclose(body: number): void {
    const { states } = this.parts.bodies
    const radius = this.radiusOf(body)
    this.body = body
    sphere.setSphere(radius, readVector(centre, states, body * STATE_STRIDE))
    setVector(extents, radius, radius, radius)
    readVector(velocity, states, body * STATE_STRIDE + STATE_LINEAR)
  }

  private lookAhead(): void {
    const { space } = this.parts
    const speed = normalize(readVector(direction, velocity))
    if (speed === 0) setVector(direction, 0, 1, 0)
    space.refresh(space.everything).tree.cast(centre, direction, speed * this.dt, extents, this.visit)
  }

  private readonly visit = (other: number, reach: number): number => {
    const { bodies, colliders, space } = this.parts
    if (!this.meets(other)) return reach
    const spinTravel = this.parts.paths.travelOf(this.body, this.dt) - reach
    const parts = colliders.get(other).bodyParts
    for (let i = 0; i < parts.length; i++) {
      space.place(target, parts[i], colliders.body[other])
      if (!castConvex(sphere, direction, reach, target, touch)) continue
      // The sphere of a box always cuts the floor that it slides on. That counts only if the body closes in on it.
      const closing = Math.max(-dot(direction, touch.normal) * reach, spinTravel)
      if (touch.distance > 0 || closing > bodies.safeTravel[this.body]) this.ask(this.body, target.isSurface)
    }
    return reach
  }

  /** Two fast bodies can meet where neither stands now. */
  private compareWith(other: number): void {
    const { bodies } = this.parts
    subtract(apart, readVector(apart, bodies.states, other * STATE_STRIDE), centre)
    subtract(direction, velocity, readVector(direction, bodies.states, other * STATE_STRIDE + STATE_LINEAR))
    const closing = dot(apart, direction)
    if (closing <= 0) return
    const time = Math.min(closing / dot(direction, direction), this.dt)
    if (length(addScaled(apart, apart, direction, -time)) > extents[0] + this.radiusOf(other)) return
    const members = bodies.get(other).colliders
    for (let i = 0; i < members.length; i++) {
      if (!this.meets(members[i])) continue
      this.ask(this.body, false)
      this.ask(other, false)
    }
  }

  private meets(other: number): boolean {
    const members = this.parts.bodies.get(this.body).colliders
    for (let i = 0; i < members.length; i++) if (this.parts.filter.meeting(members[i], other) === SOLVED) return true
    return false
  }

  private ask(body: number, hitsSurface: boolean): void {
    const slices = this.parts.paths.travelOf(body, this.dt) / this.parts.bodies.safeTravel[body]
    this.needed = Math.max(this.needed, slices * (hitsSurface ? SURFACE_FACTOR : 1))
  }
}
