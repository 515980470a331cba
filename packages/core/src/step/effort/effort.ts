import {
  HEAVY_IMPACT_SPEED,
  HEAVY_MASS_RATIO,
  IMPACT_SHARE_OF_LIMIT,
  ITERATIONS_PER_MASS_RATIO,
  MAX_EFFORT,
} from '../../backend/effort.js'
import type { Clock } from '../../base/clock.js'
import { IntList } from '../../base/collections/int-list.js'
import type { IntSet } from '../../base/collections/int-set.js'
import { ANY_DOUBLE } from '../../base/math/double.js'
import type { Vec3 } from '../../base/math/types.js'
import { DYNAMIC } from '../../base/roles.js'
import type { StateStore } from '../../base/store/state-store.js'
import type { BodyTable } from '../../state/bodies/body-table.js'
import type { ColliderTable } from '../../state/colliders/collider-table.js'
import { APPROACH, NORMAL } from '../../state/contacts/contact.js'
import type { ContactGroups } from '../../state/contacts/groups.js'
import {
  BLOW_SLICE,
  FIRST_GROUP,
  GAP,
  IS_RESUMED,
  IS_SENSOR,
  IS_SUBMITTED,
  PAIR_FLOATS,
  PAIR_INTS,
  type PairTable,
} from '../../state/contacts/pair-table.js'
import type { JointTable } from '../../state/joints/joint-table.js'
import type { Space } from '../../state/space.js'
import type { EngineLink } from '../bodies/engine-link.js'
import { Islands } from './islands.js'
import { Loads } from './loads.js'
import { findNewStacks } from './new-stacks.js'

/** Iterations times contacts: the most that one island gets in a step, and that all get together. */
const ISLAND_BUDGET = 2 ** 18
const WORLD_BUDGET = 2 ** 20
/** A joint costs as much to iterate as this many contacts. */
const JOINT_COST = 8
/** The contacts that a body is expected to have, before its first step has found them. */
const EXPECTED_CONTACTS = 3
/** An island that costs more than this gets no more iterations until it needs four times the world's. A wide pile stands. */
const LARGE_ISLAND = 512
/** The loads in such an island change slowly, and are added up only once in this many ticks. */
const LARGE_ISLAND_TICKS = 8

// Which contacts bear a load, by the cosine between their normal and the vertical. A loose heap has few such contacts.
/** Any contact within 8°. */
const LEVEL = 0.99
/** Two faces, within 25°. */
const FLAT = 0.9
/** A heavy body on a light one, within 73°. */
const LEANING = 0.3
/** A contact with this many points is one of two faces. */
const FACE_POINTS = 3

/** A heavy impact has died down after this many slices, once the two overlap by less than these metres. */
const SLICES_AFTER_IMPACT = 4
const DEEP = 0.005

export interface EffortParts {
  bodies: BodyTable
  colliders: ColliderTable
  pairs: PairTable
  groups: ContactGroups
  joints: JointTable
  space: Space
  link: EngineLink
  clock: Clock
}

/** What the islands are planned for. */
export interface EffortSettings {
  readonly gravity: Vec3
  readonly tickRate: number
  readonly substeps: number
  readonly solverIterations: number
}

/** The most iterations that an island of this cost can afford. It is a power of two, so that it seldom changes. */
function limitOf(cost: number): number {
  return Math.min(Math.max(ISLAND_BUDGET >> (32 - Math.clz32(Math.max(cost, 1) - 1)), 1), MAX_EFFORT)
}

/** Gives more solver iterations to the islands that need them: tall stacks, small pieces and heavy loads. */
export class Effort {
  private readonly islands: Islands
  private readonly loads: Loads
  /** The bodies whose iterations or limit are not the usual ones. A sleeper keeps them for the step in which it wakes. */
  private readonly unusual: IntSet

  private readonly nearby = new IntList()
  private worldIterations = 0
  /** In this tick, a body whose limit is below this keeps the iterations that it has. */
  private keptBelow = 0
  /** The share of their need that all islands get. */
  private share = ANY_DOUBLE

