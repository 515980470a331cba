export { type ColliderKind, colliderFromObject, type ObjectCollider } from './colliders/collider-from-object.js'
export { createDebugView, type DebugSwitches, type DebugView } from './debug/debug-view.js'
export {
  type BuiltDestructible,
  type DestructibleOptions,
  destructibleFromObject,
} from './destructibles/destructible-from-object.js'
export { type BindRagdollOptions, bindRagdoll } from './ragdolls/bind-ragdoll.js'
export type { HumanoidBone, HumanoidBoneNames } from './ragdolls/find-bones.js'
export { ragdollFromSkeleton, type SkeletonOptions } from './ragdolls/ragdoll-from-skeleton.js'
export { type BindSceneOptions, type BoundScene, bindScene, type UnmatchedMesh } from './scenes/bind-scene.js'
export type { LoadedGltf } from './scenes/match-gltf.js'
export type { RecordedMesh } from './scenes/recorded-meshes.js'
export type { BindingCallback, BindOptions, OnRemove } from './sync/binding.js'
export { createThreeSync, type ThreeSync } from './sync/three-sync.js'
