import {
  ANY_DOUBLE,
  type Archive,
  type BodyAddresses,
  type EngineJoints,
  type JointDescription,
  type JointGroup,
  type JointHost,
  type JointLoad,
  type JointPatch,
  JointSolver,
  quat,
  WORLD_BODY,
} from '@bitphys/core/backend'
import type { Bodies } from './bodies.js'
import type { Body } from './body.js'
import { type Heap, loadQuat } from './heap.js'
import { SOLVER_BODY_CHANGE, SOLVER_BODY_FORCED, SOLVER_BODY_VELOCITY, SOLVER_BODY_WORDS } from './layout.js'
import { writeRotation } from './pose.js'
import { BODY_ANGULAR, BODY_ORIGIN, BODY_ROTATION } from './records.js'

const rotation = quat()

/** Joints that are solved at once. */
export interface Group {
  readonly address: number
  /** The bodies that are not static, and the solver's record of each. */
  readonly bodies: readonly Body[]
  readonly records: readonly number[]
  readonly dynamicBodies: readonly Body[]
  /** Its place among all groups. */
  index: number
}

/**
 * The joints. Core's solver works on the velocities of Bullet's solver bodies, between its passes over the contacts.
 * Bullet's own constraints have soft limits, Euler angles, springs without units, and no rope.
 */
export class Joints implements EngineJoints, JointHost {
  readonly memory: WebAssembly.Memory
  /** The groups of this step: read up to `awakeCount`. */
  readonly awake: Group[] = []
  awakeCount = 0
  /** The length of the current step. */
  seconds = ANY_DOUBLE
  private readonly solver: JointSolver
  private readonly solving: Group[] = []
  private solvingCount = 0
  private readonly all: Group[] = []
  private readonly groups = new Map<JointGroup, Group>()
  /** The bodies of each joint between two dynamic ones. */
  private readonly pairs = new Map<number, [Body, Body]>()

  constructor(
    private readonly heap: Heap,
    private readonly bodies: Bodies,
    kernel: WebAssembly.Module,
  ) {
    this.memory = heap.ammo.memory
    this.solver = new JointSolver(kernel, this)
  }

  set(description: JointDescription): void {
    this.solver.set(description)
    if (this.pairs.has(description.id) || description.b.body === WORLD_BODY) return
    const a = this.bodies.get(description.a.body)
    const b = this.bodies.get(description.b.body)
    if (a.motion !== 'dynamic' || b.motion !== 'dynamic') return
    this.pairs.set(description.id, [a, b])
    a.joined.push(b)
    b.joined.push(a)
  }

  setMotor(id: number, axis: number, motor: Float64Array): void {
    this.solver.setMotor(id, axis, motor)
  }

  setPatch(id: number, patch: JointPatch): void {
    this.solver.setPatch(id, patch)
  }

  remove(id: number): void {
    this.solver.remove(id)
    const pair = this.pairs.get(id)
    if (!pair) return
    this.pairs.delete(id)
    const [a, b] = pair
    a.joined.splice(a.joined.indexOf(b), 1)
    b.joined.splice(b.joined.indexOf(a), 1)
  }

  readLoad(id: number, out: JointLoad): void {
    this.solver.readLoad(id, out)
  }

  allocate(bytes: number): number {
    return this.heap.allocate(bytes / 4)
  }

  free(address: number): void {
    this.heap.free(address)
  }

  locate(id: number): BodyAddresses {
    const { at, motion } = this.bodies.get(id)
    const isDynamic = motion === 'dynamic'
    const spin = isDynamic ? 4 * (at + BODY_ANGULAR) : 0
    return { isDynamic, position: 4 * (at + BODY_ORIGIN), rotation: 4 * (at + BODY_ROTATION), velocity: 0, spin }
  }

  addGroup(source: JointGroup): void {
    const members = source.bodies.map((id) => this.bodies.get(id))
    const group = {
      address: source.address,
      bodies: members.filter((body) => body.motion !== 'static'),
      records: source.records.filter((_, index) => members[index].motion !== 'static'),
      dynamicBodies: members.filter((body) => body.motion === 'dynamic'),
      index: this.all.length,
    }
    this.all.push(group)
    this.groups.set(source, group)
  }

  removeGroup(source: JointGroup): void {
    const group = this.groups.get(source)
    const last = group && this.all.pop()
    if (!group || !last) return
    this.groups.delete(source)
    last.index = group.index
    if (last !== group) this.all[group.index] = last
  }

  serialize(archive: Archive): void {
    const { all } = this
    this.solver.serialize(archive)
    archive.map(this.groups)
    archive.map(this.pairs)
    archive.list(all)
    for (let index = 0; index < all.length; index++) all[index].index = index
  }

  /** Call once the step has woken all that it will. */
  findAwake(): void {
    const { all, awake } = this
    this.solver.regroup()
    this.awakeCount = 0
    for (let index = 0; index < all.length; index++) {
      const { dynamicBodies } = all[index]
      let isAwake = true
      for (let i = 0; i < dynamicBodies.length && isAwake; i++) isAwake = dynamicBodies[i].active
      if (isAwake) awake[this.awakeCount++] = all[index]
    }
  }

  /** Adds a group to those that are solved next. */
  enlist(group: Group): void {
    this.solving[this.solvingCount++] = group
  }

  /** Call once the solver has all its bodies, the first of which is at `solverBodies`. */
  prepare(solverBodies: number): void {
    const { step } = this.solver
    for (let index = 0; index < this.solvingCount; index++) {
      const { address, bodies, records } = this.solving[index]
      for (let i = 0; i < bodies.length; i++) {
        const at = solverBodies + bodies[i].solverIndex * SOLVER_BODY_WORDS
        const change = 4 * (at + SOLVER_BODY_CHANGE)
        step.locateVelocity(records[i], change, 4 * (at + SOLVER_BODY_VELOCITY), 4 * (at + SOLVER_BODY_FORCED))
      }
      step.begin(address, this.seconds)
    }
  }

  /** One iteration. */
  solve(): void {
    const { step } = this.solver
    for (let index = 0; index < this.solvingCount; index++) step.solve(this.solving[index].address)
  }

  finish(): void {
    this.solvingCount = 0
  }

  /** Closes the gaps that the step has left. Bullet has undone the overlaps before, so one call is enough. */
  correct(): void {
    const { floats } = this.heap
    for (let index = 0; index < this.awakeCount; index++) {
      const { address, dynamicBodies } = this.awake[index]
      if (this.solver.step.correct(address) === 0) continue
      // A body also keeps its rotation as a matrix.
      for (let i = 0; i < dynamicBodies.length; i++) {
        const { at } = dynamicBodies[i]
        writeRotation(floats, at, loadQuat(rotation, floats, at + BODY_ROTATION))
      }
    }
  }
}
