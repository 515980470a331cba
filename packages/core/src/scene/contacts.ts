// What touched when a scene was saved, and the blows that were still landing.

import type { OpenBlowState } from '../api/blows/collector.js'
import { findBlowCollector, installBlowCollector } from '../api/blows/operations.js'
import { check, math, PhysicsError, type StateLayout } from '../api/index.js'
import type { PairState } from '../step/contacts/resumed-pairs.js'
import { ResumedPairs } from '../step/contacts/resumed-pairs.js'
import type { Simulation } from '../tick/simulation.js'
import { shorten } from './json.js'
import { readState, type StateContext, writeState } from './state-codec.js'

const CONTACTS: StateLayout<PairState[]> = [
  {
    a: 'entity',
    b: 'entity',
    isNew: 'flag',
    isSubmitted: 'flag',
    approachSpeed: check.nonNegative,
    places: [{ point: 'point', normal: 'vector', gap: check.finite, weight: check.nonNegative }],
    strikeSpeed: check.finite,
    strikeNormal: 'vector',
  },
]

const BLOWS: StateLayout<OpenBlowState[]> = [
  {
    a: 'entity',
    b: 'entity',
    statics: ['entity'],
    point: 'point',
    normal: 'vector',
    closingSpeed: check.finite,
    depth: check.nonNegative,
    age: check.nonNegative,
    isLanding: 'flag',
  },
]

/** The lists of a file that this module writes and reads. */
export interface StoredContacts {
  contacts?: unknown
  outsideContacts?: unknown
  blows?: unknown
}

export interface ContactPlan {
  pairs: PairState[]
  outside: number[]
  blows: OpenBlowState[]
}

const single = (value: number): number => shorten(Math.fround(value))
const singles = ([x, y, z]: readonly number[], sign = 1) =>
  math.vec3(single(sign * x), single(sign * y), single(sign * z))

/** The lists are in the order of the nodes, since a load keeps no entity's id. */
export function writeContacts(simulation: Simulation, nodes: ReadonlyMap<number, number>): StoredContacts {
  const nodeOf = (entity: number): number | null => nodes.get(entity) ?? null
  const rank = (entity: number): number => nodes.get(entity) ?? nodes.size
  const byNodes = (first: { a: number; b: number }, second: { a: number; b: number }): number =>
    rank(first.a) - rank(second.a) || rank(first.b) - rank(second.b)
  /** Puts the earlier node first. The sign is for what points from `b` toward `a`. */
  const orient = ({ a, b }: { a: number; b: number }) =>
    rank(a) < rank(b) ? { a, b, sign: 1 } : { a: b, b: a, sign: -1 }

  const pairs: PairState[] = []
  const outside = new Set<number>()
  const { slots } = simulation
  for (const pair of new ResumedPairs(simulation).list()) {
    const { a, b, sign } = orient({ a: slots.idOf(pair.a), b: slots.idOf(pair.b) })
    if (!nodes.has(b) && nodes.has(a)) outside.add(rank(a))
    if (!nodes.has(b)) continue
    const places = pair.places.map(({ point, normal, gap, weight }) => {
      return { point: singles(point), normal: singles(normal, sign), gap: single(gap), weight }
    })
    const speeds = { approachSpeed: single(pair.approachSpeed), strikeSpeed: single(pair.strikeSpeed) }
    pairs.push({ ...pair, ...speeds, a, b, places, strikeNormal: singles(pair.strikeNormal, sign) })
  }

  const blows = (findBlowCollector(simulation)?.listOpen() ?? [])
    .filter(({ a, b }) => nodes.has(a) && (b === 0 || nodes.has(b)))
    .map((blow) => {
      const { a, b, sign } = orient(blow)
      const statics = blow.statics.filter((collider) => nodes.has(collider))
      return { ...blow, a, b, statics, normal: math.scale(blow.normal, blow.normal, sign) }
    })
    .sort((first, second) => second.age - first.age || byNodes(first, second))
  return {
    contacts: writeState(CONTACTS, pairs.sort(byNodes), nodeOf),
    outsideContacts: [...outside].sort((a, b) => a - b),
    blows: writeState(BLOWS, blows, nodeOf),
  }
}

export function readContacts(
  { contacts, outsideContacts = [], blows }: StoredContacts,
  context: StateContext,
): ContactPlan {
  // The layouts are checked against these types.
  const pairs = readState(CONTACTS, contacts, 'scene.contacts', context) as PairState[]
  const open = readState(BLOWS, blows, 'scene.blows', context) as OpenBlowState[]
  const requireNodes = (field: string, needsB: boolean) => (item: { a: number; b: number }, index: number) => {
    check.required(item.a || undefined, `${field}[${index}].a`)
    if (needsB) check.required(item.b || undefined, `${field}[${index}].b`)
    if (item.a === item.b) throw new PhysicsError('invalid-value', `${field}[${index}] names one node twice`, { field })
  }
  pairs.forEach(requireNodes('scene.contacts', true))
  open.forEach(requireNodes('scene.blows', false))
  return { pairs, outside: check.listOf(context.entity)(outsideContacts, 'scene.outsideContacts'), blows: open }
}

/** `isOutside` tells the colliders that were in the world before. Returns those of `outside` that found none to touch. */
export function resumeContacts(
  simulation: Simulation,
  { pairs, outside, blows }: ContactPlan,
  isOutside: (collider: number) => boolean,
): number[] {
  const resumed = new ResumedPairs(simulation)
  const { slots } = simulation
  for (const pair of pairs) resumed.add({ ...pair, a: slots.find(pair.a), b: slots.find(pair.b) })
  for (const blow of blows) installBlowCollector(simulation).reopen(blow)
  return outside.map((id) => slots.find(id)).filter((collider) => !resumed.find(collider, isOutside))
}
