import { ANY_DOUBLE, type Archive, vec3 } from '@bitphys/core/backend'
import type { WorldPart } from '../body.js'
import { type Heap, load } from '../heap.js'
import { Manifolds, MET_GAP } from '../manifolds.js'
import { RecordPool } from '../pools.js'
import * as records from '../records.js'
import type { NarrowPhase } from './narrow-phase.js'
import { areAlike, copy } from './planes.js'

const {
  BODY_LINEAR,
  BODY_ORIGIN,
  MANIFOLD_COUNT,
  MANIFOLD_NORMAL,
  MANIFOLD_POINTS,
  MANIFOLD_WORDS,
  PART_BOX,
  POINT_GAP,
  POINT_WORDS,
} = records

/** Metres. Parts that move less than this against each other in a step are not examined, as little can deflect them. */
const LEAST_TRAVEL = 0.01
/** Metres. Nor are those that move less than this sideways before they have closed the gap. */
const LEAST_SIDEWAYS = 0.001
const MAX_ADVANCES = 8
/** The cosine within which a contact further along the path is with the same obstacle, and not with the floor beside it. */
const SAME_OBSTACLE = 0.5

/** Of A against B, in this step. */
const travel = vec3()
/** The normal of the obstacle where the part is now, and that of a contact further on. */
const obstacle = vec3()
const nextObstacle = vec3()
const normal = vec3()
/** A's origin and box, while it is moved. */
const savedOrigin = new Float32Array(3)
const savedBox = new Float32Array(6)

/**
 * Drops the contacts of parts that will pass each other. The solver takes a contact with an open gap for an endless plane,
 * which would deflect a fast ball that is about to clear an edge. So a part that would cross that plane in this step is moved
 * along its path, from one such plane to the next, until it touches or draws away.
 */
export class NearMisses {
  /** The length of the current step. */
  seconds = ANY_DOUBLE
  /** What `measure` found: the least gap, and the share of `travel` that closes it, which is infinite if none does. */
  private gap = ANY_DOUBLE
  private share = ANY_DOUBLE
  private readonly probe: Manifolds

  constructor(
    private readonly heap: Heap,
    private readonly narrowPhase: NarrowPhase,
  ) {
    this.probe = new Manifolds(heap, new RecordPool(heap, MANIFOLD_WORDS))
  }

  serialize(archive: Archive): void {
    this.probe.serialize(archive)
  }

  /** Empties the manifolds of near misses. */
  drop(manifolds: Manifolds): void {
    for (let place = 0; place < manifolds.open.count; place++) {
      const index = manifolds.open.items[place]
      const { floats } = this.heap
      const a = manifolds.partsA[index]
      const b = manifolds.partsB[index]
      let squared = 0
      for (let axis = 0; axis < 3; axis++) {
        travel[axis] = (floats[a.body.at + BODY_LINEAR + axis] - floats[b.body.at + BODY_LINEAR + axis]) * this.seconds
        squared += travel[axis] * travel[axis]
      }
      if (squared < LEAST_TRAVEL * LEAST_TRAVEL) continue
      const at = manifolds.ats[index]
      this.measure(at)
      const { gap, share } = this
      if (share >= 1 || squared * share * share - gap * gap < LEAST_SIDEWAYS * LEAST_SIDEWAYS) continue
      load(obstacle, floats, at + MANIFOLD_NORMAL)
      if (this.passes(a, b)) this.heap.ints[at + MANIFOLD_COUNT] = 0
    }
  }

  private measure(at: number): void {
    const { floats, ints } = this.heap
    let gap = Infinity
    for (let index = 0; index < ints[at + MANIFOLD_COUNT]; index++) {
      gap = Math.min(gap, floats[at + MANIFOLD_POINTS + index * POINT_WORDS + POINT_GAP])
    }
    let closing = 0
    for (let axis = 0; axis < 3; axis++) closing -= travel[axis] * floats[at + MANIFOLD_NORMAL + axis]
    this.gap = gap
    this.share = closing > 0 ? gap / closing : Infinity
  }

  private passes(a: WorldPart, b: WorldPart): boolean {
    const { heap } = this
    for (let word = 0; word < 3; word++) savedOrigin[word] = heap.floats[a.at + BODY_ORIGIN + word]
    for (let word = 0; word < 6; word++) savedBox[word] = heap.floats[a.at + PART_BOX + word]
    const passes = this.advance(a, b)
    heap.floats.set(savedOrigin, a.at + BODY_ORIGIN)
    heap.floats.set(savedBox, a.at + PART_BOX)
    return passes
  }

  /** Moves `a` along `travel`, and says whether it gets past `b`. */
  private advance(a: WorldPart, b: WorldPart): boolean {
    const { heap, probe } = this
    let reached = this.share
    for (let count = 0; count < MAX_ADVANCES; count++) {
      const { floats } = heap
      for (let axis = 0; axis < 3; axis++) {
        const shift = travel[axis] * reached
        floats[a.at + BODY_ORIGIN + axis] = savedOrigin[axis] + shift
        floats[a.at + PART_BOX + axis] = savedBox[axis] + shift
        floats[a.at + PART_BOX + 3 + axis] = savedBox[3 + axis] + shift
      }
      probe.clear()
      this.narrowPhase.collide(a, b, probe)
      let next = Infinity
      for (let index = 0; index < probe.count; index++) {
        load(normal, heap.floats, probe.ats[index] + MANIFOLD_NORMAL)
        if (b.isSurface && !areAlike(normal, obstacle, SAME_OBSTACLE)) continue
        this.measure(probe.ats[index])
        if (this.gap <= MET_GAP) return false
        if (this.share >= next) continue
        next = this.share
        copy(nextObstacle, normal)
      }
      if (next === Infinity) return true
      reached += next
      copy(obstacle, nextObstacle)
    }
    return false
  }
}
