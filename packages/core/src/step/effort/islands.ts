import { IntSet } from '../../base/collections/int-set.js'

/** Groups dynamic bodies that touch or are joined, as an engine does, and adds up a cost and a need for each group. */
export class Islands {
  readonly members: IntSet
  /** At each root: what one iteration over its island costs, in contacts, and the most iterations that a member needs. */
  readonly cost: Int32Array
  readonly need: Float64Array
  /** At each root, the largest mass ratio of a heavy impact that has yet to die down. */
  readonly impactRatio: Float64Array
  /** Zero for a body that is no member. */
  private readonly parent: Int32Array

  constructor(capacity: number) {
    this.members = new IntSet(capacity)
    this.cost = new Int32Array(capacity)
    this.need = new Float64Array(capacity)
    this.impactRatio = new Float64Array(capacity)
    this.parent = new Int32Array(capacity)
  }

  clear(): void {
    const { members, parent } = this
    for (let i = 0; i < members.count; i++) parent[members.items[i]] = 0
    members.clear()
  }

  /** Returns its root. */
  include(body: number): number {
    if (this.parent[body] === 0) this.add(body)
    return this.rootOf(body)
  }

  /** Adds a contact or a joint between two dynamic bodies. */
  join(a: number, b: number, cost: number): void {
    const { parent } = this
    const above = parent[a]
    if (above !== 0 && above === parent[b] && above === parent[above]) this.cost[above] += cost
    else this.unite(this.include(a), this.include(b), cost)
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

  private add(body: number): void {
    this.members.add(body)
    this.parent[body] = body
    // Most bodies also touch the ground, and counting those contacts would mean a look at every lone body.
    this.cost[body] = 1
    this.need[body] = 0
    this.impactRatio[body] = 0
  }

  /** The larger island keeps its root, so that most bodies stay directly below theirs. */
  private unite(rootA: number, rootB: number, cost: number): void {
    const root = this.cost[rootA] < this.cost[rootB] ? rootB : rootA
    const other = rootA + rootB - root
    this.cost[root] += cost
    if (root === other) return
    this.parent[other] = root
    this.cost[root] += this.cost[other]
    this.impactRatio[root] = Math.max(this.impactRatio[root], this.impactRatio[other])
  }
}
