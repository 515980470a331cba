import type { Engine } from '../../backend/engine.js'
import { Archive, type Serializable } from '../../base/archive.js'
import { refuse } from '../../base/checks.js'
import { PhysicsError } from '../../base/errors.js'
import { WorldCopy } from '../../state/components/world-copy.js'
import { drawAll } from '../../tick/phases.js'
import type { Simulation } from '../../tick/simulation.js'
import { type Physics, schedulerOf, simulationOf } from '../physics.js'

/** A whole world at one moment between ticks, in memory. Only the `physics` that made it can restore it. */
export interface Snapshot {
  /** The number of the tick that comes next. */
  readonly tick: number
  /** About how much memory it holds. */
  readonly byteLength: number
}

class WorldSnapshot implements Snapshot, Serializable {
  tick = 0
  /** The engine that it was taken on. A snapshot whose taking failed has none. */
  engine: Engine | undefined = undefined
  readonly entities: WorldCopy
  readonly state = new Archive()
  readonly engineState = new Archive()

  constructor(readonly simulation: Simulation) {
    this.entities = new WorldCopy(simulation.world, simulation.faults)
  }

  get byteLength(): number {
    return this.state.byteLength + this.engineState.byteLength
  }

  serialize(archive: Archive): void {
    this.simulation.store.serialize(archive)
    this.simulation.features.serialize(archive)
  }
}

function checkSnapshot(simulation: Simulation, value: unknown, field: string): WorldSnapshot {
  if (!(value instanceof WorldSnapshot)) return refuse(field, 'what takeSnapshot returned', value)
  if (value.simulation === simulation) return value
  throw new PhysicsError('invalid-value', `${field} was taken of another physics`, { field })
}

function canSerialize(engine: Engine): engine is Engine & Serializable {
  return engine.serialize !== undefined
}

function take({ link, entities, clock, status }: Simulation, snapshot: WorldSnapshot): void {
  const { engine } = link
  if (!canSerialize(engine)) throw new PhysicsError('invalid-state', `The ${status.backend} backend has no snapshots`)
  entities.hasSnapshots = true
  snapshot.engine = undefined
  snapshot.entities.save()
  snapshot.state.save(snapshot)
  snapshot.engineState.save(engine)
  snapshot.engine = engine
  snapshot.tick = clock.nextTick
}

/** Copies the whole world, between ticks. It fills and returns `reuse` if that is given, which allocates nothing. */
export function takeSnapshot(physics: Physics, reuse?: Snapshot): Snapshot {
  const simulation = simulationOf(physics)
  const snapshot =
    reuse === undefined ? new WorldSnapshot(simulation) : checkSnapshot(simulation, reuse, 'takeSnapshot: reuse')
  schedulerOf(physics).between('takeSnapshot', take, snapshot)
  return snapshot
}

/** Returns the function that tells bitECS's observers of the entities that have come back, if any have. */
function rewindOutsideEngine(snapshot: WorldSnapshot): (() => void) | undefined {
  const tellAdditions = snapshot.entities.restore()
  snapshot.state.load(snapshot)
  return tellAdditions
}

function restore(simulation: Simulation, snapshot: WorldSnapshot): void {
  const { link, entities, hooks, status } = simulation
  const { engine } = link
  if (snapshot.engine !== engine || !canSerialize(engine)) {
    throw new PhysicsError('invalid-state', 'This snapshot was taken before the backend was swapped')
  }
  // Observers run first on the world as it is, and then on the world as it was. What they change is undone each time.
  entities.isRestoring = true
  snapshot.entities.tellRemovals()
  const tellAdditions = status.isDisposed ? undefined : rewindOutsideEngine(snapshot)
  tellAdditions?.()
  entities.isRestoring = false
  if (status.isDisposed) return
  if (tellAdditions) rewindOutsideEngine(snapshot)
  snapshot.engineState.load(engine)
  hooks.onRestore.run()
  drawAll(simulation)
}

/** Puts the world back as it was, between ticks. The same calls then give the same bits and the same events. */
export function restoreSnapshot(physics: Physics, snapshot: Snapshot): void {
  const checked = checkSnapshot(simulationOf(physics), snapshot, 'restoreSnapshot: snapshot')
  schedulerOf(physics).between('restoreSnapshot', restore, checked)
}

/** Runs `callback` after each restore. No restore removes it. Returns the function that does. */
export function onRestore(physics: Physics, callback: () => void): () => void {
  return simulationOf(physics).hooks.onRestore.add(callback)
}
