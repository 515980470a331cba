import { SLEEP_SPEED, SLEEP_TIME } from '@bitphys/core/backend'
import type { Body } from './body.js'
import type { Heap } from './heap.js'
import type { Islands } from './islands.js'
import { BODY_ORIGIN } from './layout.js'

/** Metres. */
const MAX_STRAY = SLEEP_SPEED * SLEEP_TIME

/** Steps that add up to the sleep time may fall short of it by rounding. */
const ENOUGH_TIME = SLEEP_TIME - 1e-6

/** Decides which bodies fall asleep: by how far they stray, where Bullet goes by their speed. */
export class Sleep {
  /** The length of the current step. */
  seconds = 0.5

  constructor(private readonly heap: Heap) {}

  /** Follows a body that has just moved, and says whether it has been still for long enough. */
  watch(body: Body): boolean {
    if (!body.canSleep) return false
    const { floats } = this.heap
    const { at, rotation, stillPosition, stillRotation } = body
    let moved = 0
    let turned = (rotation[3] - stillRotation[3]) ** 2
    for (let axis = 0; axis < 3; axis++) {
      moved += (floats[at + BODY_ORIGIN + axis] - stillPosition[axis]) ** 2
      turned += (rotation[axis] - stillRotation[axis]) ** 2
    }
    // Two quaternions differ by half the angle between them.
    if (body.stillTime === 0 || moved + 4 * turned * body.radius ** 2 > MAX_STRAY ** 2) {
      for (let axis = 0; axis < 3; axis++) stillPosition[axis] = floats[at + BODY_ORIGIN + axis]
      for (let axis = 0; axis < 4; axis++) stillRotation[axis] = rotation[axis]
      body.stillTime = Number.MIN_VALUE
      return false
    }
    body.stillTime += this.seconds
    return body.stillTime >= ENOUGH_TIME
  }

  /** Given which awake bodies are still, leaves only those set whose whole island is. */
  keepWholeIslands(asleep: Uint8Array, count: number, islands: Islands): void {
    for (let body = 0; body < count; body++) asleep[islands.rootOf(body)] &= asleep[body]
    for (let body = 0; body < count; body++) asleep[body] = asleep[islands.rootOf(body)]
  }
}
