// What a backend needs: the interface to implement, the geometry that it is given, and a few tools.

export { refuse, settings } from '../base/checks.js'
export { IntList } from '../base/collections/int-list.js'
export { messageOf, PhysicsError } from '../base/errors.js'
export { ANY_DOUBLE } from '../base/math/double.js'
export { createPose, type Pose } from '../base/math/pose.js'
export { integrateQuat, multiplyQuats, quat, readQuat } from '../base/math/quaternion.js'
export type { Quat, Vec3 } from '../base/math/types.js'
export { addScaled, clampLength, dot, length, readVector, vec3 } from '../base/math/vector.js'
export * from '../geometry/shapes/geometry.js'
export * from './engine.js'
export { JOINT_CORRECTIONS, JointSolver } from './joint-solver/joint-solver.js'
export * from './joints.js'
