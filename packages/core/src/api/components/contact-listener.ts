import type { Component, ComponentRegistry } from '../../state/components/registry.js'
import type { ContactCallbacks } from '../../state/contacts/contact.js'
import { type ContactListeners, checkCallbacks, type Listener } from '../../state/contacts/listeners.js'

/** Hears the contacts of the entity's collider and, on a body's entity, of all that body's colliders. */
export type ContactListenerComponent = Component<object, ContactCallbacks>

export function defineContactListener(
  registry: ComponentRegistry,
  listeners: ContactListeners,
): ContactListenerComponent {
  const ofEntity = new Map<number, Listener>()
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
    get: (entity): ContactCallbacks => ({ ...ofEntity.get(entity)?.callbacks }),
    remove(entity) {
      const listener = ofEntity.get(entity)
      if (listener) listeners.remove(listener)
      ofEntity.delete(entity)
    },
  })
}
