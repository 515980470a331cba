import type { Archive, Serializable } from '../../base/archive.js'
import { IntList } from '../../base/collections/int-list.js'
import type { Vec3 } from '../../base/math/types.js'
import { boundsMeet, SweptBox } from '../casts/swept-box.js'

const NONE = -1
const FIRST_CAPACITY = 64
/** A leaf is fitted again once a side of it is this many margins from the item's. */
const MAX_SLACK_MARGINS = 4
/** How much taller than its sibling a node may be. Some freedom makes for tighter boxes than strict balance. */
const MAX_IMBALANCE = 2

/** Areas are passed here, since V8 allocates for a fraction that a call returns. */
const areas = new Float64Array(4)
const [LEFT, RIGHT, OWN, LEAF] = [0, 1, 2, 3]

function doubled<T extends Int32Array | Float64Array>(array: T, create: new (length: number) => T): T {
  const larger = new create(2 * array.length)
  larger.set(array)
  return larger
}

/** A balanced tree of boxes that come, go and move. Bounds are min x, y, z, then max x, y, z. */
export class BoundsTree implements Serializable {
  private readonly margin: number
  private boxes = new Float64Array(6 * FIRST_CAPACITY)
  /** Two for each node. A leaf has `NONE` and then its item. */
  private children = new Int32Array(2 * FIRST_CAPACITY)
  private parents = new Int32Array(FIRST_CAPACITY)
  private heights = new Int32Array(FIRST_CAPACITY)
  private nodeCount = 0
  private root = NONE
  private readonly unused = new IntList()
  /** Shared by nested searches, each of which keeps above where it began. */
  private readonly stack = new IntList()
  /** One for each level of nested casts. */
  private readonly sweeps: SweptBox[] = []
  private nesting = 0

  /** Each leaf is `margin` larger than its item on every side, so that small moves cost nothing. */
  constructor(margin: number) {
    this.margin = margin
  }

  get isEmpty(): boolean {
    return this.root === NONE
  }

  /** The number of levels below the root. */
  get height(): number {
    return this.root === NONE ? 0 : this.heights[this.root]
  }

  /** Returns the leaf, which stands for the item until it is removed. */
  insert(item: number, bounds: Float64Array): number {
    const leaf = this.allocate()
    this.children[2 * leaf] = NONE
    this.children[2 * leaf + 1] = item
    this.heights[leaf] = 0
    this.attach(leaf, bounds)
    return leaf
  }

  move(leaf: number, bounds: Float64Array): void {
    const { boxes } = this
    const most = MAX_SLACK_MARGINS * this.margin
    for (let axis = 0; axis < 3; axis++) {
      const below = bounds[axis] - boxes[6 * leaf + axis]
      const above = boxes[6 * leaf + axis + 3] - bounds[axis + 3]
      if (below >= 0 && above >= 0 && below <= most && above <= most) continue
      this.detach(leaf)
      this.attach(leaf, bounds)
      return
    }
  }

  remove(leaf: number): void {
    this.detach(leaf)
    this.unused.push(leaf)
  }

  /** Appends the items whose leaves meet `bounds`. */
  query(bounds: Float64Array, out: IntList): void {
    if (this.root === NONE) return
    const { stack, boxes, children } = this
    const base = stack.count
    stack.push(this.root)
    while (stack.count > base) {
      const node = stack.pop()
      if (!boundsMeet(bounds, boxes, 6 * node)) continue
      if (children[2 * node] === NONE) {
        out.push(children[2 * node + 1])
      } else {
        stack.push(children[2 * node])
        stack.push(children[2 * node + 1])
      }
    }
  }

  /**
   * Visits the items that a box of half size `extents` may meet along a unit direction, near nodes first. `visit`
   * returns how far to go on looking. It may search this tree again, but not change it.
   */
  cast(
    origin: Vec3,
    direction: Vec3,
    maxDistance: number,
    extents: Vec3,
    visit: (item: number, maxDistance: number) => number,
  ): void {
    if (this.root === NONE) return
    const { stack } = this
    const base = stack.count
    if (this.nesting === this.sweeps.length) this.sweeps.push(new SweptBox())
    const sweep = this.sweeps[this.nesting++].set(origin, direction, maxDistance, extents)
    let limit = maxDistance
    try {
      stack.push(this.root)
      while (stack.count > base) {
        let node = stack.pop()
        if (!sweep.enters(this.boxes, 6 * node)) continue
        while (node !== NONE && this.children[2 * node] !== NONE) node = this.nearerChild(node, sweep)
        if (node === NONE) continue
        limit = visit(this.children[2 * node + 1], limit)
        if (limit < sweep.reach) sweep.reach = limit
      }
    } finally {
      stack.count = base
      this.nesting--
    }
  }

  /** The tree's shape is state, since it sets the order in which items are found. */
  serialize(archive: Archive): void {
    this.root = archive.int(this.root)
    this.nodeCount = archive.int(this.nodeCount)
    archive.array(this.boxes, 6 * this.nodeCount)
    archive.array(this.children, 2 * this.nodeCount)
    archive.array(this.parents, this.nodeCount)
    archive.array(this.heights, this.nodeCount)
    this.unused.serialize(archive)
  }

  /** The child that the sweep meets first, if any. Should it meet both, the other goes on the stack. */
  private nearerChild(node: number, sweep: SweptBox): number {
    const left = this.children[2 * node]
    const right = this.children[2 * node + 1]
    const meetsLeft = sweep.enters(this.boxes, 6 * left)
    const leftEntry = sweep.entry
    if (!sweep.enters(this.boxes, 6 * right)) return meetsLeft ? left : NONE
    if (!meetsLeft) return right
    const isLeftNearer = leftEntry <= sweep.entry
    this.stack.push(isLeftNearer ? right : left)
    return isLeftNearer ? left : right
  }

