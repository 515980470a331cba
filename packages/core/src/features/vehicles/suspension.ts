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
const velocity = math.vec3()

/** Sets the directions of the rows of a corner that has found ground. */
export function aimSuspension({ body, up }: Chassis, corner: Corner): void {
  const { ground, spring, stop } = corner
  corner.cosine = math.dot(ground.normal, up)
  math.subtract(arm, ground.point, body.center.position)
  math.readVector(spring.direction, ground.normal)
  spring.begin(body, arm, ground.velocity)
  stop.copy(spring)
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
  const { ground, record, spring, stop, cosine, lift, groundWeight } = corner
  math.cross(velocity, body.angularVelocity, math.subtract(arm, ground.point, body.center.position))
  math.subtract(velocity, math.add(velocity, velocity, body.linearVelocity), ground.lastVelocity)
  const speed = math.dot(velocity, ground.normal)
  const closing = -speed / cosine
  let rate = (lift - corner.lastLift) / dt
  if (!corner.isStarted) rate = closing
  else if (!corner.wasGrounded) rate = Math.min(rate, Math.max(closing, 0))
  rate = Math.min(rate, Math.max(-math.dot(velocity, up), 0) + BLOW_OFF_SPEED)
  rate -= ((1 - groundWeight) * spring.groundSpeed) / cosine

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
  spring.lastImpulse = corner.normalForce * dt

  let room = Math.max(record.limit - ground.lift, 0)
  if (ground.crest < record.limit) {
    // The slope of a kerb ends at its top, so the rest of what that slope would add to the lift does not count.
    const rise = (closing + math.dot(velocity, up)) * dt
    room += Math.max(rise - (ground.crest - ground.lift), 0)
  }
  corner.leastSpeed = (-room * cosine) / dt
  stop.groundSpeed *= groundWeight
}

export function solveSuspension(chassis: Chassis, corner: Corner): void {
  const { spring, stop, springRate } = corner
  spring.measure(chassis)
  const yielding = 1 + springRate * (spring.mobility + spring.groundMobility)
  spring.next = Math.max((corner.springImpulse - springRate * spring.freeSpeed) / yielding, 0)
  spring.commit(chassis)
  stop.measure(chassis)
  const mobility = stop.mobility + stop.groundMobility
  stop.next = mobility > 0 ? Math.max((corner.leastSpeed - stop.freeSpeed) / mobility, 0) : 0
  if (stop.next !== stop.impulse) stop.commit(chassis)
}

export function aimBlock({ body }: Chassis, { barrier, block }: Corner): void {
  math.readVector(block.direction, barrier.normal)
  block.begin(body, math.subtract(arm, barrier.point, body.center.position), barrier.velocity)
}

/** Keeps a wheel from going further into its barrier. */
export function solveBlock(chassis: Chassis, { block }: Corner): void {
  block.measure(chassis)
  const mobility = block.mobility + block.groundMobility
  block.next = mobility > 0 ? Math.max(-block.freeSpeed / mobility, 0) : 0
  block.commit(chassis)
}
