// Turns a joint's settings into the ranges, softness and bounds of its rows, for one step.

import { FRICTION, LIMIT, LOCK, MOTOR, SPRING } from '../../src/kernel/row-kinds'
import { clamp, FULL_TURN, least, most } from '../math'
import { Axis, CONE, FIRST_ROTATION, Group, Joint, Row } from './records'
import { activate, factorLocks, mobilityOf, resume } from './rows'

/** The share of the way to its position that a rigid motor asks for in one step. All of it would ring. */
const SERVO_SHARE: f64 = 0.5
/** The share of its force with which a rigid motor plans to brake. The rest is for the load. */
const BRAKING_SHARE: f64 = 0.5
/** Metres or radians. A servo that is nearer than this has arrived. */
const ARRIVED: f64 = 1e-3
/** A servo plans for no more than this many times the inertia of its own two bodies. Two in one loop would find no end. */
const MAX_SERVO_LOAD: f64 = 1e4

/** Radians. An angle this little past its limit is left to the correction of poses, which adds no speed and so no bounce. */
const SMALL_BEND: f64 = 0.03
/** The same in slops, for a group that touches something. That correction would press a limb into what it lies on. */
const TOUCHING_SLOPS: f64 = 2
/** How fast a larger bend is driven back: rad/s for each radian of it, and the most rad/s. */
const UNBENDING_RATE: f64 = 30
export const MAX_UNBENDING_SPEED: f64 = 3

/** Metres or radians. A rope this near to its length starts a step as taut, and so does a new joint at a limit. */
const NEARLY_TAUT: f64 = 1e-3

export function minOf(axis: Axis, coordinate: i32): f64 {
  return coordinate === CONE ? -Infinity : axis.min
}

export function maxOf(axis: Axis, coordinate: i32): f64 {
  return coordinate === CONE ? 0 : axis.max
}

/**
 * Makes the row a spring, and returns its resistance in N·s/m. The stiffer it is, the later in the step it takes its
 * position: at the end of the step a spring is always stable but loses energy, and at the start it keeps its energy but
 * explodes if it is stiff.
 */
function soften(row: Row, stiffness: f64, damping: f64, mobility: f64, seconds: f64): f64 {
  const lookAhead = seconds * clamp(stiffness * mobility * seconds * seconds, 1e-9, 1)
  const resistance = damping + stiffness * lookAhead
  row.softness = 1 / (seconds * resistance)
  return resistance
}

function errorTo(goal: f64, value: f64, axis: Axis, coordinate: i32): f64 {
  const error = goal - value
  return coordinate >= FIRST_ROTATION && axis.isFree ? error - FULL_TURN * nearest(error / FULL_TURN) : error
}

/** Inside its limits a coordinate may just reach them in this step. Outside hard ones, it may go no further. */
function setLimit(group: Group, row: Row, axis: Axis, value: f64, mobility: f64, seconds: f64): void {
  const min = minOf(axis, row.coordinate)
  const max = maxOf(axis, row.coordinate)
  let perError: f64 = 0
  if (axis.hasSoftLimits) {
    perError = axis.limitStiffness / soften(row, axis.limitStiffness, axis.limitDamping, mobility, seconds)
  }
  const low = (min - value) * (value > min ? 1 / seconds : perError)
  const high = (max - value) * (value < max ? 1 / seconds : perError)
  row.low = value > max ? least(low, high) : low
  row.high = value < min ? most(low, high) : high
  if (min === max) {
    row.low = (min - value) * perError
    row.high = row.low
  }
  if (axis.hasSoftLimits || i32(row.coordinate) < FIRST_ROTATION) return
  // An angle far past its limit is driven back here, where the solver weighs that against contacts.
  const excess = most(min - value, value - max) - (group.wasTouched ? TOUCHING_SLOPS * group.angleSlop : SMALL_BEND)
  if (excess <= 0) return
  const speed = least(excess * least(UNBENDING_RATE, 1 / seconds), MAX_UNBENDING_SPEED)
  if (value < min) row.low = least(speed, row.high)
  else row.high = most(-speed, row.low)
}

