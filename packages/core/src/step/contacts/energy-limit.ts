import { CONTACT_COLLIDER_A, CONTACT_COLLIDER_B, CONTACT_STRIDE, type StepResult } from '../../backend/engine.js'
import { IntList } from '../../base/collections/int-list.js'
import { IntSet } from '../../base/collections/int-set.js'
import { DYNAMIC, KINEMATIC } from '../../base/roles.js'
import type { Kinematics } from '../../state/bodies/kinematics.js'
import type { ColliderTable } from '../../state/colliders/collider-table.js'
import type { JointTable } from '../../state/joints/joint-table.js'
import { Islands } from '../effort/islands.js'
import { IslandEnergy, type IslandEnergyParts } from './island-energy.js'

/** J/kg. An island is weighed only if one of its bodies has gained this much, which is a lift of 0.2 mm on Earth. */
const NOTICED_GAIN = 0.002
/** Each body's gain is raised by this share, so that the order in which they are added up cannot hide an island's. */
const ROUNDING = 1e-9

// What an island touches or holds.
const HAS_GAINER = 1
const IS_GROUNDED = 2
const IS_DRIVEN = 4

export interface EnergyLimitParts extends IslandEnergyParts {
  colliders: ColliderTable
  kinematics: Kinematics
  joints: JointTable
}

/**
 * Takes back the energy that an engine's contacts have added to an island which no joint, conveyor or kinematic body
 * drives. Engines give each contact its own rebound speed, so a light body that bounces between the floor and a heavy one throws that off
 * as fast as it flies itself. They also begin with the last step's impulses, and after a blow may not take all back.
 */
export class EnergyLimit {
  private readonly touching: IntSet
  private readonly gainers = new IntList()
  /** Joules, for each body of this slice, and then at each root for its island. */
  private readonly gains: Float64Array
  private readonly islands: Islands
  /** At each root. Zero between runs. */
  private readonly flags: Uint8Array
  /** The bodies to weigh, and for each the next of its island. A root has the first. */
  private readonly suspects: IntSet
  private readonly first: Int32Array
  private readonly next: Int32Array
  private readonly island = new IntList()
  private readonly energy: IslandEnergy

  constructor(
    capacity: number,
    private readonly parts: EnergyLimitParts,
  ) {
    this.touching = new IntSet(capacity)
    this.islands = new Islands(capacity)
    this.flags = new Uint8Array(capacity)
    this.gains = new Float64Array(capacity)
    this.suspects = new IntSet(capacity)
    this.first = new Int32Array(capacity)
    this.next = new Int32Array(capacity)
    this.energy = new IslandEnergy(parts)
  }

  /** After the engine's step, and before the sweeps. */
  run(result: StepResult): void {
    const { islands, flags } = this
    if (result.contactCount === 0 || !this.findGainers(this.findCandidates(result))) return
    this.findIslands(result)
    if (this.markGainingIslands()) {
      this.findSupports(result)
      this.findSuspects()
      this.limitSuspects()
    }
    for (let i = 0; i < islands.members.count; i++) flags[islands.members.items[i]] = 0
    islands.clear()
  }

  /** Only a body that has a contact can be limited. Listing those is worth it if they are few. */
  private findCandidates({ contactCount, contactInts }: StepResult): IntList | IntSet {
    const { bodies, colliders } = this.parts
    if (2 * contactCount > bodies.steppedInSlice.count) return bodies.steppedInSlice
    const { touching } = this
    touching.clear()
    for (let at = 0; at < contactCount * CONTACT_STRIDE; at += CONTACT_STRIDE) {
      const a = colliders.body[contactInts[at + CONTACT_COLLIDER_A]]
      const b = colliders.body[contactInts[at + CONTACT_COLLIDER_B]]
      if (bodies.movesInSlice(a)) touching.add(a)
      if (bodies.movesInSlice(b)) touching.add(b)
    }
    return touching
  }

  private findGainers({ items, count }: IntList | IntSet): boolean {
    const { motion, mass } = this.parts.bodies
    const { energy, gainers, gains } = this
    gainers.clear()
    for (let i = 0; i < count; i++) {
      const body = items[i]
      if (motion[body] !== DYNAMIC) continue
      energy.measure(body)
      gains[body] = mass[body] * (energy.gain + Math.abs(energy.gain) * ROUNDING)
      if (energy.gain > NOTICED_GAIN && !this.isJoined(body)) gainers.push(body)
    }
    return gainers.count > 0
  }

