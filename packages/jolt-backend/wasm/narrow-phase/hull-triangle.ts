// A hull about the origin against the triangle.

import { HULL_FOUR_BYTES } from '../../src/layout'
import { slopOf, x, y, z } from '../heap'
import { CONTACT_RANGE, identity } from '../imports'
import { Core, createCore, furthestCorner, storeCorner } from './cores'
import { awaySquared, awayX, awayY, awayZ, findNearest, NO_SIMPLEX, nearestOnFirst } from './gjk'
import { ROW } from './hulls'
import {
  APART,
  aX,
  aY,
  aZ,
  bX,
  bY,
  bZ,
  cX,
  cY,
  cZ,
  heightOf,
  landsInside,
  normalX,
  normalY,
  normalZ,
  setAxis,
  setPoint,
  TOUCHING,
} from './placed-triangle'

function writeRow(row: usize, first: f64, second: f64, third: f64): void {
  store<f32>(row, f32(first))
  store<f32>(row, f32(second), 4)
  store<f32>(row, f32(third), 8)
  store<f32>(row, f32(third), 12)
}

/** Lays out the triangle as a hull of three corners. */
function createTriangleCore(address: usize): Core {
  const core = changetype<Core>(address)
  core.transform = identity
  core.radius = 0
  core.scale = 1
  core.cornerCount = 3
  core.corners = address + offsetof<Core>()
  writeRow(core.corners, aX, bX, cX)
  writeRow(core.corners + ROW, aY, bY, cY)
  writeRow(core.corners + 2 * ROW, aZ, bZ, cZ)
  return core
}

/** `room` takes two cores, a four and the vertices of a search. */
export function testHull(hull: usize, scale: usize, room: usize): i32 {
  const core = createCore(room, hull, scale, identity)
  const radius = f64(core.radius)
  const tip = room + offsetof<Core>()
  storeCorner(tip, core, furthestCorner(core, -f32(normalX), -f32(normalY), -f32(normalZ)))
  const height = heightOf(x(tip), y(tip), z(tip)) - radius
  if (height > CONTACT_RANGE) return APART
  // A corner that is only just through the triangle goes back along its normal.
  if (height > -radius - slopOf(hull) && landsInside(x(tip), y(tip), z(tip))) {
    setAxis(-normalX, -normalY, -normalZ, height)
    return TOUCHING
  }

  const triangle = createTriangleCore(room + offsetof<Core>())
  const vertices = triangle.corners + HULL_FOUR_BYTES
  const finding = findNearest(
    triangle,
    core,
    NO_SIMPLEX,
    -normalX,
    -normalY,
    -normalZ,
    radius + CONTACT_RANGE,
    vertices,
  )
  if (finding !== TOUCHING) return finding
  const distance = sqrt(awaySquared)
  if (distance > radius + CONTACT_RANGE) return APART
  setAxis(awayX / distance, awayY / distance, awayZ / distance, distance - radius)
  setPoint(nearestOnFirst(0), nearestOnFirst(4), nearestOnFirst(8))
  return TOUCHING
}
