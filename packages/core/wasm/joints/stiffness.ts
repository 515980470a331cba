// Geometric stiffness. A taut joint turns its body back into line like a spring of tension × lever. On a light link under
// a heavy load that spring is far too stiff for a step, and the chain would explode. So each moment of inertia is raised
// to at least step² × tension × lever, which slows that vibration to what a step can follow.
//
// The extra inertia is a flywheel that the solver couples to the body. The engine's contacts and torques still act on the
// true inertia, and `couple` shares their effect out, so that a body at rest is in true balance. The flywheel starts each
// step with the body's mean spin. That damps a vibration, and leaves a steady turn alone.
//
// A rod or a rope has no body of its own, so two soft rows across it do the same for its sway.

import { SWAY } from '../../src/kernel/row-kinds'
import { least, most } from '../math'
import { Vector } from '../vector'
import { outdateFactors } from './active-set'
import { findInverseInertia } from './bodies'
import { BODY_BYTES, Body, Coordinates, Group, Joint } from './records'
import { activate, coupling } from './rows'

/** A solve is repeated if it finds tensions that ask for this many times the inertia that it used. */
const SHORTFALL: f64 = 1.5
/** The repeat takes this many times what was asked for, since the tension rises with the inertia. */
const HEADROOM: f64 = 1.5
/** How stiff a joint's torque makes its bodies, in N·m/rad for each N·m. */
const TORQUE_SHARE: f64 = 0.5
/** The share of its last sideways speed that a rope's extra mass starts a step with. */
const SWAY_KEPT: f64 = 0.9
/**
 * An impulse counts for no more than would give the whole group this many m/s. Joints that cannot all hold push harder
 * the more inertia they are given, without end.
 */
const MAX_KICK: f64 = 1e3
/** Metres. A shorter rod counts as this long. */
const LEAST_SPAN: f64 = 1e-3

/** Sets a joint's `push` and `twist` from the impulses of its rows. */
export function weighJoint(joint: Joint, scratch: Coordinates): void {
  const push = scratch.first
  const twist = scratch.second
  const first = joint.block(0)
  if (joint.isPinned) push.set(first.row(0).impulse, first.row(1).impulse, first.row(2).impulse)
  else push.clear()
  twist.clear()
  for (let index = i32(joint.isPinned); index < joint.blockCount; index++) {
    const block = joint.block(index)
    for (let i = 0; i < block.rowCount; i++) {
      const row = block.row(i)
      if (block.isAngular) twist.addScaled(row.leverA, row.impulse)
      else if (row.kind !== SWAY) push.addScaled(row.direction, row.impulse)
    }
  }
  joint.push = push.length
  joint.twist = joint.hasAngles ? twist.length : 0
}

export function weigh(group: Group): void {
  if (group.isWeighed) return
  for (let at = group.joints; at < group.jointsEnd; at += 4) weighJoint(load<Joint>(at), group.coordinates)
  group.isWeighed = true
}

function addNeed(body: Body, levers: Vector, push: f64, more: f64): void {
  body.needed.add(levers.x * push + more, levers.y * push + more, levers.z * push + more)
}

/** `seconds` is the length of the step, or 1 if the impulses are for displacements. */
export function findNeeds(group: Group, seconds: f64): void {
  const greatest = group.mass * MAX_KICK
  for (let at = group.bodies; at < group.bodiesEnd; at += BODY_BYTES) changetype<Body>(at).needed.clear()
  for (let at = group.joints; at < group.jointsEnd; at += 4) {
    const joint = load<Joint>(at)
    const push = least(joint.push, greatest) * seconds
    const twist = least(joint.twist, greatest) * seconds * TORQUE_SHARE
    const slid = joint.isPinned || joint.isRadial || joint.isContact ? 0 : joint.span * push
    addNeed(joint.a, joint.leversA, push, twist)
    addNeed(joint.b, joint.leversB, push, twist + slid)
  }
}

/** Raises a body's moments to `factor` times what it needs, and lowers none. */
export function raiseInertia(body: Body, factor: f64, isMoving: bool): void {
  const extra = body.extra
  extra.set(
    most(extra.x, body.needed.x * factor - body.moments.x),
    most(extra.y, body.needed.y * factor - body.moments.y),
    most(extra.z, body.needed.z * factor - body.moments.z),
  )
  body.hasExtra = extra.x + extra.y + extra.z > 0
  findInverseInertia(body)
  if (!body.hasExtra || !isMoving) return
  const last = body.lastExtra
  const greatest = most(most(last.x, last.y), last.z)
  body.carried.set(
    carriedBy(extra.x, last.x, greatest) * body.axes.axis(0).dot(body.meanSpin),
    carriedBy(extra.y, last.y, greatest) * body.axes.axis(1).dot(body.meanSpin),
    carriedBy(extra.z, last.z, greatest) * body.axes.axis(2).dot(body.meanSpin),
  )
}

