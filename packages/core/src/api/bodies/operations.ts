import type { Motion } from '../../backend/engine.js'
import * as check from '../../base/checks.js'
import { PhysicsError } from '../../base/errors.js'
import { composePoses, createPose, createScaledPose } from '../../base/math/pose.js'
import type { Quat, Vec3, Vec3Input } from '../../base/math/types.js'
import { cross, setVector, subtract, vec3 } from '../../base/math/vector.js'
import { DYNAMIC, FOLLOWER, KINEMATIC, STATIC } from '../../base/roles.js'
import { mobility } from '../../state/bodies/inertia.js'
import type { Simulation } from '../../tick/simulation.js'
import { type Physics, simulationOf } from '../physics.js'

const NOTHING = vec3()
const pose = createPose()
const entityPose = createScaledPose()
const arm = vec3()
const torque = vec3()

/** The body that the entity of an id is or that its collider belongs to, brought up to date; or 0. */
export function findBody(simulation: Simulation, id: number, name: string): number {
  const { entities, changes, bodies, colliders, transforms } = simulation
  const entity = entities.check(id, `${name}: entity`)
  if (!entities.known[entity]) return 0
  const owner = colliders.records.get(entity) ? changes.ownerOf(entity) : entity
  changes.notice(entity)
  if (owner !== entity) changes.notice(owner)
  changes.apply()
  const body = bodies.ofEntity[owner]
  // A body that is out of the simulation is not told when its parent moves.
  if (body !== 0 && transforms.roles[owner] === FOLLOWER) bodies.place(body, transforms.readWorld(owner, entityPose))
  return body
}

export function requireBody(simulation: Simulation, entity: number, name: string): number {
  const body = findBody(simulation, entity, name)
  if (body === 0)
    throw new PhysicsError('no-body', `${name} needs an entity with a Rigidbody or a Collider`, { entity })
  return body
}

export function requireDynamicBody(simulation: Simulation, entity: number, name: string): number {
  const body = findBody(simulation, entity, name)
  if (simulation.bodies.motion[body] === DYNAMIC) return body
  const has = body === 0 ? 'none' : `a ${simulation.bodies.get(body).values.motion} one`
  throw new PhysicsError('no-body', `${name} needs a dynamic body, but the entity has ${has}`, { entity })
}

/** Sets `pose` to the body's, and `arm` from its centre to `point`, which defaults to that centre. */
function reach({ bodies }: Simulation, body: number, point: Vec3Input | undefined, name: string): Vec3 {
  bodies.readPose(pose, body)
  return point === undefined
    ? setVector(arm, 0, 0, 0)
    : subtract(arm, check.vector(point, `${name}: point`), pose.position)
}

/**
 * Pushes with `force` newtons at a world `point`, by default the centre of mass. Added in `onTick` it lasts that tick,
 * in a callback or `afterTick` the next, and between frames the next frame.
 */
export function addForce(physics: Physics, entity: number, force: Vec3Input, point?: Vec3Input): void {
  const simulation = simulationOf(physics)
  const checked = check.vector(force, 'addForce: force')
  const body = requireDynamicBody(simulation, entity, 'addForce')
  simulation.forces.add(body, checked, cross(torque, reach(simulation, body, point, 'addForce'), checked))
}

/** Turns with `torque` newton-metres, for as long as `addForce` would push. */
export function addTorque(physics: Physics, entity: number, torque: Vec3Input): void {
  const simulation = simulationOf(physics)
  const checked = check.vector(torque, 'addTorque: torque')
  simulation.forces.add(requireDynamicBody(simulation, entity, 'addTorque'), NOTHING, checked)
}

/** Changes the velocity at once by `impulse` newton-seconds at a world `point`, by default the centre of mass. */
export function addImpulse(physics: Physics, entity: number, impulse: Vec3Input, point?: Vec3Input): void {
  const simulation = simulationOf(physics)
  const { bodies, velocities } = simulation
  const checked = check.vector(impulse, 'addImpulse: impulse')
  const taker = impulseTakerOf(simulation, findBody(simulation, entity, 'addImpulse'))
  if (taker) {
    taker(checked)
    return
  }
  const body = requireDynamicBody(simulation, entity, 'addImpulse')
  reach(simulation, body, point, 'addImpulse')
  bodies.applyImpulse(body, pose.rotation, arm, checked)
  bodies.commitVelocity(body)
  velocities.publish(bodies.entity[body], bodies.states, body)
}

function impulseTakerOf({ bodies }: Simulation, body: number): ((impulse: Vec3) => void) | undefined {
  return bodies.motion[body] === KINEMATIC ? bodies.impulseTakers.get(bodies.entity[body]) : undefined
}

