import { IntList } from '../../base/collections/int-list.js'
import type { IntSet } from '../../base/collections/int-set.js'
import { sortByKey } from '../../base/collections/sort.js'
import { createPose } from '../../base/math/pose.js'
import { rotate, rotateBack } from '../../base/math/quaternion.js'
import type { Vec3 } from '../../base/math/types.js'
import { add, multiply, normalize, readVector, scale, subtract, vec3 } from '../../base/math/vector.js'
import type { StateStore } from '../../base/store/state-store.js'
import type { Value } from '../../base/store/values.js'
import { Placed } from '../../geometry/placed.js'
import { isSurface } from '../../geometry/shapes/geometry.js'
import { OFFSET, PLANE, Planes } from '../../geometry/volumes/planes.js'
import { type DirectionParts, toWorld } from '../colliders/directions.js'
import type { Filter } from '../colliders/filter.js'
import type { Space } from '../space.js'
import type { FluidValues, GravityValues, WindValues } from './values.js'

const ORIGIN = vec3()
const POINT = { spread: 0 }
const bounds = new Float64Array(6)
const placed = new Placed()
const planes = new Planes()
const pose = createPose()
const toward = vec3()

export interface FieldTableParts extends DirectionParts {
  filter: Filter
  space: Space
  settings: { readonly value: { readonly gravity: Vec3 } }
}

/** Every `Fluid`, `GravityField` and `Wind`, by entity. Each fills the sensor on its entity, which is its volume. */
export class FieldTable {
  readonly fluids: Map<number, FluidValues>
  readonly gravities: Map<number, GravityValues>
  readonly winds: Map<number, WindValues>
  /** The entities with any of them, and those whose fields have changed since the last step. */
  readonly all: IntSet
  readonly changed: IntSet
  /** Metres. No wave rises further above its volume. */
  readonly waveReach: Value<number>
  /** What `findNear` has found, in rising order. */
  readonly nearby = new IntList()

  constructor(
    store: StateStore,
    readonly parts: FieldTableParts,
  ) {
    this.fluids = store.map()
    this.gravities = store.map()
    this.winds = store.map()
    this.all = store.intSet()
    this.changed = store.intSet()
    this.waveReach = store.value(0)
  }

  /** Call after each change of the three maps. */
  notice(entity: number): void {
    this.changed.add(entity)
    if (this.fluids.has(entity) || this.gravities.has(entity) || this.winds.has(entity)) this.all.add(entity)
    else this.all.delete(entity)
  }

  /** Whether an entity has a simulated sensor with an inside. */
  isActive(field: number): boolean {
    const { colliders } = this.parts
    if (!this.all.has(field) || colliders.body[field] === 0 || !colliders.sensor[field]) return false
    const { bodyParts } = colliders.get(field)
    for (let i = 0; i < bodyParts.length; i++) if (isSurface(bodyParts[i].geometry)) return false
    return true
  }

  /** Whether a field's filter accepts any solid collider of a body. It acts on one that has none, and on body 0. */
  actsOn(field: number, body: number): boolean {
    const { bodies, colliders, filter } = this.parts
    if (body === 0) return true
    const members = bodies.get(body).colliders
    let hasSolid = false
    for (let i = 0; i < members.length; i++) {
      if (colliders.sensor[members[i]]) continue
      if (filter.accepts(field, members[i])) return true
      hasSolid = true
    }
    return !hasSolid && colliders.body[field] !== body
  }

  /** Sets `nearby` to the fields that may act on `body` within `radius` of a point. */
  findNear(point: Vec3, { radius }: { radius: number }, body: number): void {
    const { space } = this.parts
    const { nearby } = this
    nearby.clear()
    if (this.all.count === 0) return
    for (let axis = 0; axis < 3; axis++) {
      bounds[axis] = point[axis] - radius - this.waveReach.value
      bounds[axis + 3] = point[axis] + radius + this.waveReach.value
    }
    space.refresh(space.watchers).tree.query(bounds, nearby)
    const { items, count } = nearby
    nearby.clear()
    for (let i = 0; i < count; i++) if (this.isActive(items[i]) && this.actsOn(items[i], body)) nearby.push(items[i])
    sortByKey(nearby.items, nearby.count)
  }

  hasMediumNearby(): boolean {
    const { items, count } = this.nearby
    for (let i = 0; i < count; i++) if (this.fluids.has(items[i]) || this.winds.has(items[i])) return true
    return false
  }

  contains(field: number, point: Vec3): boolean {
    const { colliders, space } = this.parts
    const { bodyParts } = colliders.get(field)
    for (let i = 0; i < bodyParts.length; i++) {
      planes.setBounds(space.place(placed, bodyParts[i], colliders.body[field]), point, POINT)
      let at = 0
      while (at < planes.end && planes.numbers[at + OFFSET] >= 0) at += PLANE
      if (at === planes.end) return true
    }
    return false
  }

  /** The world position of a point in the space of a simulated collider. */
  locate(out: Vec3, field: number, local: Vec3): Vec3 {
    const { bodies, colliders } = this.parts
    const { values, offset, madeFor } = colliders.get(field)
    const body = colliders.body[field]
    add(out, values.center, rotate(out, values.rotation, local))
    if (madeFor) multiply(out, out, madeFor.scale)
    add(out, offset.position, rotate(out, offset.rotation, out))
    const { frame } = bodies.get(body)
    rotateBack(out, frame.rotation, subtract(out, out, frame.position))
    bodies.readPose(pose, body)
    return add(out, pose.position, rotate(out, pose.rotation, out))
  }

  /**
   * Sets `out` to the gravity at a point, among the fields of `nearby`, and returns whether any holds it. Of equal priorities
   * the field with the nearest centre wins.
   */
  readGravity(out: Vec3, point: Vec3): boolean {
    const { nearby } = this
    let best: GravityValues | undefined
    let least = 0
    for (let i = 0; i < nearby.count && this.gravities.size > 0; i++) {
      const field = nearby.items[i]
      const values = this.gravities.get(field)
      if (!values || (best && values.priority < best.priority) || !this.contains(field, point)) continue
      const distance = normalize(subtract(toward, this.locate(toward, field, values.point ?? ORIGIN), point))
      if (best && values.priority === best.priority && distance >= least) continue
      best = values
      least = distance
      if (!values.point) toWorld(toward, this.parts, field, values.direction)
      const share = values.point && values.falloffRadius ? Math.min(values.falloffRadius / distance, 1) : 1
      scale(out, toward, values.strength * share * share)
    }
    if (!best) readVector(out, this.parts.settings.value.gravity)
    return best !== undefined
  }
}
