import { IntList } from '@bitphys/core/backend'
import type { Body, Piece } from './body.js'
import { isWithinLeaf, measure } from './bounds.js'
import type { Heap, WasmFunction } from './heap.js'
import {
  ARRAY_SIZE,
  BROAD_PHASE_CREATE_PROXY,
  BROAD_PHASE_DESTROY_PROXY,
  BROAD_PHASE_SET_BOUNDS,
  BROAD_PHASE_STAGE,
  BROAD_PHASE_UPDATE_PAIRS,
  CACHE_PAIRS,
  CACHE_REMOVE_PAIR,
  PAIR_PROXY_A,
  PAIR_PROXY_B,
  PAIR_WORDS,
  PROXY_FILTER,
  PROXY_LEAF,
  PROXY_SPARE,
  VECTOR_WORDS,
} from './layout.js'
import { BODY_LINEAR, PIECE_BOX, PIECE_LEAF_BOX } from './records.js'

const OTHER_GROUP = 1
const DYNAMIC_GROUP = 2
/** Bullet's groups are the bits of a signed 16-bit number. */
const ALL_GROUPS = 0x7fff
const SHARED_GROUPS = OTHER_GROUP | DYNAMIC_GROUP
/** A dynamic body with this many parts gets a group of its own while one is free, so that they make no pairs. */
const MANY_PARTS = 32

/** A leaf reaches as far ahead as its body moves in these seconds, so that the tree changes less often. */
const LOOK_AHEAD = 0.75
/** But by no more than this share of its size. */
const MAX_STRETCH = 0.6

/**
 * Bullet moves the entries of the stage after the current one to its tree of things at rest, and takes turns with the
 * stages so that any entry goes there that a step has not set. Here the stage stays, and entries go only when told to.
 */
const MOVING_STAGE = 0
const SETTLING_STAGE = 1

/** Removed entries wait for the next step, unless there are this many. */
const MAX_REMOVED = 4096

/**
 * Bullet's tree of bounding boxes, and its list of the pairs that overlap. A proxy has its piece's record for an
 * object, and its body's id in the spare field.
 */
export class BroadPhase {
  readonly address: number
  private readonly cache: number
  /** The addresses of two vectors, in which Bullet is shown a box. */
  private readonly min: number
  private readonly max: number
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
    this.min = heap.allocate(VECTOR_WORDS)
    this.max = heap.allocate(VECTOR_WORDS)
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

  /** Enters a piece, or moves its entry if it has left the wider box that the tree has for it. */
  place(piece: Piece): void {
    const { floats } = this.heap
    measure(floats, piece)
    if (piece.proxy === 0) this.enter(piece)
    else if (isWithinLeaf(floats, piece.at)) return
    else this.move(piece)
    this.copyLeaf(piece)
  }

  /** For a body that is unlikely to move soon: it goes to a tree of its own, which keeps that of the others small. */
  settle(body: Body): void {
    const { heap } = this
    heap.ints[(this.address >> 2) + BROAD_PHASE_STAGE] = SETTLING_STAGE
    for (let piece = body.firstPiece; piece; piece = piece.next) {
      this.move(piece)
      // Its leaf will be made anew, so no box counts as within it.
      heap.floats[piece.at + PIECE_LEAF_BOX] = Infinity
    }
    heap.ints[(this.address >> 2) + BROAD_PHASE_STAGE] = MOVING_STAGE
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
    this.heap.ints[(this.address >> 2) + BROAD_PHASE_STAGE] = MOVING_STAGE
  }

  private enter(piece: Piece): void {
    const { group } = piece.body
    const mask = group === DYNAMIC_GROUP ? ALL_GROUPS : ALL_GROUPS & ~group
    this.showBox(piece)
    piece.proxy = this.createProxy(this.address, this.min, this.max, 0, piece.at << 2, group, mask, this.dispatcher, 0)
    this.heap.ints[(piece.proxy >> 2) + PROXY_SPARE] = piece.body.id
  }

  private move(piece: Piece): void {
    this.showBox(piece)
    this.setBounds(this.address, piece.proxy, this.min, this.max, this.dispatcher)
  }

  private showBox({ at, body }: Piece): void {
    const { floats } = this.heap
    for (let axis = 0; axis < 3; axis++) {
      const low = floats[at + PIECE_BOX + axis]
      const high = floats[at + PIECE_BOX + 3 + axis]
      const ahead = floats[body.at + BODY_LINEAR + axis] * LOOK_AHEAD
      const stretch = Math.min(Math.abs(ahead), MAX_STRETCH * (high - low))
      floats[(this.min >> 2) + axis] = ahead < 0 ? low - stretch : low
      floats[(this.max >> 2) + axis] = ahead > 0 ? high + stretch : high
    }
  }

  private copyLeaf({ at, proxy }: Piece): void {
    const { floats, ints } = this.heap
    const leaf = ints[(proxy >> 2) + PROXY_LEAF] >> 2
    for (let axis = 0; axis < 3; axis++) {
      floats[at + PIECE_LEAF_BOX + axis] = floats[leaf + axis]
      floats[at + PIECE_LEAF_BOX + 3 + axis] = floats[leaf + VECTOR_WORDS + axis]
    }
  }
}
