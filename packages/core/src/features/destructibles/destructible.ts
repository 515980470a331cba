import { type Component, check, type Vec3 } from '../../api/index.js'
import type { DamageCause } from '../damage/extension.js'

/** What `Destructible.with` takes. */
export interface DestructibleSettings {
  /** N·s. A stronger contact, projectile, hitbox or blast breaks it. Default 5; with `null` none does. */
  minImpulse?: number | null
  /** For a sensor: the layers of the solid colliders that break it by entering. Default `null`: all. */
  brokenBy?: readonly string[] | null
  /** m/s that each piece gets on top, away from the point that was hit. Default 0: the break adds no energy. */
  burst?: number
  /** The seconds until its pieces are removed. Default `null`: they stay. */
  debrisLifetime?: number | null
  /** Metres. A strike frees only the pieces within this distance of it. Default `null`: all of them. */
  radius?: number | null
  /** True once it has broken locally. */
  damaged?: boolean
  /** True once it has shattered. */
  broken?: boolean
}

/** The store of `Destructible`, for a whole that breaks into its children. */
export type DestructibleComponent = Component<object, DestructibleSettings>

/** A break, in world space. */
export interface ShatterEvent {
  /** The whole, which stays in the world with its collider disabled. */
  entity: number
  /** The pieces that this break has freed. */
  pieces: number[]
  /** `'entry'` is into a sensor, and `'direct'` is `shatter` or the game's own damage. */
  cause: DamageCause | 'entry'
  /** What broke it, as in a damage event. */
  source: number | null
  point: Vec3
  /** N·s: the strength of the attack. */
  impulse: number
}

/** Any break, of a part or of all that was left. */
export interface BreakEvent extends Omit<ShatterEvent, 'entity'> {
  /** The whole, which may still stand. */
  entity: number
  /** A new dynamic destructible for each group of pieces that has come loose. They are its children. */
  chunks: number[]
}

export const DEFAULTS: Required<DestructibleSettings> = {
  minImpulse: 5,
  brokenBy: null,
  burst: 0,
  debrisLifetime: null,
  radius: null,
  damaged: false,
  broken: false,
}

export function checkDestructible(value: unknown, field: string): DestructibleSettings {
  return check.settings<DestructibleSettings>({
    minImpulse: check.orNull(check.nonNegative),
    brokenBy: check.orNull(check.listOf(check.name)),
    burst: check.nonNegative,
    debrisLifetime: check.orNull(check.positive),
    radius: check.orNull(check.positive),
    damaged: check.boolean,
    broken: check.boolean,
  })(value, field)
}
