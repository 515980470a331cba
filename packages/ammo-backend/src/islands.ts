import { IntList } from '@bitphys/core/backend'
import type { Bodies } from './bodies.js'
import type { Body } from './body.js'
import type { Heap } from './heap.js'
import type { Joints } from './joints.js'
import type { Manifolds } from './manifolds.js'
import { MANIFOLD_COUNT } from './records.js'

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
  /** At each root the first of its joints, and at each awake joint the next. */
  readonly firstJoints = new IntList()
  readonly nextJoints = new IntList()
  /** At each root, the most iterations that any of its bodies asks for. */
  readonly iterations = new IntList()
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
    const nexts = fill(this.nextManifolds, manifolds.count, NONE)
    for (let index = manifolds.count - 1; index >= 0; index--) {
      if (ints[manifolds.ats[index] + MANIFOLD_COUNT] === 0) continue
      const a = manifolds.partsA[index].body
      const root = this.rootOf((a.motion === 'dynamic' ? a : manifolds.partsB[index].body).awakeIndex)
      nexts[index] = firsts[root]
      firsts[root] = index
      counts[root]++
    }
    const iterations = fill(this.iterations, bodyCount, 0)
    for (let body = 0; body < bodyCount; body++) {
      const root = this.rootOf(body)
      if (this.isAlone(root)) continue
      carried[root] += 1 - grounded[body]
      iterations[root] = Math.max(iterations[root], awake[body].solverIterations)
    }
  }

  /** Whether the island is one body with nothing to solve. Its other entries are not filled in then. */
  isAlone(root: number): boolean {
    return this.manifoldCounts.items[root] === 0 && this.firstJoints.items[root] === NONE
  }

  private addJoints({ awake, awakeCount }: Joints, bodyCount: number): void {
    const grounded = this.grounded.items
    for (let index = 0; index < awakeCount; index++) {
      const { a, b } = awake[index]
      if (a.motion === 'dynamic') grounded[a.awakeIndex] = 1
      if (b.motion === 'dynamic') grounded[b.awakeIndex] = 1
      if (a.motion === 'dynamic' && b.motion === 'dynamic') this.merge(a, b)
    }
    const firsts = fill(this.firstJoints, bodyCount, NONE)
    const nexts = fill(this.nextJoints, awakeCount, NONE)
    for (let index = awakeCount - 1; index >= 0; index--) {
      const root = this.rootOf(awake[index].member.awakeIndex)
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
