import type { Engine } from '../../backend/engine.js'
import type { Vec3 } from '../../base/math/types.js'

/** What the step knows of fields. Only `installFields` brings in their code. */
export interface FieldEffects {
  /** m/s² before `gravityScale`, if a dynamic body is in a gravity field. The result holds until the next call. */
  gravityOn(body: number): Vec3 | undefined
  /** Adds the force, or the torque, that fluids and winds had on a body in the last slice. */
  addPush(out: Vec3, body: number, isTorque: boolean): void
  /** Whether a field has changed so that the next step will wake a body. */
  disturbs(body: number): boolean
  /** Numbers and immutable values, of which at least one is replaced by any change of the fields around a body. */
  listDependencies(body: number): unknown[]

  /** Once the game's changes have been applied. */
  beginTick(): void
  /** Before the engine hears which bodies to wake, and after that. */
  planSlice(): void
  applyToSlice(engine: Engine): void
  /** After the engine's step, and before the sweeps. */
  endSlice(): void
  /** The origin has moved. Entities are below `entityCount`. */
  shift(offset: Vec3, entityCount: number): void
}
