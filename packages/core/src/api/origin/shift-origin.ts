import { addComponent, hasComponent } from 'bitecs'
import { STATE_POSITION, STATE_STRIDE } from '../../backend/engine.js'
import * as check from '../../base/checks.js'
import { PhysicsError } from '../../base/errors.js'
import { POSE_STRIDE, type Pose } from '../../base/math/pose.js'
import { shiftPoints } from '../../base/math/shift.js'
import type { Vec3, Vec3Input } from '../../base/math/types.js'
import { add, readVector, subtract, vec3, writeVector } from '../../base/math/vector.js'
import { POINT } from '../../state/contacts/contact.js'
import { GROUP_FLOATS } from '../../state/contacts/groups.js'
import { PAIR_FLOATS } from '../../state/contacts/pair-table.js'
import { drawAll } from '../../tick/phases.js'
import type { Simulation } from '../../tick/simulation.js'
import { type Physics, simulationOf } from '../physics.js'
import { installOrigin, isZero, locateOrigin, originOf } from './origin.js'

/** The callbacks during which nothing else has a world position in hand. */
const QUIET_CALLBACKS = ['onFrame', 'beforeTicks', 'onTick', 'afterTick']

const position = /* @__PURE__ */ vec3()

function assertQuiet({ faults, clock, entities }: Simulation): void {
  const { running } = faults
  if (running === undefined ? !clock.inTick && !entities.isRestoring : QUIET_CALLBACKS.includes(running)) return
  const place = running ? `inside a callback of ${running}` : clock.inTick ? 'in the middle of a tick' : 'in a restore'
  const message = `shiftOrigin was called ${place}: call it between frames, or from onTick or afterTick`
  throw new PhysicsError('invalid-state', message)
}

/** A root without a `Transform` stands at the origin, so one whose place matters needs a `Transform` to stay behind. */
function addMissingTransforms({ world, components: { Transform } }: Physics, simulation: Simulation): void {
  const { entities, tree, bodies, colliders, joints, slots } = simulation
  for (let entity = 1; entity <= entities.highest; entity++) {
    const id = slots.idOf(entity)
    if (!entities.isStaying(entity) || tree.parent[entity] !== 0 || hasComponent(world, id, Transform)) continue
    const isBody = colliders.records.get(entity) || bodies.rigidbodies.get(entity)
    if (isBody || tree.firstChild[entity] !== 0 || joints.naming(entity).size > 0) {
      addComponent(world, id, Transform.with())
    }
  }
}

/** A root's `Transform` is rounded from its exact position, so what is left far behind loses nothing by that. */
function shiftEntities({ world, components: { Transform } }: Physics, simulation: Simulation, offset: Vec3): void {
  const { entities, tree, transforms, interpolation, slots } = simulation
  for (let entity = 1; entity <= entities.highest; entity++) {
    const isRoot = tree.parent[entity] === 0
    if (!entities.known[entity] || (isRoot && !hasComponent(world, slots.idOf(entity), Transform))) continue
    interpolation.shift(entity, readVector(position, transforms.world, entity * POSE_STRIDE), offset)
    writeVector(transforms.world, entity * POSE_STRIDE, subtract(position, position, offset))
    if (isRoot) transforms.fields.write(entity, 0, position)
  }
}

function shiftBodies({ bodies, space, link, containment, entities }: Simulation, offset: Vec3): void {
  const count = bodies.ids.highest + 1
  // Body 0 stands for the world, which stays at the origin.
  const first = STATE_STRIDE + STATE_POSITION
  for (const states of [bodies.states, bodies.before]) shiftPoints(states, STATE_STRIDE, first, count, offset)
  space.doubtAll()
  containment.shift(offset)
  bodies.fields?.shift(offset, entities.highest + 1)
  if (link.engine.shiftOrigin) link.engine.shiftOrigin(offset)
  else for (let body = 1; body < count; body++) if (link.holds(body)) link.engine.movePose(body)
}

function shiftContacts({ pairs, recorder, lifecycle }: Simulation, offset: Vec3): void {
  const { rows } = recorder.groups
  shiftPoints(pairs.rows.floats, PAIR_FLOATS, POINT, pairs.rows.count, offset)
  shiftPoints(rows.floats, GROUP_FLOATS, POINT, rows.count, offset)
  lifecycle.shift(offset)
}

function shiftJoints({ joints, jointLink, jointSleep, loadContacts }: Simulation, offset: Vec3): void {
  const move = (frame: Pose): Pose => ({ position: subtract(vec3(), frame.position, offset), rotation: frame.rotation })
  for (let i = 0; i < joints.all.count; i++) jointLink.reanchor(joints.all.items[i], move)
  jointSleep.shift(offset)
  loadContacts.resend()
}

/**
 * Makes the world position `offset` the new origin, so that it is subtracted from every position. That wakes nothing, ends no
 * contact and draws no jump. Call it between frames, or from `onTick` or `afterTick`.
 */
export function shiftOrigin(physics: Physics, offset: Vec3Input): void {
  const checked = check.vector(offset, 'shiftOrigin: offset')
  const point = add(vec3(), originOf(simulationOf(physics)), checked)
  moveOrigin(physics, checked, check.vector(point, 'shiftOrigin: the new origin'))
}

/** Makes `getOrigin` give `point`, to the bit. */
export function setOrigin(physics: Physics, point: Vec3): void {
  const offset = locateOrigin(simulationOf(physics), point)
  if (!isZero(offset)) moveOrigin(physics, offset, point)
}

function moveOrigin(physics: Physics, offset: Vec3, point: Vec3): void {
  const simulation = simulationOf(physics)
  const { changes, forcedSleep, clock, faults, status } = simulation
  assertQuiet(simulation)
  if (isZero(offset)) return
  addMissingTransforms(physics, simulation)
  // What the game has written so far is measured from the old origin, and it may go on writing.
  changes.gameHasRun = true
  changes.catchUp()
  changes.gameHasRun = true

  const origin = installOrigin(simulation)
  forcedSleep.keepThrough(() => {
    origin.point.value = point
    shiftEntities(physics, simulation, offset)
    shiftBodies(simulation, offset)
    shiftContacts(simulation, offset)
    shiftJoints(simulation, offset)
    for (const follower of origin.followers) follower.shift(offset)
  })
  origin.tell(offset, false)
  // A frame that has begun ends with a draw, and with its errors.
  if (status.isDisposed || clock.inTick || faults.running) return
  drawAll(simulation)
  faults.deliver()
}
