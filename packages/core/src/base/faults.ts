import type { Check } from './checks.js'
import { messageOf, PhysicsError, withEntity } from './errors.js'
import type { Slots } from './store/slots.js'

/** Errors that were found during a frame. They wait here until the frame has finished for everything else. */
export class Faults {
  /** The name of the innermost `Callbacks` that are running, if any are. */
  running: string | undefined = undefined
  private waiting: PhysicsError[] = []

  constructor(
    private readonly onError: ((error: PhysicsError) => void) | undefined,
    private readonly slots: Slots,
  ) {}

  add(error: PhysicsError): void {
    this.waiting.push(error)
  }

  /** Sets aside a `PhysicsError` about the entity in a slot. Anything else is a defect, and is thrown on. */
  addCaught(thrown: unknown, slot: number): void {
    if (!(thrown instanceof PhysicsError)) throw thrown
    this.add(withEntity(thrown, this.slots.idOf(slot)))
  }

  /** Sets aside what `check` has against a value that was found in a live field. */
  addRefusal(check: Check<unknown>, value: unknown, field: string, slot: number): void {
    try {
      check(value, field)
    } catch (thrown) {
      this.addCaught(thrown, slot)
    }
  }

  /** Sets aside what the game's own code threw. `what` names that code, as in "An onTick system". */
  addCallbackFailure(what: string, thrown: unknown, id?: number): void {
    if (thrown instanceof PhysicsError) this.add(thrown)
    else
      this.add(
        new PhysicsError('callback-failed', `${what} threw: ${messageOf(thrown)}`, { cause: thrown, entity: id }),
      )
  }

  /** As `addCallbackFailure`, but a `PhysicsError` that names no entity is made to name `id` too. */
  addAbout(what: string, thrown: unknown, id: number | undefined): void {
    if (thrown instanceof PhysicsError && id !== undefined) this.add(withEntity(thrown, id))
    else this.addCallbackFailure(what, thrown, id)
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
