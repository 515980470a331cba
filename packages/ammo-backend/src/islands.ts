import {
  HEAVY_IMPACT_SPEED,
  HEAVY_MASS_RATIO,
  IMPACT_SHARE_OF_LIMIT,
  IntList,
  ITERATIONS_PER_MASS_RATIO,
  MAX_EFFORT,
} from '@bitphys/core/backend'
import type { Bodies } from './bodies.js'
import type { Body } from './body.js'
import type { Heap } from './heap.js'
import type { Joints } from './joints.js'
import type { Manifolds } from './manifolds.js'
import { BODY_INVERSE_MASS, BODY_LINEAR, MANIFOLD_COUNT, MANIFOLD_NORMAL } from './records.js'

export const NONE = -1

function fill(list: IntList, count: number, value: number): Int32Array {
  while (list.count < count) list.push(value)
  return list.items.fill(value, 0, count)
}

/**
 * The awake bodies in groups that touch or are joined, as in Jolt. Bullet groups those whose bounding boxes overlap, so a ball that
 * flew past a crate would wake it. Bodies go by `awakeIndex`, and an island by that of one of its bodies, its root.
 */
export class Islands {
  /** At each root: the first of its manifolds, and how many there are. */
  readonly firstManifolds = new IntList()
  readonly manifoldCounts = new IntList()
  /** At each root, how many of its bodies have no joint and touch nothing static or kinematic. */
  readonly carriedCounts = new IntList()
  /** At each manifold, the next of the same island. */
  readonly nextManifolds = new IntList()
  /** At each root the first of its groups of joints, and at each awake group the next. */
  readonly firstJoints = new IntList()
  readonly nextJoints = new IntList()
  /** At each root, the most iterations that any of its bodies asks for. */
  readonly iterations = new IntList()
  /** At each root, the most that core or a heavy impact asks for, and the least of its bodies' limits. */
  readonly efforts = new IntList()
  readonly effortLimits = new IntList()
  private readonly parents = new IntList()
  private readonly grounded = new IntList()

  constructor(private readonly heap: Heap) {}

  build(manifolds: Manifolds, joints: Joints, { awake, awakeCount: bodyCount }: Bodies): void {
    const { ints } = this.heap
    fill(this.parents, bodyCount, NONE)
    const grounded = fill(this.grounded, bodyCount, 0)
    for (let index = 0; index < manifolds.count; index++) {
      const a = manifolds.partsA[index].body
      const b = manifolds.partsB[index].body
      if (a.motion !== 'dynamic') grounded[b.awakeIndex] = 1
      else if (b.motion !== 'dynamic') grounded[a.awakeIndex] = 1
      else this.merge(a, b)
    }
    this.addJoints(joints, bodyCount)

    const firsts = fill(this.firstManifolds, bodyCount, NONE)
    const counts = fill(this.manifoldCounts, bodyCount, 0)
    const carried = fill(this.carriedCounts, bodyCount, 0)
    const efforts = fill(this.efforts, bodyCount, 0)
    const limits = fill(this.effortLimits, bodyCount, MAX_EFFORT)
    const nexts = fill(this.nextManifolds, manifolds.count, NONE)
    for (let index = manifolds.count - 1; index >= 0; index--) {
      if (ints[manifolds.ats[index] + MANIFOLD_COUNT] === 0) continue
      const a = manifolds.partsA[index].body
      const root = this.rootOf((a.motion === 'dynamic' ? a : manifolds.partsB[index].body).awakeIndex)
      nexts[index] = firsts[root]
      firsts[root] = index
      counts[root]++
      efforts[root] = Math.max(efforts[root], this.effortOfImpact(manifolds, index))
    }
    const iterations = fill(this.iterations, bodyCount, 0)
    for (let body = 0; body < bodyCount; body++) {
      const root = this.rootOf(body)
      if (this.isAlone(root)) continue
      carried[root] += 1 - grounded[body]
      iterations[root] = Math.max(iterations[root], awake[body].solverIterations)
      efforts[root] = Math.max(efforts[root], awake[body].effort)
      limits[root] = Math.min(limits[root], awake[body].effortLimit)
    }
  }

  /** Whether the island is one body with nothing to solve. Its other entries are not filled in then. */
  isAlone(root: number): boolean {
    return this.manifoldCounts.items[root] === 0 && this.firstJoints.items[root] === NONE
  }

  /** The iterations for a manifold in which a heavy body runs into a light one, or else 0. */
  private effortOfImpact({ ats, partsA, partsB }: Manifolds, index: number): number {
    const a = partsA[index].body
    const b = partsB[index].body
    if (a.motion !== 'dynamic' || b.motion !== 'dynamic') return 0
    const { floats } = this.heap
    const quotient = floats[a.at + BODY_INVERSE_MASS] / floats[b.at + BODY_INVERSE_MASS]
    const ratio = Math.max(quotient, 1 / quotient)
    if (ratio <= HEAVY_MASS_RATIO) return 0
    let closing = 0
    for (let axis = 0; axis < 3; axis++) {
      closing +=
        (floats[b.at + BODY_LINEAR + axis] - floats[a.at + BODY_LINEAR + axis]) *
        floats[ats[index] + MANIFOLD_NORMAL + axis]
    }
    if (closing < HEAVY_IMPACT_SPEED) return 0
    return (
      Math.min(ratio * ITERATIONS_PER_MASS_RATIO, Math.min(a.effortLimit, b.effortLimit) * IMPACT_SHARE_OF_LIMIT) | 0
    )
  }

  private addJoints({ awake, awakeCount }: Joints, bodyCount: number): void {
    const grounded = this.grounded.items
    for (let index = 0; index < awakeCount; index++) {
      const { dynamicBodies } = awake[index]
      for (let i = 0; i < dynamicBodies.length; i++) {
        grounded[dynamicBodies[i].awakeIndex] = 1
        this.merge(dynamicBodies[0], dynamicBodies[i])
      }
    }
    const firsts = fill(this.firstJoints, bodyCount, NONE)
    const nexts = fill(this.nextJoints, awakeCount, NONE)
    for (let index = awakeCount - 1; index >= 0; index--) {
      const root = this.rootOf(awake[index].dynamicBodies[0].awakeIndex)
      nexts[index] = firsts[root]
      firsts[root] = index
    }
  }

  private merge(a: Body, b: Body): void {
    const rootA = this.rootOf(a.awakeIndex)
    const rootB = this.rootOf(b.awakeIndex)
    if (rootA !== rootB) this.parents.items[rootB] = rootA
  }

  rootOf(body: number): number {
    const parents = this.parents.items
    let root = body
    while (parents[root] !== NONE) root = parents[root]
    for (let node = body; node !== root; ) {
      const parent = parents[node]
      parents[node] = root
      node = parent
    }
    return root
  }
}
