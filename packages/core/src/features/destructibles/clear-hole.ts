import {
  getGravity,
  getMassProperties,
  ignoreUntilParted,
  math,
  type Physics,
  raycast,
  type Vec3,
} from '../../api/index.js'
import type { PieceTable } from './piece-table.js'
import { collidersOf } from './pieces.js'

/** A piece that a strike has freed. */
export interface ThrownPiece {
  entity: number
  /** The pieces that it was bonded to. */
  neighbours: readonly number[]
  /** m/s that the strike has given it along its direction. */
  speed: number
}

/** Metres along `direction`, of a box with the same inertia. */
function thicknessOf(physics: Physics, piece: number, direction: Vec3): number {
  const { mass, inertia, inertiaRotation } = getMassProperties(physics, piece)
  const axis = math.rotateBack(math.vec3(), inertiaRotation, direction)
  const moment = math.dot(axis, math.multiply(math.vec3(), axis, inertia))
  return Math.sqrt(Math.max((6 * (inertia[0] + inertia[1] + inertia[2]) - 12 * moment) / mass, 0))
}

/**
 * Lets the pieces that are thrown clear of a hole pass through its rim. They fit it exactly and cannot crumble, so the least
 * tilt would wedge them there, however hard the strike. One that is slow, or has more of the whole behind it, would sink
 * into the rim instead, and stays solid.
 */
export function clearHole(
  physics: Physics,
  table: PieceTable,
  whole: number,
  pieces: readonly ThrownPiece[],
  direction: Vec3,
  radius: number,
): void {
  const gravity = math.length(getGravity(physics))
  const predicate = (collider: number): boolean => table.wholeOf(collider) === whole
  for (const { entity, neighbours, speed } of pieces) {
    const rim = neighbours.filter((other) => table.isStanding(other))
    if (speed <= 0 || rim.length === 0) continue
    const thickness = thicknessOf(physics, entity, direction)
    // At this speed it drops by its own thickness on the way out.
    if (2 * speed * speed < gravity * thickness) continue
    const origin = getMassProperties(physics, entity).centerOfMass
    if (raycast(physics, { origin, direction, maxDistance: thickness + 2 * radius, predicate })) continue
    const others = rim.flatMap((other) => collidersOf(physics, other))
    for (const own of collidersOf(physics, entity)) for (const other of others) ignoreUntilParted(physics, own, other)
  }
}
