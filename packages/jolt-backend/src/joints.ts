import {
  type Archive,
  type BodyAddresses,
  JOINT_CORRECTIONS,
  type JointGroup,
  type JointHost,
  JointSolver,
  PhysicsError,
} from '@bitphys/core/backend'
import type { Bodies } from './bodies.js'
import type { Effort } from './effort.js'
import type { Heap } from './heap.js'
import { addJointCalls, type JointCalls } from './joint-calls.js'
import * as layout from './layout.js'
import type { Jolt, JoltInstance } from './load.js'
import type { System } from './system.js'

/** An upper bound on what Jolt allocates for a constraint. */
const BYTES_PER_CONSTRAINT = 1024

/** A group of joints, as Jolt holds it. */
interface Constraint {
  readonly address: number
  /** The record that wasm/joints.ts reads. */
  readonly record: number
  /** The addresses of its dynamic bodies. */
  readonly bodies: readonly number[]
}

/**
 * The joints. Each connected group is one constraint in Jolt, which puts it in an island and calls it between its passes
 * over the contacts, but its methods are those of core's solver. Jolt's own constraints are solved one at a time, take a
 * motor, a spring or friction but never two of them, and cannot give way at a rating.
 */
export class Joints implements JointHost {
  readonly memory: WebAssembly.Memory
  readonly repeatsZ = true
  readonly solver: JointSolver
  readonly calls: JointCalls
  private readonly jolt: Jolt
  private readonly constraints = new Map<JointGroup, Constraint>()
  private readonly settings: number
  private readonly worldBody: number

  constructor(
    instance: JoltInstance,
    private readonly heap: Heap,
    private readonly system: System,
    private readonly bodies: Bodies,
    private readonly effort: Effort,
  ) {
    const { jolt } = instance
    this.jolt = jolt
    this.memory = jolt.wasmMemory
    this.solver = new JointSolver(instance.jointKernel, this)
    this.settings = jolt.PointConstraintSettings_PointConstraintSettings_0()
    this.worldBody = jolt.JoltInterface_sGetFixedToWorldBody_0(0)
    const sample = jolt.PointConstraintSettings_Create_2(this.settings, this.worldBody, this.worldBody)
    this.checkLayout(sample)
    this.calls = addJointCalls(instance, heap, this.solver.step, heap.ints[sample >> 2])
  }

  allocate(bytes: number): number {
    return this.heap.allocate(bytes, 'joints')
  }

  free(address: number): void {
    this.heap.free(address)
  }

  locate(id: number): BodyAddresses {
    const body = this.bodies.addressOf(id)
    const type = this.heap.bytes[body + layout.BODY_MOTION_TYPE]
    const motion = this.heap.ints[(body + layout.BODY_MOTION) >> 2]
    return {
      isDynamic: type === layout.TYPE_DYNAMIC,
      position: body + layout.BODY_POSITION,
      rotation: body + layout.BODY_ROTATION,
      velocity: type === layout.TYPE_STATIC ? 0 : motion + layout.MOTION_LINEAR,
      spin: type === layout.TYPE_DYNAMIC ? motion + layout.MOTION_ANGULAR : 0,
    }
  }

  addGroup(group: JointGroup): void {
    const { jolt, heap } = this
    const bodies = [...new Set(group.bodies)]
      .map((id) => this.bodies.addressOf(id))
      .filter((body) => heap.bytes[body + layout.BODY_MOTION_TYPE] === layout.TYPE_DYNAMIC)
    heap.reserve(BYTES_PER_CONSTRAINT + 4 * bodies.length, 'joints')
    const record = this.allocate(layout.GROUP_BODIES + 4 * bodies.length)
    const address = jolt.PointConstraintSettings_Create_2(this.settings, bodies[0], this.worldBody)
    const { ints } = heap
    ints[(record + layout.GROUP_SOLVER) >> 2] = group.address
    ints[(record + layout.GROUP_BODY_COUNT) >> 2] = bodies.length
    ints.set(bodies, (record + layout.GROUP_BODIES) >> 2)
    ints[(address + layout.CONSTRAINT_GROUP) >> 2] = record
    ints[address >> 2] = this.calls.methods
    // Jolt solves constraints in the order of their priorities.
    jolt.Constraint_SetConstraintPriority_1(address, group.id)
    jolt.Constraint_SetNumPositionStepsOverride_1(address, JOINT_CORRECTIONS)
    jolt.PhysicsSystem_AddConstraint_1(this.system.address, address)
    const constraint = { address, record, bodies }
    this.constraints.set(group, constraint)
    this.writeIterations(constraint)
  }

  removeGroup(group: JointGroup): void {
    const constraint = this.constraints.get(group)
    if (!constraint) return
    this.heap.checkIntact()
    // The system holds the only reference, so this frees it.
    this.jolt.PhysicsSystem_RemoveConstraint_1(this.system.address, constraint.address)
    this.free(constraint.record)
    this.constraints.delete(group)
  }

  /** Call when the iterations of bodies have changed. */
  updateIterations(): void {
    this.constraints.forEach(this.writeIterations)
  }

  serialize(archive: Archive): void {
    this.solver.serialize(archive)
    archive.map(this.constraints)
  }

  private readonly writeIterations = ({ address, bodies }: Constraint): void => {
    let count = 0
    for (let i = 0; i < bodies.length; i++) count = Math.max(count, this.effort.iterationsOf(bodies[i]))
    this.jolt.Constraint_SetNumVelocityStepsOverride_1(address, count)
  }

  private checkLayout(sample: number): void {
    const wordAt = (offset: number) => this.heap.ints[(sample + offset) >> 2]
    const hasBodies =
      wordAt(layout.CONSTRAINT_BODY_1) === this.worldBody && wordAt(layout.CONSTRAINT_BODY_2) === this.worldBody
    if (hasBodies && wordAt(layout.CONSTRAINT_GROUP) === 0) return
    throw new PhysicsError('backend-failed', 'This build of Jolt lays out its constraints in another way than expected')
  }
}
