// Estimates the iterations that a stack needs. A solver that stops early makes each contact a spring, whose stiffness is
// about iterations × mass / step². A stack stands if those springs neither buckle nor sink under what they carry.

import { STATE_STRIDE } from '../../backend/engine.js'
import { IntList } from '../../base/collections/int-list.js'
import { IntSet } from '../../base/collections/int-set.js'
import { Rows } from '../../base/collections/rows.js'
import { ANY_DOUBLE } from '../../base/math/double.js'
import type { Vec3 } from '../../base/math/types.js'
import { normalize, scale, vec3 } from '../../base/math/vector.js'
import type { BodyTable } from '../../state/bodies/body-table.js'
import type { Islands } from './islands.js'

// These two factors are fitted to the least iterations with which towers, brick walls and block towers come to rest.
const BUCKLING_FACTOR = 4
const SINKING_FACTOR = 4
/** An island of up to this cost also gets what it needs to stop swaying soon, which is more than it needs to stand. */
const SMALL_ISLAND = 64
/** For that, its pieces count as if they fell at least this share of their inner radius in a step. */
const LEAST_FALL_SHARE = 0.025
/** And a body gets this many iterations for each time its own mass that it carries. */
const SETTLING_FACTOR = 2
/** Metres by which a light body may give way under a heavy one, whatever their size. */
const MAX_SINKING = 0.004
/** A body may carry this many times its own mass before that limit counts. Those at the foot of a large pile do. */
const ORDINARY_LOAD = 30

// The floats of a body: the mass on it, the sum of that mass times its height above the body, and the need of the levels above.
const LOAD = 0
const MOMENT = 1
const NEED_ABOVE = 2
const FLOATS = 3
// Its integers: its first support, how many supports it has, and how many bodies on it have yet to pass on their load.
const FIRST_SUPPORT = 0
const SUPPORT_COUNT = 1
const WAITING = 2
const INTS = 3
// The integers of a support.
const LOWER = 0
const NEXT_SUPPORT = 1

/** Which bodies rest on which, and the loads that follow from that. */
export class Loads {
  /** Unit length, against gravity. */
  private readonly up = vec3()
  /** Gravity × step², in metres. Every need grows with it. */
  private fall = ANY_DOUBLE
  private gravity = vec3()
  private rateSquared = ANY_DOUBLE
  private readonly members: IntSet
  private readonly floats: Float64Array
  private readonly ints: Int32Array
  private readonly supports = new Rows(2, 0)
  private supportCount = 0
  private readonly ready = new IntList()

  constructor(
    capacity: number,
    private readonly bodies: BodyTable,
  ) {
    this.members = new IntSet(capacity)
    this.floats = new Float64Array(capacity * FLOATS)
    this.ints = new Int32Array(capacity * INTS)
  }

  /** With the world's gravity, and the steps in a second. */
  begin(gravity: Vec3, rate: number): void {
    this.gravity = gravity
    this.rateSquared = rate * rate
    this.fall = normalize(scale(this.up, gravity, -1)) / this.rateSquared
  }

  /** Sets `up` and `fall` for a body, which may be in a field. Returns `up`. */
  aim(body: number): Vec3 {
    const { bodies, up } = this
    if (bodies.fields) this.fall = normalize(scale(up, bodies.gravityOn(body, this.gravity), -1)) / this.rateSquared
    return up
  }

  /** Notes that one dynamic body rests on another. */
  add(upper: number, lower: number): void {
    const { ints, supports } = this
    this.include(upper)
    this.include(lower)
    const support = ++this.supportCount
    supports.reserve(support)
    supports.ints[2 * support + LOWER] = lower
    supports.ints[2 * support + NEXT_SUPPORT] = ints[upper * INTS + FIRST_SUPPORT]
    ints[upper * INTS + FIRST_SUPPORT] = support
    ints[upper * INTS + SUPPORT_COUNT]++
    ints[lower * INTS + WAITING]++
  }

  /** Passes the loads down from the top, raises the need of each island, and forgets them. */
  settle(islands: Islands): void {
    const { members, ints, ready } = this
    for (let i = 0; i < members.count; i++)
      if (ints[members.items[i] * INTS + WAITING] === 0) ready.push(members.items[i])
    while (ready.count > 0) this.passDown(ready.pop(), islands)
    members.clear()
    this.supportCount = 0
  }

  /** The need of a tower of cubes, or of one cube under another that has `ratio` times its mass, whichever is more. */
  guess(levels: number, halfSize: number, ratio: number): number {
    const buckling = (BUCKLING_FACTOR * levels * (levels * levels - 1)) / (2 * halfSize)
    return this.fall * Math.max(buckling, ratio / MAX_SINKING)
  }

  private include(body: number): void {
    if (this.members.has(body)) return
    this.members.add(body)
    for (let k = 0; k < FLOATS; k++) this.floats[body * FLOATS + k] = 0
    for (let k = 0; k < INTS; k++) this.ints[body * INTS + k] = 0
  }

  private passDown(body: number, islands: Islands): void {
    const up = this.aim(body)
    const { floats, ints, fall } = this
    const { states, mass, thinnest } = this.bodies
    const { moments } = this.bodies.get(body).inertia
    const at = body * FLOATS
    const ratio = floats[at + LOAD] / mass[body]
    const buckling = (BUCKLING_FACTOR * floats[at + MOMENT]) / Math.min(moments[0], moments[1], moments[2])
    const root = islands.rootOf(body)
    const isSmall = islands.cost[root] <= SMALL_ISLAND
    const bending = Math.max(fall, isSmall ? LEAST_FALL_SHARE * thinnest[body] : 0)
    const need = floats[at + NEED_ABOVE] + bending * buckling + (fall * SINKING_FACTOR * ratio) / thinnest[body]
    const forLoad = Math.max((fall * (ratio - ORDINARY_LOAD)) / MAX_SINKING, isSmall ? SETTLING_FACTOR * ratio : 0)
    islands.need[root] = Math.max(islands.need[root], need, forLoad)

    const share = 1 / ints[body * INTS + SUPPORT_COUNT]
    const load = floats[at + LOAD] + mass[body]
    const links = this.supports.ints
    for (let support = ints[body * INTS + FIRST_SUPPORT]; support !== 0; support = links[2 * support + NEXT_SUPPORT]) {
      const lower = links[2 * support + LOWER]
      let rise = 0
      for (let k = 0; k < 3; k++) rise += (states[body * STATE_STRIDE + k] - states[lower * STATE_STRIDE + k]) * up[k]
      // Single-precision terms add up exactly in a double, so the order of the engine's contacts changes no sum.
      floats[lower * FLOATS + LOAD] += Math.fround(load * share)
      floats[lower * FLOATS + MOMENT] += Math.fround((floats[at + MOMENT] + load * Math.max(rise, 0)) * share)
      floats[lower * FLOATS + NEED_ABOVE] = Math.max(floats[lower * FLOATS + NEED_ABOVE], need)
      if (--ints[lower * INTS + WAITING] === 0) this.ready.push(lower)
    }
  }
}
