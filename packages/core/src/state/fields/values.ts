import type { Vec3 } from '../../base/math/types.js'

/** kg/m³, at sea level. */
export const AIR_DENSITY = 1.225

export interface WaveValues {
  height: number
  length: number
  direction: Vec3
}

/** The settings of a `Fluid`, checked and complete. */
export interface FluidValues {
  density: number
  drag: number
  flow: Vec3
  waves: readonly WaveValues[]
  height: ((x: number, z: number, time: number) => number) | null
}

export interface GravityValues {
  direction: Vec3
  point: Vec3 | null
  strength: number
  falloffRadius: number | null
  priority: number
}

export interface WindValues {
  velocity: Vec3
  drag: number
}

export function hasWaves({ waves, height }: FluidValues): boolean {
  return waves.length > 0 || height !== null
}
