// The listener of the SIMD build.

export * from './index'
export { collideConvexMesh, collideSphereMesh } from './narrow-phase/meshes'
export { fetched } from './solver/constraints'
export { separateContacts, solveContacts, storeImpulses } from './solver/runs'
export { sortContacts } from './solver/sort'
