import { type Archive, type BodyDescription, IntList, STATE_STRIDE } from '@bitphys/core/backend'
import { CONTACTS_PER_BODY } from './capacity.js'

/** The contacts of a part that is not dynamic, beside those that are counted for the parts on it. */
const CONTACTS_PER_FIXED_PART = 2
/** Fewer bodies than this cannot crowd each other out of the room that every world has. */
const LEAST_CROWD = 64
/** Bodies that are only packed tightly put up to this many centres in a cell as wide as they are. */
const PACKED = 8
/** The contacts for each further centre in a cell, and each that it meets there. A heap may lie across eight cells. */
const CONTACTS_PER_MEETING = 16

/** Foresees how many contacts a step may have, from the bodies that there are and from where the game has put them. */
export class ContactForecast {
  private usual = 0
  /** By body id: what it adds to `usual`, and its width if it is dynamic. */
  private readonly shares: Int32Array
  private readonly widths: Float32Array
  private idCount = 0
  /** The dynamic bodies that have been added, moved or given other filters since the last step. */
  private readonly placed = new IntList()
  private cells = new Int32Array(0)

  constructor(
    private readonly states: Float64Array,
    maxIds: number,
  ) {
    this.shares = new Int32Array(maxIds)
    this.widths = new Float32Array(maxIds)
  }

  add({ id, motion, parts }: BodyDescription): void {
    let radius = 0
    if (motion === 'dynamic') for (const { geometry } of parts) radius = Math.max(radius, geometry.outerRadius)
    this.widths[id] = 2 * radius
    this.shares[id] = parts.length * (motion === 'dynamic' ? CONTACTS_PER_BODY : CONTACTS_PER_FIXED_PART)
    this.usual += this.shares[id]
    this.idCount = Math.max(this.idCount, id + 1)
    this.place(id)
  }

  remove(id: number): void {
    this.usual -= this.shares[id]
  }

  place(id: number): void {
    if (this.widths[id] > 0) this.placed.push(id)
  }

  /** Call once before each step. */
  take(): number {
    const crowded = this.placed.count < LEAST_CROWD ? 0 : this.countCrowded()
    this.placed.clear()
    return this.usual + crowded
  }

  serialize(archive: Archive): void {
    this.usual = archive.int(this.usual)
    this.idCount = archive.int(this.idCount)
    archive.array(this.shares, this.idCount)
    archive.array(this.widths, this.idCount)
    this.placed.serialize(archive)
  }

  /** The contacts of bodies that have been put inside each other, as a burst of debris from one point is. */
  private countCrowded(): number {
    const { states, widths } = this
    const { items, count } = this.placed
    const slots = 2 << (32 - Math.clz32(count))
    if (this.cells.length < slots) this.cells = new Int32Array(slots)
    const cells = this.cells.fill(0, 0, slots)
    let width = 0
    for (let i = 0; i < count; i++) width += widths[items[i]] / count
    let contacts = 0
    for (let i = 0; i < count; i++) {
      let hash = 0
      for (let axis = 0; axis < 3; axis++) {
        hash = Math.imul(hash ^ Math.floor(states[items[i] * STATE_STRIDE + axis] / width), 0x9e3779b1)
        hash ^= hash >>> 15
      }
      contacts += CONTACTS_PER_MEETING * Math.max(cells[hash & (slots - 1)]++ - PACKED, 0)
    }
    return contacts
  }
}
