// Builds a tree by sorting its items along a Morton curve, and cutting where their codes first differ. It works in short
// steps, so that a large mesh can be built over many frames.

import { NODE_BYTES } from '../../src/kernel/space-layout'
import { Box, childOf, clearLane, fitAround, higher, lower, setChild, setLane } from './node'
import { linksOf, NO_SLOT, Tree } from './tree'

/** An entry is an item, and then its code. */
const ENTRY_BYTES = 8
const CELLS: f32 = 1023
const DIGITS = 3
const DIGIT_BITS = 11
const BUCKETS = 1 << DIGIT_BITS
/** Items that are larger than this share of the whole go apart, or each would swell all the nodes above it. */
const LARGE_SHARE: f32 = 0.25
const LARGE = 1 << 30
/** A longer run of equal codes is sorted again, within its own bounds. */
const MAX_TIED = 16
/** Up to this many items are sorted by insertion. */
const MAX_FEW = 48
const ITEMS_PER_STEP = 4096
const NODES_PER_STEP = 512

enum Phase {
  Measure,
  Encode,
  Sort,
  Split,
  Fit,
  Done,
}

@unmanaged
export class Builder {
  tree: Tree
  entries: usize
  spare: usize
  /** For each digit and each of its values: how many codes have it, and then where the next goes. */
  buckets: usize
  phase: Phase
  /** The run that is being sorted, and how far the phase has got. */
  first: i32
  end: i32
  cursor: i32
  digit: i32
  /** The offset of the next node to split or fit. */
  node: i32
  /** Around twice the centres of the run. */
  minX: f32
  minY: f32
  minZ: f32
  maxX: f32
  maxY: f32
  maxZ: f32

  @inline
  itemAt(index: i32): i32 {
    return load<i32>(this.entries + index * ENTRY_BYTES)
  }

  @inline
  codeAt(index: i32): i32 {
    return load<i32>(this.entries + index * ENTRY_BYTES, 4)
  }

  @inline
  setItem(index: i32, item: i32): void {
    store<i32>(this.entries + index * ENTRY_BYTES, item)
  }
}

const fitted = changetype<Box>(memory.data(offsetof<Box>(), 16))
/** Where each lane's run begins, and where the last one ends. */
const cuts = memory.data(5 * 4)

function cutAt(index: i32): i32 {
  return load<i32>(cuts + 4 * index)
}

/** The caller must then name each of the tree's items with `setItem`. */
export function createBuilder(tree: Tree): Builder {
  const builder = changetype<Builder>(heap.alloc(offsetof<Builder>()))
  builder.tree = tree
  builder.entries = heap.alloc(tree.count * ENTRY_BYTES)
  builder.spare = heap.alloc(tree.count * ENTRY_BYTES)
  builder.buckets = heap.alloc(4 * DIGITS * BUCKETS)
  builder.node = 0
  beginSort(builder, 0, tree.count)
  return builder
}

export function destroyBuilder(builder: Builder): void {
  heap.free(builder.entries)
  heap.free(builder.spare)
  heap.free(builder.buckets)
  heap.free(changetype<usize>(builder))
}

function beginSort(builder: Builder, first: i32, end: i32): void {
  builder.phase = Phase.Measure
  builder.first = builder.cursor = first
  builder.end = end
  builder.minX = builder.minY = builder.minZ = f32.POSITIVE_INFINITY
  builder.maxX = builder.maxY = builder.maxZ = f32.NEGATIVE_INFINITY
}

function measure(builder: Builder, from: i32, to: i32): void {
  for (let index = from; index < to; index++) {
    const box = builder.tree.boxOf(builder.itemAt(index))
    builder.minX = lower(builder.minX, box.minX + box.maxX)
    builder.minY = lower(builder.minY, box.minY + box.maxY)
    builder.minZ = lower(builder.minZ, box.minZ + box.maxZ)
    builder.maxX = higher(builder.maxX, box.minX + box.maxX)
    builder.maxY = higher(builder.maxY, box.minY + box.maxY)
    builder.maxZ = higher(builder.maxZ, box.minZ + box.maxZ)
  }
}

/** Puts two zeros after each of the ten bits of a cell's number. */
function spread(cell: f32): i32 {
  let bits = reinterpret<i32>(cell + 0x800000) & 0x3ff
  bits = (bits | (bits << 16)) & 0x30000ff
  bits = (bits | (bits << 8)) & 0x300f00f
  bits = (bits | (bits << 4)) & 0x30c30c3
  return (bits | (bits << 2)) & 0x9249249
}

