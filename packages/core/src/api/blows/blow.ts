import type { Vec3 } from '../../base/math/types.js'

/** One of two colliders that met in a blow. */
export interface BlowSide {
  collider: number
  /** The entity with the `Rigidbody` that the collider belongs to, or else the collider. */
  body: number
  layer: string
  /** Of the body before the solver, in m/s and rad/s. */
  velocity: Vec3
  angularVelocity: Vec3
}

/** One impact between two bodies, or between a body and all that is static, however many colliders it lands on. */
export interface Blow {
  /** The colliders that met. The first of every pair are on one side of the blow, and the second on the other. */
  pairs: [BlowSide, BlowSide][]
  /** The centre of pressure, in world space. */
  point: Vec3
  /** Unit length, from the second side toward the first. */
  normal: Vec3
  /** How fast the two closed at `point` at the moment that they touched, in m/s. */
  approachSpeed: number
  /** N·s: (1 + restitution) × what it takes to stop the two from closing anywhere that they touch. */
  impulse: number
}
