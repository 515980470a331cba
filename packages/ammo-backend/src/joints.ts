import {
  ANY_DOUBLE,
  addScaled,
  createPose,
  type EngineJoints,
  integrateQuat,
  JOINT_CORRECTIONS,
  type JointDescription,
  type JointLoad,
  JointSolver,
  type Pose,
  quat,
  vec3,
  WORLD_BODY,
} from '@bitphys/core/backend'
import type { Bodies } from './bodies.js'
import { Body } from './body.js'
import { type Heap, load, loadQuat, store } from './heap.js'
import { SOLVER_BODY_CHANGE, SOLVER_BODY_FORCED, SOLVER_BODY_VELOCITY, SOLVER_BODY_WORDS } from './layout.js'
import { writeRotation } from './pose.js'
import { BODY_ANGULAR, BODY_LINEAR, BODY_ORIGIN, BODY_ROTATION, BODY_WORDS } from './records.js'

const poseA = createPose()
const poseB = createPose()
const velocity = vec3()

export class Joint {
  /** Where the solver bodies of `a` and `b` are in the heap, while it is being solved. */
  atA = 0
  atB = 0

  constructor(
    readonly solver: JointSolver,
    readonly a: Body,
    readonly b: Body,
    /** Its place among all joints. */
    public index: number,
  ) {}

  /** A body of its island. */
  get member(): Body {
    return this.a.motion === 'dynamic' ? this.a : this.b
  }
}

/**
 * The joints. Core's solver works on the velocities of Bullet's solver bodies, between its passes over the contacts.
 * Bullet's own constraints have soft limits, Euler angles, springs without units, and no rope.
 */
export class Joints implements EngineJoints {
  /** The joints of this step: read up to `awakeCount`. */
  readonly awake: Joint[] = []
  awakeCount = 0
  /** The length of the current step. */
  seconds = ANY_DOUBLE
  private readonly solving: Joint[] = []
  private solvingCount = 0
  private readonly all: Joint[] = []
  private readonly byId = new Map<number, Joint>()
  private readonly world = new Body(WORLD_BODY)

  constructor(
    private readonly heap: Heap,
    private readonly bodies: Bodies,
  ) {
    this.world.at = heap.allocate(BODY_WORDS) >> 2
    writeRotation(heap.floats, this.world.at, quat())
  }

  set(description: JointDescription): void {
    const old = this.byId.get(description.id)
    if (old) {
      old.solver.change(description)
      return
    }
    const a = this.bodies.get(description.a.body)
    const b = description.b.body === WORLD_BODY ? this.world : this.bodies.get(description.b.body)
    const joint = new Joint(new JointSolver(description), a, b, this.all.length)
    this.all.push(joint)
    this.byId.set(description.id, joint)
    if (a.motion !== 'dynamic' || b.motion !== 'dynamic') return
    a.joined.push(b)
    b.joined.push(a)
  }

  remove(id: number): void {
    const joint = this.byId.get(id)
    const last = joint && this.all.pop()
    if (!joint || !last) return
    this.byId.delete(id)
    last.index = joint.index
    if (last !== joint) this.all[joint.index] = last
    const { a, b } = joint
    if (a.motion !== 'dynamic' || b.motion !== 'dynamic') return
    a.joined.splice(a.joined.indexOf(b), 1)
    b.joined.splice(b.joined.indexOf(a), 1)
  }

  readLoad(id: number, out: JointLoad): void {
    this.byId.get(id)?.solver.readLoad(out)
  }

  /** Call once the step has woken all that it will. */
  findAwake(): void {
    const { all, awake } = this
    this.awakeCount = 0
    for (let index = 0; index < all.length; index++) {
      const { a, b } = all[index]
      const isAsleep = (a.motion === 'dynamic' && !a.active) || (b.motion === 'dynamic' && !b.active)
      if (!isAsleep) awake[this.awakeCount++] = all[index]
    }
  }

  /** Adds a joint to those that are solved next. */
  enlist(joint: Joint): void {
    this.solving[this.solvingCount++] = joint
  }

  /** Call once the solver has all its bodies, the first of which is at `solverBodies`. */
  prepare(solverBodies: number): void {
    const { floats } = this.heap
    for (let index = 0; index < this.solvingCount; index++) {
      const joint = this.solving[index]
      const { solver } = joint
      const atA = solverBodies + joint.a.solverIndex * SOLVER_BODY_WORDS
      const atB = solverBodies + joint.b.solverIndex * SOLVER_BODY_WORDS
      joint.atA = atA
      joint.atB = atB
      solver.prepare(this.readPose(poseA, joint.a), this.readPose(poseB, joint.b), this)
      solver.rebase(floats, atA + SOLVER_BODY_VELOCITY, atB + SOLVER_BODY_VELOCITY)
      solver.rebase(floats, atA + SOLVER_BODY_FORCED, atB + SOLVER_BODY_FORCED)
      solver.warmStart(floats, atA + SOLVER_BODY_CHANGE, atB + SOLVER_BODY_CHANGE)
    }
  }

  /** One iteration. */
  solve(): void {
    const { floats } = this.heap
    for (let index = 0; index < this.solvingCount; index++) {
      const { solver, atA, atB } = this.solving[index]
      solver.solve(floats, atA + SOLVER_BODY_CHANGE, atB + SOLVER_BODY_CHANGE)
    }
  }

  finish(): void {
    this.solvingCount = 0
  }

  /** Closes the gaps that the step has left. */
  correct(): void {
    for (let pass = 0, hasMoved = true; pass < JOINT_CORRECTIONS && hasMoved; pass++) {
      hasMoved = false
      for (let index = 0; index < this.awakeCount; index++) {
        const { solver, a, b } = this.awake[index]
        if (!solver.correct(this.readEndPose(poseA, a), this.readEndPose(poseB, b))) continue
        this.writePose(a, poseA)
        this.writePose(b, poseB)
        hasMoved = true
      }
    }
  }

  private readPose(out: Pose, { at }: Body): Pose {
    load(out.position, this.heap.floats, at + BODY_ORIGIN)
    loadQuat(out.rotation, this.heap.floats, at + BODY_ROTATION)
    return out
  }

  /** The step leaves a kinematic body where it found it, and core moves it afterwards. */
  private readEndPose(out: Pose, body: Body): Pose {
    this.readPose(out, body)
    if (body.motion !== 'kinematic' || !body.active) return out
    const { floats } = this.heap
    addScaled(out.position, out.position, load(velocity, floats, body.at + BODY_LINEAR), this.seconds)
    integrateQuat(out.rotation, out.rotation, load(velocity, floats, body.at + BODY_ANGULAR), this.seconds)
    return out
  }

  private writePose(body: Body, pose: Pose): void {
    if (body.motion !== 'dynamic') return
    store(this.heap.floats, body.at + BODY_ORIGIN, pose.position)
    writeRotation(this.heap.floats, body.at, pose.rotation)
  }
}
