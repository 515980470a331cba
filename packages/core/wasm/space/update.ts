// Items that come, go and move. A move refits the nodes above it, and a tree that has changed enough is built anew.

import { BOUNDS, NODE_BYTES } from '../../src/kernel/space-layout'
import { advanceBuild, createBuilder, destroyBuilder } from './build'
import {
  BOX_BYTES,
  Box,
  childOf,
  clearLane,
  clearNode,
  fitAround,
  joinedArea,
  laneArea,
  laneHolds,
  ROW,
  readBounds,
  readLane,
  setChild,
  setLane,
} from './node'
import { linksOf, NO_SLOT, resize, Tree } from './tree'

const WAITING = -2
/** An item that makes its node this many times larger in area finds another. */
const MAX_STRETCH: f32 = 3
/** An item that would make a branch this many times larger in area goes beside it, and not into it. */
const MAX_GROWTH: f32 = 2
/** In nodes refitted. Building takes about a tenth as long. */
const MAX_WEAR_PER_ITEM = 32
const WEAR_OF_WAITING = 128

const fitted = changetype<Box>(memory.data(offsetof<Box>(), 16))

function nodeOf(slot: i32): i32 {
  return slot & ~(NODE_BYTES - 1)
}

/** Puts a child, whose box is `box`, into a lane. */
function attach(tree: Tree, slot: i32, child: i32, box: Box): void {
  setLane(tree.nodes + slot, box)
  setChild(tree.nodes + slot, child)
  if (child < 0) tree.boxOf(~child).slot = slot
  else linksOf(tree.nodes + child).parent = slot
}

/** Fits the lanes above a node, up to the first that was large enough. */
function refit(tree: Tree, start: i32): void {
  for (let node = start; node !== 0; tree.wear++) {
    const slot = linksOf(tree.nodes + node).parent
    fitAround(fitted, tree.nodes + node)
    const wasHeld = laneHolds(tree.nodes + slot, fitted)
    setLane(tree.nodes + slot, fitted)
    if (wasHeld) return
    node = nodeOf(slot)
  }
}

/** The lane that grows least by taking `box`. An empty one counts as growing by a node's worth. */
function chooseSlot(tree: Tree, node: i32, box: Box): i32 {
  let best = node
  let least = f32.POSITIVE_INFINITY
  for (let slot = node; slot < node + ROW; slot += 4) {
    const lane = tree.nodes + slot
    const child = childOf(lane)
    let cost = box.area
    if (child !== 0) cost = joinedArea(lane, box) - (child > 0 ? laneArea(lane) : 0)
    if (cost < least || (cost === least && child === 0)) {
      least = cost
      best = slot
    }
  }
  return best
}

function insert(tree: Tree, item: i32): void {
  const box = tree.boxOf(item)
  let slot = chooseSlot(tree, 0, box)
  let depth = 1
  for (; childOf(tree.nodes + slot) > 0; depth++) {
    if (joinedArea(tree.nodes + slot, box) > MAX_GROWTH * laneArea(tree.nodes + slot)) break
    slot = chooseSlot(tree, childOf(tree.nodes + slot), box)
  }
  // Items that come in a row make a deep branch, which must not last.
  tree.wear += depth + (depth * depth) / 16
  const sibling = childOf(tree.nodes + slot)
  if (sibling !== 0) {
    const branch = tree.addNode(slot)
    clearNode(tree.nodes + branch)
    readLane(fitted, tree.nodes + slot)
    attach(tree, branch, sibling, fitted)
    setChild(tree.nodes + slot, branch)
    slot = branch + 4
  }
  attach(tree, slot, ~item, box)
  fitAround(fitted, tree.nodes + nodeOf(slot))
  linksOf(tree.nodes + nodeOf(slot)).restArea = fitted.area
  refit(tree, nodeOf(slot))
}

