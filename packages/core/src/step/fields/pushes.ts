import { type Engine, STATE_LINEAR, STATE_STRIDE } from '../../backend/engine.js'
import { IntList } from '../../base/collections/int-list.js'
import type { IntSet } from '../../base/collections/int-set.js'
import { createPose, readPose, writePose } from '../../base/math/pose.js'
import { integrateQuat } from '../../base/math/quaternion.js'
import type { Vec3 } from '../../base/math/types.js'
import { add, addScaled, length, readVector, scale, vec3, writeVector } from '../../base/math/vector.js'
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
import { createMatrix, createWrench, multiplyWrench, setMass, solveWrench, TORQUE, WRENCH } from './wrench.js'

/** m/s. What lies on nothing is kept awake above these speeds, in a still fluid and in a current. An engine asks for less. */
const STILL_SPEED = 0.01
const STILL_SPEED_IN_CURRENT = 0.0005
/** Metres from its balance at which it is kept awake too, as at the top of a swing, and the most seconds for each radian of one. */
const MAX_OFFSET = 0.001
const SLOWEST_SWING = 2
/** m/s. No engine lets a faster body sleep. */
const PLAIN_SPEED = 0.2
/** m/s. A load that has gone is made up for if the body would otherwise be this much too fast. */
const MAX_ERROR = 0.1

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
    this.solver = new FluidSolver(regions, parts)
    this.support = new Support(store.capacity, parts)
  }

  addPush(out: Vec3, body: number, isTorque: boolean): void {
    if (this.pushed.has(body)) add(out, out, readVector(force, this.pushes, body * WRENCH + (isTorque ? TORQUE : 0)))
  }

  /** For an awake body, whose regions and extent have been found. */
  plan(body: number): void {
    const { solver, loads, pushes } = this
    const at = body * WRENCH
    const isLoaded = this.pushed.has(body) && this.isHeld(body)
    this.pushed.delete(body)
    if (this.regions.count === 0) return
    for (let k = 0; k < WRENCH; k++) loads[at + k] = isLoaded ? loads[at + k] : 0
    if (!this.solve(body, this.parts.bodies.states, true)) return
    for (let k = 0; k < WRENCH; k++) pushes[at + k] = solver.push[k]
    this.pushed.add(body)
    this.planned.push(body)
    if (this.isWashed() || this.isDrifting(body)) this.parts.bodies.wake(body)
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
   * After the step: what has changed a body's velocity, besides the forces that are known, is its load. Returns true if so
   * much of the expected load was missing that the fluid has pushed too hard.
   */
  measureLoad(body: number): boolean {
    const { bodies, paths } = this.parts
    const { solver, loads, pushes } = this
    if (bodies.asleep[body]) return false
    const { inertia, description } = bodies.get(body)
    const state = body * STATE_STRIDE + STATE_LINEAR
    const at = body * WRENCH
    const locked = description?.lockedAxes ?? 0
    setMass(mass, inertia, readPose(pose, bodies.before, body * STATE_STRIDE).rotation)
    for (let k = 0; k < WRENCH; k++) change[k] = (bodies.states[state + k] - bodies.before[state + k]) / paths.seconds
    multiplyWrench(wrench, mass, change)
    this.findKnown(body)
    for (let k = 0; k < WRENCH; k++) change[k] = loads[at + k] * paths.seconds
    solveWrench(solver.velocity, mass, change, locked)
    // Each load times the velocity that the expected one alone would give.
    let expected = 0
    let found = 0
    for (let k = 0; k < WRENCH; k++) {
      expected += loads[at + k] * solver.velocity[k]
      loads[at + k] = (locked >> k) & 1 ? 0 : wrench[k] - solver.known[k] - pushes[at + k]
      found += loads[at + k] * solver.velocity[k]
    }
    return found < expected / 2 && expected * paths.seconds > inertia.mass * MAX_ERROR * MAX_ERROR
  }

  /** Takes the slice again with the load that a body did have. Its regions and extent must be those of the start. */
  correct(body: number): void {
    const { bodies, paths } = this.parts
    const { solver } = this
    const state = body * STATE_STRIDE + STATE_LINEAR
    if (!this.solve(body, bodies.before, false)) return
    for (let k = 0; k < WRENCH; k++) change[k] = solver.velocity[k] - bodies.states[state + k]
    if (solver.speedOf(change) < MAX_ERROR) return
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

  private solve(body: number, states: Float64Array, isCarried: boolean): boolean {
    const { solver, extent } = this
    this.findKnown(body)
    for (let k = 0; k < WRENCH; k++) solver.load[k] = this.loads[body * WRENCH + k]
    solver.radius = extent.radius
    solver.forces.seconds = this.parts.paths.seconds
    readVector(solver.forces.size, extent.size)
    return solver.solve(body, states, isCarried)
  }

  private findKnown(body: number): void {
    const { bodies, forces, settings } = this.parts
    const { known, forces: fluid } = this.solver
    scale(fluid.gravity, bodies.gravityOn(body, settings.value.gravity), bodies.gravityScale[body])
    writeVector(known, 0, addScaled(force, forces.readForce(force, body), fluid.gravity, bodies.mass[body]))
    writeVector(known, TORQUE, forces.readTorque(torque, body))
  }

  /** Whether a body has any solid contact or any joint. */
  private isHeld(body: number): boolean {
    const { bodies, pairs, joints } = this.parts
    const members = bodies.get(body).colliders
    for (let i = 0; i < members.length; i++) {
      for (let end = pairs.firstEnd[members[i]]; end !== 0; end = pairs.nextEnd(end)) {
        if (!pairs.hasFlag(end >> 1, IS_SENSOR | IS_SUBMITTED)) return true
      }
    }
    return joints.of(bodies.entity[body]).size > 0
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
    const speed = solver.speedOf(solver.velocity)
    let limit = STILL_SPEED
    for (let i = 0; i < count; i++) if (length(pieces[i].region.velocity) > 0) limit = STILL_SPEED_IN_CURRENT
    const yielding = Math.min(this.parts.bodies.mass[body] / solver.forces.stiffness, SLOWEST_SWING * SLOWEST_SWING)
    const isOffBalance = solver.speedOf(solver.acceleration) * yielding > MAX_OFFSET
    return (speed > limit || isOffBalance) && speed < PLAIN_SPEED && !this.support.holds(body)
  }
}
