import {
  type Archive,
  type BodyDescription,
  type BodyPart,
  type ColliderDescription,
  type Engine,
  type EngineJoints,
  type EngineSettings,
  type EngineStats,
  type Geometry,
  type MeshData,
  PhysicsError,
  type StepResult,
  type Vec3,
  type Work,
} from '@bitphys/core/backend'
import { Bodies } from './bodies.js'
import { type Capacity, capacityFor } from './capacity.js'
import { checkLayout } from './check-layout.js'
import { Colliders } from './colliders.js'
import { ContactRoom } from './contact-room.js'
import { Effort } from './effort.js'
import { Heap } from './heap.js'
import { Joints } from './joints.js'
import { LiveTables } from './live-tables.js'
import { type JoltInstance, MAX_PAGES, PAGE_BYTES } from './load.js'
import { Shapes } from './shapes.js'
import { StepModule } from './step-module.js'
import { System } from './system.js'
import { TreeRebuilds } from './tree-rebuilds.js'

/** A full world must fit the largest heap, though only an empty one is allocated now. */
function checkRoom(heap: Heap, { heapBytes, startBytes }: Capacity, maxBodies: number): void {
  try {
    heap.reserve(heapBytes < MAX_PAGES * PAGE_BYTES ? startBytes : heapBytes, `a world with maxBodies ${maxBodies}`)
  } catch (error) {
    if (!(error instanceof PhysicsError)) throw error
    throw new PhysicsError(error.code, error.message, { field: 'maxBodies', value: maxBodies })
  }
}

function createWorld(instance: JoltInstance, settings: EngineSettings) {
  const { jolt } = instance
  const { maxBodies, maxIds } = settings
  const heap = new Heap(jolt)
  const capacity = capacityFor(settings)
  checkRoom(heap, capacity, maxBodies)
  const system = new System(jolt, heap, capacity)
  const shapes = new Shapes(jolt, heap, instance.standIns)
  checkLayout(jolt, heap, system, shapes)
  const hasOwnBroadPhase = instance.standIns.includes('broad phase')
  const room = new ContactRoom(heap, system, capacity, hasOwnBroadPhase)
  const colliders = new Colliders(heap, maxIds)
  const stepModule = new StepModule(instance, heap, system, colliders, room, capacity, maxBodies)
  const effort = new Effort(heap, system.iterationsAt, maxIds)
  const bodies = new Bodies(jolt, heap, system, shapes, colliders, stepModule, effort, settings, capacity)
  const joints = new Joints(instance, heap, system, bodies, effort)
  const treeRebuilds = hasOwnBroadPhase ? undefined : new TreeRebuilds(jolt, heap, system, maxBodies)
  const liveTables = new LiveTables(instance, heap, system, stepModule)
  const state = [
    liveTables,
    heap.map,
    room,
    system,
    shapes,
    colliders,
    effort,
    bodies,
    joints,
    ...(treeRebuilds ? [treeRebuilds] : []),
  ]
  return {
    jolt,
    heap,
    system,
    shapes,
    colliders,
    stepModule,
    effort,
    bodies,
    joints,
    treeRebuilds,
    state,
  }
}

type World = ReturnType<typeof createWorld>

/** One world, alone in its instance of Jolt. */
export class JoltEngine implements Engine {
  readonly keepsRidersAwake = true
  private live: World | undefined

  constructor(instance: JoltInstance, settings: EngineSettings) {
    this.live = createWorld(instance, settings)
    this.setGravity([0, 0, 0])
  }

  protected get world(): World {
    if (!this.live) throw new PhysicsError('disposed', 'This Jolt world has been disposed')
    return this.live
  }

  setGravity(gravity: Vec3): void {
    const { jolt, heap, system, stepModule } = this.world
    jolt.PhysicsSystem_SetGravity_1(system.address, heap.vector(gravity))
    stepModule.setGravity(gravity)
  }

  setSolverIterations(count: number): void {
    const { effort, joints } = this.world
    effort.setWorldIterations(count)
    joints.updateIterations()
  }

  setEffort(body: number, iterations: number, limit: number): void {
    const { effort, bodies } = this.world
    effort.set(bodies.addressOf(body), iterations, limit)
  }

  get joints(): EngineJoints {
    return this.world.joints.solver
  }

  prepareMesh(data: MeshData): Work {
    return this.world.shapes.prepare(data)
  }

  createShape(geometry: Geometry): void {
    this.world.shapes.create(geometry)
  }

  prepareBody(parts: readonly BodyPart[]): void {
    this.world.shapes.prepareBody(parts)
  }

  destroyShape(geometry: Geometry): void {
    this.world.shapes.destroy(geometry)
  }

  setCollider(id: number, collider: ColliderDescription): void {
    this.world.colliders.set(id, collider)
  }

  refilter(body: number): void {
    this.world.bodies.refilter(body)
  }

  addBodies(bodies: readonly BodyDescription[]): void {
    this.world.treeRebuilds?.beforeAdding(bodies.length)
    this.world.bodies.add(bodies)
  }

  tuneBody(body: BodyDescription): void {
    this.world.bodies.tune(body)
  }

  removeParts(body: number, colliders: ReadonlySet<number>): void {
    this.world.bodies.switchOffParts(body, colliders)
    this.refilter(body)
  }

  removeBodies(bodies: readonly number[]): void {
    this.world.bodies.remove(bodies)
  }

  movePose(body: number): void {
    this.world.bodies.movePose(body)
  }

  shiftOrigin(offset: Vec3): void {
    this.world.bodies.shift(offset)
  }

  moveVelocity(body: number): void {
    this.world.bodies.moveVelocity(body)
  }

  wake(body: number): void {
    this.world.bodies.wake(body)
  }

  applyForce(body: number, force: Vec3, torque: Vec3): void {
    this.world.bodies.applyForce(body, force, torque)
  }

  step(seconds: number, slices: number): StepResult {
    const { heap, system, stepModule, effort, joints, treeRebuilds } = this.world
    heap.checkIntact()
    treeRebuilds?.beforeStep()
    joints.solver.regroup()
    if (effort.beginStep(slices)) joints.updateIterations()
    stepModule.beginStep(seconds)
    system.step(seconds, slices)
    return stepModule.endStep()
  }

  serialize(archive: Archive): void {
    this.world.heap.checkIntact()
    this.world.state.forEach(archive.part)
  }

  getStats(): EngineStats {
    const { heap, shapes, bodies } = this.world
    return { heapBytes: heap.allocatedBytes, bodies: bodies.count, shapes: shapes.count, threads: 1 }
  }

  /** Nothing else lives in the instance, so the garbage collector takes it whole. */
  dispose(): void {
    this.live = undefined
  }
}
