/** Props or settings by name. One that is `undefined` counts as left out. */
export type Values = Readonly<Record<string, unknown>>

export function isList(value: unknown): value is ArrayLike<unknown> {
  return Array.isArray(value) || (ArrayBuffer.isView(value) && 'length' in value)
}

function isPlainObject(value: object): value is Values {
  return Object.getPrototypeOf(value) === Object.prototype
}

/** Such as three.js's vectors, quaternions and matrices. */
function hasEquals(value: object): value is { equals(other: object): boolean } {
  return 'equals' in value && typeof value.equals === 'function'
}

/** Compares lists, plain objects, URLs and three.js's maths by value, and all else by identity. */
export function isEqual(a: unknown, b: unknown): boolean {
  if (a === b || Object.is(a, b)) return true
  if (typeof a !== 'object' || typeof b !== 'object' || a === null || b === null) return false
  if (isList(a) && isList(b)) {
    if (a.length !== b.length) return false
    for (let i = 0; i < a.length; i++) if (a[i] !== b[i] && !isEqual(a[i], b[i])) return false
    return true
  }
  if (isPlainObject(a) && isPlainObject(b)) return changedKeys(a, b).length === 0
  if (a instanceof URL && b instanceof URL) return a.href === b.href
  return a.constructor === b.constructor && hasEquals(a) && a.equals(b)
}

/** The names of the values that were changed, added or removed. */
export function changedKeys(old: Values, next: Values): string[] {
  return Object.keys({ ...old, ...next }).filter((key) => !isEqual(old[key], next[key]))
}

/** The settings that turn `old` into `next`. One that was removed has its default. */
export function changesOf(old: Values, next: Values, defaults: Values): Values {
  return Object.fromEntries(
    changedKeys(old, next).map((key) => [key, next[key] === undefined ? defaults[key] : next[key]]),
  )
}

export function isEmpty(values: Values): boolean {
  return Object.keys(values).length === 0
}

/** The values that are given, in two parts: those whose name passes `test`, and the rest. */
export function partition(values: object, test: (key: string) => boolean): [Values, Values] {
  const passed: Record<string, unknown> = {}
  const rest: Record<string, unknown> = {}
  for (const [key, value] of Object.entries(values)) {
    if (value !== undefined) (test(key) ? passed : rest)[key] = value
  }
  return [passed, rest]
}

/** The values that are not `undefined`. */
export function given(values: object): Values {
  return partition(values, () => true)[0]
}
