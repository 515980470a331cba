import { addComponent, hasComponent, removeEntity } from 'bitecs'
import {
  beforeStep,
  type Caster,
  check,
  createCaster,
  defineComponent,
  getGravity,
  isInPrefab,
  type Physics,
  type QueryFilter,
  reportError,
  setParent,
  type Vec3,
} from '../../api/index.js'
import {
  checkProjectile,
  type Flight,
  type ProjectileComponent,
  type ProjectileHit,
  type ProjectileSettings,
} from './projectile.js'
import { strike } from './strike.js'

/** What `installProjectiles` returns. */
export interface Projectiles {
  /** A bullet without a body: on each tick it casts along its path. Its entity is removed when it hits or expires. */
  readonly Projectile: ProjectileComponent
  /** Hears every hit, after the projectile's own `onHit`. Returns the function that removes it. */
  onProjectileHit(callback: (hit: ProjectileHit) => void): () => void
  /** Makes projectiles strike the sensors for which `isTarget` is true as if they were solid, until that is removed. */
  addProjectileTargets(isTarget: (sensor: number) => boolean): () => void
}

/** Seconds. A lifetime that is a whole number of ticks must not last one more through rounding. */
const EXPIRED = 1e-9

const installed = /* @__PURE__ */ new WeakMap<Physics, Projectiles>()
const origin: Vec3 = [0.5, 0.5, 0.5]

class Range implements Projectiles {
  readonly Projectile: ProjectileComponent
  private readonly flights = new Map<number, Flight>()
  private readonly listeners = new Set<{ callback: (hit: ProjectileHit) => void }>()
  private targets: readonly { isTarget: (sensor: number) => boolean }[] = []
  /** Set while any projectile exists: a system makes each tick look at every live field once more. */
  private stopFlying: (() => void) | undefined
  private readonly plainCaster: Caster
  private gravity: Vec3 = [0, 0, 0]
  private dt = 0.5

  constructor(private readonly physics: Physics) {
    const field = (): Float32Array => new Float32Array(physics.maxEntities + 1)
    this.plainCaster = createCaster(physics, { sensors: this.isTarget })
    this.Projectile = defineComponent(physics, {
      name: 'Projectile',
      live: { velocityX: field(), velocityY: field(), velocityZ: field() },
      check: checkProjectile,
      add: (entity) => this.add(entity),
      set: (entity, settings) => this.set(entity, settings),
      get: (entity) => this.get(entity, (same) => same),
      copy: (entity, remap) => this.get(entity, remap),
      remove: (entity) => this.flights.delete(entity),
    })
  }

  readonly onProjectileHit = (callback: (hit: ProjectileHit) => void): (() => void) => {
    const listener = { callback: check.callback<typeof callback>(callback, 'onProjectileHit') }
    this.listeners.add(listener)
    return () => void this.listeners.delete(listener)
  }

  readonly addProjectileTargets = (isTarget: (sensor: number) => boolean): (() => void) => {
    const entry = { isTarget: check.callback<typeof isTarget>(isTarget, 'addProjectileTargets') }
    this.targets = [...this.targets, entry]
    return () => {
      this.targets = this.targets.filter((other) => other !== entry)
    }
  }

  private readonly isTarget = (sensor: number): boolean => {
    for (let i = 0; i < this.targets.length; i++) if (this.targets[i].isTarget(sensor)) return true
    return false
  }

  private readonly flyAll = (dt: number): void => {
    this.dt = dt
    this.gravity = getGravity(this.physics)
    this.flights.forEach(this.fly)
    if (this.flights.size > 0) return
    this.stopFlying?.()
    this.stopFlying = undefined
  }

  private add(entity: number): void {
    this.stopFlying ??= beforeStep(this.physics, this.flyAll)
    const flight: Flight = {
      mass: 0.01,
      gravityScale: 1,
      lifetime: 5,
      radius: 0,
      shooter: null,
      onHit: null,
      filter: {},
      cast: this.plainCaster,
      isLaunched: false,
      velocity: [0, 0, 0],
    }
    this.flights.set(entity, flight)
    this.writeVelocity(entity, flight.velocity)
  }

  private set(entity: number, settings: ProjectileSettings): void {
    const flight = this.flights.get(entity)
    if (!flight) return
    const { velocity, mass, gravityScale, lifetime, radius, shooter, onHit, ...filter } = {
      ...flight.filter,
      ...settings,
    }
    const aim = { radius: radius ?? flight.radius, shooter: shooter === undefined ? flight.shooter : shooter, filter }
    const cast = this.casterFor(aim.radius, aim.shooter, filter)
    Object.assign(flight, aim, { cast })
    flight.mass = mass ?? flight.mass
    flight.gravityScale = gravityScale ?? flight.gravityScale
    flight.lifetime = lifetime ?? flight.lifetime
    if (onHit !== undefined) flight.onHit = onHit
    if (velocity) this.writeVelocity(entity, Object.assign(flight.velocity, velocity))
  }

