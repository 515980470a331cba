import { CONTACT_RANGE, IntList } from '@bitphys/core/backend'
import type { Body, Piece } from './body.js'
import type { Heap, WasmFunction } from './heap.js'
import {
  ARRAY_SIZE,
  BODY_BASIS,
  BODY_ORIGIN,
  BROAD_PHASE_CREATE_PROXY,
  BROAD_PHASE_DESTROY_PROXY,
  BROAD_PHASE_PREDICTION,
  BROAD_PHASE_SET_BOUNDS,
  BROAD_PHASE_UPDATE_PAIRS,
  CACHE_PAIRS,
  CACHE_REMOVE_PAIR,
  PAIR_PROXY_A,
  PAIR_PROXY_B,
  PAIR_WORDS,
  PROXY_FILTER,
  PROXY_SPARE,
  VECTOR_WORDS,
} from './layout.js'

const OTHER_GROUP = 1
const DYNAMIC_GROUP = 2
/** Bullet's groups are the bits of a signed 16-bit number. */
const ALL_GROUPS = 0x7fff
const SHARED_GROUPS = OTHER_GROUP | DYNAMIC_GROUP
/** A dynamic body with this many parts gets a group of its own while one is free, so that they make no pairs. */
const MANY_PARTS = 32

/** The box of a moving piece is stretched ahead by this share of its half size, so that the tree changes less often. */
const PREDICTION = 0.4

/** Removed entries wait for the next step, unless there are this many. */
const MAX_REMOVED = 4096

/** Bullet's tree of bounding boxes, and its list of the pairs that overlap. A proxy's spare field names its piece. */
export class BroadPhase {
  readonly address: number
  private readonly cache: number
  /** Two vectors: the least and the greatest corner. */
  private readonly bounds: number
  private freeGroups = ALL_GROUPS & ~SHARED_GROUPS
  private readonly removed = new IntList()
  private readonly createProxy: WasmFunction
  private readonly destroyProxy: WasmFunction
  private readonly setBounds: WasmFunction
  private readonly updatePairs: WasmFunction
  private readonly removePair: WasmFunction

  constructor(
    private readonly heap: Heap,
    private readonly dispatcher: number,
  ) {
    this.address = heap.call('btDbvtBroadphase_btDbvtBroadphase_0')
    this.cache = heap.call('btBroadphaseInterface_getOverlappingPairCache_0', this.address)
    heap.floats[(this.address >> 2) + BROAD_PHASE_PREDICTION] = PREDICTION
    this.bounds = heap.allocate(2 * VECTOR_WORDS)
    this.createProxy = heap.method(this.address, BROAD_PHASE_CREATE_PROXY)
    this.destroyProxy = heap.method(this.address, BROAD_PHASE_DESTROY_PROXY)
    this.setBounds = heap.method(this.address, BROAD_PHASE_SET_BOUNDS)
    this.updatePairs = heap.method(this.address, BROAD_PHASE_UPDATE_PAIRS)
    this.removePair = heap.method(this.cache, CACHE_REMOVE_PAIR)
  }

  get pairCount(): number {
    return this.heap.ints[(this.cache >> 2) + CACHE_PAIRS + ARRAY_SIZE]
  }

  private set pairCount(count: number) {
    this.heap.ints[(this.cache >> 2) + CACHE_PAIRS + ARRAY_SIZE] = count
  }

  /** Where the first pair is. It holds until a piece is placed. */
  get pairsAt(): number {
    return this.heap.itemsOf((this.cache >> 2) + CACHE_PAIRS)
  }

  /** Before a body's pieces are first placed. */
  takeGroup(body: Body, partCount: number): void {
    const lowestFree = partCount >= MANY_PARTS ? this.freeGroups & -this.freeGroups : 0
    body.group = body.motion === 'dynamic' ? lowestFree || DYNAMIC_GROUP : OTHER_GROUP
    this.freeGroups &= ~body.group
  }

  returnGroup(body: Body): void {
    this.freeGroups |= body.group & ~SHARED_GROUPS
  }

  /** Enters a piece, or moves its entry. */
  place(piece: Piece): void {
    const min = this.bounds
    const max = this.bounds + VECTOR_WORDS * 4
    this.measure(piece)
    if (piece.proxy !== 0) {
      this.setBounds(this.address, piece.proxy, min, max, this.dispatcher)
      return
    }
    const { group } = piece.body
    const mask = group === DYNAMIC_GROUP ? ALL_GROUPS : ALL_GROUPS & ~group
    piece.proxy = this.createProxy(this.address, min, max, 0, piece.at << 2, group, mask, this.dispatcher, 0)
    this.heap.ints[(piece.proxy >> 2) + PROXY_SPARE] = piece.index
  }

  /** Bullet searches all pairs for each entry that it removes, so entries are only switched off here and go together. */
  remove(piece: Piece): void {
    this.heap.ints[(piece.proxy >> 2) + PROXY_FILTER] = 0
    this.removed.push(piece.proxy)
    piece.proxy = 0
    if (this.removed.count >= MAX_REMOVED) this.flush()
  }

  /** Frees the removed entries and their pairs. */
  flush(): void {
    const { heap, removed, pairsAt } = this
    if (removed.count === 0) return
    for (let index = this.pairCount - 1; index >= 0; index--) {
      const a = heap.ints[pairsAt + index * PAIR_WORDS + PAIR_PROXY_A]
      const b = heap.ints[pairsAt + index * PAIR_WORDS + PAIR_PROXY_B]
      if (heap.ints[(a >> 2) + PROXY_FILTER] === 0 || heap.ints[(b >> 2) + PROXY_FILTER] === 0) {
        this.removePair(this.cache, a, b, this.dispatcher)
      }
    }
    // No pair that is left has a removed entry, so Bullet is shown an empty list to search.
    const { pairCount } = this
    this.pairCount = 0
    while (removed.count > 0) this.destroyProxy(this.address, removed.pop(), this.dispatcher)
    this.pairCount = pairCount
  }

  /** Once a step, before the pairs are read. */
  update(): void {
    this.flush()
    this.updatePairs(this.address, this.dispatcher)
  }

  /** Writes the piece's box, with half the contact range around it, into `bounds`. */
  private measure({ at, type, bounds }: Piece): void {
    const { floats } = this.heap
    const min = this.bounds >> 2
    for (let axis = 0; axis < 3; axis++) {
      const row = at + BODY_BASIS + axis * VECTOR_WORDS
      let low = 0
      let high = 0
      if (type === 'sphere' || type === 'capsule') {
        high = bounds[3] + (bounds[4] - bounds[3]) * Math.abs(floats[row + 1])
        low = -high
      } else {
        for (let local = 0; local < 3; local++) {
          const share = floats[row + local]
          low += share * bounds[share < 0 ? local + 3 : local]
          high += share * bounds[share < 0 ? local : local + 3]
        }
      }
      const origin = floats[at + BODY_ORIGIN + axis]
      floats[min + axis] = origin + low - CONTACT_RANGE / 2
      floats[min + VECTOR_WORDS + axis] = origin + high + CONTACT_RANGE / 2
    }
  }
}
