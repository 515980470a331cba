import {
  ANY_DOUBLE,
  type Archive,
  type BodyDescription,
  IntList,
  isSurface,
  STATE_STRIDE,
  type SurfaceGeometry,
} from '@bitphys/core/backend'
import { CONTACTS_PER_BODY, SPARE_CONTACTS } from './capacity.js'

/** The contacts of a part that is not dynamic, beside those that are counted for the parts on it. */
const CONTACTS_PER_FIXED_PART = 2
/** Fewer bodies than this cannot crowd each other out of the room that every world has. */
const LEAST_CROWD = 64
/** Bodies that are only packed tightly put up to this many centres in a cell as wide as they are. */
const PACKED = 8
/** The contacts for each further centre in a cell, and each that it meets there. A heap may lie across eight cells. */
const CONTACTS_PER_MEETING = 16

/** Triangles for each square metre of the largest side of its bounds. */
function densityOf(surface: SurfaceGeometry): number {
  const { bounds } = surface
  const [x, y, z] = [0, 1, 2].map((axis) => bounds[axis + 3] - bounds[axis])
  const triangles = surface.type === 'mesh' ? surface.data.indices.length / 3 : 2 * surface.data.heights.length
  return triangles / Math.max(x * y, y * z, z * x)
}

/** Foresees how many contacts a step may have, from the bodies that there are and from where the game has put them. */
export class ContactForecast {
  private usual = 0
  /** The square metres that all dynamic parts can cover, and the most triangles that a surface has had in one. */
  private area = ANY_DOUBLE
  private density = ANY_DOUBLE
  /** By body id: what it adds to `usual` and to `area`, and its width if it is dynamic. */
  private readonly shares: Int32Array
  private readonly areas: Float32Array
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
    this.area = 0
    this.density = 0
    this.areas = new Float32Array(maxIds)
    this.widths = new Float32Array(maxIds)
  }

  add({ id, motion, parts }: BodyDescription): void {
    let radius = 0
    let area = 0
    for (const { geometry } of parts) {
      if (isSurface(geometry)) this.density = Math.max(this.density, densityOf(geometry))
      if (motion !== 'dynamic') continue
      radius = Math.max(radius, geometry.outerRadius)
      area += Math.PI * geometry.outerRadius * geometry.outerRadius
    }
    this.areas[id] = area
    this.area += this.areas[id]
    this.widths[id] = 2 * radius
    this.shares[id] = parts.length * (motion === 'dynamic' ? CONTACTS_PER_BODY : CONTACTS_PER_FIXED_PART)
    this.usual += this.shares[id]
    this.idCount = Math.max(this.idCount, id + 1)
    this.place(id)
  }

  remove(id: number): void {
    this.usual -= this.shares[id]
    this.area -= this.areas[id]
  }

  place(id: number): void {
    if (this.widths[id] > 0) this.placed.push(id)
  }

  /** Call once before each step. */
  take(): number {
    const crowded = this.placed.count < LEAST_CROWD ? 0 : this.countCrowded()
    this.placed.clear()
    // Where a body has several parts, each triangle that touches is a contact of its own.
    const covered = Math.min(this.area * this.density, this.usual + SPARE_CONTACTS) | 0
    return Math.max(this.usual, covered) + crowded
  }

  serialize(archive: Archive): void {
    this.usual = archive.int(this.usual)
    this.area = archive.double(this.area)
    this.density = archive.double(this.density)
    this.idCount = archive.int(this.idCount)
    archive.array(this.shares, this.idCount)
    archive.array(this.areas, this.idCount)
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