function setMotor(group: Group, row: Row, axis: Axis, value: f64, mobility: f64): void {
  const seconds = group.seconds
  const error = isNaN(axis.position) ? 0 : errorTo(axis.position, value, axis, row.coordinate)
  const isSoft = axis.stiffness > 0 || axis.damping > 0
  let rate = axis.velocity
  if (isSoft) {
    const resistance = soften(row, axis.stiffness, axis.damping, mobility, seconds)
    rate = (error * axis.stiffness + axis.velocity * axis.damping) / resistance
  } else if (error !== 0) {
    let speed = (abs(error) * SERVO_SHARE) / seconds
    if (isFinite(axis.maxForce)) {
      if (abs(error) > ARRIVED) group.isServoMoving = true
      const loaded = row.loadedMobility > 0 ? clamp(row.loadedMobility, mobility / MAX_SERVO_LOAD, mobility) : mobility
      speed = least(speed, sqrt(2 * BRAKING_SHARE * axis.maxForce * loaded * abs(error)))
    }
    rate += copysign(speed, error)
  }
  rate = clamp(rate, -axis.maxSpeed, axis.maxSpeed)
  row.bound = axis.maxForce * seconds
  // A rigid motor does not fight hard limits, since neither might give way.
  if (!isSoft && !axis.hasSoftLimits) {
    rate = clamp(rate, least((axis.min - value) / seconds, 0), most((axis.max - value) / seconds, 0))
    // The cone and the limits that drive an angle back are not in that range, so there must be an end to its force.
    if (!isFinite(row.bound) && (value < axis.min - SMALL_BEND || value > axis.max + SMALL_BEND)) row.bound = 0
  }
  row.low = rate
  row.high = rate
}

/** For a joint that has just been measured and aimed. `coordinates.fourth` is its chord. */
export function setTargets(group: Group, joint: Joint): void {
  const coordinates = group.coordinates
  const seconds = group.seconds
  const ratio = joint.seconds > 0 ? seconds / joint.seconds : 0
  const lockCount = joint.needsMobility ? factorLocks(coordinates.table, joint) : 0
  for (let index = 0; index < joint.blockCount; index++) {
    const block = joint.block(index)
    for (let i = 0; i < block.rowCount; i++) {
      const row = block.row(i)
      const kind = row.kind
      const chord = block.isAngular ? 0 : row.direction.dot(coordinates.fourth)
      if (kind === LOCK) {
        row.isActive = true
        row.target = chord
        row.impulse = row.lastImpulse * ratio
        continue
      }
      const axis = joint.axis(row.coordinate)
      const value = coordinates.value(row.coordinate)
      const isElastic = kind === SPRING || kind === MOTOR || (kind === LIMIT && axis.hasSoftLimits)
      const mobility = isElastic ? mobilityOf(coordinates.table, joint, row, lockCount) : 0
      row.low = 0
      row.high = 0
      row.softness = 0
      row.bound = Infinity
      if (kind === LIMIT) {
        setLimit(group, row, axis, value, mobility, seconds)
        row.low += chord
        row.high += chord
      } else if (kind === FRICTION) row.bound = axis.friction * seconds
      else if (kind === MOTOR) setMotor(group, row, axis, value, mobility)
      else if (kind === SPRING) {
        const resistance = soften(row, axis.springStiffness, axis.springDamping, mobility, seconds)
        row.low = (errorTo(axis.rest, value, axis, row.coordinate) * axis.springStiffness) / resistance
        row.high = row.low
      } else row.bound = 0
      resume(row, ratio)
      if (kind !== LIMIT || row.isActive) continue
      // Taking in a row at a time would need a round for each link of a rope or an arm.
      if (joint.isRadial && value > axis.max - NEARLY_TAUT) activate(row, false)
      else if (ratio === 0 && row.low > -NEARLY_TAUT / seconds) activate(row, true)
      else if (ratio === 0 && row.high < NEARLY_TAUT / seconds) activate(row, false)
    }
  }
}
