import * as check from '../../base/checks.js'
import type { Filled, Vec3, Vec3Input, Vec3Output } from '../../base/math/types.js'
import { dot, readVector, vec3 } from '../../base/math/vector.js'
import { asVector, fillVector } from '../../base/vector-objects.js'
import { ONE_WAY_COSINE, readOneWay, readSurfaceVelocity } from '../../state/colliders/directions.js'
import type { Simulation } from '../../tick/simulation.js'
import { requireBody } from '../bodies/operations.js'
import { type Physics, simulationOf } from '../physics.js'

/** Seconds. Earth's gravity takes a body 30 cm down in this time. */
const DROP_TIME = 0.25

const up = vec3()
const facing = vec3()
const velocity = vec3()

/** Brings the bodies up to date, if that can matter. Returns the collider's slot. */
function catchUp({ entities, colliders, changes }: Simulation, id: number, field: string): number {
  const collider = entities.check(id, field)
  if (!colliders.oneWay.has(collider) && !colliders.conveyors.has(collider)) return collider
  changes.notice(collider)
  changes.apply()
  return collider
}

function readNormal(normal: Vec3Input, name: string): Vec3 {
  readVector(facing, asVector(facing, normal, name, 'normal'))
  if (!check.isUsableVector(facing)) check.vector(normal, `${name}: normal`)
  return facing
}

/**
 * The world velocity of a collider's surface over its own body, in m/s, where it has the unit `normal`. It is zero without
 * `surfaceVelocity`. Add `getPointVelocity` for the whole.
 */
export function getSurfaceVelocity<Out extends Vec3Output | undefined = undefined>(
  physics: Physics,
  collider: number,
  normal: Vec3Input,
  out?: Out,
): Filled<Out> {
  const simulation = simulationOf(physics)
  const slot = catchUp(simulation, collider, 'getSurfaceVelocity: collider')
  readSurfaceVelocity(velocity, simulation, slot, readNormal(normal, 'getSurfaceVelocity'))
  return fillVector(out, velocity, 'getSurfaceVelocity: out')
}

/** Whether a collider is one-way. If so, `out` gets the world direction in which its solid side faces. */
export function getOneWay(physics: Physics, collider: number, out?: Vec3Output): boolean {
  const simulation = simulationOf(physics)
  const slot = catchUp(simulation, collider, 'getOneWay: collider')
  const isOneWay = readOneWay(up, simulation, slot)
  if (isOneWay && out) fillVector(out, up, 'getOneWay: out')
  return isOneWay
}

/**
 * Whether a collider stops what meets it where it has the unit `normal`. Only a one-way one may not: from its other sides,
 * or if `entity` is dropping through.
 */
export function blocksFrom(physics: Physics, collider: number, normal: Vec3Input, entity?: number): boolean {
  const simulation = simulationOf(physics)
  const slot = catchUp(simulation, collider, 'blocksFrom: collider')
  if (!readOneWay(up, simulation, slot)) return true
  if (entity !== undefined && isDroppingThrough(physics, entity)) return false
  return dot(readNormal(normal, 'blocksFrom'), up) >= ONE_WAY_COSINE
}

/**
 * Makes one-way colliders let a body and all bodies below it pass for `seconds`. What has sunk in by then goes on through.
 * With 0 it ends a drop.
 */
export function dropThrough(physics: Physics, entity: number, seconds = DROP_TIME): void {
  const simulation = simulationOf(physics)
  const { bodies, tree, oneWay, entities } = simulation
  check.nonNegative(seconds, 'dropThrough: seconds')
  const slot = entities.check(entity, 'dropThrough: entity')
  if (tree.firstChild[slot] === 0 || simulation.colliders.records.get(slot)) {
    oneWay.drop(bodies.entity[requireBody(simulation, entity, 'dropThrough')], seconds)
  }
  tree.walk(slot, (member) => {
    if (bodies.rigidbodies.get(member)) oneWay.drop(member, seconds)
  })
}

/** Whether `dropThrough` is in force for the body that an entity is or belongs to. */
export function isDroppingThrough(physics: Physics, entity: number): boolean {
  const { entities, changes, oneWay } = simulationOf(physics)
  return oneWay.dropTime[changes.ownerOf(entities.check(entity, 'isDroppingThrough: entity'))] > 0
}
