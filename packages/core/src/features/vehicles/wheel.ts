import { type Component, check, math, type Quat, type Vec3 } from '../../api/index.js'

/** The live fields of `Wheel`, which the game only reads. */
export interface WheelFields {
  /** 1 while it stands on something. */
  grounded: Uint8Array
  /** That collider, or 0. */
  groundEntity: Int32Array
  /** Where it touches that, in world space. */
  groundPointX: Float32Array
  groundPointY: Float32Array
  groundPointZ: Float32Array
  /** Newtons with which it presses on the ground. */
  load: Float32Array
  /** 0 when it rolls freely, 1 at the peak of its grip, and more in a skid. */
  slip: Float32Array
  /** Metres that the hub is above its place at rest. */
  lift: Float32Array
  /** Radians to the left. */
  steerAngle: Float32Array
  /** Turns a minute about its axle; negative backward. */
  rpm: Float32Array
}

/** What `Wheel.with` takes. Lengths are metres in the world, whatever the scale. */
export interface WheelSettings {
  /** Default 0.33. */
  radius?: number
  /** Default `null`: 0.6 × `radius`. */
  width?: number | null
  /** From fully dropped to fully compressed. Default `null`: 0.6 × `radius`. */
  travel?: number | null
  /** The share of `travel` that is used up at rest; default 0.5. */
  restCompression?: number
  /** Hz at which the mass that it carries would bounce on its spring. Default `null`: from `travel`. */
  frequency?: number | null
  /** 0 bounces for ever, and 1 not at all. Default 0.5. */
  dampingRatio?: number
  /** Times the ground's `friction`, the tyre's peak coefficient of friction. Default 2. */
  grip?: number
  /** The share of that which is left in a skid; default 0.8. */
  slideGrip?: number
  /** The slip ratio at which it drives and brakes best; default 0.1. */
  peakSlip?: number
  /** The slip angle at which it corners best, in radians. Default `null`: 0.13, or 0.08 behind the centre of mass. */
  peakSlipAngle?: number | null
  /** Default false. */
  steered?: boolean
  /** Default false. */
  driven?: boolean
  /** Whether the handbrake works on it. Default `null`: if it is not steered. */
  handbrake?: boolean | null
}

/** The store of `Wheel`: an entity below a `Vehicle`, whose `Transform` is the hub at rest. */
export type WheelComponent = Component<WheelFields, WheelSettings>

export type WheelValues = Readonly<Required<WheelSettings>>

/** What a wheel carries from one tick to the next. */
export interface WheelMotion {
  /** rad/s about its axle. */
  spin: number
  /** The tangent of a quarter of the angle by which it has turned, from which its rotation follows without a sine. */
  turned: number
  /** Metres above its place at rest: at the start of the last tick, and when it last kept the vehicle awake. */
  lift: number
  calmLift: number
  /** m/s at which the last tick was expected to leave it moving off the ground. */
  expectedSpeed: number
  /** m/s² that way, from what else has lately pushed the vehicle, such as cargo. */
  unknownPull: number
  /** Newtons from the ground in the last tick: along its normal, forward and to the left. */
  normalForce: number
  forwardForce: number
  sideForce: number
  /** The tyre's slip in the last tick, as multiples of that at its peak. */
  forwardSlip: number
  sideSlip: number
  /** Metres by which the tread of a standing tyre is pulled from where it took hold. */
  forwardStretch: number
  sideStretch: number
}

/** The running state of a `Wheel`. */
export interface WheelRunningState extends WheelMotion {
  /** It has had a tick. The rest counts only then. */
  started: boolean
  /** The game has changed it since. */
  changed: boolean
  /** Its `Transform` at rest. */
  position: Vec3
  rotation: Quat
  /** The collider that it stands on, or is about to land on. */
  ground: number
  grounded: boolean
}

export const WHEEL_DEFAULTS: WheelValues = {
  radius: 0.33,
  width: null,
  travel: null,
  restCompression: 0.5,
  frequency: null,
  dampingRatio: 0.5,
  grip: 2,
  slideGrip: 0.8,
  peakSlip: 0.1,
  peakSlipAngle: null,
  steered: false,
  driven: false,
  handbrake: null,
}

export const checkWheel: check.Check<WheelSettings> = (value, field) =>
  check.settings<WheelSettings>({
    radius: check.between(0.001, 1000),
    width: check.orNull(check.between(0.001, 1000)),
    travel: check.orNull(check.between(0, 1000)),
    restCompression: check.between(0, 1),
    frequency: check.orNull(check.between(0.01, 1000)),
    dampingRatio: check.between(0, 100),
    grip: check.between(0, 100),
    slideGrip: check.between(0, 1),
    peakSlip: check.between(0.001, 1),
    peakSlipAngle: check.orNull(check.between(0.001, 1)),
    steered: check.boolean,
    driven: check.boolean,
    handbrake: check.orNull(check.boolean),
  })(value, field)

/** m/s². Defaults are made for this gravity, so that they do not change as a vehicle drives through fields. */
export const EARTH_GRAVITY = 9.81
/** The default width and travel, in radii. */
const USUAL_SIZE = 0.6
/** How far a tyre gives once its spring is fully compressed, in radii. */
const SQUASH = 0.3

/** A wheel's settings, and what follows from them. A copy of the state shares it, so a change makes a new one. */
export class WheelRecord {
  readonly halfWidth: number = math.ANY_DOUBLE
  /** The lifts at which it is fully dropped, at which it is fully compressed, and at which the rim meets the ground. */
  readonly lowest: number = math.ANY_DOUBLE
  readonly highest: number = math.ANY_DOUBLE
  readonly limit: number = math.ANY_DOUBLE
  /** rad/s. */
  readonly angularFrequency: number = math.ANY_DOUBLE
  readonly hasHandbrake: boolean

  constructor(readonly values: WheelValues) {
    const { radius, width, restCompression, frequency, handbrake, steered } = values
    const travel = values.travel ?? USUAL_SIZE * radius
    this.halfWidth = (width ?? USUAL_SIZE * radius) / 2
    this.lowest = -travel * restCompression
    this.highest = travel + this.lowest
    this.limit = this.highest + SQUASH * radius
    // By default its own weight compresses the spring by half the travel. Without any, only the tyre gives.
    const sag = Math.max(travel / 2, (SQUASH * radius) / 10)
    this.angularFrequency = frequency === null ? Math.sqrt(EARTH_GRAVITY / sag) : 2 * Math.PI * frequency
    this.hasHandbrake = handbrake ?? !steered
  }
}
