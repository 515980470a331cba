import { math, type Quat } from '../../api/index.js'
import type { BlueprintJoint } from './blueprint.js'

const IDENTITY = math.quat()
const FULL_TURN = 2 * Math.PI

/** The angle in `[min, max]` that is nearest to `angle` around the circle. */
function clampAngle(angle: number, [min, max]: readonly number[]): number {
  const middle = (min + max) / 2
  const unwound = angle - FULL_TURN * Math.round((angle - middle) / FULL_TURN)
  return Math.min(Math.max(unwound, min), max)
}

/** A rotation near `rotation`, of frame A in frame B, that a joint allows. */
export function clampToLimits(rotation: Quat, { type, limits, swingLimits }: BlueprintJoint): Quat {
  const twistBy = (angle: number): Quat => math.quat(math.sin(angle / 2), 0, 0, math.cos(angle / 2))
  const angle = 2 * math.atan2(rotation[0], rotation[3])
  const twist = twistBy(limits ? clampAngle(angle, limits) : angle)
  if (type === 'hinge') return twist
  const swing = math.turnBetween(math.vec3(), twistBy(angle), rotation)
  const [aboutY, aboutZ] = swingLimits ?? [Math.PI, Math.PI]
  const excess = math.hypot(swing[1] / Math.max(aboutY, Number.EPSILON), swing[2] / Math.max(aboutZ, Number.EPSILON))
  const allowed = math.integrateQuat(math.quat(), IDENTITY, swing, 1 / Math.max(excess, 1))
  return math.multiplyQuats(allowed, allowed, twist)
}
