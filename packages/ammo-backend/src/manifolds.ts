import { addScaled, dot, subtract, vec3 } from '@bitphys/core/backend'
import type { Piece } from './body.js'
import { passFriction } from './friction.js'
import { type Heap, load, store } from './heap.js'
import {
  BODY_ORIGIN,
  MANIFOLD_COUNT,
  MANIFOLD_POINTS,
  MANIFOLD_SOLVED_GAP,
  MANIFOLD_WORDS,
  POINT_ARM,
  POINT_GAP,
  POINT_IMPULSE,
  POINT_LAST_FRICTION,
  POINT_NORMAL,
  POINT_ON_A,
  POINT_ON_B,
  POINT_RESTITUTION,
  POINT_WORDS,
} from './layout.js'
import type { Patch } from './narrow-phase/patch.js'

/** The cosine of the angle within which a manifold continues one of the last step. */
const SAME_CONTACT = 0.95

const vector = vec3()
const other = vec3()

/** The manifolds of one step, each between two pieces, with its normals from B toward A. */
export class Manifolds {
  count = 0
  /** Where each `btPersistentManifold` is. They are kept for good, and written afresh on each use. */
  readonly ats: number[] = []
  readonly piecesA: Piece[] = []
  readonly piecesB: Piece[] = []

  constructor(private readonly heap: Heap) {}

  clear(): void {
    this.count = 0
  }

  /** Adds a manifold of the patch's best points, if it has any. */
  addPatch(patch: Patch, a: Piece, b: Piece): void {
    patch.reduce()
    if (patch.count === 0) return
    if (this.count === this.ats.length) this.ats.push(this.heap.allocate(MANIFOLD_WORDS) >> 2)
    const at = this.ats[this.count]
    this.piecesA[this.count] = a
    this.piecesB[this.count++] = b
    const { floats, ints } = this.heap
    ints[at + MANIFOLD_COUNT] = patch.count
    floats[at + MANIFOLD_SOLVED_GAP] = Infinity
    for (let index = 0; index < patch.count; index++) {
      const point = at + MANIFOLD_POINTS + index * POINT_WORDS
      const { onA, gap } = patch.points[index]
      store(floats, point + POINT_ON_A, onA)
      store(floats, point + POINT_ON_B, addScaled(vector, onA, patch.normal, -gap))
      store(floats, point + POINT_NORMAL, patch.normal)
      // From the piece that moves, but along world axes, so that it stays the same for a ball that rolls.
      load(vector, floats, (a.body.motion === 'dynamic' ? a.at : b.at) + BODY_ORIGIN)
      store(floats, point + POINT_ARM, subtract(vector, onA, vector))
      floats[point + POINT_GAP] = gap
      floats[point + POINT_IMPULSE] = 0
      for (let axis = 0; axis < 3; axis++) floats[point + POINT_LAST_FRICTION + axis] = 0
    }
  }

  /**
   * Lets the solver start from its last answer. The manifolds from `first` on are one pair's, and take over the impulses
   * of those that the same pair had in `last`, from `lastFirst` on.
   */
  inherit(first: number, last: Manifolds, lastFirst: number): void {
    const { floats } = this.heap
    const a = this.piecesA[first]
    const b = this.piecesB[first]
    for (let old = lastFirst; old < last.count && last.piecesA[old] === a && last.piecesB[old] === b; old++) {
      load(other, floats, last.ats[old] + MANIFOLD_POINTS + POINT_NORMAL)
      let heir = 0
      let best = SAME_CONTACT
      for (let index = first; index < this.count; index++) {
        const likeness = dot(other, load(vector, floats, this.ats[index] + MANIFOLD_POINTS + POINT_NORMAL))
        if (likeness <= best) continue
        best = likeness
        heir = this.ats[index]
      }
      if (heir !== 0) this.passImpulses(last.ats[old], heir)
    }
  }

  /** Each old point leaves its impulse to the nearest new one, so that the sum is kept. */
  private passImpulses(from: number, to: number): void {
    const { floats, ints } = this.heap
    for (let old = 0; old < ints[from + MANIFOLD_COUNT]; old++) {
      const source = from + MANIFOLD_POINTS + old * POINT_WORDS
      // A bounce is no guess at the next step.
      if (floats[source + POINT_RESTITUTION] > 0) continue
      load(other, floats, source + POINT_ARM)
      let nearest = to + MANIFOLD_POINTS
      let least = Infinity
      for (let index = 0; index < ints[to + MANIFOLD_COUNT]; index++) {
        const point = to + MANIFOLD_POINTS + index * POINT_WORDS
        subtract(vector, load(vector, floats, point + POINT_ARM), other)
        const squared = dot(vector, vector)
        if (squared >= least) continue
        least = squared
        nearest = point
      }
      floats[nearest + POINT_IMPULSE] += floats[source + POINT_IMPULSE]
      passFriction(floats, source, nearest)
    }
  }
}
