// The step module of the SIMD build.

export * from './index'
export { collideConvexMesh, collideSphereMesh } from './narrow-phase/meshes'
export { addContact, processPair } from './solver/contacts'
export { solvePositions, solveVelocities, tagBodies } from './solver/jobs'
export { sortIslands } from './solver/sort'
