// What a backend needs: the interface to implement, and the geometry that it is given.

// Small tools that a backend would otherwise write again.
export { IntList } from '../collections/int-list.js'
export { messageOf, PhysicsError } from '../errors.js'
export { refuse, settings } from '../input/checks.js'
export { JOINT_CORRECTIONS, JointSolver } from '../joints/solver/joint-solver.js'
export { createPose, type Pose } from '../math/pose.js'
export { integrateQuat, multiplyQuats, quat, readQuat } from '../math/quaternion.js'
export type { Quat, Vec3 } from '../math/types.js'
export * from '../math/vector.js'
export * from '../shapes/geometry.js'
export { triangleCount } from '../shapes/triangles.js'
export * from './engine.js'
export * from './joints.js'
