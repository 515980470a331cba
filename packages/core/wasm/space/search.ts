// Searches of a tree, with a box that stands still or one that moves along a line.

import {
  BOUNDS,
  DIRECTION,
  EXTENTS,
  FOUND,
  FOUND_BYTES,
  NODE_BYTES,
  ORIGIN,
  REACH,
} from '../../src/kernel/space-layout'
import { least, most } from '../math'
import { Vector } from '../vector'
import { sortEntries } from './build'
import { Box, childOf, lanesEntered, lanesMeeting, PASSAGE_BYTES, Passage, ROW, readBounds, roundUp } from './node'
import { resize, Tree } from './tree'
import { settle } from './update'

/** Stands in for 1 / 0, and unlike infinity gives zero when multiplied by zero. */
const HUGE: f64 = 1e30
/** A finite reach also turns away boxes beside a path that is parallel to an axis. */
const MAX_REACH: f64 = 1e18
/** Metres. Keeps a path that runs exactly along a side of a box inside it. */
const SKIN: f64 = 1e-9
/** A sweep enters each box earlier and leaves it later by this share, which covers the rounding of floats. */
const SLACK: f64 = 1.0 / 0x200000
/** A place on a stack is a child, and the distance at which the sweep enters it. */
const PLACE_BYTES = 8

export const origin = changetype<Vector>(ORIGIN)
export const direction = changetype<Vector>(DIRECTION)
export const extents = changetype<Vector>(EXTENTS)

export let foundCount = 0
let foundCapacity = 0

export function clearFound(): void {
  foundCount = 0
}

export function foundAt(index: i32): usize {
  return load<usize>(FOUND) + index * FOUND_BYTES
}

export function addFound(item: i32, key: f32): void {
  if (foundCount === foundCapacity) {
    foundCapacity = 2 * foundCapacity + 256
    store<usize>(FOUND, resize(load<usize>(FOUND), foundCapacity * FOUND_BYTES))
  }
  store<i32>(foundAt(foundCount), item)
  store<f32>(foundAt(foundCount++), key, 4)
}

const entries = memory.data(16, 16)

/** Distances are not negative, so the nearer of two places is the lesser integer. */
function placeOf(node: usize, lane: i32): i64 {
  return (i64(load<i32>(entries + lane)) << 32) | (i64(childOf(node + lane)) & 0xffffffff)
}

/** A box that moves along a line through a tree, and hands out the items that it meets, the near ones first as a rule. */
@unmanaged
export class Sweep {
  nodes: usize
  stack: usize
  stackBytes: i32
  top: usize
  reach: f32
  /** Where it enters the box of the item that `next` has returned. */
  entry: f32

  @inline
  get passages(): usize {
    return changetype<usize>(this) + offsetof<Sweep>()
  }

  @inline
  setAxis(axis: i32, start: f64, speed: f64, extent: f64): void {
    const passage = changetype<Passage>(this.passages + axis * PASSAGE_BYTES)
    // Signs are random, so this has no branch.
    const backward = i32(reinterpret<i64>(speed) >>> 63)
    const sign = copysign(1.0, speed)
    const inverse = sign / most(abs(speed), 1 / HUGE)
    const lead = sign * (extent + SKIN + (abs(start) + extent) * SLACK)
    passage.nearRow = (axis + 3 * backward) * ROW
    passage.farRow = (axis + 3 - 3 * backward) * ROW
    passage.nearStart = f32(start + lead)
    passage.farStart = f32(start - lead)
    passage.nearInverse = f32(inverse * (1 - SLACK))
    passage.farInverse = f32(inverse * (1 + SLACK))
  }

  begin(tree: Tree, start: Vector, speed: Vector, halfSize: Vector, reach: f64): void {
    this.setAxis(0, start.x, speed.x, halfSize.x)
    this.setAxis(1, start.y, speed.y, halfSize.y)
    this.setAxis(2, start.z, speed.z, halfSize.z)
    this.shorten(least(reach, MAX_REACH))
    this.enter(tree)
    store<i64>(this.stack, 0)
    this.top = this.stack + PLACE_BYTES
  }

