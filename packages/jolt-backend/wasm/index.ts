// The step module: AssemblyScript that Jolt calls during a step. It works in Jolt's own memory, so it may use no arrays,
// strings or objects. The compiler would put them at addresses that are Jolt's.

export { collectBodies, fitDamping, onActivated, onDeactivated } from './bodies'
export { collideBox } from './box-search'
export { addBodies, onBoundsChanged, prepareAddition, prepareTrees, removeBodies } from './broad-phase'
export { onContact, onContactRemoved, onValidate, stopListening } from './contacts'
export { collideBodies } from './narrow-phase/bodies'
export { collideShapes, onHit } from './narrow-phase/dispatch'
export { onEdgeHit } from './narrow-phase/inner-edges'
export { onProbeHit } from './narrow-phase/near-misses'
export { onNeighbour } from './narrow-phase/seams'
export { collideTriangle } from './narrow-phase/triangles'
export { findPairs } from './pairs'
export { allocateTemporary, freeTemporary } from './room'
export { boxBounds, worldBounds } from './shape-bounds'
