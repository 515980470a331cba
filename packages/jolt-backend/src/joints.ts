import {
  ANY_DOUBLE,
  createPose,
  type EngineJoints,
  JOINT_CORRECTIONS,
  type JointDescription,
  type JointLoad,
  JointSolver,
  PhysicsError,
  type Pose,
  WORLD_BODY,
} from '@bitphys/core/backend'
import type { Bodies } from './bodies.js'
import type { Effort } from './effort.js'
import type { Heap } from './heap.js'
import { addJointCalls } from './joint-calls.js'
import * as layout from './layout.js'
import type { Jolt } from './load.js'
import type { System } from './system.js'

/** An upper bound on what Jolt allocates for a constraint. */
const BYTES_PER_JOINT = 1024

const poseA = createPose()
const poseB = createPose()

interface Joint {
  readonly solver: JointSolver
  readonly constraint: number
  /** The addresses of the two bodies, and where their velocities are among the heap's floats. */
  readonly a: number
  readonly b: number
  readonly velocityA: number
  readonly velocityB: number
}

/**
 * The joints. Each is a constraint in Jolt, which puts it in an island and calls it between its passes over the
 * contacts, but its methods are those of core's solver. Jolt's own constraints take a motor, a spring or friction but
 * never two of them, and cannot give way at a rating.
 */
export class Joints implements EngineJoints {
  /** The length of the current step. */
  seconds = ANY_DOUBLE
  /** The address of a byte that becomes 1 when a step sets up a joint, whose solver no worker can run. */
  readonly awakeFlag: number
  /** By id, which is also the constraint's priority. Jolt solves constraints in that order. */
  private readonly byId: (Joint | undefined)[] = []
  private readonly settings: number
  /** The velocities of a body that never moves. */
  private readonly still: number
  private methods = 0

  constructor(
    private readonly jolt: Jolt,
    private readonly heap: Heap,
    private readonly system: System,
    private readonly bodies: Bodies,
    private readonly effort: Effort,
  ) {
    this.settings = jolt.PointConstraintSettings_PointConstraintSettings_0()
    this.awakeFlag = heap.allocate(1, 'joints')
    this.still = heap.allocate(2 * layout.VECTOR_BYTES, 'joints')
    heap.bytes.fill(0, this.still, this.still + 2 * layout.VECTOR_BYTES)
  }

  set(description: JointDescription): void {
    const { jolt, heap, byId } = this
    const { id } = description
    if (byId[id]) {
      byId[id].solver.change(description)
      return
    }
    heap.reserve(BYTES_PER_JOINT, 'a joint')
    const a = this.addressOf(description.a.body)
    const b = this.addressOf(description.b.body)
    const constraint = jolt.PointConstraintSettings_Create_2(this.settings, a, b)
    jolt.Constraint_SetConstraintPriority_1(constraint, id)
    if (heap.ints[(constraint + layout.CONSTRAINT_PRIORITY) >> 2] !== id) {
      throw new PhysicsError(
        'backend-failed',
        'This build of Jolt lays out its constraints in another way than expected',
      )
    }
    this.methods ||= this.copyMethods(heap.ints[constraint >> 2])
    heap.ints[constraint >> 2] = this.methods
    jolt.PhysicsSystem_AddConstraint_1(this.system.address, constraint)
    while (byId.length < id) byId.push(undefined)
    const solver = new JointSolver(description)
    byId[id] = { solver, constraint, a, b, velocityA: this.velocityOf(a), velocityB: this.velocityOf(b) }
    this.writeIterations(byId[id])
  }

  remove(id: number): void {
    const joint = this.byId[id]
    if (!joint) return
    this.heap.checkIntact()
    // The system holds the only reference, so this frees it.
    this.jolt.PhysicsSystem_RemoveConstraint_1(this.system.address, joint.constraint)
    this.byId[id] = undefined
  }

  readLoad(id: number, out: JointLoad): void {
    this.byId[id]?.solver.readLoad(out)
  }

  /** Call when the iterations of bodies have changed. */
  updateIterations(): void {
    for (const joint of this.byId) if (joint) this.writeIterations(joint)
  }

