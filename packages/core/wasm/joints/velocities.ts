// The velocities of a group, between the engine's passes over its contacts.

import { outdateFactors, reconcileTargets, settle } from './active-set'
import { isDisturbed, readPose, readVelocity, writeVelocity } from './bodies'
import { limitLoads, restoreJoints } from './breaking'
import { boundFriction, prepareContact } from './contacts'
import { measure } from './coordinates'
import { findChord, findWobble } from './curvature'
import { copyFromFloats, copyToFloats, suitsFloats } from './floats/copy'
import { readFloats, solveInFloats } from './floats/solve'
import { prefetch } from './prefetch'
import { BODY_BYTES, Body, Group, Joint, System } from './records'
import { aimRows, push } from './rows'
import { weighServos } from './servos'
import { couple, findNeeds, raiseInertia, raiseSway, rememberFlywheel, stiffen, uncouple, weigh } from './stiffness'
import { setTargets } from './targets'

/** How often one pass may be repeated with more inertia. */
const MAX_STIFFENINGS = 6
/** How often a solve may be repeated with the friction that its contacts allow. */
const FRICTION_ROUNDS = 3
/** Servos that are on their way weigh their loads once in this many steps. */
const SERVO_STEPS = 16

/** Begins a step. It reads and writes nothing of the engine's. */
export function begin(group: Group, seconds: f64): void {
  group.seconds = seconds
  group.solves = 0
  group.corrections = 0
  group.isPrepared = false
  group.hasFloats = false
  group.areFloatsAhead = false
  group.wasTouched = group.isTouched
  group.isTouched = false
}

function prepareBodies(group: Group): void {
  group.isBreakable = false
  group.hasOverload = false
  for (let at = group.joints; at < group.jointsEnd; at += 4) {
    const joint = load<Joint>(at)
    joint.push = joint.force * group.seconds
    joint.twist = joint.torque * group.seconds
    joint.overloaded = false
    if (joint.breakForce < Infinity || joint.breakTorque < Infinity) group.isBreakable = true
  }
  findNeeds(group, group.seconds)
  for (let at = group.bodies; at < group.bodiesEnd; at += BODY_BYTES) {
    const body = changetype<Body>(at)
    readPose(body)
    readVelocity(body)
    if (body.isDynamic) {
      body.extra.clear()
      body.given.clear()
      body.carried.clear()
      raiseInertia(body, 1, true)
      findWobble(body)
    } else {
      body.lastLinear.copy(body.linear)
      body.lastAngular.copy(body.angular)
    }
  }
}

function prepareJoints(group: Group): void {
  const coordinates = group.coordinates
  group.isServoMoving = false
  for (let at = group.joints; at < group.jointsEnd; at += 4) {
    const joint = load<Joint>(at)
    if (joint.isContact) {
      prepareContact(group, joint)
      continue
    }
    measure(coordinates, joint, true)
    if (!joint.isPinned) joint.span = coordinates.gap.length
    aimRows(joint, coordinates, joint.give > 0)
    findChord(joint, coordinates, group.seconds)
    setTargets(group, joint)
    joint.swayMass = 0
    if (joint.isRadial) raiseSway(group, joint, group.seconds, 1, 1, true)
  }
}

/** Gives the bodies the impulses that the rows start with. A lock that is about to be solved exactly needs none. */
function applyImpulses(joint: Joint, withLocks: bool): void {
  for (let index = 0; index < joint.blockCount; index++) {
    const block = joint.block(index)
    const first = block.row(0).impulse
    const second = block.row(1).impulse
    const third = block.row(2).impulse
    block.row(0).impulse = 0
    block.row(1).impulse = 0
    block.row(2).impulse = 0
    if (withLocks || block.hasBounds || block.give > 0) push(block, first, second, third)
  }
}

