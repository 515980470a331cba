// Jolt's `GetSupportingFace`, to the bit, for the shapes that the stand-ins test.

import {
  BOX_HALF_EXTENTS,
  CAPSULE_HALF_HEIGHT,
  CAPSULE_RADIUS,
  SHAPE_BOX,
  SHAPE_CAPSULE,
  SHAPE_HULL,
  VECTOR_BYTES,
} from '../../src/layout'
import { dot, x, y, z } from '../heap'
import { cornerOf, shapeTypeOf, storePlaced } from './faces'
import { writeHullFace } from './hulls'

/** Metres. A capsule has a face while its ends are this near to level. */
const CAPSULE_LEVEL: f32 = 0.02

/**
 * The corners of a box's faces in Jolt's order, for x, y and z, in four octal digits each, from the last to the first. A
 * digit has a bit for each axis along which its corner is on the positive side.
 */
const POSITIVE_FACES: u64 = (u64(0o6754) << 24) | (u64(0o3762) << 12) | 0o5731
const NEGATIVE_FACES: u64 = (u64(0o1320) << 24) | (u64(0o4510) << 12) | 0o2640

/** `half` with the sign that the lowest bit of `bits` stands for. */
function sideOf(half: f32, bits: u32): f32 {
  return reinterpret<f32>(reinterpret<u32>(half) | (~bits << 31))
}

function writeBoxFace(face: usize, box: usize, transform: usize, wayX: f32, wayY: f32, wayZ: f32): void {
  // A choice between integers needs no branch.
  const isX = abs(wayX) > abs(wayY)
  const flat = reinterpret<i32>(wayY) ^ ((reinterpret<i32>(wayX) ^ reinterpret<i32>(wayY)) & -i32(isX))
  const isZ = abs(wayZ) > abs(reinterpret<f32>(flat))
  const faces = select(reinterpret<i32>(wayZ), flat, isZ) > 0 ? POSITIVE_FACES : NEGATIVE_FACES
  const half = box + BOX_HALF_EXTENTS
  store<u32>(face, 4)
  for (let index: u32 = 0, bits = u32(faces >> (isZ ? 24 : isX ? 0 : 12)); index < 4; index++, bits >>= 3) {
    const corner = cornerOf(face, index)
    storePlaced(corner, transform, sideOf(x(half), bits), sideOf(y(half), bits >> 1), sideOf(z(half), bits >> 2))
  }
}

function writeCapsuleFace(face: usize, capsule: usize, transform: usize, wayX: f32, wayY: f32, wayZ: f32): void {
  const across = sqrt(wayX * wayX + wayZ * wayZ)
  if (across === 0) return
  const halfHeight = load<f32>(capsule, CAPSULE_HALF_HEIGHT)
  const share = load<f32>(capsule, CAPSULE_RADIUS) / across
  const sideX = share * wayX
  const sideZ = share * wayZ
  const top = sideX * wayX + halfHeight * wayY + sideZ * wayZ
  const bottom = sideX * wayX - halfHeight * wayY + sideZ * wayZ
  if (!(abs(top - bottom) < CAPSULE_LEVEL * sqrt(wayX * wayX + wayY * wayY + wayZ * wayZ))) return
  store<u32>(face, 2)
  storePlaced(cornerOf(face, 0), transform, sideX, halfHeight, sideZ)
  storePlaced(cornerOf(face, 1), transform, sideX, -halfHeight, sideZ)
}

/**
 * Writes the face of a sphere, a capsule, a box or a hull that looks most nearly along a direction in the shape's frame.
 * `face` is the address of its size.
 */
export function writeFace(
  face: usize,
  shape: usize,
  scale: usize,
  transform: usize,
  wayX: f32,
  wayY: f32,
  wayZ: f32,
): void {
  const type = shapeTypeOf(shape)
  store<u32>(face, 0)
  if (type === SHAPE_BOX) writeBoxFace(face, shape, transform, wayX, wayY, wayZ)
  else if (type === SHAPE_CAPSULE) writeCapsuleFace(face, shape, transform, wayX, wayY, wayZ)
  else if (type === SHAPE_HULL) writeHullFace(face, shape, x(scale), transform, wayX, wayY, wayZ)
}

/** `writeFace`, for a direction in the frame that the shape is placed in. */
export function writeFaceToward(
  face: usize,
  shape: usize,
  scale: usize,
  transform: usize,
  wayX: f32,
  wayY: f32,
  wayZ: f32,
): void {
  const ownX = dot(transform, wayX, wayY, wayZ)
  const ownY = dot(transform + VECTOR_BYTES, wayX, wayY, wayZ)
  writeFace(face, shape, scale, transform, ownX, ownY, dot(transform + 2 * VECTOR_BYTES, wayX, wayY, wayZ))
}
