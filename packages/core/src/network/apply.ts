import { addComponent, addEntity, entityExists, hasComponent, removeComponent, removeEntity } from 'bitecs'
import {
  check,
  ignoreCollision,
  ignoreUntilParted,
  type Physics,
  PhysicsError,
  type PhysicsSettings,
  restoreSnapshot,
  setParent,
  takeSnapshot,
} from '../api/index.js'
import { schedulerOf, simulationOf } from '../api/physics.js'
import { DYNAMIC, KINEMATIC } from '../base/roles.js'
import { areSame, checkRecord } from '../scene/json.js'
import { checkSettings } from '../tick/options.js'
import type { Simulation } from '../tick/simulation.js'
import { readWorldSettings } from './capture.js'
import { applyMotion, isAsleep, readVelocities } from './motion.js'
import type { StateNode } from './node.js'
import { atId, type EntityChange, Plan } from './plan.js'
import { type Replication, replicationOf } from './replication.js'
import type { Replicator } from './replicators.js'
import { keepAsleep } from './sleepers.js'
import { checkState, type EntityState, type NetworkState } from './state.js'

/** What `applyState` takes. */
export interface ApplyOptions {
  /** Makes the state's tick that of the world, as a late joiner needs. Default false. */
  setTick?: boolean
}

/** Carries out a plan. */
class Update {
  private readonly simulation: Simulation
  /** By network id, the nodes that have differed from the world. */
  private readonly changed = new Map<number, StateNode>()

  constructor(
    private readonly physics: Physics,
    private readonly replication: Replication,
    private readonly plan: Plan,
    private readonly precision: number,
  ) {
    this.simulation = simulationOf(physics)
  }

  /** Returns whether it has changed anything. */
  run(): boolean {
    const { plan, simulation } = this
    const hasSurplus = plan.surplus.size > 0
    this.restructure()
    this.changeComponents(plan.changes)
    // A feature may answer a change with changes of its own, as a ragdoll that goes limp does to its parts.
    const again = this.listFamilies(plan.changes.filter(mayHaveEffects))
    if (again.length > 0) {
      this.replication.catchUp()
      this.changeComponents(plan.compare(again))
    }
    this.replication.catchUp()
    this.changeExclusions()
    const moved = plan.targets.filter((target) => this.move(target))
    simulation.changes.apply()
    this.changeRunningStates(new Set(moved.filter(({ id }) => this.isKinematic(id)).map(idOfItem)))
    this.changeSleep()
    return hasSurplus || this.changed.size + moved.length > 0
  }

  private readonly entityOf = (id: number): number => {
    const entity = this.replication.ids.find(id)
    if (entity !== undefined) return entity
    throw new PhysicsError('no-entity', `The entity with the network id ${id} was removed while the state was applied`)
  }

  private forEach<Item>(
    items: Iterable<Item>,
    idOf: (item: Item) => number,
    act: (item: Item, entity: number) => void,
  ) {
    for (const item of items) {
      try {
        act(item, this.entityOf(idOf(item)))
      } catch (thrown) {
        throw atId(thrown, idOf(item))
      }
    }
  }

  /** Removes and adds entities, and gives them their parents. */
  private restructure(): void {
    const { physics, plan, replication } = this
    const { world, tree, entities, slots } = this.simulation
    const adopted = plan.changes.filter(({ own, node }) => !own || own.parent !== node.parent)
    // All leave their parents first, so that none goes with one that is removed, and no cycle arises on the way.
    for (const { target, own } of adopted) if (own) setParent(physics, this.entityOf(target.id), null)
    const generations = new Map(
      Array.from(plan.surplus, (entity) => [entity, entities.generation[physics.slotOf(entity)]]),
    )
    for (const [entity, generation] of generations) {
      if (entities.generation[physics.slotOf(entity)] === generation && entityExists(world, entity))
        removeEntity(world, entity)
    }
    plan.surplus.clear()
    for (const { target, own } of adopted) {
      if (!own) replication.ids.set(slots.idOf(entities.check(addEntity(world), 'A new entity')), target.id)
    }
    this.forEach(adopted, idOfChange, ({ node, own }, entity) => {
      const parent = node.parent === undefined ? 0 : this.entityOf(node.parent)
      if (parent === slots.idOf(tree.parent[slots.find(entity)])) return
      if (own) setParent(physics, entity, parent)
      else addComponent(world, entity, physics.components.Parent.with({ entity: parent }))
    })
  }

