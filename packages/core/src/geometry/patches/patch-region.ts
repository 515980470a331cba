import { IntList } from '../../base/collections/int-list.js'
import { GAP, Outline, STRIDE } from './outline.js'

export const MAX_PATCH_POINTS = 8

/** Metres. Points nearer than this are one, and a region that is narrower is a line. */
const RESOLUTION = 1e-5

// Where each kind of sum begins: the four values of a point, weighted, and then the weight.
const BY_AREA = 0
const BY_LENGTH = STRIDE + 1
const BY_COUNT = 2 * (STRIDE + 1)

/** The pieces of a contact patch, gathered to find their centroid and a few points that span them. */
export class PatchRegion {
  readonly points = new Outline()
  readonly centroid = new Float64Array(STRIDE)
  /** After `choosePoints`, where in `points` the spanning ones begin. */
  readonly chosen = new IntList()
  private readonly sums = new Float64Array(3 * (STRIDE + 1))

  clear(): void {
    this.points.end = 0
    for (let index = 0; index < this.sums.length; index++) this.sums[index] = 0
  }

  add({ values, end }: Outline): void {
    for (let at = 0; at < end; at += STRIDE) {
      const next = at + STRIDE < end ? at + STRIDE : 0
      const x = values[next] - values[at]
      const y = values[next + 1] - values[at + 1]
      const area = Math.abs((values[at] - values[0]) * y - (values[at + 1] - values[1]) * x) / 2
      const length = Math.sqrt(x * x + y * y)
      for (let index = 0; index < STRIDE; index++) {
        this.sums[BY_AREA + index] += (area * (values[index] + values[at + index] + values[next + index])) / 3
        this.sums[BY_LENGTH + index] += (length * (values[at + index] + values[next + index])) / 2
        this.sums[BY_COUNT + index] += values[at + index]
      }
      this.sums[BY_AREA + STRIDE] += area
      this.sums[BY_LENGTH + STRIDE] += length
      this.sums[BY_COUNT + STRIDE]++
      this.points.copy(values, at)
    }
  }

  /** Also chooses as many as three points. */
  findCentroid(): void {
    const { sums, centroid, chosen } = this
    const length = sums[BY_LENGTH + STRIDE]
    const kind = length <= RESOLUTION ? BY_COUNT : sums[BY_AREA + STRIDE] > RESOLUTION * length ? BY_AREA : BY_LENGTH
    for (let index = 0; index < STRIDE; index++) centroid[index] = sums[kind + index] / sums[kind + STRIDE]

    const { values } = this.points
    chosen.clear()
    chosen.push(this.farthestFrom(centroid, 0))
    const opposite = this.farthestFrom(values, chosen.items[0])
    if (this.distanceSquared(opposite, values, chosen.items[0]) > RESOLUTION ** 2) {
      chosen.push(opposite)
      this.widen()
    }
    // Triangles that share an edge both hold a line that lies along it, which its ends do not count twice.
    if (chosen.count === 2) {
      for (let index = 0; index < STRIDE; index++)
        centroid[index] = (values[chosen.items[0] + index] + values[opposite + index]) / 2
    }
  }

  /** Call after `findCentroid`. */
  choosePoints(): void {
    const { chosen } = this
    if (chosen.count > 2) while (chosen.count < MAX_PATCH_POINTS) if (!this.widen()) break
    this.includeDeepest()
  }

  private distanceSquared(at: number, other: Float64Array, otherAt: number): number {
    const { values } = this.points
    return (values[at] - other[otherAt]) ** 2 + (values[at + 1] - other[otherAt + 1]) ** 2
  }

  private farthestFrom(other: Float64Array, otherAt: number): number {
    let best = 0
    for (let at = STRIDE; at < this.points.end; at += STRIDE) {
      if (this.distanceSquared(at, other, otherAt) > this.distanceSquared(best, other, otherAt)) best = at
    }
    return best
  }

  /** Adds the point that is farthest outside the ring of chosen ones, if there is one. */
  private widen(): boolean {
    const { values, end } = this.points
    const { chosen } = this
    let most = RESOLUTION
    let best = -1
    let place = 0
    for (let side = 0; side < chosen.count; side++) {
      const from = chosen.items[side]
      const to = chosen.items[(side + 1) % chosen.count]
      const span = Math.sqrt(this.distanceSquared(from, values, to))
      const outX = (values[to + 1] - values[from + 1]) / span
      const outY = (values[from] - values[to]) / span
      for (let at = 0; at < end; at += STRIDE) {
        // Of the points along a straight side, this favours an end, which is a corner.
        const x = values[at] - values[from]
        const y = values[at + 1] - values[from + 1]
        const outside = (outX * x + outY * y) * (1 + (RESOLUTION * (outX * y - outY * x)) / span)
        if (outside <= most) continue
        most = outside
        best = at
        place = side + 1
      }
    }
    if (best < 0) return false
    chosen.push(best)
    for (let index = chosen.count - 1; index > place; index--) chosen.items[index] = chosen.items[index - 1]
    chosen.items[place] = best
    return true
  }

  private includeDeepest(): void {
    const { values, end } = this.points
    const { chosen } = this
    let deepest = 0
    for (let at = STRIDE; at < end; at += STRIDE) if (values[at + GAP] < values[deepest + GAP]) deepest = at
    let nearest = 0
    for (let index = 0; index < chosen.count; index++) {
      const at = chosen.items[index]
      if (values[at + GAP] <= values[deepest + GAP] + RESOLUTION) return
      if (this.distanceSquared(at, values, deepest) < this.distanceSquared(chosen.items[nearest], values, deepest))
        nearest = index
    }
    if (chosen.count < MAX_PATCH_POINTS) chosen.push(deepest)
    else chosen.items[nearest] = deepest
  }
}
