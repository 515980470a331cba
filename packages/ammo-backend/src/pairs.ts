import { type Archive, IntList } from '@bitphys/core/backend'
import type { Bodies } from './bodies.js'
import type { Body, WorldPart } from './body.js'
import { boxesOverlap, spheresMeet } from './bounds.js'
import type { BroadPhase } from './broad-phase.js'
import type { Colliders } from './colliders.js'
import type { Heap } from './heap.js'
import * as layout from './layout.js'
import { Manifolds } from './manifolds.js'
import type { NarrowPhase } from './narrow-phase/narrow-phase.js'
import { RecordPool } from './pools.js'
import * as records from './records.js'

const { PAIR_PROXY_A, PAIR_PROXY_B, PAIR_SPARE, PAIR_WORDS, PROXY_OBJECT, PROXY_SPARE } = layout
const { BODY_BASIS, BODY_LINEAR, MANIFOLD_WORDS, PART_INDEX } = records

const NONE = -1
/** Pairs lie all over the heap, so this many at a time are fetched before they are tested. */
const PREFETCHED_PAIRS = 32

/** Goes through the broad phase's pairs: filters them, has the rest tested, and wakes whatever is touched. */
export class Pairs {
  private manifolds: Manifolds
  private lastManifolds: Manifolds
  /** The pairs of this step with an active body and bounds that meet, and those in which neither body was active. */
  private readonly close = new IntList()
  private readonly resting = new IntList()
  /** Lists of those pairs by body: link 2n is resting pair n for its first body, and 2n + 1 for its second. */
  private readonly firstLinks: Int32Array
  private readonly nextLinks = new IntList()

  constructor(
    private readonly heap: Heap,
    private readonly bodies: Bodies,
    private readonly colliders: Colliders,
    private readonly broadPhase: BroadPhase,
    private readonly narrowPhase: NarrowPhase,
    maxIds: number,
  ) {
    const records = new RecordPool(heap, MANIFOLD_WORDS)
    this.manifolds = new Manifolds(heap, records)
    this.lastManifolds = new Manifolds(heap, records)
    this.firstLinks = new Int32Array(maxIds).fill(NONE)
  }

  /** Every contact of a body that is awake, or that one wakes. */
  findManifolds(): Manifolds {
    const { bodies, close, lastManifolds: manifolds } = this
    this.lastManifolds = this.manifolds
    this.manifolds = manifolds
    manifolds.clear()

    this.broadPhase.update()
    this.sortPairs()
    const wereAwake = bodies.awakeCount
    for (let first = 0; first < close.count; first += PREFETCHED_PAIRS) {
      const end = Math.min(first + PREFETCHED_PAIRS, close.count)
      this.prefetch(first, end)
      for (let index = first; index < end; index++) this.test(close.items[index])
    }
    if (bodies.awakeCount > wereAwake) this.spreadWaking(wereAwake)
    return manifolds
  }

  serialize(archive: Archive): void {
    this.manifolds = archive.value(this.manifolds)
    this.lastManifolds = archive.value(this.lastManifolds)
    this.manifolds.serialize(archive)
    this.lastManifolds.serialize(archive)
  }

  /** Fills `close` and `resting`. Bullet's pairs are of the wider boxes in its tree, and outlast their overlap a while. */
  private sortPairs(): void {
    const { close, resting } = this
    const { ints } = this.heap
    const { activeIds } = this.bodies
    const { pairsAt, pairCount } = this.broadPhase
    close.clear()
    resting.clear()
    for (let pair = pairsAt; pair < pairsAt + pairCount * PAIR_WORDS; pair += PAIR_WORDS) {
      const idA = ints[(ints[pair + PAIR_PROXY_A] >> 2) + PROXY_SPARE]
      const idB = ints[(ints[pair + PAIR_PROXY_B] >> 2) + PROXY_SPARE]
      if ((activeIds[idA] | activeIds[idB]) === 0) resting.push(pair)
      else if (this.isClose(pair)) close.push(pair)
    }
  }

