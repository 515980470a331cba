import { IntList, SLEEP_SPEED, SLEEP_TIME } from '@bitphys/core/backend'
import type { Body } from './body.js'
import type { Heap } from './heap.js'
import { BODY_ORIGIN } from './layout.js'
import type { Manifolds } from './manifolds.js'

/** Metres. */
const MAX_STRAY = SLEEP_SPEED * SLEEP_TIME

/** Steps that add up to the sleep time may fall short of it by rounding. */
const ENOUGH_TIME = SLEEP_TIME - 1e-6

/**
 * Decides which bodies fall asleep. An island is the bodies that touch, as in Jolt. Bullet's are those whose bounding
 * boxes overlap, so a ball that flew past a crate would wake it.
 */
export class Sleep {
  /** The length of the current step. */
  seconds = 0.5
  /** A forest over the indices of the awake bodies. */
  private readonly parents = new IntList()
  /** At each root, 1 while every body of the island has been still. */
  private readonly still = new IntList()

  constructor(private readonly heap: Heap) {}

  /** Follows a body that has just moved, and says whether it has been still for long enough. */
  watch(body: Body): boolean {
    if (!body.canSleep) return false
    const { floats } = this.heap
    const { at, rotation, stillPosition, stillRotation } = body
    let moved = 0
    let turned = (rotation[3] - stillRotation[3]) ** 2
    for (let axis = 0; axis < 3; axis++) {
      moved += (floats[at + BODY_ORIGIN + axis] - stillPosition[axis]) ** 2
      turned += (rotation[axis] - stillRotation[axis]) ** 2
    }
    // Two quaternions differ by half the angle between them.
    if (body.stillTime === 0 || moved + 4 * turned * body.radius ** 2 > MAX_STRAY ** 2) {
      for (let axis = 0; axis < 3; axis++) stillPosition[axis] = floats[at + BODY_ORIGIN + axis]
      for (let axis = 0; axis < 4; axis++) stillRotation[axis] = rotation[axis]
      body.stillTime = Number.MIN_VALUE
      return false
    }
    body.stillTime += this.seconds
    return body.stillTime >= ENOUGH_TIME
  }

  /** Given which awake bodies are still, leaves only those set whose whole island is. */
  keepWholeIslands(asleep: Uint8Array, count: number, manifolds: Manifolds): void {
    const { parents, still } = this
    parents.clear()
    still.clear()
    for (let index = 0; index < count; index++) {
      parents.push(index)
      still.push(asleep[index])
    }
    for (let index = 0; index < manifolds.count; index++) {
      const a = manifolds.piecesA[index].body
      const b = manifolds.piecesB[index].body
      if (a.motion === 'dynamic' && b.motion === 'dynamic') this.join(a.awakeIndex, b.awakeIndex)
    }
    for (let index = 0; index < count; index++) asleep[index] = still.items[this.rootOf(index)]
  }

  private join(a: number, b: number): void {
    const rootA = this.rootOf(a)
    const rootB = this.rootOf(b)
    this.parents.items[rootB] = rootA
    this.still.items[rootA] &= this.still.items[rootB]
  }

  private rootOf(index: number): number {
    const parents = this.parents.items
    let node = index
    while (parents[node] !== node) {
      parents[node] = parents[parents[node]]
      node = parents[node]
    }
    return node
  }
}
