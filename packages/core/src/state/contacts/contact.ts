import { ANY_DOUBLE } from '../../base/math/double.js'
import type { Vec3 } from '../../base/math/types.js'
import { vec3 } from '../../base/math/vector.js'

/** One event of a pair of colliders, in world space. The object is reused: copy what you keep. */
export interface Contact {
  /** The collider on the listener's side. */
  readonly self: number
  readonly other: number
  /** The entity with the `Rigidbody` that `self` belongs to, or else `self`. */
  readonly selfBody: number
  readonly otherBody: number
  readonly otherLayer: string
  /** `other` has been removed from the world by now, and its id may belong to a new entity. */
  readonly otherRemoved: boolean
  /** The two touched in a saved game, and this is the first tick since its load. */
  readonly resumed: boolean
  /** Either collider is a sensor. */
  readonly sensor: boolean
  readonly point: Readonly<Vec3>
  /** Unit length, from `other` toward `self`. */
  readonly normal: Readonly<Vec3>
  /** The linear velocity of each body before the solver, in m/s. */
  readonly selfVelocity: Readonly<Vec3>
  readonly otherVelocity: Readonly<Vec3>
  /** How fast the two closed at `point` along `normal` before the solver, in m/s; 0 if they were parting. */
  readonly approachSpeed: number
  /**
   * The strength of a strike in N·s: (1 + restitution) × effective mass × `approachSpeed`. It is reported once for each
   * blow, and is 0 on every other event, below 0.5 m/s, and for a sensor.
   */
  readonly impulse: number
}

/** For each pair of colliders: one `added`, `persisted` on each later tick while either is awake, one `removed`. */
export interface ContactCallbacks {
  added?: ((contact: Contact) => void) | null
  persisted?: ((contact: Contact) => void) | null
  removed?: ((contact: Contact) => void) | null
}

// What is kept of a contact between colliders A and B, as a row of floats.
export const POINT = 0
/** From B toward A. */
export const NORMAL = 3
export const VELOCITY_A = 6
export const VELOCITY_B = 9
export const APPROACH = 12
export const IMPULSE = 13
export const IMPACT_SIZE = 14

/** A contact between colliders A and B as it is measured. */
export class Impact {
  readonly point = vec3()
  /** From B toward A. */
  readonly normal = vec3()
  readonly velocityA = vec3()
  readonly velocityB = vec3()
  /** Metres between the surfaces; negative where they overlap. */
  gap = ANY_DOUBLE
  /** Negative while they part. */
  approachSpeed = ANY_DOUBLE
  impulse = ANY_DOUBLE
}

/** The object that listeners get. */
export class ContactView implements Contact {
  self = 0
  other = 0
  selfBody = 0
  otherBody = 0
  otherLayer = ''
  otherRemoved = false
  resumed = false
  sensor = false
  readonly point = vec3()
  readonly normal = vec3()
  readonly selfVelocity = vec3()
  readonly otherVelocity = vec3()
  approachSpeed = ANY_DOUBLE
  impulse = ANY_DOUBLE

  /** Reads a row of floats as A sees it (`side` 0) or as B does (1). */
  readImpact(row: Float64Array, at: number, side: number): void {
    for (let axis = 0; axis < 3; axis++) {
      this.point[axis] = row[at + POINT + axis]
      this.normal[axis] = side === 0 ? row[at + NORMAL + axis] + 0 : 0 - row[at + NORMAL + axis]
      this.selfVelocity[axis] = row[at + (side === 0 ? VELOCITY_A : VELOCITY_B) + axis]
      this.otherVelocity[axis] = row[at + (side === 0 ? VELOCITY_B : VELOCITY_A) + axis]
    }
    this.approachSpeed = row[at + APPROACH]
    this.impulse = row[at + IMPULSE]
  }
}
