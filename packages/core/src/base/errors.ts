/** What went wrong, for code that handles a {@link PhysicsError}. */
export type PhysicsErrorCode =
  /** A value is of the wrong kind or out of range. */
  | 'invalid-value'
  /** A setting or an option has a name that does not exist. */
  | 'unknown-setting'
  /** A shape cannot be simulated. */
  | 'invalid-shape'
  /** An entity does not exist. */
  | 'no-entity'
  /** A parent is dead, or would make a cycle. */
  | 'invalid-parent'
  /** An operation needs a body that the entity does not have. */
  | 'no-body'
  /** `maxEntities`, `maxBodies` or a documented limit was passed. */
  | 'limit-exceeded'
  /** A call came at a time when it cannot work, such as `update` inside a callback. */
  | 'invalid-state'
  /** The game's own callback or system threw. `cause` holds what it threw. */
  | 'callback-failed'
  /** An engine could not be loaded, or failed. `cause` holds the engine's error. */
  | 'backend-failed'
  /** A worker could not be loaded, has ended, or threw outside the callbacks of its world. `cause` holds what. */
  | 'worker-failed'
  /** The `physics` was used after `dispose`. */
  | 'disposed'

/** Where a {@link PhysicsError} came from, as far as that is known. */
export interface PhysicsErrorDetails {
  /** The setting, option or argument at fault, such as `'Collider.shape.radius'`. */
  field?: string
  /** The value that was refused. */
  value?: unknown
  entity?: number
  cause?: unknown
}

/** The one kind of error that bitphys throws or passes to `onError`. */
export class PhysicsError extends Error {
  override readonly name = 'PhysicsError'
  readonly code: PhysicsErrorCode
  readonly field: string | undefined
  readonly value: unknown
  readonly entity: number | undefined
  /** When a frame without `onError` throws its first error, the further errors of that frame. */
  readonly others: PhysicsError[] = []

  constructor(code: PhysicsErrorCode, message: string, details: PhysicsErrorDetails = {}) {
    const where = details.entity === undefined ? '' : ` (entity ${details.entity})`
    super(message + where, 'cause' in details ? { cause: details.cause } : undefined)
    this.code = code
    this.field = details.field
    this.value = details.value
    this.entity = details.entity
  }
}

/** The same error, naming the entity that it turned out to be about. */
export function withEntity(error: PhysicsError, entity: number): PhysicsError {
  if (error.entity !== undefined) return error
  return new PhysicsError(error.code, error.message, { field: error.field, value: error.value, entity })
}

/** The message of anything that can be thrown. */
export function messageOf(thrown: unknown): string {
  return thrown instanceof Error ? thrown.message : String(thrown)
}
