import { type Caster, type Component, check, type QueryFilter, type Vec3, type Vec3Like } from '../../api/index.js'

/** A projectile's strike, in world space. */
export interface ProjectileHit {
  /** The projectile, which is removed once the callbacks have run. */
  projectile: number
  /** Who fired it, as given. */
  shooter: number | null
  /** The collider that was hit. */
  entity: number
  /** The entity with the `Rigidbody` that the collider belongs to, or else the collider. */
  body: number
  point: Vec3
  /** Unit length, out of the collider. */
  normal: Vec3
  /** The projectile's velocity as it hit, in m/s. */
  velocity: Vec3
  /** The velocities of `body` before the hit, in m/s and rad/s. */
  bodyVelocity: Vec3
  bodyAngularVelocity: Vec3
  /** How fast the two closed along `normal`, in m/s. */
  approachSpeed: number
  /** N·s: effective mass × `approachSpeed`, as for a contact that does not bounce. 0 for a sensor that is no target. */
  impulse: number
}

/** In world space, in m/s. */
export interface ProjectileFields {
  velocityX: Float32Array
  velocityY: Float32Array
  velocityZ: Float32Array
}

/** What `Projectile.with` takes. The filter says what it can hit. */
export interface ProjectileSettings extends QueryFilter {
  /** m/s, in world space. */
  velocity?: Vec3Like
  /** Kilograms; default 0.01. */
  mass?: number
  /** Default 1. */
  gravityScale?: number
  /** The seconds left until it is removed without a hit; default 5. */
  lifetime?: number
  /** Metres. Default 0: it is a ray. */
  radius?: number
  /** An entity that it passes through, with all that is below that. */
  shooter?: number | null
  onHit?: ((hit: ProjectileHit) => void) | null
}

/** The store of `Projectile`: a bullet without a body. */
export type ProjectileComponent = Component<ProjectileFields, ProjectileSettings>

/** One projectile. Its velocity is in the live fields. */
export interface Flight extends Required<Omit<ProjectileSettings, keyof QueryFilter | 'velocity'>> {
  filter: QueryFilter
  cast: Caster
  /** It is known to be no prefab and to have no parent. */
  isLaunched: boolean
  /** The last velocity that was known to be good. */
  readonly velocity: Vec3
}

export const checkProjectile: check.Check<ProjectileSettings> = /* @__PURE__ */ check.settings<ProjectileSettings>({
  ...check.queryFilter,
  velocity: check.vector,
  mass: check.positive,
  gravityScale: check.finite,
  lifetime: check.positiveOrInfinite,
  radius: check.nonNegative,
  shooter: check.orNull(check.nonNegative),
  onHit: check.orNull(check.callback<(hit: ProjectileHit) => void>),
})
