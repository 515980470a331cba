// Four triangles of a mesh side by side, each in one lane, and the tests that spare most of them a closer look.

import { MESH_HEADER_OFFSET, MESH_HEADER_SCALE, VECTOR_BYTES } from '../../src/layout'
import { add, allX, allY, allZ, dots, mul, sub } from './lanes'

/** Each corner has a vector for its x, its y and its z. */
const Y: usize = VECTOR_BYTES
const Z: usize = 2 * VECTOR_BYTES
export const CORNER_BYTES: usize = 3 * VECTOR_BYTES

/** A packed vertex is two words: x and z have these bits of one each, and y has the rest of both. */
const COORDINATE_BITS: u32 = 21
/** Below this squared sine between two edges, rounding could tilt a triangle's normal by more than `TILT`. */
const MIN_SINE_SQUARED: f32 = 1e-3
/** Radians, with a wide margin. */
const TILT: f32 = 1e-4

/** Unpacks one corner of each triangle. `indices` is the address of a byte for each. */
export function unpackCorner(corner: usize, tree: usize, vertices: usize, indices: usize): void {
  const first = v128.load64_zero(vertices + u32(load<u8>(indices)) * 8)
  const third = v128.load64_zero(vertices + u32(load<u8>(indices, 2)) * 8)
  const front = v128.shuffle<f32>(first, v128.load64_zero(vertices + u32(load<u8>(indices, 1)) * 8), 0, 4, 1, 5)
  const back = v128.shuffle<f32>(third, v128.load64_zero(vertices + u32(load<u8>(indices, 3)) * 8), 0, 4, 1, 5)
  const withX = v128.shuffle<f64>(front, back, 0, 2)
  const withZ = v128.shuffle<f64>(front, back, 1, 3)
  const rest = 32 - COORDINATE_BITS
  const stepsY = v128.or(i32x4.shr_u(withX, COORDINATE_BITS), i32x4.shl(i32x4.shr_u(withZ, COORDINATE_BITS), rest))
  v128.store(corner, coordinatesOf(tree, i32x4.shr_u(i32x4.shl(withX, rest), rest)))
  v128.store(corner, coordinatesOf(tree + 4, stepsY), Y)
  v128.store(corner, coordinatesOf(tree + 8, i32x4.shr_u(i32x4.shl(withZ, rest), rest)), Z)
}

/** `header` is the address of a tree, plus 4 for y or 8 for z. */
function coordinatesOf(header: usize, steps: v128): v128 {
  const scaled = mul(f32x4.convert_i32x4_s(steps), v128.load32_splat(header, MESH_HEADER_SCALE))
  return add(scaled, v128.load32_splat(header, MESH_HEADER_OFFSET))
}

/** One of Jolt's vectors, from the address of a corner's x in one lane. */
export function cornerInLane(lane: usize): v128 {
  return v128.load32_lane(lane, v128.load32_lane(lane, v128.load32_splat(lane, Z), 0), 1, Y)
}

function areBeyond(row: usize, least: v128, most: v128): v128 {
  const first = v128.load(row)
  const second = v128.load(row, CORNER_BYTES)
  const third = v128.load(row, 2 * CORNER_BYTES)
  const areAbove = f32x4.gt(f32x4.pmin(f32x4.pmin(first, second), third), most)
  return v128.or(areAbove, f32x4.lt(f32x4.pmax(f32x4.pmax(first, second), third), least))
}

/** A bit for each triangle that lies beyond one side of a box. */
export function outsideBox(four: usize, least: v128, most: v128): u32 {
  const flat = v128.or(areBeyond(four, allX(least), allX(most)), areBeyond(four + Y, allY(least), allY(most)))
  return i32x4.bitmask(v128.or(flat, areBeyond(four + Z, allZ(least), allZ(most))))
}

/** The square of a length, or 0 where that is negative. */
function squaredExcess(length: v128): v128 {
  const excess = f32x4.pmax(length, f32x4.splat(0))
  return mul(excess, excess)
}