  /** What is on the stack never overlaps, so a place for each lane is enough. Little of that is ever touched. */
  @inline
  enter(tree: Tree): void {
    this.nodes = tree.nodes
    const bytes = (tree.usedBytes / NODE_BYTES + 1) * 3 * PLACE_BYTES
    if (bytes <= this.stackBytes) return
    heap.free(this.stack)
    this.stackBytes = bytes + bytes / 2
    this.stack = heap.alloc(this.stackBytes)
  }

  @inline
  shorten(reach: f64): void {
    this.reach = roundUp(reach)
  }

  /** Returns an item, or −1 when there are no more within reach. */
  next(): i32 {
    const nodes = this.nodes
    const reach = this.reach
    let top = this.top
    while (top > this.stack) {
      top -= PLACE_BYTES
      let child = load<i32>(top)
      let entry = load<f32>(top, 4)
      if (entry > reach) continue
      while (child >= 0) {
        const node = nodes + child
        let lanes = inline.always(lanesEntered(node, this.passages, reach, entries))
        if (lanes === 0) break
        child = childOf(node + 4 * ctz(lanes))
        entry = load<f32>(entries + 4 * ctz(lanes))
        if ((lanes & (lanes - 1)) === 0) continue
        let nearest = placeOf(node, 4 * ctz(lanes))
        for (lanes &= lanes - 1; lanes !== 0; lanes &= lanes - 1) {
          const other = placeOf(node, 4 * ctz(lanes))
          store<i64>(top, max(nearest, other))
          top += PLACE_BYTES
          nearest = min(nearest, other)
        }
        child = i32(nearest)
        entry = reinterpret<f32>(i32(nearest >> 32))
      }
      if (child >= 0) continue
      this.top = top
      this.entry = entry
      return ~child
    }
    this.top = top
    return -1
  }
}

const SWEEP_BYTES = i32(offsetof<Sweep>()) + 3 * PASSAGE_BYTES
export const outerSweep = changetype<Sweep>(memory.data(SWEEP_BYTES, 16))
/** For the triangles of a collider that the other has come to. */
export const innerSweep = changetype<Sweep>(memory.data(SWEEP_BYTES, 16))

const still = changetype<Box>(memory.data(offsetof<Box>(), 16))

/** Finds the items whose boxes meet `BOUNDS`, in rising order, and returns how many. */
export function findWithin(tree: Tree): i32 {
  settle(tree)
  readBounds(still, BOUNDS)
  clearFound()
  outerSweep.enter(tree)
  const stack = outerSweep.stack
  store<i32>(stack, 0)
  for (let top = stack + 4; top > stack; ) {
    top -= 4
    const node = tree.nodes + load<i32>(top)
    for (let lanes = inline.always(lanesMeeting(node, still)); lanes !== 0; lanes &= lanes - 1) {
      const child = childOf(node + 4 * ctz(lanes))
      if (child < 0) addFound(~child, 0)
      else {
        store<i32>(top, child)
        top += 4
      }
    }
  }
  if (foundCount > 1) sortEntries(foundAt(0), foundCount)
  return foundCount
}

/**
 * Finds the items that a box of half size `EXTENTS` meets from `ORIGIN` along `DIRECTION` within `REACH`, and returns how
 * many. They come in rising order, or with `isByDistance` by where the box first meets theirs.
 */
export function findAlong(tree: Tree, isByDistance: bool): i32 {
  settle(tree)
  clearFound()
  outerSweep.begin(tree, origin, direction, extents, load<f64>(REACH))
  for (let item = outerSweep.next(); item >= 0; item = outerSweep.next()) {
    addFound(item, isByDistance ? outerSweep.entry : 0)
  }
  sortEntries(foundAt(0), foundCount)
  return foundCount
}
