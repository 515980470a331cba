import { STATE_LINEAR, STATE_STRIDE } from '../../backend/engine.js'
import { ANY_DOUBLE } from '../../base/math/double.js'
import { createPose, readPose } from '../../base/math/pose.js'
import { integrateQuat } from '../../base/math/quaternion.js'
import { addScaled, length, normalize, readVector, scale, vec3 } from '../../base/math/vector.js'
import { castRay } from '../../geometry/casts/ray.js'
import { createTouch } from '../../geometry/touch.js'
import type { Regions } from '../../state/fields/regions.js'
import { FluidForces } from './fluid-forces.js'
import { Immersion, type ImmersionParts } from './immersion.js'
import {
  addOuter,
  createMatrix,
  createWrench,
  dotWrenches,
  multiplyWrench,
  setMass,
  solveWrench,
  TORQUE,
  WRENCH,
} from './wrench.js'

/** The most times that a body is cut up in one slice. One that floats quietly takes one, and one that moves two. */
const MAX_TRIALS = 32
/** A step of Newton's method needs no check if it changes the speed of no point by more than this: m/s, and a share. */
const CONVERGED_SPEED = 0.002
const CONVERGED_SHARE = 0.002
/** A step is long enough when the imbalance along it has fallen to this share. */
const ENOUGH = 0.5
/** m/s². A load is taken for a mass that weighs as much under at least this gravity. Too small a mass is the safe side. */
const LOAD_GRAVITY = 9.81

const start = createPose()
const touch = createTouch()
const heading = vec3()
const end = vec3()
const mass = createMatrix()
const system = createMatrix()
const first = createWrench()
const trial = createWrench()
const change = createWrench()
const step = createWrench()
/** The momentum that is missing at the last trial. */
const imbalance = createWrench()

/**
 * Finds the force of fluids and winds on a body over one slice, by the backward Euler method: it is the force at the pose and
 * the velocity with which the body ends the slice. The force at the start would throw a light or small body out of the water.
 */
export class FluidSolver {
  readonly forces: FluidForces
  readonly immersion: Immersion
  /** To be set before `solve`: gravity and the game's forces, what contacts and joints are expected to add, and metres. */
  readonly known = createWrench()
  readonly load = createWrench()
  radius = ANY_DOUBLE

  /** The results. */
  readonly velocity = createWrench()
  readonly acceleration = createWrench()
  readonly push = createWrench()

  private body = 0
  private trials = 0
  private isWet = false
  /** Shares of the slice: when the body is looked at, and for how long that holds. */
  private moment = ANY_DOUBLE
  private duration = ANY_DOUBLE

  constructor(
    private readonly regions: Regions,
    private readonly parts: ImmersionParts,
  ) {
    this.immersion = new Immersion(regions, parts)
    this.forces = new FluidForces(regions, this.immersion)
  }

  /** From a body's state in `states`. With `isCarried`, the load moves with it. Returns false if it meets nothing. */
  solve(body: number, states: Float64Array, isCarried: boolean): boolean {
    const { velocity, push, forces } = this
    const { inertia, description } = this.parts.bodies.get(body)
    const at = body * STATE_STRIDE
    readPose(start, states, at)
    for (let k = 0; k < WRENCH; k++) first[k] = states[at + STATE_LINEAR + k]
    readVector(forces.startLinear, first)
    readVector(forces.startAngular, first, TORQUE)
    setMass(mass, inertia, start.rotation)
    if (isCarried) this.addLoadMass()
    this.body = body
    this.trials = 0
    this.isWet = false
    velocity.set(first)
    this.tryVelocity(velocity)
    while (this.trials < MAX_TRIALS) {
      for (let k = 0; k < system.length; k++) {
        system[k] = mass[k] + forces.resistance[k] * forces.seconds * this.duration
      }
      solveWrench(step, system, imbalance, description?.lockedAxes ?? 0)
      if (this.speedOf(step) > CONVERGED_SPEED + CONVERGED_SHARE * this.speedOf(velocity)) {
        this.searchLine()
        continue
      }
      for (let k = 0; k < WRENCH; k++) velocity[k] += step[k]
      break
    }
    for (let k = 0; k < WRENCH; k++) this.acceleration[k] = (velocity[k] - first[k]) / forces.seconds
    multiplyWrench(push, mass, this.acceleration)
    for (let k = 0; k < WRENCH; k++) {
      push[k] = ((description?.lockedAxes ?? 0) >> k) & 1 ? 0 : push[k] - this.known[k] - this.load[k]
    }
    return this.isWet
  }