  private changeComponents(changes: readonly EntityChange[]): void {
    const { world } = this.physics
    const { names } = this.replication.replicators
    const rankOf = ({ name }: Replicator): number => names.indexOf(name)
    for (const { target, node } of changes) this.changed.set(target.id, node)
    this.forEach(changes, idOfChange, ({ removals }, entity) => {
      for (const { component } of removals.sort((a, b) => rankOf(b) - rankOf(a)))
        removeComponent(world, entity, component)
    })
    // Each kind of component may need those before it on any entity.
    const loads = changes.flatMap(({ target, loads }) => loads.map((load) => ({ ...load, id: target.id })))
    loads.sort((a, b) => rankOf(a.replicator) - rankOf(b.replicator))
    this.forEach(loads, idOfItem, ({ load, references }, entity) => load(entity, references.map(this.entityOf)))
  }

  /** The targets of these changes, and all below them. */
  private listFamilies(changes: readonly EntityChange[]): EntityState[] {
    const ids = new Set(changes.map(idOfChange))
    if (ids.size === 0) return []
    return this.plan.targets.filter(({ id, node }) => ids.has(id) || (ids.has(Number(node.parent)) && ids.add(id)))
  }

  private changeExclusions(): void {
    const { physics } = this
    const { filter, slots } = this.simulation
    const { ids } = this.replication
    this.forEach(this.changed, idOfEntry, ([, { ignores = [], parting = [] }], entity) => {
      const wanted = new Set(ignores.map(this.entityOf))
      const slot = slots.find(entity)
      const present = new Set(Array.from(filter.ignored.partnersOf(slot), (other) => slots.idOf(other)))
      for (const other of present) {
        if (!wanted.has(other) && ids.of(other) !== undefined) ignoreCollision(physics, entity, other, false)
      }
      for (const other of wanted) if (!present.has(other)) ignoreCollision(physics, entity, other)
      // A pair that is parting only here ends by itself.
      for (const other of parting.map(this.entityOf)) {
        if (!filter.exclusions.partnersOf(slot).has(slots.find(other))) ignoreUntilParted(physics, entity, other)
      }
    })
  }

  /** Returns whether its motion or its sleep differed. */
  private move({ id, motion, asleep }: EntityState): boolean {
    if (!motion) return false
    const slot = this.slotOf(id)
    return applyMotion(this.simulation, slot, motion, this.precision) || asleep !== isAsleep(this.simulation, slot)
  }

  private slotOf(id: number): number {
    return this.physics.slotOf(this.entityOf(id))
  }

  private isKinematic(id: number): boolean {
    const { bodies } = this.simulation
    return bodies.motion[bodies.ofEntity[this.slotOf(id)]] === KINEMATIC
  }

  /** `moved` are kinematic bodies, whose velocities and sleep are part of their running state. */
  private changeRunningStates(moved: ReadonlySet<number>): void {
    const { physics, plan, changed, precision } = this
    const { Rigidbody } = physics.components
    const targets = plan.targets.filter(({ id }) => changed.has(id) || moved.has(id))
    if (targets.length === 0) return
    const replicators = this.replication.replicators.inUse.filter(({ running }) => running)
    // Bodies come last, since a feature may still change them.
    replicators.sort((a, b) => Number(a.component === Rigidbody) - Number(b.component === Rigidbody))
    for (const replicator of replicators) {
      const { name, component, running } = replicator
      this.forEach(targets, idOfItem, ({ node, motion, asleep }, entity) => {
        if (!hasComponent(physics.world, entity, component)) return
        const state = plan.readRunning(replicator, checkRecord(node.state ?? {}, 'state')[name], this.entityOf)
        if (component !== Rigidbody || !motion) return running?.write(entity, state)
        const { bodies } = this.simulation
        const slot = physics.slotOf(entity)
        const isDynamic = bodies.motion[bodies.ofEntity[slot]] === DYNAMIC
        // Dynamic bodies are put to sleep together, afterwards.
        const sleep = { asleep: isDynamic ? isAsleep(this.simulation, slot) : asleep, started: true }
        running?.write(entity, { ...checkRecord(state, name), ...readVelocities(motion, precision), ...sleep })
      })
    }
  }

