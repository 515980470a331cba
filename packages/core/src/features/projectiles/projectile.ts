import { type Component, check, type Plain, type QueryFilter, type Vec3, type Vec3Input } from '../../api/index.js'

/** A projectile's hit, in world space. */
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

/** The live fields of `Projectile`, in world space and m/s. */
export interface ProjectileFields {
  velocityX: Float32Array
  velocityY: Float32Array
  velocityZ: Float32Array
}

/** What `Projectile.with` takes. The filter says what it can hit. */
export interface ProjectileSettings extends QueryFilter {
  /** m/s, in world space. */
  velocity?: Vec3Input
  /** Kilograms; default 0.01. */
  mass?: number
  /** Default 1. */
  gravityScale?: number
  /** The seconds left until it is removed without a hit; default 5. */
  lifetime?: number
  /** Metres. Default 0: it is a ray. */
  radius?: number
  /** It passes through this entity and its descendants. */
  shooter?: number | null
  onHit?: ((hit: ProjectileHit) => void) | null
}

/** The store of `Projectile`: a bullet without a body. */
export type ProjectileComponent = Component<ProjectileFields, ProjectileSettings, keyof QueryFilter>

/** The running state of a `Projectile`. */
export interface ProjectileRunningState {
  /** It has hit, and is about to be removed. */
  spent: boolean
}

/** A projectile's settings without the filter, complete. */
export type ProjectileValues = Required<Omit<Plain<ProjectileSettings>, keyof QueryFilter>>

export const DEFAULTS: Readonly<ProjectileValues> = {
  velocity: [0, 0, 0],
  mass: 0.01,
  gravityScale: 1,
  lifetime: 5,
  radius: 0,
  shooter: null,
  onHit: null,
}

export const checkProjectile: check.Check<Plain<ProjectileSettings>> = /* @__PURE__ */ check.settings<
  Plain<ProjectileSettings>
>({
  ...check.queryFilter,
  velocity: check.vector,
  mass: check.positive,
  gravityScale: check.finite,
  lifetime: check.positiveOrInfinite,
  radius: check.nonNegative,
  shooter: check.orNull(check.entity),
  onHit: check.orNull(check.callback<(hit: ProjectileHit) => void>),
})
