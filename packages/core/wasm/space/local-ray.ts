// The ray in the space of the part that is being tested, and what it has hit there.

import { Vector } from '../vector'

/** Metres. A ray this near to an edge hits it, so none slips down a seam, whichever way rounding falls. */
export const SEAM: f64 = 1e-9

@unmanaged
export class LocalHit {
  /** A test takes only hits up to this far. It is negative for a ray that starts inside a solid. */
  distance: f64
  /** Whether it is on the back of a triangle. */
  isBehind: bool
}

export const start = changetype<Vector>(memory.data(24, 8))
export const forward = changetype<Vector>(memory.data(24, 8))
export const hit = changetype<LocalHit>(memory.data(16, 8))
export const normal = changetype<Vector>(memory.data(24, 8))
