import * as check from '../../base/checks.js'
import { PhysicsError } from '../../base/errors.js'
import type { FeatureKey } from '../../tick/features.js'
import type { Simulation } from '../../tick/simulation.js'
import { followShifts } from '../origin/origin.js'
import { type Physics, simulationOf } from '../physics.js'
import { PAST_PROBES } from '../queries/queries.js'
import { ColliderHistory } from './collider-history.js'
import { PastProbe } from './past-probe.js'

/** What `keepHistory` takes. */
export interface HistoryOptions {
  /** How many ticks a query can go back. Default 60. */
  ticks?: number
}

/** The ticks that queries can see: from `oldestTick` to `physics.ticks`. */
export interface History {
  /** As given to `keepHistory`. */
  readonly ticks: number
  readonly oldestTick: number
}

const DEFAULT_TICKS = 60
const MAX_TICKS = 1000
const HISTORY: FeatureKey<History> = { name: 'history' }

function createHistory(simulation: Simulation, ticks: number): History {
  const { clock, space, features } = simulation
  const colliders = followShifts(simulation, new ColliderHistory(simulation, ticks))
  const oldestTick = (): number => clock.nextTick - Math.min(colliders.records.value, ticks)
  const spare: PastProbe[] = []

  function take(tick: number): PastProbe {
    if (tick < oldestTick() || tick > clock.nextTick) {
      check.refuse("A query's tick", `one that the history holds, from ${oldestTick()} to ${clock.nextTick}`, tick)
    }
    const probe = spare.pop() ?? new PastProbe(simulation, colliders)
    probe.record = colliders.records.value + 1 - (clock.nextTick - Math.ceil(tick))
    probe.lag = Math.ceil(tick) - tick
    return probe
  }

  space.observer = colliders
  features.install(PAST_PROBES, () => ({ take, spare }))
  return {
    ticks,
    get oldestTick() {
      return oldestTick()
    },
  }
}

/**
 * From the next tick on, keeps where the colliders were, so that a query can be given an earlier `tick`. That changes
 * nothing in the simulation. Calling it again returns the same.
 */
export function keepHistory(physics: Physics, options: HistoryOptions = {}): History {
  const simulation = simulationOf(physics)
  const { ticks } = check.settings<HistoryOptions>({ ticks: check.wholeNumber(1, MAX_TICKS) })(options, 'keepHistory')
  const history = simulation.features.install(HISTORY, () => createHistory(simulation, ticks ?? DEFAULT_TICKS))
  if (ticks === undefined || ticks === history.ticks) return history
  const message = `keepHistory has been called with ${history.ticks} ticks already, and cannot be changed to ${ticks}`
  throw new PhysicsError('invalid-state', message, { field: 'keepHistory.ticks', value: ticks })
}