  constructor(
    store: StateStore,
    private readonly parts: EffortParts,
  ) {
    this.islands = new Islands(store.capacity)
    this.loads = new Loads(store.capacity, parts.bodies)
    this.unusual = store.intSet()
  }

  /** Before the slices of a tick, from the contacts of the last. */
  plan({ gravity, tickRate, substeps, solverIterations }: EffortSettings): void {
    const { islands, loads } = this
    const rate = tickRate * substeps
    loads.begin(gravity, rate)
    this.worldIterations = solverIterations
    this.keptBelow = this.parts.clock.ticks % LARGE_ISLAND_TICKS === 0 ? 0 : limitOf(LARGE_ISLAND)
    this.addContacts()
    if (islands.members.count > 0) this.addJoints()
    loads.settle(islands)
    this.planIslands()
    islands.clear()
    this.planNewStacks()
  }

  private addContacts(): void {
    const { bodies, colliders, pairs } = this.parts
    const { islands, keptBelow } = this
    const { motion, asleep, mass, effortLimit } = bodies
    const { items, count } = pairs.active
    for (let i = 0; i < count; i++) {
      const pair = items[i]
      const a = colliders.body[pairs.colliderAt(2 * pair)]
      const b = colliders.body[pairs.colliderAt(2 * pair + 1)]
      if (pairs.hasFlag(pair, IS_RESUMED)) this.addIfAwake(motion[a] === DYNAMIC ? a : b)
      if (motion[a] !== DYNAMIC || motion[b] !== DYNAMIC || pairs.hasFlag(pair, IS_SENSOR | IS_SUBMITTED)) continue
      if (asleep[a] && asleep[b]) continue
      islands.join(a, b, 1)
      if (effortLimit[a] >= keptBelow || effortLimit[b] >= keptBelow) this.addIfBearing(pair, a, b)
      if (mass[a] > HEAVY_MASS_RATIO * mass[b] || mass[b] > HEAVY_MASS_RATIO * mass[a]) this.addIfStruck(pair, a, b)
    }
  }

  /** After a load an engine has no impulses to start from, and must find them all in one step, as for a heavy impact. */
  private addIfAwake(body: number): void {
    const { bodies } = this.parts
    if (bodies.motion[body] !== DYNAMIC || bodies.asleep[body]) return
    this.islands.join(body, body, 0)
    this.islands.impactRatio[this.islands.rootOf(body)] = MAX_EFFORT
  }

  private addIfBearing(pair: number, a: number, b: number): void {
    const { bodies, pairs, groups } = this.parts
    const up = this.loads.aim(a)
    const { ints, floats } = pairs.rows
    const at = pair * PAIR_FLOATS + NORMAL
    const cosine = floats[at] * up[0] + floats[at + 1] * up[1] + floats[at + 2] * up[2]
    const level = Math.abs(cosine)
    if (level < LEANING) return
    const upper = cosine > 0 ? a : b
    const lower = cosine > 0 ? b : a
    const bears =
      level > LEVEL ||
      bodies.mass[upper] > HEAVY_MASS_RATIO * bodies.mass[lower] ||
      (level > FLAT && groups.hasPoints(ints[pair * PAIR_INTS + FIRST_GROUP], FACE_POINTS))
    if (bears) this.loads.add(upper, lower)
  }

  /**
   * An engine starts each step from the impulses of the last. After a heavy impact it needs as many iterations to take
   * those back as it did to find them, or the heavy body is thrown into the air. Its overlap needs them too.
   */
  private addIfStruck(pair: number, a: number, b: number): void {
    const { bodies, pairs, clock } = this.parts
    const { ints, floats } = pairs.rows
    const isUnsettled =
      floats[pair * PAIR_FLOATS + APPROACH] > HEAVY_IMPACT_SPEED ||
      floats[pair * PAIR_FLOATS + GAP] < -DEEP ||
      clock.slices - ints[pair * PAIR_INTS + BLOW_SLICE] < SLICES_AFTER_IMPACT
    if (!isUnsettled) return
    const { impactRatio } = this.islands
    const root = this.islands.rootOf(a)
    impactRatio[root] = Math.max(impactRatio[root], bodies.mass[a] / bodies.mass[b], bodies.mass[b] / bodies.mass[a])
  }

