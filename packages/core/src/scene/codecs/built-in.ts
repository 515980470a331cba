import type { Physics } from '../../api/index.js'
import type { SceneCodec } from '../codec.js'
import { createColliderCodec, createContactListenerCodec, createRigidbodyCodec } from './bodies.js'
import { createCharacterCodec, createLadderCodec } from './character.js'
import { createConstantForceCodec } from './constant-force.js'
import { createDamageScaleCodec, createHealthCodec, createHitboxCodec, createImpactDamageCodec } from './damage.js'
import { createDebrisCodec, createDestructibleCodec, createDestructiblePieceCodec } from './destructible.js'
import { createFluidCodec, createGravityFieldCodec, createWindCodec } from './fields.js'
import { createJointCodec } from './joint.js'
import { createProjectileCodec } from './projectile.js'
import { createRagdollCodec, createRagdollPartCodec } from './ragdoll.js'
import { createVehicleCodec, createWheelCodec } from './vehicle.js'

/**
 * The library's components, in the order in which they are loaded: each may need those before it on any node. Making
 * a codec installs its feature. `Transform` and `Parent` are part of the node itself.
 */
export const BUILT_IN_CODECS: Readonly<Record<string, (physics: Physics) => SceneCodec>> = {
  Collider: createColliderCodec,
  Rigidbody: createRigidbodyCodec,
  ContactListener: createContactListenerCodec,
  Character: createCharacterCodec,
  Vehicle: createVehicleCodec,
  Wheel: createWheelCodec,
  Ladder: createLadderCodec,
  Joint: createJointCodec,
  ConstantForce: createConstantForceCodec,
  Health: createHealthCodec,
  ImpactDamage: createImpactDamageCodec,
  DamageScale: createDamageScaleCodec,
  Hitbox: createHitboxCodec,
  Destructible: createDestructibleCodec,
  DestructiblePiece: createDestructiblePieceCodec,
  Debris: createDebrisCodec,
  RagdollPart: createRagdollPartCodec,
  Ragdoll: createRagdollCodec,
  Projectile: createProjectileCodec,
  Fluid: createFluidCodec,
  GravityField: createGravityFieldCodec,
  Wind: createWindCodec,
}
