import { callback } from './checks.js'
import type { Faults } from './faults.js'

interface Entry<A, B> {
  run: ((a: A, b: B) => void) | undefined
}

/** The game's callbacks for one occasion. They may be added and removed at any time, also from within one. */
export class Callbacks<A, B> {
  /** Replaced on each change, so that a run in progress keeps its own list. */
  private entries: readonly Entry<A, B>[] = []

  /** `name` is the function that registers them. */
  constructor(
    private readonly name: string,
    private readonly faults: Faults,
  ) {}

  get isEmpty(): boolean {
    return this.entries.length === 0
  }

  add(run: (a: A, b: B) => void): () => void {
    const entry: Entry<A, B> = { run: callback<typeof run>(run, `The callback of ${this.name}`) }
    this.entries = [...this.entries, entry]
    return () => {
      entry.run = undefined
      this.entries = this.entries.filter((other) => other !== entry)
    }
  }

  run(a: A, b: B): void {
    const { entries } = this
    for (let i = 0; i < entries.length; i++) {
      const { run } = entries[i]
      try {
        run?.(a, b)
      } catch (thrown) {
        this.faults.addCallbackFailure(`A callback of ${this.name}`, thrown)
      }
    }
  }

  clear(): void {
    for (const entry of this.entries) entry.run = undefined
    this.entries = []
  }
}
