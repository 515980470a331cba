import { math } from '../../api/index.js'
import type { Chassis, Corner } from './chassis.js'
import { EARTH_GRAVITY } from './wheel.js'

/** The defaults are those of a car of this many kilograms, times the ratio of the masses to the power of 3/4. */
const CAR_MASS = 1200
const CAR_POWER = 100_000
const CAR_DRAG_AREA = 0.7
/** kg/m³. */
const AIR_DENSITY = 1.2
/** The default power is at least this many times what drag takes at `topSpeed`. */
const POWER_MARGIN = 1.3
const GEARS = 5
/** By default first gear pulls with this share of the weight, and reaches at most this share of `topSpeed`. */
const FIRST_GEAR_PULL = 0.7
const FIRST_GEAR_SPEED = 0.3

// Shares of `maxRpm`.
const IDLE = 0.15
/** The clutch slips to keep the engine here at full throttle. */
const LAUNCH = 0.4
const PEAK_TORQUE = 0.55
/** The gearbox changes up here: with no throttle, and with full. */
const EASY_SHIFT = 0.6
const HARD_SHIFT = 0.88
/** It changes down when the lower gear would run at this share of where it changes up. */
const DOWNSHIFT = 0.8
/** The peak torque as a multiple of that at `maxRpm`. */
const TORQUE_RISE = 1.25
/** The share of its torque with which an engine at `maxRpm` holds back. */
const ENGINE_BRAKING = 0.1
/** Seconds in which the rpm that is shown follows the wheels. */
const RPM_LAG = 0.08

/** m/s. Below this it changes direction, and the brakes may lock. */
const WALKING_SPEED = 1
/** Multiples of a tyre's grip. */
const BRAKE_STRENGTH = 1.25
const HANDBRAKE_STRENGTH = 3
/** The share of its load that holds a wheel back. */
const ROLLING_RESISTANCE = 0.012
/** A wheel's inertia at its rim, as a share of the mass that it carries. */
const RIM_MASS = 0.03
/** m/s. From this speed on, the assists put a rear tyre's hold on the road first. They leave it this much of its slip. */
const STABILITY_SPEED = 8
const LEAST_SLIP = 0.15
/** A tyre that slips sideways by this many times its peak has lost that hold. */
const LOST_SLIP = 4

/** The engine, the gearbox, the differentials and the brakes. Its fields are scratch space. */
export class Drivetrain {
  private power = math.ANY_DOUBLE
  /** m/s at `maxRpm`: in first gear, in the present one, and in the one below. */
  private firstSpeed = math.ANY_DOUBLE
  private gearSpeed = math.ANY_DOUBLE
  private lowerSpeed = math.ANY_DOUBLE
  /** The vehicle's m/s before the step. */
  private startSpeed = math.ANY_DOUBLE
  /** The pedals, 0 to 1, once a throttle against the way of travel has become braking. */
  private throttle = math.ANY_DOUBLE
  private brake = math.ANY_DOUBLE
  /** Newtons at all driven rims together. */
  private drive = math.ANY_DOUBLE
  private holdBack = math.ANY_DOUBLE
  /** The share of the weight that is on driven wheels. */
  private drivenShare = math.ANY_DOUBLE

  /** Call once the tyres have begun. Sets the vehicle's rpm and drag, and what each wheel's rim is driven toward. */
  run(chassis: Chassis): void {
    this.findDefaults(chassis)
    this.readPedals(chassis)
    this.findGearSpeeds(chassis)
    this.runEngine(chassis)
    this.shareDrive(chassis)
    for (let i = 0; i < chassis.count; i++) this.aimWheel(chassis, chassis.corners[i])
  }

