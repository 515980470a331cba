import type { StateStore } from '../../base/store/state-store.js'
import type { Component, ComponentRegistry } from '../../state/components/registry.js'
import type { ContactCallbacks } from '../../state/contacts/contact.js'
import { type ContactListeners, checkCallbacks, type Listener } from '../../state/contacts/listeners.js'

/** Hears the contacts of the entity's collider and, on a body's entity, of all that body's colliders. */
export type ContactListenerComponent = Component<object, ContactCallbacks, keyof ContactCallbacks>

export function defineContactListener(
  store: StateStore,
  registry: ComponentRegistry,
  listeners: ContactListeners,
): ContactListenerComponent {
  const ofEntity = store.map<number, Listener>()
  return registry.define({
    name: 'ContactListener',
    live: {},
    check: checkCallbacks,
    add(entity) {
      ofEntity.set(entity, listeners.add({}, entity))
    },
    set(entity, callbacks) {
      const listener = ofEntity.get(entity)
      if (listener) listeners.change(listener, callbacks)
    },
    get(entity): ContactCallbacks {
      const listener = ofEntity.get(entity)
      return { ...(listener && listeners.subscriptions.get(listener)?.callbacks) }
    },
    remove(entity) {
      const listener = ofEntity.get(entity)
      if (listener) listeners.remove(listener)
      ofEntity.delete(entity)
    },
  })
}
