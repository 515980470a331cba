// AssemblyScript that Jolt calls during a step, in Jolt's own memory. It may use no arrays, strings or objects: the
// compiler would put them at addresses that are Jolt's.

export { collectBodies, fitDamping, onActivated, onDeactivated } from './bodies'
export { boxBounds, worldBounds } from './bounds'
export { addBodies, onBoundsChanged, prepareAddition, prepareTrees, removeBodies } from './broad-phase'
export { onContact, onValidate, stopListening } from './contacts'
export { collideTriangle } from './narrow-phase/collide'
export { findPairs } from './pairs'
