import { STATE_LINEAR, STATE_STRIDE } from '../../backend/engine.js'
import { ANY_DOUBLE } from '../../base/math/double.js'
import { createPose, readPose } from '../../base/math/pose.js'
import { integrateQuat } from '../../base/math/quaternion.js'
import { addScaled, normalize, readVector, scale, vec3 } from '../../base/math/vector.js'
import { castRay } from '../../geometry/casts/ray.js'
import { createTouch } from '../../geometry/touch.js'
import type { Regions } from '../../state/fields/regions.js'
import type { Extent } from './extent.js'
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

const start = createPose()
const touch = createTouch()
const heading = vec3()
const end = vec3()
const turn = vec3()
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
  /** To be set before `solve`: gravity and the game's forces, and what contacts and joints add. */
  readonly known = createWrench()
  readonly load = createWrench()
  /** The kilograms that make that load, and the change of velocity at which they make it. */
  loadMass = ANY_DOUBLE
  readonly loadGain = createWrench()

  /** The results. */
  readonly velocity = createWrench()
  readonly acceleration = createWrench()
  readonly push = createWrench()

  private body = 0
  private speed = ANY_DOUBLE
  private trials = 0
  private isWet = false
  /** Shares of the slice: when the body is looked at, and for how long that holds. */
  private moment = ANY_DOUBLE
  private duration = ANY_DOUBLE

  constructor(
    private readonly regions: Regions,
    private readonly extent: Extent,
    private readonly parts: ImmersionParts,
  ) {
    this.immersion = new Immersion(regions, parts)
    this.forces = new FluidForces(regions, this.immersion)
  }

  /** From a body's state in `states`. Returns false if it meets nothing. */
  solve(body: number, states: Float64Array): boolean {
    const { velocity, push, forces } = this
    const { inertia, description } = this.parts.bodies.get(body)
    const at = body * STATE_STRIDE
    readPose(start, states, at)
    for (let k = 0; k < WRENCH; k++) first[k] = states[at + STATE_LINEAR + k]
    readVector(forces.startLinear, first)
    readVector(forces.startAngular, first, TORQUE)
    setMass(mass, inertia, start.rotation)
    this.addLoadMass()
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
      this.measureSpeed(velocity)
      const tolerance = CONVERGED_SPEED + CONVERGED_SHARE * this.speed
      this.measureSpeed(step)
      if (this.speed > tolerance) {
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

  /** Whether velocities may give a point of the body more than this speed. */
  exceeds(velocity: Float64Array, limit: number): boolean {
    this.measureSpeed(velocity)
    return this.speed > limit
  }

  private measureSpeed(of: Float64Array): void {
    const turning = Math.sqrt(of[TORQUE] ** 2 + of[TORQUE + 1] ** 2 + of[TORQUE + 2] ** 2)
    this.speed = Math.sqrt(of[0] ** 2 + of[1] ** 2 + of[2] ** 2) + turning * this.extent.radius
  }

  /** Adds `loadMass` to `mass`, along the line of the load, and to the load what it takes to give that mass `loadGain`. */
  private addLoadMass(): void {
    const { load, extent } = this
    const force = load[0] ** 2 + load[1] ** 2 + load[2] ** 2
    const squared = Math.max(
      force,
      (load[TORQUE] ** 2 + load[TORQUE + 1] ** 2 + load[TORQUE + 2] ** 2) / extent.radius ** 2,
    )
    if (squared === 0) return
    addOuter(mass, load, load, this.loadMass / squared)
    const factor = 1 + (this.loadMass * dotWrenches(load, this.loadGain)) / (squared * this.forces.seconds)
    for (let k = 0; k < WRENCH; k++) load[k] *= factor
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
    for (let k = 0; k < 3; k++) {
      pose.position[k] = start.position[k] + linear[k] * seconds * this.moment
      turn[k] = angular[k] * seconds * this.moment
    }
    integrateQuat(pose.rotation, start.rotation, turn, 1)
    immersion.find(this.body)
    forces.sum()
    this.isWet ||= immersion.count > 0
    for (let k = 0; k < WRENCH; k++) change[k] = first[k] - velocity[k]
    multiplyWrench(imbalance, mass, change)
    for (let k = 0; k < WRENCH; k++) imbalance[k] += (known[k] + load[k] + forces.wrench[k] * this.duration) * seconds
  }

  /** A body that goes further than its own size may cross a fluid within the slice. It is then looked at half way through. */
  private findCrossing(): void {
    const { regions } = this
    const { linear } = this.immersion
    const travel = Math.sqrt(linear[0] ** 2 + linear[1] ** 2 + linear[2] ** 2) * this.forces.seconds
    this.moment = 1
    this.duration = 1
    if (travel <= 2 * this.extent.radius) return
    normalize(readVector(heading, linear))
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
