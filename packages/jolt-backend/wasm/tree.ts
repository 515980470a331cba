// A tree of boxes without pointers. Item `k` is box `k % 4` of node `k / 4`, and holds the items of node `k`. The body in
// slot `s` is item `firstLeaf + s`, and `firstLeaf` is a power of four.

import {
  BODY_JOLT_ID,
  JOLT_INDEX_MASK,
  NODE_BYTES,
  TREE_BODIES,
  TREE_HOLES,
  TREE_NODES,
  TREE_ROOT,
  TREE_SLOTS,
  TYPE_DYNAMIC,
  WORLD_MOVING_FLOORS,
} from '../src/layout'
import { clearBox, copyBounds, enclose } from './bounds'
import { typeOf } from './heap'
import { bodySlots, firstLeaf, movingTree, places, restingTree, world } from './imports'
import { bodyAtRank, setEntry, sortRun } from './spatial-sort'

/** A place is twice the item of a body, plus this if it is in the resting tree. It is 0 for a body in neither. */
const RESTING: u32 = 1

export function nodeAt(tree: usize, node: u32): usize {
  return tree + TREE_NODES + node * NODE_BYTES
}

export function boxOf(tree: usize, item: u32): usize {
  return nodeAt(tree, item >> 2) + (item & 3) * 4
}

function slotOf(tree: usize, item: u32): usize {
  return load<usize>(tree, TREE_BODIES) + (item - firstLeaf) * 4
}

/** The body of a leaf, or 0 if it has left. */
export function bodyOfLeaf(tree: usize, item: u32): usize {
  return load<usize>(slotOf(tree, item))
}

/** One past the last leaf in use. */
export function endOf(tree: usize): u32 {
  return firstLeaf + load<u32>(tree, TREE_SLOTS)
}

export function sizeOf(tree: usize): u32 {
  return load<u32>(tree, TREE_SLOTS) - load<u32>(tree, TREE_HOLES)
}

function cellOf(joltId: u32): usize {
  return places + (joltId & JOLT_INDEX_MASK) * 4
}

export function placeOf(joltId: u32): u32 {
  return load<u32>(cellOf(joltId))
}

export function isResting(place: u32): bool {
  return (place & RESTING) !== 0
}

export function treeAt(place: u32): usize {
  return isResting(place) ? restingTree : movingTree
}

export function boxAt(place: u32): usize {
  return boxOf(treeAt(place), place >> 1)
}

function put(tree: usize, item: u32, body: usize): void {
  store<usize>(slotOf(tree, item), body)
  store<u32>(cellOf(load<u32>(body, BODY_JOLT_ID)), (item << 1) | (tree === restingTree ? RESTING : 0))
  copyBounds(boxOf(tree, item), body)
}

function countFloor(tree: usize, body: usize, change: i32): void {
  if (tree !== movingTree || typeOf(body) === TYPE_DYNAMIC) return
  store<u32>(world, load<u32>(world, WORLD_MOVING_FLOORS) + change, WORLD_MOVING_FLOORS)
}

/** Adds a body after the last. The tree must be refitted before it is searched. */
export function append(tree: usize, body: usize): void {
  if (load<u32>(tree, TREE_SLOTS) === bodySlots) sort(tree)
  put(tree, endOf(tree), body)
  countFloor(tree, body, 1)
  store<u32>(tree, load<u32>(tree, TREE_SLOTS) + 1, TREE_SLOTS)
}

/** Takes a body out of its tree, if it is in one. The tree can still be searched. */
export function removeLeaf(joltId: u32): void {
  const place = placeOf(joltId)
  if (place === 0) return
  const tree = treeAt(place)
  countFloor(tree, bodyOfLeaf(tree, place >> 1), -1)
  store<u32>(cellOf(joltId), 0)
  store<usize>(slotOf(tree, place >> 1), 0)
  store<u32>(tree, load<u32>(tree, TREE_HOLES) + 1, TREE_HOLES)
  clearBox(boxAt(place))
}

/** Closes the holes, and brings neighbours together. The tree must be refitted before it is searched. */
export function sort(tree: usize): void {
  let count: u32 = 0
  for (let item = firstLeaf, end = endOf(tree); item < end; item++) {
    if (bodyOfLeaf(tree, item) !== 0) setEntry(count++, bodyOfLeaf(tree, item))
  }
  sortRun(0, count)
  for (let rank: u32 = 0; rank < count; rank++) put(tree, firstLeaf + rank, bodyAtRank(rank))
  store<u32>(tree, count, TREE_SLOTS)
  store<u32>(tree, 0, TREE_HOLES)
}

/** Fits every box around its four, up to the one that holds all. Returns the sum of their sides, which is its cost. */
export function refit(tree: usize): f32 {
  let first = firstLeaf
  let end = endOf(tree)
  let cost: f32 = 0
  do {
    for (; end === first || (end & 3) !== 0; end++) clearBox(boxOf(tree, end))
    first >>= 2
    end >>= 2
    for (let node = first; node < end; node++) cost += enclose(boxOf(tree, node), nodeAt(tree, node))
  } while (end - first > 1)
  store<u32>(tree, first, TREE_ROOT)
  return cost
}
