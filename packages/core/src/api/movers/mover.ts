import { STATE_STRIDE } from '../../backend/engine.js'
import * as check from '../../base/checks.js'
import { PhysicsError } from '../../base/errors.js'
import { createPose, POSE_STRIDE, readPose, writePose } from '../../base/math/pose.js'
import type { PoseInput, QuatOutput, Vec3, Vec3Input, Vec3Output } from '../../base/math/types.js'
import { cross, dot, readVector, vec3 } from '../../base/math/vector.js'
import { DYNAMIC, KINEMATIC, POSITION, ROTATION } from '../../base/roles.js'
import { asPose, asVector, fillQuat, fillVector } from '../../base/vector-objects.js'
import { type AxisFlags, DEFAULT_BODY } from '../../state/bodies/body-values.js'
import { LINEAR } from '../../state/bodies/velocities.js'
import { Impact } from '../../state/contacts/contact.js'
import { IS_SUBMITTED } from '../../state/contacts/pair-table.js'
import type { Simulation } from '../../tick/simulation.js'
import { type Physics, simulationOf, type TickSystem } from '../physics.js'
import { type Forecast, forecastOf } from './forecast.js'

/** A contact that a mover has found, in world space. The fields mean what they do in a `Contact`. */
export interface MoverContact<Vector extends Vec3Input = Vec3> {
  other: number
  point: Vector
  normal: Vector
  selfVelocity: Vector
  otherVelocity: Vector
  approachSpeed: number
  impulse: number
}

const flatPose = new Float64Array(POSE_STRIDE)
const impact = new Impact()
const torque = vec3()
const poseScratch = createPose()
const vectorScratch = vec3()

/**
 * A kinematic body that finds its own way, as a character does. Queries, sensors and listeners see the collider on its
 * entity, but no engine solves it: its owner decides how it meets solid things. Nothing below it blocks or senses it, and
 * a rotation written between frames is drawn at once.
 */
export class Mover {
  private readonly simulation: Simulation
  private readonly forecast: Forecast

  constructor(
    physics: Physics,
    readonly entity: number,
  ) {
    this.simulation = simulationOf(physics)
    this.forecast = forecastOf(this.simulation)
    const { entities, bodies, changes, interpolation } = this.simulation
    const slot = entities.check(entity, 'createMover: entity')
    entities.adopt(slot)
    if (bodies.mover[slot]) throw new PhysicsError('invalid-state', 'The entity is a mover already', { entity })
    bodies.mover[slot] = 1
    interpolation.turnsAtOnce[slot] = 1
    changes.markSubtree(slot)
  }

  /** Its entity's index in live fields, or 0 once a newer version has that. */
  get slot(): number {
    return this.simulation.slots.find(this.entity)
  }

  /** Whether its entity has a kinematic body and a collider that take part in the simulation. */
  get isSimulated(): boolean {
    const { bodies, colliders } = this.simulation
    const body = colliders.body[this.slot]
    return bodies.entity[body] === this.slot && bodies.motion[body] === KINEMATIC
  }

  /** The world axes that its `Rigidbody` says it cannot move along. Its owner must see to that. */
  get lockPosition(): AxisFlags {
    return (this.simulation.bodies.rigidbodies.get(this.slot) ?? DEFAULT_BODY).lockPosition
  }

  /** Its world pose: where it was last moved to, unless the game has put it elsewhere since. */
  readPose<Out extends { position: Vec3Output; rotation: QuatOutput }>(out: Out): Out {
    const { position, rotation } = readPose(poseScratch, this.simulation.transforms.world, this.slot * POSE_STRIDE)
    fillQuat(out.rotation, rotation, 'readPose: out.rotation')
    fillVector(out.position, position, 'readPose: out.position')
    return out
  }

  /**
   * Sets the world pose that this step takes it to, and the `velocity` that its `Rigidbody` shows. It is drawn `lift`
   * metres higher along its own Y, with all that it carries.
   */
  moveTo(givenPose: PoseInput, givenVelocity: Vec3Input, lift: number): void {
    const pose = asPose(poseScratch, givenPose, 'moveTo')
    const velocity = asVector(vectorScratch, givenVelocity, 'moveTo', 'velocity')
    const { bodies, transforms, kinematics, interpolation } = this.simulation
    const entity = this.slot
    if (!check.isUsableVector(pose.position)) check.vector(pose.position, 'moveTo: position')
    if (!check.isUsable(dot(pose.rotation, pose.rotation) + pose.rotation[3]))
      check.rotation(pose.rotation, 'moveTo: rotation')
    if (!check.isUsableVector(velocity)) check.vector(velocity, 'moveTo: velocity')
    if (!check.isUsable(lift)) check.finite(lift, 'moveTo: lift')
    if (!this.isSimulated) return
    writePose(flatPose, 0, pose)
    if (transforms.land(entity, flatPose, 0)) transforms.landInTree(entity)
    kinematics.aim(bodies.ofEntity[entity], POSITION | ROTATION)
    kinematics.drive(bodies.ofEntity[entity], LINEAR, velocity)
    this.forecast.file(bodies.ofEntity[entity])
    if (lift === interpolation.lifts[entity]) return
    interpolation.lifts[entity] = lift
    interpolation.land(entity, flatPose, 0)
  }

