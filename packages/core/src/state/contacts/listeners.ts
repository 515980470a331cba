import * as check from '../../base/checks.js'
import type { Contact, ContactCallbacks } from './contact.js'

export const ANY_LAYER = -1

export interface Listener {
  callbacks: ContactCallbacks
  /** 0 for a listener that hears everything. */
  readonly entity: number
  readonly layer: number
  /** The first round of callbacks that it takes part in; none yet while it is late. */
  firstRound: number
  isRemoved: boolean
}

const NONE: readonly Listener[] = []
const EVERYTHING = 0

const optionalCallback = check.orNull(check.callback<(contact: Contact) => void>)

export const checkCallbacks = check.settings<ContactCallbacks>({
  added: optionalCallback,
  persisted: optionalCallback,
  removed: optionalCallback,
})

/** Who listens to contacts. The lists are replaced on each change, so a delivery in progress keeps its own. */
export class ContactListeners {
  /** Those that have yet to be told what already touches. */
  late: Listener[] = []
  /** For each entity, and at 0 for everything: whether it has listeners, and whether any has `persisted`. */
  readonly hasAny: Uint8Array
  readonly hasPersisted: Uint8Array
  private readonly byEntity = new Map<number, readonly Listener[]>()

  constructor(capacity: number) {
    this.hasAny = new Uint8Array(capacity)
    this.hasPersisted = new Uint8Array(capacity)
  }

  of(entity: number): readonly Listener[] {
    return this.hasAny[entity] ? (this.byEntity.get(entity) ?? NONE) : NONE
  }

  add(callbacks: ContactCallbacks, entity = EVERYTHING, layer = ANY_LAYER): Listener {
    const listener = { callbacks, entity, layer, firstRound: Number.POSITIVE_INFINITY, isRemoved: false }
    this.late.push(listener)
    this.store(entity, [...this.of(entity), listener])
    return listener
  }

  change(listener: Listener, callbacks: ContactCallbacks): void {
    listener.callbacks = { ...listener.callbacks, ...callbacks }
    this.store(listener.entity, this.of(listener.entity))
  }

  remove(listener: Listener): void {
    if (listener.isRemoved) return
    listener.isRemoved = true
    const others = this.of(listener.entity).filter((other) => other !== listener)
    this.store(listener.entity, others)
  }

  removeAllOf(entity: number): void {
    for (const listener of this.of(entity)) this.remove(listener)
  }

  clear(): void {
    for (const entity of [...this.byEntity.keys()]) this.removeAllOf(entity)
  }

  private store(entity: number, listeners: readonly Listener[]): void {
    if (listeners.length > 0) this.byEntity.set(entity, listeners)
    else this.byEntity.delete(entity)
    this.hasAny[entity] = listeners.length > 0 ? 1 : 0
    this.hasPersisted[entity] = listeners.some((listener) => listener.callbacks.persisted) ? 1 : 0
  }
}