function readVelocities(group: Group): void {
  for (let at = group.bodies; at < group.bodiesEnd; at += BODY_BYTES) {
    const body = changetype<Body>(at)
    if (body.isDynamic) readVelocity(body)
    if (body.hasExtra) couple(body, group.coordinates.first)
  }
}

function writeVelocities(group: Group): void {
  for (let at = group.bodies; at < group.bodiesEnd; at += BODY_BYTES) {
    const body = changetype<Body>(at)
    if (body.hasExtra) uncouple(body)
    if (body.isDynamic) writeVelocity(body, group.repeatsZ)
  }
}

function prepare(group: Group, withLocks: bool): void {
  prefetch(group)
  prepareBodies(group)
  prepareJoints(group)
  if (!group.isServoMoving) group.steps = 0
  else if (group.steps++ % SERVO_STEPS === 0) {
    weighServos(group)
    prepareJoints(group)
  }
  outdateFactors(group)
  reconcileTargets(group)
  for (let at = group.bodies; at < group.bodiesEnd; at += BODY_BYTES) {
    if (changetype<Body>(at).hasExtra) couple(changetype<Body>(at), group.coordinates.first)
  }
  for (let at = group.joints; at < group.jointsEnd; at += 4) applyImpulses(load<Joint>(at), withLocks)
  group.isPrepared = true
}

/** Applies the last step's impulses. Only an engine that solves contacts before the first `solve` needs it. */
export function warmStart(group: Group): void {
  prepare(group, true)
  writeVelocities(group)
}

function settleWithinRatings(group: Group): void {
  if (group.hasOverload) restoreJoints(group)
  settle(group)
  for (let round = 0; group.hasContacts && round < FRICTION_ROUNDS && boundFriction(group); round++) settle(group)
  if (group.isBreakable) limitLoads(group)
}

/** One pass. Returns false if the joints held already, as they do after the first pass if the group touches nothing. */
export function solve(group: Group): bool {
  const pass = group.solves++
  if (pass > 0) {
    if (group.hasFloats ? readFloats(group) : isDisturbed(group)) group.isTouched = true
    else if (group.systemsEnd - group.systems === offsetof<System>()) return false
    if (!group.hasFloats && suitsFloats(group)) {
      copyToFloats(group)
      readFloats(group)
    }
  }
  if (!group.hasFloats || !solveInFloats(group)) {
    copyFromFloats(group)
    group.hasFloats = false
    if (group.isPrepared) readVelocities(group)
    else prepare(group, false)
    settleWithinRatings(group)
  }
  // Contacts build up their load over the passes, so the tensions are looked at again each time that their count doubles.
  if (pass === 0 || (pass >= 8 && (pass & (pass - 1)) === 0)) {
    copyFromFloats(group)
    for (let round = 0; round < MAX_STIFFENINGS && stiffen(group, true); round++) {
      group.hasFloats = false
      settleWithinRatings(group)
    }
  }
  if (!group.hasFloats) writeVelocities(group)
  return true
}

/** Keeps what the next step starts from, before the rows are used for poses. */
export function finishVelocities(group: Group): void {
  copyFromFloats(group)
  weigh(group)
  const perSecond = 1 / group.seconds
  for (let at = group.joints; at < group.jointsEnd; at += 4) {
    const joint = load<Joint>(at)
    joint.seconds = group.seconds
    joint.force = joint.push * perSecond
    joint.torque = joint.twist * perSecond
    joint.lastSwayMass = joint.swayMass
    for (let index = 0; index < joint.blockCount; index++) {
      const block = joint.block(index)
      for (let i = 0; i < block.rowCount; i++) {
        block.row(i).lastImpulse = block.row(i).impulse
        block.row(i).wasActive = block.row(i).isActive
      }
    }
  }
  for (let at = group.bodies; at < group.bodiesEnd; at += BODY_BYTES) {
    const body = changetype<Body>(at)
    body.lastLinear.copy(body.linear)
    rememberFlywheel(body)
  }
}
