/** How many different settings are remembered. */
const MAX_ENTRIES = 16

/** What a setter changes. Setters with equal settings share one. */
export interface SettingsChange<Values, Fresh> {
  readonly values: Partial<Values>
  readonly keys: readonly (keyof Values)[]
  /** What it makes of the defaults, for all the entities that it is the first setter of. */
  readonly fresh: Fresh
}

interface Entry<Values, Fresh> extends SettingsChange<Values, Fresh> {
  /** The keys of the settings in their order, each followed by its value or by {@link LEFT_OUT}. */
  readonly given: readonly unknown[]
}

const LEFT_OUT = Symbol('left out')

function isSame(a: unknown, b: unknown): boolean {
  if (Object.is(a, b)) return true
  return Array.isArray(a) && Array.isArray(b) && a.length === b.length && a.every((item, i) => Object.is(item, b[i]))
}

function matches<Values>(given: readonly unknown[], settings: Partial<Values>): boolean {
  let at = 0
  for (const key in settings) {
    if (at === given.length || given[at] !== key) return false
    if (given[at + 1] !== LEFT_OUT && !isSame(given[at + 1], settings[key])) return false
    at += 2
  }
  return at === given.length
}

/** Remembers the latest checked settings of a component, so that equal entities share one copy of them. */
export class SettingsCache<Values extends object, Fresh> {
  private readonly entries: Entry<Values, Fresh>[] = []
  private oldest = 0

  constructor(
    private readonly defaults: Values,
    private readonly complete: (values: Values) => Fresh,
  ) {}

  /** Settings that the defaults lack are left out. */
  get(settings: Partial<Values>): SettingsChange<Values, Fresh> {
    const { entries } = this
    for (let i = 0; i < entries.length; i++) if (matches(entries[i].given, settings)) return entries[i]
    return this.add(settings)
  }

  private add(settings: Partial<Values>): Entry<Values, Fresh> {
    const { defaults, entries } = this
    const given: unknown[] = []
    const keys: (keyof Values)[] = []
    const values: Partial<Values> = {}
    for (const key in settings) {
      given.push(key, defaults[key] === undefined ? LEFT_OUT : settings[key])
      if (defaults[key] === undefined) continue
      keys.push(key)
      values[key] = settings[key]
    }
    const entry = { given, values, keys, fresh: this.complete({ ...defaults, ...values }) }
    entries[this.oldest++ % MAX_ENTRIES] = entry
    return entry
  }
}
