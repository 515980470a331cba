// A tyre's force rises with its slip s, in multiples of the slip at its peak, as s × (2 − s), and beyond the peak falls
// toward `slideGrip`. Within a tick it is a damper with that curve's secant, solved with the speeds after the step, and
// the two directions share one circle of grip.

import { math } from '../../api/index.js'
import type { Chassis, Corner } from './chassis.js'

/** m/s. Slip is measured against at least this speed. Below it the tread holds on like a spring. */
const CREEP_SPEED = 0.3
/** m/s. A skid is measured against at least this speed, so that a tyre which barely moves keeps its grip. */
const SKID_SPEED = 5
/** The seconds, and the least ticks, in which a stretched tread pulls the vehicle back. */
const HOLD_TIME = 0.1
const HOLD_TICKS = 4
/** The slip beyond the peak at which half of the fall has happened. */
const FALL_WIDTH = 2
/** The slips of the rear tyres at which stability control begins, and at which it leaves the front ones nothing. */
const SAFE_SLIP = 0.6
const SPIN_SLIP = 2
/** Steps of Newton's method toward the circle of grip. */
const CIRCLE_STEPS = 2

const point = math.vec3()
const arm = math.vec3()
const velocity = math.vec3()

/** Sets the directions of the rows of a corner that has found ground. */
export function aimTyre(chassis: Chassis, corner: Corner): void {
  const { body, up } = chassis
  const { ground, forward, side } = corner
  const heading = math.cross(forward.direction, corner.axle, ground.normal)
  const size = Math.sqrt(heading[0] ** 2 + heading[1] ** 2 + heading[2] ** 2)
  for (let axis = 0; axis < 3; axis++) heading[axis] /= size
  math.cross(side.direction, ground.normal, forward.direction)
  math.subtract(point, ground.point, body.center.position)
  const height = -(point[0] * up[0] + point[1] * up[1] + point[2] * up[2])
  for (let axis = 0; axis < 3; axis++) arm[axis] = point[axis] + up[axis] * height * (1 - chassis.pitchInfluence)
  forward.begin(body, arm, ground.velocity)
  for (let axis = 0; axis < 3; axis++) arm[axis] = point[axis] + up[axis] * height * (1 - chassis.rollInfluence)
  side.begin(body, arm, ground.velocity)
}

export function beginTyre({ body, weight, dt }: Chassis, corner: Corner): void {
  const { ground, forward, side } = corner
  const { grip, slideGrip, peakSlip, radius } = corner.record.values
  math.subtract(velocity, body.linearVelocity, ground.lastVelocity)
  const speed = math.dot(velocity, forward.direction) + math.dot(body.angularVelocity, forward.lever)
  const sideSpeed = math.dot(velocity, side.direction) + math.dot(body.angularVelocity, side.lever)
  if (!corner.isStarted) corner.spin = speed / radius
  corner.groundSpeed = speed

  // The peak comes at a wider angle under more load, so a vehicle keeps its balance as its weight shifts.
  const loading = weight > 0 && corner.wasGrounded ? corner.normalForce / (weight * corner.share) : 1
  const reference = Math.max(Math.abs(speed), CREEP_SPEED)
  corner.peakForwardSpeed = peakSlip * reference
  corner.peakSideSpeed = corner.peakSlipAngle * Math.sqrt(Math.min(Math.max(loading, 0.25), 4)) * reference
  const slip = Math.sqrt(corner.forwardSlip ** 2 + corner.sideSlip ** 2)
  const skid = Math.max(slip * Math.min(reference / SKID_SPEED, 1) - 1, 0) / FALL_WIDTH
  corner.peakFriction = grip * ground.friction
  corner.friction = corner.peakFriction * (slideGrip + (1 - slideGrip) / (1 + skid * skid))

  // The stretch comes from how the vehicle did move, so the tyre also holds against what the solver does not know of.
  const kept = corner.wasGrounded && slip < 1 ? Math.max(1 - Math.abs(speed) / CREEP_SPEED, 0) : 0
  corner.forwardStretch = corner.spin === 0 ? (corner.forwardStretch + speed * dt) * kept : 0
  corner.sideStretch = (corner.sideStretch + sideSpeed * dt) * kept
  forward.lastImpulse = corner.forwardForce * dt
  side.lastImpulse = corner.sideForce * dt
}

/** Stability control: the front tyres turn the vehicle less as the rear ones near their peak, as if it were counter-steered. */
export function balanceGrip(chassis: Chassis): void {
  const { corners, count, speed } = chassis
  let load = 0
  let slip = 0
  for (let i = 0; i < count; i++) {
    if (corners[i].offset[2] > 0) continue
    load += corners[i].normalForce
    slip += corners[i].normalForce * corners[i].sideSlip
  }
  const isOn = chassis.values.stabilityControl && chassis.handbrake === 0 && load > 0
  const excess = isOn ? Math.max(Math.abs(slip / load) - SAFE_SLIP, 0) / (SPIN_SLIP - SAFE_SLIP) : 0
  const kept = 1 - Math.min(excess, 1) * Math.min(Math.max(speed / SKID_SPEED - 0.5, 0), 1)
  chassis.leftGrip = slip < 0 ? kept : 1
  chassis.rightGrip = slip > 0 ? kept : 1
}

