// A contact between a light jointed body and a heavy load, as rows of the group. The engine solves the same contact, but
// knows only the light body's own mass, and would need as many passes as the load is times heavier. With these rows the
// engine finds nothing left to do.

import { MAX_CONTACT_POINTS } from '../../src/kernel/row-kinds'
import { least, most } from '../math'
import { Vector } from '../vector'
import { outdateFactors } from './active-set'
import { Block, Body, Group, Joint, Row } from './records'
import { activate, pushRow, rateOf, resume } from './rows'

/** m/s. A slower impact is left to bounce in the engine, if it does. */
const MIN_BOUNCE_SPEED: f64 = 1
/** Metres of overlap that are left alone. Engines allow more, so they never push the light body out by itself. */
const OVERLAP_SLOP: f64 = 5e-4
/** Metres. A narrower gap counts as none, or rounding would put a cart on two of its four wheels. */
const CLOSED_GAP: f64 = 3e-4
/** Friction that has changed by less than this share is not worth another solve. */
const SMALL_CHANGE: f64 = 0.01

// The first block has three points, the second has the fourth and the two tangents, and the third has the twist.

function pointBlock(joint: Joint, point: i32): Block {
  return joint.block(point < 3 ? 0 : 1)
}

function pointRow(joint: Joint, point: i32): Row {
  return pointBlock(joint, point).row(point < 3 ? point : 0)
}

/** Makes a row push along `direction` at `point`, both in world space. */
function aim(joint: Joint, row: Row, direction: Vector, point: Vector): void {
  joint.armA.setDifference(point, joint.a.position)
  joint.armB.setDifference(point, joint.b.position)
  row.direction.copy(direction)
  row.leverA.setCross(joint.armA, direction)
  row.leverB.setCross(direction, joint.armB)
}

function toBody(out: Vector, body: Body, point: Vector, normal: Vector, distance: f64): void {
  out.setDifference(point, body.position)
  out.addScaled(normal, distance)
  out.set(body.axes.axis(0).dot(out), body.axes.axis(1).dot(out), body.axes.axis(2).dot(out))
}

function toWorld(out: Vector, body: Body, anchor: Vector): void {
  out.copy(body.position)
  body.axes.addTo(out, anchor.x, anchor.y, anchor.z)
}

function preparePoint(joint: Joint, point: i32, seconds: f64, ratio: f64): void {
  const patch = joint.patch
  const row = pointRow(joint, point)
  const gap = patch.gap(point)
  row.low = -Infinity
  row.high = Infinity
  row.bound = Infinity
  if (point < patch.count) {
    // A round body is followed by a point of its core, which does not leave the contact as the body rolls.
    toBody(patch.anchorA(point), joint.a, patch.point(point), patch.normal, gap + patch.roundingA)
    toBody(patch.anchorB(point), joint.b, patch.point(point), patch.normal, -patch.roundingB)
    aim(joint, row, patch.normal, patch.point(point))
    const approach = -rateOf(pointBlock(joint, point), row)
    const bounces = patch.restitution > 0 && approach > MIN_BOUNCE_SPEED && approach * seconds > gap
    if (bounces) row.low = patch.restitution * approach
    else row.low = gap > CLOSED_GAP ? -gap / seconds : 0
  }
  resume(row, ratio)
  // Only active rows share a load out. Otherwise a rigid cart could stay on two wheels, with the others just touching.
  if (ratio > 0 && !row.isActive && row.low === 0) activate(row, true)
}

function prepareFriction(row: Row, bound: f64, ratio: f64): void {
  row.low = 0
  row.high = 0
  row.bound = bound
  resume(row, ratio)
}

function frictionBound(joint: Joint): f64 {
  let pressure: f64 = 0
  for (let point = 0; point < joint.patch.count; point++) pressure += pointRow(joint, point).impulse
  return pressure * joint.patch.friction
}

/** Aims the first tangent where the friction is about to act. Two rows with separate bounds would make a square. */
function aimTangents(group: Group, joint: Joint, middle: Vector): void {
  const normal = joint.patch.normal
  const first = joint.block(1).row(1)
  const second = joint.block(1).row(2)
  const last = group.coordinates.second
  const along = group.coordinates.third
  const across = group.coordinates.fourth
  last.setScaled(first.direction, first.lastImpulse)
  last.addScaled(second.direction, second.lastImpulse)
  along.setPerpendicular(normal)
  across.setCross(normal, along)
  aim(joint, first, along, middle)
  aim(joint, second, across, middle)
  const inverseMass = (joint.a.isDynamic ? joint.a : joint.b).inverseMass.length
  const x = last.dot(along) * inverseMass - rateOf(joint.block(1), first)
  const y = last.dot(across) * inverseMass - rateOf(joint.block(1), second)
  const size = sqrt(x * x + y * y)
  if (size > 0) {
    along.setScaled(along, x / size)
    along.addScaled(across, y / size)
    across.setCross(normal, along)
    aim(joint, first, along, middle)
    aim(joint, second, across, middle)
  }
  joint.slip = first.wasActive ? 0 : abs(rateOf(joint.block(1), first))
  first.lastImpulse = last.dot(along)
  second.lastImpulse = last.dot(across)
  second.wasActive = true
}