  private findDefaults(chassis: Chassis): void {
    const { mass } = chassis.body
    const { power, dragArea, topSpeed, gearRatios } = chassis.values
    const root = Math.sqrt(mass / CAR_MASS)
    const size = root * Math.sqrt(root)
    // Not `??`, whose result V8 would box.
    if (dragArea === null) chassis.drag = (AIR_DENSITY / 2) * CAR_DRAG_AREA * size
    else chassis.drag = (AIR_DENSITY / 2) * dragArea
    this.power = Math.max(CAR_POWER * size, POWER_MARGIN * chassis.drag * topSpeed * topSpeed ** 2)
    if (power !== null) this.power = power
    this.firstSpeed = gearRatios
      ? (topSpeed * gearRatios[gearRatios.length - 1]) / gearRatios[0]
      : Math.min(
          Math.max(this.power / (FIRST_GEAR_PULL * mass * EARTH_GRAVITY), topSpeed / 50),
          FIRST_GEAR_SPEED * topSpeed,
        )
  }

  private findGearSpeeds({ gear, values }: Chassis): void {
    const { gearRatios, topSpeed } = values
    // The default gears are evenly spaced: this is the fourth root.
    const step = Math.sqrt(Math.sqrt(topSpeed / this.firstSpeed))
    this.lowerSpeed = 0
    this.gearSpeed = this.firstSpeed
    for (let index = 1; index <= gear; index++) {
      this.lowerSpeed = this.gearSpeed
      this.gearSpeed *= gearRatios ? gearRatios[index - 1] / gearRatios[index] : step
    }
  }

  private readPedals(chassis: Chassis): void {
    const { throttle, speed, values } = chassis
    const isOpposed = throttle * speed < 0 && Math.abs(speed) > WALKING_SPEED
    this.brake = Math.max(chassis.brake, isOpposed ? Math.abs(throttle) : 0)
    this.throttle = isOpposed ? 0 : Math.abs(throttle)
    chassis.gear = Math.min(chassis.gear, (values.gearRatios?.length ?? GEARS) - 1)
    if (this.throttle > 0) chassis.gear = throttle < 0 ? -1 : Math.max(chassis.gear, 0)
    this.startSpeed = speed
  }

  /**
   * Call once the vehicle's `speed` is that after the step. The gearbox goes by that, so a spinning wheel does not make it
   * hunt. A change makes up for the part of the tick by which it is late, or a rounding error that moves it to the next
   * tick would change the speed by a whole tick's pull.
   */
  changeGear(chassis: Chassis): void {
    const { gear, speed, dt, values } = chassis
    chassis.shifting = Math.max(chassis.shifting - dt, 0)
    const oldSpeed = this.gearSpeed
    const shiftPoint = EASY_SHIFT + (HARD_SHIFT - EASY_SHIFT) * this.throttle
    const isUp = gear >= 0 && gear < (values.gearRatios?.length ?? GEARS) - 1 && speed > shiftPoint * oldSpeed
    const threshold = shiftPoint * (isUp ? oldSpeed : DOWNSHIFT * this.lowerSpeed)
    if (!isUp && !(gear > 0 && chassis.shifting === 0 && speed < threshold)) return
    chassis.gear += isUp ? 1 : -1
    this.findGearSpeeds(chassis)
    const late = dt * Math.min(Math.abs((speed - threshold) / (speed - this.startSpeed)), 1)
    chassis.shifting = (isUp ? values.shiftTime : 0) + late * (this.gearSpeed / oldSpeed - 1)
  }

  private runEngine(chassis: Chassis): void {
    const { corners, count, dt, values } = chassis
    let rims = 0
    this.drivenShare = 0
    for (let i = 0; i < count; i++) {
      const { record, share, spin } = corners[i]
      if (!record.values.driven) continue
      rims += share * spin * record.values.radius
      this.drivenShare += share
    }
    const geared = this.drivenShare > 0 ? Math.min(Math.abs(rims) / this.drivenShare / this.gearSpeed, 1) : 0
    const revs = Math.max(geared, IDLE + (LAUNCH - IDLE) * this.throttle)
    chassis.rpm += (revs * values.maxRpm - chassis.rpm) * Math.min(dt / RPM_LAG, 1)
    const clutch = 1 - Math.min(chassis.shifting / dt, 1)
    const force = (clutch * this.power) / this.gearSpeed
    this.drive = force * this.throttle * (1 - this.brake) * TORQUE_RISE * (1 - (revs - PEAK_TORQUE) ** 2)
    this.holdBack = this.throttle > 0 ? 0 : force * ENGINE_BRAKING * Math.max(geared - IDLE, 0)
  }

