import { addComponent, getAllEntities, hasComponent, type World } from 'bitecs'
import type { Backend, Engine } from '../backend/engine.js'
import * as check from '../base/checks.js'
import { Clock } from '../base/clock.js'
import { messageOf, PhysicsError } from '../base/errors.js'
import { nearlyEqual } from '../base/math/pose.js'
import { StateStore } from '../base/store/state-store.js'
import { compileJointKernel } from '../kernel/joint-kernel.js'
import { startSpaceKernel } from '../kernel/space-kernel.js'
import { compileTableKernel, TableMemory } from '../kernel/table-kernel.js'
import { BodyTable } from '../state/bodies/body-table.js'
import { isBitecsWorld, mendEntityIndex, slotMaskOf } from '../state/components/bitecs-internals.js'
import { assertHasJoints } from '../step/joints/joint-link.js'
import type { CheckedSettings, FixedOptions } from '../tick/options.js'
import { checkBackend, checkOptions, checkSettings, type PhysicsOptions } from '../tick/options.js'
import { Scheduler } from '../tick/scheduler.js'
import { createSimulation, type Simulation } from '../tick/simulation.js'
import { defineCollider } from './components/collider.js'
import { defineContactListener } from './components/contact-listener.js'
import { defineParent } from './components/parent.js'
import { defineRigidbody } from './components/rigidbody.js'
import { defineTransforms } from './components/transform.js'
import { addContactListener } from './contacts/operations.js'
import { defineJoint } from './joints/component.js'
import { internals, type Physics, type PhysicsComponents } from './physics.js'

/** The live physics of each world; `undefined` while its engine loads. */
const ofWorld = new WeakMap<World, Physics | undefined>()

/** The world's live physics, if it has one. */
export function getPhysics<W extends World>(world: W): Physics<W> | undefined
export function getPhysics(world: World): Physics | undefined {
  return ofWorld.get(world)
}

/** Loads the backend's engine and adds physics to a world. */
export async function createPhysics<W extends World>(world: W, options: PhysicsOptions): Promise<Physics<W>> {
  const checked = checkOptions(options)
  checkWorld(world)
  mendEntityIndex(world)
  ofWorld.set(world, undefined)
  try {
    const store = new StateStore(checked.maxEntities + 1, slotMaskOf(world))
    const settings = store.value<CheckedSettings>(checked)
    const clock = store.add(new Clock(settings))
    startSpaceKernel()
    const [jointKernel, tableKernel] = await Promise.all([compileJointKernel(), compileTableKernel()])
    const tables = new TableMemory(tableKernel, store.capacity)
    const bodies = new BodyTable(store, tables, clock)
    const engine = await loadEngine(checked.backend, checked, bodies)
    engine.setSolverIterations?.(checked.solverIterations)
    const physics = present(
      world,
      createSimulation(world, checked, { store, settings, clock, bodies, engine, jointKernel, tables }),
    )
    ofWorld.set(world, physics)
    return physics
  } catch (thrown) {
    ofWorld.delete(world)
    throw thrown
  }
}

function checkWorld(world: World): void {
  if (!isBitecsWorld(world)) check.refuse('world', "a world from bitECS's createWorld", world)
  if (ofWorld.has(world)) throw new PhysicsError('invalid-state', 'This world already has physics: dispose that first')
}

function asBackendError(backend: Backend, cause: unknown): PhysicsError {
  if (cause instanceof PhysicsError) return cause
  return new PhysicsError('backend-failed', `The ${backend.name} backend failed to start: ${messageOf(cause)}`, {
    cause,
  })
}

async function loadEngine(backend: Backend, options: FixedOptions, bodies: BodyTable): Promise<Engine> {
  const { maxBodies, maxEntities } = options
  try {
    return await backend.createEngine({ maxBodies, maxIds: maxEntities + 1, states: bodies.states })
  } catch (cause) {
    throw asBackendError(backend, cause)
  }
}

