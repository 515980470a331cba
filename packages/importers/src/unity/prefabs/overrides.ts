import { checkLimit } from '../../limits.js'
import { Fields } from '../text/fields.js'
import { integersOf } from '../text/hex.js'
import { entryOf, isMapping, listOf, type Mapping, referenceOf, textOf, type Value } from '../text/values.js'
import { bindReference, type Scope, type UnityObject } from './objects.js'

/** The most entries that one override adds to a list, so that a wild size cannot fill the memory. */
const MAX_GROWTH = 256
const INDEX = /^data\[(\d+)\]$/
/** The corners of ProBuilder's faces. The file does not tell how wide the numbers of other packed lists are. */
const PACKED_INTEGERS = /^(m_Indexes|_indices)$/

/** The lists and mappings that an object no longer shares with other copies, and so may change in place. */
const owned = new WeakSet<object>()

function own<T extends object>(value: T, copy: () => T): T {
  if (owned.has(value)) return value
  const result = copy()
  owned.add(result)
  return result
}

function changeList(old: Value | undefined, steps: string[], value: Value): Value | undefined {
  const shared = listOf(old)
  const list = own(shared, () => [...shared])
  const index = INDEX.exec(steps[0])
  const length = index ? Math.max(list.length, Number(index[1]) + 1) : Number(textOf(value))
  if (!Number.isInteger(length) || length < 0 || (!index && steps[0] !== 'size')) return undefined
  // New entries have overrides of their own, in order, which make the list as long as its size says.
  list.length = Math.min(length, list.length + MAX_GROWTH)
  if (!index) return list
  if (list.length < length) return undefined
  const item = change(list[Number(index[1])], steps.slice(1), value)
  if (item === undefined) return undefined
  list[Number(index[1])] = item
  return list
}

/** The entry `key` of `mapping`, as a list if it is one that Unity has packed into hexadecimal. */
function unpacked(mapping: Value | undefined, key: string): Value | undefined {
  const value = entryOf(mapping, key)
  if (typeof value !== 'string' || !PACKED_INTEGERS.test(key)) return value
  return integersOf(new Fields(mapping, { file: '', line: 1, type: key }), key).map(String)
}

/** `old` with `value` at the end of `steps`, or `undefined` if they lead nowhere. */
function change(old: Value | undefined, steps: string[], value: Value): Value | undefined {
  if (steps.length === 0) return value
  const [key, ...rest] = steps
  if (key === 'Array' && rest.length > 0) return changeList(old, rest, value)
  const item = key === '__proto__' ? undefined : change(unpacked(old, key), rest, value)
  if (item === undefined) return undefined
  const shared: Mapping = isMapping(old) ? old : {}
  const mapping = own(shared, () => ({ ...shared }))
  mapping[key] = item
  return mapping
}

/** Sets the field at a path such as `m_Size.x` or `items.Array.data[2]`. Returns false if that is no such path. */
export function setField(object: UnityObject, path: string, value: Value): boolean {
  const steps = path.split('.')
  checkLimit('valueDepth', steps.length, object.document.file)
  const changed = change(object.values, steps, value)
  if (isMapping(changed)) object.overridden = changed
  return isMapping(changed)
}

/** An override has room for both a value and a reference, and only the field that it sets says which counts. */
export function applyOverride(target: UnityObject, override: Value, scope: Scope): boolean {
  const path = textOf(entryOf(override, 'propertyPath'))
  const text = textOf(entryOf(override, 'value'))
  const reference = entryOf(override, 'objectReference')
  const isReference = referenceOf(reference) !== undefined || (text === '' && isMapping(fieldAt(target, path)))
  return setField(target, path, isReference && isMapping(reference) ? bindReference(reference, scope) : text)
}

function fieldAt(object: UnityObject, path: string): Value | undefined {
  let value: Value | undefined = object.values
  for (const step of path.split('.')) {
    const index = INDEX.exec(step)
    if (index) value = listOf(value)[Number(index[1])]
    else if (step !== 'Array') value = entryOf(value, step)
  }
  return value
}