  /** From the engine's raw contacts, since an open one can pass on a push too. */
  private findIslands({ contactCount, contactInts }: StepResult): void {
    const { body } = this.parts.colliders
    const { islands } = this
    for (let at = 0; at < contactCount * CONTACT_STRIDE; at += CONTACT_STRIDE) {
      const a = body[contactInts[at + CONTACT_COLLIDER_A]]
      const b = body[contactInts[at + CONTACT_COLLIDER_B]]
      if (this.isMoved(a) && this.isMoved(b)) islands.join(a, b, 0)
    }
  }

  /** In most islands another body has lost what one has gained. Returns whether any is left. */
  private markGainingIslands(): boolean {
    const { islands, gainers, gains, flags } = this
    const { items, count } = islands.members
    for (let i = 0; i < count; i++) {
      const root = islands.rootOf(items[i])
      if (root !== items[i]) gains[root] += gains[items[i]]
    }
    let hasAny = false
    for (let i = 0; i < gainers.count; i++) {
      const root = islands.include(gainers.items[i])
      if (gains[root] <= 0) continue
      flags[root] |= HAS_GAINER
      hasAny = true
    }
    return hasAny
  }

  private findSupports({ contactCount, contactInts }: StepResult): void {
    const { bodies, colliders, kinematics } = this.parts
    const { conveyors } = colliders
    const { islands, flags } = this
    for (let at = 0; at < contactCount * CONTACT_STRIDE; at += CONTACT_STRIDE) {
      const colliderA = contactInts[at + CONTACT_COLLIDER_A]
      const colliderB = contactInts[at + CONTACT_COLLIDER_B]
      const a = colliders.body[colliderA]
      const b = colliders.body[colliderB]
      const hasA = islands.members.has(a)
      const isConveyed = conveyors.count > 0 && (conveyors.has(colliderA) || conveyors.has(colliderB))
      if (isConveyed && (hasA || islands.members.has(b))) flags[islands.rootOf(hasA ? a : b)] |= IS_DRIVEN
      if (hasA === islands.members.has(b)) continue
      const ground = hasA ? b : a
      const drives = bodies.motion[ground] === KINEMATIC && kinematics.isMoving(ground)
      flags[islands.rootOf(hasA ? a : b)] |= drives ? IS_DRIVEN : IS_GROUNDED
    }
  }

  /** Lists the bodies of each island that has a gainer and no driver. */
  private findSuspects(): void {
    const { islands, flags } = this
    const { items, count } = islands.members
    for (let i = 0; i < count; i++) {
      const root = islands.rootOf(items[i])
      if (this.isSuspect(root) && this.isJoined(items[i])) flags[root] |= IS_DRIVEN
    }
    for (let i = 0; i < count; i++) if (this.isSuspect(islands.rootOf(items[i]))) this.suspects.add(items[i])
  }

  private isJoined(body: number): boolean {
    const { bodies, joints } = this.parts
    return joints.all.count > 0 && joints.of(bodies.entity[body]).size > 0
  }

  private isSuspect(root: number): boolean {
    return (this.flags[root] & (HAS_GAINER | IS_DRIVEN)) === HAS_GAINER
  }

  private limitSuspects(): void {
    const { islands, suspects, island, first, next } = this
    // Sorted, so that nothing depends on the engine's order.
    suspects.sort()
    for (let i = 0; i < suspects.count; i++) {
      const root = islands.rootOf(suspects.items[i])
      next[suspects.items[i]] = first[root]
      first[root] = suspects.items[i]
    }
    for (let i = 0; i < suspects.count; i++) {
      const root = islands.rootOf(suspects.items[i])
      island.clear()
      for (; first[root] !== 0; first[root] = next[first[root]]) island.push(first[root])
      const isGrounded = (this.flags[root] & IS_GROUNDED) !== 0
      // A lone body that touches nothing has gained by a force.
      if (island.count > (isGrounded ? 0 : 1)) this.energy.limit(island, isGrounded)
    }
    suspects.clear()
  }

  private isMoved(body: number): boolean {
    const { bodies } = this.parts
    return bodies.motion[body] === DYNAMIC && bodies.movesInSlice(body)
  }
}
