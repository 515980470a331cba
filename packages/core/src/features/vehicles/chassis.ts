import { type BodyView, math, WheelHit } from '../../api/index.js'
import { Motion, Row } from './row.js'
import { VEHICLE_DEFAULTS, type VehicleValues } from './vehicle.js'
import { WHEEL_DEFAULTS, type WheelMotion, WheelRecord } from './wheel.js'

const { ANY_DOUBLE } = math

/** Scratch space: one wheel of the vehicle that is being worked on, with its spring and its tyre. */
export class Corner implements WheelMotion {
  entity = 0
  record = new WheelRecord(WHEEL_DEFAULTS)
  isStarted = false
  /** The collider that it stood on in the last tick or was about to land on, and whether it did stand. */
  lastGround = 0
  wasGrounded = false

  spin = ANY_DOUBLE
  turned = ANY_DOUBLE
  lift = ANY_DOUBLE
  calmLift = ANY_DOUBLE
  expectedSpeed = ANY_DOUBLE
  unknownPull = ANY_DOUBLE
  normalForce = ANY_DOUBLE
  forwardForce = ANY_DOUBLE
  sideForce = ANY_DOUBLE
  forwardSlip = ANY_DOUBLE
  sideSlip = ANY_DOUBLE
  forwardStretch = ANY_DOUBLE
  sideStretch = ANY_DOUBLE

  /** Its own `Transform` at rest; that of its parent in the vehicle's space; and the two together, turned only if nested. */
  readonly rest = math.createScaledPose()
  readonly parent = math.createScaledPose()
  readonly hub = math.createScaledPose()
  isNested = false
  /** In the vehicle's space, from the centre of mass to the hub at rest. */
  readonly offset = math.vec3()
  /** The share of the vehicle's weight that it carries at rest. */
  share = ANY_DOUBLE
  peakSlipAngle = ANY_DOUBLE
  steerAngle = ANY_DOUBLE
  /** About the vehicle's Y. */
  readonly steering = math.quat()
  /** In world space. */
  readonly worldHub = math.vec3()
  readonly axle = math.vec3()

  readonly ground = new WheelHit()
  readonly barrier = new WheelHit()
  isGrounded = false
  /** The lift at the start of the last tick, and that which is expected at the end of this one. */
  lastLift = ANY_DOUBLE
  nextLift = ANY_DOUBLE
  /** The cosine between the ground's normal and the vehicle's Y. */
  cosine = ANY_DOUBLE
  /** The share of a dynamic ground's speed that counts: less, the more of it is the jitter of a light body. */
  groundWeight = ANY_DOUBLE
  /** The share of the tyre's force that a dynamic ground gets back. */
  tractionShare = ANY_DOUBLE
  /** The kilograms of a ground that only its contacts hold, else 0. */
  looseMass = ANY_DOUBLE

  /** The spring and the stop together. The spring's impulse is `springImpulse − springRate × speed`. */
  readonly suspension = new Row()
  springImpulse = ANY_DOUBLE
  springRate = ANY_DOUBLE
  /** The stop is the end of the travel, which keeps the speed along the normal above `leastSpeed`. */
  stopImpulse = ANY_DOUBLE
  leastSpeed = ANY_DOUBLE
  /** m/s that the stop adds to the row's `freeSpeed`, since it counts on the ground's yielding less than the spring does. */
  stopBias = ANY_DOUBLE
  readonly block = new Row()

  readonly forward = new Row()
  readonly side = new Row()
  /** The tyre's coefficient of friction at its peak, and as it slips now. */
  peakFriction = ANY_DOUBLE
  friction = ANY_DOUBLE
  /** m/s: of the hub over the ground, and the slips at which the tyre peaks. */
  groundSpeed = ANY_DOUBLE
  peakForwardSpeed = ANY_DOUBLE
  peakSideSpeed = ANY_DOUBLE
  /** The tyre's m/s of slip for each N·s, under a load of 1 N·s. */
  forwardGive = ANY_DOUBLE
  sideGive = ANY_DOUBLE
  /** m/s at which a stretched tread pulls back. */
  forwardHold = ANY_DOUBLE
  sideHold = ANY_DOUBLE
  /** m/s of slip after the step. */
  forwardSlipSpeed = ANY_DOUBLE
  sideSlipSpeed = ANY_DOUBLE

  // The engine or the brake drives the rim toward `aim` m/s with an impulse from `leastPush` to `mostPush`. With
  // `aimsAtSlip`, `aim` is the tyre's slip instead.
  aim = ANY_DOUBLE
  aimsAtSlip = false
  leastPush = ANY_DOUBLE
  mostPush = ANY_DOUBLE
  /** The wheel's inertia as kilograms at its rim, and that rim's m/s after the step. */
  rimMass = ANY_DOUBLE
  rimSpeed = ANY_DOUBLE
  /** Newtons from the engine. */
  drive = ANY_DOUBLE
}

/** Scratch space: the vehicle that is being worked on. */
export class Chassis {
  entity = 0
  values: VehicleValues = VEHICLE_DEFAULTS
  dt = ANY_DOUBLE
  /** The first `count` are in use. */
  readonly corners: Corner[] = []
  count = 0

  throttle = ANY_DOUBLE
  steer = ANY_DOUBLE
  brake = ANY_DOUBLE
  handbrake = ANY_DOUBLE
  // As in `VehicleRunningState`.
  gear = 0
  shifting = ANY_DOUBLE
  rpm = ANY_DOUBLE
  speed = ANY_DOUBLE

  /** Its axes in world space. */
  readonly left = math.vec3()
  readonly up = math.vec3()
  readonly forward = math.vec3()
  /** Newtons. */
  weight = ANY_DOUBLE
  /** How much of the height of the centre of mass the tyres have as a lever: to roll it, and to pitch it. */
  rollInfluence = ANY_DOUBLE
  pitchInfluence = ANY_DOUBLE
  /** The share of their grip with which the front tyres may push to the left, and to the right. */
  leftGrip = ANY_DOUBLE
  rightGrip = ANY_DOUBLE
  /** N for each (m/s)². */
  drag = ANY_DOUBLE

  readonly motion = new Motion()
  /** What it gets in this tick, in N·s and N·m·s. */
  readonly impulse = math.vec3()
  readonly angularImpulse = math.vec3()

  constructor(readonly body: BodyView) {}

  addCorner(): Corner {
    if (this.count === this.corners.length) this.corners.push(new Corner())
    return this.corners[this.count++]
  }
}
