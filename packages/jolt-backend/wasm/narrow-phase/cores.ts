// A convex shape is its core, rounded by a radius. The core of a sphere is a point, and that of a capsule is a line.

import {
  BOX_CONVEX_RADIUS,
  BOX_HALF_EXTENTS,
  CAPSULE_HALF_HEIGHT,
  CAPSULE_RADIUS,
  HULL_CONVEX_RADIUS,
  SHAPE_BOX,
  SHAPE_CAPSULE,
  SHAPE_HULL,
  SPHERE_RADIUS,
  VECTOR_BYTES,
} from '../../src/layout'
import { dot, x, y, z } from '../heap'
import { placed, shapeTypeOf } from './faces'
import { cornerCountOf, cornersOf, entryOf, furthestOf, ROW } from './hulls'

/** The result of `findTip`. Wasm globals belong to one thread. */
export let tipX: f32 = 0
export let tipY: f32 = 0
export let tipZ: f32 = 0

@unmanaged
export class Core {
  transform: usize
  radius: f32
  /** A table of corners and their scale, or with a count of 0, a box. */
  cornerCount: u32
  corners: usize
  scale: f32
  halfX: f32
  halfY: f32
  halfZ: f32
}

/** Lays out the core of a sphere, a capsule, a box or a hull. Only a hull is ever scaled, and evenly. */
export function createCore(address: usize, shape: usize, scale: usize, transform: usize): Core {
  const core = changetype<Core>(address)
  const type = shapeTypeOf(shape)
  core.transform = transform
  core.cornerCount = 0
  if (type === SHAPE_HULL) {
    core.cornerCount = cornerCountOf(shape)
    core.corners = cornersOf(shape)
    core.scale = x(scale)
    core.radius = load<f32>(shape, HULL_CONVEX_RADIUS) * x(scale)
  } else if (type === SHAPE_BOX) {
    core.radius = load<f32>(shape, BOX_CONVEX_RADIUS)
    core.halfX = x(shape + BOX_HALF_EXTENTS) - core.radius
    core.halfY = y(shape + BOX_HALF_EXTENTS) - core.radius
    core.halfZ = z(shape + BOX_HALF_EXTENTS) - core.radius
  } else {
    core.radius = type === SHAPE_CAPSULE ? load<f32>(shape, CAPSULE_RADIUS) : load<f32>(shape, SPHERE_RADIUS)
    core.halfX = 0
    core.halfY = type === SHAPE_CAPSULE ? load<f32>(shape, CAPSULE_HALF_HEIGHT) : 0
    core.halfZ = 0
  }
  return core
}

/** Finds the corner of a core that reaches furthest along a direction. */
export function findTip(core: Core, wayX: f32, wayY: f32, wayZ: f32): void {
  const transform = core.transform
  let atX = dot(transform, wayX, wayY, wayZ)
  let atY = dot(transform + VECTOR_BYTES, wayX, wayY, wayZ)
  let atZ = dot(transform + 2 * VECTOR_BYTES, wayX, wayY, wayZ)
  if (core.cornerCount === 0) {
    atX = copysign(core.halfX, atX)
    atY = copysign(core.halfY, atY)
    atZ = copysign(core.halfZ, atZ)
  } else {
    const corner = entryOf(core.corners, furthestOf(core.corners, core.cornerCount, atX, atY, atZ))
    atX = load<f32>(corner) * core.scale
    atY = load<f32>(corner, ROW) * core.scale
    atZ = load<f32>(corner, 2 * ROW) * core.scale
  }
  tipX = placed(transform, atX, atY, atZ)
  tipY = placed(transform + 4, atX, atY, atZ)
  tipZ = placed(transform + 8, atX, atY, atZ)
}
