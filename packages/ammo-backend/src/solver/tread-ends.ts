import { ANY_DOUBLE, IntList } from '@bitphys/core/backend'
import type { WorldPart } from '../body.js'
import type { Heap } from '../heap.js'
import { VECTOR_WORDS } from '../layout.js'
import { type Manifolds, MET_GAP } from '../manifolds.js'
import { SAME_GAP } from '../narrow-phase/patch.js'
import * as records from '../records.js'

const { BODY_BASIS, BODY_ORIGIN, MANIFOLD_COUNT, MANIFOLD_NORMAL, MANIFOLD_POINTS } = records
const { POINT_GAP, POINT_ON_A, POINT_WORDS } = records

/** The cosine to the shaft below which a normal is on the tread. */
const TREAD_COSINE = 0.2
/** A point beyond this share of the way from the middle of the shaft is at its end. */
const END_SHARE = 0.95

/**
 * Puts the weight of a rolling log on its two ends. Each crease under it adds a point, and the solver may as well load only
 * that. Friction there cannot stop the log from turning aside, and its spin then lifts one end.
 */
export class TreadEnds {
  /** The manifolds of this step between a tread, which is A, and triangles. */
  private readonly treads = new IntList()
  /** For each part, the least gap at either end. */
  private readonly endGaps: number[] = []
  /** What `locate` found: from −1 at one end of the shaft to 1 at the other. */
  private along = ANY_DOUBLE

  constructor(private readonly heap: Heap) {}

  /** For a manifold between a wheel and triangles. */
  add(manifolds: Manifolds, index: number): void {
    const { floats } = this.heap
    const { endGaps } = this
    const part = manifolds.partsA[index]
    let cosine = 0
    for (let axis = 0; axis < 3; axis++) {
      cosine +=
        floats[manifolds.ats[index] + MANIFOLD_NORMAL + axis] * floats[part.at + BODY_BASIS + axis * VECTOR_WORDS + 1]
    }
    if (Math.abs(cosine) > TREAD_COSINE) return
    this.treads.push(index)
    while (endGaps.length < 2 * part.index + 2) endGaps.push(Infinity)
    endGaps[2 * part.index] = endGaps[2 * part.index + 1] = Infinity
  }

  /** Opens the gap of each point that lies between two ends, and no deeper than the line through them. */
  unloadMiddles(manifolds: Manifolds): void {
    const { floats, ints } = this.heap
    const { treads, endGaps } = this
    for (let pass = 0; pass < 2; pass++) {
      for (let tread = 0; tread < treads.count; tread++) {
        const at = manifolds.ats[treads.items[tread]]
        const part = manifolds.partsA[treads.items[tread]]
        const first = 2 * part.index
        for (let index = 0; index < ints[at + MANIFOLD_COUNT]; index++) {
          const point = at + MANIFOLD_POINTS + index * POINT_WORDS
          const gap = floats[point + POINT_GAP]
          this.locate(point, part)
          const { along } = this
          if (Math.abs(along) > END_SHARE) {
            const end = along < 0 ? first : first + 1
            endGaps[end] = Math.min(endGaps[end], gap)
          } else if (pass === 1) {
            const line = (endGaps[first] * (1 - along) + endGaps[first + 1] * (1 + along)) / 2
            if (gap > line - SAME_GAP) floats[point + POINT_GAP] = Math.max(gap, MET_GAP)
          }
        }
      }
    }
    treads.clear()
  }

  private locate(point: number, { at, type, bounds }: WorldPart): void {
    const { floats } = this.heap
    let sum = 0
    for (let axis = 0; axis < 3; axis++) {
      const arm = floats[point + POINT_ON_A + axis] - floats[at + BODY_ORIGIN + axis]
      sum += arm * floats[at + BODY_BASIS + axis * VECTOR_WORDS + 1]
    }
    this.along = sum / (bounds[4] - (type === 'capsule' ? bounds[3] : 0))
  }
}
