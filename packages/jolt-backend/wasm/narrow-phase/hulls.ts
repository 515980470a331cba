// Searches the tables of src/hull-tables.ts.

import {
  ARRAY_DATA,
  ARRAY_SIZE,
  HULL_CORNER_BYTES,
  HULL_CORNERS,
  HULL_FACES,
  HULL_FOUR_BYTES,
  HULL_INDICES,
  HULL_PLANES,
  VECTOR_BYTES,
} from '../../src/layout'
import { x, y, z } from '../heap'
import { cornerOf, storePlaced } from './faces'

/** From one coordinate of a vector in a table to the next. */
export const ROW: usize = 16
/** Of a face with more corners than this, Jolt takes only some, so that clipping has room. */
const MAX_FACE_CORNERS: u32 = 16

/** The table of corners, which are shrunk by the convex radius. */
export function cornersOf(hull: usize): usize {
  const indexBytes = (load<u32>(hull, HULL_INDICES + ARRAY_SIZE) + VECTOR_BYTES - 1) & ~(VECTOR_BYTES - 1)
  return load<usize>(hull, HULL_INDICES + ARRAY_DATA) + indexBytes
}

export function cornerCountOf(hull: usize): u32 {
  return load<u32>(hull, HULL_CORNERS + ARRAY_SIZE)
}

/** The address of a vector in a table. */
export function entryOf(table: usize, index: u32): usize {
  return table + (index >> 2) * HULL_FOUR_BYTES + (index & 3) * 4
}

/** The index of the vector that reaches furthest along a direction, or the last of several. Both builds find the same. */
export function furthestOf(table: usize, count: u32, wayX: f32, wayY: f32, wayZ: f32): u32 {
  if (ASC_FEATURE_SIMD) {
    let most = f32x4.splat(f32.NEGATIVE_INFINITY)
    let best = i32x4.splat(0)
    let indices = i32x4(0, 1, 2, 3)
    const alongX = f32x4.splat(wayX)
    const alongY = f32x4.splat(wayY)
    const alongZ = f32x4.splat(wayZ)
    for (let four = table, end = entryOf(table, (count + 3) & ~3); four < end; four += HULL_FOUR_BYTES) {
      const flat = f32x4.add(f32x4.mul(v128.load(four), alongX), f32x4.mul(v128.load(four, ROW), alongY))
      const reach = f32x4.add(flat, f32x4.mul(v128.load(four, 2 * ROW), alongZ))
      best = i32x4.max_u(best, v128.and(indices, f32x4.ge(reach, most)))
      most = f32x4.pmax(most, reach)
      indices = i32x4.add(indices, i32x4.splat(4))
    }
    let overall = f32x4.pmax(most, v128.shuffle<f32>(most, most, 2, 3, 0, 1))
    overall = f32x4.pmax(overall, v128.shuffle<f32>(overall, overall, 1, 0, 3, 2))
    best = v128.and(best, f32x4.eq(most, overall))
    best = i32x4.max_u(best, v128.shuffle<f32>(best, best, 2, 3, 0, 1))
    return min<u32>(i32x4.extract_lane(i32x4.max_u(best, v128.shuffle<f32>(best, best, 1, 0, 3, 2)), 0), count - 1)
  }
  let most = f32.NEGATIVE_INFINITY
  let best: u32 = 0
  for (let index: u32 = 0; index < count; index++) {
    const entry = entryOf(table, index)
    const reach = load<f32>(entry) * wayX + load<f32>(entry, ROW) * wayY + load<f32>(entry, 2 * ROW) * wayZ
    if (!(reach >= most)) continue
    most = reach
    best = index
  }
  return best
}

/** Writes the face whose normal is nearest to a direction in the hull's frame. `face` is the address of its size. */
export function writeHullFace(
  face: usize,
  hull: usize,
  scale: f32,
  transform: usize,
  wayX: f32,
  wayY: f32,
  wayZ: f32,
): void {
  const normals = entryOf(cornersOf(hull), (cornerCountOf(hull) + 3) & ~3)
  const found = furthestOf(normals, load<u32>(hull, HULL_PLANES + ARRAY_SIZE), wayX, wayY, wayZ)
  const range = load<usize>(hull, HULL_FACES + ARRAY_DATA) + found * 4
  const first = load<usize>(hull, HULL_INDICES + ARRAY_DATA) + load<u16>(range)
  const count = u32(load<u16>(range, 2))
  let kept: u32 = 0
  for (let index = first; index < first + count; index += count / MAX_FACE_CORNERS + 1) {
    const corner = load<usize>(hull, HULL_CORNERS + ARRAY_DATA) + u32(load<u8>(index)) * HULL_CORNER_BYTES
    storePlaced(cornerOf(face, kept++), transform, x(corner) * scale, y(corner) * scale, z(corner) * scale)
  }
  store<u32>(face, kept)
}
