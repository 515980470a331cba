import { ANY_DOUBLE, SLEEP_SPEED, SLEEP_TIME } from '@bitphys/core/backend'
import type { Body } from './body.js'
import type { Heap } from './heap.js'
import type { Islands } from './islands.js'
import * as records from './records.js'

const { BODY_ORIGIN, BODY_RADIUS, BODY_ROTATION, BODY_STILL_ORIGIN, BODY_STILL_ROTATION } = records

/** Metres that a body may move in the sleep time, and still fall asleep. */
const MAX_SLEEP_DISTANCE = SLEEP_SPEED * SLEEP_TIME

/** Steps that add up to the sleep time may fall short of it by rounding. */
const ENOUGH_TIME = SLEEP_TIME - 1e-6

/** Decides which bodies fall asleep: by how far they move. Bullet's own test goes by their speed. */
export class Sleep {
  /** The length of the current step. */
  seconds = ANY_DOUBLE

  constructor(private readonly heap: Heap) {}

  /** Follows a body that has just moved, and says whether it has been still for long enough. */
  updateTimer(body: Body): boolean {
    if (!body.canSleep) return false
    const { floats } = this.heap
    const { at } = body
    let moved = 0
    let turned = 0
    for (let axis = 0; axis < 3; axis++) {
      const step = floats[at + BODY_ORIGIN + axis] - floats[at + BODY_STILL_ORIGIN + axis]
      moved += step * step
    }
    for (let axis = 0; axis < 4; axis++) {
      const step = floats[at + BODY_ROTATION + axis] - floats[at + BODY_STILL_ROTATION + axis]
      turned += step * step
    }
    // Two quaternions differ by half the angle between them.
    const lever = 2 * floats[at + BODY_RADIUS]
    if (body.stillTime === 0 || moved + turned * lever * lever > MAX_SLEEP_DISTANCE * MAX_SLEEP_DISTANCE) {
      for (let axis = 0; axis < 3; axis++) floats[at + BODY_STILL_ORIGIN + axis] = floats[at + BODY_ORIGIN + axis]
      for (let axis = 0; axis < 4; axis++) floats[at + BODY_STILL_ROTATION + axis] = floats[at + BODY_ROTATION + axis]
      body.stillTime = Number.MIN_VALUE
      return false
    }
    body.stillTime += this.seconds
    return body.stillTime >= ENOUGH_TIME
  }

  /** Clears the flag of each body whose island has any body that is not ready to sleep. */
  keepWholeIslands(asleep: Uint8Array, count: number, islands: Islands): void {
    for (let body = 0; body < count; body++) asleep[islands.rootOf(body)] &= asleep[body]
    for (let body = 0; body < count; body++) asleep[body] = asleep[islands.rootOf(body)]
  }
}
