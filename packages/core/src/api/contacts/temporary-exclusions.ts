import * as check from '../../base/checks.js'
import { createTouch } from '../../geometry/touch.js'
import { TOUCH_GAP } from '../../step/contacts/strikes.js'
import type { Simulation } from '../../tick/simulation.js'
import { type Physics, simulationOf } from '../physics.js'
import { requireCollider } from '../queries/distance.js'

const touch = createTouch()

/** The pairs of colliders that ignore each other for as long as they overlap. */
class Parting {
  /** Two colliders for each pair. */
  readonly pairs: number[] = []
  /** For each collider, the number of pairs that it is in. */
  private readonly counts: Int32Array

  constructor(private readonly simulation: Simulation) {
    this.counts = new Int32Array(simulation.entities.capacity)
    simulation.entities.onForget.push((entity) => {
      for (let at = this.pairs.length - 2; at >= 0 && this.counts[entity] > 0; at -= 2) {
        if (this.pairs[at] === entity || this.pairs[at + 1] === entity) this.release(at)
      }
    })
    // It writes no live field, so it does its work where it is asked and is never due.
    simulation.hooks.beforeListeners.add(this.releaseParted, () => {})
  }

  add(a: number, b: number): void {
    this.pairs.push(a, b)
    this.counts[a]++
    this.counts[b]++
    this.simulation.filter.join(a, b, true)
  }

  private readonly releaseParted = (): boolean => {
    const { bodies, colliders, space } = this.simulation
    const { pairs } = this
    for (let at = pairs.length - 2; at >= 0; at -= 2) {
      const bodyA = colliders.body[pairs[at]]
      const bodyB = colliders.body[pairs[at + 1]]
      if (bodyA !== 0 && bodyB !== 0) {
        if (!bodies.stepped.has(bodyA) && !bodies.stepped.has(bodyB)) continue
        if (space.nearest(pairs[at], pairs[at + 1], 0, touch) && touch.distance < -TOUCH_GAP) continue
      }
      this.release(at)
    }
    return false
  }

  private release(at: number): void {
    const { pairs } = this
    this.counts[pairs[at]]--
    this.counts[pairs[at + 1]]--
    this.simulation.filter.join(pairs[at], pairs[at + 1], false)
    pairs.copyWithin(at, pairs.length - 2)
    pairs.length -= 2
  }
}

const partings = /* @__PURE__ */ new WeakMap<Simulation, Parting>()

/**
 * Lets two colliders ignore each other until a step leaves them no longer overlapping, so that the engine does not throw
 * them apart. It leaves `ignoreCollision` as it is.
 */
export function ignoreUntilParted(physics: Physics, a: number, b: number): void {
  const simulation = simulationOf(physics)
  requireCollider(simulation, a, 'ignoreUntilParted: a')
  requireCollider(simulation, b, 'ignoreUntilParted: b')
  if (a === b) check.refuse('ignoreUntilParted: b', 'another entity than a', b)
  const parting = partings.get(simulation) ?? new Parting(simulation)
  partings.set(simulation, parting)
  parting.add(a, b)
}

/** The pairs that are still parting, of colliders that are simulated. */
export function listTemporaryExclusions(simulation: Simulation): [number, number][] {
  const pairs = partings.get(simulation)?.pairs ?? []
  if (pairs.length > 0) simulation.changes.apply()
  const listed = Array.from({ length: pairs.length / 2 }, (_, at): [number, number] => [
    pairs[2 * at],
    pairs[2 * at + 1],
  ])
  return listed.filter((pair) => pair.every((collider) => simulation.colliders.body[collider] !== 0))
}