/**
 * Lets a kinematic body be pushed, as a character is: `addImpulse` on it calls `take`, and `getEffectiveMass` gives its
 * nominal mass. Returns the function that ends this.
 */
export function takeImpulses(physics: Physics, entity: number, take: (impulse: Vec3) => void): () => void {
  const { entities, bodies, slots } = simulationOf(physics)
  check.callback(take, 'takeImpulses: take')
  const slot = entities.check(entity, 'takeImpulses: entity')
  entities.adopt(slot)
  bodies.impulseTakers.set(slot, take)
  return () => {
    if (bodies.impulseTakers.get(slots.find(entity)) === take) bodies.impulseTakers.delete(slot)
  }
}

/** Whether `addImpulse` works on an entity: it is or belongs to a dynamic body, or one that takes impulses. */
export function isPushable(physics: Physics, entity: number): boolean {
  const simulation = simulationOf(physics)
  const body = findBody(simulation, entity, 'isPushable')
  return simulation.bodies.motion[body] === DYNAMIC || impulseTakerOf(simulation, body) !== undefined
}

/** Whether a body is at rest and costs nothing: a dynamic one that sleeps, a kinematic one that stands, any static one. */
export function isSleeping(physics: Physics, entity: number): boolean {
  const simulation = simulationOf(physics)
  const { bodies, kinematics } = simulation
  const body = requireBody(simulation, entity, 'isSleeping')
  if (bodies.motion[body] === DYNAMIC) return bodies.asleep[body] === 1
  return bodies.motion[body] === STATIC || !kinematics.awake.has(body)
}

/** How the body that an entity is or belongs to moves, or `undefined` if there is none. */
export function getMotion(physics: Physics, entity: number): Motion | undefined {
  const simulation = simulationOf(physics)
  const body = findBody(simulation, entity, 'getMotion')
  return body === 0 ? undefined : simulation.bodies.get(body).values.motion
}

/** The id of the body that an entity is or belongs to, if any. It survives rebuilds and changes of backend. */
export function getBodyId(physics: Physics, entity: number): number | undefined {
  return findBody(simulationOf(physics), entity, 'getBodyId') || undefined
}

/** The entity of a body id, if that is in use. */
export function getEntityOfBody(physics: Physics, bodyId: number): number | undefined {
  const { changes, bodies, slots } = simulationOf(physics)
  changes.apply()
  return slots.idOf(bodies.entity[bodyId]) || undefined
}

/** What `getMassProperties` returns. */
export interface MassProperties {
  /** Kilograms. */
  mass: number
  /** In world space. */
  centerOfMass: Vec3
  /** In metres from the body's entity, along that entity's axes. */
  localCenterOfMass: Vec3
  /** The moments about the principal axes, in kg·m². Those of a plain primitive are its own X, Y and Z. */
  inertia: Vec3
  /** How the principal axes are turned in world space. */
  inertiaRotation: Quat
}

/** The mass of the dynamic or kinematic body that an entity is or belongs to. */
export function getMassProperties(physics: Physics, entity: number): MassProperties {
  const simulation = simulationOf(physics)
  const { bodies, transforms } = simulation
  const body = requireBody(simulation, entity, 'getMassProperties')
  if (bodies.motion[body] < KINEMATIC) throw new PhysicsError('no-body', 'A static body has no mass', { entity })
  const { mass, frame, moments } = bodies.get(body).inertia
  const { position, rotation } = composePoses(
    createPose(),
    transforms.readWorld(bodies.entity[body], entityPose),
    frame,
  )
  return {
    mass,
    centerOfMass: position,
    localCenterOfMass: vec3(...frame.position),
    inertia: vec3(...moments),
    inertiaRotation: rotation,
  }
}

/** The velocity of a world `point` that moves with a body, in m/s. */
export function getPointVelocity(physics: Physics, entity: number, point: Vec3Input): Vec3 {
  const simulation = simulationOf(physics)
  const { bodies } = simulation
  const body = requireBody(simulation, entity, 'getPointVelocity')
  return bodies.velocityAt(vec3(), bodies.states, body, reach(simulation, body, point, 'getPointVelocity'))
}

/** The kilograms that a push along `direction` at a world `point` meets; `Infinity` if the body does not yield. */
export function getEffectiveMass(physics: Physics, entity: number, point: Vec3Input, direction: Vec3Input): number {
  const simulation = simulationOf(physics)
  const body = requireBody(simulation, entity, 'getEffectiveMass')
  const along = check.direction(direction, 'getEffectiveMass: direction')
  reach(simulation, body, point, 'getEffectiveMass')
  const { inertia } = simulation.bodies.get(body)
  return impulseTakerOf(simulation, body) ? inertia.mass : 1 / mobility(inertia, pose.rotation, arm, along)
}