  /** Brings what `test` reads of these close pairs into the cache. Each loop is short, so that its misses overlap. */
  private prefetch(first: number, end: number): void {
    const { heap, lastManifolds } = this
    const { ints } = heap
    const { items } = this.close
    let bits = 0
    for (let index = first; index < end; index++) {
      const a = this.recordOf(items[index] + PAIR_PROXY_A)
      const b = this.recordOf(items[index] + PAIR_PROXY_B)
      bits |= ints[a + BODY_BASIS] | ints[a + PART_INDEX] | ints[a + BODY_LINEAR]
      bits |= ints[b + BODY_BASIS] | ints[b + PART_INDEX] | ints[b + BODY_LINEAR]
    }
    for (let index = first; index < end; index++) {
      const a = this.partOf(items[index] + PAIR_PROXY_A)
      const b = this.partOf(items[index] + PAIR_PROXY_B)
      bits |= a.body.at | b.body.at | Number(a.isSurface) | Number(b.isSurface)
    }
    for (let index = first; index < end; index++) lastManifolds.prefetch(ints[items[index] + PAIR_SPARE] - 1)
    heap.prefetched = bits & 1
  }

  private isClose(pair: number): boolean {
    const { floats } = this.heap
    const a = this.recordOf(pair + PAIR_PROXY_A)
    const b = this.recordOf(pair + PAIR_PROXY_B)
    return boxesOverlap(floats, a, b) && spheresMeet(floats, a, b)
  }

  private recordOf(proxyField: number): number {
    const { ints } = this.heap
    return ints[(ints[proxyField] >> 2) + PROXY_OBJECT] >> 2
  }

  private partOf(proxyField: number): WorldPart {
    return this.bodies.parts[this.heap.ints[this.recordOf(proxyField) + PART_INDEX]]
  }

  private test(pair: number): void {
    const { heap, manifolds, lastManifolds } = this
    const a = this.partOf(pair + PAIR_PROXY_A)
    const b = this.partOf(pair + PAIR_PROXY_B)
    if (a.body === b.body || !this.colliders.meet(a.collider, b.collider)) return
    const first = manifolds.count
    // The spare field remembers where the pair's manifolds were in the last step's list, counting from 1.
    const lastFirst = heap.ints[pair + PAIR_SPARE] - 1
    const touchedBefore = lastManifolds.isBetween(lastFirst, a, b)
    if (!touchedBefore || !manifolds.reuse(lastManifolds, lastFirst)) {
      this.narrowPhase.collide(a, b, manifolds)
      if (manifolds.count === first) return
      if (touchedBefore) manifolds.warmStart(first, lastManifolds, lastFirst)
    }
    heap.ints[pair + PAIR_SPARE] = first + 1
    this.wakeIfNeeded(a.body, b.body)
    this.wakeIfNeeded(b.body, a.body)
  }

  private wakeIfNeeded(body: Body, by: Body): void {
    if (!body.active || (by.active && by.motion === 'kinematic')) this.bodies.wake(body)
  }

  /** Tests the resting pairs of the bodies that woke in this step, and of those that they wake in turn. */
  private spreadWaking(firstNewlyAwake: number): void {
    const { bodies, resting, firstLinks, nextLinks } = this
    nextLinks.clear()
    for (let link = 0; link < 2 * resting.count; link++) {
      const id = this.idOf(link)
      nextLinks.push(firstLinks[id])
      firstLinks[id] = link
    }
    for (let index = firstNewlyAwake; index < bodies.awakeCount; index++) {
      for (let link = firstLinks[bodies.awake[index].id]; link !== NONE; link = nextLinks.items[link]) {
        const other = bodies.get(this.idOf(link ^ 1))
        const wasTested = other.active && other.awakeIndex < index
        const pair = resting.items[link >> 1]
        if (!wasTested && this.isClose(pair)) this.test(pair)
      }
    }
    for (let link = 0; link < 2 * resting.count; link++) firstLinks[this.idOf(link)] = NONE
  }

  private idOf(link: number): number {
    const { ints } = this.heap
    const proxy = ints[this.resting.items[link >> 1] + (link & 1 ? PAIR_PROXY_B : PAIR_PROXY_A)]
    return ints[(proxy >> 2) + PROXY_SPARE]
  }
}
