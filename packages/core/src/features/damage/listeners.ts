import { check, type Physics, reportError } from '../../api/index.js'

/** The game's callbacks for one kind of event. One that throws is reported, and the others still run. */
export class Listeners<Event extends { entity: number }, Result = void> {
  private readonly entries = new Set<{ callback: (event: Event) => Result }>()

  /** `name` is the function that registers them. */
  constructor(
    private readonly physics: Physics,
    private readonly name: string,
  ) {}

  readonly add = (callback: (event: Event) => Result): (() => void) => {
    const entry = { callback: check.callback<typeof callback>(callback, `The callback of ${this.name}`) }
    this.entries.add(entry)
    return () => void this.entries.delete(entry)
  }

  /** `take` is given what each callback returns. */
  tell(event: Event, take?: (result: Result) => void): void {
    for (const entry of [...this.entries]) {
      if (!this.entries.has(entry)) continue
      try {
        const result = entry.callback(event)
        take?.(result)
      } catch (thrown) {
        reportError(this.physics, thrown, event.entity)
      }
    }
  }

  clear(): void {
    this.entries.clear()
  }
}
