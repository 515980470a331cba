import type { Faults } from '../../base/faults.js'
import type { Layers } from '../../state/colliders/layers.js'
import type { Entities } from '../../state/components/entities.js'
import { type ContactCallbacks, ContactView, IMPACT_SIZE, IMPULSE } from '../../state/contacts/contact.js'
import {
  AWAKE,
  BEGAN,
  ENDED,
  EVENT_BODY,
  EVENT_COLLIDER,
  EVENT_GENERATION,
  EVENT_ID,
  EVENT_INTS,
  EVENT_LAYER,
  type EventLog,
  FORMER_BODY,
  FORMER_LAYER,
  KIND,
  OF_SENSOR,
  RESUMED,
} from '../../state/contacts/event-log.js'
import type { ContactListeners, Listener } from '../../state/contacts/listeners.js'

const NOT_HEARD = -1

/**
 * Calls the listeners. Each is told the difference between what it heard of a pair in the round before and what it can
 * hear now, so that its events always spell `added persisted* removed`.
 */
export class ContactDelivery {
  private readonly contact = new ContactView()
  private round = 0

  constructor(
    private readonly listeners: ContactListeners,
    private readonly layers: Layers,
    private readonly entities: Entities,
    private readonly faults: Faults,
  ) {}

  deliver(log: EventLog, round: number): void {
    this.round = round
    const { mask } = this.entities.slots
    const { ints } = log.rows
    for (let i = 0; i < log.order.count; i++) {
      const event = log.order.items[i]
      for (let side = 0; side < 2; side++) {
        const at = event * EVENT_INTS + side
        const collider = ints[at + EVENT_COLLIDER]
        const body = ints[at + EVENT_BODY] & mask
        const formerBody = ints[at + FORMER_BODY] & mask
        if (formerBody !== body && formerBody !== collider) this.tellAll(formerBody, log, event, side)
        this.tellAll(collider, log, event, side)
        if (body !== collider) this.tellAll(body, log, event, side)
      }
      this.tellAll(0, log, event, 0)
    }
  }

  private tellAll(entity: number, log: EventLog, event: number, side: number): void {
    const listeners = this.listeners.of(entity)
    for (let i = 0; i < listeners.length; i++) this.tell(listeners[i], log, event, side)
  }

  private tell(listener: Listener, log: EventLog, event: number, side: number): void {
    const firstRound = this.listeners.subscriptions.get(listener)?.firstRound
    if (firstRound === undefined || firstRound > this.round) return
    const { ints, floats } = log.rows
    const at = event * EVENT_INTS
    const kind = ints[at + KIND]
    const { mask } = this.entities.slots
    const { names } = this.layers
    const isLate = firstRound === this.round
    const before =
      isLate || kind & (BEGAN | RESUMED)
        ? NOT_HEARD
        : sideHeard(listener, names, ints, at, side, ints[at + FORMER_BODY + side] & mask, FORMER_LAYER)
    const now =
      kind & ENDED
        ? NOT_HEARD
        : sideHeard(listener, names, ints, at, side, ints[at + EVENT_BODY + side] & mask, EVENT_LAYER)
    if (now === NOT_HEARD) {
      if (before !== NOT_HEARD) this.call(listener, 'removed', log, event, before, false)
    } else if (before === NOT_HEARD) {
      const began = (kind & BEGAN) !== 0
      this.call(listener, 'added', log, event, now, began)
      // The `added` of a pair that already touched carries no impulse, so a strike in this tick follows as `persisted`.
      if (!began && floats[event * IMPACT_SIZE + IMPULSE] > 0) this.call(listener, 'persisted', log, event, now, true)
    } else if (kind & AWAKE) this.call(listener, 'persisted', log, event, now, true)
  }

  private call(
    listener: Listener,
    name: keyof ContactCallbacks,
    log: EventLog,
    event: number,
    side: number,
    withImpulse: boolean,
  ): void {
    const callbacks = this.listeners.subscriptions.get(listener)?.callbacks
    if (!callbacks?.[name]) return
    const { contact } = this
    const { ints, floats } = log.rows
    const self = event * EVENT_INTS + side
    const other = event * EVENT_INTS + 1 - side
    const bodyColumn = name === 'removed' ? FORMER_BODY : EVENT_BODY
    contact.self = ints[self + EVENT_ID]
    contact.other = ints[other + EVENT_ID]
    contact.selfBody = ints[self + bodyColumn]
    contact.otherBody = ints[other + bodyColumn]
    contact.otherLayer = this.layers.names[ints[other + (name === 'removed' ? FORMER_LAYER : EVENT_LAYER)]]
    contact.otherRemoved = this.entities.generation[ints[other + EVENT_COLLIDER]] !== ints[other + EVENT_GENERATION]
    contact.resumed = (ints[event * EVENT_INTS + KIND] & RESUMED) !== 0
    contact.sensor = (ints[event * EVENT_INTS + KIND] & OF_SENSOR) !== 0
    contact.readImpact(floats, event * IMPACT_SIZE, side)
    if (!withImpulse) contact.impulse = 0
    try {
      callbacks[name](contact)
    } catch (thrown) {
      this.faults.addCallbackFailure(`A contact listener's ${name}`, thrown, ints[self + EVENT_ID])
    }
  }
}

/** The side that is `self` to a listener, by that side's body and a column of layers. One without an entity takes whichever side fits. */
function sideHeard(
  listener: Listener,
  names: readonly string[],
  ints: Int32Array,
  at: number,
  side: number,
  body: number,
  layer: number,
): number {
  const { entity } = listener
  if (entity !== 0 && entity !== ints[at + EVENT_COLLIDER + side] && entity !== body) return NOT_HEARD
  if (listener.layer === undefined || listener.layer === names[ints[at + layer + 1 - side]]) return side
  return entity === 0 && listener.layer === names[ints[at + layer + side]] ? 1 - side : NOT_HEARD
}
