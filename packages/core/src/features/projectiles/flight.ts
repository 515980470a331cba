import { addComponent, hasComponent, removeEntity } from 'bitecs'
import {
  applyDrag,
  type Callbacks,
  getGravityAt,
  type Hit,
  isInPrefab,
  math,
  type Physics,
  reportError,
  setParent,
  type Vec3,
} from '../../api/index.js'
import { applyHit } from './hit.js'
import type { ProjectileHit } from './projectile.js'
import type { ProjectileRecord, ProjectileTable } from './table.js'
import type { SensorTargets } from './targets.js'

/** Seconds. Less lifetime than this counts as none, so that rounding cannot add a tick. */
const EXPIRED = 1e-9

/** Moves the projectiles through a tick. It has no state: its fields are scratch space, which each use overwrites. */
export class FlightSystem {
  private dt = math.ANY_DOUBLE
  private readonly gravity: Vec3 = math.vec3()
  private readonly origin: Vec3 = math.vec3()
  private readonly velocity: Vec3 = math.vec3()
  private readonly slotOf: Physics['slotOf']

  constructor(
    private readonly physics: Physics,
    private readonly table: ProjectileTable,
    private readonly targets: SensorTargets,
    private readonly hitCallbacks: Callbacks<ProjectileHit>,
  ) {
    this.slotOf = physics.slotOf
  }

  run(dt: number): void {
    this.dt = dt
    this.table.records.forEach(this.runOne)
  }

  /** An error is set aside until the frame has finished, so that the other projectiles still fly. */
  private readonly runOne = (record: ProjectileRecord, entity: number): void => {
    const slot = this.slotOf(entity)
    try {
      if (this.table.isSpent[slot]) removeEntity(this.physics.world, entity)
      else if (this.table.isLaunched[slot] || this.launch(entity)) this.fly(entity, record)
    } catch (thrown) {
      reportError(this.physics, thrown, entity)
    }
  }

  /** Detaches it from its parent, so that its `Transform` is in world space. Returns false if it is in a prefab. */
  private launch(entity: number): boolean {
    const { physics } = this
    const { Transform, Parent } = physics.components
    if (isInPrefab(physics, entity)) return false
    addComponent(physics.world, entity, Transform)
    if (hasComponent(physics.world, entity, Parent)) setParent(physics, entity, null)
    this.table.isLaunched[this.slotOf(entity)] = 1
    return true
  }

  private fly(entity: number, record: ProjectileRecord): void {
    const { physics, table, dt, gravity, origin, velocity } = this
    const { positionX, positionY, positionZ } = physics.components.Transform
    const slot = this.slotOf(entity)
    origin[0] = positionX[slot]
    origin[1] = positionY[slot]
    origin[2] = positionZ[slot]
    table.readVelocity(velocity, entity)
    getGravityAt(physics, origin, gravity)
    for (let axis = 0; axis < 3; axis++) velocity[axis] += gravity[axis] * record.gravityScale * dt
    if (record.radius > 0) applyDrag(physics, origin, velocity, (Math.PI * record.radius ** 2) / record.mass, dt)
    table.writeVelocity(entity, velocity)

    const speed = Math.sqrt(velocity[0] ** 2 + velocity[1] ** 2 + velocity[2] ** 2)
    const seconds = Math.min(dt, table.lifetime[slot])
    const hit = speed > 0 ? table.cast(record, origin, velocity, speed * seconds) : null
    const secondsFlown = hit ? hit.distance / speed : seconds
    positionX[slot] += velocity[0] * secondsFlown
    positionY[slot] += velocity[1] * secondsFlown
    positionZ[slot] += velocity[2] * secondsFlown
    table.lifetime[slot] -= dt
    const isSpent = hit !== null || table.lifetime[slot] < EXPIRED
    table.isSpent[slot] = isSpent ? 1 : 0

    if (hit) this.handleHit(entity, record, hit)
    // A callback may have removed it and given its slot to a new projectile, which is not spent.
    if (table.isSpent[slot]) removeEntity(physics.world, entity)
  }

  private handleHit(entity: number, record: ProjectileRecord, hit: Hit): void {
    const event = applyHit(this.physics, entity, record, this.velocity, hit, this.targets.has(hit.entity))
    const { onHit } = record
    try {
      onHit?.(event)
    } catch (thrown) {
      reportError(this.physics, thrown, entity)
    }
    this.hitCallbacks.run(event)
  }
}
