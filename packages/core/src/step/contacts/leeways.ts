import { STATE_ROTATION, STATE_STRIDE } from '../../backend/engine.js'
import { Rows } from '../../base/collections/rows.js'
import { ANY_DOUBLE } from '../../base/math/double.js'
import type { BodyTable } from '../../state/bodies/body-table.js'

/** A collider looks as far as it would move in this many slices, within these metres. */
const SLICES_AHEAD = 8
const MIN_LOOKOUT = 0.05
const MAX_LOOKOUT = 2

// The floats of a row are the pose of the body when the leeway was measured, and then its metres.
const POSE_LENGTH = 7
const METRES = POSE_LENGTH
const FLOATS = 8
// Its integers: the last look for which it held, and whether the collider overlaps anything.
const HELD_AT = 0
const OVERLAPS = 1
const INTS = 2

/**
 * Remembers how far each collider can move before it enters or leaves a sensor that stands still, so that it need not
 * search until then. It is only a cache: a leeway holds from one look to the next, and is lost if it is not asked for.
 */
export class Leeways {
  /** The metres that `set` takes. */
  metres = ANY_DOUBLE
  private readonly rows = new Rows(INTS, FLOATS)
  private look = 1

  constructor(private readonly bodies: BodyTable) {}

  beginLook(): void {
    this.look++
  }

  forgetAll(): void {
    this.look++
  }

  forget(collider: number): void {
    if (collider < this.rows.count) this.rows.ints[collider * INTS + HELD_AT] = 0
  }

  /** Sets `metres` to how far the colliders of a body should look. */
  aim(body: number): void {
    const { states } = this.bodies
    const before = this.bodies.startStates(body)
    const at = body * STATE_STRIDE
    const x = states[at] - before[at]
    const y = states[at + 1] - before[at + 1]
    const z = states[at + 2] - before[at + 2]
    this.metres = Math.min(MIN_LOOKOUT + SLICES_AHEAD * Math.sqrt(x * x + y * y + z * z), MAX_LOOKOUT)
  }

  set(collider: number, body: number, overlaps: boolean): void {
    this.rows.reserve(collider)
    const { ints, floats } = this.rows
    for (let i = 0; i < POSE_LENGTH; i++) floats[collider * FLOATS + i] = this.bodies.states[body * STATE_STRIDE + i]
    floats[collider * FLOATS + METRES] = this.metres
    ints[collider * INTS + HELD_AT] = this.look
    ints[collider * INTS + OVERLAPS] = overlaps ? 1 : 0
  }

  overlapsAny(collider: number): boolean {
    return this.rows.ints[collider * INTS + OVERLAPS] === 1
  }

  /** Whether a collider is still within its leeway, which then lasts until the next look. */
  renew(collider: number, body: number): boolean {
    const { ints, floats, count } = this.rows
    if (collider >= count || ints[collider * INTS + HELD_AT] !== ((this.look - 1) | 0)) return false
    const { states, turnReach } = this.bodies
    const row = collider * FLOATS
    const at = body * STATE_STRIDE
    const x = states[at] - floats[row]
    const y = states[at + 1] - floats[row + 1]
    const z = states[at + 2] - floats[row + 2]
    let room = floats[row + METRES]
    if (turnReach[body] > 0) {
      // A turn moves a point by at most its distance from the centre, times twice the distance between the quaternions.
      let apart = 0
      for (let i = STATE_ROTATION; i < POSE_LENGTH; i++) {
        apart += (states[at + i] - floats[row + i]) * (states[at + i] - floats[row + i])
      }
      room -= 2 * turnReach[body] * Math.sqrt(apart)
    }
    if (!(room > 0 && x * x + y * y + z * z < room * room)) return false
    ints[collider * INTS + HELD_AT] = this.look
    return true
  }
}
