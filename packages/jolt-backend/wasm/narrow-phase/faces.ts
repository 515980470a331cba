// The faces of a hit, and how to turn a hit so that it lies along the normal of one of them.

import {
  BOX_HALF_EXTENTS,
  CAPSULE_HALF_HEIGHT,
  CAPSULE_RADIUS,
  CYLINDER_HALF_HEIGHT,
  CYLINDER_RADIUS,
  HIT_AXIS,
  HIT_DEPTH,
  HIT_FACE_1_SIZE,
  HIT_FACE_2_SIZE,
  HIT_POINT_1,
  HIT_POINT_2,
  MATRIX_POSITION,
  SCRATCH_VECTORS,
  SHAPE_BOX,
  SHAPE_CAPSULE,
  SHAPE_CYLINDER,
  SHAPE_HULL,
  SHAPE_SPHERE,
  SHAPE_SUPPORTING_FACE,
  SHAPE_TYPE,
  SPHERE_RADIUS,
  VECTOR_BYTES,
} from '../../src/layout'
import { dot, lengthOf, methodOf, storeFullVector, x, y, z } from '../heap'
import { createSubShapeId, scratchAt } from '../scratch'
import { add, mul } from './lanes'
import { writeFace } from './supporting-faces'

/** Within this sine of the axis, all of a round shape's side or end is about as near, so its point stays where it is. */
const FLAT_SINE: f32 = 0.05

/** The unit normal that `measureFace` found. Wasm globals belong to one thread. */
export let faceX: f32 = 0
export let faceY: f32 = 0
export let faceZ: f32 = 0

/** `face` is the address of a face's size. */
export function cornerOf(face: usize, index: u32): usize {
  return face + (index + 1) * VECTOR_BYTES
}

/** Finds the normal about which a face's corners run anticlockwise. Returns false if it has no area. */
export function measureFace(face: usize): bool {
  if (load<u32>(face) < 3) return false
  const a = cornerOf(face, 0)
  const b = cornerOf(face, 1)
  const c = cornerOf(face, 2)
  const crossX = (y(b) - y(a)) * (z(c) - z(a)) - (z(b) - z(a)) * (y(c) - y(a))
  const crossY = (z(b) - z(a)) * (x(c) - x(a)) - (x(b) - x(a)) * (z(c) - z(a))
  const crossZ = (x(b) - x(a)) * (y(c) - y(a)) - (y(b) - y(a)) * (x(c) - x(a))
  const size = sqrt(crossX * crossX + crossY * crossY + crossZ * crossZ)
  if (size === 0) return false
  faceX = crossX / size
  faceY = crossY / size
  faceZ = crossZ / size
  return true
}

/** Swaps the front and the back of the triangle that was last measured. */
export function flipTriangle(face: usize): void {
  const b = cornerOf(face, 1)
  const c = cornerOf(face, 2)
  const oldX = x(b)
  const oldY = y(b)
  const oldZ = z(b)
  storeFullVector(b, x(c), y(c), z(c))
  storeFullVector(c, oldX, oldY, oldZ)
  faceX = -faceX
  faceY = -faceY
  faceZ = -faceZ
}

/** How far a point lies in front of the face that was last measured. */
export function heightAbove(face: usize, point: usize): f32 {
  const corner = cornerOf(face, 0)
  return (x(point) - x(corner)) * faceX + (y(point) - y(corner)) * faceY + (z(point) - z(corner)) * faceZ
}

/** Whether a point lies straight above or below the face that was last measured. */
export function isOver(face: usize, point: usize): bool {
  const count = load<u32>(face)
  for (let index: u32 = 0, from = cornerOf(face, count - 1); index < count; index++) {
    const to = cornerOf(face, index)
    const edgeX = x(to) - x(from)
    const edgeY = y(to) - y(from)
    const edgeZ = z(to) - z(from)
    const inward =
      (faceY * edgeZ - faceZ * edgeY) * (x(point) - x(from)) +
      (faceZ * edgeX - faceX * edgeZ) * (y(point) - y(from)) +
      (faceX * edgeY - faceY * edgeX) * (z(point) - z(from))
    if (inward < 0) return false
    from = to
  }
  return true
}

