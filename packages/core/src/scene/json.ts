// Values as a scene file holds them.

import { type Check, isList, isRecord, MAX_MAGNITUDE, refuse } from '../base/checks.js'
import { PhysicsError } from '../base/errors.js'
import { SCENE_LIMITS, type SceneData } from './format.js'

export type Stored = Record<string, unknown>

export const checkRecord: Check<Stored> = (value, field) =>
  isRecord(value) ? value : refuse(field, 'an object', value)

export const checkText: Check<string> = (value, field) =>
  typeof value === 'string' ? value : refuse(field, 'a string', value)

export function refuseExcess(field: string, count: number, limit: number, things: string): never {
  const message = `${field} has ${count} ${things}, but the limit is ${limit}`
  throw new PhysicsError('limit-exceeded', message, { field, value: count })
}

/** Checks only that it is a list, and how long. */
export function listUpTo(limit: number): Check<readonly unknown[]> {
  return (value, field) => {
    if (!Array.isArray(value)) return refuse(field, 'a list', value)
    return value.length > limit ? refuseExcess(field, value.length, limit, 'entries') : value
  }
}

/** `things` names the list for the message, as in "the index of an earlier node". */
export function indexBelow(count: number, things: string): Check<number> {
  return (value, field) =>
    typeof value === 'number' && Number.isInteger(value) && value >= 0 && value < count
      ? value
      : refuse(
          field,
          `the index of ${things}, ${count > 0 ? `from 0 to ${count - 1}` : 'of which there is none'}`,
          value,
        )
}

function copyData(value: unknown, field: string, depth: number): SceneData {
  if (value === null || typeof value === 'string' || typeof value === 'boolean') return value
  // Adding zero turns −0, which JSON does not keep, into 0.
  if (typeof value === 'number' && Number.isFinite(value)) return value + 0
  if (typeof value !== 'object') return refuse(field, 'something that JSON can hold', value)
  if (depth === SCENE_LIMITS.dataDepth) refuseExcess(field, depth + 1, SCENE_LIMITS.dataDepth, 'levels or more')
  const copy = (item: unknown): SceneData => copyData(item, field, depth + 1)
  if (isList(value)) return Object.freeze(Array.from(value, copy))
  const entries = Object.entries(value).filter(([, item]) => item !== undefined)
  // Unlike an assignment, this makes an ordinary key of `__proto__`.
  return Object.freeze(Object.fromEntries(entries.map(([key, item]) => [key, copy(item)])))
}

/** Returns a frozen copy. */
export const checkData: Check<SceneData> = (value, field) => copyData(value, field, 0)

/** The keys that lead an object, for whoever reads the file. The rest follow in alphabetical order. */
const LEADING_KEYS = ['type', 'name']

function rankOf(key: string): string {
  return LEADING_KEYS.includes(key) ? ` ${LEADING_KEYS.indexOf(key)}` : key
}

/** A copy whose text does not depend on the order in which settings were given. Callbacks are left out. */
export function toStored(value: unknown): unknown {
  if (isList(value)) return Array.from(value, toStored)
  if (!isRecord(value)) return typeof value === 'number' ? value + 0 : value
  const keys = Object.keys(value).filter((key) => value[key] !== undefined && typeof value[key] !== 'function')
  keys.sort((a, b) => (rankOf(a) < rankOf(b) ? -1 : 1))
  return Object.fromEntries(keys.map((key) => [key, toStored(value[key])]))
}

export function areSame(a: unknown, b: unknown): boolean {
  if (typeof a !== 'object' || typeof b !== 'object' || a === b) return a === b
  if (isList(a) && isList(b)) {
    for (let at = 0; at < a.length; at++) if (!areSame(a[at], b[at])) return false
    return a.length === b.length
  }
  if (!isRecord(a) || !isRecord(b)) return false
  const keys = Object.keys(a)
  return keys.length === Object.keys(b).length && keys.every((key) => Object.hasOwn(b, key) && areSame(a[key], b[key]))
}

/** Also leaves out what is `undefined`. The keys are the names of settings, never text from a file. */
export function withoutDefaults(settings: object, defaults: object): Stored {
  const stored: Stored = {}
  for (const key in settings) {
    const value: unknown = Reflect.get(settings, key)
    if (value !== undefined && !areSame(value, Reflect.get(defaults, key))) stored[key] = value
  }
  return stored
}

export const NO_POSE = { position: [0, 0, 0], rotation: [0, 0, 0, 1] }

const SINGLE_DIGITS = 9

/** The shortest number that is the same in single precision: 0.1 rather than 0.10000000149011612. */
export function shorten(single: number): number {
  if (Number.isInteger(single)) return single + 0
  for (let digits = SINGLE_DIGITS - 3; digits <= SINGLE_DIGITS; digits++) {
    const short = Number(single.toPrecision(digits))
    if (Math.fround(short) === single) return short
  }
  return single
}

export function readInfinite(value: unknown): unknown {
  return value === 'Infinity' || value === '-Infinity' ? Number(value) : value
}

/** Core keeps some infinities as the largest number that it takes. */
export function writeInfinite(value: unknown): unknown {
  return typeof value === 'number' && Math.abs(value) >= MAX_MAGNITUDE ? String(value * Infinity) : value
}
