/** How many different settings are remembered. */
const CAPACITY = 32

function isSame(a: unknown, b: unknown): boolean {
  if (!Array.isArray(a) || !Array.isArray(b)) return Object.is(a, b)
  return a.length === b.length && a.every((item, index) => Object.is(item, b[index]))
}

/**
 * Gives equal settings one immutable object. A fleet then reads its settings from the processor's cache, where an object
 * for each wheel would take a tenth of the tick to fetch. It is only a cache, and cannot change a result.
 */
export class SharedValues<Values extends object, Made> {
  private readonly recent: { values: Values; made: Made }[] = []

  constructor(private readonly make: (values: Values) => Made) {}

  get(values: Values): Made {
    const { recent } = this
    const known = recent.find((entry) => {
      for (const key in values) if (!isSame(values[key], entry.values[key])) return false
      return true
    })
    if (known) return known.made
    // A spread's hidden class depends on how often it has run, and code that meets two of them boxes what it reads.
    const made = this.make(Object.assign({}, values))
    if (recent.unshift({ values, made }) > CAPACITY) recent.pop()
    return made
  }
}
