import { FIRST_ROTATION, type JointMotion } from '../../backend/joints.js'
import { createPose } from '../../base/math/pose.js'
import { normalizeQuat } from '../../base/math/quaternion.js'
import type { Quat } from '../../base/math/types.js'
import { Coordinates } from './coordinates.js'

const SWING_Y = FIRST_ROTATION + 1
const SWING_Z = FIRST_ROTATION + 2

const ORIGIN = createPose()
const target = createPose()
const coordinates = new Coordinates()

/**
 * The six coordinates that a joint has when frame A stands at `rotation` in frame B. A swing beyond a hard cone is drawn
 * back to its rim, so that a motor does not fight the cone. The array is reused.
 */
export function findTargetCoordinates(motion: JointMotion, rotation: Quat): Float64Array {
  const { values } = coordinates
  normalizeQuat(target.rotation, rotation)
  coordinates.measure(motion, ORIGIN, target, ORIGIN, ORIGIN)
  if (!motion.isCone || motion.axes[SWING_Y].limitSpring) return values
  const y = values[SWING_Y] / motion.axes[SWING_Y].max
  const z = values[SWING_Z] / motion.axes[SWING_Z].max
  const excess = Math.max(Math.sqrt(y * y + z * z), 1)
  values[SWING_Y] /= excess
  values[SWING_Z] /= excess
  return values
}
