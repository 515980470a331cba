import { PhysicsError, type PhysicsErrorCode } from './errors.js'
import { normalizeQuat, quat } from './math/quaternion.js'
import type { Quat, Vec3 } from './math/types.js'
import { dot, normalize, vec3 } from './math/vector.js'

/** Takes a value from the game and returns it in its stored form, or throws a `PhysicsError` that names `field`. */
export type Check<T> = (value: unknown, field: string) => T

/** The largest magnitude accepted. The engines square values in single precision, which overflows near 1e19. */
export const MAX_MAGNITUDE = 1e15

const MAX_SHOWN_ITEMS = 8
const MAX_SHOWN_LETTERS = 60

export function isList(value: unknown): value is ArrayLike<unknown> {
  return Array.isArray(value) || (ArrayBuffer.isView(value) && 'length' in value)
}

export function isRecord(value: unknown): value is Record<string, unknown> {
  return typeof value === 'object' && value !== null && !isList(value)
}

/** Whether it has the keys of a three.js `Vector3`, `Quaternion` or `Euler`. */
export function hasXyz(value: unknown): value is Record<string, unknown> {
  return typeof value === 'object' && value !== null && 'x' in value
}

function showXyz(value: Record<string, unknown>): string {
  if (value.isEuler) return 'an Euler, which holds angles (Quaternion.setFromEuler makes a rotation of them)'
  const keys = ['x', 'y', 'z', 'w'].filter((key) => value[key] !== undefined)
  return `{ ${keys.map((key) => `${key}: ${show(value[key], 2)}`).join(', ')} }`
}

/** A value as an error message shows it. */
export function show(value: unknown, depth = 0): string {
  if (typeof value === 'string') return `'${value.slice(0, MAX_SHOWN_LETTERS)}'`
  if (typeof value === 'function') return 'a function'
  if (isList(value)) {
    if (value.length > MAX_SHOWN_ITEMS || depth > 1) return `a list of ${value.length}`
    return `[${Array.from(value, (item) => show(item, depth + 1)).join(', ')}]`
  }
  if (depth < 2 && hasXyz(value) && typeof value.x === 'number') return showXyz(value)
  return isRecord(value) ? 'an object' : String(value)
}

/** Throws "`field` must be `wanted`, but is `value`". */
export function refuse(field: string, wanted: string, value: unknown, code: PhysicsErrorCode = 'invalid-value'): never {
  throw new PhysicsError(code, `${field} must be ${wanted}, but is ${show(value)}`, { field, value })
}

export function isUsable(value: unknown): value is number {
  return typeof value === 'number' && Math.abs(value) <= MAX_MAGNITUDE
}

export function isUsableVector(vector: Vec3): boolean {
  return isUsable(vector[0]) && isUsable(vector[1]) && isUsable(vector[2])
}

/** Takes any number within ±1e15. */
export const finite: Check<number> = (value, field) =>
  isUsable(value) ? value : refuse(field, 'a finite number within ±1e15', value)

/** Takes a finite number above zero. */
export const positive: Check<number> = (value, field) =>
  isUsable(value) && value > 0 ? value : refuse(field, 'a positive, finite number', value)

/** Takes a finite number that is zero or more. */
export const nonNegative: Check<number> = (value, field) =>
  isUsable(value) && value >= 0 ? value : refuse(field, 'a finite number, zero or more', value)

/** A limit, which `Infinity` switches off. */
export const positiveOrInfinite: Check<number> = (value, field) =>
  typeof value === 'number' && value > 0 ? value : refuse(field, 'a positive number', value)

/** Takes a number from `min` to `max`, both included. */
export function between(min: number, max: number): Check<number> {
  return (value, field) =>
    isUsable(value) && value >= min && value <= max ? value : refuse(field, `a number from ${min} to ${max}`, value)
}

/** Takes a whole number from `min` to `max`, both included. */
export function wholeNumber(min: number, max: number): Check<number> {
  return (value, field) =>
    isUsable(value) && Number.isInteger(value) && value >= min && value <= max
      ? value
      : refuse(field, `a whole number from ${min} to ${max}`, value)
}

/** Takes an id, whether or not its entity exists. A versioned one can be negative, but −1 is a game's way to say none. */
export const entity: Check<number> = (value, field) =>
  typeof value === 'number' && (value | 0) === value && value !== -1 ? value : refuse(field, "an entity's id", value)

/** Takes `true` or `false`. */
export const boolean: Check<boolean> = (value, field) =>
  typeof value === 'boolean' ? value : refuse(field, 'true or false', value)

/** Takes a string that is not empty. */
export const name: Check<string> = (value, field) =>
  typeof value === 'string' && value !== '' ? value : refuse(field, 'a name', value)

/** Takes one of these strings. */
export function oneOf<const T extends string>(choices: readonly T[]): Check<T> {
  return (value, field) =>
    choices.find((choice) => choice === value) ??
    refuse(field, `one of ${choices.map((c) => show(c)).join(', ')}`, value)
}

