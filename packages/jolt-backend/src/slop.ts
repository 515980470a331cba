// The slop is the overlap that the solver leaves alone. wasm/narrow-phase/depths.ts applies that of a thin body.

import type { Geometry } from '@bitphys/core/backend'

/** Metres. Jolt's own 2 cm show on screen. */
export const PENETRATION_SLOP = 0.004
/** Metres. A shape with a smaller inner radius is thin. The full slop is a fifteenth of the thickness of one this size. */
const THIN_RADIUS = 0.03
/** The slop of a thin shape, as a share of its inner radius. */
const THIN_SLOP_SHARE = 0.04

/** Metres, for a convex geometry. */
export function slopOf({ innerRadius }: Geometry): number {
  return innerRadius < THIN_RADIUS ? innerRadius * THIN_SLOP_SHARE : PENETRATION_SLOP
}
