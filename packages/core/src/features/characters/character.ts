import { type Component, check, type Vec3, type Vec3Like } from '../../api/index.js'

/** The live fields of `Character`, in world space. Only `move` may be written; the rest is as of the last tick. */
export interface CharacterFields {
  /** The wanted velocity in m/s, kept until it is changed. Its vertical part counts only without gravity. */
  moveX: Float32Array
  moveY: Float32Array
  moveZ: Float32Array
  /** 1 while it stands on something, else 0. */
  grounded: Uint8Array
  /** How it really moves, in m/s, without the jolt of a step. */
  velocityX: Float32Array
  velocityY: Float32Array
  velocityZ: Float32Array
  /** The collider that it stands on, or 0. */
  groundEntity: Uint32Array
  /** Unit length; zero in the air. */
  groundNormalX: Float32Array
  groundNormalY: Float32Array
  groundNormalZ: Float32Array
  /** Metres. It stays below `height` for as long as there is no room to stand up. */
  currentHeight: Float32Array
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
  /** The newtons with which it pushes dynamic bodies; default 500. */
  pushForce: number
  /** The m/s² at which it reaches `move` on the ground. Default `null`: at once. */
  groundAcceleration: number | null
  /** The same in the air. */
  airAcceleration: number | null
  /** Per second: on the ground, external velocity falls as e^(−drag × t). Default 8. */
  groundDrag: number
  /** The same in the air; default 0.5. */
  airDrag: number
  /** Default 1. */
  gravityScale: number
  /** The metres that the ground may drop away without the character leaving it; default 0.4. */
  snapDistance: number
  /** The seconds after walking off an edge in which it can still jump; default 0.1. */
  coyoteTime: number
  /** The seconds for which a jump in the air waits for a landing; default 0.1. */
  jumpBuffer: number
  /** Whether a turning platform turns it. Default true. */
  turnsWithGround: boolean
  /** Default `'default'`. */
  layer: string
  /** The layers that it meets. Default `null`: all. */
  collidesWith: readonly string[] | null
  /** Layers that it never meets. */
  ignores: readonly string[]
}

/** In world space, in m/s. */
interface Velocities<Vector> {
  /** The wanted velocity. */
  move: Vector
  /** Its velocity in the air: from falling, from a jump and from the ground that it left. */
  airVelocity: Vector
  /** What is left of dashes and knock-back. */
  externalVelocity: Vector
}

/** What `Character.with` takes. */
export type CharacterSettings = Partial<CharacterValues & Velocities<Vec3Like>>
export type CheckedSettings = Partial<CharacterValues & Velocities<Vec3>>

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

export const DEFAULTS: CharacterValues = {
  enabled: true,
  radius: 0.3,
  height: 1.8,
  stepHeight: 0.35,
  maxSlope: (50 * Math.PI) / 180,
  mass: 80,
  pushForce: 500,
  groundAcceleration: null,
  airAcceleration: null,
  groundDrag: 8,
  airDrag: 0.5,
  gravityScale: 1,
  snapDistance: 0.4,
  coyoteTime: 0.1,
  jumpBuffer: 0.1,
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

const checkSlope: check.Check<number> = (value, field) =>
  typeof value === 'number' && value >= 0 && value <= STEEPEST_GROUND
    ? value
    : check.refuse(field, `an angle in radians from 0 to ${STEEPEST_GROUND}`, value)

export const checkCharacter: check.Check<CheckedSettings> = check.settings<CharacterValues & Velocities<Vec3>>({
  enabled: check.boolean,
  radius: check.between(MIN_RADIUS, MAX_SIZE),
  height: check.between(2 * MIN_RADIUS, MAX_SIZE),
  stepHeight: check.nonNegative,
  maxSlope: checkSlope,
  mass: check.between(1e-3, 1e9),
  pushForce: check.nonNegative,
  groundAcceleration: check.orNull(check.nonNegative),
  airAcceleration: check.orNull(check.nonNegative),
  groundDrag: check.nonNegative,
  airDrag: check.nonNegative,
  gravityScale: check.finite,
  snapDistance: check.between(0, MAX_SIZE),
  coyoteTime: check.nonNegative,
  jumpBuffer: check.nonNegative,
  turnsWithGround: check.boolean,
  layer: check.name,
  collidesWith: check.orNull(check.listOf(check.name)),
  ignores: check.listOf(check.name),
  move: check.vector,
  airVelocity: check.vector,
  externalVelocity: check.vector,
})

/** Refuses settings that cannot work together. */
export function checkProportions({ radius, height, stepHeight }: CharacterValues): void {
  if (height < 2 * radius) check.refuse('Character.height', `at least twice the radius of ${radius}`, height)
  if (stepHeight >= height) check.refuse('Character.stepHeight', `less than the height of ${height}`, stepHeight)
}
