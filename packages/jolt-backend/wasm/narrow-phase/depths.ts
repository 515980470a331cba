// Adjusts the depth of a manifold's points. Jolt takes no notice if the manifold comes from its cache.

import {
  MANIFOLD_DEPTH,
  MANIFOLD_NORMAL,
  MANIFOLD_POINT_COUNT,
  MANIFOLD_POINTS_1,
  MANIFOLD_POINTS_2,
  PART_ROLLING_RADIUS,
  TYPE_DYNAMIC,
  VECTOR_BYTES,
} from '../../src/layout'
import { dot, storeFullVector, typeOf, x, y, z } from '../heap'
import { PENETRATION_SLOP } from '../imports'

/** Faces have sharp corners where the shapes that were measured are rounded, so they may overlap by this many slops more. */
const SPARE_DEPTH: f32 = 2.5

/**
 * Brings back each point that is deeper than the two shapes overlap. Jolt finds the points by projecting one face onto the
 * plane of the other. Where that plane lies nearly along the normal, a point can land metres away, and the solver would
 * push apart bodies that barely touch. `depth` is that of the deepest point. Returns whether it was too deep.
 */
export function limitDepths(manifold: usize, depth: f32, slop: f32): bool {
  const normal = manifold + MANIFOLD_NORMAL
  const deepest = max<f32>(load<f32>(manifold, MANIFOLD_DEPTH), 0) + SPARE_DEPTH * slop
  if (depth <= deepest) return false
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
  return true
}

/**
 * Gives a manifold a smaller slop than Jolt's one setting, by making each overlap deeper by the difference. Only the pass
 * that undoes overlaps looks at their depth. The first body's points take `share` of the move, and the second's the rest.
 */
export function narrowSlop(manifold: usize, slop: f32, share: f32): void {
  const normal = manifold + MANIFOLD_NORMAL
  const shift1 = (PENETRATION_SLOP - slop) * share
  const shift2 = PENETRATION_SLOP - slop - shift1
  const count = load<u32>(manifold, MANIFOLD_POINT_COUNT)
  for (let index: u32 = 0; index < count; index++) {
    const on1 = manifold + MANIFOLD_POINTS_1 + index * VECTOR_BYTES
    const on2 = manifold + MANIFOLD_POINTS_2 + index * VECTOR_BYTES
    if (dot(normal, x(on1) - x(on2), y(on1) - y(on2), z(on1) - z(on2)) <= 0) continue
    storeFullVector(on1, x(on1) + shift1 * x(normal), y(on1) + shift1 * y(normal), z(on1) + shift1 * z(normal))
    storeFullVector(on2, x(on2) - shift2 * x(normal), y(on2) - shift2 * y(normal), z(on2) - shift2 * z(normal))
  }
}

/**
 * How much it matters that `narrowSlop` moves a body's points. Friction acts there, so a ball would roll as a larger one.
 * The body to which it matters less takes the whole move.
 */
function leverWeightOf(body: usize, part: usize): i32 {
  if (typeOf(body) !== TYPE_DYNAMIC) return 0
  return load<f32>(part, PART_ROLLING_RADIUS) > 0 ? 2 : 1
}

export function shareOfMove(body1: usize, part1: usize, body2: usize, part2: usize): f32 {
  const excess = leverWeightOf(body1, part1) - leverWeightOf(body2, part2)
  return excess === 0 ? 0.5 : f32(excess < 0)
}
