import {
  CONTACT_COLLIDER_A,
  CONTACT_COLLIDER_B,
  CONTACT_GAP,
  CONTACT_NORMAL,
  CONTACT_POINT,
} from '../../backend/engine.js'
import type { Rows } from '../../base/collections/rows.js'
import type { IdPool } from '../../base/store/ids.js'
import type { StateStore } from '../../base/store/state-store.js'
import { type Impact, NORMAL, POINT } from './contact.js'

// The float columns of a group follow a point and a normal.
export const GROUP_GAP = 6
export const GROUP_WEIGHT = 7
export const GROUP_FLOATS = 8

/** This row holds the points that are about to be added. */
export const STAGED = 0

/** Normals within about 18° of each other are alike. */
export const LIKE_NORMALS = 0.95

/**
 * Linked lists of groups of contact points. A pair has a group for each way that it is pressed: floor, wall… This runs for
 * every contact, so its vectors are written out: V8 unrolls no loop itself.
 */
export class ContactGroups {
  /** The one integer column is the next group of the list. */
  readonly rows: Rows
  private readonly ids: IdPool
  /** By pair: the group that ends its list. It stays with the pair's id, so that the groups lie in the order of the pairs. */
  private readonly own: Rows

  constructor(store: StateStore) {
    this.rows = store.rows(1, GROUP_FLOATS)
    this.ids = store.idPool()
    this.own = store.rows(1, 0)
  }

  next(group: number): number {
    return this.rows.ints[group]
  }

  /** Whether a group was made from at least this many points. */
  hasPoints(group: number, count: number): boolean {
    return group !== 0 && this.rows.floats[group * GROUP_FLOATS + GROUP_WEIGHT] >= count
  }

  /** Fills in the point, normal and gap of `out`. */
  read(group: number, out: Impact): void {
    const { floats } = this.rows
    const { point, normal } = out
    const at = group * GROUP_FLOATS
    const x = floats[at + NORMAL]
    const y = floats[at + NORMAL + 1]
    const z = floats[at + NORMAL + 2]
    const size = Math.sqrt(x * x + y * y + z * z)
    const factor = size > 0 ? 1 / size : 1
    point[0] = floats[at + POINT]
    point[1] = floats[at + POINT + 1]
    point[2] = floats[at + POINT + 2]
    normal[0] = x * factor
    normal[1] = y * factor
    normal[2] = z * factor
    out.gap = floats[at + GROUP_GAP]
  }

  stage({ point, normal, gap }: Impact): void {
    const { floats } = this.rows
    for (let axis = 0; axis < 3; axis++) {
      floats[POINT + axis] = point[axis]
      floats[NORMAL + axis] = normal[axis]
    }
    floats[GROUP_GAP] = gap
  }

  /** Stages the raw contact at `at`. Its side A becomes the lower id, as in a pair. */
  stageRaw(ids: Int32Array, contacts: Float32Array, at: number): void {
    const { floats } = this.rows
    const sign = ((ids[at + CONTACT_COLLIDER_B] - ids[at + CONTACT_COLLIDER_A]) >> 31) | 1
    floats[POINT] = contacts[at + CONTACT_POINT]
    floats[POINT + 1] = contacts[at + CONTACT_POINT + 1]
    floats[POINT + 2] = contacts[at + CONTACT_POINT + 2]
    floats[NORMAL] = contacts[at + CONTACT_NORMAL] * sign
    floats[NORMAL + 1] = contacts[at + CONTACT_NORMAL + 1] * sign
    floats[NORMAL + 2] = contacts[at + CONTACT_NORMAL + 2] * sign
    floats[GROUP_GAP] = contacts[at + CONTACT_GAP]
  }

  /** Adds what is staged, as `weight` points, to the list of `pair`, which starts at `first`. Returns its new first group. */
  add(pair: number, first: number, weight: number): number {
    for (let group = first; group !== 0; group = this.next(group)) {
      const { floats } = this.rows
      const at = group * GROUP_FLOATS + NORMAL
      const cosine =
        floats[at] * floats[NORMAL] + floats[at + 1] * floats[NORMAL + 1] + floats[at + 2] * floats[NORMAL + 2]
      if (cosine < LIKE_NORMALS) continue
      this.merge(group, weight)
      return first
    }
    return this.prepend(pair, first, weight)
  }

  /** As `add`, but always as a group of its own. */
  prepend(pair: number, first: number, weight: number): number {
    const group = first === 0 ? this.ownOf(pair) : this.ids.take()
    this.rows.reserve(group)
    const { ints, floats } = this.rows
    const at = group * GROUP_FLOATS
    ints[group] = first
    floats[at] = floats[0]
    floats[at + 1] = floats[1]
    floats[at + 2] = floats[2]
    floats[at + 3] = floats[3]
    floats[at + 4] = floats[4]
    floats[at + 5] = floats[5]
    floats[at + GROUP_GAP] = floats[GROUP_GAP]
    floats[at + GROUP_WEIGHT] = weight
    return group
  }

  free(first: number): void {
    for (let group = first; this.next(group) !== 0; group = this.next(group)) this.ids.give(group)
  }

  private ownOf(pair: number): number {
    this.own.reserve(pair)
    if (this.own.ints[pair] === 0) this.own.ints[pair] = this.ids.take()
    return this.own.ints[pair]
  }

  private merge(group: number, weight: number): void {
    const { floats } = this.rows
    const at = group * GROUP_FLOATS
    floats[at + GROUP_WEIGHT] += weight
    const share = weight / floats[at + GROUP_WEIGHT]
    for (let column = 0; column < GROUP_GAP; column++)
      floats[at + column] += (floats[column] - floats[at + column]) * share
    floats[at + GROUP_GAP] = Math.min(floats[at + GROUP_GAP], floats[GROUP_GAP])
  }
}
