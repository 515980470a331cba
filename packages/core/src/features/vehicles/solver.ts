import { math, type Vec3 } from '../../api/index.js'
import type { Chassis, Corner } from './chassis.js'
import { Drivetrain } from './drivetrain.js'
import type { GroundLink } from './ground.js'
import { findInfluences } from './layout.js'
import type { Motion, Row } from './row.js'
import { aimBlock, aimSuspension, beginSuspension, solveBlock, solveSuspension } from './suspension.js'
import { aimTyre, balanceGrip, beginTyre, solveTyre, spinFreely } from './tyre.js'

const MAX_PASSES = 16
/** m/s². The solver stops once a pass changes the vehicle's acceleration by less than this. */
const TOLERANCE = 0.05
/** Metres of flight in which the air takes most of a pitch or a roll. */
const STEADYING_DISTANCE = 12

/** m/s by which traction control lets a wheel in the air outrun the vehicle. */
const AIR_SLIP = 3

const NOTHING = math.vec3()
const linear = math.vec3()
const angular = math.vec3()

/** Finds the impulses of all springs and tyres of a vehicle together, from the velocities that they will leave it with. */
export class VehicleSolver {
  private readonly drivetrain = new Drivetrain()

  constructor(private readonly link: GroundLink) {}

  /** Sets the directions in which the wheels push, once they are cast. */
  aim(chassis: Chassis): void {
    findInfluences(chassis)
    chassis.motion.weigh(chassis.body)
    for (let i = 0; i < chassis.count; i++) {
      const corner = chassis.corners[i]
      corner.block.impulse = 0
      if (corner.barrier.entity !== 0) aimBlock(chassis, corner)
      if (corner.ground.entity !== 0) {
        aimSuspension(chassis, corner)
        aimTyre(chassis, corner)
      }
      this.link.findMobilities(chassis, corner)
    }
  }

  /** Sets the vehicle's `impulse` and `angularImpulse`, and the motion of its wheels. */
  solve(chassis: Chassis): void {
    const { body, motion, corners, count, forward } = chassis
    const grounded = this.begin(chassis)
    this.drivetrain.run(chassis)
    balanceGrip(chassis)
    this.addAir(chassis, grounded > 0)
    motion.predict(body, chassis.impulse, chassis.angularImpulse)
    for (let i = 0; i < count; i++) {
      const corner = corners[i]
      if (corner.ground.entity === 0) spinFreely(corner)
      else {
        warmStart(motion, corner.suspension)
        warmStart(motion, corner.forward)
        warmStart(motion, corner.side)
      }
    }
    for (let pass = 0; pass < MAX_PASSES; pass++) {
      motion.change = 0
      for (let i = 0; i < count; i++) {
        const corner = corners[i]
        if (corner.ground.entity !== 0) solveSuspension(chassis, corner)
        if (corner.barrier.entity !== 0) solveBlock(chassis, corner)
      }
      for (let i = 0; i < count; i++) if (corners[i].ground.entity !== 0) solveTyre(chassis, corners[i])
      if (motion.change < TOLERANCE * chassis.dt) break
    }
    for (let i = 0; i < count; i++) finish(chassis, corners[i])
    chassis.speed +=
      (motion.linearX - body.linearVelocity[0]) * forward[0] +
      (motion.linearY - body.linearVelocity[1]) * forward[1] +
      (motion.linearZ - body.linearVelocity[2]) * forward[2]
    this.drivetrain.changeGear(chassis)
  }

  /** Returns how many wheels are on the ground. */
  private begin(chassis: Chassis): number {
    const { body, corners, count, forward } = chassis
    const ownSpeed = math.dot(body.linearVelocity, forward)
    let grounded = 0
    let groundSpeed = 0
    for (let i = 0; i < count; i++) {
      if (!corners[i].isGrounded) continue
      grounded++
      groundSpeed += math.dot(corners[i].ground.lastVelocity, forward)
    }
    chassis.speed = grounded > 0 ? ownSpeed - groundSpeed / grounded : ownSpeed
    for (let i = 0; i < count; i++) {
      const corner = corners[i]
      if (corner.ground.entity !== 0) {
        beginSuspension(chassis, corner)
        beginTyre(chassis, corner)
        continue
      }
      const { radius, peakSlip } = corner.record.values
      if (!corner.isStarted) corner.spin = chassis.speed / radius
      corner.groundSpeed = chassis.speed
      corner.peakForwardSpeed = peakSlip * Math.abs(chassis.speed) + AIR_SLIP
      corner.peakSideSpeed = 1
      corner.peakFriction = 0
      corner.friction = 0
    }
    return grounded
  }

  /** Drag, and in a jump the damping of pitch and roll. Both are implicit, so they never overshoot. */
  private addAir(chassis: Chassis, isGrounded: boolean): void {
    const { body, dt, impulse, angularImpulse } = chassis
    const speed = math.length(body.linearVelocity)
    const rate = chassis.drag * speed * dt
    for (let axis = 0; axis < 3; axis++) {
      impulse[axis] = (-body.linearVelocity[axis] * rate) / (1 + rate / body.mass)
      angularImpulse[axis] = 0
    }
    if (!isGrounded) {
      steady(chassis, chassis.left)
      steady(chassis, chassis.forward)
    }
  }
}

function steady({ body, dt, values, speed, angularImpulse }: Chassis, axis: Vec3): void {
  const rate = (values.airStability * Math.abs(speed) * dt) / STEADYING_DISTANCE
  body.respond(linear, angular, NOTHING, axis)
  const mobility = math.dot(angular, axis)
  if (mobility <= 0) return
  const amount = (-math.dot(body.angularVelocity, axis) * rate) / (1 + rate) / mobility
  for (let i = 0; i < 3; i++) angularImpulse[i] += axis[i] * amount
}

function warmStart(motion: Motion, row: Row): void {
  row.next = row.lastImpulse
  row.commit(motion)
}

function finish(chassis: Chassis, corner: Corner): void {
  const { dt, impulse, angularImpulse } = chassis
  const { suspension, forward, side, record } = corner
  corner.spin = corner.rimSpeed / record.values.radius
  corner.forwardSlip = corner.forwardSlipSpeed / corner.peakForwardSpeed
  corner.sideSlip = corner.sideSlipSpeed / corner.peakSideSpeed
  if (corner.barrier.entity !== 0) corner.block.addTo(impulse, angularImpulse)
  if (corner.ground.entity === 0) {
    corner.normalForce = 0
    corner.forwardForce = 0
    corner.sideForce = 0
    corner.nextLift = record.lowest
    return
  }
  suspension.addTo(impulse, angularImpulse)
  forward.addTo(impulse, angularImpulse)
  side.addTo(impulse, angularImpulse)
  corner.normalForce = suspension.impulse / dt
  corner.forwardForce = forward.impulse / dt
  corner.sideForce = side.impulse / dt
  suspension.measure(chassis.motion)
  corner.expectedSpeed = suspension.freeSpeed + corner.stopBias + suspension.mobility * suspension.impulse
  const rise = (-(corner.expectedSpeed + corner.unknownPull * dt) * dt) / corner.cosine
  // The slope of a kerb's edge says little of where the wheel will be.
  const lift = Math.min(corner.ground.lift + rise, Math.max(corner.ground.crest, corner.lift))
  corner.nextLift = Math.min(Math.max(lift, record.lowest), record.highest)
}
