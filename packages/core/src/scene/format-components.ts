// The components of version 1 of the scene format: the settings of `X.with`, as JSON.

import type {
  ColliderSettings,
  FluidSettings,
  GravityFieldSettings,
  JointAxisName,
  JointAxisSettings,
  JointSettings,
  Plain,
  RigidbodySettings,
  TransformSettings,
  WindSettings,
} from '../api/index.js'
import type { CharacterSettings } from '../features/characters/index.js'
import type { ConstantForceSettings } from '../features/constant-forces/index.js'
import type { HealthSettings } from '../features/damage/health.js'
import type { HitboxSettings } from '../features/damage/hitbox.js'
import type { DamageScaleSettings, ImpactDamageSettings } from '../features/damage/rules.js'
import type {
  DebrisSettings,
  DestructiblePieceSettings,
  DestructibleSettings,
} from '../features/destructibles/index.js'
import type { ProjectileSettings } from '../features/projectiles/projectile.js'
import type { RagdollDefinition, RagdollPartDefinition } from '../features/ragdolls/definition.js'
import type { RagdollPartSettings, RagdollSettings } from '../features/ragdolls/ragdoll.js'
import type { VehicleSettings, WheelSettings } from '../features/vehicles/index.js'

/** JSON has no infinity, so a setting that may be infinite takes it as text. */
export type SceneNumber = number | 'Infinity' | '-Infinity'

type Changed<Settings, Changes> = Omit<Plain<Settings>, keyof Changes> & Changes

/** An axis of a joint, whose limits may be open at one end. */
export type SceneJointAxis = Changed<JointAxisSettings, { limits?: ArrayLike<SceneNumber> | null }>

/**
 * `a` and `b` are node indices, of earlier or later nodes. The joint needs a node of its own. `anchor`, `anchorB`,
 * `axis`, `normal` and, without `b`, `frameB` are in the space of the scene.
 */
export type SceneJoint = Changed<
  JointSettings,
  Pick<SceneJointAxis, 'limits'> & { axes?: { [Name in JointAxisName]?: SceneJointAxis | null } }
>

/** A `RagdollDefinition` whose parts name their shapes by index. */
export interface SceneRagdoll extends Omit<Plain<RagdollDefinition>, 'parts'> {
  /** What the game finds it by. */
  name?: string
  /** The index of the node that it was made for, in whose space its parts are given. */
  node?: number
  parts: Changed<RagdollPartDefinition, { shape: number }>[]
}

/**
 * A node's components by name, each with the settings of its `with`. An entity is the index of a node, a shape an index
 * into `shapes`, and a ragdoll's definition an index into `ragdolls`. Callbacks are not stored.
 */
export interface SceneComponents {
  Transform?: Plain<TransformSettings>
  Collider?: Changed<ColliderSettings, { shape?: number | null }>
  /** The velocities are in the space of the scene. */
  Rigidbody?: Changed<RigidbodySettings, { maxSpeed?: SceneNumber; maxAngularSpeed?: SceneNumber }>
  /** An entity that is ready for callbacks. */
  ContactListener?: Record<string, never>
  Joint?: SceneJoint
  /** `force` and `torque` are in the space of the scene. */
  ConstantForce?: Plain<ConstantForceSettings>
  Health?: HealthSettings
  ImpactDamage?: ImpactDamageSettings
  DamageScale?: DamageScaleSettings
  Hitbox?: Plain<HitboxSettings>
  /** The node has the whole's collider. Its children are the pieces: dynamic bodies with disabled colliders. */
  Destructible?: DestructibleSettings
  DestructiblePiece?: DestructiblePieceSettings
  Debris?: DebrisSettings
  /** The node is at the feet, and needs no other component. The velocities are in the space of the scene. */
  Character?: Plain<CharacterSettings>
  Ladder?: Record<string, never>
  Vehicle?: VehicleSettings
  /** The node lies below a `Vehicle`, and is at the hub at rest, unless its state has that pose. */
  Wheel?: WheelSettings
  Ragdoll?: Changed<RagdollSettings, { definition?: number }>
  /** On the children of a `Ragdoll` that was saved with its parts. Without them it makes its own. */
  RagdollPart?: RagdollPartSettings
  Projectile?: Changed<Omit<ProjectileSettings, 'onHit' | 'predicate'>, { lifetime?: SceneNumber; sensors?: boolean }>
  /** These three need a `Collider` that is a sensor. */
  Fluid?: Omit<Plain<FluidSettings>, 'height'>
  GravityField?: Plain<GravityFieldSettings>
  Wind?: Plain<WindSettings>
  /** A component of the game's own, which needs a `SceneCodec`. */
  [name: string]: unknown
}
