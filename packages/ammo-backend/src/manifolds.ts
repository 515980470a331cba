import { type Archive, IntList, vec3 } from '@bitphys/core/backend'
import type { WorldPart } from './body.js'
import { clear, type Heap, load, store } from './heap.js'
import type { Patch } from './narrow-phase/patch.js'
import { reduce } from './narrow-phase/reduce.js'
import type { RecordPool } from './pools.js'
import * as records from './records.js'

const {
  BODY_ORIGIN,
  MANIFOLD_COUNT,
  MANIFOLD_NORMAL,
  MANIFOLD_POINTS,
  MANIFOLD_WORDS,
  POINT_ARM,
  POINT_FRICTION,
  POINT_GAP,
  POINT_IMPULSE,
  POINT_ON_A,
  POINT_WORDS,
} = records

/** The cosine of the angle within which a manifold continues one of the last step. */
const SAME_CONTACT = 0.95

/** Metres. Parts that are further apart than this have not met yet. */
export const MET_GAP = 0.0005

const CACHE_LINE_WORDS = 16

const other = vec3()

/** The manifolds of one step, each between two parts, with its normals from B toward A. Those of a pair are in a row. */
export class Manifolds {
  count = 0
  /** Where the record of each is. Those past `count` are spare. */
  readonly ats: number[] = []
  readonly partsA: WorldPart[] = []
  readonly partsB: WorldPart[] = []
  /** The indices of the new manifolds whose parts have not met yet, and may pass each other. */
  readonly open = new IntList()

  constructor(
    private readonly heap: Heap,
    private readonly records: RecordPool,
  ) {}

  clear(): void {
    this.count = 0
    this.open.clear()
  }

  /** Adds a manifold of the patch's best points, if it has any. */
  addPatch(patch: Patch, a: WorldPart, b: WorldPart): void {
    reduce(patch)
    if (patch.count === 0) return
    const at = this.append(a, b)
    const { floats, ints } = this.heap
    ints[at + MANIFOLD_COUNT] = patch.count
    store(floats, at + MANIFOLD_NORMAL, patch.normal)
    // Arms go from the part that moves, but along world axes, so that they stay the same for a ball that rolls.
    load(other, floats, (a.body.motion === 'dynamic' ? a.at : b.at) + BODY_ORIGIN)
    let isOpen = patch.mayMiss
    for (let index = 0; index < patch.count; index++) {
      const point = at + MANIFOLD_POINTS + index * POINT_WORDS
      const { onA, gap } = patch.points[index]
      store(floats, point + POINT_ON_A, onA)
      floats[point + POINT_GAP] = gap
      if (gap <= MET_GAP) isOpen = false
      floats[point + POINT_IMPULSE] = 0
      clear(floats, point + POINT_FRICTION)
      for (let axis = 0; axis < 3; axis++) floats[point + POINT_ARM + axis] = onA[axis] - other[axis]
    }
    this.heap.kernel.cacheManifold(at << 2, a.at << 2, b.at << 2)
    if (isOpen) this.open.push(this.count - 1)
  }

  /** Brings the manifold at `index` into the cache, if there is one. */
  prefetch(index: number): void {
    if (index < 0 || index >= this.count) return
    const { ints } = this.heap
    const at = this.ats[index]
    let bits = this.partsA[index].at | this.partsB[index].at
    for (let word = 0; word < MANIFOLD_WORDS; word += CACHE_LINE_WORDS) bits |= ints[at + word]
    this.heap.prefetched = bits & 1
  }

  /** Whether the manifold at `index` is one between these two parts. */
  isBetween(index: number, one: WorldPart, two: WorldPart): boolean {
    if (index < 0 || index >= this.count) return false
    const a = this.partsA[index]
    const b = this.partsB[index]
    return (a === one && b === two) || (a === two && b === one)
  }

  /** Takes over a pair's manifolds from the last step, where they begin at `first`, if its parts have hardly moved. */
  reuse(last: Manifolds, first: number): boolean {
    const a = last.partsA[first]
    const b = last.partsB[first]
    const { kernel } = this.heap
    if (kernel.isCacheValid(last.ats[first] << 2, a.at << 2, b.at << 2) === 0) return false
    let end = first
    for (; last.isBetween(end, a, b); end++) if (this.heap.ints[last.ats[end] + MANIFOLD_COUNT] === 0) return false
    for (let old = first; old < end; old++) {
      const at = last.ats[old]
      last.ats[old] = this.append(a, b)
      this.ats[this.count - 1] = at
      kernel.refreshManifold(at << 2, a.at << 2, b.at << 2)
    }
    return true
  }

  /**
   * Warm-starts the solver. The manifolds from `first` on are one pair's, and take over the impulses
   * of those that the same pair had in `last`, from `lastFirst` on.
   */
  warmStart(first: number, last: Manifolds, lastFirst: number): void {
    const { floats } = this.heap
    for (let old = lastFirst; last.isBetween(old, this.partsA[first], this.partsB[first]); old++) {
      load(other, floats, last.ats[old] + MANIFOLD_NORMAL)
      let match = 0
      let best = 0
      for (let index = first; index < this.count; index++) {
        const normal = this.ats[index] + MANIFOLD_NORMAL
        const margin =
          other[0] * floats[normal] + other[1] * floats[normal + 1] + other[2] * floats[normal + 2] - SAME_CONTACT
        if (margin <= best) continue
        best = margin
        match = this.ats[index]
      }
      if (match !== 0) this.heap.kernel.passImpulses(last.ats[old] << 2, match << 2)
    }
  }

  serialize(archive: Archive): void {
    this.count = archive.int(this.count)
    this.records.serialize(archive)
    archive.list(this.ats)
    archive.list(this.partsA)
    archive.list(this.partsB)
  }

  private append(a: WorldPart, b: WorldPart): number {
    if (this.count === this.ats.length) this.ats.push(this.records.take())
    this.partsA[this.count] = a
    this.partsB[this.count] = b
    return this.ats[this.count++]
  }
}