export function shapeTypeOf(shape: usize): i32 {
  return load<u8>(shape, SHAPE_TYPE)
}

export function isRound(type: i32): bool {
  return type === SHAPE_SPHERE || type === SHAPE_CAPSULE || type === SHAPE_CYLINDER
}

/** How far a shape other than a hull reaches beneath the face that was last measured. Such shapes are never scaled. */
export function depthBeneath(face: usize, shape: usize, transform: usize): f32 {
  const alongX = dot(transform, faceX, faceY, faceZ)
  const alongY = dot(transform + VECTOR_BYTES, faceX, faceY, faceZ)
  const alongZ = dot(transform + 2 * VECTOR_BYTES, faceX, faceY, faceZ)
  const height = heightAbove(face, transform + MATRIX_POSITION)
  const type = shapeTypeOf(shape)
  if (type === SHAPE_BOX) return dot(shape + BOX_HALF_EXTENTS, abs(alongX), abs(alongY), abs(alongZ)) - height
  if (type === SHAPE_SPHERE) return load<f32>(shape, SPHERE_RADIUS) - height
  if (type === SHAPE_CAPSULE) {
    return load<f32>(shape, CAPSULE_HALF_HEIGHT) * abs(alongY) + load<f32>(shape, CAPSULE_RADIUS) - height
  }
  const across = sqrt(alongX * alongX + alongZ * alongZ)
  return load<f32>(shape, CYLINDER_HALF_HEIGHT) * abs(alongY) + load<f32>(shape, CYLINDER_RADIUS) * across - height
}

/** Moves a point to where a round shape reaches furthest along a unit direction in its own frame. */
function moveToTip(point: usize, shape: usize, transform: usize, direction: usize): void {
  const center = transform + MATRIX_POSITION
  const armX = x(point) - x(center)
  const armY = y(point) - y(center)
  const armZ = z(point) - z(center)
  const type = shapeTypeOf(shape)
  let halfHeight: f32 = 0
  if (type === SHAPE_CAPSULE) halfHeight = load<f32>(shape, CAPSULE_HALF_HEIGHT)
  if (type === SHAPE_CYLINDER) halfHeight = load<f32>(shape, CYLINDER_HALF_HEIGHT)
  let tipX = dot(transform, armX, armY, armZ)
  let tipY = max(-halfHeight, min(dot(transform + VECTOR_BYTES, armX, armY, armZ), halfHeight))
  let tipZ = dot(transform + 2 * VECTOR_BYTES, armX, armY, armZ)
  if (abs(y(direction)) > FLAT_SINE) tipY = copysign(halfHeight, y(direction))
  if (type === SHAPE_CYLINDER) {
    const across = sqrt(x(direction) * x(direction) + z(direction) * z(direction))
    if (across > FLAT_SINE) {
      tipX = (x(direction) / across) * load<f32>(shape, CYLINDER_RADIUS)
      tipZ = (z(direction) / across) * load<f32>(shape, CYLINDER_RADIUS)
    }
  } else {
    const radius = type === SHAPE_SPHERE ? load<f32>(shape, SPHERE_RADIUS) : load<f32>(shape, CAPSULE_RADIUS)
    tipX = x(direction) * radius
    tipY += y(direction) * radius
    tipZ = z(direction) * radius
  }
  storePlaced(point, transform, tipX, tipY, tipZ)
}

/** One coordinate of a transformed point. `row` is the address of that coordinate in a matrix's first column. */
export function placed(row: usize, atX: f32, atY: f32, atZ: f32): f32 {
  return load<f32>(row) * atX + load<f32>(row, 16) * atY + load<f32>(row, 32) * atZ + load<f32>(row, MATRIX_POSITION)
}

/** Writes a transformed point as one of Jolt's vectors. */
export function storePlaced(vector: usize, transform: usize, atX: f32, atY: f32, atZ: f32): void {
  if (ASC_FEATURE_SIMD) {
    const flat = add(mul(v128.load(transform), f32x4.splat(atX)), mul(v128.load(transform, 16), f32x4.splat(atY)))
    const point = add(add(flat, mul(v128.load(transform, 32), f32x4.splat(atZ))), v128.load(transform, MATRIX_POSITION))
    v128.store(vector, v128.shuffle<f32>(point, point, 0, 1, 2, 2))
    return
  }
  const newX = placed(transform, atX, atY, atZ)
  storeFullVector(vector, newX, placed(transform + 4, atX, atY, atZ), placed(transform + 8, atX, atY, atZ))
}

