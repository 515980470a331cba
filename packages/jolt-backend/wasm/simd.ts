// The step module of the SIMD build.

export * from './index'
export { collideConvexMesh, collideSphereMesh } from './narrow-phase/meshes'
export { prefetchSum } from './solver/constraints'
export { solvePositions, solveVelocities, storeImpulses } from './solver/runs'
export { sortContacts } from './solver/sort'
