// All of core's public API but the features, which are built on this and nothing else.

export type { Backend, Motion } from '../backend/engine.js'
export type { CombineRule } from '../backend/materials.js'
export type { Callbacks } from '../base/callbacks.js'
export type { IntList } from '../base/collections/int-list.js'
export type { IntSet } from '../base/collections/int-set.js'
export type { Rows } from '../base/collections/rows.js'
export { PhysicsError, type PhysicsErrorCode, type PhysicsErrorDetails } from '../base/errors.js'
export type {
  Filled,
  PoseInput,
  Quat,
  QuatInput,
  QuatLike,
  QuatObject,
  QuatOutput,
  Vec3,
  Vec3Input,
  Vec3Like,
  Vec3ListInput,
  Vec3Object,
  Vec3Output,
} from '../base/math/types.js'
export type { Scalar } from '../base/store/columns.js'
export type { IdPool } from '../base/store/ids.js'
export type { IdMultimap, Value, ValueColumn } from '../base/store/values.js'
export type { Overlap } from '../geometry/distance/arrangement.js'
export type { Geometry } from '../geometry/shapes/geometry.js'
export type * from '../geometry/shapes/shape.js'
export type { AxisFlags } from '../state/bodies/body-values.js'
export type { Plain } from '../state/components/plain.js'
export type { Component, ComponentDefinition, Setter } from '../state/components/registry.js'
export type { Contact, ContactCallbacks } from '../state/contacts/contact.js'
export type * from '../state/joints/settings.js'
export type { FeatureKey } from '../tick/features.js'
export type { PhysicsOptions, PhysicsSettings, SlicingOptions } from '../tick/options.js'
export type { PhysicsStats } from '../tick/stats.js'
export { type ArrowView, forEachArrow } from './arrows.js'
export type { Blow, BlowSide } from './blows/blow.js'
export { followThrough, onBlows, undoBounce, type YieldedBlow } from './blows/operations.js'
export { type BodyView, createBodyView } from './bodies/body-view.js'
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
export { onPutToSleep, putToSleep, wakeUp } from './bodies/sleep.js'
export { type SpawnArrays, spawnMany } from './bodies/spawn-many.js'
export * as check from './checks.js'
export type { ColliderComponent, ColliderFields, ColliderSettings } from './components/collider.js'
export type { ContactListenerComponent } from './components/contact-listener.js'
export { defineComponent, isInPrefab } from './components/define-component.js'
export { getSettings, type StoredSettings } from './components/get-settings.js'
export type { ParentComponent, ParentSettings } from './components/parent.js'
export type { RigidbodyComponent, RigidbodyFields, RigidbodySettings } from './components/rigidbody.js'
export type {
  ReadonlyFloat32Array,
  RenderTransformComponent,
  TransformComponent,
  TransformFields,
  TransformSettings,
} from './components/transform.js'
export {
  type Ground,
  type GroundOptions,
  getContacts,
  getGround,
  isGrounded,
  type Touching,
} from './contacts/ground.js'
export { getPairMaterial, type PairMaterial } from './contacts/materials.js'
export { forEachContact, ignoreCollision, type SubmittedContact, submitContact } from './contacts/operations.js'
export { reserveLayers } from './contacts/reserve-layers.js'
export { blocksFrom, dropThrough, getOneWay, getSurfaceVelocity, isDroppingThrough } from './contacts/surfaces.js'
export { ignoreUntilParted } from './contacts/temporary-exclusions.js'
export { createPhysics, getPhysics } from './create-physics.js'
export { type EaseOptions, easeCorrection } from './ease-correction.js'
export { createCallbacks, type FeatureState, findFeature, installFeature } from './features.js'
export { type Fields, installFields } from './fields/install.js'
export {
  applyDrag,
  createFluidSample,
  type FluidSample,
  getFluidAt,
  getGravityAt,
  getGravityOn,
  getWindAt,
} from './fields/queries.js'
export type {
  FluidComponent,
  FluidFields,
  FluidRunningState,
  FluidSettings,
  GravityFieldComponent,
  GravityFieldSettings,
  WaveSettings,
  WindComponent,
  WindSettings,
} from './fields/settings.js'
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
export { type History, type HistoryOptions, keepHistory } from './history/operations.js'
export { type ColliderState, forEachCenterOfMass, forEachPart, type PartView } from './inspect.js'
export { forEachJoint, getJointState, type JointView, onJointBreak, steerMotor } from './joints/operations.js'
export * as math from './math.js'
export type { Encounter } from './movers/encounter.js'
export { afterMoves, afterTargets, createMover, getMover, type Mover, type MoverContact } from './movers/mover.js'
export { createSurroundings, type Surroundings } from './movers/surroundings.js'
export type { Tether } from './movers/tethers.js'
export { getOrigin, type OriginShiftCallback, onOriginShift } from './origin/origin.js'
export { shiftOrigin } from './origin/shift-origin.js'
export type { ListenerOptions, Physics, PhysicsComponents, TickSystem } from './physics.js'
export { prepareShape } from './prepare-shape.js'
export { type BatchCaster, type CastBatch, createBatchCaster, type HitBatch } from './queries/batches.js'
export { getClosestPoint, getSeparation, type Separation } from './queries/distance.js'
export { findOverlaps } from './queries/group-overlaps.js'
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
export { createWheelCaster, type WheelCaster, WheelHit, type WheelQuery } from './queries/wheel-caster.js'
export type { BodyRunningState } from './running-state/body-state.js'
export { defineRunningState, findRunningState } from './running-state/operations.js'
export type * from './running-state/running-state.js'
export { type CustomState, includeInSnapshots } from './snapshots/game-state.js'
export { getIdentity, hasSnapshots, isRestoring } from './snapshots/observers.js'
export { onRestore, restoreSnapshot, type Snapshot, takeSnapshot } from './snapshots/snapshot.js'
export { getStateHash } from './snapshots/state-hash.js'
export {
  afterContacts,
  atTickEnd,
  beforeEngine,
  beforeStep,
  beforeTicks,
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
} from './systems.js'