  private writeIterations({ constraint, a, b }: Joint): void {
    const count = Math.max(this.effort.iterationsOf(a), this.effort.iterationsOf(b))
    this.jolt.Constraint_SetNumVelocityStepsOverride_1(constraint, count)
    this.jolt.Constraint_SetNumPositionStepsOverride_1(constraint, JOINT_CORRECTIONS)
  }

  private addressOf(body: number): number {
    return body === WORLD_BODY ? this.jolt.JoltInterface_sGetFixedToWorldBody_0(0) : this.bodies.addressOf(body)
  }

  private velocityOf(body: number): number {
    const { bytes, ints } = this.heap
    if (bytes[body + layout.BODY_MOTION_TYPE] === layout.TYPE_STATIC) return this.still >> 2
    return (ints[(body + layout.BODY_MOTION) >> 2] + layout.MOTION_LINEAR) >> 2
  }

  /** Returns the address of a copy of a constraint's table of methods, with the solver's in place of Jolt's. */
  private copyMethods(original: number): number {
    const { heap } = this
    const copy = heap.allocate(layout.CONSTRAINT_METHOD_COUNT * 4, 'joints')
    heap.ints.copyWithin(copy >> 2, original >> 2, (original >> 2) + layout.CONSTRAINT_METHOD_COUNT)
    const pointers = addJointCalls(this.jolt.wasmTable, {
      setUp: (constraint) => this.setUp(constraint),
      warmStart: (constraint) => {
        const joint = this.jointAt(constraint)
        joint?.solver.warmStart(heap.floats, joint.velocityA, joint.velocityB)
      },
      solve: (constraint) => {
        const joint = this.jointAt(constraint)
        joint?.solver.solve(heap.floats, joint.velocityA, joint.velocityB)
        return 1
      },
      correct: (constraint) => this.correct(constraint),
    })
    heap.ints.set(pointers, (copy >> 2) + layout.CONSTRAINT_FIRST_SOLVER_METHOD)
    return copy
  }

  private jointAt(constraint: number): Joint | undefined {
    return this.byId[this.heap.ints[(constraint + layout.CONSTRAINT_PRIORITY) >> 2]]
  }

  private setUp(constraint: number): void {
    this.heap.bytes[this.awakeFlag] = 1
    const joint = this.jointAt(constraint)
    if (!joint) return
    this.markJointed(joint.a)
    this.markJointed(joint.b)
    joint.solver.prepare(this.readPose(poseA, joint.a), this.readPose(poseB, joint.b), this)
  }

  private markJointed(body: number): void {
    const { bytes, ints } = this.heap
    if (bytes[body + layout.BODY_MOTION_TYPE] !== layout.TYPE_DYNAMIC) return
    bytes[ints[(body + layout.BODY_RECORD) >> 2] + layout.RECORD_IS_JOINTED] = 1
  }

  private correct(constraint: number): number {
    const joint = this.jointAt(constraint)
    if (!joint?.solver.correct(this.readPose(poseA, joint.a), this.readPose(poseB, joint.b))) return 0
    this.writePose(joint.a, poseA)
    this.writePose(joint.b, poseB)
    return 1
  }

  private readPose(out: Pose, body: number): Pose {
    const { floats } = this.heap
    for (let i = 0; i < 3; i++) out.position[i] = floats[((body + layout.BODY_POSITION) >> 2) + i]
    for (let i = 0; i < 4; i++) out.rotation[i] = floats[((body + layout.BODY_ROTATION) >> 2) + i]
    return out
  }

  private writePose(body: number, { position, rotation }: Pose): void {
    const { floats, bytes } = this.heap
    if (bytes[body + layout.BODY_MOTION_TYPE] !== layout.TYPE_DYNAMIC) return
    // Jolt's vectors repeat z in their fourth lane.
    for (let i = 0; i < 4; i++) {
      floats[((body + layout.BODY_POSITION) >> 2) + i] = position[Math.min(i, 2)]
      floats[((body + layout.BODY_ROTATION) >> 2) + i] = rotation[i]
    }
  }
}