/** Inertia that is new in this step starts at rest, or it would bring energy with it. */
function carriedBy(extra: f64, last: f64, greatest: f64): f64 {
  return last > 0 ? least(extra, last) * sqrt(greatest / last) : 0
}

/**
 * Each axis adds to the mean spin by the root of its share of `extra`. The flywheel then has no more energy however the body
 * turns. Otherwise a link's fast spin about its length, where it has no flywheel, would leak into the other axes.
 */
export function rememberFlywheel(body: Body): void {
  const extra = body.extra
  const last = body.lastExtra
  const kept: f64 = last.x + last.y + last.z > 0 ? 0.5 : 0
  last.copy(extra)
  if (!body.hasExtra) return
  const share = 1 / most(most(extra.x, extra.y), extra.z)
  body.meanSpin.setScaled(body.meanSpin, kept)
  body.axes.addTo(
    body.meanSpin,
    (1 - kept) * sqrt(extra.x * share) * body.axes.axis(0).dot(body.angular),
    (1 - kept) * sqrt(extra.y * share) * body.axes.axis(1).dot(body.angular),
    (1 - kept) * sqrt(extra.z * share) * body.axes.axis(2).dot(body.angular),
  )
}

/** Notes the impulse that the flywheel has given, while it turns with the body. */
export function uncouple(body: Body): void {
  body.given.set(
    body.carried.x - body.extra.x * body.axes.axis(0).dot(body.angular),
    body.carried.y - body.extra.y * body.axes.axis(1).dot(body.angular),
    body.carried.z - body.extra.z * body.axes.axis(2).dot(body.angular),
  )
}

/** Brings the body and its flywheel to one spin. */
export function couple(body: Body, scratch: Vector): void {
  const x = body.given.x
  const y = body.given.y
  const z = body.given.z
  uncouple(body)
  scratch.clear()
  body.axes.addTo(scratch, body.given.x - x, body.given.y - y, body.given.z - z)
  body.inverseInertia.addTo(body.angular, scratch.x, scratch.y, scratch.z)
}

/** Raises the mass that resists a radial joint's sway, if its tension asks for `shortfall` times as much. */
export function raiseSway(group: Group, joint: Joint, seconds: f64, shortfall: f64, factor: f64, isMoving: bool): bool {
  const needed = (least(joint.push, group.mass * MAX_KICK) * seconds) / most(joint.span, LEAST_SPAN)
  let isRaised = false
  let mass = joint.swayMass
  for (let index = 0; index < joint.blockCount; index++) {
    const block = joint.block(index)
    for (let i = 0; i < block.rowCount; i++) {
      const row = block.row(i)
      if (row.kind !== SWAY) continue
      if (!isRaised) {
        const own = 0.5 / coupling(joint, row, row)
        if (!(needed > shortfall * (own + mass))) return false
        mass = needed * factor - own
        isRaised = true
      }
      const a = joint.a
      const b = joint.b
      const turning = row.leverA.dot(a.lastAngular) + row.leverB.dot(b.lastAngular)
      const last = row.direction.dot(a.lastLinear) - row.direction.dot(b.lastLinear) + turning
      row.low = isMoving ? last * SWAY_KEPT * least(joint.lastSwayMass / mass, 1) : 0
      row.high = row.low
      row.softness = 1 / mass
      row.bound = Infinity
      activate(row, true)
    }
  }
  joint.swayMass = mass
  return isRaised
}

function fallsShort(body: Body): bool {
  return (
    body.needed.x > SHORTFALL * (body.moments.x + body.extra.x) ||
    body.needed.y > SHORTFALL * (body.moments.y + body.extra.y) ||
    body.needed.z > SHORTFALL * (body.moments.z + body.extra.z)
  )
}

/** After a solve: raises the inertias if its tensions ask for much more. Returns whether it must be repeated. */
export function stiffen(group: Group, isMoving: bool): bool {
  const seconds = isMoving ? group.seconds : 1
  weigh(group)
  findNeeds(group, seconds)
  let isShort = false
  for (let at = group.bodies; at < group.bodiesEnd && !isShort; at += BODY_BYTES) {
    isShort = changetype<Body>(at).isDynamic && fallsShort(changetype<Body>(at))
  }
  for (let at = group.bodies; at < group.bodiesEnd && isShort; at += BODY_BYTES) {
    const body = changetype<Body>(at)
    if (!body.isDynamic) continue
    uncouple(body)
    raiseInertia(body, HEADROOM, isMoving)
    if (body.hasExtra) couple(body, group.coordinates.first)
  }
  for (let at = group.joints; at < group.jointsEnd; at += 4) {
    const joint = load<Joint>(at)
    if (joint.isRadial && !joint.overloaded && raiseSway(group, joint, seconds, SHORTFALL, HEADROOM, isMoving))
      isShort = true
  }
  if (isShort) outdateFactors(group)
  return isShort
}
