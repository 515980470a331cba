// Jolt's `BroadPhase::FindCollidingPairs`. Jolt calls it on any thread, for one run of its list of awake bodies after
// another, and that list grows as contacts wake more. Each pair must be reported once, with an awake body first.

import {
  BODY_JOLT_ID,
  COLLECTOR_ADD_HIT,
  PAIR_FIRST_MANIFOLD,
  RECORD_FILTERED,
  SCRATCH_PAIRS,
  SCRATCH_PAIRS_END,
  SYSTEM_READ_CACHE,
  SYSTEM_WRITE_CACHE,
  TREE_ROOT,
  TYPE_DYNAMIC,
  WORLD_AWAKE_COUNT,
} from '../src/layout'
import { capsulesMeet } from './bounding-capsules'
import { overlaps } from './bounds'
import { recordsMeet } from './colliders'
import { beginHolding, endHolding } from './contact-lists'
import { awakeIndexOf, bodyAt, methodOf, recordOf, typeOf } from './heap'
import { firstLeaf, hasConvexTests, movingTree, restingTree, system, world } from './imports'
import { bucketOf, follow } from './pair-cache'
import { keepRoomForPair } from './room'
import { scratchAt } from './scratch'
import { bodyOfLeaf, boxAt, boxOf, endOf, nodeAt, placeOf, sizeOf } from './tree'

/** The addresses of two bodies. */
const PAIR_ENTRY_BYTES: u32 = 8

// The search in progress. Wasm globals belong to one thread.
let collector: usize = 0
/** Room for two Jolt ids. */
let pair: usize = 0
/** The box that is looked for, and whose it is: a body's that woke in this step, or else that of a node of leaves. */
let queryBox: usize = 0
let newlyAwakeBody: usize = 0
let queryNode: u32 = 0
/** Pairs of bodies that wait to be reported, from `SCRATCH_PAIRS` up to here. */
let waitingEnd: usize = 0

function report(awake: usize, other: usize): void {
  if (typeOf(awake) !== TYPE_DYNAMIC && typeOf(other) !== TYPE_DYNAMIC) return
  const filtered = load<u32>(recordOf(awake), RECORD_FILTERED) | load<u32>(recordOf(other), RECORD_FILTERED)
  if (filtered !== 0 && !recordsMeet(recordOf(awake), recordOf(other))) return
  keepRoomForPair()
  store<u32>(pair, load<u32>(awake, BODY_JOLT_ID))
  store<u32>(pair, load<u32>(other, BODY_JOLT_ID), 4)
  call_indirect<void>(methodOf(collector, COLLECTOR_ADD_HIT), collector, pair)
}

/** Closes up the waiting pairs whose capsules meet, without a branch on that. */
function dropDistant(): void {
  let kept = scratchAt(SCRATCH_PAIRS)
  for (let at = kept, end = waitingEnd; at < end; at += PAIR_ENTRY_BYTES) {
    store<u64>(kept, load<u64>(at))
    kept += u32(inline.always(capsulesMeet(load<usize>(at), load<usize>(at, 4)))) * PAIR_ENTRY_BYTES
  }
  waitingEnd = kept
}

/** Reads what the look-up of each waiting pair will read. The processor waits for all of those at once, and not in turn. */
function fetchCachedPairs(): void {
  const readCache = load<usize>(system, SYSTEM_READ_CACHE)
  const writeCache = load<usize>(system, SYSTEM_WRITE_CACHE)
  let sum: u32 = 0
  for (let at = scratchAt(SCRATCH_PAIRS), end = waitingEnd; at < end; at += PAIR_ENTRY_BYTES) {
    const first = load<u32>(load<usize>(at), BODY_JOLT_ID)
    const second = load<u32>(load<usize>(at, 4), BODY_JOLT_ID)
    const key = u64(min(first, second)) | (u64(max(first, second)) << 32)
    const entry = follow(bucketOf(readCache, key))
    sum += load<u32>(entry) + load<u32>(entry, PAIR_FIRST_MANIFOLD) + load<u32>(bucketOf(writeCache, key))
  }
  store<u32>(scratchAt(SCRATCH_PAIRS_END), sum)
}

/** Reports each waiting pair in which either body was awake when the step began. */
function reportWaiting(): void {
  if (hasConvexTests) dropDistant()
  fetchCachedPairs()
  const awakeCount = load<u32>(world, WORLD_AWAKE_COUNT)
  const start = scratchAt(SCRATCH_PAIRS)
  for (let at = start; at < waitingEnd; at += PAIR_ENTRY_BYTES) {
    const first = load<usize>(at)
    const second = load<usize>(at, 4)
    if (awakeIndexOf(first) < awakeCount) report(first, second)
    else if (awakeIndexOf(second) < awakeCount) report(second, first)
  }
  waitingEnd = start
}

