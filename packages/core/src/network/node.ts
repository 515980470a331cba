// What a state says of one entity besides its motion. It is a scene's node, with network ids in the place of indices.

import { check } from '../api/index.js'
import { isRecord } from '../base/checks.js'
import { areSame, checkRecord, type Stored } from '../scene/json.js'
import { MAX_NETWORK_ID } from './network-ids.js'

/** What is empty is left out. */
export type StateNode = {
  parent?: number
  /** By name, the settings of each component, and the running state of those that have any. */
  components?: Stored
  state?: Stored
  /** The entities that it never meets, and those of a higher id that it ignores until they have parted. */
  ignores?: number[]
  parting?: number[]
}

export const checkNetworkId = /* @__PURE__ */ check.wholeNumber(0, MAX_NETWORK_ID)

export const checkNode: check.Check<StateNode> = (value, field) =>
  check.settings<StateNode>({
    parent: checkNetworkId,
    components: checkRecord,
    state: checkRecord,
    ignores: check.listOf(checkNetworkId),
    parting: check.listOf(checkNetworkId),
  })(value, field)

/** What rounding to single precision can make of a number, as a share of its size, and what is left of a zero. */
const SINGLE_ROUNDING = 2 ** -22
const DUST = 1e-9

/** A point of zero is left out, but shifts of the origin can leave a trace of one. */
function isDust(value: unknown): boolean {
  return (
    Array.isArray(value) &&
    value.every((part) => typeof part === 'number' && Math.abs(part) <= DUST) &&
    value.some((part) => part !== 0)
  )
}

/** Whole numbers must be equal, since they may be ids. */
function areNear(a: unknown, b: unknown): boolean {
  if (typeof a === 'number' && typeof b === 'number' && !(Number.isInteger(a) && Number.isInteger(b))) {
    return Math.abs(a - b) <= DUST + SINGLE_ROUNDING * Math.abs(a)
  }
  if (a === undefined || b === undefined) return a === b || isDust(a ?? b)
  if (typeof a !== 'object' || typeof b !== 'object' || !a || !b) return a === b
  const keys = [...Object.keys(a), ...Object.keys(b).filter((key) => !Object.hasOwn(a, key))]
  return Array.isArray(a) === Array.isArray(b) && keys.every((key) => areNear(Reflect.get(a, key), Reflect.get(b, key)))
}

/** Whether two stored joints differ at most by the rounding of an end on the world, which goes with the origin. */
function areAlikeJoints(own: unknown, other: unknown): boolean {
  if (!isRecord(own) || !isRecord(other)) return own === other
  return areNear(own.frameB, other.frameB) && areSame({ ...own, frameB: null }, { ...other, frameB: null })
}

/** Whether two nodes differ at most by rounding, in what a tick or a shift of the origin works out. */
export function areAlike(own: StateNode, other: Stored): boolean {
  if (areSame(own, other)) return true
  if (!isRecord(other.components) || !areNear(own.state, other.state)) return false
  const { Transform, Joint, ...components } = own.components ?? {}
  const { Transform: otherTransform, Joint: otherJoint, ...otherComponents } = other.components
  return (
    areNear(Transform, otherTransform) &&
    areAlikeJoints(Joint, otherJoint) &&
    areSame({ ...own, components, state: null }, { ...other, components: otherComponents, state: null })
  )
}

/** A time in a node, and the moment that it is counted from. */
export interface Moment {
  tick: number
  tickRate: number
}

/** The ticks of timers are rounded to this many parts. */
const TICK_PARTS = 100

/** The seconds that change on every tick in a component that may lie still for long. `sign` is 1 for a countdown. */
const TIMERS = {
  components: { name: 'Debris', key: 'lifetime', sign: 1 },
  state: { name: 'Debris', key: 'age', sign: -1 },
}

/** Replaces a timer by the tick at which it is zero, which stays the same and so is sent only once. */
export function stopTimer(part: keyof typeof TIMERS, name: string, stored: unknown, now: Moment): unknown {
  const { key, sign } = TIMERS[part]
  if (name !== TIMERS[part].name || !isRecord(stored)) return stored
  // A running state leaves out a zero.
  const seconds = stored[key] ?? (part === 'state' ? 0 : undefined)
  if (typeof seconds !== 'number') return stored
  return { ...stored, [key]: Math.round((now.tick + sign * seconds * now.tickRate) * TICK_PARTS) / TICK_PARTS + 0 }
}

/** The inverse of `stopTimer`. */
export function startTimer(part: keyof typeof TIMERS, name: string, stored: unknown, now: Moment): unknown {
  const { key, sign } = TIMERS[part]
  if (name !== TIMERS[part].name || !isRecord(stored) || typeof stored[key] !== 'number') return stored
  return { ...stored, [key]: Math.max((sign * (stored[key] - now.tick)) / now.tickRate, 0) }
}
