import type { IntList } from '../../base/collections/int-list.js'
import type { Vec3 } from '../../base/math/types.js'
import { kernel, readFound, startSpaceKernel, views } from '../../kernel/space-kernel.js'
import { BOUNDS, DIRECTION, EXTENTS, FOUND, FOUND_BYTES, ORIGIN, REACH } from '../../kernel/space-layout.js'

const dropped = new FinalizationRegistry<number>((tree) => kernel.destroyTree(tree))

/** What casts have yet to visit: each item, and the distance to its box. Nested ones keep above where they began. */
const waiting: number[] = [0.5]
let waitingCount = 0

/** Gives the kernel a box to file or to search: min x, y, z, then max x, y, z. */
export function passBounds(bounds: Float64Array): void {
  const { doubles } = views()
  for (let side = 0; side < 6; side++) doubles[(BOUNDS >> 3) + side] = bounds[side]
}

/** Gives the kernel a vector, at one of the addresses of its arguments. */
export function passVector(doubles: Float64Array, address: number, vector: Vec3): void {
  doubles[address >> 3] = vector[0]
  doubles[(address >> 3) + 1] = vector[1]
  doubles[(address >> 3) + 2] = vector[2]
}

/**
 * A tree of boxes that come, go and move, each under a small whole number. It lives in the space kernel. What a search
 * finds, and in which order, depends only on the boxes that it holds, and never on how they came there.
 */
export class BoundsTree {
  private made = 0

  get address(): number {
    if (this.made === 0) {
      startSpaceKernel()
      this.made = kernel.createTree()
      dropped.register(this, this.made, this)
    }
    return this.made
  }

  get isEmpty(): boolean {
    return this.made === 0 || kernel.countItems(this.made) === 0
  }

  has(item: number): boolean {
    return this.made !== 0 && kernel.hasItem(this.made, item) === 1
  }

  /** Adds an item, or moves it. Bounds are min x, y, z, then max x, y, z. */
  put(item: number, bounds: Float64Array): void {
    passBounds(bounds)
    kernel.putItem(this.address, item)
  }

  remove(item: number): void {
    if (this.made !== 0) kernel.removeItem(this.made, item)
  }

  /** Also gives back its memory, which otherwise waits for the garbage collector. */
  clear(): void {
    if (this.made === 0) return
    dropped.unregister(this)
    kernel.destroyTree(this.made)
    this.made = 0
  }

  /** Appends the items whose boxes meet `bounds`, in rising order. */
  query(bounds: Float64Array, out: IntList): void {
    passBounds(bounds)
    readFound(kernel.findWithin(this.address), out)
  }

  /**
   * Visits the items that a box of half size `extents` meets along a unit direction, the nearest first. `visit` returns
   * how far to go on looking. It may search this tree again.
   */
  cast(
    origin: Vec3,
    direction: Vec3,
    maxDistance: number,
    extents: Vec3,
    visit: (item: number, maxDistance: number) => number,
  ): void {
    const { doubles } = views()
    passVector(doubles, ORIGIN, origin)
    passVector(doubles, DIRECTION, direction)
    passVector(doubles, EXTENTS, extents)
    doubles[REACH >> 3] = maxDistance
    const count = kernel.findAlong(this.address, 1)
    const { ints, floats } = views()
    const base = waitingCount
    for (let i = 0, at = ints[FOUND >> 2] >> 2; i < count; i++, at += FOUND_BYTES >> 2) {
      waiting[waitingCount++] = ints[at]
      waiting[waitingCount++] = floats[at + 1]
    }
    try {
      for (let at = base, limit = maxDistance; at < base + 2 * count && waiting[at + 1] <= limit; at += 2) {
        limit = visit(waiting[at] | 0, limit)
      }
    } finally {
      waitingCount = base
    }
  }
}
