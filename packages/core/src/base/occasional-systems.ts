import { Callbacks } from './callbacks.js'
import { callback } from './checks.js'
import type { Faults } from './faults.js'
import type { StateStore } from './store/state-store.js'

/**
 * Systems that have nothing to do on most ticks. After any system has run, every live field must be looked at again, so
 * each of these is first asked whether it is due.
 */
export class OccasionalSystems {
  private readonly callbacks: Callbacks<number, number>
  private hasRun = false

  /** `name` is the function that registers them. */
  constructor(
    private readonly name: string,
    faults: Faults,
    store: StateStore,
  ) {
    this.callbacks = new Callbacks(name, faults, store)
  }

  add(isDue: (dt: number) => boolean, system: (dt: number, tick: number) => void): () => void {
    callback(isDue, `${this.name}: isDue`)
    callback(system, `${this.name}: system`)
    return this.callbacks.add((dt, tick) => {
      if (!isDue(dt)) return
      this.hasRun = true
      system(dt, tick)
    })
  }

  /** Returns whether any was due. */
  run(dt: number, tick: number): boolean {
    this.hasRun = false
    this.callbacks.run(dt, tick)
    return this.hasRun
  }

  clear(): void {
    this.callbacks.clear()
  }
}
