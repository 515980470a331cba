import { STATE_ANGULAR, STATE_LINEAR, STATE_STRIDE } from '../../backend/engine.js'
import * as check from '../../base/checks.js'
import { ANY_DOUBLE } from '../../base/math/double.js'
import { createPose, createScaledPose } from '../../base/math/pose.js'
import type { Vec3Input, Vec3Output } from '../../base/math/types.js'
import { add, multiply, readVector, scale, vec3, writeVector } from '../../base/math/vector.js'
import { DYNAMIC } from '../../base/roles.js'
import { asVector, fillVector } from '../../base/vector-objects.js'
import { IMMOVABLE, spinFrom } from '../../state/bodies/inertia.js'
import type { Simulation } from '../../tick/simulation.js'
import { getGravityAt } from '../fields/queries.js'
import { type Physics, simulationOf } from '../physics.js'

const change = vec3()
const force = vec3()
const linearScratch = vec3()
const angularScratch = vec3()

/**
 * One dynamic body at a time, for a system given to `afterTargets` that works out forces of its own. All is in world
 * space, and nothing creates objects.
 */
export class BodyView {
  /** The entity with its `Rigidbody`, and the world pose of that. */
  entity = 0
  readonly transform = createScaledPose()
  /** The centre of mass, and the principal axes. */
  readonly center = createPose()
  readonly linearVelocity = vec3()
  readonly angularVelocity = vec3()
  /** m/s² where it is, with its `gravityScale`. */
  readonly gravity = vec3()
  mass = ANY_DOUBLE
  isAsleep = false

  private readonly simulation: Simulation
  private body = 0
  private inertia = IMMOVABLE

  constructor(private readonly physics: Physics) {
    this.simulation = simulationOf(physics)
  }

  /** Looks at the body that an entity is or that its collider belongs to. Returns whether that is dynamic and simulated. */
  read(entity: number): boolean {
    const { bodies, colliders, transforms, settings, changes, slots } = this.simulation
    changes.apply()
    const slot = slots.find(entity)
    const body = colliders.body[slot] || bodies.ofEntity[slot]
    this.body = bodies.motion[body] === DYNAMIC && bodies.simulated[body] ? body : 0
    if (this.body === 0) return false
    this.entity = slots.idOf(bodies.entity[body])
    this.inertia = bodies.get(body).inertia
    this.mass = this.inertia.mass
    this.isAsleep = bodies.asleep[body] === 1
    transforms.readWorld(bodies.entity[body], this.transform)
    bodies.readPose(this.center, body)
    readVector(this.linearVelocity, bodies.states, body * STATE_STRIDE + STATE_LINEAR)
    readVector(this.angularVelocity, bodies.states, body * STATE_STRIDE + STATE_ANGULAR)
    const gravity = bodies.fields
      ? getGravityAt(this.physics, this.center.position, this.gravity, entity)
      : settings.value.gravity
    scale(this.gravity, gravity, bodies.gravityScale[body])
    return true
  }

  /** The velocities that gravity and this tick's forces so far would leave it with after the step. */
  predict(outLinear: Vec3Output, outAngular: Vec3Output): void {
    const { forces, clock } = this.simulation
    const { dt } = clock
    forces.readForce(force, this.body)
    forces.readTorque(change, this.body)
    for (let axis = 0; axis < 3; axis++) {
      force[axis] = (force[axis] + this.gravity[axis] * this.mass) * dt
      change[axis] *= dt
    }
    this.respond(force, change, force, change)
    fillVector(outLinear, add(force, this.linearVelocity, force), 'predict: outLinear')
    fillVector(outAngular, add(change, this.angularVelocity, change), 'predict: outAngular')
  }

  /** The changes in its velocities that an impulse and an angular impulse would make. Locked axes do not yield. */
  respond(outLinear: Vec3Output, outAngular: Vec3Output, impulse: Vec3Input, angularImpulse: Vec3Input): void {
    const { inertia, center } = this
    multiply(linearScratch, asVector(linearScratch, impulse, 'respond', 'impulse'), inertia.inverseMass)
    const twist = asVector(angularScratch, angularImpulse, 'respond', 'angularImpulse')
    spinFrom(angularScratch, inertia, center.rotation, twist)
    fillVector(outLinear, linearScratch, 'respond: outLinear')
    fillVector(outAngular, angularScratch, 'respond: outAngular')
  }

  /** Adds a force and a torque for this tick. Unlike `addForce`, it wakes nothing, and the body can fall asleep under it. */
  load(givenForce: Vec3Input, givenTorque: Vec3Input): void {
    const addedForce = asVector(linearScratch, givenForce, 'load', 'force')
    const addedTorque = asVector(angularScratch, givenTorque, 'load', 'torque')
    if (!check.isUsableVector(addedForce)) check.vector(addedForce, 'load: force')
    if (!check.isUsableVector(addedTorque)) check.vector(addedTorque, 'load: torque')
    if (this.body !== 0) this.simulation.forces.add(this.body, addedForce, addedTorque, true)
  }

  /** Replaces its velocities at once, and wakes it. */
  setVelocities(givenLinear: Vec3Input, givenAngular: Vec3Input): void {
    const { bodies, velocities } = this.simulation
    const linear = asVector(linearScratch, givenLinear, 'setVelocities', 'linear')
    const angular = asVector(angularScratch, givenAngular, 'setVelocities', 'angular')
    if (!check.isUsableVector(linear)) check.vector(linear, 'setVelocities: linear')
    if (!check.isUsableVector(angular)) check.vector(angular, 'setVelocities: angular')
    if (this.body === 0) return
    writeVector(bodies.states, this.body * STATE_STRIDE + STATE_LINEAR, linear)
    writeVector(bodies.states, this.body * STATE_STRIDE + STATE_ANGULAR, angular)
    bodies.commitVelocity(this.body)
    velocities.publish(bodies.entity[this.body], bodies.states, this.body)
  }

  /** As `wakeUp`. */
  wake(): void {
    this.simulation.bodies.wake(this.body)
    this.isAsleep = false
  }

  /** The least number of slices that the step is taken in. */
  get substeps(): number {
    return this.simulation.settings.value.substeps
  }
}

/** Makes a view of dynamic bodies. One serves any number of them, in turn. */
export function createBodyView(physics: Physics): BodyView {
  return new BodyView(physics)
}
