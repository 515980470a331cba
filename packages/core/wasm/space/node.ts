// Boxes, and nodes of four boxes side by side. All that uses SIMD is here, beside the same arithmetic without it.

import { NODE_CHILDREN } from '../../src/kernel/space-layout'

/** The bytes from one side of a node's boxes to the next. */
export const ROW = 16
export const BOX_BYTES = 32
const MAX = 16

/** A box is two vectors of four floats. The fourth of each is free for other uses. */
@unmanaged
export class Box {
  minX: f32
  minY: f32
  minZ: f32
  /** In a tree that changes: where the item is. */
  slot: i32
  maxX: f32
  maxY: f32
  maxZ: f32
  padding: i32

  /** Half its surface, which is how likely a search is to meet it. */
  @inline
  get area(): f32 {
    return areaOf(this.maxX - this.minX, this.maxY - this.minY, this.maxZ - this.minZ)
  }
}

function areaOf(x: f32, y: f32, z: f32): f32 {
  return x * y + y * z + z * x
}

export function lower(a: f32, b: f32): f32 {
  return ASC_FEATURE_SIMD ? f32x4.extract_lane(f32x4.pmin(f32x4.splat(a), f32x4.splat(b)), 0) : b < a ? b : a
}

export function higher(a: f32, b: f32): f32 {
  return ASC_FEATURE_SIMD ? f32x4.extract_lane(f32x4.pmax(f32x4.splat(a), f32x4.splat(b)), 0) : a < b ? b : a
}

/** Twice the error of rounding to a float, as a share. */
const ROUNDING: f64 = 1.0 / 0x800000

function roundDown(value: f64): f32 {
  return f32(value - abs(value) * ROUNDING)
}

export function roundUp(value: f64): f32 {
  return f32(value + abs(value) * ROUNDING)
}

/** Fits `box` around six doubles. Infinite ones become finite, so that it meets no empty lane. */
export function readBounds(box: Box, bounds: usize): void {
  box.minX = higher(-f32.MAX_VALUE, roundDown(load<f64>(bounds)))
  box.minY = higher(-f32.MAX_VALUE, roundDown(load<f64>(bounds, 8)))
  box.minZ = higher(-f32.MAX_VALUE, roundDown(load<f64>(bounds, 16)))
  box.maxX = lower(f32.MAX_VALUE, roundUp(load<f64>(bounds, 24)))
  box.maxY = lower(f32.MAX_VALUE, roundUp(load<f64>(bounds, 32)))
  box.maxZ = lower(f32.MAX_VALUE, roundUp(load<f64>(bounds, 40)))
}

// A lane is addressed by its first float.

export function childOf(lane: usize): i32 {
  return load<i32>(lane, NODE_CHILDREN)
}

export function setChild(lane: usize, child: i32): void {
  store<i32>(lane, child, NODE_CHILDREN)
}

export function setLane(lane: usize, box: Box): void {
  store<f32>(lane, box.minX)
  store<f32>(lane, box.minY, ROW)
  store<f32>(lane, box.minZ, 2 * ROW)
  store<f32>(lane, box.maxX, 3 * ROW)
  store<f32>(lane, box.maxY, 4 * ROW)
  store<f32>(lane, box.maxZ, 5 * ROW)
}

export function readLane(box: Box, lane: usize): void {
  box.minX = load<f32>(lane)
  box.minY = load<f32>(lane, ROW)
  box.minZ = load<f32>(lane, 2 * ROW)
  box.maxX = load<f32>(lane, 3 * ROW)
  box.maxY = load<f32>(lane, 4 * ROW)
  box.maxZ = load<f32>(lane, 5 * ROW)
}

export function clearLane(lane: usize): void {
  for (let side = 0; side < 3 * ROW; side += ROW) {
    store<f32>(lane + side, f32.POSITIVE_INFINITY)
    store<f32>(lane + side, f32.NEGATIVE_INFINITY, 3 * ROW)
  }
  setChild(lane, 0)
}

export function clearNode(node: usize): void {
  for (let lane = 0; lane < ROW; lane += 4) clearLane(node + lane)
}

export function laneHolds(lane: usize, box: Box): bool {
  const below =
    i32(load<f32>(lane) <= box.minX) & i32(load<f32>(lane, ROW) <= box.minY) & i32(load<f32>(lane, 2 * ROW) <= box.minZ)
  const sideways = i32(load<f32>(lane, 3 * ROW) >= box.maxX) & i32(load<f32>(lane, 5 * ROW) >= box.maxZ)
  return (below & sideways & i32(load<f32>(lane, 4 * ROW) >= box.maxY)) !== 0
}

