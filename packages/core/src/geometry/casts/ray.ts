import type { Vec3Like } from '../../base/math/types.js'
import { kernel, views } from '../../kernel/space-kernel.js'
import {
  CORNERS,
  DIRECTION,
  HIT_DISTANCE,
  HIT_NORMAL,
  HIT_POINT,
  ORIGIN,
  PART_DATA,
  PART_KIND,
  REACH,
  TARGET,
  TRIANGLE,
} from '../../kernel/space-layout.js'
import type { Placed } from '../placed.js'
import type { Touch } from '../touch.js'
import { writePose, writeShape } from '../trees/kernel-shapes.js'

/** Copies the hit that the kernel has just found. */
export function readHit(out: Touch): void {
  const { doubles } = views()
  out.distance = doubles[HIT_DISTANCE >> 3]
  for (let axis = 0; axis < 3; axis++) {
    out.point[axis] = doubles[(HIT_POINT >> 3) + axis]
    out.normal[axis] = doubles[(HIT_NORMAL >> 3) + axis]
  }
}

/**
 * Where a ray with a unit direction first meets a shape. The normal faces the ray. A ray that starts
 * inside hits at once, with its normal against its direction; one that starts on the surface hits only if it leads in.
 * `out` is undefined after a miss.
 */
export function castRay(origin: Vec3Like, direction: Vec3Like, maxDistance: number, b: Placed, out: Touch): boolean {
  writeShape(TARGET, b.geometry)
  writePose(TARGET, b)
  const { ints, doubles } = views()
  if (b.core === 'triangle') {
    ints[(TARGET + PART_KIND) >> 2] = TRIANGLE
    ints[(TARGET + PART_DATA) >> 2] = CORNERS
    doubles.set(b.corners, CORNERS >> 3)
  }
  for (let axis = 0; axis < 3; axis++) {
    doubles[(ORIGIN >> 3) + axis] = origin[axis]
    doubles[(DIRECTION >> 3) + axis] = direction[axis]
  }
  doubles[REACH >> 3] = maxDistance
  if (!kernel.castAtTarget()) return false
  readHit(out)
  return true
}
