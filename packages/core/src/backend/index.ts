// What a backend needs: the interface to implement, and the geometry that it is given.

export { PhysicsError } from '../errors.js'
export type { Quat, Vec3 } from '../math/types.js'
export * from '../shapes/geometry.js'
export * from './engine.js'
