// Running states as a file holds them: entities are the indices of nodes, and blank values are left out.

import { type AnyStateLayout, check, math } from '../api/index.js'
import { isList } from '../base/checks.js'
import { checkRecord } from './json.js'

/** What it takes to read a state back. */
export interface StateContext {
  /** Where the scene is being put. */
  pose: Readonly<math.Pose>
  /** Checks the index of a node, and gives its entity. */
  entity: check.Check<number>
}

export const isListLayout = (layout: AnyStateLayout): layout is readonly [AnyStateLayout, 'unordered'?] =>
  Array.isArray(layout)

function isBlank(stored: unknown, layout: AnyStateLayout): boolean {
  if (layout === 'entity') return stored === null
  if (typeof stored !== 'object' || stored === null) return stored === 0 || stored === false
  if (typeof layout === 'string' && isList(stored)) return Array.from(stored).every((part, at) => part === +(at === 3))
  return Object.keys(stored).length === 0
}

export function writeState(layout: AnyStateLayout, value: unknown, nodeOf: (entity: number) => number | null): unknown {
  if (layout === 'entity') return nodeOf(Number(value))
  // Adding zero turns −0, which JSON does not keep, into 0.
  if (typeof layout === 'function') return Number(value) + 0
  if (layout === 'flag') return Boolean(value)
  const items = isList(value) ? Array.from(value) : []
  if (typeof layout === 'string') return items.map((part) => Number(part) + 0)
  if (isListLayout(layout)) {
    const stored = items.map((item) => writeState(layout[0], item, nodeOf))
    return layout[1] ? stored.sort((a, b) => (JSON.stringify(a) < JSON.stringify(b) ? -1 : 1)) : stored
  }
  const record = checkRecord(value, 'A running state')
  const entries = Object.entries(layout).flatMap(([key, inner]) => {
    const stored = writeState(inner, record[key], nodeOf)
    return isBlank(stored, inner) ? [] : [[key, stored]]
  })
  return Object.fromEntries(entries)
}

/** Checks what a file holds, and fills in the blanks. */
export function readState(layout: AnyStateLayout, stored: unknown, field: string, context: StateContext): unknown {
  const or = (blank: unknown): unknown => (stored === undefined ? blank : stored)
  const { position, rotation } = context.pose
  if (typeof layout === 'function') return layout(or(0), field)
  if (layout === 'flag') return check.boolean(or(false), field)
  if (layout === 'entity') return or(null) === null ? 0 : context.entity(stored, field)
  if (layout === 'rotation' || layout === 'localRotation') {
    const turn = check.rotation(or(math.quat()), field)
    return layout === 'rotation' ? math.multiplyQuats(turn, rotation, turn) : turn
  }
  if (typeof layout === 'string') {
    const vector = check.vector(or(math.vec3()), field)
    if (layout !== 'localVector') math.rotate(vector, rotation, vector)
    return layout === 'point' ? math.add(vector, vector, position) : vector
  }
  if (isListLayout(layout)) return check.listOf((item, at) => readState(layout[0], item, at, context))(or([]), field)
  const record = checkRecord(or({}), field)
  const keys = Object.keys(layout)
  if (Object.keys(record).some((key) => !Object.hasOwn(layout, key))) {
    // This throws the usual error for a key that is not known.
    check.settings(Object.fromEntries(keys.map((key) => [key, () => null])))(record, field)
  }
  return Object.fromEntries(keys.map((key) => [key, readState(layout[key], record[key], `${field}.${key}`, context)]))
}
