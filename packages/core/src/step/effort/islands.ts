import { IntSet } from '../../base/collections/int-set.js'

/** Groups dynamic bodies that touch or are joined, as an engine does, and adds up a cost and a need for each group. */
export class Islands {
  readonly members: IntSet
  /** At each root: what one iteration over its island costs, in contacts, and the most iterations that a member needs. */
  readonly cost: Int32Array
  readonly need: Float64Array
  /** At each root, the largest mass ratio of a heavy impact that has yet to die down. */
  readonly impactRatio: Float64Array
  private readonly parent: Int32Array

  constructor(capacity: number) {
    this.members = new IntSet(capacity)
    this.cost = new Int32Array(capacity)
    this.need = new Float64Array(capacity)
    this.impactRatio = new Float64Array(capacity)
    this.parent = new Int32Array(capacity)
  }

  clear(): void {
    this.members.clear()
  }

  /** Returns its root. */
  include(body: number): number {
    if (!this.members.has(body)) {
      this.members.add(body)
      this.parent[body] = body
      // Most bodies also touch the ground, and counting those contacts would mean a look at every lone body.
      this.cost[body] = 1
      this.need[body] = 0
      this.impactRatio[body] = 0
    }
    return this.rootOf(body)
  }

  /** Adds a contact or a joint between two dynamic bodies. */
  join(a: number, b: number, cost: number): void {
    const rootA = this.include(a)
    const rootB = this.include(b)
    this.cost[rootA] += cost
    if (rootA === rootB) return
    this.parent[rootB] = rootA
    this.cost[rootA] += this.cost[rootB]
    this.impactRatio[rootA] = Math.max(this.impactRatio[rootA], this.impactRatio[rootB])
  }

  rootOf(body: number): number {
    const { parent } = this
    let root = body
    while (parent[root] !== root) {
      parent[root] = parent[parent[root]]
      root = parent[root]
    }
    return root
  }
}