/** While a contact slides, a push across it only turns its friction. The second tangent then gives way like a damper. */
function softenAcross(joint: Joint): void {
  const across = joint.block(1).row(2)
  across.softness = across.bound > 0 ? joint.slip / across.bound : 0
}

/** Aims a contact's rows and sets their ranges, for one step. */
export function prepareContact(group: Group, joint: Joint): void {
  const patch = joint.patch
  const normal = patch.normal
  const ratio = joint.seconds > 0 ? group.seconds / joint.seconds : 0
  const share = 1 / most(patch.count, 1)
  const middle = group.coordinates.first
  const offset = group.coordinates.second
  patch.normalB.set(
    joint.b.axes.axis(0).dot(normal),
    joint.b.axes.axis(1).dot(normal),
    joint.b.axes.axis(2).dot(normal),
  )
  for (let point = 0; point < MAX_CONTACT_POINTS; point++) preparePoint(joint, point, group.seconds, ratio)
  middle.clear()
  joint.span = 0
  for (let point = 0; point < patch.count; point++) middle.addScaled(patch.point(point), share)
  for (let point = 0; point < patch.count; point++) {
    offset.setDifference(patch.point(point), middle)
    joint.span += offset.length * share
  }
  if (patch.count > 0) aimTangents(group, joint, middle)
  const twist = joint.block(2).row(0)
  twist.leverA.copy(normal)
  twist.leverB.setScaled(normal, -1)
  const bound = frictionBound(joint)
  prepareFriction(joint.block(1).row(1), bound, ratio)
  prepareFriction(joint.block(1).row(2), bound, ratio)
  prepareFriction(twist, bound * joint.span, ratio)
  softenAcross(joint)
}

/** Returns whether the row now asks for another solve. */
function setBound(group: Group, block: Block, index: i32, bound: f64): bool {
  const row = block.row(index)
  const isLarge = abs(bound - row.bound) > SMALL_CHANGE * bound
  if (!isLarge) return false
  row.bound = bound
  if (row.isActive && abs(row.impulse) <= bound && bound > 0) {
    activate(row, true)
    return false
  }
  if (row.impulse !== 0) pushRow(block, index, copysign(bound, row.impulse) - row.impulse)
  if (row.isActive) outdateFactors(group)
  row.isActive = false
  return true
}

/** Bounds the friction of each contact by what now presses it. Returns whether the group must be solved again. */
export function boundFriction(group: Group): bool {
  let hasChanged = false
  for (let at = group.joints; at < group.jointsEnd; at += 4) {
    const joint = load<Joint>(at)
    if (!joint.isContact) continue
    const bound = frictionBound(joint)
    if (setBound(group, joint.block(1), 1, bound)) hasChanged = true
    if (setBound(group, joint.block(1), 2, bound)) hasChanged = true
    if (joint.slip > 0 && joint.block(1).row(2).bound === bound) {
      softenAcross(joint)
      outdateFactors(group)
    }
    if (setBound(group, joint.block(2), 0, bound * joint.span)) hasChanged = true
  }
  return hasChanged
}

/** Sets the rows to undo the overlaps at the present poses, by up to `mostBack` metres. Returns the deepest. */
export function findOverlaps(group: Group, joint: Joint, mostBack: f64, aims: bool): f64 {
  const patch = joint.patch
  const normal = group.coordinates.first
  const onA = group.coordinates.second
  const onB = group.coordinates.third
  let deepest: f64 = 0
  normal.clear()
  if (patch.roundingB > 0 || !joint.a.isDynamic) normal.copy(patch.normal)
  else joint.b.axes.addTo(normal, patch.normalB.x, patch.normalB.y, patch.normalB.z)
  for (let index = 0; index < joint.blockCount; index++) {
    for (let i = 0; i < 3; i++) joint.block(index).row(i).impulse = 0
  }
  for (let point = 0; point < patch.count; point++) {
    const row = pointRow(joint, point)
    toWorld(onA, joint.a, patch.anchorA(point))
    toWorld(onB, joint.b, patch.anchorB(point))
    const depth = onB.dot(normal) - onA.dot(normal) + patch.roundingA + patch.roundingB - OVERLAP_SLOP
    if (aims) aim(joint, row, normal, patch.roundingA > 0 ? onA : onB)
    row.low = least(depth, mostBack)
    row.target = most(row.low, 0)
    // An active row would hold a light body where the engine has lifted it, and its joints would lift the load to there.
    if (row.isActive ? depth < -group.offsetSlop : depth > 0) group.needsOtherRows = true
    deepest = most(deepest, depth)
  }
  return deepest
}