/** The area of a lane's box once it holds `box` too. */
export function joinedArea(lane: usize, box: Box): f32 {
  return areaOf(
    higher(load<f32>(lane, 3 * ROW), box.maxX) - lower(load<f32>(lane), box.minX),
    higher(load<f32>(lane, 4 * ROW), box.maxY) - lower(load<f32>(lane, ROW), box.minY),
    higher(load<f32>(lane, 5 * ROW), box.maxZ) - lower(load<f32>(lane, 2 * ROW), box.minZ),
  )
}

export function laneArea(lane: usize): f32 {
  const x = load<f32>(lane, 3 * ROW) - load<f32>(lane)
  return areaOf(x, load<f32>(lane, 4 * ROW) - load<f32>(lane, ROW), load<f32>(lane, 5 * ROW) - load<f32>(lane, 2 * ROW))
}

/** Fits `box` around a node's lanes. */
export function fitAround(box: Box, node: usize): void {
  for (let axis: usize = 0; axis < 3; axis++) {
    const low = node + axis * ROW
    const high = low + 3 * ROW
    const side = changetype<usize>(box) + 4 * axis
    store<f32>(side, lower(lower(load<f32>(low), load<f32>(low, 4)), lower(load<f32>(low, 8), load<f32>(low, 12))))
    const most = higher(higher(load<f32>(high), load<f32>(high, 4)), higher(load<f32>(high, 8), load<f32>(high, 12)))
    store<f32>(side, most, MAX)
  }
}

function meetAlong(row: usize, side: usize): i32 {
  if (ASC_FEATURE_SIMD) {
    const starts = f32x4.le(v128.load(row), v128.load32_splat(side, MAX))
    return i32x4.bitmask(v128.and(starts, f32x4.ge(v128.load(row, 3 * ROW), v128.load32_splat(side))))
  }
  let bits = 0
  for (let lane = 0; lane < 4; lane++) {
    const starts = load<f32>(row + 4 * lane) <= load<f32>(side, MAX)
    bits |= (i32(starts) & i32(load<f32>(row + 4 * lane, 3 * ROW) >= load<f32>(side))) << lane
  }
  return bits
}

/** A bit for each lane that meets `box`. Touching counts. */
export function lanesMeeting(node: usize, box: Box): i32 {
  const sides = changetype<usize>(box)
  return meetAlong(node, sides) & meetAlong(node + ROW, sides + 4) & meetAlong(node + 2 * ROW, sides + 8)
}

/** How a moving box passes along one axis. A sweep has three in a row. */
@unmanaged
export class Passage {
  /** The rows of a node that hold the sides which it enters and leaves by. */
  nearRow: usize
  farRow: usize
  /** Where its own sides that meet those are at the start. */
  nearStart: f32
  farStart: f32
  /** One over its speed: a little less for entering and a little more for leaving, which covers the rounding of floats. */
  nearInverse: f32
  farInverse: f32
}

export const PASSAGE_BYTES = 24

function passageOf(passages: usize, axis: i32): Passage {
  return changetype<Passage>(passages + axis * PASSAGE_BYTES)
}

function cross(sides: usize, start: f32, inverse: f32): v128 {
  return f32x4.mul(f32x4.sub(v128.load(sides), f32x4.splat(start)), f32x4.splat(inverse))
}

/** A bit for each lane that a sweep enters within `reach`. Writes the four distances at which it does to `entries`. */
export function lanesEntered(node: usize, passages: usize, reach: f32, entries: usize): i32 {
  if (ASC_FEATURE_SIMD) {
    const x = passageOf(passages, 0)
    const y = passageOf(passages, 1)
    const z = passageOf(passages, 2)
    const near = f32x4.pmax(
      f32x4.pmax(f32x4.splat(0), cross(node + x.nearRow, x.nearStart, x.nearInverse)),
      f32x4.pmax(
        cross(node + y.nearRow, y.nearStart, y.nearInverse),
        cross(node + z.nearRow, z.nearStart, z.nearInverse),
      ),
    )
    const far = f32x4.pmin(
      f32x4.pmin(f32x4.splat(reach), cross(node + x.farRow, x.farStart, x.farInverse)),
      f32x4.pmin(cross(node + y.farRow, y.farStart, y.farInverse), cross(node + z.farRow, z.farStart, z.farInverse)),
    )
    v128.store(entries, near)
    return i32x4.bitmask(f32x4.le(near, far))
  }
  let bits = 0
  for (let lane = 0; lane < 4; lane++) {
    let near: f32 = 0
    let far = reach
    for (let axis = 0; axis < 3; axis++) {
      const passage = passageOf(passages, axis)
      near = higher(near, (load<f32>(node + 4 * lane + passage.nearRow) - passage.nearStart) * passage.nearInverse)
      far = lower(far, (load<f32>(node + 4 * lane + passage.farRow) - passage.farStart) * passage.farInverse)
    }
    store<f32>(entries + 4 * lane, near)
    bits |= i32(near <= far) << lane
  }
  return bits
}
