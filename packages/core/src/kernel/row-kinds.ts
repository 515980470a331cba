// What a row of the joint solver does to its coordinate. The kernel compiles this file too.

export const LOCK = 0
export const FRICTION = 1
export const SPRING = 2
export const MOTOR = 3
export const LIMIT = 4
/** Resists a change in the sideways motion of a taut rod or rope: see wasm/joints/stiffness.ts. */
export const SWAY = 5

/** The points of a contact, each of which is a `LIMIT`. */
export const MAX_CONTACT_POINTS = 4
