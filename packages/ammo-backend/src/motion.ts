import { STATE_ANGULAR, STATE_LINEAR, STATE_POSITION, STATE_ROTATION, type Vec3, vec3 } from '@bitphys/core/backend'
import { type Body, FIRST_LOCKED_TURN } from './body.js'
import { directionToLocal, directionToWorld, followRotation, writeRotation } from './frame.js'
import { type Heap, load } from './heap.js'
import {
  BODY_ANGULAR,
  BODY_BASIS,
  BODY_FORCE,
  BODY_INVERSE_INERTIA,
  BODY_INVERSE_MASS,
  BODY_LINEAR,
  BODY_ORIGIN,
  BODY_TORQUE,
  VECTOR_WORDS,
} from './layout.js'

const turn = vec3()

/**
 * Moves dynamic bodies, as Jolt does. Bullet's own integration caps a turn at 45° a step, has no speed limits, and
 * visits every sleeping body several times.
 */
export class Integrator {
  readonly gravity = vec3()
  /** The length of the current step. */
  seconds = 0.5

  constructor(private readonly heap: Heap) {}

  addForce({ at }: Body, force: Vec3, torque: Vec3): void {
    const { floats } = this.heap
    for (let axis = 0; axis < 3; axis++) {
      floats[at + BODY_FORCE + axis] += force[axis]
      floats[at + BODY_TORQUE + axis] += torque[axis]
    }
  }

  prepareForSolver(body: Body): void {
    this.gatherForces(body)
    this.updateInertia(body)
    // Bullet's friction leaves out what a torque adds in the step, so a resting body would slide away under one.
    this.applyTorque(body)
  }

  /** Adds gravity to the forces, and damps the velocity along with what the forces will add to it. */
  private gatherForces(body: Body): void {
    const { floats } = this.heap
    const { at, lockedAxes } = body
    const linear = body.linearDamping === 0 ? 1 : Math.exp(-body.linearDamping * this.seconds)
    const angular = body.angularDamping === 0 ? 1 : Math.exp(-body.angularDamping * this.seconds)
    for (let axis = 0; axis < 3; axis++) {
      const force = floats[at + BODY_FORCE + axis] + this.gravity[axis] * body.weighedMass
      floats[at + BODY_FORCE + axis] = (lockedAxes >> axis) & 1 ? 0 : force * linear
      floats[at + BODY_LINEAR + axis] *= linear
      floats[at + BODY_TORQUE + axis] *= (lockedAxes >> (FIRST_LOCKED_TURN + axis)) & 1 ? 0 : angular
      floats[at + BODY_ANGULAR + axis] *= angular
    }
  }

  /** Writes the inverse inertia in world space for the solver, with no row or column for a locked axis. */
  private updateInertia({ at, inverseInertia, lockedAxes }: Body): void {
    const { floats } = this.heap
    const locked = lockedAxes >> FIRST_LOCKED_TURN
    for (let row = 0; row < 3; row++) {
      for (let column = row; column < 3; column++) {
        const left = at + BODY_BASIS + row * VECTOR_WORDS
        const right = at + BODY_BASIS + column * VECTOR_WORDS
        let sum = 0
        for (let axis = 0; axis < 3; axis++) sum += floats[left + axis] * inverseInertia[axis] * floats[right + axis]
        if (((locked >> row) | (locked >> column)) & 1) sum = 0
        floats[at + BODY_INVERSE_INERTIA + row * VECTOR_WORDS + column] = sum
        floats[at + BODY_INVERSE_INERTIA + column * VECTOR_WORDS + row] = sum
      }
    }
  }

  /** Ends the step for a body. The solver has applied the forces of those that it was given, and pushed them apart. */
  advance(body: Body, wasSolved: boolean): void {
    const { floats } = this.heap
    const { at } = body
    if (wasSolved) {
      followRotation(body.rotation, floats, at)
    } else {
      this.gatherForces(body)
      this.accelerate(body)
      this.applyTorque(body)
    }
    this.limitVelocity(body)
    for (let axis = 0; axis < 3; axis++) {
      floats[at + BODY_ORIGIN + axis] += floats[at + BODY_LINEAR + axis] * this.seconds
      floats[at + BODY_FORCE + axis] = 0
      floats[at + BODY_TORQUE + axis] = 0
    }
    this.rotate(body)
  }

  writeState({ at, rotation }: Body, states: Float32Array, state: number): void {
    const { floats } = this.heap
    for (let axis = 0; axis < 3; axis++) {
      states[state + STATE_POSITION + axis] = floats[at + BODY_ORIGIN + axis]
      states[state + STATE_ROTATION + axis] = rotation[axis]
      states[state + STATE_LINEAR + axis] = floats[at + BODY_LINEAR + axis]
      states[state + STATE_ANGULAR + axis] = floats[at + BODY_ANGULAR + axis]
    }
    states[state + STATE_ROTATION + 3] = rotation[3]
  }

  private accelerate({ at }: Body): void {
    const { floats } = this.heap
    const perNewton = floats[at + BODY_INVERSE_MASS] * this.seconds
    for (let axis = 0; axis < 3; axis++) floats[at + BODY_LINEAR + axis] += floats[at + BODY_FORCE + axis] * perNewton
  }

  private applyTorque({ at, inverseInertia }: Body): void {
    const { floats } = this.heap
    load(turn, floats, at + BODY_TORQUE)
    if (turn[0] === 0 && turn[1] === 0 && turn[2] === 0) return
    directionToLocal(turn, floats, at, turn)
    for (let axis = 0; axis < 3; axis++) turn[axis] *= inverseInertia[axis] * this.seconds
    directionToWorld(turn, floats, at, turn)
    for (let axis = 0; axis < 3; axis++) {
      floats[at + BODY_ANGULAR + axis] += turn[axis]
      floats[at + BODY_TORQUE + axis] = 0
    }
  }

  private limitVelocity(body: Body): void {
    const { floats } = this.heap
    for (let kind = 0; kind < 2; kind++) {
      const at = body.at + (kind === 0 ? BODY_LINEAR : BODY_ANGULAR)
      const limit = kind === 0 ? body.maxSpeed : body.maxAngularSpeed
      const locked = body.lockedAxes >> (kind * FIRST_LOCKED_TURN)
      let squared = 0
      for (let axis = 0; axis < 3; axis++) {
        if ((locked >> axis) & 1) floats[at + axis] = 0
        squared += floats[at + axis] * floats[at + axis]
      }
      if (squared <= limit * limit) continue
      for (let axis = 0; axis < 3; axis++) floats[at + axis] *= limit / Math.sqrt(squared)
    }
  }

  private rotate({ at, rotation }: Body): void {
    const { floats } = this.heap
    load(turn, floats, at + BODY_ANGULAR)
    const speed = Math.sqrt(turn[0] * turn[0] + turn[1] * turn[1] + turn[2] * turn[2])
    if (speed === 0) return
    const sine = Math.sin((speed * this.seconds) / 2) / speed
    const cosine = Math.cos((speed * this.seconds) / 2)
    const x = rotation[0]
    const y = rotation[1]
    const z = rotation[2]
    const w = rotation[3]
    rotation[0] = cosine * x + sine * (turn[0] * w + turn[1] * z - turn[2] * y)
    rotation[1] = cosine * y + sine * (turn[1] * w + turn[2] * x - turn[0] * z)
    rotation[2] = cosine * z + sine * (turn[2] * w + turn[0] * y - turn[1] * x)
    rotation[3] = cosine * w - sine * (turn[0] * x + turn[1] * y + turn[2] * z)
    writeRotation(floats, at, rotation)
  }
}
