import { type Contact, onOriginShift, type Physics } from '../../api/index.js'
import { PhysicsError } from '../../base/errors.js'
import { vec3, writeVector } from '../../base/math/vector.js'
import { APPROACH, IMPULSE, NORMAL, POINT, VELOCITY_A, VELOCITY_B } from '../../state/contacts/contact.js'
import { copyToSend } from '../errors.js'
import type { Inspection } from '../inspection.js'
import {
  CONTACT_ENTITIES,
  CONTACT_EVENT,
  CONTACT_FLAGS,
  CONTACT_LAYER,
  CONTACT_STRIDE,
  type Entry,
  type Frame,
  type GameTypes,
  OTHER_REMOVED,
  RESUMED,
  SENSOR,
} from '../messages.js'
import { Appearances } from './appearances.js'
import { InspectionWriter } from './inspection-writer.js'
import { PoseWriter } from './pose-writer.js'
import { RowList } from './row-list.js'

/** The most of the game's events that wait for one frame. A hidden page asks for none. */
const MAX_EVENTS = 65_536
/** A new buffer has this many times the room that it needs, so that it serves again. */
const HEADROOM = 1.5

/** Gathers what the next frame will tell the page, in the order in which it happens. */
export class FrameWriter<Game extends GameTypes> {
  readonly appearances: Appearances<Game>
  readonly lists: InspectionWriter
  /** Buffers that the page has handed back. */
  readonly spareBuffers: ArrayBuffer[] = []
  private readonly poses: PoseWriter<Game>
  private readonly contacts = new RowList(Float64Array, CONTACT_STRIDE)
  private entries: Entry<Game>[] = []
  private layers: string[] = []
  private inspection: Inspection | undefined = undefined
  private eventCount = 0
  private isReplaying = false

  constructor(private readonly physics: Physics) {
    this.appearances = new Appearances(physics)
    this.lists = new InspectionWriter(physics)
    this.poses = new PoseWriter(physics, this.appearances)
    // The page is not brought up to date first: the entities that it has yet to hear of have been shifted already.
    onOriginShift(physics, (offset, isRestore) => {
      this.entries.push({ type: 'shift', offset: vec3(...offset), isRestore })
      this.poses.forgetSent()
    })
  }

  addEvent(event: Game['event']): void {
    if (this.eventCount === MAX_EVENTS) {
      throw new PhysicsError('limit-exceeded', `send: ${MAX_EVENTS} events are waiting for the page already`)
    }
    const copy = copyToSend(event, 'send: event')
    this.catchUp()
    this.entries.push({ type: 'event', event: copy })
    this.eventCount++
  }

  /** `event` is an index in `CONTACT_EVENTS`. */
  addContact(event: number, contact: Contact): void {
    const { entries, layers } = this
    this.catchUp()
    const last = entries.at(-1)
    if (last?.type === 'contacts') last.count++
    else entries.push({ type: 'contacts', count: 1 })
    if (!layers.includes(contact.otherLayer)) layers.push(contact.otherLayer)

    const at = this.contacts.add()
    const row = this.contacts.items
    writeVector(row, at + POINT, contact.point)
    writeVector(row, at + NORMAL, contact.normal)
    writeVector(row, at + VELOCITY_A, contact.selfVelocity)
    writeVector(row, at + VELOCITY_B, contact.otherVelocity)
    row[at + APPROACH] = contact.approachSpeed
    row[at + IMPULSE] = contact.impulse
    row[at + CONTACT_EVENT] = event
    row[at + CONTACT_ENTITIES] = contact.self
    row[at + CONTACT_ENTITIES + 1] = contact.other
    row[at + CONTACT_ENTITIES + 2] = contact.selfBody
    row[at + CONTACT_ENTITIES + 3] = contact.otherBody
    row[at + CONTACT_LAYER] = layers.indexOf(contact.otherLayer)
    row[at + CONTACT_FLAGS] =
      (contact.otherRemoved ? OTHER_REMOVED : 0) | (contact.resumed ? RESUMED : 0) | (contact.sensor ? SENSOR : 0)
  }

  /** Call when the start of a tick is drawn. A frame without a tick has none. */
  readStart(): void {
    this.poses.readStart()
    this.lists.readStart()
  }

  /** Call when the end of the last tick is drawn. */
  readEnd(): void {
    this.poses.readEnd()
    this.catchUp()
    this.poses.write()
    this.inspection = this.lists.readEnd()
  }

  /** Hands over all that has been added. */
  finish(start: number, end: number): Frame<Game> {
    const { contacts, entries, layers, inspection } = this
    const { placements, motions, scalings } = this.poses
    const placementsAt = contacts.byteLength
    const motionsAt = placementsAt + placements.byteLength
    const scalingsAt = motionsAt + motions.byteLength
    const size = scalingsAt + scalings.byteLength
    const spare = this.spareBuffers.pop()
    const buffer = spare && spare.byteLength >= size ? spare : new ArrayBuffer(Math.ceil(size * HEADROOM))
    this.entries = []
    this.layers = []
    this.inspection = undefined
    this.eventCount = 0
    this.isReplaying = false
    return {
      bitphys: 'frame',
      start,
      end,
      ticks: this.physics.ticks,
      entries,
      layers,
      buffer,
      contacts: contacts.moveTo(buffer, 0),
      placements: placements.moveTo(buffer, placementsAt),
      motions: motions.moveTo(buffer, motionsAt),
      scalings: scalings.moveTo(buffer, scalingsAt),
      inspection,
    }
  }

  /** Tells of the entities that have come and gone, so that an id in the next entry means the same on the page. */
  private catchUp(): void {
    const { isReplaying } = this.physics
    if (isReplaying !== this.isReplaying) this.entries.push({ type: 'replay', isReplaying })
    this.isReplaying = isReplaying
    this.appearances.describeChanges(this.entries)
  }
}
