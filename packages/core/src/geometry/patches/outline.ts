/** An outline's point is x and y across the normal, its height along it, and the gap there. */
export const STRIDE = 4
export const HEIGHT = 2
export const GAP = 3

/** A point, a line or a convex polygon, as seen along a contact's normal. It grows when needed. */
export class Outline {
  values = new Float64Array(64 * STRIDE)
  /** The number of values in use. */
  end = 0

  get count(): number {
    return this.end / STRIDE
  }

  /** Makes room for a point, and returns where it begins. */
  extend(): number {
    if (this.end === this.values.length) {
      const larger = new Float64Array(2 * this.end)
      larger.set(this.values)
      this.values = larger
    }
    this.end += STRIDE
    return this.end - STRIDE
  }

  /** Appends a point of another array. */
  copy(from: Float64Array, at: number): void {
    const to = this.extend()
    for (let index = 0; index < STRIDE; index++) this.values[to + index] = from[at + index]
  }

  /** Becomes the points from `start` to `end` of another array. */
  load(from: Float64Array, start: number, end: number): this {
    this.end = 0
    for (let at = start; at < end; at += STRIDE) this.copy(from, at)
    return this
  }

  /** Keeps the part where `limit[0]` × x + `limit[1]` × y + `limit[2]` × gap is at most `limit[3]`. */
  clip(limit: Float64Array): void {
    const { values, end } = this
    let within = 0
    for (; within < end; within += STRIDE) {
      if (!(limit[0] * values[within] + limit[1] * values[within + 1] + limit[2] * values[within + GAP] <= limit[3]))
        break
    }
    if (within === end) return
    spare.end = 0
    for (let at = 0; at < end; at += STRIDE) {
      const next = at + STRIDE < end ? at + STRIDE : 0
      const here = limit[0] * values[at] + limit[1] * values[at + 1] + limit[2] * values[at + GAP] - limit[3]
      const there = limit[0] * values[next] + limit[1] * values[next + 1] + limit[2] * values[next + GAP] - limit[3]
      if (here <= 0) spare.copy(values, at)
      // A line has one side, not one there and one back.
      if (here * there >= 0 || (end === 2 * STRIDE && at > 0)) continue
      const to = spare.extend()
      for (let index = 0; index < STRIDE; index++) {
        spare.values[to + index] =
          values[at + index] + ((values[next + index] - values[at + index]) * here) / (here - there)
      }
    }
    this.values = spare.values
    this.end = spare.end
    spare.values = values
  }
}

const spare = new Outline()
