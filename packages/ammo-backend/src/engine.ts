import {
  type Archive,
  type BodyDescription,
  type ColliderDescription,
  type Engine,
  type EngineStats,
  type Geometry,
  readVector,
  type Serializable,
  STATE_ANGULAR,
  STATE_LINEAR,
  STATE_STRIDE,
  type StepResult,
  type Vec3,
} from '@bitphys/core/backend'
import { Bodies } from './bodies.js'
import { BroadPhase } from './broad-phase.js'
import { Colliders } from './colliders.js'
import { Contacts } from './contacts.js'
import type { Heap } from './heap.js'
import { Integrator } from './integrator.js'
import { Islands } from './islands.js'
import { Joints } from './joints.js'
import { createConfiguration, Detector } from './narrow-phase/detector.js'
import { NarrowPhase } from './narrow-phase/narrow-phase.js'
import { NearMisses } from './narrow-phase/near-misses.js'
import { Seams } from './narrow-phase/seams.js'
import { Pairs } from './pairs.js'
import { Shapes } from './shapes.js'
import { Sleep } from './sleep.js'
import { Rows } from './solver/rows.js'
import { Solver } from './solver/solver.js'
import { SolverBodies } from './solver/solver-bodies.js'
import { Wedges } from './solver/wedges.js'
import { Wheels } from './solver/wheels.js'

/** One world. It runs Bullet's broad phase, narrow phase and solver in turn, and does its own work between them. */
export class AmmoEngine implements Engine {
  private readonly result: StepResult = {
    bodyCount: 0,
    bodyIds: new Int32Array(0),
    bodyStates: new Float32Array(0),
    bodyAsleep: new Uint8Array(0),
    contactCount: 0,
    contactInts: new Int32Array(0),
    contactFloats: new Float32Array(0),
    // Every list grows as it must.
    overflowed: false,
  }
  private readonly shapes: Shapes
  private readonly colliders: Colliders
  private readonly broadPhase: BroadPhase
  private readonly bodies: Bodies
  readonly joints: Joints
  private readonly pairs: Pairs
  private readonly seams: Seams
  private readonly nearMisses: NearMisses
  private readonly wedges: Wedges
  private readonly wheels: Wheels
  private readonly contacts: Contacts
  private readonly integrator: Integrator
  private readonly islands: Islands
  private readonly solver: Solver
  private readonly sleep: Sleep
  private readonly state: readonly Serializable[]
  private isUniform = true

  constructor(
    private readonly heap: Heap,
    maxIds: number,
    states: Float64Array,
    jointKernel: WebAssembly.Module,
  ) {
    const configuration = createConfiguration(heap)
    const dispatcher = heap.call('btCollisionDispatcher_btCollisionDispatcher_1', configuration)
    const solver = heap.call('btSequentialImpulseConstraintSolver_btSequentialImpulseConstraintSolver_0')
    this.broadPhase = new BroadPhase(heap, dispatcher)
    // Bullet's world stays empty. It is the only way to get the settings of the dispatcher and of the solver.
    const components = [dispatcher, this.broadPhase.address, solver, configuration]
    const world = heap.call('btDiscreteDynamicsWorld_btDiscreteDynamicsWorld_4', ...components)
    const detector = new Detector(
      heap,
      configuration,
      dispatcher,
      heap.call('btDiscreteDynamicsWorld_getDispatchInfo_0', world),
    )
    const solverInfo = heap.call('btDiscreteDynamicsWorld_getSolverInfo_0', world)

    this.shapes = new Shapes(heap)
    this.colliders = new Colliders(maxIds)
    this.bodies = new Bodies(heap, this.shapes, this.broadPhase, states, maxIds)
    this.joints = new Joints(heap, this.bodies, jointKernel)
    const narrowPhase = new NarrowPhase(heap, detector)
    this.pairs = new Pairs(heap, this.bodies, this.colliders, this.broadPhase, narrowPhase, maxIds)
    this.seams = new Seams(heap)
    this.nearMisses = new NearMisses(heap, narrowPhase)
    this.wedges = new Wedges(heap)
    this.wheels = new Wheels(heap)
    this.contacts = new Contacts(heap, this.result)
    this.integrator = new Integrator(heap)
    this.islands = new Islands(heap)
    const solverBodies = new SolverBodies(heap, solver, this.integrator)
    const rows = new Rows(heap, solver, solverBodies, this.colliders, this.integrator)
    this.solver = new Solver(heap, solver, solverInfo, solverBodies, rows, this.contacts, this.joints)
    this.sleep = new Sleep(heap)
    const { shapes, colliders, broadPhase, bodies, joints, pairs, nearMisses, wedges } = this
    this.state = [heap.map, shapes, colliders, broadPhase, bodies, joints, detector, pairs, nearMisses, wedges, rows]
  }

  setGravity(gravity: Vec3): void {
    readVector(this.integrator.gravity, gravity)
  }

  setUniformGravity(isUniform: boolean): void {
    this.isUniform = isUniform
  }

  setSolverIterations(count: number): void {
    this.solver.iterations = count
  }

  setEffort(id: number, iterations: number, limit: number): void {
    const body = this.bodies.get(id)
    body.effort = iterations
    body.effortLimit = limit
  }

