import { check, PhysicsError } from '@bitphys/core'
import { ImportError } from '../../errors.js'

export function isObject(value: unknown): value is Record<string, unknown> {
  return typeof value === 'object' && value !== null && !Array.isArray(value)
}

export const text: check.Check<string> = (value, field) =>
  typeof value === 'string' ? value : check.refuse(field, 'text', value)

export const count = check.wholeNumber(0, Number.MAX_SAFE_INTEGER)

export function indexInto(items: readonly unknown[], what: string): check.Check<number> {
  return (value, field) =>
    typeof value === 'number' && Number.isInteger(value) && value >= 0 && value < items.length
      ? value
      : check.refuse(field, `the index of one of the file's ${items.length} ${what}`, value)
}

/** The item that an unchecked value is the index of, if any. */
export function itemAt<T>(items: readonly T[], index: unknown): T | undefined {
  return typeof index === 'number' ? items[index] : undefined
}

/** An object in a glTF's JSON, and its place there. A field of the wrong kind throws an error that names that place. */
export class Fields {
  readonly values: Record<string, unknown>

  /** `place` is such as `'nodes[3].extensions'`, and `''` for the root. */
  constructor(
    value: unknown,
    readonly place: string,
  ) {
    this.values = isObject(value) ? value : check.refuse(place || 'the JSON', 'an object', value)
  }

  /** Some exporters write `null` for what they leave out. */
  has(key: string): boolean {
    return Object.hasOwn(this.values, key) && this.values[key] !== null
  }

  placeOf(key: string): string {
    return this.place === '' ? key : `${this.place}.${key}`
  }

  required<T>(key: string, checkValue: check.Check<T>): T {
    const field = this.placeOf(key)
    return checkValue(check.required(this.has(key) ? this.values[key] : undefined, field), field)
  }

  optional<T>(key: string, checkValue: check.Check<T>): T | undefined {
    return this.has(key) ? checkValue(this.values[key], this.placeOf(key)) : undefined
  }

  object(key: string): Fields | undefined {
    return this.optional(key, object)
  }

  /** Empty if it is left out. */
  objects(key: string): Fields[] {
    return this.optional(key, check.listOf(object)) ?? []
  }

  /** The one of `items` that the field has the index of. */
  pick<T>(key: string, items: readonly T[], what: string): T {
    return items[this.required(key, indexInto(items, what))]
  }

  extension(name: string): Fields | undefined {
    return this.object('extensions')?.object(name)
  }

  extensionNames(): string[] {
    return Object.keys(this.object('extensions')?.values ?? {}).sort()
  }
}

export const object: check.Check<Fields> = (value, field) => new Fields(value, field)

/** Whether an error spoils only the part of the file that was being read. A limit that is passed ends the import. */
export function isFlaw(error: unknown): error is PhysicsError {
  return error instanceof PhysicsError && !(error instanceof ImportError && error.reason === 'too-large')
}

/** Runs the reading of a whole file, so that a refused field ends it with an error that names the file. */
export async function readingFile<T>(path: string, read: () => Promise<T>): Promise<T> {
  try {
    return await read()
  } catch (cause) {
    if (cause instanceof ImportError || !(cause instanceof PhysicsError)) throw cause
    throw new ImportError('malformed', path, cause.message, { cause })
  }
}
