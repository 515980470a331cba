// What a backend needs: the interface to implement, and the geometry that it is given.

export { refuse, settings } from '../base/checks.js'
// Small tools that a backend would otherwise write again.
export { IntList } from '../base/collections/int-list.js'
export { messageOf, PhysicsError } from '../base/errors.js'
export { ANY_DOUBLE } from '../base/math/double.js'
export { createPose, type Pose } from '../base/math/pose.js'
export { integrateQuat, multiplyQuats, quat, readQuat } from '../base/math/quaternion.js'
export type { Quat, Vec3 } from '../base/math/types.js'
export * from '../base/math/vector.js'
export * from '../geometry/shapes/geometry.js'
export { triangleCount } from '../geometry/shapes/triangles.js'
export * from './engine.js'
export { JOINT_CORRECTIONS, JointSolver } from './joint-solver/joint-solver.js'
export * from './joints.js'
