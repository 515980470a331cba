import { type AxisFlags, type Component, check, type Vec3, type Vec3Input } from '../../api/index.js'

/** The live fields of `Character`, in world space. Only `move` and `up` may be written; the rest is as of the last tick. */
export interface CharacterFields {
  /** The wanted velocity in m/s, kept until it is changed. Its part along `up` counts only without gravity, on a ladder and in water. */
  moveX: Float32Array
  moveY: Float32Array
  moveZ: Float32Array
  /** The way from its feet to its head, of any length but zero. With `followsGravity` it is written on every tick. */
  upX: Float32Array
  upY: Float32Array
  upZ: Float32Array
  /** 1 while it stands on something, else 0. */
  grounded: Uint8Array
  /** How it really moves, in m/s, without the jolt of a step. */
  velocityX: Float32Array
  velocityY: Float32Array
  velocityZ: Float32Array
  /** The collider that it stands on, or 0. */
  groundEntity: Int32Array
  /** Unit length; zero in the air. */
  groundNormalX: Float32Array
  groundNormalY: Float32Array
  groundNormalZ: Float32Array
  /** Metres. It stays below `height` for as long as there is no room to stand up. */
  currentHeight: Float32Array
  /** How many more times it can jump before it lands. */
  airJumpsLeft: Uint8Array
  /** The `Ladder` that it holds on to, or 0. */
  ladderEntity: Int32Array
  /** 1 from when a rope catches it in the air until it lands or the rope is gone, else 0. */
  swinging: Uint8Array
  /** 1 while it is afloat or under water with no ground or ladder, else 0. */
  swimming: Uint8Array
  /** The share of its height that is in a `Fluid`, from 0 to 1. */
  submerged: Float32Array
}

/** A character's settings, checked and complete. */
export interface CharacterValues {
  /** Default true. A disabled character has no capsule and does not move, as when a ragdoll has taken over. */
  enabled: boolean
  /** Metres; default 0.3. */
  radius: number
  /** Metres from the feet to the top of the head; default 1.8. Change it to crouch. */
  height: number
  /** Metres that it climbs without a jump; default 0.35. */
  stepHeight: number
  /** The steepest ground that it can stand on, in radians; default 50°. */
  maxSlope: number
  /** Kilograms; default 80. */
  mass: number
  /** kg/m³, for floating alone; default 850, which keeps its head above water. */
  density: number
  /** The newtons with which it pushes dynamic bodies; default 500. */
  pushForce: number
  /** The m/s² at which it reaches `move` on the ground. Default `null`: at once. */
  groundAcceleration: number | null
  /** The same in the air. */
  airAcceleration: number | null
  /** The same while it swings on a rope. Default 3. */
  swingAcceleration: number
  /** Per second: on the ground, external velocity falls as e^(−drag × t). Default 8. */
  groundDrag: number
  /** The same in the air; default 0.5. */
  airDrag: number
  /** Default 1. */
  gravityScale: number
  /** Whether `up` is turned against the gravity where it is, on every tick. Default false. */
  followsGravity: boolean
  /** Default `null`: it never slips. Otherwise its feet hold up to `grip` × the ground's friction × its weight. */
  grip: number | null
  /** The metres that the ground may drop away without the character leaving it; default 0.4. */
  snapDistance: number
  /** The seconds after walking off an edge in which it can still jump; default 0.1. */
  coyoteTime: number
  /** The seconds for which a jump in the air waits for a landing; default 0.1. */
  jumpBuffer: number
  /** How many times it can jump in the air before it lands. Default 0. */
  airJumps: number
  /** The metres within which it is squeezed out sideways from a kinematic body that crushes it. Default 4. */
  squeezeDistance: number
  /** Whether a turning platform turns it. Default true. */
  turnsWithGround: boolean
  /** Default `'default'`. */
  layer: string
  /** The layers that it meets. Default `null`: all. */
  collidesWith: readonly string[] | null
  /** Layers that it never meets. */
  ignores: readonly string[]
}

/** The settings that are not kept as they were given. They are in world space, and velocities are in m/s. */
interface Movement<Vector> {
  /** The way from its feet to its head. Default `[0, 1, 0]`. */
  up: Vector
  /** The axes that it cannot move along. It is the same setting as that of its `Rigidbody`. */
  lockPosition: AxisFlags
  /** The wanted velocity. */
  move: Vector
  /** Its velocity in the air: from falling, from a jump and from the ground that it left. */
  airVelocity: Vector
  /** What is left of dashes and knock-back. */
  externalVelocity: Vector
}

/** What `Character.with` takes. */
export type CharacterSettings = Partial<CharacterValues & Movement<Vec3Input>>
export type CheckedSettings = Partial<CharacterValues & Movement<Vec3>>

