import { ANY_DOUBLE } from '../../base/math/double.js'
import { FIRST_ROTATION, type JointAxis, type JointDescription } from '../joints.js'
import { CONE } from './coordinates.js'

// What a term does to its coordinate.
export const LOCK = 0
export const FRICTION = 1
export const SPRING = 2
export const MOTOR = 3
export const LIMIT = 4

/** One demand that a joint makes on one coordinate. Each becomes a row. */
export class Term {
  // Copies of the axis's limits. Axis objects vary in shape, so V8 would allocate for each number read from one.
  min = ANY_DOUBLE
  max = ANY_DOUBLE
  readonly isSoft: boolean

  constructor(
    readonly kind: number,
    readonly coordinate: number,
    readonly axis: JointAxis,
    /** It acts about an axis of frame B and not on an angle, since angles fail near a swing of half a turn. */
    readonly usesBasis: boolean,
  ) {
    this.min = coordinate === CONE ? Number.NEGATIVE_INFINITY : axis.min
    this.max = coordinate === CONE ? 0 : axis.max
    this.isSoft = axis.limitSpring !== null
  }
}

export function isFree({ min, max }: JointAxis): boolean {
  return min === Number.NEGATIVE_INFINITY && max === Number.POSITIVE_INFINITY
}

export function isLocked({ min, max, limitSpring }: JointAxis): boolean {
  return min === max && limitSpring === null
}

/** Locks come first, since the other rows are built on them, and limits last, since the last row wins. */
export function listTerms({ axes, isCone }: JointDescription): Term[] {
  const terms: Term[] = []
  const tumbles = axes.slice(FIRST_ROTATION).every(isFree)
  for (const [coordinate, axis] of axes.entries()) {
    const add = (kind: number, usesBasis = false): void => {
      terms.push(new Term(kind, coordinate, axis, usesBasis && coordinate >= FIRST_ROTATION))
    }
    if (isLocked(axis)) {
      add(LOCK)
      continue
    }
    if (axis.friction > 0) add(FRICTION, true)
    if (axis.spring) add(SPRING, tumbles && axis.spring.stiffness === 0)
    if (axis.motor) add(MOTOR, tumbles && axis.motor.position === null)
    const isInCone = isCone && coordinate > FIRST_ROTATION
    if (!isFree(axis) && !isInCone) add(LIMIT)
  }
  if (isCone) terms.push(new Term(LIMIT, CONE, axes[FIRST_ROTATION + 1], false))
  return terms.sort((first, second) => first.kind - second.kind)
}
