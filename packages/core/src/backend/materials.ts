/** How the values of two colliders make that of their pair. */
export type CombineRule = 'average' | 'min' | 'multiply' | 'max'

/**
 * A collider's rule is its place in this list plus one, or 0 if it asks for none. A pair follows the higher of its two
 * rules, which is the order of Unity, PhysX and Rapier.
 */
export const COMBINE_RULES: readonly CombineRule[] = ['average', 'min', 'multiply', 'max']

/** The surface of a collider. */
export interface Material {
  /** If neither collider has a rule, a pair's friction is √(ab). */
  readonly friction: number
  /** If neither has a rule, a pair's restitution is the larger. */
  readonly restitution: number
  /** See {@link COMBINE_RULES}. */
  readonly frictionRule: number
  readonly restitutionRule: number
}

function combine(rule: number, a: number, b: number): number {
  if (rule === 1) return (a + b) / 2
  if (rule === 2) return Math.min(a, b)
  return rule === 3 ? a * b : Math.max(a, b)
}

/** The friction between two colliders. */
export function combineFriction(a: Material, b: Material): number {
  const rule = Math.max(a.frictionRule, b.frictionRule)
  return rule === 0 ? Math.sqrt(a.friction * b.friction) : combine(rule, a.friction, b.friction)
}

/** The restitution between two colliders. */
export function combineRestitution(a: Material, b: Material): number {
  return combine(Math.max(a.restitutionRule, b.restitutionRule), a.restitution, b.restitution)
}

/**
 * m/s. A pair bounces if it meets faster than gravity makes a body fall along its normal in {@link BOUNCE_FALL_TIME}. That
 * threshold is never below this speed, and never above {@link MIN_BOUNCE_SPEED}. So a dropped ball comes to rest, while
 * billiard balls bounce off each other however slowly they roll. Of two gravity scales, the larger in size counts.
 */
export const SLOWEST_BOUNCE_SPEED = 0.05

/** m/s. A pair that meets faster than this always bounces, however hard gravity presses it together. */
export const MIN_BOUNCE_SPEED = 1

/** Seconds. Earth's gravity takes this long to reach {@link MIN_BOUNCE_SPEED}. */
export const BOUNCE_FALL_TIME = 0.102