  private get(entity: number, remap: (entity: number) => number): ProjectileSettings {
    const flight = this.flights.get(entity)
    if (!flight) return {}
    const { velocityX, velocityY, velocityZ } = this.Projectile
    const { mass, gravityScale, lifetime, radius, onHit, filter } = flight
    return {
      ...filter,
      ...{ mass, gravityScale, lifetime, radius, onHit },
      exclude: filter.exclude?.map(remap),
      shooter: flight.shooter === null ? null : remap(flight.shooter),
      velocity: [velocityX[entity], velocityY[entity], velocityZ[entity]],
    }
  }

  private casterFor(radius: number, shooter: number | null, filter: QueryFilter): Caster {
    if (radius === 0 && shooter === null && Object.keys(filter).length === 0) return this.plainCaster
    return createCaster(this.physics, {
      sensors: this.isTarget,
      ...filter,
      shape: radius > 0 ? { type: 'sphere', radius } : undefined,
      exclude: shooter === null ? filter.exclude : [shooter, ...(filter.exclude ?? [])],
    })
  }

  private writeVelocity(entity: number, velocity: Vec3): void {
    this.Projectile.velocityX[entity] = velocity[0]
    this.Projectile.velocityY[entity] = velocity[1]
    this.Projectile.velocityZ[entity] = velocity[2]
  }

  /** A projectile flies free of its parent, so from here on its `Transform` is in world space. */
  private launch(entity: number, flight: Flight): boolean {
    const { physics } = this
    const { Transform, Parent } = physics.components
    if (isInPrefab(physics, entity)) return false
    addComponent(physics.world, entity, Transform)
    if (hasComponent(physics.world, entity, Parent)) setParent(physics, entity, null)
    flight.isLaunched = true
    return true
  }

  private readonly fly = (flight: Flight, entity: number): void => {
    try {
      if (flight.isLaunched || this.launch(entity, flight)) this.advance(flight, entity)
    } catch (thrown) {
      reportError(this.physics, thrown, entity)
    }
  }

  private advance(flight: Flight, entity: number): void {
    const { physics, dt } = this
    const { positionX, positionY, positionZ } = physics.components.Transform
    const { velocity } = flight
    this.accelerate(flight, entity)
    origin[0] = positionX[entity]
    origin[1] = positionY[entity]
    origin[2] = positionZ[entity]
    const speed = Math.sqrt(velocity[0] ** 2 + velocity[1] ** 2 + velocity[2] ** 2)
    const seconds = Math.min(dt, flight.lifetime)
    const hit = speed > 0 ? flight.cast(origin, velocity, speed * seconds) : null
    const flown = hit ? hit.distance / speed : seconds
    positionX[entity] += velocity[0] * flown
    positionY[entity] += velocity[1] * flown
    positionZ[entity] += velocity[2] * flown
    flight.lifetime -= dt
    if (hit) this.tell(flight, strike(physics, entity, flight, hit, this.isTarget(hit.entity)))
    // A callback may have removed it, and given its id to another.
    if ((hit || flight.lifetime < EXPIRED) && this.flights.get(entity) === flight) removeEntity(physics.world, entity)
  }

  private accelerate({ velocity, gravityScale }: Flight, entity: number): void {
    const { velocityX, velocityY, velocityZ } = this.Projectile
    if (Number.isFinite(velocityX[entity] + velocityY[entity] + velocityZ[entity])) {
      velocity[0] = velocityX[entity]
      velocity[1] = velocityY[entity]
      velocity[2] = velocityZ[entity]
    } else this.refuseVelocity(entity)
    for (let axis = 0; axis < 3; axis++) velocity[axis] += this.gravity[axis] * gravityScale * this.dt
    this.writeVelocity(entity, velocity)
  }

  private refuseVelocity(entity: number): void {
    const { velocityX, velocityY, velocityZ } = this.Projectile
    try {
      check.vector([velocityX[entity], velocityY[entity], velocityZ[entity]], 'Projectile.velocity')
    } catch (thrown) {
      reportError(this.physics, thrown, entity)
    }
  }

  private tell(flight: Flight, hit: ProjectileHit): void {
    for (const { callback } of [{ callback: flight.onHit }, ...this.listeners]) {
      try {
        callback?.(hit)
      } catch (thrown) {
        reportError(this.physics, thrown, hit.projectile)
      }
    }
  }
}

/** Switches projectiles on. Calling it again returns the same. */
export function installProjectiles(physics: Physics): Projectiles {
  const projectiles = installed.get(physics) ?? new Range(physics)
  installed.set(physics, projectiles)
  return projectiles
}
