import { math } from '../../api/index.js'
import type { Chassis, Corner } from './chassis.js'

/** A tyre that is squashed at the end of the travel adds this many times the spring's stiffness and damping. */
const SQUASH_STIFFNESS = 8
const SQUASH_DAMPING = 2

/** m/s. The damper gives way to a bump that lifts the wheel faster. */
const BLOW_OFF_SPEED = 2
/** The seconds over which an unknown pull is averaged, and the m/s² beyond which it is a blow. */
const PULL_TIME = 0.3
const MAX_PULL = 40

const arm = math.vec3()

/** Sets the direction of the suspension of a corner that has found ground. */
export function aimSuspension({ body, motion, up }: Chassis, corner: Corner): void {
  const { ground } = corner
  corner.cosine = math.dot(ground.normal, up)
  corner.suspension.begin(body, motion, ground.normal, math.subtract(arm, ground.point, body.center.position), ground)
}

/** The lift by which an anti-roll bar is twisted: half the difference to the wheel at the other end of the axle. */
function twistOf({ corners, count }: Chassis, corner: Corner): number {
  const { offset, record } = corner
  let nearest = record.values.radius
  let twist = 0
  for (let i = 0; i < count; i++) {
    const other = corners[i]
    const distance = Math.abs(other.offset[2] - offset[2])
    if (distance >= nearest || Math.abs(other.offset[0] - offset[0]) < record.values.radius) continue
    nearest = distance
    twist = ((corner.lift - other.lift) / 2) * Math.min(other.share / corner.share, 1)
  }
  return twist
}

/**
 * Prepares the spring and the stop. The damper takes the speed of the lift from its change in the last tick, and not from
 * the slope of the ground, so a kerb gives the same jolt wherever on it a tick happens to fall.
 */
export function beginSuspension(chassis: Chassis, corner: Corner): void {
  const { body, up, dt, values } = chassis
  const { ground, record, suspension, cosine, lift, groundWeight } = corner
  const { linearVelocity, angularVelocity } = body
  const { lastVelocity } = ground
  math.cross(arm, angularVelocity, math.subtract(arm, ground.point, body.center.position))
  const upSpeed =
    (arm[0] + linearVelocity[0] - lastVelocity[0]) * up[0] +
    (arm[1] + linearVelocity[1] - lastVelocity[1]) * up[1] +
    (arm[2] + linearVelocity[2] - lastVelocity[2]) * up[2]
  const speed = suspension.startSpeed
  const closing = -speed / cosine
  let rate = (lift - corner.lastLift) / dt
  if (!corner.isStarted) rate = closing
  else if (!corner.wasGrounded) rate = Math.min(rate, Math.max(closing, 0))
  rate = Math.min(rate, Math.max(-upSpeed, 0) + BLOW_OFF_SPEED)
  rate -= ((1 - groundWeight) * suspension.groundSpeed) / cosine

  // The solver does not know of cargo or a trailer. Without this the damper would resist a rise that never comes.
  const pull = Math.min(Math.max((speed - corner.expectedSpeed) / dt, -MAX_PULL), MAX_PULL)
  corner.unknownPull = corner.wasGrounded
    ? corner.unknownPull + ((pull - corner.unknownPull) * dt) / (PULL_TIME + dt)
    : 0
  const steadySpeed = speed + rate * cosine - corner.unknownPull * dt

  const mass = body.mass * corner.share
  const springStiffness = mass * record.angularFrequency ** 2
  let stiffness = springStiffness * (1 + values.antiRoll)
  let damping = 2 * record.values.dampingRatio * mass * record.angularFrequency
  let force = chassis.weight * corner.share + springStiffness * (lift + values.antiRoll * twistOf(chassis, corner))
  if (lift > record.highest) {
    force += SQUASH_STIFFNESS * springStiffness * (lift - record.highest)
    stiffness += SQUASH_STIFFNESS * springStiffness
    damping += SQUASH_DAMPING * damping
  }
  // With at least stiffness × dt of damping, this is the implicit Euler step, which is stable for any spring.
  corner.springRate = corner.isGrounded ? (Math.max(damping, stiffness * dt) * dt) / cosine ** 2 : 0
  corner.springImpulse = corner.isGrounded ? (force * dt) / cosine + corner.springRate * steadySpeed : 0
  suspension.lastImpulse = corner.normalForce * dt

  let room = Math.max(record.limit - ground.lift, 0)
  if (ground.crest < record.limit) {
    // The slope of a kerb ends at its top, so the rest of what that slope would add to the lift does not count.
    const rise = (closing + upSpeed) * dt
    room += Math.max(rise - (ground.crest - ground.lift), 0)
  }
  corner.leastSpeed = (-room * cosine) / dt
  corner.stopBias = (1 - groundWeight) * suspension.groundSpeed + suspension.groundMobility * suspension.lastImpulse
  corner.stopImpulse = 0
}

export function solveSuspension({ motion }: Chassis, corner: Corner): void {
  const { suspension, springRate } = corner
  suspension.measure(motion)
  const { freeSpeed, mobility } = suspension
  const both = mobility + suspension.groundMobility
  const pushed = corner.springImpulse - springRate * (freeSpeed + mobility * corner.stopImpulse)
  const spring = pushed > 0 ? pushed / (1 + springRate * both) : 0
  const lacking = corner.leastSpeed - (freeSpeed + corner.stopBias + mobility * spring)
  corner.stopImpulse = lacking > 0 && both > 0 ? lacking / both : 0
  suspension.next = spring + corner.stopImpulse
  suspension.commit(motion)
}

export function aimBlock({ body, motion }: Chassis, { barrier, block }: Corner): void {
  block.begin(body, motion, barrier.normal, math.subtract(arm, barrier.point, body.center.position), barrier)
}

/** Keeps a wheel from going further into its barrier. */
export function solveBlock({ motion }: Chassis, { block }: Corner): void {
  block.measure(motion)
  const mobility = block.mobility + block.groundMobility
  block.next = mobility > 0 ? Math.max(-block.freeSpeed / mobility, 0) : 0
  block.commit(motion)
}
