import { math, type Quat, type Vec3 } from '@bitphys/core'
import { ImportError } from '../../errors.js'
import type { Document } from './documents.js'
import { entryOf, isMapping, parseNumber, textOf, type Value } from './values.js'

/** Typed reading of an object's fields. What is absent has the default given, as in a file from an older Unity. */
export class Fields {
  constructor(
    private readonly values: Value | undefined,
    private readonly document: Pick<Document, 'file' | 'line' | 'type'>,
    private readonly prefix = '',
  ) {}

  get(key: string): Value | undefined {
    return entryOf(this.values, key)
  }

  /** The first of a field's names, old and new, that the object has. */
  nameAmong(...keys: string[]): string {
    return keys.find((key) => this.get(key) !== undefined) ?? keys[0]
  }

  text(key: string): string {
    return textOf(this.get(key))
  }

  /** May be infinite or NaN, which Unity writes too. */
  number(key: string, fallback: number): number {
    const value = this.get(key)
    if (value === undefined) return fallback
    return parseNumber(textOf(value)) ?? this.refuse(key, 'a number')
  }

  flag(key: string, fallback = false): boolean {
    return this.number(key, Number(fallback)) !== 0
  }

  group(key: string): Fields {
    const value = this.get(key)
    if (value !== undefined && !isMapping(value)) this.refuse(key, 'a group of fields')
    return new Fields(value, this.document, `${this.prefix}${key}.`)
  }

  vector(key: string, fallback: Readonly<Vec3> = [0, 0, 0]): Vec3 {
    const parts = this.group(key)
    return [parts.number('x', fallback[0]), parts.number('y', fallback[1]), parts.number('z', fallback[2])]
  }

  /** Of unit length. Unity takes four zeros for no turn. */
  rotation(key: string): Quat {
    const [x, y, z] = this.vector(key)
    const w = this.group(key).number('w', 1)
    const length = math.hypot(x, y, z, w)
    return length === 0 ? [0, 0, 0, 1] : [x / length, y / length, z / length, w / length]
  }

  refuse(key: string, wanted: string): never {
    const { file, line, type } = this.document
    const found = JSON.stringify(this.get(key) ?? '').slice(0, 60)
    throw new ImportError('malformed', file, `${type}.${this.prefix}${key} must be ${wanted}, but is ${found}`, {
      line,
    })
  }
}

export function fieldsOf(document: Document): Fields {
  return new Fields(document.fields, document)
}
