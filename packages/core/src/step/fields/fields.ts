import { type BodyPart, type Engine, STATE_LINEAR, STATE_STRIDE } from '../../backend/engine.js'
import type { Clock } from '../../base/clock.js'
import { IntList } from '../../base/collections/int-list.js'
import type { IntSet } from '../../base/collections/int-set.js'
import { ANY_DOUBLE } from '../../base/math/double.js'
import { createPose, readPose } from '../../base/math/pose.js'
import type { Vec3 } from '../../base/math/types.js'
import { addScaled, length, readVector, scale, subtract, vec3, writeVector } from '../../base/math/vector.js'
import { DYNAMIC } from '../../base/roles.js'
import type { StateStore } from '../../base/store/state-store.js'
import type { FieldEffects } from '../../state/fields/effects.js'
import { FieldTable } from '../../state/fields/field-table.js'
import { Regions } from '../../state/fields/regions.js'
import { Waves } from '../../state/fields/waves.js'
import type { EngineLink } from '../bodies/engine-link.js'
import { Extent } from './extent.js'
import { FieldChanges, type FieldChangesParts } from './field-changes.js'
import { Pushes, type PushesParts } from './pushes.js'
import { brakeRocking } from './rocking.js'

const NO_PARTS: readonly BodyPart[] = []
const torque = vec3()
const pose = createPose()
const search = { radius: ANY_DOUBLE }
const gravity = vec3()
const spare = vec3()

export interface FieldsParts extends PushesParts, FieldChangesParts {
  link: EngineLink
  clock: Clock
  origin: { readonly value: Vec3 }
}

/** Gives dynamic bodies the gravity of fields, and the forces of fluids and winds. A body can fall asleep under all of them. */
export class Fields implements FieldEffects {
  readonly table: FieldTable
  readonly waves: Waves
  readonly regions: Regions
  readonly changes: FieldChanges
  private readonly extent = new Extent()
  private readonly pushes: Pushes
  /** The bodies in a gravity field, and its m/s² at each. */
  private readonly pulled: IntSet
  private readonly gravities: Float64Array
  /** Those of this slice. */
  private readonly planned = new IntList()

  constructor(
    store: StateStore,
    private readonly parts: FieldsParts,
  ) {
    this.table = new FieldTable(store, parts)
    this.waves = new Waves(store, this.table, parts)
    this.regions = new Regions(this.table, this.waves)
    this.changes = new FieldChanges(store, this.table, this.waves, parts)
    this.pushes = new Pushes(store, this.regions, this.extent, parts)
    this.pulled = store.intSet()
    this.gravities = store.column(Float64Array, 3, parts.bodies.ids)
  }

  gravityOn(body: number): Vec3 | undefined {
    return this.pulled.has(body) ? readVector(gravity, this.gravities, 3 * body) : undefined
  }

  addPush(out: Vec3, body: number, isTorque: boolean): void {
    this.pushes.addPush(out, body, isTorque)
  }

  shift(offset: Vec3, entityCount: number): void {
    this.changes.shift(offset, entityCount)
  }

  disturbs(body: number): boolean {
    return this.changes.disturbs(body)
  }

  listDependencies(body: number): unknown[] {
    this.changes.updateWaveReach()
    this.findFields(body, this.parts.bodies.states, 0)
    return this.changes.describeNearby()
  }

  beginTick(): void {
    const { bodies, link } = this.parts
    const { changedByGame } = bodies
    const { pushed } = this.pushes
    const isUniform = this.table.all.count === 0
    this.changes.run()
    link.setUniformGravity(isUniform)
    if (isUniform) {
      this.pulled.clear()
      pushed.clear()
      return
    }
    for (let i = 0; i < changedByGame.count; i++) {
      const body = changedByGame.items[i]
      pushed.delete(body)
      if (!this.isDynamic(body)) continue
      this.findFields(body, bodies.states, 0)
      this.updateGravity(body)
    }
    if (this.table.waveReach.value > 0 && bodies.hasSleepers) this.wakeWashed()
  }

