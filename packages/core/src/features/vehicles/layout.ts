// What follows from where the wheels are. It is worked out afresh on each tick, so cargo and lost wheels count at once.

import { math } from '../../api/index.js'
import type { Chassis } from './chassis.js'

/** The least that a wheel carries at rest, as a share of the mean. */
const LEAST_SHARE = 0.1
/** m². Wheels that are spread less than this stand in one line. */
const IN_LINE = 1e-6
/** Radians. Stiffer tyres at the back make a vehicle run straight, and run wide before it would spin. */
const FRONT_PEAK_ANGLE = 0.13
const REAR_PEAK_ANGLE = 0.08
/** By default it would take this many times the tyres' grip, on ground of at least usual friction, to tip a vehicle. */
const TIPPING_MARGIN = 1.8
const USUAL_FRICTION = 0.5

const X = math.vec3(1, 0, 0)
const Y = math.vec3(0, 1, 0)
const Z = math.vec3(0, 0, 1)
const STRAIGHT = math.quat()
/** Steering, as an axis whose length is the angle, and that of the middle of the axle. Neither calls a sine. */
const turn = math.vec3()
const plain = math.quat()
const center = math.vec3()

export function measureLayout(chassis: Chassis): void {
  const { body, corners, count } = chassis
  const { position, rotation } = body.transform
  math.rotate(chassis.left, rotation, X)
  math.rotate(chassis.up, rotation, Y)
  math.rotate(chassis.forward, rotation, Z)
  math.rotateBack(center, rotation, math.subtract(center, body.center.position, position))
  for (let i = 0; i < count; i++) {
    const corner = corners[i]
    math.subtract(corner.offset, corner.hub.position, center)
    corner.peakSlipAngle =
      corner.record.values.peakSlipAngle ?? (corner.offset[2] < 0 ? REAR_PEAK_ANGLE : FRONT_PEAK_ANGLE)
  }
  const { gravity } = body
  chassis.weight = body.mass * Math.sqrt(gravity[0] ** 2 + gravity[1] ** 2 + gravity[2] ** 2)
  shareWeight(chassis)
  steerWheels(chassis)
}

/** The most even shares that balance the vehicle. If its centre lies outside the wheels, as on a trailer, equal ones. */
function shareWeight({ corners, count }: Chassis): void {
  let meanX = 0
  let meanZ = 0
  for (let i = 0; i < count; i++) {
    meanX += corners[i].offset[0] / count
    meanZ += corners[i].offset[2] / count
  }
  let xx = 0
  let xz = 0
  let zz = 0
  for (let i = 0; i < count; i++) {
    const x = corners[i].offset[0] - meanX
    const z = corners[i].offset[2] - meanZ
    xx += x * x
    xz += x * z
    zz += z * z
  }
  xx += IN_LINE
  zz += IN_LINE
  const perX = (xz * meanZ - zz * meanX) / (xx * zz - xz * xz)
  const perZ = (xz * meanX - xx * meanZ) / (xx * zz - xz * xz)
  let least = 0
  for (let i = 0; i < count; i++) {
    const { offset } = corners[i]
    corners[i].share = count * (perX * (offset[0] - meanX) + perZ * (offset[2] - meanZ))
    least = Math.min(least, corners[i].share)
  }
  const kept = least < -1 ? 0 : least < LEAST_SHARE - 1 ? (LEAST_SHARE - 1) / least : 1
  for (let i = 0; i < count; i++) corners[i].share = (1 + corners[i].share * kept) / count
}

/** Call once the wheels are cast. */
export function findInfluences(chassis: Chassis): void {
  const { corners, count } = chassis
  let left = 0
  let right = 0
  let ahead = 0
  let behind = 0
  /** The tipping moment for each newton of weight. */
  let moment = 0
  for (let i = 0; i < count; i++) {
    const { offset, share, record, ground } = corners[i]
    const friction = ground.entity === 0 ? USUAL_FRICTION : Math.max(ground.friction, USUAL_FRICTION)
    left = Math.max(left, offset[0])
    right = Math.max(right, -offset[0])
    ahead = Math.max(ahead, offset[2])
    behind = Math.max(behind, -offset[2])
    moment += share * (record.values.radius - offset[1]) * record.values.grip * friction * TIPPING_MARGIN
  }
  chassis.rollInfluence = moment > 0 ? Math.min(Math.min(left, right) / moment, 1) : 1
  if (chassis.values.rollInfluence !== null) chassis.rollInfluence = chassis.values.rollInfluence
  chassis.pitchInfluence = moment > 0 ? Math.min(Math.min(ahead, behind) / moment, 1) : 1
}

/** Ackermann steering: the axle of each steered wheel points at one centre, which is in line with the fixed wheels. */
function steerWheels(chassis: Chassis): void {
  const { corners, count } = chassis
  const angle = chassis.steer * chassis.values.maxSteerAngle
  turn[1] = angle
  math.integrateQuat(plain, STRAIGHT, turn, 1)
  // Sums of cornering stiffness, and of its moments.
  let steered = 0
  let fixed = 0
  let fixedZ = 0
  let fixedZZ = 0
  let middle = 0
  for (let i = 0; i < count && angle !== 0; i++) {
    const { offset, share, peakSlipAngle, record } = corners[i]
    const stiffness = share / peakSlipAngle
    middle += offset[0] / count
    if (record.values.steered) steered += stiffness
    else {
      fixed += stiffness
      fixedZ += stiffness * offset[2]
      fixedZZ += stiffness * offset[2] ** 2
    }
  }
  const pivot = fixed > 0 ? fixedZ / fixed : 0
  let wheelbase = 0
  for (let i = 0; i < count; i++) {
    if (corners[i].record.values.steered) wheelbase = Math.max(wheelbase, Math.abs(corners[i].offset[2] - pivot))
  }
  let curvature = 0
  if (steered > 0 && wheelbase ** 2 > IN_LINE) {
    // Several fixed axles scrub, and would widen the turn by this share.
    const scrub = fixed > 0 ? ((fixedZZ / fixed - pivot ** 2) / wheelbase ** 2) * (1 + fixed / steered) : 0
    const tangent = (2 * plain[1] * plain[3]) / (1 - 2 * plain[1] ** 2)
    curvature = (tangent / wheelbase) * (1 + Math.min(scrub, 0.5))
  }
  for (let i = 0; i < count; i++) {
    const corner = corners[i]
    const { offset, steering } = corner
    const isSteered = corner.record.values.steered && angle !== 0
    steering[1] = isSteered ? plain[1] : 0
    steering[3] = isSteered ? plain[3] : 1
    corner.steerAngle = isSteered ? angle : 0
    if (!isSteered || curvature === 0) continue
    // Half of the turn toward (sideways, ahead).
    const sideways = (offset[2] - pivot) * curvature
    const ahead = 1 - (offset[0] - middle) * curvature
    const halfway = ahead + Math.sqrt(sideways ** 2 + ahead ** 2) + Number.EPSILON
    const factor = 1 / Math.sqrt(sideways ** 2 + halfway ** 2)
    steering[1] = sideways * factor
    steering[3] = halfway * factor
    // The series of the arc tangent at an eighth of the angle. It is only shown, and `atan2` would create garbage.
    const quarter = steering[1] / (1 + steering[3])
    const eighth = quarter / (1 + Math.sqrt(1 + quarter ** 2))
    corner.steerAngle = 8 * eighth * (1 - eighth ** 2 * (1 / 3 - eighth ** 2 / 5))
  }
}
