import type { IntSet } from '../../base/collections/int-set.js'
import { DYNAMIC } from '../../base/roles.js'
import type { Scalar } from '../../base/store/columns.js'
import type { StateStore } from '../../base/store/state-store.js'
import type { BodyTable } from '../../state/bodies/body-table.js'
import type { JointTable } from '../../state/joints/joint-table.js'

/** A body with this many times the mass of another in its group is as good as the ground to that one. */
const ANCHOR_MASS_RATIO = 100
/** One with this many can press it into the ground harder than an engine's iterations can answer. */
const BURDEN_MASS_RATIO = 50

/** Which dynamic bodies the joints connect, and what each such group weighs. */
export class JointGroups {
  /** The bodies that cannot give way under a load, since they hang from something fixed or far heavier. */
  readonly anchored: IntSet
  /** The bodies that are joined to a far heavier one. */
  readonly burdened: IntSet
  private readonly members: IntSet
  /** A member of the same group that is nearer to its root. */
  private readonly parent: Int32Array
  /** At a root: the kilograms of the group, and of its heaviest body, and 1 if it hangs from what is not dynamic. */
  private readonly mass: Float64Array
  private readonly heaviest: Float64Array
  private readonly hangs: Uint8Array
  private readonly revision: Scalar

  constructor(
    store: StateStore,
    private readonly bodies: BodyTable,
    private readonly joints: JointTable,
  ) {
    this.anchored = store.intSet()
    this.burdened = store.intSet()
    this.members = store.intSet()
    this.parent = store.column(Int32Array, 1, bodies.ids)
    this.mass = store.column(Float64Array, 1, bodies.ids)
    this.heaviest = store.column(Float64Array, 1, bodies.ids)
    this.hangs = store.column(Uint8Array, 1, bodies.ids)
    this.revision = store.scalar()
  }

  /** Catches up with the joints that the engine holds. */
  refresh(): void {
    const { joints, members, anchored, burdened } = this
    if (this.revision.value === joints.revision.value) return
    this.revision.value = joints.revision.value
    members.clear()
    anchored.clear()
    burdened.clear()
    // The order of a sum changes its rounding.
    joints.all.sort()
    for (let i = 0; i < joints.all.count; i++) {
      const { held } = joints.get(joints.all.items[i])
      if (held) this.join(held.a.body, held.b.body)
    }
    for (let i = 0; i < members.count; i++) {
      const body = members.items[i]
      const root = this.rootOf(body)
      const ratio = this.heaviest[root] / this.bodies.mass[body]
      this.parent[body] = root
      if (this.hangs[root] || ratio >= ANCHOR_MASS_RATIO) anchored.add(body)
      if (ratio >= BURDEN_MASS_RATIO) burdened.add(body)
    }
  }

  areJoined(a: number, b: number): boolean {
    return this.members.has(a) && this.members.has(b) && this.parent[a] === this.parent[b]
  }

  /** Whether a body can press with over `ratio` times the mass of another. All that it carries counts, unless that hangs. */
  outweighs(body: number, other: number, ratio: number): boolean {
    const { mass } = this.bodies
    const root = this.parent[body]
    const carries = this.members.has(body) && !this.hangs[root]
    return (carries ? this.mass[root] : mass[body]) > ratio * mass[other]
  }

  private join(a: number, b: number): void {
    const { mass, heaviest, hangs } = this
    const first = this.include(a)
    const second = this.include(b)
    if (first === 0 || second === 0) hangs[first + second] = 1
    else if (first !== second) {
      this.parent[first] = second
      hangs[second] |= hangs[first]
      mass[second] += mass[first]
      heaviest[second] = Math.max(heaviest[first], heaviest[second])
    }
  }

  /** Returns the root of a body, or 0 if it is not dynamic. */
  private include(body: number): number {
    if (this.bodies.motion[body] !== DYNAMIC) return 0
    if (this.members.has(body)) return this.rootOf(body)
    this.members.add(body)
    this.parent[body] = body
    this.hangs[body] = 0
    this.mass[body] = this.bodies.mass[body]
    this.heaviest[body] = this.bodies.mass[body]
    return body
  }

  private rootOf(body: number): number {
    const { parent } = this
    let root = body
    while (parent[root] !== root) {
      parent[root] = parent[parent[root]]
      root = parent[root]
    }
    return root
  }
}
