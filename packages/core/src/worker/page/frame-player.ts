import type { Contact, Vec3 } from '../../api/index.js'
import { Callbacks } from '../../base/callbacks.js'
import type { Faults } from '../../base/faults.js'
import { ContactView } from '../../state/contacts/contact.js'
import {
  type AppearanceOf,
  CONTACT_ENTITIES,
  CONTACT_EVENT,
  CONTACT_EVENTS,
  CONTACT_FLAGS,
  CONTACT_LAYER,
  CONTACT_STRIDE,
  type Entry,
  type Frame,
  type GameTypes,
  OTHER_REMOVED,
  RESUMED,
  type Ready,
  SENSOR,
} from '../messages.js'
import { InspectionReader } from './inspection-reader.js'
import { PoseReader } from './pose-reader.js'

/** Plays the worker's frames: tells the game what happened in each, and draws the one that the time is in. */
export class FramePlayer<Game extends GameTypes> {
  readonly poses: PoseReader
  readonly lists = new InspectionReader()
  /** The frames that have not begun. */
  readonly queue: Frame<Game>[] = []
  /** Those of the frames that are over. */
  readonly spentBuffers: ArrayBuffer[] = []
  readonly appearances = new Map<number, AppearanceOf<Game>>()
  readonly hooks: {
    added: Callbacks<number, AppearanceOf<Game>>
    changed: Callbacks<number, AppearanceOf<Game>>
    removed: Callbacks<number, AppearanceOf<Game>>
    event: Callbacks<Game['event']>
    shift: Callbacks<Readonly<Vec3>, boolean>
    drawn: Callbacks<Int32Array, number>
  }
  /** In the order of `CONTACT_EVENTS`. */
  readonly contactHooks: Callbacks<Contact>[]
  frame: Frame<Game> | undefined = undefined
  isReplaying = false
  /** Whether a frame without a tick is on its way. The worker sends the first unasked. */
  isPolling = true
  private readonly slotMask: number
  private readonly contact = new ContactView()
  private nextContact = 0
  private drawnTime = -1

  constructor({ maxEntities, slotMask }: Ready, faults: Faults) {
    const ofEntity = (): Callbacks<number, AppearanceOf<Game>> =>
      new Callbacks('addEntityListener', faults, undefined, (entity) => entity)
    this.slotMask = slotMask
    this.poses = new PoseReader(maxEntities + 1)
    this.hooks = {
      added: ofEntity(),
      changed: ofEntity(),
      removed: ofEntity(),
      event: new Callbacks('onEvent', faults),
      shift: new Callbacks('onOriginShift', faults),
      drawn: new Callbacks('onRenderTransforms', faults),
    }
    this.contactHooks = CONTACT_EVENTS.map(
      () => new Callbacks<Contact>('addContactListener', faults, undefined, (contact) => contact.self),
    )
  }

  play(time: number): void {
    const { queue, poses } = this
    const last = this.frame
    for (let next = queue[0]; next && (next.start < time || next.end <= time); next = queue[0]) {
      queue.shift()
      this.begin(next)
    }
    const { frame } = this
    if (!frame || (frame === last && time === this.drawnTime)) return
    this.drawnTime = time
    poses.alpha = frame.end <= time ? 1 : (time - frame.start) / (frame.end - frame.start)
    poses.scale(frame.scalings)
    poses.draw(frame.motions)
    this.hooks.drawn.run(poses.drawn, poses.drawnCount)
  }

  /** No callback runs after this. */
  clear(): void {
    for (const callbacks of [...Object.values(this.hooks), ...this.contactHooks]) callbacks.clear()
    this.queue.length = 0
  }

  private begin(frame: Frame<Game>): void {
    const { poses } = this
    if (this.frame) {
      // What has moved is in the next frame again, but what was scaled need not be.
      poses.alpha = 1
      poses.scale(this.frame.scalings)
      this.spentBuffers.push(this.frame.buffer)
    }
    this.frame = frame
    this.lists.begin(frame.inspection)
    this.nextContact = 0
    if (frame.start === frame.end) this.isPolling = false
    poses.alpha = 0
    for (const entry of frame.entries) this.tell(entry, frame)
    this.isReplaying = false
    poses.place(frame.placements)
  }

  private tell(entry: Entry<Game>, frame: Frame<Game>): void {
    const { hooks, poses, appearances, slotMask } = this
    switch (entry.type) {
      case 'added':
        poses.entities[entry.entity & slotMask] = entry.entity
        poses.write(entry.entity & slotMask, entry.pose)
        appearances.set(entry.entity, entry.appearance)
        hooks.added.run(entry.entity, entry.appearance)
        break
      case 'changed':
        appearances.set(entry.entity, entry.appearance)
        hooks.changed.run(entry.entity, entry.appearance)
        break
      case 'removed': {
        const appearance = appearances.get(entry.entity)
        appearances.delete(entry.entity)
        poses.entities[entry.entity & slotMask] = 0
        if (appearance) hooks.removed.run(entry.entity, appearance)
        break
      }
      case 'event':
        hooks.event.run(entry.event)
        break
      case 'shift':
        for (const entity of appearances.keys()) poses.shift(entity & slotMask, entry.offset)
        hooks.shift.run(entry.offset, entry.isRestore)
        break
      case 'contacts':
        for (let i = 0; i < entry.count; i++) this.tellContact(frame, CONTACT_STRIDE * this.nextContact++)
        break
      case 'replay':
        this.isReplaying = entry.isReplaying
    }
  }

  private tellContact({ contacts, layers }: Frame<Game>, at: number): void {
    const { contact } = this
    const flags = contacts[at + CONTACT_FLAGS]
    contact.readImpact(contacts, at, 0)
    contact.self = contacts[at + CONTACT_ENTITIES] | 0
    contact.other = contacts[at + CONTACT_ENTITIES + 1] | 0
    contact.selfBody = contacts[at + CONTACT_ENTITIES + 2] | 0
    contact.otherBody = contacts[at + CONTACT_ENTITIES + 3] | 0
    contact.otherLayer = layers[contacts[at + CONTACT_LAYER]]
    contact.otherRemoved = (flags & OTHER_REMOVED) !== 0
    contact.resumed = (flags & RESUMED) !== 0
    contact.sensor = (flags & SENSOR) !== 0
    this.contactHooks[contacts[at + CONTACT_EVENT]].run(contact)
  }
}
