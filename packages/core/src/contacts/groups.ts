import { IdPool } from '../collections/int-set.js'
import { Rows } from '../collections/rows.js'
import { readVector, writeVector } from '../math/vector.js'
import { type Impact, NORMAL, POINT } from './contact.js'

const GAP = 6
const WEIGHT = 7
const FLOATS = 8

/** Normals within about 18° of each other are alike. */
export const LIKE_NORMALS = 0.95

/** Linked lists of groups of contact points. A pair has a group for each way that it is pressed: floor, wall… */
export class Groups {
  /** The one integer column is the next group of the list. */
  private readonly rows = new Rows(1, FLOATS)
  private readonly ids = new IdPool()

  next(group: number): number {
    return this.rows.ints[group]
  }

  /** Fills in the point, normal and gap of `out`. */
  read(group: number, out: Impact): void {
    const { floats } = this.rows
    readVector(out.point, floats, group * FLOATS + POINT)
    // Written out: V8 allocates for a fraction that a call returns, and this runs for every contact.
    const normal = readVector(out.normal, floats, group * FLOATS + NORMAL)
    const size = Math.sqrt(normal[0] * normal[0] + normal[1] * normal[1] + normal[2] * normal[2])
    if (size > 0) for (let axis = 0; axis < 3; axis++) normal[axis] *= 1 / size
    out.gap = floats[group * FLOATS + GAP]
  }

  /** Adds `weight` points to the list that starts at `first`, and returns its new first group. */
  add(first: number, points: Impact, weight: number): number {
    const { normal } = points
    for (let group = first; group !== 0; group = this.next(group)) {
      const { floats } = this.rows
      const at = group * FLOATS + NORMAL
      if (floats[at] * normal[0] + floats[at + 1] * normal[1] + floats[at + 2] * normal[2] < LIKE_NORMALS) continue
      this.merge(group, points, weight)
      return first
    }
    const group = this.ids.take()
    this.rows.reserve(group)
    const { ints, floats } = this.rows
    ints[group] = first
    writeVector(floats, group * FLOATS + POINT, points.point)
    writeVector(floats, group * FLOATS + NORMAL, normal)
    floats[group * FLOATS + GAP] = points.gap
    floats[group * FLOATS + WEIGHT] = weight
    return group
  }

  free(first: number): void {
    for (let group = first; group !== 0; group = this.next(group)) this.ids.give(group)
  }

  private merge(group: number, points: Impact, weight: number): void {
    const { floats } = this.rows
    const at = group * FLOATS
    floats[at + WEIGHT] += weight
    const share = weight / floats[at + WEIGHT]
    for (let axis = 0; axis < 3; axis++) {
      floats[at + POINT + axis] += (points.point[axis] - floats[at + POINT + axis]) * share
      floats[at + NORMAL + axis] += (points.normal[axis] - floats[at + NORMAL + axis]) * share
    }
    floats[at + GAP] = Math.min(floats[at + GAP], points.gap)
  }
}
