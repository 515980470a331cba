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
import { shapeTypeOf, storePlaced } from './faces'
import { cornerCountOf, cornersOf, entryOf, furthestOf, ROW } from './hulls'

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

/** The index of the corner of a core that reaches furthest along a direction. That of a box has a bit for each negative axis. */
export function furthestCorner(core: Core, wayX: f32, wayY: f32, wayZ: f32): u32 {
  const transform = core.transform
  const ownX = dot(transform, wayX, wayY, wayZ)
  const ownY = dot(transform + VECTOR_BYTES, wayX, wayY, wayZ)
  const ownZ = dot(transform + 2 * VECTOR_BYTES, wayX, wayY, wayZ)
  if (core.cornerCount !== 0) return furthestOf(core.corners, core.cornerCount, ownX, ownY, ownZ)
  return signOf(ownX) | (signOf(ownY) << 1) | (signOf(ownZ) << 2)
}

function signOf(value: f32): u32 {
  return reinterpret<u32>(value) >> 31
}

/** Negates a value if the lowest bit of `bits` is set. */
function signed(value: f32, bits: u32): f32 {
  return reinterpret<f32>(reinterpret<u32>(value) ^ (bits << 31))
}

/** Writes where a corner of a core is, as one of Jolt's vectors. Any index gives some corner. */
export function storeCorner(vector: usize, core: Core, index: u32): void {
  let atX: f32
  let atY: f32
  let atZ: f32
  if (core.cornerCount === 0) {
    atX = signed(core.halfX, index)
    atY = signed(core.halfY, index >> 1)
    atZ = signed(core.halfZ, index >> 2)
  } else {
    const corner = entryOf(core.corners, min(index, core.cornerCount - 1))
    atX = load<f32>(corner) * core.scale
    atY = load<f32>(corner, ROW) * core.scale
    atZ = load<f32>(corner, 2 * ROW) * core.scale
  }
  storePlaced(vector, core.transform, atX, atY, atZ)
}
