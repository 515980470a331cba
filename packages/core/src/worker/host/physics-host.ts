import { addComponent, getComponent, type World } from 'bitecs'
import type { Component, Contact, ListenerOptions, Physics } from '../../api/index.js'
import { simulationOf } from '../../api/physics.js'
import type { Callbacks } from '../../base/callbacks.js'
import * as check from '../../base/checks.js'
import type { SceneCodec } from '../../scene/codec.js'
import { type AppearanceOf, CONTACT_EVENTS, type GameTypes } from '../messages.js'
import type { FrameWriter } from './frame-writer.js'

/** Which contacts go to the page. */
export interface SendContactsOptions extends ListenerOptions {
  /** Send `persisted` too, which comes on every tick for each pair that is awake. Default false. */
  persisted?: boolean
}

/** The worker's side of a world that a page draws. Its functions need no `this`. */
export interface PhysicsHost<Game extends GameTypes = GameTypes, W extends World = World> {
  readonly physics: Physics<W>
  /** The page draws the entities that have this and a `Transform`. Its settings are the game's own, and are copied. */
  readonly Appearance: Component<object, Partial<AppearanceOf<Game>>>
  /** For `addCodec`, so that saved scenes and network states hold each `Appearance`. */
  readonly appearanceCodec: SceneCodec
  /** Runs `callback` for each input of the page's, between ticks. No restore removes it. */
  onInput(callback: (input: Game['input']) => void): () => void
  /** Copies `event`. The page hears it when it draws this tick, or the next one if none is running. */
  send(event: Game['event']): void
  /** Adds a contact listener that passes what it hears on to the page's. Returns the function that removes it. */
  sendContacts(options?: SendContactsOptions): () => void
}

/** `addContactListener` checks the two that are its own. */
const checkContactOptions = check.settings<SendContactsOptions>({
  entity: check.finite,
  layer: check.name,
  persisted: check.boolean,
})

export function createHost<Game extends GameTypes, W extends World>(
  physics: Physics<W>,
  writer: FrameWriter<Game>,
  inputs: Callbacks<Game['input']>,
): PhysicsHost<Game, W> {
  const { world } = physics
  const { assertLive } = simulationOf(physics)
  const Appearance = writer.appearances.component
  const [added, persisted, removed] = CONTACT_EVENTS.map(
    (_, event) => (contact: Contact) => writer.addContact(event, contact),
  )
  return {
    physics,
    Appearance,
    appearanceCodec: {
      name: 'Appearance',
      component: Appearance,
      write: (entity) => getComponent(world, entity, Appearance),
      read(stored) {
        const setter = Appearance.with(stored as Partial<AppearanceOf<Game>>)
        return (entity) => addComponent(world, entity, setter)
      },
    },
    onInput: inputs.add,
    send(event) {
      assertLive()
      writer.addEvent(event)
    },
    sendContacts(options = {}) {
      const { persisted: sendsPersisted, ...filter } = checkContactOptions(options, 'sendContacts')
      return physics.addContactListener({ added, persisted: sendsPersisted ? persisted : null, removed }, filter)
    },
  }
}