  private allocate(): number {
    if (this.unused.count > 0) return this.unused.pop()
    if (this.nodeCount === this.parents.length) {
      this.boxes = doubled(this.boxes, Float64Array)
      this.children = doubled(this.children, Int32Array)
      this.parents = doubled(this.parents, Int32Array)
      this.heights = doubled(this.heights, Int32Array)
    }
    return this.nodeCount++
  }

  /** Writes to `areas` half the surface of the box around two nodes, which is how likely a search is to meet it. */
  private measure(slot: number, a: number, b: number): void {
    const { boxes } = this
    const x = Math.max(boxes[6 * a + 3], boxes[6 * b + 3]) - Math.min(boxes[6 * a], boxes[6 * b])
    const y = Math.max(boxes[6 * a + 4], boxes[6 * b + 4]) - Math.min(boxes[6 * a + 1], boxes[6 * b + 1])
    const z = Math.max(boxes[6 * a + 5], boxes[6 * b + 5]) - Math.min(boxes[6 * a + 2], boxes[6 * b + 2])
    areas[slot] = x * y + y * z + z * x
  }

  /** Writes to `areas` the least area that is added at and below `node` by putting `leaf` there. */
  private measureCost(slot: number, node: number, leaf: number): void {
    this.measure(slot, node, leaf)
    if (this.heights[node] === 0) return
    this.measure(OWN, node, node)
    areas[slot] = areas[slot] - areas[OWN] + areas[LEAF]
  }

  private attach(leaf: number, bounds: Float64Array): void {
    for (let axis = 0; axis < 3; axis++) {
      this.boxes[6 * leaf + axis] = bounds[axis] - this.margin
      this.boxes[6 * leaf + axis + 3] = bounds[axis + 3] + this.margin
    }
    if (this.root === NONE) {
      this.replace(NONE, NONE, leaf)
      return
    }
    let sibling = this.root
    this.measure(LEAF, leaf, leaf)
    while (this.heights[sibling] > 0) {
      const left = this.children[2 * sibling]
      const right = this.children[2 * sibling + 1]
      this.measureCost(LEFT, left, leaf)
      this.measureCost(RIGHT, right, leaf)
      this.measure(OWN, sibling, sibling)
      if (this.heights[sibling] <= MAX_IMBALANCE && areas[OWN] < Math.min(areas[LEFT], areas[RIGHT])) break
      sibling = areas[LEFT] < areas[RIGHT] ? left : right
    }
    const branch = this.allocate()
    this.replace(this.parents[sibling], sibling, branch)
    this.join(branch, sibling, leaf)
    this.repair(this.parents[branch])
  }

  private detach(leaf: number): void {
    const branch = this.parents[leaf]
    if (branch === NONE) {
      this.root = NONE
      return
    }
    const above = this.parents[branch]
    this.replace(above, branch, this.children[2 * branch] + this.children[2 * branch + 1] - leaf)
    this.unused.push(branch)
    this.repair(above)
  }

  private replace(parent: number, child: number, replacement: number): void {
    this.parents[replacement] = parent
    if (parent === NONE) this.root = replacement
    else this.children[2 * parent + (this.children[2 * parent] === child ? 0 : 1)] = replacement
  }

  /** Makes `node` the parent of two others, and fits it around them. Returns whether its box or height changed. */
  private join(node: number, left: number, right: number): boolean {
    const { boxes, heights } = this
    this.children[2 * node] = left
    this.children[2 * node + 1] = right
    this.parents[left] = node
    this.parents[right] = node
    const height = 1 + Math.max(heights[left], heights[right])
    let changed = height !== heights[node]
    heights[node] = height
    for (let axis = 0; axis < 3; axis++) {
      const min = Math.min(boxes[6 * left + axis], boxes[6 * right + axis])
      const max = Math.max(boxes[6 * left + axis + 3], boxes[6 * right + axis + 3])
      changed ||= min !== boxes[6 * node + axis] || max !== boxes[6 * node + axis + 3]
      boxes[6 * node + axis] = min
      boxes[6 * node + axis + 3] = max
    }
    return changed
  }

  /** Fits and balances the nodes from `start` upward, as far as anything changes. */
  private repair(start: number): void {
    const { children, heights } = this
    for (let node = start; node !== NONE; node = this.parents[node]) {
      const left = children[2 * node]
      const right = children[2 * node + 1]
      const tall = heights[left] > heights[right] ? left : right
      const short = left + right - tall
      const lifted = heights[tall] > 0 ? this.childToLift(tall, short) : NONE
      if (lifted === NONE) {
        if (!this.join(node, left, right)) return
        continue
      }
      this.join(tall, children[2 * tall] + children[2 * tall + 1] - lifted, short)
      this.join(node, tall, lifted)
    }
  }

  /** The child of `tall` that should change places with `short`, for balance or for a tighter box, if either. */
  private childToLift(tall: number, short: number): number {
    const { heights } = this
    let best = NONE
    this.measure(OWN, tall, tall)
    let least = heights[tall] - heights[short] > MAX_IMBALANCE ? Infinity : areas[OWN]
    for (let side = 0; side < 2; side++) {
      const lifted = this.children[2 * tall + side]
      const left = this.children[2 * tall + 1 - side]
      const joinedHeight = 1 + Math.max(heights[left], heights[short])
      const isBalanced =
        Math.abs(joinedHeight - heights[lifted]) <= MAX_IMBALANCE &&
        Math.abs(heights[left] - heights[short]) <= MAX_IMBALANCE
      if (!isBalanced) continue
      this.measure(OWN, left, short)
      if (areas[OWN] < least) {
        least = areas[OWN]
        best = lifted
      }
    }
    return best
  }
}
