import * as check from '../../base/checks.js'
import type { Scalar } from '../../base/store/columns.js'
import type { StateStore } from '../../base/store/state-store.js'
import type { Contact, ContactCallbacks } from './contact.js'

/** What a listener hears. The object also stands for the listener, by its identity. */
export interface Listener {
  /** 0 for a listener that hears everything. */
  readonly entity: number
  /** Without one it hears all. */
  readonly layer: string | undefined
}

export interface Subscription {
  readonly callbacks: ContactCallbacks
  /** The first round of callbacks that it takes part in; infinite while it is late. */
  readonly firstRound: number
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
  /** For each entity, and at 0 for everything: whether it has listeners, and whether any has `persisted`. */
  readonly hasAny: Uint8Array
  readonly hasPersisted: Uint8Array
  /** The sum of `hasPersisted`. */
  readonly persistedCount: Scalar
  /** A listener that has been removed has none. */
  readonly subscriptions: Map<Listener, Subscription>
  /** The listeners added since the last round, which have yet to be told what already touches. */
  readonly late: Map<Listener, true>
  private readonly byEntity: Map<number, readonly Listener[]>

  constructor(store: StateStore) {
    this.hasAny = store.column(Uint8Array)
    this.hasPersisted = store.column(Uint8Array)
    this.persistedCount = store.scalar()
    this.subscriptions = store.map()
    this.late = store.map()
    this.byEntity = store.map()
  }

  of(entity: number): readonly Listener[] {
    return this.hasAny[entity] ? (this.byEntity.get(entity) ?? NONE) : NONE
  }

  add(callbacks: ContactCallbacks, entity = EVERYTHING, layer?: string): Listener {
    const listener = { entity, layer }
    this.subscriptions.set(listener, { callbacks, firstRound: Number.POSITIVE_INFINITY })
    this.late.set(listener, true)
    this.setList(entity, [...this.of(entity), listener])
    return listener
  }

  start(listener: Listener, firstRound: number): void {
    const old = this.subscriptions.get(listener)
    if (old) this.subscriptions.set(listener, { callbacks: old.callbacks, firstRound })
  }

  change(listener: Listener, callbacks: ContactCallbacks): void {
    const old = this.subscriptions.get(listener)
    if (!old) return
    this.subscriptions.set(listener, { callbacks: { ...old.callbacks, ...callbacks }, firstRound: old.firstRound })
    this.setList(listener.entity, this.of(listener.entity))
  }

  remove(listener: Listener): void {
    if (!this.subscriptions.delete(listener)) return
    const others = this.of(listener.entity).filter((other) => other !== listener)
    this.setList(listener.entity, others)
  }

  removeAllOf(entity: number): void {
    for (const listener of this.of(entity)) this.remove(listener)
  }

  clear(): void {
    for (const entity of [...this.byEntity.keys()]) this.removeAllOf(entity)
  }

  private setList(entity: number, listeners: readonly Listener[]): void {
    if (listeners.length > 0) this.byEntity.set(entity, listeners)
    else this.byEntity.delete(entity)
    this.hasAny[entity] = listeners.length > 0 ? 1 : 0
    const persists = listeners.some((listener) => this.subscriptions.get(listener)?.callbacks.persisted) ? 1 : 0
    this.persistedCount.value += persists - this.hasPersisted[entity]
    this.hasPersisted[entity] = persists
  }
}
