import { refuse } from '../../base/checks.js'
import { atan2, cos, hypot, sin } from '../../base/math/portable.js'
import { composePoses, createPose, type Pose, relativePose, type ScaledPose } from '../../base/math/pose.js'
import { conjugate, multiplyQuats, normalizeQuat, quat, rotateBack, setQuat } from '../../base/math/quaternion.js'
import type { Quat, Vec3 } from '../../base/math/types.js'
import { multiply, vec3 } from '../../base/math/vector.js'
import type { JointType } from './settings.js'

/** The sine of the angle below which two directions count as parallel. */
const PARALLEL = 1e-6

const HALF_TURN_Y = quat(0, 1, 0, 0)
const mirror = quat()
const scaled = createPose()

function isMirrored(scale: Vec3): boolean {
  return scale[0] * scale[1] * scale[2] < 0
}

/**
 * The turn that does to axes of rotation what the signs of `scale` do: half a turn about the axis whose sign is the odd
 * one. Angles then keep their sign in a mirror image, and offsets do not.
 */
function turnOfSigns(out: Quat, scale: Vec3): Quat {
  const x = scale[0] < 0
  const y = scale[1] < 0
  const z = scale[2] < 0
  if (x === y && y === z) return setQuat(out, 0, 0, 0, 1)
  return setQuat(out, y === z ? 1 : 0, x === z ? 1 : 0, x === y ? 1 : 0, 0)
}

/** A stored frame with its entity's scale applied. A slider's is turned round in a mirror, to keep its offset's sign. */
export function scaleFrame(out: Pose, frame: Pose, scale: Vec3, type: JointType): Pose {
  multiply(out.position, frame.position, scale)
  multiplyQuats(out.rotation, turnOfSigns(mirror, scale), frame.rotation)
  if (type === 'slider' && isMirrored(scale)) multiplyQuats(out.rotation, out.rotation, HALF_TURN_Y)
  return out
}

export function frameToWorld(out: Pose, frame: Pose, entity: ScaledPose, type: JointType): Pose {
  return composePoses(out, entity, scaleFrame(scaled, frame, entity.scale, type))
}

/** The inverse of {@link frameToWorld}, as a new pose. */
export function frameFromWorld(world: Pose, entity: ScaledPose, type: JointType): Pose {
  const { position, rotation } = relativePose(createPose(), entity, world)
  for (let axis = 0; axis < 3; axis++) position[axis] /= entity.scale[axis]
  multiplyQuats(rotation, conjugate(mirror, turnOfSigns(mirror, entity.scale)), rotation)
  if (type === 'slider' && isMirrored(entity.scale)) multiplyQuats(rotation, rotation, conjugate(mirror, HALF_TURN_Y))
  return { position, rotation }
}

/** The rotation whose X axis is `axis`, and whose Y axis is as near to `normal` as that allows. Both are unit length. */
export function rotationOfAxes(axis: Vec3, normal: Vec3 | undefined): Quat {
  const isBackward = axis[0] < 0 && hypot(axis[1], axis[2]) < PARALLEL
  const rotation = isBackward ? quat(...HALF_TURN_Y) : quat(0, -axis[2], axis[1], 1 + axis[0])
  normalizeQuat(rotation, rotation)
  if (!normal) return rotation
  const [, y, z] = rotateBack(vec3(), rotation, normal)
  if (hypot(y, z) < PARALLEL) refuse('Joint.normal', 'a direction that is not along Joint.axis', normal)
  const half = atan2(z, y) / 2
  return multiplyQuats(rotation, rotation, quat(sin(half), 0, 0, cos(half)))
}
