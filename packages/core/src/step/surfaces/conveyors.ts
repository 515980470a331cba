import { dot, readVector, vec3 } from '../../base/math/vector.js'
import { type DirectionParts, readSurfaceVelocity } from '../../state/colliders/directions.js'
import { NORMAL } from '../../state/contacts/contact.js'
import { IS_SENSOR, IS_SUBMITTED, PAIR_FLOATS, type PairTable } from '../../state/contacts/pair-table.js'

/** The share of its speed, squared, below which a belt stands still on a face. Its end faces have only rounding. */
const LEAST_SHARE_SQUARED = 1e-6

const normal = vec3()
const velocity = vec3()

/** Before the slices of a tick. An engine would let what rides a slow belt, or is held back on one, fall asleep. */
export function wakeConveyed(parts: DirectionParts & { pairs: PairTable }): void {
  const { bodies, colliders, pairs } = parts
  const { items, count } = colliders.conveyors
  for (let i = 0; i < count; i++) {
    const { surfaceVelocity } = colliders.get(items[i]).values
    for (let end = pairs.firstEnd[items[i]]; end !== 0; end = pairs.nextEnd(end)) {
      if (pairs.hasFlag(end >> 1, IS_SENSOR | IS_SUBMITTED)) continue
      readVector(normal, pairs.rows.floats, (end >> 1) * PAIR_FLOATS + NORMAL)
      readSurfaceVelocity(velocity, parts, items[i], normal)
      if (dot(velocity, velocity) < LEAST_SHARE_SQUARED * dot(surfaceVelocity, surfaceVelocity)) continue
      bodies.wake(colliders.body[items[i]])
      bodies.wake(colliders.body[pairs.colliderAt(end ^ 1)])
    }
  }
}