  /** The most m/s that velocities give a point of the body. */
  speedOf(velocity: Float64Array): number {
    return length(readVector(heading, velocity)) + length(readVector(heading, velocity, TORQUE)) * this.radius
  }

  /** A raft that carries a crate gives way as the two do together. */
  private addLoadMass(): void {
    const { load } = this
    const force = length(readVector(heading, load))
    const size = Math.max(force, length(readVector(heading, load, TORQUE)) / this.radius)
    if (force > 0)
      addOuter(mass, load, load, force / (size * size * Math.max(length(this.forces.gravity), LOAD_GRAVITY)))
  }

  /** Adds `step` to `velocity`, or the share of it at which the imbalance along it turns. */
  private searchLine(): void {
    const { velocity } = this
    const enough = ENOUGH * dotWrenches(step, imbalance)
    let short = 0
    let long = 1
    for (let share = 1; this.trials < MAX_TRIALS; share = (short + long) / 2) {
      for (let k = 0; k < WRENCH; k++) trial[k] = velocity[k] + share * step[k]
      this.tryVelocity(trial)
      const left = dotWrenches(step, imbalance)
      if (left < -enough) long = share
      else short = share
      if (left >= -enough && (left <= enough || share === 1)) break
    }
    for (let k = 0; k < WRENCH; k++) velocity[k] += short * step[k]
  }

  /** Sets `imbalance`, and the state of `forces`. */
  private tryVelocity(velocity: Float64Array): void {
    const { immersion, forces, known, load } = this
    const { pose, linear, angular } = immersion
    const { seconds } = forces
    this.trials++
    readVector(linear, velocity)
    readVector(angular, velocity, TORQUE)
    this.findCrossing()
    addScaled(pose.position, start.position, linear, seconds * this.moment)
    integrateQuat(pose.rotation, start.rotation, angular, seconds * this.moment)
    immersion.find(this.body)
    forces.sum()
    this.isWet ||= immersion.count > 0
    for (let k = 0; k < WRENCH; k++) change[k] = first[k] - velocity[k]
    multiplyWrench(imbalance, mass, change)
    for (let k = 0; k < WRENCH; k++) imbalance[k] += (known[k] + load[k] + forces.wrench[k] * this.duration) * seconds
  }

  /** A body that goes further than its own size may cross a fluid within the slice. It is then looked at half way through. */
  private findCrossing(): void {
    const { regions, radius } = this
    const travel = normalize(readVector(heading, this.immersion.linear)) * this.forces.seconds
    this.moment = 1
    this.duration = 1
    if (travel <= 2 * radius) return
    addScaled(end, start.position, heading, travel)
    let entry = travel
    let exit = 0
    for (let i = 0; i < regions.count; i++) {
      const { fluid, shape } = regions.items[i]
      if (!fluid || !castRay(start.position, heading, travel, shape, touch)) continue
      entry = Math.min(entry, touch.distance)
      if (castRay(end, scale(heading, heading, -1), travel, shape, touch))
        exit = Math.max(exit, travel - touch.distance)
      scale(heading, heading, -1)
    }
    if (exit <= entry) return
    this.moment = (entry + exit) / (2 * travel)
    this.duration = (exit - entry) / travel
  }
}
