import { removeEntity, type World } from 'bitecs'
import type { Engine } from '../backend/engine.js'
import { Callbacks } from '../base/callbacks.js'
import type { Clock } from '../base/clock.js'
import { PhysicsError } from '../base/errors.js'
import { Faults } from '../base/faults.js'
import { OccasionalSystems } from '../base/occasional-systems.js'
import type { StateStore } from '../base/store/state-store.js'
import type { Value } from '../base/store/values.js'
import type { TableMemory } from '../kernel/table-kernel.js'
import type { WasmModule } from '../kernel/wasm.js'
import type { BodyTable } from '../state/bodies/body-table.js'
import { Forces } from '../state/bodies/forces.js'
import { Kinematics } from '../state/bodies/kinematics.js'
import { Velocities } from '../state/bodies/velocities.js'
import { ColliderTable } from '../state/colliders/collider-table.js'
import { Filter } from '../state/colliders/filter.js'
import { Layers } from '../state/colliders/layers.js'
import { BorrowedFields } from '../state/components/borrowed-fields.js'
import { Entities } from '../state/components/entities.js'
import { ComponentRegistry } from '../state/components/registry.js'
import { WatchedFields } from '../state/components/watched-fields.js'
import { ContactListeners } from '../state/contacts/listeners.js'
import { PairTable } from '../state/contacts/pair-table.js'
import { Transforms } from '../state/hierarchy/transforms.js'
import { Tree } from '../state/hierarchy/tree.js'
import { Interpolation } from '../state/interpolation.js'
import { JointTable } from '../state/joints/joint-table.js'
import type { JointBreak } from '../state/joints/settings.js'
import { Paths } from '../state/paths.js'
import { Space } from '../state/space.js'
import { Assembler } from '../step/bodies/assembler.js'
import { Changes } from '../step/bodies/changes.js'
import { EngineLink } from '../step/bodies/engine-link.js'
import { ForcedSleep } from '../step/bodies/forced-sleep.js'
import { ReadBack } from '../step/bodies/read-back.js'
import { Waking } from '../step/bodies/waking.js'
import { Clearances } from '../step/ccd/clearances.js'
import { Containment } from '../step/ccd/containment.js'
import { ContinuousCollision } from '../step/ccd/continuous.js'
import { HitManifold } from '../step/ccd/hit-manifold.js'
import { HitSolver } from '../step/ccd/hit-solver.js'
import { Slicer } from '../step/ccd/slicer.js'
import { Sweeper } from '../step/ccd/sweeper.js'
import { ContactDelivery } from '../step/contacts/delivery.js'
import { EnergyLimit } from '../step/contacts/energy-limit.js'
import { ContactLifecycle } from '../step/contacts/lifecycle.js'
import { Overlaps } from '../step/contacts/overlaps.js'
import { ContactRecorder } from '../step/contacts/recorder.js'
import { RollingResistance } from '../step/contacts/rolling-resistance.js'
import { Strikes } from '../step/contacts/strikes.js'
import { Effort } from '../step/effort/effort.js'
import { JointLink } from '../step/joints/joint-link.js'
import { JointMonitor } from '../step/joints/joint-monitor.js'
import { JointSleep } from '../step/joints/joint-sleep.js'
import { LoadContacts } from '../step/joints/load-contacts.js'
import { JointProjection } from '../step/joints/projection.js'
import { OneWay } from '../step/surfaces/one-way.js'
import { FeatureRegistry } from './features.js'
import type { CheckedSettings, FixedOptions } from './options.js'
import { FrameMeter } from './stats.js'

/**
 * The modules of one `physics`, wired together. It has no behaviour of its own: each module is given the few others
 * that it needs, and only the tick and the public functions see the whole.
 */
export type Simulation = ReturnType<typeof createSimulation>

/** What has to exist before an engine can be loaded, and that engine. */
interface Foundation {
  store: StateStore
  settings: Value<CheckedSettings>
  clock: Clock
  bodies: BodyTable
  engine: Engine
  jointKernel: WasmModule
  tables: TableMemory
}