/** Empties a lane. A node that is left with one child gives way to it. */
function detach(tree: Tree, slot: i32): void {
  const node = nodeOf(slot)
  clearLane(tree.nodes + slot)
  if (node === 0) return
  let left = 0
  let last: usize = 0
  for (let lane = tree.nodes + node; lane < tree.nodes + node + ROW; lane += 4) {
    if (childOf(lane) === 0) continue
    left++
    last = lane
  }
  if (left > 1) {
    refit(tree, node)
    return
  }
  const links = linksOf(tree.nodes + node)
  const parent = links.parent
  readLane(fitted, last)
  attach(tree, parent, childOf(last), fitted)
  clearLane(last)
  links.parent = tree.unused
  tree.unused = node
  refit(tree, nodeOf(parent))
}

function move(tree: Tree, item: i32, box: Box): void {
  const node = nodeOf(box.slot)
  const links = linksOf(tree.nodes + node)
  setLane(tree.nodes + box.slot, box)
  if (node === 0 || laneHolds(tree.nodes + links.parent, box)) return
  tree.wear++
  fitAround(fitted, tree.nodes + node)
  if (fitted.area > MAX_STRETCH * links.restArea) {
    detach(tree, box.slot)
    insert(tree, item)
    return
  }
  const above = nodeOf(links.parent)
  setLane(tree.nodes + links.parent, fitted)
  if (above !== 0 && !laneHolds(tree.nodes + linksOf(tree.nodes + above).parent, fitted)) refit(tree, above)
}

function rebuild(tree: Tree): void {
  const builder = createBuilder(tree)
  let count = 0
  for (let node = tree.nodes; node < tree.nodes + tree.usedBytes; node += NODE_BYTES) {
    for (let lane = node; lane < node + ROW; lane += 4) if (childOf(lane) < 0) builder.setItem(count++, ~childOf(lane))
  }
  for (let index = 0; index < tree.waitingCount; index++) {
    const item = load<i32>(tree.waiting + 4 * index)
    if (tree.boxOf(item).slot !== WAITING) continue
    tree.boxOf(item).slot = NO_SLOT
    builder.setItem(count++, item)
  }
  while (advanceBuild(builder)) {}
  destroyBuilder(builder)
}

function isWorn(tree: Tree): bool {
  return tree.wear + tree.waitingCount * WEAR_OF_WAITING > MAX_WEAR_PER_ITEM * (tree.count + 16)
}

/** Makes a tree ready for a search. */
export function settle(tree: Tree): void {
  if (tree.usedBytes === 0 || isWorn(tree)) rebuild(tree)
  else {
    for (let index = 0; index < tree.waitingCount; index++) {
      const item = load<i32>(tree.waiting + 4 * index)
      if (tree.boxOf(item).slot === WAITING) insert(tree, item)
    }
  }
  tree.waitingCount = 0
}

function add(tree: Tree, item: i32): void {
  if (tree.waitingCount === tree.waitingCapacity) {
    // The list also holds items that have left again.
    if (tree.waitingCount > 2 * tree.count) settle(tree)
    else {
      tree.waitingCapacity = 2 * tree.waitingCapacity + 16
      tree.waiting = resize(tree.waiting, 4 * tree.waitingCapacity)
    }
  }
  store<i32>(tree.waiting + 4 * tree.waitingCount++, item)
  tree.boxOf(item).slot = WAITING
  tree.count++
}

export function hasItem(tree: Tree, item: i32): bool {
  return item < tree.boxCapacity && tree.boxOf(item).slot !== NO_SLOT
}

/** Adds an item, or moves it, to `BOUNDS`. */
export function putItem(tree: Tree, item: i32): void {
  if (item >= tree.boxCapacity) {
    const capacity = item + item / 2 + 16
    tree.boxes = resize(tree.boxes, capacity * BOX_BYTES)
    while (tree.boxCapacity < capacity) tree.boxOf(tree.boxCapacity++).slot = NO_SLOT
  }
  const box = tree.boxOf(item)
  readBounds(box, BOUNDS)
  if (box.slot >= 0) move(tree, item, box)
  else if (box.slot === NO_SLOT) add(tree, item)
}

export function removeItem(tree: Tree, item: i32): void {
  if (!hasItem(tree, item)) return
  const box = tree.boxOf(item)
  if (box.slot >= 0) detach(tree, box.slot)
  box.slot = NO_SLOT
  tree.count--
}

export function countItems(tree: Tree): i32 {
  return tree.count
}
