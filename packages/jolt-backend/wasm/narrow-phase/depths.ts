// Limits the depth of a manifold's points.
// Jolt finds a manifold's points by projecting one face onto the plane of the other. Where that plane lies nearly along
// the normal, a point can land metres away, and the solver would push apart bodies that barely touch.

import {
  MANIFOLD_DEPTH,
  MANIFOLD_NORMAL,
  MANIFOLD_POINT_COUNT,
  MANIFOLD_POINTS_1,
  MANIFOLD_POINTS_2,
  VECTOR_BYTES,
} from '../../src/layout'
import { dot, storeFullVector, x, y, z } from '../heap'

/** Metres. Faces have sharp corners where the shapes that were measured are rounded, so they may overlap this much more. */
const SPARE_DEPTH: f32 = 0.01

/** Brings back each point that is deeper than the two shapes overlap. */
export function limitDepths(manifold: usize): void {
  const normal = manifold + MANIFOLD_NORMAL
  const deepest = max<f32>(load<f32>(manifold, MANIFOLD_DEPTH), 0) + SPARE_DEPTH
  const count = load<u32>(manifold, MANIFOLD_POINT_COUNT)
  for (let index: u32 = 0; index < count; index++) {
    const on1 = manifold + MANIFOLD_POINTS_1 + index * VECTOR_BYTES
    const on2 = manifold + MANIFOLD_POINTS_2 + index * VECTOR_BYTES
    const excess = dot(normal, x(on1) - x(on2), y(on1) - y(on2), z(on1) - z(on2)) - deepest
    if (excess <= 0) continue
    // Points are measured from the centre of a dynamic body, so the one that went astray is the further.
    const isFirst = dot(on1, x(on1), y(on1), z(on1)) > dot(on2, x(on2), y(on2), z(on2))
    const stray = isFirst ? on1 : on2
    const shift = isFirst ? -excess : excess
    storeFullVector(stray, x(stray) + shift * x(normal), y(stray) + shift * y(normal), z(stray) + shift * z(normal))
  }
}
