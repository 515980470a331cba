import * as check from '../base/checks.js'
import type { Vec3 } from '../base/math/types.js'
import type { Stored } from '../scene/json.js'

/** The state of some entities at one tick, in a form that fits any process. It never changes. */
export interface NetworkState {
  /** Tells it from the other states of the `physics` that captured it. Later ones have higher numbers, from 1 on. */
  readonly serial: number
  /** `physics.ticks` when it was captured. */
  readonly tick: number
  /** The number of its entities. */
  readonly size: number
}

export interface EntityState {
  /** Its network id. */
  readonly id: number
  /** All but its motion, as JSON: see `checkNode`. */
  readonly node: Stored
  /** For a simulated body that is not static: `MOTION_LENGTH` whole numbers. */
  readonly motion: readonly number[] | undefined
  readonly asleep: boolean
}

/** What a state says besides its entities. */
export interface StateHeader {
  /** In metres. It gives the units of each `motion`. */
  readonly precision: number
  /** The sender's, from which the positions in its nodes are measured. A `motion` is measured from the first origin. */
  readonly origin?: Vec3
  /** The world's settings. Only a state of the whole world has them, and only that removes entities. */
  readonly settings?: Stored
  /** The shapes, geometries and ragdoll definitions that its nodes name, by the hash of each. */
  readonly resources: Stored
}

export class State implements NetworkState {
  constructor(
    readonly serial: number,
    readonly tick: number,
    readonly header: StateHeader,
    /** By rising id. */
    readonly entities: readonly EntityState[],
  ) {}

  get size(): number {
    return this.entities.length
  }
}

export const checkState: check.Check<State> = (value, field) =>
  value instanceof State ? value : check.refuse(field, 'what captureState or decodeState returned', value)

export const checkPrecision = /* @__PURE__ */ check.between(1e-7, 1e-2)
