import { callback } from './checks.js'
import type { Faults } from './faults.js'
import type { StateStore } from './store/state-store.js'
import { Value } from './store/values.js'

/**
 * The game's callbacks for one kind of event. They may be added and removed at any time, also from within one. One that
 * throws is reported, and the others still run.
 */
export class Callbacks<A, B = void, Result = void> {
  /** The list is replaced on each change, so a run in progress keeps its own. */
  private readonly entries: Value<readonly { readonly run: (a: A, b: B) => Result }[]>

  /**
   * `name` is the function that registers them. Callbacks that can affect a tick are state, and need the `store`.
   * `entityOf` names the entity in the error of one that throws.
   */
  constructor(
    private readonly name: string,
    private readonly faults: Faults,
    store?: StateStore,
    private readonly entityOf?: (a: A) => number,
  ) {
    this.entries = store ? store.value([]) : new Value([])
  }

  get isEmpty(): boolean {
    return this.entries.value.length === 0
  }

  /** Returns the function that removes it. */
  readonly add = (run: (a: A, b: B) => Result): (() => void) => {
    const { entries } = this
    const entry = { run: callback<typeof run>(run, `The callback of ${this.name}`) }
    entries.value = [...entries.value, entry]
    return () => {
      entries.value = entries.value.filter((other) => other !== entry)
    }
  }

  /** Calls each, in the order in which they were added. `take` is given what each returns. */
  run(a: A, b: B, take?: (result: Result) => void): void {
    const entries = this.entries.value
    for (let i = 0; i < entries.length; i++) {
      if (this.entries.value !== entries && !this.entries.value.includes(entries[i])) continue
      const { run } = entries[i]
      const outer = this.faults.running
      this.faults.running = this.name
      try {
        const result = run(a, b)
        take?.(result)
      } catch (thrown) {
        this.faults.addAbout(`A callback of ${this.name}`, thrown, this.entityOf?.(a))
      }
      this.faults.running = outer
    }
  }

  clear(): void {
    this.entries.value = []
  }
}
