import { HITBOXED_MOVER, PLAIN_MOVER } from '../bodies/body-table.js'
import { Impact } from '../contacts/contact.js'
import { IS_SUBMITTED } from '../contacts/pair-table.js'
import { PhysicsError } from '../errors.js'
import { KINEMATIC, POSITION, ROTATION } from '../hierarchy/roles.js'
import * as check from '../input/checks.js'
import { POSE_STRIDE, type Pose, readPose, writePose } from '../math/pose.js'
import type { Vec3 } from '../math/types.js'
import { readVector } from '../math/vector.js'
import { type Physics, simulationOf, type TickSystem } from '../physics.js'
import type { Simulation } from '../simulation.js'
import { Course, type Forecast, forecastOf } from './forecast.js'

/** A contact that a mover has found, in world space. The fields mean what they do in a `Contact`. */
export interface MoverContact {
  other: number
  point: Vec3
  normal: Vec3
  selfVelocity: Vec3
  approachSpeed: number
  impulse: number
}

const flatPose = new Float64Array(POSE_STRIDE)
const impact = new Impact()
const course = new Course()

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
    entities.adopt(entities.check(entity, 'createMover: entity'))
    if (bodies.mover[entity]) throw new PhysicsError('invalid-state', 'The entity is a mover already', { entity })
    bodies.mover[entity] = PLAIN_MOVER
    interpolation.turnsAtOnce[entity] = 1
    changes.markSubtree(entity)
  }

  /** Whether its entity has a kinematic body and a collider that take part in the simulation. */
  get isSimulated(): boolean {
    const { bodies, colliders } = this.simulation
    const body = colliders.body[this.entity]
    return bodies.entity[body] === this.entity && bodies.motion[body] === KINEMATIC
  }

  /** With hitboxes, casts pass through its own collider, and other movers through the kinematic ones below it. */
  setHitboxes(hasHitboxes: boolean): void {
    const { mover } = this.simulation.bodies
    if (mover[this.entity]) mover[this.entity] = hasHitboxes ? HITBOXED_MOVER : PLAIN_MOVER
  }

  /** Its world pose: where it was last moved to, unless the game has put it elsewhere since. */
  readPose(out: Pose): Pose {
    return readPose(out, this.simulation.transforms.world, this.entity * POSE_STRIDE)
  }

  /** Sets the world pose that this step takes it to. It is drawn `lift` metres higher, with all that it carries. */
  moveTo(pose: Pose, lift: number): void {
    const { bodies, transforms, kinematics, interpolation } = this.simulation
    const { entity } = this
    if (!check.isUsableVector(pose.position)) check.vector(pose.position, 'moveTo: position')
    if (!check.isUsable(pose.rotation[3] + lift)) check.vector([pose.rotation[3], lift, 0], 'moveTo: rotation and lift')
    if (!this.isSimulated) return
    writePose(flatPose, 0, pose)
    if (transforms.land(entity, flatPose, 0)) transforms.landInTree(entity)
    kinematics.aim(bodies.ofEntity[entity], POSITION | ROTATION)
    this.forecast.file(bodies.ofEntity[entity])
    if (lift === interpolation.lifts[entity]) return
    interpolation.lifts[entity] = lift
    interpolation.land(entity, flatPose, 0)
  }

  /** As `submitContact`, without creating objects. Nothing happens unless both colliders are simulated. */
  submit(contact: MoverContact): void {
    const { colliders, recorder, pairs } = this.simulation
    const otherBody = colliders.body[contact.other]
    if (!this.isSimulated || !otherBody || otherBody === colliders.body[this.entity]) return
    readVector(impact.point, contact.point)
    readVector(impact.normal, contact.normal)
    readVector(impact.velocityA, contact.selfVelocity)
    readVector(impact.velocityB, this.forecast.read(otherBody, course).linear)
    impact.gap = 0
    impact.approachSpeed = contact.approachSpeed
    impact.impulse = contact.impulse
    pairs.setFlag(recorder.submit(this.entity, contact.other, impact), IS_SUBMITTED, true)
  }

  /** Makes it a plain body again. Returns false if its entity is being removed, and so needs no clearing up. */
  release(): boolean {
    const { entities, bodies, changes, interpolation } = this.simulation
    const { entity } = this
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

/**
 * Runs `system` on every tick after the `beforeStep` systems, when it is settled how each kinematic body will move. Its
 * calls still reach this step, but what it writes to live fields reaches the next.
 */
export function afterTargets(physics: Physics, system: TickSystem): () => void {
  return simulationOf(physics).hooks.afterTargets.add(system)
}
