import { type Engine, STATE_LINEAR, STATE_STRIDE } from '../../backend/engine.js'
import { IntList } from '../../base/collections/int-list.js'
import type { IntSet } from '../../base/collections/int-set.js'
import { ANY_DOUBLE } from '../../base/math/double.js'
import { createPose, readPose, writePose } from '../../base/math/pose.js'
import { integrateQuat } from '../../base/math/quaternion.js'
import type { Vec3 } from '../../base/math/types.js'
import { add, addScaled, length, readVector, scale, vec3, writeVector } from '../../base/math/vector.js'
import { DYNAMIC } from '../../base/roles.js'
import type { StateStore } from '../../base/store/state-store.js'
import { AREA } from '../../geometry/volumes/piece.js'
import type { Forces } from '../../state/bodies/forces.js'
import { IS_SENSOR, IS_SUBMITTED } from '../../state/contacts/pair-table.js'
import type { FieldTableParts } from '../../state/fields/field-table.js'
import type { Regions } from '../../state/fields/regions.js'
import { hasWaves } from '../../state/fields/values.js'
import type { Paths } from '../../state/paths.js'
import { Support, type SupportParts } from '../joints/support.js'
import type { Extent } from './extent.js'
import { FluidSolver } from './fluid-solver.js'
import { createMatrix, createWrench, multiplyWrench, setMass, TORQUE, WRENCH } from './wrench.js'

/** m/s. What lies on nothing is kept awake above these speeds, in a still fluid and in a current. An engine asks for less. */
const STILL_SPEED = 0.01
const STILL_SPEED_IN_CURRENT = 0.0005
/** Metres from its balance at which it is kept awake too, as at the top of a swing, and the most seconds for each radian of one. */
const MAX_OFFSET = 0.001
const SLOWEST_SWING = 2
/** m/s. No engine lets a faster body sleep. */
const PLAIN_SPEED = 0.2
/** m/s². A push that could accelerate its body by more than this is checked after the step. */
const MAX_UNCHECKED_PUSH = 30
/** m/s. It is corrected if that changes the speed of a point by more than this. */
const MAX_ERROR = 0.1
/** The share of a push below which a load is only rounding and damping. */
const LEAST_LOAD = 0.02
/** What does not give way counts as this many times as heavy as the body that it holds. */
const FIRM_MASS_RATIO = 1e6
/** m/s². A load is taken for the mass that weighs as much, under at least this gravity. */
const LOAD_GRAVITY = 9.81

const pose = createPose()
const force = vec3()
const torque = vec3()
const mass = createMatrix()
const change = createWrench()
const wrench = createWrench()

export interface PushesParts extends FieldTableParts, SupportParts {
  forces: Forces
  paths: Paths
}

/** The forces of fluids and winds on bodies, from one slice to the next. */
export class Pushes {
  /** The bodies in a fluid or a wind, its wrench on each, and that of their contacts and joints in the last slice. */
  readonly pushed: IntSet
  private readonly pushes: Float64Array
  private readonly loads: Float64Array
  /** Those of this slice. */
  readonly planned = new IntList()
  /** By body: the velocities with which it should end this slice. */
  private readonly expected: Float64Array
  /** Kilograms: the heaviest thing that the present body touches or is joined to. */
  private holdingMass = ANY_DOUBLE
  private readonly solver: FluidSolver
  private readonly support: Support

  constructor(
    store: StateStore,
    private readonly regions: Regions,
    private readonly extent: Extent,
    private readonly parts: PushesParts,
  ) {
    this.pushed = store.intSet()
    this.pushes = store.column(Float64Array, WRENCH, parts.bodies.ids)
    this.loads = store.column(Float64Array, WRENCH, parts.bodies.ids)
    this.expected = new Float64Array(store.capacity * WRENCH)
    this.solver = new FluidSolver(regions, extent, parts)
    this.support = new Support(store.capacity, parts)
  }

  addPush(out: Vec3, body: number, isTorque: boolean): void {
    if (this.pushed.has(body)) add(out, out, readVector(force, this.pushes, body * WRENCH + (isTorque ? TORQUE : 0)))
  }

