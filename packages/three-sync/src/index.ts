export { type ColliderKind, colliderFromObject, type ObjectCollider } from './colliders/collider-from-object.js'
export { createDebugView, type DebugSwitches, type DebugView } from './debug/debug-view.js'
export type { BindOptions, OnRemove } from './sync/binding.js'
export { createThreeSync, type ThreeSync } from './sync/three-sync.js'
