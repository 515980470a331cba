/** How many different settings are remembered. */
const MAX_ENTRIES = 16

/** What a setter changes. Setters with equal settings share one. */
export interface SettingsChange<Values, Fresh> {
  readonly values: Partial<Values>
  readonly keys: readonly (keyof Values)[]
  /** What it makes of the defaults, for all the entities that it is the first setter of. */
  readonly fresh: Fresh
}

function isSame(a: unknown, b: unknown): boolean {
  if (Object.is(a, b)) return true
  return Array.isArray(a) && Array.isArray(b) && a.length === b.length && a.every((item, i) => Object.is(item, b[i]))
}

/** Remembers the latest checked settings of a component, so that equal entities share one copy of them. */
export class SettingsCache<Values extends object, Fresh> {
  private readonly entries: SettingsChange<Values, Fresh>[] = []
  private oldest = 0

  constructor(
    private readonly defaults: Values,
    private readonly complete: (values: Values) => Fresh,
  ) {}

  /** Settings that the defaults lack are left out. */
  get(settings: Partial<Values>): SettingsChange<Values, Fresh> {
    const { defaults, entries } = this
    const keys: (keyof Values)[] = []
    for (const key in settings) if (defaults[key] !== undefined) keys.push(key)
    for (const entry of entries) {
      if (entry.keys.length === keys.length && keys.every((key) => isSame(entry.values[key], settings[key])))
        return entry
    }
    const values: Partial<Values> = {}
    for (const key of keys) values[key] = settings[key]
    const entry = { values, keys, fresh: this.complete({ ...defaults, ...values }) }
    entries[this.oldest++ % MAX_ENTRIES] = entry
    return entry
  }
}