  /** For an awake body, whose regions and extent have been found. */
  plan(body: number): void {
    const { bodies, settings } = this.parts
    const { solver, loads, pushes } = this
    const at = body * WRENCH
    const wasPushed = this.pushed.has(body)
    this.pushed.delete(body)
    if (this.regions.count === 0) return
    this.weighHolders(body)
    if (!wasPushed || this.holdingMass === 0) loads.fill(0, at, at + WRENCH)
    // A raft that carries a crate gives way as the two do together. Too small a mass is the safe side.
    const pull = bodies.gravityOn(body, settings.value.gravity)
    const squared = Math.max(pull[0] ** 2 + pull[1] ** 2 + pull[2] ** 2, LOAD_GRAVITY ** 2)
    solver.loadMass = Math.sqrt((loads[at] ** 2 + loads[at + 1] ** 2 + loads[at + 2] ** 2) / squared)
    solver.loadGain.fill(0)
    if (!this.solve(body, bodies.states)) return
    pushes.set(solver.push, at)
    this.expected.set(solver.velocity, at)
    this.pushed.add(body)
    this.planned.push(body)
    if (this.isWashed() || this.isDrifting(body)) bodies.wake(body)
  }

  /** Whether waves reach a sleeper, whose regions have been found. */
  washes(body: number): boolean {
    const { immersion } = this.solver
    this.parts.bodies.readPose(immersion.pose, body)
    immersion.find(body)
    return this.isWashed()
  }

  apply(engine: Engine): void {
    const { planned, pushes } = this
    for (let i = 0; i < planned.count; i++) {
      const at = planned.items[i] * WRENCH
      engine.applyForce(planned.items[i], readVector(force, pushes, at), readVector(torque, pushes, at + TORQUE))
    }
    this.support.forget()
  }

  /**
   * After the step: what has changed a body's velocity, besides the forces that are known, is its load. Returns true if it
   * needs `correct`: its push is many times its weight, and has not met the load that it was meant for.
   */
  measureLoad(body: number): boolean {
    const { bodies, paths } = this.parts
    const { solver, loads, pushes, extent } = this
    if (bodies.asleep[body]) return false
    const { inertia, description } = bodies.get(body)
    const state = body * STATE_STRIDE + STATE_LINEAR
    const at = body * WRENCH
    const locked = description?.lockedAxes ?? 0
    setMass(mass, inertia, readPose(pose, bodies.before, body * STATE_STRIDE).rotation)
    for (let k = 0; k < WRENCH; k++) change[k] = (bodies.states[state + k] - bodies.before[state + k]) / paths.seconds
    multiplyWrench(wrench, mass, change)
    this.findKnown(body)
    for (let k = 0; k < WRENCH; k++) {
      loads[at + k] = (locked >> k) & 1 ? 0 : wrench[k] - solver.known[k] - pushes[at + k]
      change[k] = bodies.states[state + k] - this.expected[at + k]
    }
    readVector(force, pushes, at)
    if (force[0] ** 2 + force[1] ** 2 + force[2] ** 2 < (inertia.mass * MAX_UNCHECKED_PUSH) ** 2) return false
    extent.measureRadius(description?.parts ?? [])
    return solver.exceeds(change, MAX_ERROR)
  }

