import type { Check } from './checks.js'
import { messageOf, PhysicsError, withEntity } from './errors.js'

/** Errors that were found during a frame. They wait here until the frame has finished for everything else. */
export class Faults {
  private waiting: PhysicsError[] = []

  constructor(private readonly onError: ((error: PhysicsError) => void) | undefined) {}

  add(error: PhysicsError): void {
    this.waiting.push(error)
  }

  /** Sets aside a `PhysicsError` about `entity`. Anything else is a defect, and is thrown on. */
  addCaught(thrown: unknown, entity: number): void {
    if (!(thrown instanceof PhysicsError)) throw thrown
    this.add(withEntity(thrown, entity))
  }

  /** Sets aside what `check` has against a value that was found in a live field. */
  addRefusal(check: Check<unknown>, value: unknown, field: string, entity: number): void {
    try {
      check(value, field)
    } catch (thrown) {
      this.addCaught(thrown, entity)
    }
  }

  /** Sets aside what the game's own code threw. `what` names that code, as in "An onTick system". */
  addCallbackFailure(what: string, thrown: unknown, entity?: number): void {
    if (thrown instanceof PhysicsError) this.add(thrown)
    else this.add(new PhysicsError('callback-failed', `${what} threw: ${messageOf(thrown)}`, { cause: thrown, entity }))
  }

  /** As `addCallbackFailure`, but a `PhysicsError` that names no entity is made to name `entity` too. */
  addAbout(what: string, thrown: unknown, entity: number | undefined): void {
    if (thrown instanceof PhysicsError && entity !== undefined) this.addCaught(thrown, entity)
    else this.addCallbackFailure(what, thrown, entity)
  }

  /** Passes each error to `onError`, or throws the first with the rest in its `others`. */
  deliver(): void {
    while (this.waiting.length > 0) {
      const [first, ...others] = this.waiting
      this.waiting = []
      if (!this.onError) {
        for (const other of others) first.others.push(other)
        throw first
      }
      for (const error of [first, ...others]) this.onError(error)
    }
  }
}
