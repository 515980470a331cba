import { type Component, check } from '../../api/index.js'

/** The live fields of `Vehicle`. The game writes the first four, and only reads the rest. */
export interface VehicleFields {
  /** −1 to 1. Against the way that it rolls, it brakes until the vehicle is slow enough to change direction. */
  throttle: Float32Array
  /** −1 to 1, which is full left. */
  steer: Float32Array
  /** 0 to 1. */
  brake: Float32Array
  /** 0 to 1. It locks its wheels. */
  handbrake: Float32Array
  /** m/s along its own +Z, over what it stands on. */
  speed: Float32Array
  rpm: Float32Array
  /** From 1 upward, or −1 for reverse. */
  gear: Int32Array
}

/** What `Vehicle.with` takes. Where the default is `null`, the value follows from the mass and the wheels. */
export interface VehicleSettings {
  throttle?: number
  steer?: number
  brake?: number
  handbrake?: number
  /** Radians, of a wheel in the middle of the steered axle; default 0.5. */
  maxSteerAngle?: number
  /** The engine's peak, in watts. */
  power?: number | null
  /** m/s at `maxRpm` in the highest gear; default 50. */
  topSpeed?: number
  /** Default 6000. */
  maxRpm?: number
  /** Falling, from first gear on. Only their proportions count. Reverse is as low as first. */
  gearRatios?: readonly number[] | null
  /** The seconds without drive in a change up; default 0.2. */
  shiftTime?: number
  /** The share of the drive that a wheel may have beyond what the one with least grip takes: 0 is open. Default 0.5. */
  differentialLock?: number
  /** Newtons of all brakes together. By default they are a little stronger than the tyres. */
  brakeForce?: number | null
  /** Keeps `brake` from locking wheels. Default true. */
  abs?: boolean
  /** Keeps the engine from spinning wheels. Default true. */
  tractionControl?: boolean
  /** Eases off the front tyres as the rear ones begin to slide, unless the handbrake is on. Default true. */
  stabilityControl?: boolean
  /** The stiffness that anti-roll bars add against rolling, as a multiple of the springs' own. Default 1. */
  antiRoll?: number
  /** How much of the height of the centre of mass the tyres have as a lever, 0 to 1. By default too little to tip it over. */
  rollInfluence?: number | null
  /** The drag coefficient times the frontal area, in m². */
  dragArea?: number | null
  /** How strongly the air steadies it while no wheel is on the ground. Default 1. */
  airStability?: number
}

/** The store of `Vehicle`: a dynamic body that faces +Z, and is carried by the wheels below it. */
export type VehicleComponent = Component<VehicleFields, VehicleSettings>

export const INPUTS = ['throttle', 'steer', 'brake', 'handbrake'] as const

/** A vehicle's settings without the driver's inputs, complete. */
export type VehicleValues = Readonly<Required<Omit<VehicleSettings, (typeof INPUTS)[number]>>>

/** The running state of a `Vehicle`. */
export interface VehicleRunningState {
  /** How many gears it is above first, or −1 for reverse. */
  gear: number
  /** The seconds that a change of gear has yet to take. Below 0, it has that much pull to catch up. */
  shifting: number
  rpm: number
  speed: number
  /** How many wheels it had in the last tick, or 0 if the game has changed it since. */
  wheels: number
}

export const VEHICLE_DEFAULTS: VehicleValues = {
  maxSteerAngle: 0.5,
  power: null,
  topSpeed: 50,
  maxRpm: 6000,
  gearRatios: null,
  shiftTime: 0.2,
  differentialLock: 0.5,
  brakeForce: null,
  abs: true,
  tractionControl: true,
  stabilityControl: true,
  antiRoll: 1,
  rollInfluence: null,
  dragArea: null,
  airStability: 1,
}

export const MAX_GEARS = 32

const checkRatios: check.Check<readonly number[]> = (value, field) => {
  const ratios = check.listOf(check.positive)(value, field)
  const isFalling = ratios.every((ratio, index) => index === 0 || ratio < ratios[index - 1])
  if (ratios.length > 0 && ratios.length <= MAX_GEARS && isFalling) return ratios
  return check.refuse(field, `1 to ${MAX_GEARS} numbers, each less than the one before`, value)
}

export const checkVehicle: check.Check<VehicleSettings> = (value, field) =>
  check.settings<VehicleSettings>({
    throttle: check.between(-1, 1),
    steer: check.between(-1, 1),
    brake: check.between(0, 1),
    handbrake: check.between(0, 1),
    maxSteerAngle: check.between(0, 1.5),
    power: check.orNull(check.nonNegative),
    topSpeed: check.between(0.01, 1000),
    maxRpm: check.positive,
    gearRatios: check.orNull(checkRatios),
    shiftTime: check.nonNegative,
    differentialLock: check.between(0, 1),
    brakeForce: check.orNull(check.nonNegative),
    abs: check.boolean,
    tractionControl: check.boolean,
    stabilityControl: check.boolean,
    antiRoll: check.between(0, 100),
    rollInfluence: check.orNull(check.between(0, 1)),
    dragArea: check.orNull(check.nonNegative),
    airStability: check.nonNegative,
  })(value, field)