  /**
   * Takes the slice again, from the load that a body did have. What it touches has moved with it already, and so holds it
   * back along that load. Its regions and extent must be those of the start.
   */
  correct(body: number): void {
    const { bodies, joints, paths } = this.parts
    const { solver } = this
    const state = body * STATE_STRIDE + STATE_LINEAR
    const at = body * WRENCH
    const share = length(readVector(force, this.loads, at)) / length(readVector(force, this.pushes, at))
    this.weighHolders(body)
    // What is moored cannot fly off, and moving it would only open its joint.
    const isMoored = this.holdingMass >= FIRM_MASS_RATIO * bodies.mass[body] && joints.of(bodies.entity[body]).size > 0
    if (isMoored && share > 0.5) return
    solver.loadMass = share > LEAST_LOAD ? this.holdingMass : 0
    for (let k = 0; k < WRENCH; k++) solver.loadGain[k] = bodies.states[state + k] - bodies.before[state + k]
    if (!this.solve(body, bodies.before)) return
    for (let k = 0; k < WRENCH; k++) change[k] = solver.velocity[k] - bodies.states[state + k]
    if (!solver.exceeds(change, MAX_ERROR)) return
    bodies.readPose(pose, body)
    addScaled(pose.position, pose.position, readVector(force, change), paths.seconds)
    integrateQuat(pose.rotation, pose.rotation, readVector(torque, change, TORQUE), paths.seconds)
    writePose(bodies.states, body * STATE_STRIDE, pose)
    for (let k = 0; k < WRENCH; k++) {
      bodies.states[state + k] = solver.velocity[k]
      this.pushes[body * WRENCH + k] = solver.push[k]
    }
    bodies.poseDirty.add(body)
    bodies.commitVelocity(body)
  }

  private solve(body: number, states: Float64Array): boolean {
    const { solver, extent } = this
    this.findKnown(body)
    for (let k = 0; k < WRENCH; k++) solver.load[k] = this.loads[body * WRENCH + k]
    solver.forces.seconds = this.parts.paths.seconds
    readVector(solver.forces.size, extent.size)
    return solver.solve(body, states)
  }

  private findKnown(body: number): void {
    const { bodies, forces, settings } = this.parts
    const { known, forces: fluid } = this.solver
    scale(fluid.gravity, bodies.gravityOn(body, settings.value.gravity), bodies.gravityScale[body])
    writeVector(known, 0, addScaled(force, forces.readForce(force, body), fluid.gravity, bodies.mass[body]))
    writeVector(known, TORQUE, forces.readTorque(torque, body))
  }

  /** Sets `holdingMass`. */
  private weighHolders(body: number): void {
    const { bodies, colliders, pairs, joints } = this.parts
    const members = bodies.get(body).colliders
    this.holdingMass = 0
    if (joints.all.count > 0) {
      for (const joint of joints.of(bodies.entity[body])) {
        const { held } = joints.get(joint)
        if (held) this.weighHolder(body, held.a.body === body ? held.b.body : held.a.body)
      }
    }
    for (let i = 0; i < members.length; i++) {
      for (let end = pairs.firstEnd[members[i]]; end !== 0; end = pairs.nextEnd(end)) {
        if (!pairs.hasFlag(end >> 1, IS_SENSOR | IS_SUBMITTED))
          this.weighHolder(body, colliders.body[pairs.colliderAt(end ^ 1)])
      }
    }
  }

  private weighHolder(body: number, holder: number): void {
    const { motion, mass } = this.parts.bodies
    this.holdingMass = Math.max(
      this.holdingMass,
      motion[holder] === DYNAMIC ? mass[holder] : FIRM_MASS_RATIO * mass[body],
    )
  }

  private isWashed(): boolean {
    const { pieces, count } = this.solver.immersion
    for (let i = 0; i < count; i++) {
      const { region, waterline } = pieces[i]
      if (region.fluid && hasWaves(region.fluid) && waterline[AREA] > 0) return true
    }
    return false
  }

  /** An engine lets whatever is slow fall asleep, which suits only a body that friction is about to stop. */
  private isDrifting(body: number): boolean {
    const { solver } = this
    const { pieces, count } = solver.immersion
    if (solver.exceeds(solver.velocity, PLAIN_SPEED)) return false
    let isCurrent = false
    for (let i = 0; i < count; i++) for (let k = 0; k < 3; k++) isCurrent ||= pieces[i].region.velocity[k] !== 0
    const yielding = Math.min(this.parts.bodies.mass[body] / solver.forces.stiffness, SLOWEST_SWING * SLOWEST_SWING)
    for (let k = 0; k < WRENCH; k++) change[k] = solver.acceleration[k] * yielding
    const isMoving = solver.exceeds(solver.velocity, isCurrent ? STILL_SPEED_IN_CURRENT : STILL_SPEED)
    return (isMoving || solver.exceeds(change, MAX_OFFSET)) && !this.support.holds(body)
  }
}
