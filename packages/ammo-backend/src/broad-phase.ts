import { type Archive, IntList } from '@bitphys/core/backend'
import type { Body, WorldPart } from './body.js'
import { isWithinLeaf, writeBounds } from './bounds.js'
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
import { BODY_LINEAR, PART_BOX, PART_LEAF_BOX } from './records.js'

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
 * Bullet moves an entry to its tree of resting things if the entry's stage is the one after the current stage. It
 * normally cycles the stages, so that any entry goes there unless it moves. Here the stage is fixed, and `settle` decides.
 */
const MOVING_STAGE = 0
const SETTLING_STAGE = 1

/** Removed entries wait for the next step, unless there are this many. */
const MAX_REMOVED = 4096

/**
 * Bullet's tree of bounding boxes, and its list of the pairs that overlap. A proxy has its part's record for an
 * object, and its body's id in the spare field.
 */
export class BroadPhase {
  readonly address: number
  private readonly cache: number
  /** The addresses of two vectors, which pass a box to Bullet. */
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

  /** Where the first pair is. It holds until a part is placed. */
  get pairsAt(): number {
    return this.heap.itemsOf((this.cache >> 2) + CACHE_PAIRS)
  }

  /** Before a body's parts are first placed. */
  takeGroup(body: Body, partCount: number): void {
    const lowestFree = partCount >= MANY_PARTS ? this.freeGroups & -this.freeGroups : 0
    body.group = body.motion === 'dynamic' ? lowestFree || DYNAMIC_GROUP : OTHER_GROUP
    this.freeGroups &= ~body.group
  }

  returnGroup(body: Body): void {
    this.freeGroups |= body.group & ~SHARED_GROUPS
  }

  /** Inserts a part, or moves its entry if it has left the wider box that the tree has for it. */
  place(part: WorldPart): void {
    const { floats } = this.heap
    writeBounds(floats, part)
    if (part.proxy === 0) this.insert(part)
    else if (isWithinLeaf(floats, part.at)) return
    else this.move(part)
    this.copyLeaf(part)
  }

  /** Moves a body that is unlikely to move soon to the resting tree, which keeps the moving tree small. */
  settle(body: Body): void {
    const { heap } = this
    heap.ints[(this.address >> 2) + BROAD_PHASE_STAGE] = SETTLING_STAGE
    for (let part = body.firstPart; part; part = part.next) {
      this.move(part)
      // Its leaf will be made anew, so no box counts as within it.
      heap.floats[part.at + PART_LEAF_BOX] = Infinity
    }
    heap.ints[(this.address >> 2) + BROAD_PHASE_STAGE] = MOVING_STAGE
  }

  /** Switches an entry off. `flush` removes such entries in a batch, since Bullet searches all pairs for each removal. */
  remove(part: WorldPart): void {
    this.heap.ints[(part.proxy >> 2) + PROXY_FILTER] = 0
    this.removed.push(part.proxy)
    part.proxy = 0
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
    // No pair that is left has a removed entry, so Bullet is given an empty list to search.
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

  serialize(archive: Archive): void {
    this.freeGroups = archive.int(this.freeGroups)
    this.removed.serialize(archive)
  }

  private insert(part: WorldPart): void {
    const { group } = part.body
    const mask = group === DYNAMIC_GROUP ? ALL_GROUPS : ALL_GROUPS & ~group
    this.writeBox(part)
    part.proxy = this.createProxy(this.address, this.min, this.max, 0, part.at << 2, group, mask, this.dispatcher, 0)
    this.heap.ints[(part.proxy >> 2) + PROXY_SPARE] = part.body.id
  }

  private move(part: WorldPart): void {
    this.writeBox(part)
    this.setBounds(this.address, part.proxy, this.min, this.max, this.dispatcher)
  }

  private writeBox({ at, body }: WorldPart): void {
    const { floats } = this.heap
    for (let axis = 0; axis < 3; axis++) {
      const low = floats[at + PART_BOX + axis]
      const high = floats[at + PART_BOX + 3 + axis]
      const ahead = floats[body.at + BODY_LINEAR + axis] * LOOK_AHEAD
      const stretch = Math.min(Math.abs(ahead), MAX_STRETCH * (high - low))
      floats[(this.min >> 2) + axis] = ahead < 0 ? low - stretch : low
      floats[(this.max >> 2) + axis] = ahead > 0 ? high + stretch : high
    }
  }

  private copyLeaf({ at, proxy }: WorldPart): void {
    const { floats, ints } = this.heap
    const leaf = ints[(proxy >> 2) + PROXY_LEAF] >> 2
    for (let axis = 0; axis < 3; axis++) {
      floats[at + PART_LEAF_BOX + axis] = floats[leaf + axis]
      floats[at + PART_LEAF_BOX + 3 + axis] = floats[leaf + VECTOR_WORDS + axis]
    }
  }
}
