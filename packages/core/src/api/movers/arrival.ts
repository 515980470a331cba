import type { BodyPart } from '../../backend/engine.js'
import { composePoses, createPose } from '../../base/math/pose.js'
import type { Vec3 } from '../../base/math/types.js'
import { addScaled, dot, readVector, subtract, vec3 } from '../../base/math/vector.js'
import { Advancement } from '../../geometry/casts/advancement.js'
import { closestPoints } from '../../geometry/distance/closest.js'
import { Placed } from '../../geometry/placed.js'
import type { Touch } from '../../geometry/touch.js'
import type { PredictedMotion } from './forecast.js'

/** Metres. A body that comes this near has arrived. */
export const ARRIVAL_GAP = 1e-3
const MAX_STEPS = 16

const pose = createPose()
const target = new Placed()
const start = vec3()
const relative = vec3()

/** Finds when a convex part of a moving body reaches a moving mover. */
class Arrival extends Advancement<BodyPart, PredictedMotion> {
  private mover = new Placed()
  private velocity = vec3()

  /**
   * Whether it does within `seconds`. `out.distance` is then the time, or minus the depth if they overlap already. The
   * mover is left where it was.
   */
  find(mover: Placed, velocity: Vec3, part: BodyPart, motion: PredictedMotion, seconds: number, out: Touch): boolean {
    this.mover = mover
    this.velocity = velocity
    this.time = 0
    this.limit = seconds
    readVector(start, mover.position)
    const isHit = this.run(part, motion, out)
    readVector(mover.position, start)
    if (isHit) out.distance = this.steps === 0 ? Math.min(this.gap, 0) : this.time
    return isHit
  }

  protected measure(part: BodyPart, motion: PredictedMotion, out: Touch): void {
    const { mover, time } = this
    addScaled(mover.position, start, this.velocity, time)
    composePoses(pose, motion.poseAt(pose, time), part)
    closestPoints(mover, target.set(part.geometry, pose.position, pose.rotation), Number.POSITIVE_INFINITY, out)
    this.gap = out.distance
  }

  protected touches(): boolean {
    return this.gap <= ARRIVAL_GAP
  }

  protected staysClear(_part: BodyPart, motion: PredictedMotion, out: Touch): boolean {
    this.closing = dot(subtract(relative, motion.velocityAt(relative, out.point, this.time), this.velocity), out.normal)
    return !(this.closing > 0 && this.time + this.gap / this.closing <= this.limit)
  }
}

const arrival = new Arrival(MAX_STEPS)

/** See {@link Arrival.find}. */
export const findArrival = arrival.find.bind(arrival)