  /** Changes where the step has taken it, from a system given to `afterMoves`. It is drawn as if it had gone there. */
  correct(givenPose: PoseInput): void {
    const pose = asPose(poseScratch, givenPose, 'correct')
    const { bodies, transforms, interpolation, space } = this.simulation
    const entity = this.slot
    if (!check.isUsableVector(pose.position)) check.vector(pose.position, 'correct: position')
    if (!check.isUsable(dot(pose.rotation, pose.rotation) + pose.rotation[3]))
      check.rotation(pose.rotation, 'correct: rotation')
    if (!this.isSimulated) return
    const body = bodies.ofEntity[entity]
    writePose(flatPose, 0, pose)
    if (transforms.land(entity, flatPose, 0)) transforms.landInTree(entity)
    interpolation.land(entity, flatPose, 0)
    writePose(bodies.states, body * STATE_STRIDE, pose)
    bodies.poseDirty.add(body)
    space.outdate(body)
  }

  /** As `submitContact`, without creating objects. Nothing happens unless both colliders are simulated. */
  submit(contact: MoverContact<Vec3Input>): void {
    const { colliders, recorder, pairs, slots } = this.simulation
    const other = slots.find(contact.other)
    const otherBody = colliders.body[other]
    if (!this.isSimulated || !otherBody || otherBody === colliders.body[this.slot]) return
    readVector(impact.point, asVector(vectorScratch, contact.point, 'submit', 'point'))
    readVector(impact.normal, asVector(vectorScratch, contact.normal, 'submit', 'normal'))
    readVector(impact.velocityA, asVector(vectorScratch, contact.selfVelocity, 'submit', 'selfVelocity'))
    readVector(impact.velocityB, asVector(vectorScratch, contact.otherVelocity, 'submit', 'otherVelocity'))
    impact.gap = 0
    impact.approachSpeed = contact.approachSpeed
    impact.impulse = contact.impulse
    pairs.setFlag(recorder.submit(this.slot, other, impact), IS_SUBMITTED, true)
  }

  /**
   * Rests `force` newtons on a dynamic body at a world `point`, for this tick. Unlike under `addForce`, the body can fall
   * asleep under it, until the mover moves.
   */
  load(collider: number, givenForce: Vec3Input, givenPoint: Vec3Input): void {
    const force = asVector(vectorScratch, givenForce, 'load', 'force')
    const point = asVector(poseScratch.position, givenPoint, 'load', 'point')
    const { bodies, colliders, forces, slots } = this.simulation
    const body = colliders.body[slots.find(collider)]
    if (!check.isUsableVector(force)) check.vector(force, 'load: force')
    if (!check.isUsableVector(point)) check.vector(point, 'load: point')
    if (bodies.motion[body] !== DYNAMIC) return
    forces.add(body, force, cross(torque, bodies.armTo(torque, bodies.states, body, point), force), true)
  }

  /** The newtons with which each of its tethers has last pulled, for a running state. */
  readTensions(): { joint: number; tension: number }[] {
    const { joints, slots } = this.simulation
    const taut = [...joints.of(this.slot)].filter((joint) => joints.tensions[joint] !== 0)
    return taut.map((joint) => ({ joint: slots.idOf(joint), tension: joints.tensions[joint] }))
  }

  writeTensions(tensions: readonly { joint: number; tension: number }[]): void {
    const { joints, slots } = this.simulation
    for (const joint of joints.of(this.slot)) joints.tensions[joint] = 0
    for (const { joint, tension } of tensions) {
      if (joints.find(slots.find(joint))) joints.tensions[slots.find(joint)] = tension
    }
  }

  /** Makes it a plain body again. Returns false if its entity is being removed, and so needs no clearing up. */
  release(): boolean {
    const { entities, bodies, changes, kinematics, interpolation, joints } = this.simulation
    const entity = this.slot
    for (const joint of joints.of(entity)) joints.setSolver(joint, 'engine')
    kinematics.drive(bodies.ofEntity[entity], LINEAR, vec3())
    bodies.mover[entity] = 0
    interpolation.turnsAtOnce[entity] = 0
    interpolation.lifts[entity] = 0
    if (entities.isStaying(entity)) changes.markSubtree(entity)
    return entities.isStaying(entity)
  }
}

/** Makes an entity a mover, until `release`. It also needs a kinematic `Rigidbody` and a convex `Collider`. */
export function createMover(physics: Physics, entity: number): Mover {
  return new Mover(physics, entity)
}

/** The mover that an entity is or lies below, if any. */
export function getMover(physics: Physics, entity: number): number | undefined {
  const { entities, filter, slots } = simulationOf(physics)
  return slots.idOf(filter.moverAbove(entities.check(entity, 'getMover: entity'))) || undefined
}

/**
 * Runs `system` on every tick after the `beforeStep` systems, when it is settled how each kinematic body will move. Its
 * calls still reach this step, but what it writes to live fields reaches the next.
 */
export function afterTargets(physics: Physics, system: TickSystem): () => void {
  return simulationOf(physics).hooks.afterTargets.add(system)
}

/**
 * Runs `system` after the step and before the contact listeners, on the ticks for which `isDue` returns true. That must
 * change nothing. `Surroundings` then have everything where the step has left it, at a time of 0.
 */
export function afterMoves(physics: Physics, isDue: () => boolean, system: TickSystem): () => void {
  const { hooks, changes } = simulationOf(physics)
  check.callback(isDue, 'afterMoves: isDue')
  check.callback(system, 'afterMoves: system')
  return hooks.beforeListeners.add(isDue, (dt, tick) => {
    // The game's own systems and `onBlows` may have written to live fields since the step.
    changes.gameHasRun = true
    changes.catchUp()
    system(dt, tick)
  })
}
