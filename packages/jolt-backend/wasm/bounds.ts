// Bounding boxes in nodes of four. A node has six rows of four floats: the least x, y and z, and then the greatest. A box
// is addressed by its place in the first row.

import { BODY_BOUNDS, VECTOR_BYTES } from '../src/layout'
import { CONTACT_RANGE } from './imports'

const ROW = 16
/** From a row of least values to that of the greatest. */
const GREATEST = 3 * ROW

export function clearBox(box: usize): void {
  for (let row = box; row < box + GREATEST; row += ROW) {
    store<f32>(row, f32.POSITIVE_INFINITY)
    store<f32>(row, f32.NEGATIVE_INFINITY, GREATEST)
  }
}

/** Copies a body's bounds, grown so that two boxes overlap if their bodies may be in contact. */
export function copyBounds(box: usize, body: usize): void {
  setBox(box, body + BODY_BOUNDS, CONTACT_RANGE / 2)
}

/** Copies one of Jolt's boxes, grown by a margin. */
export function setBox(box: usize, bounds: usize, margin: f32): void {
  store<f32>(box, load<f32>(bounds) - margin)
  store<f32>(box, load<f32>(bounds, 4) - margin, ROW)
  store<f32>(box, load<f32>(bounds, 8) - margin, 2 * ROW)
  store<f32>(box, load<f32>(bounds, VECTOR_BYTES) + margin, GREATEST)
  store<f32>(box, load<f32>(bounds, VECTOR_BYTES + 4) + margin, GREATEST + ROW)
  store<f32>(box, load<f32>(bounds, VECTOR_BYTES + 8) + margin, GREATEST + 2 * ROW)
}

/** Makes one axis of a box hold those of a node's four, and returns its length. */
function encloseAlong(row: usize, rows: usize): f32 {
  let least: f32
  let greatest: f32
  if (ASC_FEATURE_SIMD) {
    let low = v128.load(rows)
    let high = v128.load(rows, GREATEST)
    low = f32x4.pmin(low, v128.shuffle<f32>(low, low, 2, 3, 0, 1))
    high = f32x4.pmax(high, v128.shuffle<f32>(high, high, 2, 3, 0, 1))
    least = f32x4.extract_lane(f32x4.pmin(low, v128.shuffle<f32>(low, low, 1, 0, 3, 2)), 0)
    greatest = f32x4.extract_lane(f32x4.pmax(high, v128.shuffle<f32>(high, high, 1, 0, 3, 2)), 0)
  } else {
    least = load<f32>(rows)
    greatest = load<f32>(rows, GREATEST)
    for (let lane = rows + 4; lane < rows + ROW; lane += 4) {
      least = min(least, load<f32>(lane))
      greatest = max(greatest, load<f32>(lane, GREATEST))
    }
  }
  store<f32>(row, least)
  store<f32>(row, greatest, GREATEST)
  return greatest - least
}

/** Makes a box hold the four of a node, and returns the sum of its sides. */
export function enclose(box: usize, node: usize): f32 {
  const size =
    encloseAlong(box, node) + encloseAlong(box + ROW, node + ROW) + encloseAlong(box + 2 * ROW, node + 2 * ROW)
  return max<f32>(size, 0)
}

function lanesAlong(rows: usize, row: usize): v128 {
  const startsBefore = f32x4.le(v128.load(rows), v128.load32_splat(row, GREATEST))
  return v128.and(startsBefore, f32x4.le(v128.load32_splat(row), v128.load(rows, GREATEST)))
}

function meetsAlong(row: usize, other: usize): bool {
  return load<f32>(row) <= load<f32>(other, GREATEST) && load<f32>(other) <= load<f32>(row, GREATEST)
}

/** A bit for each box of a node that overlaps `box`. */
export function overlaps(node: usize, box: usize): u32 {
  if (ASC_FEATURE_SIMD) {
    const flat = v128.and(lanesAlong(node, box), lanesAlong(node + ROW, box + ROW))
    return i32x4.bitmask(v128.and(flat, lanesAlong(node + 2 * ROW, box + 2 * ROW)))
  }
  let bits: u32 = 0
  for (let lane: u32 = 0; lane < 4; lane++) {
    const other = node + lane * 4
    const overlapsInXY = meetsAlong(other, box) && meetsAlong(other + ROW, box + ROW)
    if (overlapsInXY && meetsAlong(other + 2 * ROW, box + 2 * ROW)) bits |= 1 << lane
  }
  return bits
}