function bucketOf(builder: Builder, digit: i32, code: i32): usize {
  return builder.buckets + 4 * (digit * BUCKETS + ((code >> (digit * DIGIT_BITS)) & (BUCKETS - 1)))
}

function encode(builder: Builder, from: i32, to: i32): void {
  const size = higher(higher(builder.maxX - builder.minX, builder.maxY - builder.minY), builder.maxZ - builder.minZ)
  const scale = CELLS / size
  const isSpread = scale > 0 && scale < f32.MAX_VALUE
  const large = (size / 2) * LARGE_SHARE
  const counts = builder.end - builder.first > MAX_FEW
  if (counts && from === builder.first) memory.fill(builder.buckets, 0, 4 * DIGITS * BUCKETS)
  for (let index = from; index < to; index++) {
    const box = builder.tree.boxOf(builder.itemAt(index))
    let code = index
    if (isSpread) {
      code = spread((box.minX + box.maxX - builder.minX) * scale) << 2
      code |= spread((box.minZ + box.maxZ - builder.minZ) * scale) << 1
      code |= spread((box.minY + box.maxY - builder.minY) * scale)
      if (higher(higher(box.maxX - box.minX, box.maxY - box.minY), box.maxZ - box.minZ) > large) code |= LARGE
    }
    store<i32>(builder.entries + index * ENTRY_BYTES, code, 4)
    for (let digit = 0; counts && digit < DIGITS; digit++) {
      const bucket = bucketOf(builder, digit, code)
      store<i32>(bucket, load<i32>(bucket) + 1)
    }
  }
}

/** One pass of a radix sort for each digit, between `entries` and `spare`. A last one copies them back. */
function sortByDigit(builder: Builder, from: i32, to: i32): void {
  const digit = builder.digit
  const source = digit % 2 === 0 ? builder.entries : builder.spare
  const target = digit % 2 === 0 ? builder.spare : builder.entries
  if (digit === DIGITS) {
    memory.copy(target + from * ENTRY_BYTES, source + from * ENTRY_BYTES, (to - from) * ENTRY_BYTES)
    return
  }
  for (let value = 0, place = from; from === builder.first && value < BUCKETS; value++) {
    const bucket = builder.buckets + 4 * (digit * BUCKETS + value)
    const count = load<i32>(bucket)
    store<i32>(bucket, place)
    place += count
  }
  for (let index = from; index < to; index++) {
    const entry = load<i64>(source + index * ENTRY_BYTES)
    const bucket = bucketOf(builder, digit, i32(entry >> 32))
    const place = load<i32>(bucket)
    store<i32>(bucket, place + 1)
    store<i64>(target + place * ENTRY_BYTES, entry)
  }
}

/** Shell's sort of 64-bit integers, which for a few is a plain insertion sort. */
export function sortEntries(entries: usize, count: i32): void {
  let gap = 1
  while (gap < count / 9) gap = 3 * gap + 1
  for (; gap > 0; gap /= 3) {
    for (let index = gap; index < count; index++) {
      const entry = load<i64>(entries + index * ENTRY_BYTES)
      let at = index
      for (; at >= gap && load<i64>(entries + (at - gap) * ENTRY_BYTES) > entry; at -= gap) {
        store<i64>(entries + at * ENTRY_BYTES, load<i64>(entries + (at - gap) * ENTRY_BYTES))
      }
      store<i64>(entries + at * ENTRY_BYTES, entry)
    }
  }
}

/** Takes the phases of a sort a step further. */
function advanceSort(builder: Builder): void {
  const from = builder.cursor
  const to = min(from + ITEMS_PER_STEP, builder.end)
  const count = builder.end - builder.first
  const isFew = count <= MAX_FEW
  if (builder.phase === Phase.Measure) measure(builder, from, to)
  else if (builder.phase === Phase.Encode) encode(builder, from, to)
  else if (isFew) sortEntries(builder.entries + from * ENTRY_BYTES, count)
  else sortByDigit(builder, from, to)
  builder.cursor = to < builder.end ? to : builder.first
  if (to < builder.end) return
  if (builder.phase === Phase.Sort && !isFew && builder.digit < DIGITS) {
    builder.digit++
  } else {
    builder.phase++
    builder.digit = 0
  }
}

