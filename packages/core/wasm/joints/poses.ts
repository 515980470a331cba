// Closes the gaps that a step has left, by Newton's method on the same systems. The rows' rates are distances and angles
// here, and the bodies get no speed from them.

import { LIMIT, LOCK } from '../../src/kernel/row-kinds'
import { clamp, least, most } from '../math'
import { applyChanges, findChanges, outdateFactors, reconcileTargets, settle } from './active-set'
import { move, readPose, readSpin, writePose } from './bodies'
import { findOverlaps } from './contacts'
import { measure } from './coordinates'
import { findMovesInFloats } from './floats/solve'
import { prefetch } from './prefetch'
import { BODY_BYTES, Body, Group, Joint, Row, System } from './records'
import { activate, aimRows } from './rows'
import { raiseInertia, stiffen } from './stiffness'
import { MAX_UNBENDING_SPEED, maxOf, minOf } from './targets'
import { finishVelocities } from './velocities'

/** What the engine's pass over overlaps opens is left to the next step, up to this many slops. */
const LATER_SLOPS: f64 = 10
/** Errors of up to this many slops are first tried with the factors of the velocities. */
const SMALL_ERROR: f64 = 100
/** That try is given up if it would turn a body by more radians than this. */
const SMALL_TURN: f64 = 0.1
/** The most that one pass corrects of an error, and moves a body, which keeps its lines close to the real arcs. */
const MAX_OFFSET_CORRECTION: f64 = 0.2
const MAX_ANGLE_CORRECTION: f64 = 0.15
const MAX_MOVE: f64 = 1
const MAX_TURN: f64 = 0.5
const MAX_PASSES = 12
const MAX_STIFFENINGS = 6
/** The passes end once this many have left over this share of the error, as they do if the joints cannot all hold. */
const MAX_FAILURES = 2
const LITTLE_PROGRESS: f64 = 0.9

/** Sets the range of a hard limit, and returns by how much the value is outside it. */
function setLimit(row: Row, joint: Joint, value: f64, mostBack: f64): f64 {
  const axis = joint.axis(row.coordinate)
  const low = minOf(axis, row.coordinate) - value
  const high = maxOf(axis, row.coordinate) - value
  row.low = least(low, mostBack)
  row.high = most(high, -mostBack)
  row.target = clamp(0, row.low, row.high)
  return mostBack > 0 ? most(most(low, -high), 0) : 0
}

/** Sets the rows' targets, and with `aims` the rows too. Returns the greatest error in slops. */
function findErrors(group: Group, unbending: f64, aims: bool): f64 {
  const coordinates = group.coordinates
  const perOffsetSlop = 1 / group.offsetSlop
  const perAngleSlop = 1 / group.angleSlop
  let worst: f64 = 0
  group.needsOtherRows = false
  for (let at = group.joints; at < group.jointsEnd; at += 4) {
    const joint = load<Joint>(at)
    if (joint.overloaded) continue
    if (joint.isContact) {
      worst = most(worst, findOverlaps(group, joint, MAX_OFFSET_CORRECTION, aims) * perOffsetSlop)
      continue
    }
    measure(coordinates, joint, aims)
    if (aims) {
      aimRows(joint, coordinates, false)
      if (!joint.isPinned) joint.span = coordinates.gap.length
    }
    let index = 0
    if (joint.isPinned) {
      const block = joint.block(index++)
      const gap = coordinates.gap.length
      const share = gap > MAX_OFFSET_CORRECTION ? -MAX_OFFSET_CORRECTION / gap : -1
      worst = most(worst, gap * perOffsetSlop)
      block.row(0).target = coordinates.gap.x * share
      block.row(1).target = coordinates.gap.y * share
      block.row(2).target = coordinates.gap.z * share
      block.row(0).impulse = 0
      block.row(1).impulse = 0
      block.row(2).impulse = 0
    }
    for (; index < joint.blockCount; index++) {
      const block = joint.block(index)
      const perSlop = block.isAngular ? perAngleSlop : perOffsetSlop
      for (let i = 0; i < block.rowCount; i++) {
        const row = block.row(i)
        const axis = joint.axis(row.coordinate)
        const value = coordinates.value(row.coordinate)
        row.impulse = 0
        row.target = 0
        if (row.kind === LOCK) {
          const mostBack = block.isAngular ? MAX_ANGLE_CORRECTION : MAX_OFFSET_CORRECTION
          row.target = clamp(axis.min - value, -mostBack, mostBack)
          worst = most(worst, abs(axis.min - value) * perSlop)
        } else if (row.kind === LIMIT && !axis.hasSoftLimits) {
          const error = setLimit(row, joint, value, block.isAngular ? unbending : MAX_OFFSET_CORRECTION) * perSlop
          worst = most(worst, error)
          if (error > 1 && !row.isActive) group.needsOtherRows = true
        }
      }
    }
  }
  return worst
}

/** Leaves only the locks and the hard limits in the systems. */
function chooseRows(group: Group, joint: Joint): void {
  joint.swayMass = 0
  for (let index = 0; index < joint.blockCount; index++) {
    const block = joint.block(index)
    for (let i = 0; i < block.rowCount; i++) {
      const row = block.row(i)
      row.impulse = 0
      row.isActive = row.kind === LOCK && !joint.overloaded
      if (row.kind === LOCK) continue
      const isHard =
        row.kind === LIMIT &&
        (joint.isContact || !joint.axis(row.coordinate).hasSoftLimits) &&
        !joint.overloaded &&
        !(block.isAngular && group.letsAnglesGo)
      row.softness = 0
      row.bound = isHard ? Infinity : 0
      if (isHard && row.low > -group.offsetSlop) activate(row, true)
      else if (isHard && row.high < group.offsetSlop) activate(row, false)
    }
  }
}