  createShape(geometry: Geometry): void {
    this.shapes.create(geometry)
  }

  destroyShape(geometry: Geometry): void {
    this.shapes.destroy(geometry)
  }

  setCollider(id: number, collider: ColliderDescription): void {
    this.colliders.set(id, collider)
  }

  refilter(): void {
    // No pair remembers a filter or a material.
  }

  addBodies(bodies: readonly BodyDescription[]): void {
    for (let index = 0; index < bodies.length; index++) this.bodies.add(bodies[index])
  }

  tuneBody(body: BodyDescription): void {
    this.bodies.tune(body)
  }

  removeParts(body: number, colliders: ReadonlySet<number>): void {
    this.bodies.removeParts(this.bodies.get(body), colliders)
  }

  removeBodies(bodies: readonly number[]): void {
    for (let index = 0; index < bodies.length; index++) this.bodies.remove(this.bodies.get(bodies[index]))
  }

  movePose(body: number): void {
    this.bodies.movePose(this.bodies.get(body))
  }

  shiftOrigin(offset: Vec3): void {
    this.bodies.shift(offset)
  }

  moveVelocity(body: number): void {
    this.bodies.moveVelocity(this.bodies.get(body))
  }

  wake(body: number): void {
    this.bodies.wake(this.bodies.get(body))
  }

  applyForce(body: number, force: Vec3, torque: Vec3): void {
    this.integrator.addForce(this.bodies.get(body), force, torque)
  }

  step(seconds: number, slices: number): StepResult {
    const { bodies, contacts, integrator } = this
    integrator.seconds = seconds
    this.joints.seconds = seconds
    this.sleep.seconds = seconds
    this.nearMisses.seconds = seconds

    const wereAwake = bodies.awakeCount
    const manifolds = this.pairs.findManifolds()
    if (!this.isUniform) for (let i = wereAwake; i < bodies.awakeCount; i++) integrator.holdUp(bodies.awake[i])
    this.seams.hideEdges(manifolds)
    this.nearMisses.drop(manifolds)
    this.wedges.mark(manifolds, bodies)
    contacts.startReport(manifolds.count)
    this.joints.findAwake()
    this.wheels.raiseEfforts(manifolds)
    this.islands.build(manifolds, this.joints, bodies)
    this.wheels.restoreEfforts()
    this.solver.solve(manifolds, this.islands, bodies.awakeCount, seconds, slices)
    if (this.advanceBodies()) this.putIslandsToSleep()
    return this.result
  }

  serialize(archive: Archive): void {
    const { gravity } = this.integrator
    for (let axis = 0; axis < 3; axis++) gravity[axis] = archive.double(gravity[axis])
    this.solver.iterations = archive.int(this.solver.iterations)
    this.isUniform = archive.flag(this.isUniform)
    this.state.forEach(archive.part)
  }

  getStats(): EngineStats {
    this.broadPhase.flush()
    return { bodies: this.bodies.count, shapes: this.shapes.count, heapBytes: this.heap.map.usedBytes }
  }

  dispose(): void {
    // Every field leads to the wasm instance, which should be collected even if something keeps this object.
    for (const field of Object.keys(this)) Reflect.deleteProperty(this, field)
  }

  /** Moves and reports the awake bodies, and says whether any is ready to sleep. */
  private advanceBodies(): boolean {
    const { bodies, integrator, result } = this
    result.bodyCount = bodies.awakeCount
    if (result.bodyIds.length < result.bodyCount) {
      result.bodyIds = new Int32Array(2 * result.bodyCount)
      result.bodyStates = new Float32Array(2 * result.bodyCount * STATE_STRIDE)
      result.bodyAsleep = new Uint8Array(2 * result.bodyCount)
    }
    // Joints are closed between moving the bodies and reporting them. Without any, each body is fetched only once.
    const hasJoints = this.joints.awakeCount > 0
    if (hasJoints) {
      for (let index = 0; index < result.bodyCount; index++) integrator.advance(bodies.awake[index])
      this.joints.correct()
    }
    let anyStill = false
    for (let index = 0; index < result.bodyCount; index++) {
      const body = bodies.awake[index]
      if (!hasJoints) integrator.advance(body)
      integrator.writeState(body, result.bodyStates, index * STATE_STRIDE)
      bodies.placeParts(body)
      const isStill = this.sleep.updateTimer(body)
      result.bodyIds[index] = body.id
      result.bodyAsleep[index] = isStill ? 1 : 0
      anyStill ||= isStill
    }
    return anyStill
  }

  private putIslandsToSleep(): void {
    const { bodyCount, bodyIds, bodyStates, bodyAsleep } = this.result
    this.sleep.keepWholeIslands(bodyAsleep, bodyCount, this.islands)
    for (let index = 0; index < bodyCount; index++) {
      if (bodyAsleep[index] === 0) continue
      const body = this.bodies.get(bodyIds[index])
      this.bodies.putToSleep(body)
      this.broadPhase.settle(body)
      bodyStates.fill(0, index * STATE_STRIDE + STATE_LINEAR, index * STATE_STRIDE + STATE_ANGULAR + 3)
    }
  }
}
