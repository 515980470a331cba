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

const direction = math.vec3()
const arm = math.vec3()

/** Sets the directions of the rows of a corner that has found ground. */
export function aimTyre(chassis: Chassis, corner: Corner): void {
  const { body, motion, up } = chassis
  const { ground } = corner
  math.cross(direction, corner.axle, ground.normal)
  const factor = 1 / Math.sqrt(direction[0] ** 2 + direction[1] ** 2 + direction[2] ** 2)
  direction[0] *= factor
  direction[1] *= factor
  direction[2] *= factor
  const x = ground.point[0] - body.center.position[0]
  const y = ground.point[1] - body.center.position[1]
  const z = ground.point[2] - body.center.position[2]
  const height = -(x * up[0] + y * up[1] + z * up[2])
  let raised = height * (1 - chassis.pitchInfluence)
  arm[0] = x + up[0] * raised
  arm[1] = y + up[1] * raised
  arm[2] = z + up[2] * raised
  corner.forward.begin(body, motion, direction, arm, ground)
  raised = height * (1 - chassis.rollInfluence)
  arm[0] = x + up[0] * raised
  arm[1] = y + up[1] * raised
  arm[2] = z + up[2] * raised
  corner.side.begin(body, motion, math.cross(direction, ground.normal, direction), arm, ground)
}

export function beginTyre({ weight, dt }: Chassis, corner: Corner): void {
  const { ground, forward, side } = corner
  const { grip, slideGrip, peakSlip, radius } = corner.record.values
  const speed = forward.startSpeed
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
  corner.forwardGive = corner.peakForwardSpeed / (corner.peakFriction * (2 - Math.min(Math.abs(corner.forwardSlip), 1)))
  corner.sideGive = corner.peakSideSpeed / (corner.peakFriction * (2 - Math.min(Math.abs(corner.sideSlip), 1)))

  // The stretch comes from how the vehicle did move, so the tyre also holds against what the solver does not know of.
  const kept = corner.wasGrounded && slip < 1 ? Math.max(1 - Math.abs(speed) / CREEP_SPEED, 0) : 0
  corner.forwardStretch = corner.spin === 0 ? (corner.forwardStretch + speed * dt) * kept : 0
  corner.sideStretch = (corner.sideStretch + side.startSpeed * dt) * kept
  const holdRate = 1 / Math.max(HOLD_TIME, HOLD_TICKS * dt)
  corner.forwardHold = corner.forwardStretch * holdRate
  corner.sideHold = corner.sideStretch * holdRate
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
  /** Along the heading: the hub's free speed and its mobility, the tyre's give, and the rim's m/s before the step. */
  hubSpeed = math.ANY_DOUBLE
  hubMobility = math.ANY_DOUBLE
  give = math.ANY_DOUBLE
  rim = math.ANY_DOUBLE
  /** The impulse of the engine or the brake on the rim. */
  push = math.ANY_DOUBLE

  /** For a wheel that gets `push`. Sets its `rimSpeed`. */
  solvePushed(corner: Corner): void {
    const rimMobility = 1 / corner.rimMass
    this.forwardFree = this.hubSpeed - (this.rim + this.push * rimMobility)
    this.forwardMobility = this.hubMobility + this.give + rimMobility
    this.solve()
    corner.rimSpeed = this.rim + (this.push - this.forward) * rimMobility
  }

  /** For a wheel that the engine or the brake keeps as near to its aim as it can. Sets its `rimSpeed`. */
  solveAimed(corner: Corner): void {
    const { aim, aimsAtSlip } = corner
    this.forwardFree = aimsAtSlip ? aim : this.hubSpeed - aim
    this.forwardMobility = aimsAtSlip ? this.give : this.hubMobility + this.give
    this.solve()
    corner.rimSpeed = aimsAtSlip ? this.hubSpeed + this.hubMobility * this.forward - aim : aim
    const needed = corner.rimMass * (corner.rimSpeed - this.rim) + this.forward
    this.push = Math.min(Math.max(needed, corner.leastPush), corner.mostPush)
    if (this.push !== needed) this.solvePushed(corner)
  }

  private solve(): void {
    this.forward = -this.forwardFree / this.forwardMobility
    this.side = -this.sideFree / this.sideMobility
    if (this.forward ** 2 + this.side ** 2 > this.limit ** 2) this.slide()
  }

  /** Adds the same give to both directions until the impulse is within `limit`. It then opposes the slip that is left. */
  private slide(): void {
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
  const { forward, side, aim } = corner
  const { motion } = chassis
  const pressure = corner.suspension.impulse
  patch.limit = corner.friction * pressure
  if (patch.limit > 0) {
    forward.measure(motion)
    side.measure(motion)
    const forwardMobility = forward.mobility + forward.groundMobility
    const sideMobility = side.mobility + side.groundMobility
    const forwardFree = forward.freeSpeed + corner.forwardHold
    patch.sideFree = side.freeSpeed + corner.sideHold
    patch.sideMobility = sideMobility + corner.sideGive / pressure

    patch.hubSpeed = forwardFree
    patch.hubMobility = forwardMobility
    patch.give = corner.forwardGive / pressure
    patch.rim = corner.spin * corner.record.values.radius

    // Most wheels get all that the engine or the brake has, and still fall short of their aim. So that is tried first.
    const isSlow = (corner.aimsAtSlip ? forwardFree - aim : aim) > patch.rim
    patch.push = isSlow ? corner.mostPush : corner.leastPush
    patch.solvePushed(corner)
    const aimedRim = corner.aimsAtSlip ? forwardFree + forwardMobility * patch.forward - aim : aim
    if (isSlow ? corner.rimSpeed > aimedRim : corner.rimSpeed < aimedRim) patch.solveAimed(corner)
    if (corner.offset[2] > 0) {
      if (patch.side > chassis.leftGrip * patch.limit) patch.side = chassis.leftGrip * patch.limit
      else if (patch.side < -chassis.rightGrip * patch.limit) patch.side = -chassis.rightGrip * patch.limit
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
  forward.commit(motion)
  side.commit(motion)
}