async function swapBackend(simulation: Simulation, backend: Backend): Promise<void> {
  simulation.assertLive()
  const engine = await loadEngine(checkBackend(backend, 'backend'), simulation.options, simulation.bodies)
  try {
    simulation.assertLive()
    if (simulation.joints.all.count > 0) assertHasJoints(engine, backend.name)
    engine.setSolverIterations?.(simulation.settings.value.solverIterations)
    simulation.link.replace(engine)
    simulation.jointLink.refill()
    simulation.loadContacts.forget()
    simulation.status.backend = backend.name
  } catch (cause) {
    engine.dispose()
    throw asBackendError(backend, cause)
  }
}

function configure({ settings, link, waking }: Simulation, value: unknown): void {
  const changes = checkSettings(value, 'configure')
  const hasNewGravity = changes.gravity !== undefined && !nearlyEqual(changes.gravity, settings.value.gravity)
  settings.value = { ...settings.value, ...changes }
  if (changes.solverIterations) link.engine.setSolverIterations?.(changes.solverIterations)
  if (!hasNewGravity) return
  link.setGravity(settings.value.gravity)
  waking.wakeAll()
}

function dispose({ world, status, hooks, listeners, entities, registry, link, space, faults }: Simulation): void {
  if (status.isDisposing) return
  status.isDisposing = true
  try {
    // The game's callbacks and its onRemove observers may still use the physics here.
    hooks.onDispose.run()
    entities.dispose()
    registry.dispose(getAllEntities(world))
  } finally {
    status.isDisposed = true
    for (const callbacks of Object.values(hooks)) callbacks.clear()
    listeners.clear()
    link.engine.dispose()
    space.dispose()
    ofWorld.delete(world)
  }
  faults.deliver()
}

function defineComponents(simulation: Simulation): PhysicsComponents {
  const { registry, entities, tree, transforms, interpolation, changes } = simulation
  const components = {
    ...defineTransforms(registry, transforms, interpolation),
    Parent: defineParent(registry, entities, tree, transforms, changes),
    Collider: defineCollider(registry, simulation.colliders, changes),
    Rigidbody: defineRigidbody(registry, simulation.bodies, simulation.velocities, changes),
    ContactListener: defineContactListener(simulation.store, registry, simulation.listeners),
    Joint: defineJoint(simulation),
  }
  if (transforms.fields.borrowsAny) addTransformsUnasked(simulation, components)
  return components
}

/** The game's own arrays place an entity with no `Transform` added, but saves, states, copies and shifts go by that. */
function addTransformsUnasked({ world, registry, slots }: Simulation, { Transform, Joint }: PhysicsComponents): void {
  registry.onUse.push((slot) => {
    const id = slots.idOf(slot)
    if (!hasComponent(world, id, Transform) && !hasComponent(world, id, Joint))
      addComponent(world, id, Transform.with())
  })
}

/** The game's view of a simulation. */
function present<W extends World>(world: W, simulation: Simulation): Physics<W> {
  const { clock, options } = simulation
  const { mask } = simulation.slots
  const scheduler = new Scheduler(simulation)
  /** Swaps take effect in the order in which they were asked for. */
  let lastSwap: Promise<unknown> = Promise.resolve()
  const live = (): Simulation => {
    simulation.assertLive()
    return simulation
  }

  const physics: Physics<W> = {
    world,
    components: defineComponents(simulation),
    maxEntities: options.maxEntities,
    slotOf: (entity) => entity & mask,
    get alpha() {
      return clock.alpha
    },
    get ticks() {
      return clock.nextTick
    },
    get isReplaying() {
      return clock.isReplaying
    },
    update: (seconds) =>
      scheduler.frame('update', Math.min(check.nonNegative(seconds, 'seconds'), options.maxFrameTime)),
    tick: () => scheduler.frame('tick', 1 / clock.tickRate, 1),
    onTick: (system) => live().hooks.onTick.add(system),
    afterTick: (system) => live().hooks.afterTick.add(system),
    addContactListener: (listener, listenerOptions) => addContactListener(live(), listener, listenerOptions),
    configure: (settings) => configure(live(), settings),
    setBackend(backend) {
      const swap = lastSwap.then(() => swapBackend(simulation, backend))
      lastSwap = swap.catch(() => undefined)
      return swap
    },
    dispose: () => dispose(simulation),
  }
  internals.set(physics, { simulation, scheduler })
  return physics
}
