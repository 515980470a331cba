/** What Unity's YAML holds. Scalars stay text, since ids have 64 bits and a guid may be all digits. */
export type Value = string | Value[] | Mapping

export interface Mapping {
  [key: string]: Value | undefined
}

export function isMapping(value: Value | undefined): value is Mapping {
  return typeof value === 'object' && !Array.isArray(value)
}

/** Reads only what the file gave, so that a key such as `constructor` finds nothing. */
export function entryOf(value: Value | undefined, key: string): Value | undefined {
  return isMapping(value) && Object.hasOwn(value, key) ? value[key] : undefined
}

export function listOf(value: Value | undefined): Value[] {
  return Array.isArray(value) ? value : []
}

export function textOf(value: Value | undefined): string {
  return typeof value === 'string' ? value : ''
}

const DECIMAL = /^[-+]?(\d+(\.\d*)?|\.\d+)(e[-+]?\d+)?$/i

/** `undefined` for text that Unity would not write for a number. */
export function parseNumber(text: string): number | undefined {
  return DECIMAL.test(text) || text === 'Infinity' || text === '-Infinity' || text === 'NaN' ? Number(text) : undefined
}

/** Points to an object: in the same file, or with a `guid` in another. */
export interface Reference {
  id: string
  guid: string | undefined
}

export const OBJECT_ID = /^-?\d{1,20}$/

/** `undefined` for Unity's `{fileID: 0}`, and for what is no reference at all. */
export function referenceOf(value: Value | undefined): Reference | undefined {
  const id = textOf(entryOf(value, 'fileID'))
  if (id === '0' || !OBJECT_ID.test(id)) return undefined
  return { id, guid: textOf(entryOf(value, 'guid')).toLowerCase() || undefined }
}
