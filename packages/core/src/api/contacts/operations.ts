import * as check from '../../base/checks.js'
import { IntList } from '../../base/collections/int-list.js'
import { PhysicsError } from '../../base/errors.js'
import type { Vec3, Vec3Input } from '../../base/math/types.js'
import { readVector } from '../../base/math/vector.js'
import { type Contact, type ContactCallbacks, ContactView, Impact } from '../../state/contacts/contact.js'
import { checkCallbacks } from '../../state/contacts/listeners.js'
import { BODY, IS_SENSOR, IS_SUBMITTED, LAYER, PAIR_FLOATS, PAIR_INTS } from '../../state/contacts/pair-table.js'
import type { Simulation } from '../../tick/simulation.js'
import { type ListenerOptions, type Physics, simulationOf } from '../physics.js'

/** A plain object must hold callbacks alone, which catches a misspelt one. An instance of a class may hold anything. */
function checkListener(listener: ContactCallbacks): ContactCallbacks {
  const isInstance = check.isRecord(listener) && Object.getPrototypeOf(listener) !== Object.prototype
  const { added, persisted, removed }: ContactCallbacks = isInstance ? listener : {}
  checkCallbacks(isInstance ? { added, persisted, removed } : listener, 'listener')
  return listener
}

export function addContactListener(
  { entities, listeners }: Simulation,
  callbacks: ContactCallbacks,
  options: ListenerOptions = {},
): () => void {
  checkListener(callbacks)
  const { entity, layer } = check.settings<ListenerOptions>({
    entity: (value, field) => entities.check(value, field),
    layer: check.name,
  })(options, 'addContactListener')
  if (entity !== undefined) entities.adopt(entity)
  const listener = listeners.add(callbacks, entity, layer)
  return () => listeners.remove(listener)
}

/** Switches contact between two entities off, or back on. The entity of a body stands for all its colliders. */
export function ignoreCollision(physics: Physics, a: number, b: number, ignore = true): void {
  const { entities, filter } = simulationOf(physics)
  const slotA = entities.check(a, 'ignoreCollision: a')
  const slotB = entities.check(b, 'ignoreCollision: b')
  if (a === b) check.refuse('ignoreCollision: b', 'another entity than a', b)
  check.boolean(ignore, 'ignoreCollision: ignore')
  entities.adopt(slotA)
  entities.adopt(slotB)
  filter.exclude(slotA, slotB, ignore)
}

/** Visits each pair of colliders that touches, as of the last tick. The contact is reused. */
export function forEachContact(physics: Physics, visit: (contact: Contact) => void): void {
  const { pairs, layers, colliders, overlaps, changes, slots } = simulationOf(physics)
  const contact = new ContactView()
  const all = new IntList()
  for (let pair = 1; pair <= pairs.ids.highest; pair++) if (pairs.exists(pair)) all.push(pair)
  pairs.sort(all)
  for (let i = 0; i < all.count; i++) {
    const pair = all.items[i]
    if (!pairs.exists(pair)) continue
    const self = pairs.colliderAt(2 * pair)
    const other = pairs.colliderAt(2 * pair + 1)
    contact.self = slots.idOf(self)
    contact.other = slots.idOf(other)
    contact.sensor = pairs.hasFlag(pair, IS_SENSOR)
    if (contact.sensor) changes.apply()
    if (contact.sensor && colliders.body[self] !== 0 && colliders.body[other] !== 0) overlaps.describe(pair)
    const { ints, floats } = pairs.rows
    contact.selfBody = ints[pair * PAIR_INTS + BODY]
    contact.otherBody = ints[pair * PAIR_INTS + BODY + 1]
    contact.otherLayer = layers.names[ints[pair * PAIR_INTS + LAYER + 1]]
    contact.readImpact(floats, pair * PAIR_FLOATS, 0)
    visit(contact)
  }
}

/** A contact that the game has found itself. */
export interface SubmittedContact {
  /** Two simulated colliders of different bodies. */
  self: number
  other: number
  point: Vec3Input
  /** From `other` toward `self`. */
  normal: Vec3Input
  /** m/s. Default: from the bodies' velocities. */
  approachSpeed?: number
  /** N·s. Default: by the usual rule, from `approachSpeed`. */
  impulse?: number
}

const checkSubmitted = check.settings<SubmittedContact & { point: Vec3; normal: Vec3 }>({
  self: check.finite,
  other: check.finite,
  point: check.vector,
  normal: check.direction,
  approachSpeed: check.finite,
  impulse: check.nonNegative,
})

const impact = new Impact()

/**
 * Puts a contact in the table, for the next round of callbacks. Submit it on every tick for as long as it lasts: the
 * listeners hear `added`, `persisted` and `removed` as for any other. It moves nothing.
 */
export function submitContact(physics: Physics, contact: SubmittedContact): void {
  const { entities, changes, colliders, strikes, recorder, pairs, slots } = simulationOf(physics)
  const given = checkSubmitted(contact, 'submitContact')
  const self = entities.check(given.self, 'submitContact.self')
  const other = entities.check(given.other, 'submitContact.other')
  changes.apply()
  for (const entity of [self, other]) {
    if (colliders.body[entity] !== 0) continue
    throw new PhysicsError('no-body', 'submitContact needs a collider that is simulated', {
      entity: slots.idOf(entity),
    })
  }
  if (colliders.body[self] === colliders.body[other])
    check.refuse('submitContact.other', 'of another body', given.other)
  readVector(impact.point, check.required(given.point, 'submitContact.point'))
  readVector(impact.normal, check.required(given.normal, 'submitContact.normal'))
  impact.gap = 0
  strikes.measureApproach(self, other, impact)
  impact.approachSpeed = given.approachSpeed ?? impact.approachSpeed
  if (!colliders.sensor[self] && !colliders.sensor[other]) {
    if (given.impulse === undefined) strikes.measureImpulse(self, other, impact)
    else impact.impulse = given.impulse
  }
  pairs.setFlag(recorder.submit(self, other, impact), IS_SUBMITTED, true)
}
