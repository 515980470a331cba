import { type Backend, DEFAULT_SOLVER_ITERATIONS, MAX_SOLVER_ITERATIONS } from '../backend/engine.js'
import * as check from '../base/checks.js'
import type { PhysicsError } from '../base/errors.js'
import type { Vec3, Vec3Input } from '../base/math/types.js'
import { vec3 } from '../base/math/vector.js'
import {
  checkLengths,
  checkTransformArrays,
  type GameArray,
  type TransformArrays,
} from '../state/components/game-arrays.js'

/** How finely a tick may be sliced on demand. */
export interface SlicingOptions {
  /** The most slices that a tick is cut into; default 16. A body that is still too fast is swept. */
  maxSlices?: number
}

/** What `configure` can change at any time. */
export interface PhysicsSettings {
  /** m/s²; default `[0, -9.81, 0]`. */
  gravity?: Vec3Input
  /** Ticks a second; default 60. */
  tickRate?: number
  /** The slices that every tick has; default 1. */
  substeps?: number
  /** The solver's passes over contacts and joints in each slice, up to 255; default 10. */
  solverIterations?: number
  /** Cut a tick into slices when a fast body is about to hit something. Default false. */
  slicing?: boolean | SlicingOptions
}

/** What `createPhysics` takes. */
export interface PhysicsOptions extends PhysicsSettings {
  /** `joltBackend()` or `ammoBackend()`. */
  backend: Backend
  /** Seconds. A longer frame counts as this long; default 0.1. */
  maxFrameTime?: number
  /** The game's own arrays of positions, rotations and scales, for `Transform` to use. */
  transform?: TransformArrays
  /** The highest entity id that can have a physics component; default 100,000, or what fits in `transform`. */
  maxEntities?: number
  /** The most bodies that the engine holds, static ones included; default 16,384. */
  maxBodies?: number
  /** Gets the errors that are found during a frame, once it has finished. Without it they are thrown then. */
  onError?: (error: PhysicsError) => void
}

export interface CheckedSettings {
  gravity: Vec3
  tickRate: number
  substeps: number
  solverIterations: number
  /** The most slices on demand; 0 while slicing is off. */
  slicing: number
}

/** The options that `configure` cannot change. */
export interface FixedOptions {
  backend: Backend
  maxFrameTime: number
  transform: readonly GameArray[]
  maxEntities: number
  maxBodies: number
  onError: ((error: PhysicsError) => void) | undefined
}

type CheckedOptions = FixedOptions & CheckedSettings

const MAX_TICK_RATE = 10_000
const MAX_SLICES = 1024
const DEFAULT_MAX_SLICES = 16
const DEFAULT_MAX_ENTITIES = 100_000
const MAX_ENTITIES = 2 ** 22

const checkSlicingOptions = check.settings<SlicingOptions>({ maxSlices: check.wholeNumber(1, MAX_SLICES) })

const checkSlicing: check.Check<number> = (value, field) => {
  if (typeof value === 'boolean') return value ? DEFAULT_MAX_SLICES : 0
  if (!check.isRecord(value)) return check.refuse(field, 'true, false or { maxSlices }', value)
  return checkSlicingOptions(value, field).maxSlices ?? DEFAULT_MAX_SLICES
}

function isBackend(value: unknown): value is Backend {
  return check.isRecord(value) && typeof value.createEngine === 'function'
}

export const checkBackend: check.Check<Backend> = (value, field) =>
  isBackend(value) ? value : check.refuse(field, 'a backend, such as joltBackend() or ammoBackend()', value)

const SETTINGS: check.Checks<CheckedSettings> = {
  gravity: check.vector,
  tickRate: check.between(1, MAX_TICK_RATE),
  substeps: check.wholeNumber(1, MAX_SLICES),
  solverIterations: check.wholeNumber(1, MAX_SOLVER_ITERATIONS),
  slicing: checkSlicing,
}

export const checkSettings = check.settings(SETTINGS)

const checkGivenOptions = check.settings<CheckedOptions>({
  ...SETTINGS,
  backend: checkBackend,
  maxFrameTime: check.positiveOrInfinite,
  transform: checkTransformArrays,
  maxEntities: check.wholeNumber(1, MAX_ENTITIES),
  maxBodies: check.wholeNumber(1, Number.MAX_SAFE_INTEGER),
  onError: check.callback<(error: PhysicsError) => void>,
})

/** The longest of the game's arrays counts, so that a short one is refused. */
function defaultMaxEntities(arrays: readonly GameArray[]): number {
  if (arrays.length === 0) return DEFAULT_MAX_ENTITIES
  return Math.min(DEFAULT_MAX_ENTITIES, Math.max(1, ...arrays.map(({ array }) => array.length - 1)))
}

export function checkOptions(value: unknown): CheckedOptions {
  const given = checkGivenOptions(value, 'options')
  const { transform = [], maxEntities = defaultMaxEntities(transform) } = given
  checkLengths(transform, maxEntities)
  return {
    gravity: vec3(0, -9.81, 0),
    tickRate: 60,
    substeps: 1,
    solverIterations: DEFAULT_SOLVER_ITERATIONS,
    slicing: 0,
    maxFrameTime: 0.1,
    transform,
    maxEntities,
    maxBodies: 16_384,
    onError: undefined,
    ...given,
    backend: checkBackend(given.backend, 'options.backend'),
  }
}
