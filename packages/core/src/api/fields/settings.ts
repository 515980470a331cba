import * as check from '../../base/checks.js'
import type { Vec3Input } from '../../base/math/types.js'
import { vec3 } from '../../base/math/vector.js'
import type { Component } from '../../state/components/registry.js'
import type { FluidValues, GravityValues, WaveValues, WindValues } from '../../state/fields/values.js'

/** One train of waves, in the collider's space. It travels as on deep water, at √(9.81 × length / 2π) m/s. */
export interface WaveSettings {
  /** Metres from a trough to a crest. */
  height: number
  /** Metres from a crest to the next. */
  length: number
  /** Default +X. */
  direction?: Vec3Input
}

/** What `Fluid.with` takes. */
export interface FluidSettings {
  /** kg/m³. Default 1000, as for a collider. */
  density?: number
  /** The drag coefficient of every body in it. It also scales how soon bobbing dies down. Default 1. */
  drag?: number
  /** m/s in the collider's space. Default zero. */
  flow?: Vec3Input
  /** They add up, and move the surface about the top of the volume. Default none. */
  waves?: readonly WaveSettings[]
  /**
   * Metres to add to the surface at a world position, when `Fluid.time` is `time`. It must depend on nothing else. Like any
   * callback it is not stored in files. Default `null`.
   */
  height?: ((x: number, z: number, time: number) => number) | null
}

/** The live fields of `Fluid`, indexed by slot. */
export interface FluidFields {
  /** The seconds for which its waves have run. */
  time: Float64Array
}

/** The running state of a `Fluid`. */
export interface FluidRunningState {
  time: number
}

/** What `GravityField.with` takes. */
export interface GravityFieldSettings {
  /** In the collider's space. Default −Y. */
  direction?: Vec3Input
  /** Pulls toward this point of the collider's space, in place of `direction`. Default `null`. */
  point?: Vec3Input | null
  /** m/s². It may be zero, or negative to repel. Default 9.81. */
  strength?: number
  /** Metres from `point` beyond which the pull falls with the square of the distance. Default `null`: it never does. */
  falloffRadius?: number | null
  /** Where fields overlap the highest wins, and of equals that with the nearest centre. Default 0. */
  priority?: number
}

/** What `Wind.with` takes. */
export interface WindSettings {
  /** m/s in the collider's space. Default zero, which is still air. */
  velocity?: Vec3Input
  /** The drag coefficient of every body in it. Default 1. */
  drag?: number
}

/** The store of `Fluid`: a sensor's volume in which bodies float. */
export type FluidComponent = Component<FluidFields, FluidSettings>
/** The store of `GravityField`: a sensor's volume with a gravity of its own. */
export type GravityFieldComponent = Component<object, GravityFieldSettings>
/** The store of `Wind`: a sensor's volume of air. */
export type WindComponent = Component<object, WindSettings>

export const DEFAULT_FLUID: FluidValues = { density: 1000, drag: 1, flow: vec3(), waves: [], height: null }
export const DEFAULT_WIND: WindValues = { velocity: vec3(), drag: 1 }
export const DEFAULT_GRAVITY_FIELD: GravityValues = {
  direction: vec3(0, -1, 0),
  point: null,
  strength: 9.81,
  falloffRadius: null,
  priority: 0,
}

const checkWaveSettings = check.settings<WaveValues>({
  height: check.nonNegative,
  length: check.positive,
  direction: check.direction,
})

const checkWaves = check.listOf((value, field): WaveValues => {
  const { height, length, direction = vec3(1, 0, 0) } = checkWaveSettings(value, field)
  return {
    height: check.required(height, `${field}.height`),
    length: check.required(length, `${field}.length`),
    direction,
  }
})

export const checkFluid = check.settings<FluidValues>({
  density: check.positive,
  drag: check.nonNegative,
  flow: check.vector,
  waves: checkWaves,
  height: check.orNull(check.callback<NonNullable<FluidValues['height']>>),
})

export const checkGravityField = check.settings<GravityValues>({
  direction: check.direction,
  point: check.orNull(check.vector),
  strength: check.finite,
  falloffRadius: check.orNull(check.positive),
  priority: check.finite,
})

export const checkWind = check.settings<WindValues>({ velocity: check.vector, drag: check.nonNegative })
