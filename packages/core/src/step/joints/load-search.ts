import { CONTACT_RANGE, STATE_STRIDE } from '../../backend/engine.js'
import { IntList } from '../../base/collections/int-list.js'
import { IntSet } from '../../base/collections/int-set.js'
import { length, readVector, vec3 } from '../../base/math/vector.js'
import { DYNAMIC } from '../../base/roles.js'
import { BoundsTree } from '../../geometry/trees/bounds-tree.js'
import type { BodyTable } from '../../state/bodies/body-table.js'
import { type ColliderTable, SPHERE_STRIDE } from '../../state/colliders/collider-table.js'
import type { JointGroups } from './groups.js'

/** A body is a load to one that it outweighs by this much. An engine copes with less by itself. */
export const LOAD_MASS_RATIO = 2.5

const offset = vec3()
const bounds = new Float64Array(6)
const nearby = new IntList()

/** Finds the awake bodies that are near a much lighter one which joints hold in place. All that it keeps is a cache. */
export class LoadSearch {
  /** Each load, followed by the light body. */
  readonly pairs = new IntList()
  private readonly tree = new BoundsTree()
  private readonly filed: IntSet

  constructor(
    capacity: number,
    private readonly bodies: BodyTable,
    private readonly colliders: ColliderTable,
    private readonly groups: JointGroups,
  ) {
    this.filed = new IntSet(capacity)
  }

  run(): void {
    const { groups } = this
    const { motion, asleep, simulated, mass, ids } = this.bodies
    const { items, count } = groups.anchored
    this.pairs.clear()
    if (count === 0) return
    let lightest = items[0]
    for (let i = 1; i < count; i++) if (mass[items[i]] < mass[lightest]) lightest = items[i]
    let isFiled = false
    for (let body = 1; body <= ids.highest; body++) {
      if (asleep[body] || motion[body] !== DYNAMIC || !simulated[body]) continue
      if (!groups.outweighs(body, lightest, LOAD_MASS_RATIO)) continue
      if (!isFiled) this.fileAnchored()
      isFiled = true
      this.searchAround(body)
    }
  }

  private fileAnchored(): void {
    const { tree, filed } = this
    const { anchored } = this.groups
    for (let i = filed.count - 1; i >= 0; i--) {
      const body = filed.items[i]
      if (anchored.has(body)) continue
      tree.remove(body)
      filed.delete(body)
    }
    for (let i = 0; i < anchored.count; i++) {
      const body = anchored.items[i]
      tree.put(body, this.boundsOf(body))
      filed.add(body)
    }
  }

  private searchAround(load: number): void {
    const { groups, pairs } = this
    nearby.clear()
    this.tree.query(this.boundsOf(load), nearby)
    for (let i = 0; i < nearby.count; i++) {
      const light = nearby.items[i]
      if (groups.areJoined(load, light) || !groups.outweighs(load, light, LOAD_MASS_RATIO)) continue
      pairs.push(load)
      pairs.push(light)
    }
  }

  /** A box that holds a body and its contacts, however it is turned. */
  private boundsOf(body: number): Float64Array {
    const { states } = this.bodies
    const { spheres } = this.colliders
    const members = this.bodies.get(body).colliders
    let radius = 0
    for (let i = 0; i < members.length; i++) {
      const at = members[i] * SPHERE_STRIDE
      radius = Math.max(radius, length(readVector(offset, spheres, at)) + spheres[at + 3])
    }
    for (let axis = 0; axis < 3; axis++) {
      bounds[axis] = states[body * STATE_STRIDE + axis] - radius - CONTACT_RANGE
      bounds[axis + 3] = states[body * STATE_STRIDE + axis] + radius + CONTACT_RANGE
    }
    return bounds
  }
}