/** The store of `Character`: a capsule that walks. */
export type CharacterComponent = Component<CharacterFields, CharacterSettings>

/** A character that has no room left between a moving body and something else. */
export interface Crush {
  /** The character. */
  entity: number
  /** The collider that presses on it. */
  other: number
  /** Metres by which that overlaps it. */
  depth: number
}

/** A jump that has begun. */
export interface CharacterJump {
  /** The character. */
  entity: number
  /** What it has left. A jump within `coyoteTime` is one from the ground. */
  from: 'ground' | 'air' | 'ladder' | 'water'
  /** Metres, as given to `jump`. */
  height: number
}

/** A character that has come to stand on something, after a jump, a fall, a climb or a swim. */
export interface CharacterLanding {
  /** The character. */
  entity: number
  /** The collider. */
  ground: number
  /** How fast it came down on that, in m/s. */
  speed: number
}

export const DEFAULTS: CharacterValues = {
  enabled: true,
  radius: 0.3,
  height: 1.8,
  stepHeight: 0.35,
  maxSlope: (50 * Math.PI) / 180,
  mass: 80,
  density: 850,
  pushForce: 500,
  groundAcceleration: null,
  airAcceleration: null,
  swingAcceleration: 3,
  groundDrag: 8,
  airDrag: 0.5,
  gravityScale: 1,
  followsGravity: false,
  grip: null,
  snapDistance: 0.4,
  coyoteTime: 0.1,
  jumpBuffer: 0.1,
  airJumps: 0,
  squeezeDistance: 4,
  turnsWithGround: true,
  layer: 'default',
  collidesWith: null,
  ignores: [],
}

/** Radians, about 89°. A wall is never ground. */
const STEEPEST_GROUND = 1.56
/** Metres. The controller's tolerances are fractions of a millimetre. */
const MIN_RADIUS = 0.01
const MAX_SIZE = 1000
export const MAX_AIR_JUMPS = 255

const checkSlope: check.Check<number> = (value, field) =>
  typeof value === 'number' && value >= 0 && value <= STEEPEST_GROUND
    ? value
    : check.refuse(field, `an angle in radians from 0 to ${STEEPEST_GROUND}`, value)

/** Keeps the length that it is given, so that what is read from the live fields can be set again as it was. */
export const checkUp: check.Check<Vec3> = (value, field) => {
  const up = check.vector(value, field)
  return up.some((part) => Math.fround(part) !== 0) ? up : check.refuse(field, 'a direction, not zero', value)
}

const checkLocks: check.Check<AxisFlags> = (value, field) => {
  const flags = check.listOf(check.boolean)(value, field)
  return flags.length === 3 ? [flags[0], flags[1], flags[2]] : check.refuse(field, 'three booleans [x, y, z]', value)
}

export const checkCharacter: check.Check<CheckedSettings> = check.settings<CharacterValues & Movement<Vec3>>({
  enabled: check.boolean,
  radius: check.between(MIN_RADIUS, MAX_SIZE),
  height: check.between(2 * MIN_RADIUS, MAX_SIZE),
  stepHeight: check.nonNegative,
  maxSlope: checkSlope,
  mass: check.between(1e-3, 1e9),
  density: check.between(1e-3, 1e9),
  pushForce: check.nonNegative,
  groundAcceleration: check.orNull(check.nonNegative),
  airAcceleration: check.orNull(check.nonNegative),
  swingAcceleration: check.nonNegative,
  groundDrag: check.nonNegative,
  airDrag: check.nonNegative,
  gravityScale: check.finite,
  followsGravity: check.boolean,
  grip: check.orNull(check.nonNegative),
  snapDistance: check.between(0, MAX_SIZE),
  coyoteTime: check.nonNegative,
  jumpBuffer: check.nonNegative,
  airJumps: check.wholeNumber(0, MAX_AIR_JUMPS),
  squeezeDistance: check.between(0, MAX_SIZE),
  turnsWithGround: check.boolean,
  layer: check.name,
  collidesWith: check.orNull(check.listOf(check.name)),
  ignores: check.listOf(check.name),
  up: checkUp,
  lockPosition: checkLocks,
  move: check.vector,
  airVelocity: check.vector,
  externalVelocity: check.vector,
})

/** Refuses settings that cannot work together. */
export function checkProportions({ radius, height, stepHeight }: CharacterValues): void {
  if (height < 2 * radius) check.refuse('Character.height', `at least twice the radius of ${radius}`, height)
  if (stepHeight >= height) check.refuse('Character.stepHeight', `less than the height of ${height}`, stepHeight)
}