/** The impulses of one tyre, for slips of `free + mobility × impulse` in each direction. */
class Patch {
  forwardFree = math.ANY_DOUBLE
  sideFree = math.ANY_DOUBLE
  /** With the tyre's own give. */
  forwardMobility = math.ANY_DOUBLE
  sideMobility = math.ANY_DOUBLE
  limit = math.ANY_DOUBLE
  forward = math.ANY_DOUBLE
  side = math.ANY_DOUBLE

  /** Adds the same give to both directions until the impulse is within `limit`. It then opposes the slip that is left. */
  solve(): void {
    const { forwardFree, sideFree, limit } = this
    let give = 0
    for (let step = 0; ; step++) {
      const forwardMobility = this.forwardMobility + give
      const sideMobility = this.sideMobility + give
      const forward = -forwardFree / forwardMobility
      const side = -sideFree / sideMobility
      const size = Math.sqrt(forward * forward + side * side)
      if (size <= limit || step === CIRCLE_STEPS) {
        this.forward = size > limit ? (forward * limit) / size : forward
        this.side = size > limit ? (side * limit) / size : side
        return
      }
      give +=
        ((size / limit - 1) * size * size) / ((forward * forward) / forwardMobility + (side * side) / sideMobility)
    }
  }
}

const patch = new Patch()

/** Turns a wheel that nothing grips. */
export function spinFreely(corner: Corner): void {
  const rim = corner.spin * corner.record.values.radius
  const aim = corner.aimsAtSlip ? corner.groundSpeed - corner.aim : corner.aim
  const { rimMass } = corner
  corner.rimSpeed = Math.min(Math.max(aim, rim + corner.leastPush / rimMass), rim + corner.mostPush / rimMass)
  corner.forwardSlipSpeed = 0
  corner.sideSlipSpeed = 0
}

/** Finds the tyre's impulses together with the wheel's spin, which is too light to be left to another pass. */
export function solveTyre(chassis: Chassis, corner: Corner): void {
  const { forward, side, rimMass, aim } = corner
  const pressure = corner.spring.impulse + corner.stop.impulse
  patch.limit = corner.friction * pressure
  if (patch.limit > 0) {
    forward.measure(chassis)
    side.measure(chassis)
    const peak = corner.peakFriction * pressure
    const holdTime = Math.max(HOLD_TIME, HOLD_TICKS * chassis.dt)
    const forwardGive = corner.peakForwardSpeed / (peak * (2 - Math.min(Math.abs(corner.forwardSlip), 1)))
    const sideGive = corner.peakSideSpeed / (peak * (2 - Math.min(Math.abs(corner.sideSlip), 1)))
    const forwardMobility = forward.mobility + forward.groundMobility
    const sideMobility = side.mobility + side.groundMobility
    const forwardFree = forward.freeSpeed + corner.forwardStretch / holdTime
    patch.sideFree = side.freeSpeed + corner.sideStretch / holdTime
    patch.sideMobility = sideMobility + sideGive

    // First suppose that the engine or the brake can keep the wheel at its aim.
    patch.forwardFree = corner.aimsAtSlip ? aim : forwardFree - aim
    patch.forwardMobility = corner.aimsAtSlip ? forwardGive : forwardMobility + forwardGive
    patch.solve()
    const rim = corner.spin * corner.record.values.radius
    corner.rimSpeed = corner.aimsAtSlip ? forwardFree + forwardMobility * patch.forward - aim : aim
    const needed = rimMass * (corner.rimSpeed - rim) + patch.forward
    const push = Math.min(Math.max(needed, corner.leastPush), corner.mostPush)
    if (push !== needed) {
      patch.forwardFree = forwardFree - (rim + push / rimMass)
      patch.forwardMobility = forwardMobility + forwardGive + 1 / rimMass
      patch.solve()
      corner.rimSpeed = rim + (push - patch.forward) / rimMass
    }
    if (corner.offset[2] > 0) {
      patch.side = Math.min(Math.max(patch.side, -chassis.rightGrip * patch.limit), chassis.leftGrip * patch.limit)
    }
    corner.forwardSlipSpeed = forwardFree + forwardMobility * patch.forward - corner.rimSpeed
    corner.sideSlipSpeed = patch.sideFree + sideMobility * patch.side
    forward.next = patch.forward
    side.next = patch.side
  } else {
    spinFreely(corner)
    forward.next = 0
    side.next = 0
  }
  forward.commit(chassis)
  side.commit(chassis)
}