  private addJoints(): void {
    const { bodies, joints } = this.parts
    const { motion, asleep } = bodies
    for (let i = 0; i < joints.all.count; i++) {
      const { held } = joints.get(joints.all.items[i])
      if (!held) continue
      const a = motion[held.a.body] === DYNAMIC ? held.a.body : held.b.body
      const b = motion[held.b.body] === DYNAMIC ? held.b.body : a
      if (!asleep[a] || !asleep[b]) this.islands.join(a, b, JOINT_COST)
    }
  }

  private planIslands(): void {
    const { islands, unusual } = this
    const { members } = islands
    const { asleep, effort, effortLimit } = this.parts.bodies
    for (let i = unusual.count - 1; i >= 0; i--) {
      const body = unusual.items[i]
      if (!asleep[body] && !members.has(body)) this.set(body, 0, MAX_EFFORT)
    }
    this.share = 1
    let total = 0
    for (let i = 0; i < members.count; i++) {
      const body = members.items[i]
      if (islands.rootOf(body) === body) total += this.iterationsOf(body) * islands.cost[body]
    }
    if (total > WORLD_BUDGET) this.share = WORLD_BUDGET / total
    for (let i = 0; i < members.count; i++) {
      const body = members.items[i]
      const root = islands.rootOf(body)
      const limit = limitOf(islands.cost[root])
      const kept = effortLimit[body] < this.keptBelow ? Math.min(effort[body], limit) : 0
      this.set(body, Math.max(this.iterationsOf(root), kept), limit)
    }
  }

  /** The greatest need that is left to the world's iterations. */
  private enoughFor(cost: number): number {
    return this.worldIterations * (cost > LARGE_ISLAND ? 4 : 1)
  }

  /** A multiple of 8, or 0 if the world's are enough. */
  private iterationsOf(root: number): number {
    const { need, impactRatio, cost } = this.islands
    const limit = limitOf(cost[root])
    const forImpact = Math.min(impactRatio[root] * ITERATIONS_PER_MASS_RATIO, limit * IMPACT_SHARE_OF_LIMIT)
    const wanted = Math.max(need[root], forImpact)
    if (wanted <= this.enoughFor(cost[root])) return 0
    return (Math.min(Math.ceil(wanted / 8) * 8, limit) * this.share) & ~7
  }

  private planNewStacks(): void {
    const stacks = findNewStacks(this.parts.bodies, this.islands, this.loads)
    let budget = WORLD_BUDGET
    for (let i = 0; i < stacks.length; i++) {
      const { bodies, need } = stacks[i]
      const cost = EXPECTED_CONTACTS * bodies.length
      if (Math.min(need, limitOf(cost), budget / cost) <= this.enoughFor(cost)) continue
      const limit = bodies.reduce((least, body) => Math.min(least, this.limitAround(body)), limitOf(cost))
      const iterations = Math.floor(Math.min(need, limit, budget / cost))
      budget -= iterations * cost
      for (const body of bodies) this.set(body, iterations, limit)
    }
  }

  /** The least limit of a body and those near it, whose islands it may join. */
  private limitAround(body: number): number {
    const { bodies, colliders, space } = this.parts
    const { nearby } = this
    let limit = MAX_EFFORT
    for (const collider of bodies.get(body).colliders) {
      space.findNear(collider, space.everything, nearby)
      for (let i = 0; i < nearby.count; i++)
        limit = Math.min(limit, bodies.effortLimit[colliders.body[nearby.items[i]]])
    }
    return limit
  }

  private set(body: number, iterations: number, limit: number): void {
    const { bodies, link } = this.parts
    if (iterations === 0 && limit === MAX_EFFORT) this.unusual.delete(body)
    else this.unusual.add(body)
    if (bodies.effort[body] === iterations && bodies.effortLimit[body] === limit) return
    bodies.effort[body] = iterations
    bodies.effortLimit[body] = limit
    link.sendEffort(body)
  }
}
