import type { BodyPart } from '../../backend/engine.js'
import { composePoses, createPose } from '../../base/math/pose.js'
import type { Vec3 } from '../../base/math/types.js'
import { addScaled, dot, readVector, subtract, vec3 } from '../../base/math/vector.js'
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

/**
 * Whether a convex part that moves as `predicted` reaches a mover that goes at `velocity` within `seconds`. `out.distance` is then
 * the time, or minus the depth if they overlap already. The mover is left where it was.
 */
export function findArrival(
  mover: Placed,
  velocity: Vec3,
  part: BodyPart,
  predicted: PredictedMotion,
  seconds: number,
  out: Touch,
): boolean {
  readVector(start, mover.position)
  for (let step = 0, time = 0; time <= seconds; step++) {
    addScaled(mover.position, start, velocity, time)
    composePoses(pose, predicted.poseAt(pose, time), part)
    closestPoints(mover, target.set(part.geometry, pose.position, pose.rotation), Number.POSITIVE_INFINITY, out)
    readVector(mover.position, start)
    if (out.distance <= ARRIVAL_GAP || step === MAX_STEPS) {
      out.distance = step === 0 ? Math.min(out.distance, 0) : time
      return true
    }
    const closing = dot(subtract(relative, predicted.velocityAt(relative, out.point, time), velocity), out.normal)
    if (closing <= 0) return false
    time += out.distance / closing
  }
  return false
}