function addPair(first: usize, second: usize): void {
  store<usize>(waitingEnd, first)
  store<usize>(waitingEnd, second, 4)
  waitingEnd += PAIR_ENTRY_BYTES
  if (waitingEnd === scratchAt(SCRATCH_PAIRS_END)) reportWaiting()
}

/** `lanes` has a bit for each leaf of `node` that a leaf of the moving tree overlaps. */
function reportLanes(item: u32, tree: usize, node: u32, lanes: u32): void {
  for (; lanes !== 0; lanes &= lanes - 1) addPair(bodyOfLeaf(movingTree, item), bodyOfLeaf(tree, 4 * node + ctz(lanes)))
}

/** Looks for `queryBox` among the items of a node that have a bit in `lanes`, all of which overlap it. */
function search(tree: usize, node: u32, lanes: u32): void {
  for (; lanes !== 0; lanes &= lanes - 1) {
    const item = node * 4 + ctz(lanes)
    if (item < firstLeaf) {
      const inner = overlaps(nodeAt(tree, item), queryBox)
      if (inner !== 0) search(tree, item, inner)
    } else if (newlyAwakeBody !== 0) {
      // Of two bodies, the one that is earlier in the awake list reports the pair.
      const other = bodyOfLeaf(tree, item)
      if (awakeIndexOf(newlyAwakeBody) >= awakeIndexOf(other)) continue
      if (!hasConvexTests || capsulesMeet(newlyAwakeBody, other)) report(newlyAwakeBody, other)
    } else {
      for (let hits = overlaps(nodeAt(movingTree, queryNode), boxOf(tree, item)); hits !== 0; hits &= hits - 1) {
        addPair(bodyOfLeaf(movingTree, 4 * queryNode + ctz(hits)), bodyOfLeaf(tree, item))
      }
    }
  }
}

function searchAll(tree: usize): void {
  if (sizeOf(tree) === 0) return
  const root = load<u32>(tree, TREE_ROOT)
  search(tree, root, overlaps(nodeAt(tree, root), queryBox))
}

/** The bits of the lanes that follow an item's own. */
function lanesAfter(item: u32): u32 {
  return (0b1110 << (item & 3)) & 0b1111
}

/** Pairs the four leaves of a node with each other, with the moving bodies after them, and with the resting ones. */
function pairLeaves(node: u32): void {
  for (let item = node * 4; item < node * 4 + 3; item++) {
    reportLanes(item, movingTree, node, overlaps(nodeAt(movingTree, node), boxOf(movingTree, item)) & lanesAfter(item))
  }
  queryBox = boxOf(movingTree, node)
  queryNode = node
  newlyAwakeBody = 0
  for (let item = node, root = load<u32>(movingTree, TREE_ROOT); item > root; item >>= 2) {
    const lanes = overlaps(nodeAt(movingTree, item >> 2), queryBox) & lanesAfter(item)
    if (lanes !== 0) search(movingTree, item >> 2, lanes)
  }
  searchAll(restingTree)
}

function pairNewlyAwake(joltId: usize): void {
  const place = placeOf(load<u32>(joltId))
  if (place === 0) return
  queryBox = boxAt(place)
  newlyAwakeBody = bodyAt(joltId)
  searchAll(movingTree)
  searchAll(restingTree)
}

/** Maps an index of the awake list to a node of leaves, so that each call searches neighbours, which is faster. */
function nodeFor(index: u32): u32 {
  const awakeCount = load<u32>(world, WORLD_AWAKE_COUNT)
  const nodes = (endOf(movingTree) - firstLeaf + 3) >> 2
  return (firstLeaf >> 2) + u32((u64(min(index, awakeCount)) * u64(nodes)) / u64(awakeCount))
}

export function findPairs(
  _broadPhase: usize,
  joltIds: usize,
  count: u32,
  _range: f32,
  _treeFilter: usize,
  _layerFilter: usize,
  pairCollector: usize,
): void {
  const first = awakeIndexOf(bodyAt(joltIds))
  // The list is Jolt's scratch copy, with room for 16, and its first two ids make way for each pair.
  const firstTwo = load<u64>(joltIds)
  collector = pairCollector
  pair = joltIds
  waitingEnd = scratchAt(SCRATCH_PAIRS)
  beginHolding()
  for (let node = nodeFor(first), end = nodeFor(first + count); node < end; node++) pairLeaves(node)
  reportWaiting()
  for (let index = max(first, load<u32>(world, WORLD_AWAKE_COUNT)) - first; index < count; index++) {
    store<u64>(joltIds, firstTwo)
    pairNewlyAwake(joltIds + index * 4)
  }
  endHolding()
}
