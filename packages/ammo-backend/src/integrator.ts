import {
  ANY_DOUBLE,
  exp,
  STATE_ANGULAR,
  STATE_LINEAR,
  STATE_POSITION,
  STATE_ROTATION,
  type Vec3,
  vec3,
} from '@bitphys/core/backend'
import { type Body, FIRST_LOCKED_TURN } from './body.js'
import { stopWobble, turnFreely, turnWithLock } from './free-rotation.js'
import { clear, type Heap, load } from './heap.js'
import { directionToLocal, directionToWorld, turnBy } from './pose.js'
import * as records from './records.js'

const {
  BODY_ANGULAR,
  BODY_ANGULAR_DAMPING,
  BODY_FORCE,
  BODY_GRAVITY_SCALE,
  BODY_INVERSE_INERTIA,
  BODY_INVERSE_MASS,
  BODY_LINEAR,
  BODY_LINEAR_DAMPING,
  BODY_MAX_ANGULAR_SPEED,
  BODY_MAX_SPEED,
  BODY_ORIGIN,
  BODY_ROTATION,
  BODY_TORQUE,
} = records

/** Radians in a step, squared. What touches or is joined and turns less than this is turned as a ball is, which is cheaper. */
const SETTLED_TURN_SQUARED = 1e-6

/** The same, above which a wheel on the ground is kept from wobbling. */
const WOBBLE_TURN_SQUARED = 1.5 * 1.5

const turn = vec3()

/** The share of a velocity that damping leaves. Most bodies have the same, so the last answer is kept. */
class Decay {
  exponent = ANY_DOUBLE
  share = exp(-ANY_DOUBLE)
}

/**
 * Moves dynamic bodies. Bullet's own integration caps a turn at 45° a step, has no speed limits, loses angular
 * momentum, and visits every sleeping body several times.
 */
export class Integrator {
  readonly gravity = vec3()
  /** The length of the current step. */
  seconds = ANY_DOUBLE
  /** What the last `applyForces` left for its caller to add to the linear velocity. */
  readonly gain = vec3()
  private readonly linearDecay = new Decay()
  private readonly angularDecay = new Decay()

  constructor(private readonly heap: Heap) {}

  addForce({ at }: Body, force: Vec3, torque: Vec3): void {
    const { floats } = this.heap
    for (let axis = 0; axis < 3; axis++) {
      floats[at + BODY_FORCE + axis] += force[axis]
      floats[at + BODY_TORQUE + axis] += torque[axis]
    }
  }

  /** Takes away a body's gravity for one step. */
  holdUp({ at }: Body): void {
    const { floats } = this.heap
    const mass = floats[at + BODY_GRAVITY_SCALE] / floats[at + BODY_INVERSE_MASS]
    for (let axis = 0; axis < 3; axis++) floats[at + BODY_FORCE + axis] -= this.gravity[axis] * mass
  }

  /**
   * Uses up the forces of a step, and damps the velocity along with what they add. Their linear part is left in `gain`,
   * because a body bounces with the speed that it had before.
   */
  applyForces({ at, lockedAxes }: Body): void {
    const { floats } = this.heap
    const { gain, gravity, seconds, linearDecay, angularDecay } = this
    this.findDecay(linearDecay, at + BODY_LINEAR_DAMPING)
    this.findDecay(angularDecay, at + BODY_ANGULAR_DAMPING)
    if (floats[at + BODY_TORQUE] !== 0 || floats[at + BODY_TORQUE + 1] !== 0 || floats[at + BODY_TORQUE + 2] !== 0) {
      this.applyTorque(at, lockedAxes >> FIRST_LOCKED_TURN)
    }
    const inverseMass = floats[at + BODY_INVERSE_MASS]
    const gravityScale = floats[at + BODY_GRAVITY_SCALE]
    const linear = linearDecay.share
    const angular = angularDecay.share
    const time = linear * seconds
    gain[0] = lockedAxes & 1 ? 0 : (floats[at + BODY_FORCE] * inverseMass + gravity[0] * gravityScale) * time
    gain[1] = lockedAxes & 2 ? 0 : (floats[at + BODY_FORCE + 1] * inverseMass + gravity[1] * gravityScale) * time
    gain[2] = lockedAxes & 4 ? 0 : (floats[at + BODY_FORCE + 2] * inverseMass + gravity[2] * gravityScale) * time
    clear(floats, at + BODY_FORCE)
    floats[at + BODY_LINEAR] *= linear
    floats[at + BODY_LINEAR + 1] *= linear
    floats[at + BODY_LINEAR + 2] *= linear
    floats[at + BODY_ANGULAR] *= angular
    floats[at + BODY_ANGULAR + 1] *= angular
    floats[at + BODY_ANGULAR + 2] *= angular
  }

