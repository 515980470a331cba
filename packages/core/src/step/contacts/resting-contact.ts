import { STATE_ANGULAR, STATE_LINEAR, STATE_STRIDE } from '../../backend/engine.js'
import type { BodyTable } from '../../state/bodies/body-table.js'
import type { ColliderTable } from '../../state/colliders/collider-table.js'
import { APPROACH, IMPULSE, NORMAL, POINT, VELOCITY_A, VELOCITY_B } from '../../state/contacts/contact.js'
import { type ContactGroups, GROUP_FLOATS, GROUP_GAP } from '../../state/contacts/groups.js'
import { FIRST_GROUP, GAP, PAIR_FLOATS, PAIR_INTS, type PairTable } from '../../state/contacts/pair-table.js'
import { MIN_STRIKE_SPEED } from './strikes.js'

/**
 * The short way for a pair that only rests, slides or rolls, which nearly all do: its events carry its deepest group.
 * Returns false, with nothing changed, if any group closes fast enough to be a strike.
 */
export function describeIfResting(
  pair: number,
  pairs: PairTable,
  groups: ContactGroups,
  bodies: BodyTable,
  colliders: ColliderTable,
): boolean {
  const { ints, floats } = pairs.rows
  const points = groups.rows.floats
  const bodyA = colliders.body[pairs.colliderAt(2 * pair)]
  const bodyB = colliders.body[pairs.colliderAt(2 * pair + 1)]
  const statesA = bodies.startStates(bodyA)
  const statesB = bodies.startStates(bodyB)
  const a = bodyA * STATE_STRIDE
  const b = bodyB * STATE_STRIDE
  const row = pair * PAIR_FLOATS
  let deepest = 0
  let leastGap = floats[row + GAP]
  let approach = 0
  let normalFactor = 1

  for (let group = ints[pair * PAIR_INTS + FIRST_GROUP]; group !== 0; group = groups.next(group)) {
    const at = group * GROUP_FLOATS
    const x = points[at + NORMAL]
    const y = points[at + NORMAL + 1]
    const z = points[at + NORMAL + 2]
    const factor = 1 / Math.sqrt(x * x + y * y + z * z)
    let closing = 0
    for (let side = 0; side < 2; side++) {
      const states = side === 0 ? statesA : statesB
      const state = side === 0 ? a : b
      const armX = points[at + POINT] - states[state]
      const armY = points[at + POINT + 1] - states[state + 1]
      const armZ = points[at + POINT + 2] - states[state + 2]
      const linear = state + STATE_LINEAR
      const spin = state + STATE_ANGULAR
      closing =
        (states[linear] + states[spin + 1] * armZ - states[spin + 2] * armY) * x +
        (states[linear + 1] + states[spin + 2] * armX - states[spin] * armZ) * y +
        (states[linear + 2] + states[spin] * armY - states[spin + 1] * armX) * z -
        closing
    }
    // Also false for a normal without length.
    if (!(closing * factor < MIN_STRIKE_SPEED)) return false
    if (points[at + GROUP_GAP] >= leastGap) continue
    deepest = at
    leastGap = points[at + GROUP_GAP]
    approach = closing * factor
    normalFactor = factor
  }

  floats[row + GAP] = leastGap
  if (deepest === 0 || floats[row + IMPULSE] !== 0) return true
  floats[row + POINT] = points[deepest + POINT]
  floats[row + POINT + 1] = points[deepest + POINT + 1]
  floats[row + POINT + 2] = points[deepest + POINT + 2]
  floats[row + NORMAL] = points[deepest + NORMAL] * normalFactor
  floats[row + NORMAL + 1] = points[deepest + NORMAL + 1] * normalFactor
  floats[row + NORMAL + 2] = points[deepest + NORMAL + 2] * normalFactor
  floats[row + VELOCITY_A] = statesA[a + STATE_LINEAR]
  floats[row + VELOCITY_A + 1] = statesA[a + STATE_LINEAR + 1]
  floats[row + VELOCITY_A + 2] = statesA[a + STATE_LINEAR + 2]
  floats[row + VELOCITY_B] = statesB[b + STATE_LINEAR]
  floats[row + VELOCITY_B + 1] = statesB[b + STATE_LINEAR + 1]
  floats[row + VELOCITY_B + 2] = statesB[b + STATE_LINEAR + 2]
  floats[row + APPROACH] = 0.5 * (approach + Math.abs(approach))
  return true
}
