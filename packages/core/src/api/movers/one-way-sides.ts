import { IntList } from '../../base/collections/int-list.js'
import type { Vec3 } from '../../base/math/types.js'
import { dot } from '../../base/math/vector.js'
import type { Slots } from '../../base/store/slots.js'
import { createTouch } from '../../geometry/touch.js'
import { ONE_WAY_COSINE } from '../../state/colliders/directions.js'
import type { Obstacle, ObstacleQuery } from './obstacle.js'

/** Metres. A mover that is deeper than this in a one-way collider is on its way through. */
export const ONE_WAY_SKIN = 0.003
/** The same for the one that it stands on, which may have moved another way than foreseen. */
const GROUND_SKIN = 0.05

const touch = createTouch()

/** Decides which pieces of one-way colliders stop a mover: those that it meets on their solid side, and is not in. */
export class OneWaySides {
  /** The collider that the mover stands on, or 0. */
  ground = 0
  /** None stops it. */
  areOpen = false
  /** The colliders that it was last found in. While `isFrozen`, these pass it and the others do not, however deep. */
  private readonly passed = new IntList()
  isFrozen = false
  /** It is in one so near to the solid side that the seam to the next would lift it. */
  private isSurfacing = false

  constructor(private readonly slots: Slots) {}

  reset(areOpen: boolean): void {
    this.ground = 0
    this.areOpen = areOpen
    this.isFrozen = false
  }

  /** Sets `isPassed` of the first `count` obstacles, for the mover of `query` where it is. Overwrites `query.reach`. */
  judge(query: ObstacleQuery, obstacles: readonly Obstacle[], count: number): void {
    const { passed, isFrozen } = this
    if (!isFrozen) passed.clear()
    this.isSurfacing &&= isFrozen
    query.reach = 0
    for (let i = 0; i < count; i++) {
      const obstacle = obstacles[i]
      const isGround = this.slots.idOf(obstacle.collider) === this.ground
      if (!obstacle.isOneWay) continue
      if (isFrozen && !isGround) {
        obstacle.isPassed = this.hasPassed(obstacle.collider)
        continue
      }
      obstacle.isPassed = obstacle.measure(query, touch) && -touch.distance > (isGround ? GROUND_SKIN : ONE_WAY_SKIN)
      if (!obstacle.isPassed || isFrozen) continue
      passed.push(obstacle.collider)
      this.isSurfacing ||= dot(touch.normal, obstacle.solidSide) >= ONE_WAY_COSINE
    }
  }

  /** Whether a one-way obstacle that has been judged stops the mover at a contact with this normal. */
  stops(obstacle: Obstacle, normal: Vec3): boolean {
    if (this.areOpen || obstacle.isPassed || dot(normal, obstacle.solidSide) < ONE_WAY_COSINE) return false
    return !(this.isSurfacing && obstacle.isEdge(normal))
  }

  private hasPassed(collider: number): boolean {
    for (let i = 0; i < this.passed.count; i++) if (this.passed.items[i] === collider) return true
    return false
  }
}
