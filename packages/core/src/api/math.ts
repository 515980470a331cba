// The arithmetic that core uses on its own vectors and quaternions. A function with `out` writes its result there, and so
// creates no objects. `out` may also be one of its inputs.

export { ANY_DOUBLE } from '../base/math/double.js'
export { acos, asin, atan, atan2, cos, exp, expm1, hypot, log, sin, tan } from '../base/math/portable.js'
export {
  composePoses,
  composeScaledPoses,
  createPose,
  createScaledPose,
  type Pose,
  readPose,
  relativePose,
  relativeScaledPose,
  type ScaledPose,
} from '../base/math/pose.js'
export {
  conjugate,
  integrateQuat,
  multiplyQuats,
  normalizeQuat,
  quat,
  readQuat,
  rotate,
  rotateBack,
  turnBetween,
} from '../base/math/quaternion.js'
export {
  add,
  addScaled,
  clampLength,
  cross,
  dot,
  length,
  multiply,
  normalize,
  readVector,
  scale,
  setVector,
  subtract,
  vec3,
} from '../base/math/vector.js'