export function createSimulation(world: World, options: FixedOptions, foundation: Foundation) {
  const { store, settings, clock, bodies, engine, jointKernel, tables } = foundation
  const { slots } = store
  const status = { backend: options.backend.name, isDisposing: false, isDisposed: false }
  function assertLive(): void {
    if (status.isDisposed) throw new PhysicsError('disposed', 'This physics has been disposed')
  }

  const faults = new Faults(options.onError, slots)
  const entities = new Entities(world, store)
  const { capacity } = entities
  const registry = new ComponentRegistry(store, entities, assertLive)

  const tree = new Tree(store)
  const roles = store.column(Uint8Array)
  const interpolation = new Interpolation(store, tables, tree, roles, clock)
  const poseFields =
    options.transform.length > 0
      ? new BorrowedFields(store, tables, entities, options.transform)
      : new WatchedFields(store, tables, tables.poseFields)
  const transforms = new Transforms(store, tables, poseFields, entities, tree, roles, interpolation, faults)

  const layers = new Layers(store)
  const colliders = new ColliderTable(store, layers)
  const filter = new Filter(store, colliders, bodies, tree)
  const paths = new Paths(capacity, bodies)
  const space = new Space(store, bodies, colliders, paths, clock)

  const velocities = new Velocities(store, tables, faults)
  const kinematics = new Kinematics(store, bodies, transforms, velocities, clock)
  const forces = new Forces(store, bodies, clock)
  const joints = new JointTable(store, faults)
  const bodyParts = { bodies, colliders, transforms, velocities, kinematics, space, joints }
  const assembler = new Assembler(store, { ...bodyParts, forces, filter, faults }, options.maxBodies)
  const onPrefabChange = (entity: number): void => registry.reconcile(entity)
  const changes = new Changes(store, { ...bodyParts, entities, tree, assembler, onPrefabChange })
  const reject = (body: number): void => assembler.withdraw(body)
  const link = new EngineLink(store, engine, settings.value.gravity, { bodies, colliders, filter, faults, reject })
  const readBack = new ReadBack({ tables, bodies, tree, transforms, interpolation, faults })

  const isInPrefab = (entity: number): boolean => changes.isInPrefab(entity)
  const pairs = new PairTable(store)
  const jointSleep = new JointSleep(store, { ...bodyParts, pairs, settings, clock })
  const jointLink = new JointLink(store, { ...bodyParts, filter, link, jointSleep, faults, isInPrefab })
  const jointMonitor = new JointMonitor({ ...bodyParts, jointLink, link })

  const listeners = new ContactListeners(store)
  const strikes = new Strikes(bodies, colliders, space)
  const recorder = new ContactRecorder(store, pairs, bodies, colliders, strikes, clock)
  const sweeper = new Sweeper(colliders, paths)
  const contactParts = { bodies, colliders, filter, space, recorder }
  const overlaps = new Overlaps({ ...contactParts, pairs, strikes, paths, sweeper }, capacity)
  const lifecycle = new ContactLifecycle(store, { ...contactParts, entities, pairs, overlaps, listeners, clock })
  const delivery = new ContactDelivery(listeners, layers, entities, faults)
  const waking = new Waking(bodies, colliders, pairs, filter, space)
  const forcedSleep = new ForcedSleep(store, { ...bodyParts, ...contactParts, forces, pairs })

  const oneWay = new OneWay(store, { ...contactParts, pairs, paths, link, clock })
  const manifold = new HitManifold({ ...contactParts, sweeper })
  const hitSolver = new HitSolver({ ...contactParts, paths, strikes, manifold, settings })
  const ccd = new ContinuousCollision({ ...contactParts, paths, sweeper, hitSolver, oneWay })
  const projection = new JointProjection({ ...contactParts, joints, paths, jointKernel }, capacity)
  const loadContacts = new LoadContacts(store, { ...contactParts, joints, pairs, link })
  const solverParts = { ...bodyParts, pairs, groups: recorder.groups, link, clock }
  const effort = new Effort(store, solverParts)
  const rollingResistance = new RollingResistance(capacity, { ...solverParts, forces })
  const energyLimit = new EnergyLimit(capacity, { ...bodyParts, forces, paths, settings })
  const clearances = new Clearances(store, bodies, colliders, space)
  const containment = new Containment(store, { ...contactParts, pairs, paths, clearances, ccd })
  const slicer = new Slicer({ bodies, colliders, filter, space, paths })

  entities.onAdopt.push((entity) => transforms.reset(entity))
  entities.onForget((entity) => {
    while (tree.firstChild[entity] !== 0) {
      const child = tree.firstChild[entity]
      tree.link(child, 0)
      removeEntity(world, slots.idOf(child))
    }
    listeners.removeAllOf(entity)
    lifecycle.endAllOf(entity)
    filter.forget(entity)
    oneWay.drop(entity, 0)
    bodies.impulseTakers.delete(entity)
    registry.dropAll(entity)
    bodies.mover[entity] = 0
    assembler.dismantle(entity)
    tree.link(entity, 0)
    interpolation.forget(entity)
  })

  const hooks = {
    onFrame: new Callbacks<number, void>('onFrame', faults, store),
    beforeTicks: new Callbacks<number, void>('beforeTicks', faults, store),
    onTick: new Callbacks<number, number>('onTick', faults, store),
    beforeStep: new Callbacks<number, number>('beforeStep', faults, store),
    afterTargets: new Callbacks<number, number>('afterTargets', faults, store),
    beforeListeners: new OccasionalSystems('afterMoves', faults, store),
    afterContacts: new OccasionalSystems('afterContacts', faults, store),
    beforeEngine: new OccasionalSystems('beforeEngine', faults, store),
    atTickEnd: new OccasionalSystems('atTickEnd', faults, store),
    onJointBreak: new Callbacks<JointBreak, void>('onJointBreak', faults, store),
    onPutToSleep: new Callbacks<number, void>('onPutToSleep', faults, store),
    afterTick: new Callbacks<number, number>('afterTick', faults, store),
    // These cannot affect a tick, so they are not state.
    onRestore: new Callbacks<void, void>('onRestore', faults),
    onRenderTransforms: new Callbacks<Int32Array, number>('onRenderTransforms', faults),
    onDispose: new Callbacks<void, void>('onDispose', faults),
  }

  return {
    ...bodyParts,
    ...contactParts,
    world,
    options,
    settings,
    store,
    slots,
    meter: new FrameMeter(),
    features: new FeatureRegistry(store),
    status,
    assertLive,
    clock,
    faults,
    hooks,
    entities,
    registry,
    tree,
    interpolation,
    layers,
    paths,
    forces,
    assembler,
    changes,
    link,
    readBack,
    jointLink,
    jointMonitor,
    jointSleep,
    projection,
    loadContacts,
    pairs,
    listeners,
    strikes,
    overlaps,
    lifecycle,
    delivery,
    waking,
    forcedSleep,
    oneWay,
    ccd,
    containment,
    energyLimit,
    slicer,
    effort,
    rollingResistance,
  }
}
