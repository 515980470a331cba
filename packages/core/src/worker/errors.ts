import { isRecord, show } from '../base/checks.js'
import { messageOf, PhysicsError, type PhysicsErrorCode } from '../base/errors.js'
import { Faults } from '../base/faults.js'
import { IdRange } from '../base/store/ids.js'
import { Slots, WHOLE_ID } from '../base/store/slots.js'

declare function structuredClone<T>(value: T): T

/** The fields of a `PhysicsError`. A browser would drop all but the message from the error itself. */
export interface PackedError {
  name: 'PhysicsError'
  code: PhysicsErrorCode
  message: string
  stack: string | undefined
  field: string | undefined
  value: unknown
  entity: number | undefined
  cause: unknown
}

/** For the errors of callbacks that belong to no simulation, and so name entities by id. */
export function createFaults(onError: ((error: PhysicsError) => void) | undefined): Faults {
  return new Faults(onError, new Slots(WHOLE_ID, 0, new IdRange()))
}

/** The error for a `value` that the structured clone algorithm has refused. */
export function cannotSend(field: string, value: unknown, cause: unknown): PhysicsError {
  const message = `${field} must be something that postMessage can copy: ${messageOf(cause)}`
  return new PhysicsError('invalid-value', message, { field, value, cause })
}

/** A copy of `value` as the other side will get it. */
export function copyToSend<T>(value: T, field: string): T {
  try {
    return structuredClone(value)
  } catch (cause) {
    throw cannotSend(field, value, cause)
  }
}

function copyOrDescribe(value: unknown): unknown {
  try {
    return structuredClone(value)
  } catch {
    return show(value)
  }
}

export function packError({ name, code, message, stack, field, value, entity, cause }: PhysicsError): PackedError {
  return { name, code, message, stack, field, value: copyOrDescribe(value), entity, cause: copyOrDescribe(cause) }
}

export function unpackError({ code, message, stack, field, value, entity, cause }: PackedError): PhysicsError {
  const error = new PhysicsError(code, '', { field, value, entity, ...(cause !== undefined && { cause }) })
  return Object.assign(error, { message, stack })
}

/** Node hands a worker's uncaught error on with its fields, but without its class. */
function isPacked(value: unknown): value is PackedError {
  return isRecord(value) && value.name === 'PhysicsError' && typeof value.code === 'string'
}

/** Whatever a worker has thrown outside the callbacks of its world, as a `PhysicsError`. */
export function asWorkerError(thrown: unknown): PhysicsError {
  if (thrown instanceof PhysicsError) return thrown
  if (isPacked(thrown)) return unpackError(thrown)
  return new PhysicsError('worker-failed', `The worker failed: ${messageOf(thrown)}`, { cause: thrown })
}