function clearMoves(group: Group): void {
  for (let at = group.bodies; at < group.bodiesEnd; at += BODY_BYTES) {
    changetype<Body>(at).linear.clear()
    changetype<Body>(at).angular.clear()
  }
}

/** Finds the moves with the rows and factors of the step's start. Returns the gap in slops that they may leave. */
function findSmallMoves(group: Group): f64 {
  if (group.hasFloats) findMovesInFloats(group)
  else {
    clearMoves(group)
    for (let at = group.systems; at < group.systemsEnd; at += offsetof<System>()) {
      findChanges(changetype<System>(at))
      applyChanges(changetype<System>(at), 1)
    }
  }
  let worst: f64 = 0
  for (let at = group.bodies; at < group.bodiesEnd; at += BODY_BYTES) {
    const body = changetype<Body>(at)
    const turn = body.angular.length
    if (!(turn <= SMALL_TURN && body.linear.dot(body.linear) <= MAX_MOVE * MAX_MOVE)) return Infinity
    worst = most(worst, turn * (turn + body.lastAngular.length * group.seconds) * body.reach)
  }
  return worst / group.offsetSlop
}

/** Returns the share of the moves that is safe to make. */
function findMoves(group: Group): f64 {
  clearMoves(group)
  for (let at = group.bodies; at < group.bodiesEnd; at += BODY_BYTES) {
    const body = changetype<Body>(at)
    if (!body.isDynamic) continue
    // With its true inertia a thin limb would be spun about its length to close a small gap, far past where the rows hold.
    const moment = most(most(body.moments.x, body.moments.y), body.moments.z)
    body.needed.set(moment, moment, moment)
    body.extra.clear()
    body.carried.clear()
    raiseInertia(body, 1, false)
  }
  for (let at = group.joints; at < group.jointsEnd; at += 4) chooseRows(group, load<Joint>(at))
  group.hasStepFactors = false
  outdateFactors(group)
  reconcileTargets(group)
  settle(group)
  for (let round = 0; round < MAX_STIFFENINGS && stiffen(group, false); round++) settle(group)
  let excess: f64 = 1
  for (let at = group.bodies; at < group.bodiesEnd; at += BODY_BYTES) {
    const body = changetype<Body>(at)
    excess = max(excess, max(body.angular.length / MAX_TURN, body.linear.length / MAX_MOVE))
  }
  return 1 / excess
}

function makeMoves(group: Group, share: f64, isLast: bool): void {
  for (let at = group.bodies; at < group.bodiesEnd; at += BODY_BYTES) {
    const body = changetype<Body>(at)
    if (!body.isDynamic) continue
    move(body, share)
    if (!isLast) body.axes.setRotation(body.rotation)
  }
}

/**
 * Only the first pass turns angles back to their limits, by up to `unbending` radians. `tolerance` is in slops. Returns
 * whether anything moved.
 */
function closeGaps(group: Group, unbending: f64, maxPasses: i32, tolerance: f64): bool {
  let hasMoved = false
  let last = Infinity
  for (let pass = 0, failures = 0; pass < maxPasses; pass++) {
    const error = findErrors(group, unbending, false)
    if (!(error > tolerance)) break
    const hasClosedFar = last - error > MAX_OFFSET_CORRECTION / group.offsetSlop / 2
    if (error > last * LITTLE_PROGRESS && !hasClosedFar && ++failures === MAX_FAILURES) break
    last = error
    const maySkipFactoring = group.hasStepFactors && !group.needsOtherRows && error < SMALL_ERROR && failures === 0
    const left = maySkipFactoring ? findSmallMoves(group) : Infinity
    let share: f64 = 1
    if (left === Infinity) {
      findErrors(group, unbending, true)
      share = findMoves(group)
      if (!(share > 0)) break
    }
    makeMoves(group, share, left <= tolerance)
    hasMoved = true
    unbending = 0
    if (left <= tolerance) break
  }
  for (let at = group.bodies; at < group.bodiesEnd && hasMoved; at += BODY_BYTES) {
    if (changetype<Body>(at).isDynamic) writePose(group, changetype<Body>(at))
  }
  return hasMoved
}

/** Call at least once after the engine has moved the dynamic bodies. Returns whether it changed a pose. */
export function correct(group: Group): bool {
  const isFirst = group.corrections++ === 0
  if (group.solves === 0 || (!isFirst && !group.isTouched)) return false
  if (isFirst) {
    prefetch(group)
    finishVelocities(group)
    group.hasStepFactors = true
  }
  for (let at = group.bodies; at < group.bodiesEnd; at += BODY_BYTES) {
    const body = changetype<Body>(at)
    if (body.isDynamic) {
      readPose(body)
      readSpin(body)
    } else if (isFirst) {
      // Not every engine moves a kinematic body within its step.
      move(body, group.seconds)
      body.axes.setRotation(body.rotation)
    }
  }
  const unbends = isFirst && !group.isTouched
  return closeGaps(group, unbends ? MAX_UNBENDING_SPEED * group.seconds : 0, MAX_PASSES, isFirst ? 1 : LATER_SLOPS)
}

/** One pass outside any step, on the poses as they are. With no `unbending`, angles are free to pass their limits. Returns whether it changed one. */
export function project(group: Group, unbending: f64): bool {
  for (let at = group.bodies; at < group.bodiesEnd; at += BODY_BYTES) readPose(changetype<Body>(at))
  group.hasStepFactors = false
  group.letsAnglesGo = unbending === 0
  return closeGaps(group, unbending, 1, 1)
}
