// What a backend needs: the interface to implement, and the geometry that it is given.

export { PhysicsError } from '../errors.js'
export { contactPatch, createPatch, type Patch } from '../geometry/patch.js'
export { Placed } from '../geometry/placed.js'
export type { Quat, Vec3 } from '../math/types.js'
export * from '../shapes/geometry.js'
export { convexEdges, readTriangle, triangleCount } from '../shapes/triangles.js'
export * from './engine.js'
