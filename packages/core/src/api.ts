// All of core's public API but the gameplay layers, which are built on this and nothing else.

export type { Backend, Motion } from './backend/engine.js'
export type { Blow, BlowSide } from './blows/blow.js'
export { followThrough, onBlows, type YieldedBlow } from './blows/operations.js'
export type { AxisFlags } from './bodies/body-values.js'
export { addBoundary, type BoundaryOptions } from './bodies/boundary.js'
export { type Grab, type GrabOptions, grab } from './bodies/grab.js'
export {
  addForce,
  addImpulse,
  addTorque,
  getBodyId,
  getEffectiveMass,
  getEntityOfBody,
  getMassProperties,
  getMotion,
  getPointVelocity,
  isPushable,
  isSleeping,
  type MassProperties,
  takeImpulses,
} from './bodies/operations.js'
export type { ColliderComponent, ColliderFields, ColliderSettings } from './components/collider.js'
export type { ContactListenerComponent } from './components/contact-listener.js'
export { defineComponent, isInPrefab } from './components/define-component.js'
export type { ParentComponent, ParentSettings } from './components/parent.js'
export type { Component, ComponentDefinition, Setter } from './components/registry.js'
export type { RigidbodyComponent, RigidbodyFields, RigidbodySettings } from './components/rigidbody.js'
export type {
  RenderTransformComponent,
  TransformComponent,
  TransformFields,
  TransformSettings,
} from './components/transform.js'
export type { Contact, ContactCallbacks } from './contacts/contact.js'
export {
  type Ground,
  type GroundOptions,
  getContacts,
  getGround,
  isGrounded,
  type Touching,
} from './contacts/ground.js'
export { forEachContact, ignoreCollision, type SubmittedContact, submitContact } from './contacts/operations.js'
export { ignoreUntilParted } from './contacts/parting.js'
export { createPhysics, getPhysics } from './create-physics.js'
export { PhysicsError, type PhysicsErrorCode, type PhysicsErrorDetails } from './errors.js'
export { type InstantiateOptions, instantiate } from './hierarchy/instantiate.js'
export {
  getChildren,
  getParent,
  getWorldTransform,
  setParent,
  setWorldTransform,
  teleport,
  type WorldPose,
  type WorldTransform,
} from './hierarchy/operations.js'
export * as check from './input/public-checks.js'
export { forEachJoint, getJointState, type JointView, onJointBreak } from './joints/operations.js'
export type * from './joints/settings.js'
export * as math from './math/public-math.js'
export type { Quat, QuatLike, Vec3, Vec3Like } from './math/types.js'
export type { Encounter } from './movers/encounter.js'
export { afterTargets, createMover, getMover, type Mover, type MoverContact } from './movers/mover.js'
export { createSurroundings, type Surroundings } from './movers/surroundings.js'
export type { PhysicsOptions, PhysicsSettings, SlicingOptions } from './options.js'
export type { ListenerOptions, Physics, PhysicsComponents, TickSystem } from './physics.js'
export { getClosestPoint, getSeparation, type Separation } from './queries/distance.js'
export { findOverlaps, type Overlap } from './queries/group-overlaps.js'
export type { Hit } from './queries/probe.js'
export {
  type Caster,
  type CasterOptions,
  castShape,
  createCaster,
  type OverlapQuery,
  overlapShape,
  type RayQuery,
  raycast,
  raycastAll,
  type ShapeCastQuery,
} from './queries/queries.js'
export type { QueryFilter } from './queries/query-filter.js'
export { type ColliderState, forEachCenterOfMass, forEachPart, type PartView } from './render/inspect.js'
export type { Geometry } from './shapes/geometry.js'
export type * from './shapes/shape.js'
export type { PhysicsStats } from './tick/stats.js'
export {
  afterContacts,
  beforeStep,
  contactSystem,
  getGravity,
  getRoomForBodies,
  getStats,
  onDispose,
  onFrame,
  onRenderTransforms,
  postPhysicsSystem,
  prePhysicsSystem,
  renderTransformSystem,
  reportError,
  stepSystem,
} from './tick/systems.js'
