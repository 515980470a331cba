// JSON values as bytes. Each is written as its difference from a base that both sides have, if there is one.

import { isRecord } from '../base/checks.js'
import { SCENE_LIMITS } from '../scene/format.js'
import { areSame, type Stored, shorten } from '../scene/json.js'
import { type ByteReader, type ByteWriter, MAX_WHOLE, unzigzag, zigzag } from './bytes.js'

// A value begins with one of these tags.
const AS_BASE = 0
/** In an object: the base has this key, and the value has not. */
const ABSENT = 1
const NULL = 2
const FALSE = 3
const TRUE = 4
const SINGLE = 5
/** A single that stands for its shortest decimal, such as 0.1. */
const SHORT_SINGLE = 6
const DOUBLE = 7
const STRING = 8
const LIST = 9
/** The keys that differ from the base follow, each with its value. */
const OBJECT = 10
/** This and all higher tags are whole numbers themselves. */
const WHOLE = 16

/** A node's `data` lies a few levels down. */
const MAX_DEPTH = SCENE_LIMITS.dataDepth + 8
const MAX_CHARACTER = 0xffff
const NO_KEYS: Stored = {}

const itemOf = (base: unknown, index: number): unknown => (Array.isArray(base) ? base[index] : undefined)
const fieldOf = (base: Stored, key: string): unknown => (Object.hasOwn(base, key) ? base[key] : undefined)

export class ValueWriter {
  /** Each string is spelt out once in a message, and has a number from then on. */
  private readonly strings = new Map<string, number>()

  constructor(private readonly out: ByteWriter) {}

  write(value: unknown, base: unknown): void {
    const { out } = this
    if (value === undefined) out.byte(ABSENT)
    else if (areSame(value, base)) out.byte(AS_BASE)
    else if (typeof value === 'number') this.writeNumber(value)
    else if (typeof value === 'string') {
      out.byte(STRING)
      this.writeString(value, 0)
    } else if (Array.isArray(value)) {
      out.byte(LIST)
      out.unsigned(value.length)
      for (let index = 0; index < value.length; index++) this.write(value[index], itemOf(base, index))
    } else if (isRecord(value)) this.writeObject(value, isRecord(base) ? base : NO_KEYS)
    else out.byte(value === null ? NULL : value ? TRUE : FALSE)
  }

  private writeNumber(value: number): void {
    const { out } = this
    const single = Math.fround(value)
    if (Number.isInteger(value) && Math.abs(value) <= MAX_WHOLE) out.unsigned(WHOLE + zigzag(value))
    else if (single === value || (Number.isFinite(single) && shorten(single) === value)) {
      out.byte(single === value ? SINGLE : SHORT_SINGLE)
      out.single(single)
    } else {
      out.byte(DOUBLE)
      out.double(value)
    }
  }

  private writeObject(value: Stored, base: Stored): void {
    const baseKeys = Object.keys(base).sort()
    const changed = baseKeys.flatMap((key, index) => (areSame(fieldOf(value, key), base[key]) ? [] : [index]))
    const added = Object.keys(value).filter((key) => !Object.hasOwn(base, key))
    this.out.byte(OBJECT)
    this.out.unsigned(changed.length + added.length)
    for (const index of changed) {
      this.out.unsigned(index)
      this.write(fieldOf(value, baseKeys[index]), base[baseKeys[index]])
    }
    for (const key of added) {
      this.writeString(key, baseKeys.length)
      this.write(value[key], undefined)
    }
  }

  /** `first` is the code of a new string. Those of the known ones follow it. */
  private writeString(text: string, first: number): void {
    const { out, strings } = this
    const known = strings.get(text)
    out.unsigned(first + (known ?? 0))
    if (known !== undefined) return
    strings.set(text, strings.size + 1)
    out.unsigned(text.length)
    for (let at = 0; at < text.length; at++) out.unsigned(text.charCodeAt(at))
  }
}

export class ValueReader {
  private readonly strings: string[] = []

  constructor(private readonly source: ByteReader) {}

  /** What has not changed is shared with `base`. */
  read(base: unknown, depth = 0): unknown {
    return this.readTagged(this.source.unsigned(), base, depth)
  }

  private readTagged(tag: number, base: unknown, depth: number): unknown {
    const { source } = this
    if (tag >= WHOLE) return unzigzag(tag - WHOLE)
    if (depth > MAX_DEPTH) source.refuse(`a value has more than ${MAX_DEPTH} levels`)
    switch (tag) {
      case AS_BASE:
        return base === undefined ? source.refuse('it repeats a value that the baseline does not have') : base
      case NULL:
        return null
      case FALSE:
      case TRUE:
        return tag === TRUE
      case SINGLE:
        return source.single()
      case SHORT_SINGLE:
        return shorten(source.single())
      case DOUBLE:
        return source.double()
      case STRING:
        return this.readString(source.unsigned())
      case LIST:
        return Array.from({ length: source.count() }, (_, index) => this.read(itemOf(base, index), depth + 1))
      case OBJECT:
        return this.readObject(isRecord(base) ? base : NO_KEYS, depth + 1)
      default:
        return source.refuse(`there is no value of the kind ${tag}`)
    }
  }

  private readObject(base: Stored, depth: number): Stored {
    const { source } = this
    const baseKeys = Object.keys(base).sort()
    const fields = new Map(Object.entries(base))
    const seen = new Set<string>()
    for (let left = source.count(); left > 0; left--) {
      const code = source.unsigned()
      const key = baseKeys[code] ?? this.readString(code - baseKeys.length)
      if (seen.has(key)) source.refuse('an object has a key twice')
      seen.add(key)
      const tag = source.unsigned()
      if (tag === ABSENT) fields.delete(key)
      else fields.set(key, this.readTagged(tag, fieldOf(base, key), depth))
    }
    // Unlike an assignment, this makes an ordinary key of `__proto__`.
    return Object.fromEntries(fields)
  }

  private readString(code: number): string {
    const { source, strings } = this
    if (code > 0) return strings[code - 1] ?? source.refuse('it repeats a string that it has not given')
    let text = ''
    for (let left = source.count(); left > 0; left--) {
      const character = source.unsigned()
      if (character > MAX_CHARACTER) source.refuse('a string has a character that does not exist')
      text += String.fromCharCode(character)
    }
    strings.push(text)
    return text
  }
}