/** Only that it is a function can be checked, so its type is taken on trust. */
export function callback<T extends (...parameters: never[]) => unknown>(value: unknown, field: string): T {
  const isCallback = (candidate: unknown): candidate is T => typeof candidate === 'function'
  return isCallback(value) ? value : refuse(field, 'a function', value)
}

/** Also takes `null`, which stands for "back to the default". */
export function orNull<T>(check: Check<T>): Check<T | null> {
  return (value, field) => (value === null ? null : check(value, field))
}

/** Takes an array or a typed array whose items pass `check`, and returns a copy. */
export function listOf<T>(check: Check<T>): Check<T[]> {
  return (value, field) =>
    isList(value)
      ? Array.from(value, (item, index) => check(item, `${field}[${index}]`))
      : refuse(field, 'a list', value)
}

/** Whether it has the keys of a `Vector3`, and is neither a quaternion nor an `Euler`. */
export function isVectorObject(value: unknown): value is Record<string, unknown> {
  return hasXyz(value) && value.w === undefined && !value.isEuler
}

/** Takes three finite numbers, in a list or as the `x`, `y` and `z` of an object, and returns a copy. */
export const vector: Check<Vec3> = (value, field) => {
  if (isList(value)) {
    if (value.length === 3 && isUsable(value[0]) && isUsable(value[1]) && isUsable(value[2])) {
      return vec3(value[0], value[1], value[2])
    }
  } else if (isVectorObject(value)) {
    const { x, y, z } = value
    if (isUsable(x) && isUsable(y) && isUsable(z)) return vec3(x, y, z)
  }
  return refuse(field, 'three finite numbers [x, y, z]', value)
}

export const positiveVector: Check<Vec3> = (value, field) => {
  const result = vector(value, field)
  return result[0] > 0 && result[1] > 0 && result[2] > 0 ? result : refuse(field, 'three positive numbers', value)
}

/** Scaling what is already of unit length would move its last bits, so a value read back could not be set as it was. */
function isUnit(squaredLength: number): boolean {
  return Math.abs(squaredLength - 1) < 1e-14
}

/** Returns it at unit length. */
export const direction: Check<Vec3> = (value, field) => {
  const result = vector(value, field)
  if (isUnit(dot(result, result))) return result
  return normalize(result) > 0 ? result : refuse(field, 'a direction, not zero', value)
}

/** The squared length below which a quaternion says nothing about a rotation. */
export const MIN_QUAT_LENGTH_SQUARED = 1e-12

/** Takes four finite numbers, in a list or as the `x`, `y`, `z` and `w` of an object. Returns a copy at unit length. */
export const rotation: Check<Quat> = (value, field) => {
  const list = hasXyz(value) ? [value.x, value.y, value.z, value.w] : value
  if (isList(list) && list.length === 4) {
    const x = list[0]
    const y = list[1]
    const z = list[2]
    const w = list[3]
    if (isUsable(x) && isUsable(y) && isUsable(z) && isUsable(w)) {
      const squaredLength = x * x + y * y + z * z + w * w
      if (squaredLength < MIN_QUAT_LENGTH_SQUARED) refuse(field, 'a quaternion that is not zero', value)
      const result = quat(x, y, z, w)
      return isUnit(squaredLength) ? result : normalizeQuat(result, result)
    }
  }
  return refuse(field, 'a quaternion of four finite numbers [x, y, z, w]', value)
}

/** A check for each setting of an object. */
export type Checks<T> = { [Key in keyof T]-?: Check<T[Key]> }

/** Checks an object of optional settings. One that is `undefined` counts as left out; an unknown one is refused. */
export function settings<T extends object>(checks: Checks<T>): Check<Partial<T>> {
  const isKnown = (key: string): key is keyof T & string => Object.hasOwn(checks, key)
  /** The settings that it has met, each with the `field` that it was last within, and its full name there. */
  const met = new Map<string, { key: keyof T; check: Check<T[keyof T]>; within: string; name: string }>()
  return (value, field) => {
    if (!isRecord(value)) return refuse(field, 'an object', value)
    const result: Partial<T> = {}
    for (const key in value) {
      let setting = met.get(key)
      if (setting?.within !== field) {
        if (!isKnown(key)) {
          const message = `${field} has no setting ${show(key)}; it takes ${Object.keys(checks).join(', ') || 'none'}`
          throw new PhysicsError('unknown-setting', message, { field: `${field}.${key}`, value: value[key] })
        }
        setting = { key, check: checks[key], within: field, name: `${field}.${key}` }
        met.set(key, setting)
      }
      const given = value[key]
      if (given !== undefined) result[setting.key] = setting.check(given, setting.name)
    }
    return result
  }
}

/** A setting that has no default. */
export function required<T>(value: T | undefined, field: string): T {
  if (value === undefined) throw new PhysicsError('invalid-value', `${field} is required`, { field })
  return value
}

/** Stored settings in a form that the game may change without harm. */
export function copyLists<T extends object>(values: T): T {
  const lists = Object.entries(values).filter(([, value]) => Array.isArray(value))
  return { ...values, ...Object.fromEntries(lists.map(([key, list]) => [key, [...list]])) }
}