  /** What one wheel cannot put down goes to those that can, as far as the differentials lock. */
  private shareDrive({ corners, count, values }: Chassis): void {
    const { drive, drivenShare } = this
    let weakest = Number.POSITIVE_INFINITY
    let surplus = 0
    let spare = 0
    for (let i = 0; i < count; i++) {
      const corner = corners[i]
      corner.drive = corner.record.values.driven ? (drive * corner.share) / drivenShare : 0
      if (corner.drive === 0) continue
      const excess = corner.drive - corner.friction * corner.normalForce
      weakest = Math.min(weakest, 1 - excess / corner.drive)
      surplus += Math.max(excess, 0)
      spare += Math.max(-excess, 0)
    }
    for (let i = 0; i < count && surplus > 0; i++) {
      const corner = corners[i]
      const room = corner.friction * corner.normalForce - corner.drive
      if (corner.drive === 0 || 1 + room / corner.drive === weakest) continue
      const most = corner.drive * weakest + values.differentialLock * drive
      corner.drive = Math.min(corner.drive + (room > 0 ? (surplus * room) / spare : 0), most)
    }
  }

  private aimWheel(chassis: Chassis, corner: Corner): void {
    const { values, dt } = chassis
    const { record, share, groundSpeed } = corner
    const { mass } = chassis.body
    corner.rimMass = RIM_MASS * mass * share
    // A wheel in the air has brakes and bearings too.
    const load = Math.max(corner.normalForce, (corner.wasGrounded ? 0.2 : 1) * mass * share * EARTH_GRAVITY)
    const grip = Math.max(corner.peakFriction, 1) * load
    const handbrake = record.hasHandbrake ? chassis.handbrake * HANDBRAKE_STRENGTH * grip : 0
    const brake = this.brake * (values.brakeForce === null ? BRAKE_STRENGTH * grip : values.brakeForce * share)
    const holdBack = record.values.driven ? (this.holdBack * share) / this.drivenShare : 0
    const resistance = (handbrake + brake + holdBack + ROLLING_RESISTANCE * load) * dt
    const drive = corner.drive * dt
    const way = chassis.gear < 0 ? -1 : 1

    const sideSlip = Math.abs(corner.sideSlip)
    let slip = corner.peakForwardSpeed
    if (corner.offset[2] < 0 && sideSlip < LOST_SLIP) {
      // The slip at which it uses just the grip that cornering leaves.
      const cornering = sideSlip < 1 ? sideSlip * (2 - sideSlip) : 1
      const left = 1 - Math.sqrt(1 - Math.sqrt(1 - cornering ** 2))
      slip *= Math.max(left, LEAST_SLIP, 1 - Math.abs(groundSpeed) / STABILITY_SPEED)
    } else if (drive <= resistance) slip = Math.max(slip, sideSlip * corner.peakSideSpeed)

    if (drive > resistance) {
      corner.aimsAtSlip = values.tractionControl && way * groundSpeed + slip < this.gearSpeed
      corner.aim = corner.aimsAtSlip ? -way * slip : way * this.gearSpeed
      corner.leastPush = way > 0 ? -resistance : resistance - drive
      corner.mostPush = way > 0 ? drive - resistance : resistance
      return
    }
    const stoppable = WALKING_SPEED + 2 * corner.peakFriction * EARTH_GRAVITY * dt
    corner.aimsAtSlip = values.abs && handbrake === 0 && corner.isGrounded && Math.abs(groundSpeed) > stoppable
    corner.aim = corner.aimsAtSlip ? Math.sign(groundSpeed) * Math.min(slip, Math.abs(groundSpeed)) : 0
    corner.leastPush = corner.aimsAtSlip && groundSpeed < 0 ? 0 : way * drive - resistance
    corner.mostPush = corner.aimsAtSlip && groundSpeed > 0 ? 0 : way * drive + resistance
  }
}