  private changeSleep(): void {
    const { bodies } = this.simulation
    this.replication.catchUp()
    const sleepers: number[] = []
    for (const { id, motion, asleep } of this.plan.targets) {
      const body = motion ? bodies.ofEntity[this.slotOf(id)] : 0
      if (bodies.motion[body] !== DYNAMIC || !bodies.simulated[body]) continue
      if (asleep) sleepers.push(body)
      else if (bodies.asleep[body]) bodies.wake(body)
    }
    keepAsleep(this.simulation, sleepers)
  }
}

/** False for a new entity, which is loaded as from a scene, and for one that only moves. */
function mayHaveEffects({ own, node, isSameKind, removals, loads }: EntityChange): boolean {
  if (!own) return false
  const movesOnly = removals.length === 0 && loads.every(({ replicator }) => replicator.name === 'Transform')
  return !movesOnly || !isSameKind || own.parent !== node.parent
}

const idOfItem = ({ id }: { id: number }): number => id
const idOfChange = ({ target }: EntityChange): number => target.id
const idOfEntry = ([id]: [number, unknown]): number => id

/** Some settings can only be refused by the entity that gets them, so a change of components needs a way back. */
function prepareUndo(physics: Physics, replication: Replication): (() => void) | undefined {
  const { engine } = simulationOf(physics).link
  if (!engine.serialize) return undefined
  const snapshot = takeSnapshot(physics, replication.undo?.engine === engine ? replication.undo.snapshot : undefined)
  replication.undo = { snapshot, engine }
  return () => restoreSnapshot(physics, snapshot)
}

/**
 * Makes the world as a state has it, between ticks: all of it, or none and an error. What is so already is left alone. A
 * state of the whole world also removes the entities that it lacks, but for prefabs and those with `NotReplicated`.
 * Returns whether the world differed from the state.
 */
export function applyState(physics: Physics, state: NetworkState, options: ApplyOptions = {}): boolean {
  const simulation = simulationOf(physics)
  const checked = checkState(state, 'applyState: state')
  const { setTick } = check.settings<ApplyOptions>({ setTick: check.boolean })(options, 'applyState')
  // This only refuses a call inside a tick. The work cannot run within it, since it takes a snapshot.
  schedulerOf(physics).between('applyState', () => {}, undefined)
  const { settings, precision } = checked.header
  const tickRate = checkSettings(settings ?? {}, 'state.settings').tickRate ?? simulation.clock.tickRate
  const replication = replicationOf(physics)
  replication.catchUp()
  const plan = new Plan(physics, replication, checked, { tick: checked.tick, tickRate })

  const hasNewSettings = settings !== undefined && !areSame(settings, readWorldSettings(simulation))
  const isSimple = !hasNewSettings && plan.changes.length === 0 && plan.surplus.size === 0
  const undo = isSimple ? undefined : prepareUndo(physics, replication)
  try {
    // They have been checked.
    if (hasNewSettings) physics.configure(settings as PhysicsSettings)
    const hasDiffered = new Update(physics, replication, plan, precision).run()
    if (setTick) simulation.clock.nextTick = checked.tick
    return hasDiffered || hasNewSettings
  } catch (thrown) {
    if (!simulation.status.isDisposed) undo?.()
    throw thrown
  }
}
