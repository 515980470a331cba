// Adjusts the depth of a manifold's points. Jolt takes no notice if the manifold comes from its cache.

import {
  MANIFOLD_DEPTH,
  MANIFOLD_NORMAL,
  MANIFOLD_POINT_COUNT,
  MANIFOLD_POINTS_1,
  MANIFOLD_POINTS_2,
  VECTOR_BYTES,
} from '../../src/layout'
import { dot, storeFullVector, x, y, z } from '../heap'
import { PENETRATION_SLOP } from '../imports'

/** Faces have sharp corners where the shapes that were measured are rounded, so they may overlap by this many slops more. */
const SPARE_DEPTH: f32 = 2.5

/**
 * Brings back each point that is deeper than the two shapes overlap. Jolt finds the points by projecting one face onto the
 * plane of the other. Where that plane lies nearly along the normal, a point can land metres away, and the solver would
 * push apart bodies that barely touch.
 */
export function limitDepths(manifold: usize, slop: f32): void {
  const normal = manifold + MANIFOLD_NORMAL
  const deepest = max<f32>(load<f32>(manifold, MANIFOLD_DEPTH), 0) + SPARE_DEPTH * slop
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

/**
 * Gives a manifold a smaller slop than Jolt's one setting, by making each overlap deeper by the difference. Only the pass
 * that undoes overlaps looks at their depth, and the middle of the two points stays where it is.
 */
export function narrowSlop(manifold: usize, slop: f32): void {
  const normal = manifold + MANIFOLD_NORMAL
  const shift = (PENETRATION_SLOP - slop) / 2
  const count = load<u32>(manifold, MANIFOLD_POINT_COUNT)
  for (let index: u32 = 0; index < count; index++) {
    const on1 = manifold + MANIFOLD_POINTS_1 + index * VECTOR_BYTES
    const on2 = manifold + MANIFOLD_POINTS_2 + index * VECTOR_BYTES
    if (dot(normal, x(on1) - x(on2), y(on1) - y(on2), z(on1) - z(on2)) <= 0) continue
    storeFullVector(on1, x(on1) + shift * x(normal), y(on1) + shift * y(normal), z(on1) + shift * z(normal))
    storeFullVector(on2, x(on2) - shift * x(normal), y(on2) - shift * y(normal), z(on2) - shift * z(normal))
  }
}
