// The running state of a saved game in version 1 of the scene format. These types are the library's own, so a change to
// one of them must keep stored files opening.

import type { OpenBlowState } from '../api/blows/collector.js'
import type { BodyRunningState, FluidRunningState, Quat, Vec3 } from '../api/index.js'
import type { CharacterRunningState } from '../features/characters/running-state.js'
import type { HealthRunningState } from '../features/damage/health.js'
import type { HitboxRunningState } from '../features/damage/hitbox.js'
import type { DebrisRunningState } from '../features/destructibles/debris.js'
import type { ProjectileRunningState } from '../features/projectiles/projectile.js'
import type { RagdollRunningState } from '../features/ragdolls/running-state.js'
import type { VehicleRunningState } from '../features/vehicles/vehicle.js'
import type { WheelRunningState } from '../features/vehicles/wheel.js'
import type { PairState } from '../step/contacts/resumed-pairs.js'

/**
 * A running state in a file. An entity is the index of a node, and what is in world space is in that of the scene. What
 * is left out is false, zero, no turn, no entity or an empty list.
 */
export type SceneState<State> = State extends Vec3 | Quat
  ? number[]
  : State extends readonly (infer Item)[]
    ? SceneState<Item>[]
    : State extends object
      ? { [Key in keyof State]?: SceneState<State[Key]> }
      : State

/** A node's running states, by the name of the component. */
export interface SceneStates {
  Rigidbody?: SceneState<BodyRunningState>
  Character?: SceneState<CharacterRunningState>
  Vehicle?: SceneState<VehicleRunningState>
  Wheel?: SceneState<WheelRunningState>
  Health?: SceneState<HealthRunningState>
  Hitbox?: SceneState<HitboxRunningState>
  Debris?: SceneState<DebrisRunningState>
  Ragdoll?: SceneState<RagdollRunningState>
  Projectile?: SceneState<ProjectileRunningState>
  Fluid?: SceneState<FluidRunningState>
  /** That of a component of the game's own. */
  [name: string]: unknown
}

/** Two colliders that touch. */
export type SceneContact = SceneState<PairState> & Pick<PairState, 'a' | 'b'>

/** An impact that may still be landing. Without `b`, it is on what is static. */
export type SceneBlow = SceneState<OpenBlowState> & Pick<OpenBlowState, 'a'>