/**
 * Turns a hit to the normal of the face that was last measured. `isFirst` says whether `shape`, which is the one that
 * does not own that face, is the hit's first.
 */
export function alignWithFace(hit: usize, isFirst: bool, shape: usize, scale: usize, transform: usize): void {
  const ownFace = hit + (isFirst ? HIT_FACE_1_SIZE : HIT_FACE_2_SIZE)
  const otherFace = hit + (isFirst ? HIT_FACE_2_SIZE : HIT_FACE_1_SIZE)
  const ownPoint = hit + (isFirst ? HIT_POINT_1 : HIT_POINT_2)
  const otherPoint = hit + (isFirst ? HIT_POINT_2 : HIT_POINT_1)
  const sign: f32 = isFirst ? -1 : 1
  storeFullVector(hit + HIT_AXIS, sign * faceX, sign * faceY, sign * faceZ)

  const direction = scratchAt(SCRATCH_VECTORS)
  const subShape = createSubShapeId(direction + VECTOR_BYTES)
  const alongX = dot(transform, faceX, faceY, faceZ)
  const alongY = dot(transform + VECTOR_BYTES, faceX, faceY, faceZ)
  const alongZ = dot(transform + 2 * VECTOR_BYTES, faceX, faceY, faceZ)
  storeFullVector(direction, alongX, alongY, alongZ)
  store<u32>(ownFace, 0)
  if (shapeTypeOf(shape) === SHAPE_CYLINDER || shapeTypeOf(shape) === SHAPE_HULL) {
    call_indirect<void>(methodOf(shape, SHAPE_SUPPORTING_FACE), shape, subShape, direction, scale, transform, ownFace)
  } else writeFace(ownFace, shape, scale, transform, -alongX, -alongY, -alongZ)

  if (isRound(shapeTypeOf(shape))) {
    storeFullVector(direction, -alongX, -alongY, -alongZ)
    moveToTip(ownPoint, shape, transform, direction)
  } else {
    for (let index: u32 = 0; index < load<u32>(ownFace); index++) {
      const corner = cornerOf(ownFace, index)
      const isDeeper = heightAbove(otherFace, corner) < heightAbove(otherFace, ownPoint)
      if (isDeeper) storeFullVector(ownPoint, x(corner), y(corner), z(corner))
    }
  }
  const depth = -heightAbove(otherFace, ownPoint)
  storeFullVector(otherPoint, x(ownPoint) + depth * faceX, y(ownPoint) + depth * faceY, z(ownPoint) + depth * faceZ)
  store<f32>(hit, depth, HIT_DEPTH)
}

/**
 * Corrects the face of a capsule, which Jolt gives whenever its ends are within 2 cm of level. That is the line along its
 * side, which on a short and tilted capsule lies well above its tips. `way` times the hit's axis points out of it.
 */
export function correctCapsuleFace(hit: usize, face: usize, shape: usize, transform: usize, way: f32): void {
  if (shapeTypeOf(shape) !== SHAPE_CAPSULE || load<u32>(face) !== 2) return
  const axis = hit + HIT_AXIS
  const shaft = transform + VECTOR_BYTES
  const size = lengthOf(axis)
  if (abs(dot(shaft, x(axis), y(axis), z(axis))) <= FLAT_SINE * size) return
  const center = transform + MATRIX_POSITION
  const reach = (way * load<f32>(shape, CAPSULE_RADIUS)) / size
  for (let end: u32 = 0; end < 2; end++) {
    const along = load<f32>(shape, CAPSULE_HALF_HEIGHT) * (end === 0 ? 1 : -1)
    storeFullVector(
      cornerOf(face, end),
      x(center) + along * x(shaft) + reach * x(axis),
      y(center) + along * y(shaft) + reach * y(axis),
      z(center) + along * z(shaft) + reach * z(axis),
    )
  }
}
