import {
  CONTACT_COLLIDER_A,
  CONTACT_COLLIDER_B,
  CONTACT_GAP,
  CONTACT_NORMAL,
  CONTACT_POINT,
  CONTACT_POINT_COUNT,
  CONTACT_STRIDE,
  STATE_ANGULAR,
  STATE_LINEAR,
  STATE_STRIDE,
  type StepResult,
} from '../../backend/engine.js'
import type { Clock } from '../../base/clock.js'
import type { Scalar } from '../../base/store/columns.js'
import type { BodyTable } from '../../state/bodies/body-table.js'
import type { ColliderTable } from '../../state/colliders/collider-table.js'
import { APPROACH, IMPULSE, NORMAL, POINT, VELOCITY_A, VELOCITY_B } from '../../state/contacts/contact.js'
import { type ContactGroups, GROUP_FLOATS, GROUP_GAP, GROUP_WEIGHT } from '../../state/contacts/groups.js'
import type { PairFinder } from '../../state/contacts/pair-finder.js'
import {
  ACTIVE_PLACE,
  FIRST_GROUP,
  GAP,
  PAIR_FLOATS,
  PAIR_INTS,
  type PairTable,
  SEEN_ROUND,
  SEEN_SLICE,
} from '../../state/contacts/pair-table.js'
import { MIN_STRIKE_SPEED } from './strikes.js'

export interface LastingContactParts {
  pairs: PairTable
  groups: ContactGroups
  bodies: BodyTable
  colliders: ColliderTable
  clock: Clock
  round: Scalar
}

/**
 * Records the raw contacts that are the only one of an active pair and no strike, which in a pile are nearly all. It does
 * what `see`, `ContactGroups.add` and `describeIfResting` would, in one pass that calls nothing. The sole contacts that it leaves
 * join the finder's `others`. The bodies' states must still be those from before the step.
 */
export function recordLasting(parts: LastingContactParts, result: StepResult, finder: PairFinder): void {
  const { ints, floats } = parts.pairs.rows
  const { ints: nextGroup, floats: points } = parts.groups.rows
  const { states } = parts.bodies
  const bodyOf = parts.colliders.body
  const { contactInts, contactFloats } = result
  const { others } = finder
  const found = finder.found.items
  const { items, count } = finder.sole
  const slice = parts.clock.slices | 0
  const round = parts.round.value | 0
  const left = others.reserve(count)
  for (let k = 0; k < count; k++) {
    const i = items[k]
    const pair = found[i]
    const cell = pair * PAIR_INTS
    const row = pair * PAIR_FLOATS
    const group = ints[cell + FIRST_GROUP]
    const isStruck = ints[cell + SEEN_ROUND] === round && floats[row + IMPULSE] !== 0
    if (ints[cell + ACTIVE_PLACE] === 0 || group === 0 || nextGroup[group] !== 0 || isStruck) {
      left[others.count++] = i
      continue
    }

    const raw = i * CONTACT_STRIDE
    const first = contactInts[raw + CONTACT_COLLIDER_A]
    const second = contactInts[raw + CONTACT_COLLIDER_B]
    const isTurned = (second - first) >> 31
    const swap = (first ^ second) & isTurned
    const a = bodyOf[first ^ swap] * STATE_STRIDE
    const b = bodyOf[second ^ swap] * STATE_STRIDE
    const x = contactFloats[raw + CONTACT_NORMAL] * (isTurned | 1)
    const y = contactFloats[raw + CONTACT_NORMAL + 1] * (isTurned | 1)
    const z = contactFloats[raw + CONTACT_NORMAL + 2] * (isTurned | 1)
    const pointX = contactFloats[raw + CONTACT_POINT]
    const pointY = contactFloats[raw + CONTACT_POINT + 1]
    const pointZ = contactFloats[raw + CONTACT_POINT + 2]
    const gap = contactFloats[raw + CONTACT_GAP]
    const factor = 1 / Math.sqrt(x * x + y * y + z * z)

    let armX = pointX - states[a]
    let armY = pointY - states[a + 1]
    let armZ = pointZ - states[a + 2]
    const speedOfA =
      (states[a + STATE_LINEAR] + states[a + STATE_ANGULAR + 1] * armZ - states[a + STATE_ANGULAR + 2] * armY) * x +
      (states[a + STATE_LINEAR + 1] + states[a + STATE_ANGULAR + 2] * armX - states[a + STATE_ANGULAR] * armZ) * y +
      (states[a + STATE_LINEAR + 2] + states[a + STATE_ANGULAR] * armY - states[a + STATE_ANGULAR + 1] * armX) * z
    armX = pointX - states[b]
    armY = pointY - states[b + 1]
    armZ = pointZ - states[b + 2]
    const speedOfB =
      (states[b + STATE_LINEAR] + states[b + STATE_ANGULAR + 1] * armZ - states[b + STATE_ANGULAR + 2] * armY) * x +
      (states[b + STATE_LINEAR + 1] + states[b + STATE_ANGULAR + 2] * armX - states[b + STATE_ANGULAR] * armZ) * y +
      (states[b + STATE_LINEAR + 2] + states[b + STATE_ANGULAR] * armY - states[b + STATE_ANGULAR + 1] * armX) * z
    const approach = (speedOfB - speedOfA) * factor
    // Also for a normal without length.
    if (!(approach < MIN_STRIKE_SPEED)) {
      left[others.count++] = i
      continue
    }

    const linearAX = states[a + STATE_LINEAR]
    const linearAY = states[a + STATE_LINEAR + 1]
    const linearAZ = states[a + STATE_LINEAR + 2]
    const linearBX = states[b + STATE_LINEAR]
    const linearBY = states[b + STATE_LINEAR + 1]
    const linearBZ = states[b + STATE_LINEAR + 2]
    ints[cell + SEEN_ROUND] = round
    ints[cell + SEEN_SLICE] = slice
    const at = group * GROUP_FLOATS
    points[at + GROUP_WEIGHT] = contactInts[raw + CONTACT_POINT_COUNT]
    floats[row + GAP] = points[at + GROUP_GAP] = gap
    floats[row + POINT] = points[at + POINT] = pointX
    floats[row + POINT + 1] = points[at + POINT + 1] = pointY
    floats[row + POINT + 2] = points[at + POINT + 2] = pointZ
    points[at + NORMAL] = x
    points[at + NORMAL + 1] = y
    points[at + NORMAL + 2] = z
    floats[row + NORMAL] = x * factor
    floats[row + NORMAL + 1] = y * factor
    floats[row + NORMAL + 2] = z * factor
    floats[row + VELOCITY_A] = linearAX
    floats[row + VELOCITY_A + 1] = linearAY
    floats[row + VELOCITY_A + 2] = linearAZ
    floats[row + VELOCITY_B] = linearBX
    floats[row + VELOCITY_B + 1] = linearBY
    floats[row + VELOCITY_B + 2] = linearBZ
    floats[row + APPROACH] = 0.5 * (approach + Math.abs(approach))
    floats[row + IMPULSE] = 0
  }
}
