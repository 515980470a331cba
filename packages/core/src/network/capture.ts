import { check, math, type Physics, PhysicsError } from '../api/index.js'
import { storeOrigin } from '../api/origin/origin.js'
import { simulationOf } from '../api/physics.js'
import type { Stored } from '../scene/json.js'
import type { Simulation } from '../tick/simulation.js'
import { Describer } from './describer.js'
import { hasMotion, isAsleep, measureMotion } from './motion.js'
import { type Replication, replicationOf } from './replication.js'
import { collectResources } from './resources.js'
import { checkPrecision, type EntityState, type NetworkState, State } from './state.js'

/** Which entities `captureState` takes, and how exactly. */
export interface CaptureOptions {
  /** Returns false for an entity that the receiver is not to have, with all that is below it and the joints that hold it. */
  filter?: (entity: number) => boolean
  /** Only these, each with all that is below it. Such a state leaves the receiver's other entities alone. */
  entities?: ArrayLike<number>
  /** Metres, to which the motion of bodies is rounded. Default 0.0001. */
  precision?: number
}

const DEFAULT_PRECISION = 1e-4

export function readWorldSettings({ settings }: Simulation): Stored {
  const { gravity, tickRate, substeps, solverIterations, slicing } = settings.value
  return { gravity: [...gravity], tickRate, substeps, solverIterations, slicing: slicing > 0 && { maxSlices: slicing } }
}

function listChosen({ tree, slots }: Simulation, replication: Replication, roots: ArrayLike<number>): number[] {
  const chosen = new Set<number>()
  for (const root of Array.from(roots)) {
    if (replication.isBelowLocal(root)) continue
    const top = slots.find(root)
    tree.walk(top, (slot) => !replication.isLocal(slots.idOf(slot)) && chosen.add(slots.idOf(slot)).size > 0)
    // Its place is given in its parent's space, so the receiver must know that.
    if (tree.parent[top] !== 0) replication.ids.ensure(slots.idOf(tree.parent[top]))
  }
  return [...chosen]
}

/**
 * The state of the whole world, or of some entities: their components, their motion and their sleep. It gives each
 * entity a network id, and changes nothing in the simulation.
 */
export function captureState(physics: Physics, options: CaptureOptions = {}): NetworkState {
  const simulation = simulationOf(physics)
  const { clock, slots } = simulation
  const given = check.settings<CaptureOptions>({
    filter: check.callback<(entity: number) => boolean>,
    entities: check.listOf((value, field) => slots.idOf(simulation.entities.check(value, field))),
    precision: checkPrecision,
  })(options, 'captureState')
  const { filter, entities: roots, precision = DEFAULT_PRECISION } = given
  if (filter && roots) throw new PhysicsError('invalid-value', 'captureState takes filter or entities, but not both')

  const replication = replicationOf(physics)
  const { ids, cache } = replication
  replication.catchUp()
  const replicators = replication.replicators.inUse
  const listed = roots ? listChosen(simulation, replication, roots) : replication.list(replicators, filter)
  for (const entity of listed) ids.ensure(entity)
  const kept = filter && new Set(listed)
  const idOf = (entity: number): number | null =>
    !kept || kept.has(entity) || replication.isBelowLocal(entity) ? (ids.of(entity) ?? null) : null

  const describer = new Describer(
    physics,
    replicators,
    cache,
    idOf,
    { tick: clock.nextTick, tickRate: clock.tickRate },
    math.vec3(),
  )
  const entities = listed.map((entity): EntityState => {
    const slot = physics.slotOf(entity)
    const motion = hasMotion(simulation, slot) ? measureMotion(simulation, slot, precision) : undefined
    const asleep = motion !== undefined && isAsleep(simulation, slot)
    return { id: ids.ensure(entity), node: describer.describe(entity), motion, asleep }
  })
  entities.sort((a, b) => a.id - b.id)
  const header = {
    precision,
    resources: collectResources(describer.resources),
    ...storeOrigin(simulation),
    ...(!roots && { settings: readWorldSettings(simulation) }),
  }
  return new State(++replication.lastSerial, clock.nextTick, header, entities)
}