  /** Ends the step for a body. */
  advance(body: Body): void {
    const { floats } = this.heap
    const { gain, seconds } = this
    const { at, lockedAxes, wasSolved, isOnTread } = body
    body.isOnTread = false
    if (wasSolved) {
      body.wasSolved = false
    } else {
      this.applyForces(body)
      floats[at + BODY_LINEAR] += gain[0]
      floats[at + BODY_LINEAR + 1] += gain[1]
      floats[at + BODY_LINEAR + 2] += gain[2]
    }
    limitVelocity(floats, at + BODY_LINEAR, at + BODY_MAX_SPEED, lockedAxes)
    limitVelocity(floats, at + BODY_ANGULAR, at + BODY_MAX_ANGULAR_SPEED, lockedAxes >> FIRST_LOCKED_TURN)
    floats[at + BODY_ORIGIN] += floats[at + BODY_LINEAR] * seconds
    floats[at + BODY_ORIGIN + 1] += floats[at + BODY_LINEAR + 1] * seconds
    floats[at + BODY_ORIGIN + 2] += floats[at + BODY_LINEAR + 2] * seconds
    turn[0] = floats[at + BODY_ANGULAR] * seconds
    turn[1] = floats[at + BODY_ANGULAR + 1] * seconds
    turn[2] = floats[at + BODY_ANGULAR + 2] * seconds
    const lockedTurns = lockedAxes >> FIRST_LOCKED_TURN
    // About a single free axis, the moment never changes.
    const hasTwoLocks = (lockedTurns & (lockedTurns - 1)) !== 0
    const squared = turn[0] * turn[0] + turn[1] * turn[1] + turn[2] * turn[2]
    if (!body.canTumble || hasTwoLocks || squared <= (wasSolved ? SETTLED_TURN_SQUARED : 0)) {
      turnBy(floats, at, turn)
      return
    }
    if (lockedTurns === 0) turnFreely(floats, at, this)
    else turnWithLock(floats, at, lockedTurns >> 1, this)
    if (isOnTread && squared > WOBBLE_TURN_SQUARED && lockedTurns === 0 && body.joined.length === 0)
      stopWobble(floats, at, this)
    limitVelocity(floats, at + BODY_ANGULAR, at + BODY_MAX_ANGULAR_SPEED, 0)
  }

  writeState({ at }: Body, states: Float32Array, state: number): void {
    const { floats } = this.heap
    for (let axis = 0; axis < 3; axis++) {
      states[state + STATE_POSITION + axis] = floats[at + BODY_ORIGIN + axis]
      states[state + STATE_ROTATION + axis] = floats[at + BODY_ROTATION + axis]
      states[state + STATE_LINEAR + axis] = floats[at + BODY_LINEAR + axis]
      states[state + STATE_ANGULAR + axis] = floats[at + BODY_ANGULAR + axis]
    }
    states[state + STATE_ROTATION + 3] = floats[at + BODY_ROTATION + 3]
  }

  private findDecay(decay: Decay, dampingAt: number): void {
    const exponent = this.heap.floats[dampingAt] * this.seconds
    if (exponent === decay.exponent) return
    decay.exponent = exponent
    decay.share = exp(-exponent)
  }

  private applyTorque(at: number, locked: number): void {
    const { floats } = this.heap
    load(turn, floats, at + BODY_TORQUE)
    clear(floats, at + BODY_TORQUE)
    for (let axis = 0; axis < 3; axis++) if ((locked >> axis) & 1) turn[axis] = 0
    directionToLocal(turn, floats, at, turn)
    for (let axis = 0; axis < 3; axis++) turn[axis] *= floats[at + BODY_INVERSE_INERTIA + axis] * this.seconds
    directionToWorld(turn, floats, at, turn)
    for (let axis = 0; axis < 3; axis++) floats[at + BODY_ANGULAR + axis] += turn[axis]
  }
}

/** The lowest three bits of `locked` are the velocity's axes. */
function limitVelocity(floats: Float32Array, at: number, limitAt: number, locked: number): void {
  if (locked !== 0) for (let axis = 0; axis < 3; axis++) if ((locked >> axis) & 1) floats[at + axis] = 0
  const x = floats[at]
  const y = floats[at + 1]
  const z = floats[at + 2]
  const limit = floats[limitAt]
  const squared = x * x + y * y + z * z
  if (squared <= limit * limit) return
  for (let axis = 0; axis < 3; axis++) floats[at + axis] *= limit / Math.sqrt(squared)
}
