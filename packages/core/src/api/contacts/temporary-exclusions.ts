import * as check from '../../base/checks.js'
import type { IntList } from '../../base/collections/int-list.js'
import type { Value } from '../../base/store/values.js'
import { createTouch, TOUCH_GAP } from '../../geometry/touch.js'
import type { FeatureKey } from '../../tick/features.js'
import type { Simulation } from '../../tick/simulation.js'
import { type Physics, simulationOf } from '../physics.js'
import { requireCollider } from '../queries/distance.js'

const touch = createTouch()

/** The pairs of colliders that ignore each other for as long as they overlap. */
class TemporaryExclusions {
  /** Two colliders for each pair. */
  readonly pairs: IntList
  /** For each collider, the number of pairs that it is in. */
  private readonly counts: Int32Array
  /** Its hook comes with the first pair, so that its place among the others does not depend on a wrong guess. */
  private readonly hasHook: Value<boolean>

  constructor(private readonly simulation: Simulation) {
    const pairs = simulation.store.intList()
    this.pairs = pairs
    this.counts = simulation.store.column(Int32Array)
    simulation.entities.onForget((entity) => {
      for (let at = pairs.count - 2; at >= 0 && this.counts[entity] > 0; at -= 2) {
        if (pairs.items[at] === entity || pairs.items[at + 1] === entity) this.release(at)
      }
    })
    this.hasHook = simulation.store.value(false)
  }

  add(a: number, b: number): void {
    // The work is done in `isDue`, which always says no: it writes no live field, so none need be scanned again.
    if (!this.hasHook.value) this.simulation.hooks.beforeListeners.add(this.releaseParted, () => {})
    this.hasHook.value = true
    this.pairs.push(a)
    this.pairs.push(b)
    this.counts[a]++
    this.counts[b]++
    this.simulation.filter.join(a, b, true)
  }

  private readonly releaseParted = (): boolean => {
    const { bodies, colliders, space } = this.simulation
    const { pairs } = this
    for (let at = pairs.count - 2; at >= 0; at -= 2) {
      const bodyA = colliders.body[pairs.items[at]]
      const bodyB = colliders.body[pairs.items[at + 1]]
      if (bodyA !== 0 && bodyB !== 0) {
        if (!bodies.stepped.has(bodyA) && !bodies.stepped.has(bodyB)) continue
        if (space.nearest(pairs.items[at], pairs.items[at + 1], 0, touch) && touch.distance < -TOUCH_GAP) continue
      }
      this.release(at)
    }
    return false
  }

  private release(at: number): void {
    const { pairs } = this
    this.counts[pairs.items[at]]--
    this.counts[pairs.items[at + 1]]--
    this.simulation.filter.join(pairs.items[at], pairs.items[at + 1], false)
    pairs.items[at + 1] = pairs.pop()
    pairs.items[at] = pairs.pop()
  }
}

const TEMPORARY_EXCLUSIONS: FeatureKey<TemporaryExclusions> = { name: 'ignoreUntilParted' }

/**
 * Lets two colliders ignore each other until a step leaves them no longer overlapping, so that the engine does not throw
 * them apart. It leaves `ignoreCollision` as it is.
 */
export function ignoreUntilParted(physics: Physics, a: number, b: number): void {
  const simulation = simulationOf(physics)
  const slotA = requireCollider(simulation, a, 'ignoreUntilParted: a')
  const slotB = requireCollider(simulation, b, 'ignoreUntilParted: b')
  if (a === b) check.refuse('ignoreUntilParted: b', 'another entity than a', b)
  simulation.features.install(TEMPORARY_EXCLUSIONS, () => new TemporaryExclusions(simulation)).add(slotA, slotB)
}

/** The ids of the pairs that still ignore each other, of colliders that are simulated. */
export function listTemporaryExclusions(simulation: Simulation): [number, number][] {
  const pairs = simulation.features.find(TEMPORARY_EXCLUSIONS)?.pairs
  if (!pairs?.count) return []
  simulation.changes.apply()
  const listed: [number, number][] = []
  const { colliders, slots } = simulation
  for (let at = 0; at < pairs.count; at += 2) {
    const [a, b] = pairs.items.subarray(at, at + 2)
    if (colliders.body[a] !== 0 && colliders.body[b] !== 0) listed.push([slots.idOf(a), slots.idOf(b)])
  }
  return listed
}
