import {
  blocksFrom,
  type Caster,
  check,
  createCaster,
  type FeatureState,
  getOneWay,
  type Hit,
  math,
  type Physics,
  type Plain,
  type QueryFilter,
  reportError,
  type Vec3,
  type Vec3Like,
} from '../../api/index.js'
import { DEFAULTS, type ProjectileFields, type ProjectileSettings, type ProjectileValues } from './projectile.js'
import type { SensorTargets } from './targets.js'

/** The settings of one projectile that no tick changes. A copy of the state shares it, so `set` makes a new one. */
export interface ProjectileRecord extends Readonly<Omit<ProjectileValues, 'velocity' | 'lifetime'>> {
  readonly filter: QueryFilter
  /** Made from `radius`, `shooter` and `filter`. */
  readonly cast: Caster
}

/** The state of all projectiles. What changes on every tick is in columns, by entity, and the rest is in records. */
export class ProjectileTable {
  /** In the order in which they were added, which is the order in which they fly. */
  readonly records: Map<number, ProjectileRecord>
  readonly fields: ProjectileFields
  /** The seconds that it has left. */
  readonly lifetime: Float64Array
  /** 1 once it has begun to fly, and so is known to be in no prefab and to have no parent. */
  readonly isLaunched: Uint8Array
  /** 1 from its hit or its end until it is removed. A callback may save the world in between. */
  readonly isSpent: Uint8Array
  /** The last valid velocity, three numbers for each entity. It replaces a bad one in the live fields. */
  private readonly validVelocity: Float64Array
  private readonly defaultRecord: ProjectileRecord
  /** Scratch: the one-way colliders that the present cast has passed. */
  private readonly passed: number[] = []
  private readonly slotOf: Physics['slotOf']

  constructor(
    private readonly physics: Physics,
    state: FeatureState,
    private readonly targets: SensorTargets,
  ) {
    this.slotOf = physics.slotOf
    const field = (): Float32Array => state.column(Float32Array)
    this.records = state.map()
    this.fields = { velocityX: field(), velocityY: field(), velocityZ: field() }
    this.lifetime = state.column(Float64Array)
    this.isLaunched = state.column(Uint8Array)
    this.isSpent = state.column(Uint8Array)
    this.validVelocity = state.column(Float64Array, 3)
    const { mass, gravityScale, radius, shooter, onHit } = DEFAULTS
    const cast = createCaster(physics, { sensors: targets.has, predicate: this.isAhead })
    this.defaultRecord = { mass, gravityScale, radius, shooter, onHit, filter: {}, cast }
  }

  add(entity: number): void {
    const slot = this.slotOf(entity)
    this.records.set(entity, this.defaultRecord)
    this.lifetime[slot] = DEFAULTS.lifetime
    this.isLaunched[slot] = 0
    this.writeVelocity(entity, DEFAULTS.velocity)
  }

  set(entity: number, settings: Plain<ProjectileSettings>): void {
    const old = this.records.get(entity)
    if (!old) return
    const {
      velocity,
      lifetime,
      mass = old.mass,
      gravityScale = old.gravityScale,
      radius = old.radius,
      shooter = old.shooter,
      onHit = old.onHit,
      ...filter
    } = { ...old.filter, ...settings }
    // This may refuse the filter, so it comes before any change.
    const cast = this.casterFor(radius, shooter, filter)
    this.records.set(entity, { mass, gravityScale, radius, shooter, onHit, filter, cast })
    if (lifetime !== undefined) this.lifetime[this.slotOf(entity)] = lifetime
    if (velocity) this.writeVelocity(entity, velocity)
  }

  /** Each entity that the settings name goes through `remap`, so that a copy of a prefab names the copies. */
  get(entity: number, remap: (entity: number) => number): ProjectileSettings {
    const slot = this.slotOf(entity)
    const record = this.records.get(entity)
    if (!record) return {}
    const { velocityX, velocityY, velocityZ } = this.fields
    const { mass, gravityScale, radius, shooter, onHit, filter } = record
    return {
      ...filter,
      ...{ mass, gravityScale, lifetime: this.lifetime[slot], radius, onHit },
      exclude: filter.exclude?.map(remap),
      shooter: shooter === null ? null : remap(shooter),
      velocity: [velocityX[slot], velocityY[slot], velocityZ[slot]],
    }
  }

  remove(entity: number): void {
    const slot = this.slotOf(entity)
    this.records.delete(entity)
    this.isSpent[slot] = 0
    this.isLaunched[slot] = 0
  }

  /** Reads the live fields. The game may have written anything there: a bad value is reported, and not used. */
  readVelocity(out: Vec3, entity: number): void {
    const { velocityX, velocityY, velocityZ } = this.fields
    const slot = this.slotOf(entity)
    out[0] = velocityX[slot]
    out[1] = velocityY[slot]
    out[2] = velocityZ[slot]
    if (Number.isFinite(out[0] + out[1] + out[2])) return
    try {
      check.vector([...out], 'Projectile.velocity')
    } catch (thrown) {
      reportError(this.physics, thrown, entity)
    }
    math.readVector(out, this.validVelocity, slot * 3)
  }

  writeVelocity(entity: number, velocity: Vec3Like): void {
    const slot = this.slotOf(entity)
    this.fields.velocityX[slot] = velocity[0]
    this.fields.velocityY[slot] = velocity[1]
    this.fields.velocityZ[slot] = velocity[2]
    for (let axis = 0; axis < 3; axis++) this.validVelocity[slot * 3 + axis] = velocity[axis]
  }

  /** The first hit, leaving out one-way colliders that it starts in or meets from an open side. */
  cast({ cast }: ProjectileRecord, origin: Vec3, direction: Vec3, distance: number): Hit | null {
    const { physics, passed } = this
    passed.length = 0
    for (;;) {
      const hit = cast(origin, direction, distance)
      if (!hit || !getOneWay(physics, hit.entity)) return hit
      if (hit.distance > 0 && blocksFrom(physics, hit.entity, hit.normal)) return hit
      passed.push(hit.entity)
    }
  }

  private readonly isAhead = (collider: number): boolean => !this.passed.includes(collider)

  /** All rays without a filter share one caster. */
  private casterFor(radius: number, shooter: number | null, filter: QueryFilter): Caster {
    if (radius === 0 && shooter === null && Object.keys(filter).length === 0) return this.defaultRecord.cast
    const { predicate } = filter
    return createCaster(this.physics, {
      sensors: this.targets.has,
      ...filter,
      predicate: predicate ? (entity) => this.isAhead(entity) && predicate(entity) : this.isAhead,
      shape: radius > 0 ? { type: 'sphere', radius } : undefined,
      exclude: shooter === null ? filter.exclude : [shooter, ...(filter.exclude ?? [])],
    })
  }
}
