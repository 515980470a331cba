import type { SceneData } from '@bitphys/core'
import { checkLimit } from '../limits.js'
import { type Fields, isObject } from './file/fields.js'

/** An object's `extras`, with sorted keys so that their order in the file does not show. */
export function readExtras(owner: Fields, file: string, warn: (message: string) => void): SceneData | undefined {
  const place = owner.placeOf('extras')
  function copy(value: unknown, depth: number): SceneData {
    checkLimit('valueDepth', depth, file, place)
    if (Array.isArray(value)) return value.map((item) => copy(item, depth + 1))
    if (isObject(value)) {
      const keys = Object.keys(value).sort()
      return Object.fromEntries(keys.map((key) => [key, copy(value[key], depth + 1)]))
    }
    if (typeof value === 'string' || typeof value === 'boolean') return value
    if (typeof value === 'number' && Number.isFinite(value)) return value
    if (value !== null) warn(`${place} holds a number that is too large, which becomes null`)
    return null
  }
  return owner.has('extras') ? copy(owner.values.extras, 1) : undefined
}