/**
 * A bit for each triangle that is surely out of a capsule's reach: the capsule's shaft is so high above its plane, and so far
 * outside one of its edges. The shaft runs to either side of `middle`, and `scale` is that of the mesh.
 */
export function outsideCapsule(four: usize, scale: v128, middle: v128, shaft: v128, reach: v128): u32 {
  let fromX = sub(mul(v128.load(four, 2 * CORNER_BYTES), allX(scale)), allX(middle))
  let fromY = sub(mul(v128.load(four, 2 * CORNER_BYTES + Y), allY(scale)), allY(middle))
  let fromZ = sub(mul(v128.load(four, 2 * CORNER_BYTES + Z), allZ(scale)), allZ(middle))
  const leftX = mul(sub(v128.load(four, CORNER_BYTES), v128.load(four)), allX(scale))
  const leftY = mul(sub(v128.load(four, CORNER_BYTES + Y), v128.load(four, Y)), allY(scale))
  const leftZ = mul(sub(v128.load(four, CORNER_BYTES + Z), v128.load(four, Z)), allZ(scale))
  const rightX = mul(sub(v128.load(four, 2 * CORNER_BYTES), v128.load(four)), allX(scale))
  const rightY = mul(sub(v128.load(four, 2 * CORNER_BYTES + Y), v128.load(four, Y)), allY(scale))
  const rightZ = mul(sub(v128.load(four, 2 * CORNER_BYTES + Z), v128.load(four, Z)), allZ(scale))
  const normalX = sub(mul(leftY, rightZ), mul(leftZ, rightY))
  const normalY = sub(mul(leftZ, rightX), mul(leftX, rightZ))
  const normalZ = sub(mul(leftX, rightY), mul(leftY, rightX))
  const normalSquared = dots(normalX, normalY, normalZ, normalX, normalY, normalZ)
  const leftSquared = dots(leftX, leftY, leftZ, leftX, leftY, leftZ)
  const rightSquared = dots(rightX, rightY, rightZ, rightX, rightY, rightZ)
  const longSquared = f32x4.pmax(leftSquared, rightSquared)
  const isSure = f32x4.gt(normalSquared, mul(mul(longSquared, longSquared), f32x4.splat(MIN_SINE_SQUARED)))
  const range = add(reach, mul(f32x4.sqrt(longSquared), f32x4.splat(TILT)))

  // Heights and overhangs are multiplied by the length of the normal, and overhangs also by that of their edge.
  const rise = f32x4.abs(dots(normalX, normalY, normalZ, allX(shaft), allY(shaft), allZ(shaft)))
  const height = sub(f32x4.abs(dots(normalX, normalY, normalZ, fromX, fromY, fromZ)), rise)
  const spare = sub(mul(mul(range, range), normalSquared), squaredExcess(height))
  let areOut = f32x4.splat(0)
  for (let corner = four; corner < four + 3 * CORNER_BYTES; corner += CORNER_BYTES) {
    const toX = sub(mul(v128.load(corner), allX(scale)), allX(middle))
    const toY = sub(mul(v128.load(corner, Y), allY(scale)), allY(middle))
    const toZ = sub(mul(v128.load(corner, Z), allZ(scale)), allZ(middle))
    const edgeX = sub(toX, fromX)
    const edgeY = sub(toY, fromY)
    const edgeZ = sub(toZ, fromZ)
    const inX = sub(mul(normalY, edgeZ), mul(normalZ, edgeY))
    const inY = sub(mul(normalZ, edgeX), mul(normalX, edgeZ))
    const inZ = sub(mul(normalX, edgeY), mul(normalY, edgeX))
    const lean = f32x4.abs(dots(inX, inY, inZ, allX(shaft), allY(shaft), allZ(shaft)))
    const overhang = sub(dots(inX, inY, inZ, toX, toY, toZ), lean)
    const edgeSquared = dots(edgeX, edgeY, edgeZ, edgeX, edgeY, edgeZ)
    areOut = v128.or(areOut, f32x4.gt(squaredExcess(overhang), mul(spare, edgeSquared)))
    fromX = toX
    fromY = toY
    fromZ = toZ
  }
  return i32x4.bitmask(v128.and(areOut, isSure))
}
