import { FRICTION, LIMIT, LOCK, MAX_CONTACT_POINTS, MOTOR, SPRING, SWAY } from '../../kernel/row-kinds.js'
import { FIRST_ROTATION, type JointAxis, type JointMotion } from '../joints.js'

/** The seventh coordinate, which is the swing's distance from the joint's cone. */
const CONE = 6
const ROWS_PER_BLOCK = 3

/** One demand that a joint makes on one coordinate. Each becomes a row. */
export interface Term {
  readonly kind: number
  readonly coordinate: number
  readonly startsBlock: boolean
}

function isFree({ min, max }: JointAxis): boolean {
  return min === Number.NEGATIVE_INFINITY && max === Number.POSITIVE_INFINITY
}

function isLocked({ min, max, limitSpring }: JointAxis): boolean {
  return min === max && limitSpring === null
}

function hasTerm({ axes, isCone, isRadial }: JointMotion, kind: number, coordinate: number): boolean {
  if (coordinate === CONE) return isCone && kind === LIMIT
  if (kind === SWAY) return isRadial && coordinate > 0 && coordinate < FIRST_ROTATION
  const axis = axes[coordinate]
  if (isLocked(axis)) return kind === LOCK
  if (kind === LIMIT) return !isFree(axis) && !(isCone && coordinate > FIRST_ROTATION)
  if (kind === MOTOR) return axis.motor !== null
  if (kind === SPRING) return axis.spring !== null
  return kind === FRICTION && axis.friction > 0
}

/** Rows that are always active come first, and limits last, so that a block of idle limits costs nothing. */
const ORDER = [LOCK, SPRING, MOTOR, FRICTION, SWAY, LIMIT]

function addTerms(terms: Term[], joint: JointMotion, first: number, last: number): void {
  let count = 0
  for (const kind of ORDER) {
    for (let coordinate = first; coordinate <= last; coordinate++) {
      if (hasTerm(joint, kind, coordinate))
        terms.push({ kind, coordinate, startsBlock: count++ % ROWS_PER_BLOCK === 0 })
    }
  }
}

/** Its points, its two tangents and its twist. */
const CONTACT_TERMS = [...new Array<number>(MAX_CONTACT_POINTS).fill(LIMIT), FRICTION, FRICTION, FRICTION].map(
  (kind, index, { length }): Term => ({
    kind,
    coordinate: index === length - 1 ? FIRST_ROTATION : 0,
    startsBlock: index % ROWS_PER_BLOCK === 0,
  }),
)

/** The offsets, and then the angles in blocks of their own. */
export function listTerms(joint: JointMotion): readonly Term[] {
  if (joint.isContact) return CONTACT_TERMS
  const terms: Term[] = []
  addTerms(terms, joint, 0, FIRST_ROTATION - 1)
  addTerms(terms, joint, FIRST_ROTATION, CONE)
  return terms
}

export function areSameTerms(first: readonly Term[], second: readonly Term[]): boolean {
  return (
    first.length === second.length &&
    first.every(({ kind, coordinate }, index) => kind === second[index].kind && coordinate === second[index].coordinate)
  )
}

export function countBlocks(terms: readonly Term[]): number {
  return terms.reduce((count, term) => count + Number(term.startsBlock), 0)
}