  planSlice(): void {
    const { bodies } = this.parts
    this.planned.clear()
    this.pushes.planned.clear()
    if (this.table.all.count === 0) return
    for (let body = 1; body <= bodies.ids.highest; body++) {
      if (bodies.asleep[body] || !this.isDynamic(body)) continue
      this.findFields(body, bodies.states, 1)
      if (this.updateGravity(body)) this.planned.push(body)
      this.findRegions(body, 1)
      this.pushes.plan(body)
    }
  }

  /** An engine has one gravity, so a field's is a force that makes up the difference. */
  applyToSlice(engine: Engine): void {
    const { bodies, settings } = this.parts
    for (let i = 0; i < this.planned.count; i++) {
      const body = this.planned.items[i]
      brakeRocking(torque, this.parts, body, readVector(spare, this.gravities, 3 * body))
      subtract(spare, spare, settings.value.gravity)
      engine.applyForce(body, scale(spare, spare, bodies.mass[body] * bodies.gravityScale[body]), torque)
    }
    this.pushes.apply(engine)
  }

  endSlice(): void {
    const { bodies, paths } = this.parts
    const { pushes, table } = this
    for (let i = 0; i < pushes.planned.count; i++) {
      const body = pushes.planned.items[i]
      if (!pushes.measureLoad(body)) continue
      this.findFields(body, bodies.before, 1)
      this.findRegions(body, 1)
      pushes.correct(body)
    }
    for (let i = 0; i < table.all.count; i++) this.waves.advance(table.all.items[i], paths.seconds)
  }

  private isDynamic(body: number): boolean {
    return this.parts.bodies.motion[body] === DYNAMIC && this.parts.link.holds(body)
  }

  /** Sets `pose`, the extent's radius, and the table's nearby fields: where a body is, or all through a slice. */
  private findFields(body: number, states: Float64Array, slices: 0 | 1): void {
    const { bodies, paths, settings } = this.parts
    const at = body * STATE_STRIDE
    const seconds = slices * paths.seconds
    this.extent.measureRadius(bodies.descriptionOf(body)?.parts ?? NO_PARTS)
    const fall = length(bodies.gravityOn(body, settings.value.gravity)) * Math.abs(bodies.gravityScale[body]) * seconds
    search.radius = this.extent.radius + (length(readVector(spare, states, at + STATE_LINEAR)) + fall) * seconds
    this.table.findNear(readPose(pose, states, at).position, search, body)
  }

  private updateGravity(body: number): boolean {
    const isPulled = this.table.readGravity(spare, pose.position)
    writeVector(this.gravities, 3 * body, spare)
    if (isPulled) this.pulled.add(body)
    else this.pulled.delete(body)
    return isPulled
  }

  /** After `findFields`. */
  private findRegions(body: number, slices: 0 | 1): void {
    const { bodies, paths, settings } = this.parts
    const { regions, extent } = this
    const parts = bodies.descriptionOf(body)?.parts ?? NO_PARTS
    regions.count = 0
    if (parts.length === 0 || !this.table.hasMediumNearby()) return
    regions.aim(bodies.gravityOn(body, settings.value.gravity))
    readVector(regions.centre, pose.position)
    extent.measureSize(parts)
    extent.writeReach(regions.reach, 0, pose.rotation, regions.right)
    extent.writeReach(regions.reach, 1, pose.rotation, regions.ahead)
    regions.seconds = slices * paths.seconds
    regions.gather()
  }

  private wakeWashed(): void {
    const { bodies, colliders, settings } = this.parts
    const { table, changes, regions } = this
    for (let i = 0; i < table.all.count; i++) {
      const field = table.all.items[i]
      const reach = this.waves.reachOf(field)
      if (reach === 0) continue
      changes.findColliders(field)
      for (let k = 0; k < changes.found.count; k++) {
        const body = colliders.body[changes.found.items[k]]
        if (!bodies.asleep[body]) continue
        this.findFields(body, bodies.states, 0)
        regions.aim(bodies.gravityOn(body, settings.value.gravity))
        if (table.contains(field, addScaled(spare, pose.position, regions.up, this.extent.radius + reach))) continue
        this.findRegions(body, 0)
        if (this.pushes.washes(body)) bodies.wake(body)
      }
    }
  }
}