/** Where the highest bit in which a run's codes differ turns to 1. */
function findCut(builder: Builder, first: i32, end: i32): i32 {
  const different = builder.codeAt(first) ^ builder.codeAt(end - 1)
  if (different === 0) return (first + end) >> 1
  const bit = 1 << (31 - clz(different))
  let low = first
  for (let length = end - first; length > 1; length -= length >> 1) {
    const middle = low + (length >> 1)
    low = select(low, middle, (builder.codeAt(middle) & bit) !== 0)
  }
  return low + 1
}

function isTied(builder: Builder, first: i32, end: i32): bool {
  return end - first > MAX_TIED && builder.codeAt(first) === builder.codeAt(end - 1)
}

/** Fills `cuts`, and returns the number of runs. A short run is cut only if each of its items can then have a lane. */
function cutRun(builder: Builder, first: i32, end: i32): i32 {
  if (end - first <= 4) {
    for (let lane = 0; lane <= 4; lane++) store<i32>(cuts + 4 * lane, first + lane)
    return end - first
  }
  store<i32>(cuts, first)
  store<i32>(cuts, end, 4)
  for (let runs = 1; runs < 4; runs++) {
    let chosen = -1
    let longest = 1
    for (let run = 0; run < runs; run++) {
      const length = cutAt(run + 1) - cutAt(run)
      if (length <= longest || (length <= 4 && length > 5 - runs)) continue
      if (isTied(builder, cutAt(run), cutAt(run + 1))) continue
      chosen = run
      longest = length
    }
    if (chosen < 0) return runs
    for (let run = runs; run > chosen; run--) store<i32>(cuts + 4 * run, cutAt(run), 4)
    store<i32>(cuts + 4 * chosen, findCut(builder, cutAt(chosen), cutAt(chosen + 1)), 4)
  }
  return 4
}

function addRun(tree: Tree, parent: i32, first: i32, end: i32): i32 {
  const node = tree.addNode(parent)
  linksOf(tree.nodes + node).first = first
  linksOf(tree.nodes + node).end = end
  return node
}

/** Gives nodes their children, level by level. */
function split(builder: Builder): void {
  const tree = builder.tree
  if (builder.node === 0) {
    tree.usedBytes = tree.unused = tree.wear = 0
    tree.reserve(tree.count / 2 + 1)
    addRun(tree, NO_SLOT, 0, tree.count)
  }
  for (let done = 0; done < NODES_PER_STEP && builder.node < tree.usedBytes; done++) {
    const links = linksOf(tree.nodes + builder.node)
    if (isTied(builder, links.first, links.end)) {
      beginSort(builder, links.first, links.end)
      return
    }
    const runs = cutRun(builder, links.first, links.end)
    for (let lane = 0; lane < 4; lane++) {
      const slot = builder.node + 4 * lane
      if (lane >= runs) {
        clearLane(tree.nodes + slot)
      } else if (cutAt(lane + 1) - cutAt(lane) > 1) {
        const child = addRun(tree, slot, cutAt(lane), cutAt(lane + 1))
        setChild(tree.nodes + slot, child)
      } else {
        setChild(tree.nodes + slot, ~builder.itemAt(cutAt(lane)))
      }
    }
    builder.node += NODE_BYTES
  }
  if (builder.node === tree.usedBytes) builder.phase = Phase.Fit
}

/** Gives the lanes their boxes, from the last node to the root. */
function fit(builder: Builder): void {
  const tree = builder.tree
  for (let done = 0; done < NODES_PER_STEP && builder.node > 0; done++) {
    builder.node -= NODE_BYTES
    const node = tree.nodes + builder.node
    for (let lane = 0; lane < 16; lane += 4) {
      const child = childOf(node + lane)
      if (child >= 0) continue
      setLane(node + lane, tree.boxOf(~child))
      tree.boxOf(~child).slot = builder.node + lane
    }
    fitAround(fitted, node)
    linksOf(node).restArea = fitted.area
    if (builder.node > 0) setLane(tree.nodes + linksOf(node).parent, fitted)
  }
  if (builder.node === 0) builder.phase = Phase.Done
}

/** Does a few thousand items' worth of work. Returns false once the tree is done. */
export function advanceBuild(builder: Builder): bool {
  if (builder.phase < Phase.Split) advanceSort(builder)
  else if (builder.phase === Phase.Split) split(builder)
  else fit(builder)
  return builder.phase !== Phase.Done
}
