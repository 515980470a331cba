// Replaces the methods of Jolt's `BroadPhase` that add, move and remove bodies. There are two trees. The moving tree has
// the bodies that are awake or have lately changed, and is refitted for each step. The resting tree has the others, and
// changes only when bodies enter it. Jolt's own tree is slower because it supports queries, which core never makes.

import {
  BODY_FLAGS,
  BODY_JOLT_ID,
  FLAG_IN_BROAD_PHASE,
  RECORD_PART_COUNT,
  TREE_HOLES,
  TREE_SLOTS,
  WORLD_AGE,
  WORLD_AWAKE_COUNT,
  WORLD_IDLE_STEPS,
  WORLD_SORTED_COST,
  WORLD_SORTED_SLOTS,
  WORLD_UNSORTED_STEPS,
} from '../src/layout'
import { copyBounds } from './bounds'
import { awakeIndexOf, bodyAt, NOT_AWAKE, recordOf } from './heap'
import { firstLeaf, movingTree, restingTree, world } from './imports'
import { append, bodyOfLeaf, boxAt, endOf, isResting, placeOf, refit, removeLeaf, sizeOf, sort } from './tree'

/** Idle bodies go to the resting tree when their steps in the moving one add up to this many for each resting body. */
const IDLE_STEPS_PER_RESTING_BODY: u32 = 4
/** The moving tree is sorted again when its cost has grown by this factor, and at least this often. */
const MAX_COST_GROWTH: f32 = 1.15
const MAX_UNSORTED_STEPS: u32 = 64
/** It is also sorted when its size has grown by 1 / this. One distant body can dominate the cost, and hide its growth. */
const GROWTH_DIVISOR: u32 = 8

export function prepareAddition(_broadPhase: usize, _joltIds: usize, _count: u32): usize {
  return 0
}

export function addBodies(_broadPhase: usize, joltIds: usize, count: u32, _prepared: usize): void {
  for (let index: u32 = 0; index < count; index++) {
    const body = bodyAt(joltIds + index * 4)
    store<u8>(body, load<u8>(body, BODY_FLAGS) | u8(FLAG_IN_BROAD_PHASE), BODY_FLAGS)
    if (load<u32>(recordOf(body), RECORD_PART_COUNT) !== 0) append(movingTree, body)
  }
}

export function removeBodies(_broadPhase: usize, joltIds: usize, count: u32): void {
  for (let index: u32 = 0; index < count; index++) {
    const body = bodyAt(joltIds + index * 4)
    store<u8>(body, load<u8>(body, BODY_FLAGS) & ~u8(FLAG_IN_BROAD_PHASE), BODY_FLAGS)
    removeLeaf(load<u32>(body, BODY_JOLT_ID))
  }
}

/** Copies a body's bounds to its leaf, which leaves the resting tree if it is there. Never call it during a step. */
export function updateLeaf(body: usize): void {
  const joltId = load<u32>(body, BODY_JOLT_ID)
  const place = placeOf(joltId)
  if (isResting(place)) {
    removeLeaf(joltId)
    append(movingTree, body)
  } else if (place !== 0) copyBounds(boxAt(place), body)
}

/** Ignores calls during a step: `collectBodies` updates those leaves afterwards. */
export function onBoundsChanged(_broadPhase: usize, joltIds: usize, count: u32, isBetweenSteps: bool): void {
  if (isBetweenSteps) for (let index: u32 = 0; index < count; index++) updateLeaf(bodyAt(joltIds + index * 4))
}

function moveIdleToRestingTree(): void {
  for (let item = firstLeaf, end = endOf(movingTree); item < end; item++) {
    const body = bodyOfLeaf(movingTree, item)
    if (body === 0 || awakeIndexOf(body) !== NOT_AWAKE) continue
    removeLeaf(load<u32>(body, BODY_JOLT_ID))
    append(restingTree, body)
  }
  sort(restingTree)
  refit(restingTree)
  store<u32>(world, 0, WORLD_IDLE_STEPS)
}

/** Makes both trees ready to be searched, with every awake body in the moving one. */
export function prepareTrees(awake: usize, count: u32): void {
  store<u32>(world, load<u32>(world, WORLD_AGE) + 1, WORLD_AGE)
  store<u32>(world, count, WORLD_AWAKE_COUNT)
  if (count === 0) return
  let awakeInTree: u32 = 0
  for (let index: u32 = 0; index < count; index++) {
    const place = placeOf(load<u32>(awake + index * 4))
    if (isResting(place)) updateLeaf(bodyAt(awake + index * 4))
    if (place !== 0) awakeInTree++
  }
  const idleSteps = load<u32>(world, WORLD_IDLE_STEPS) + sizeOf(movingTree) - awakeInTree
  store<u32>(world, idleSteps, WORLD_IDLE_STEPS)
  if (idleSteps > IDLE_STEPS_PER_RESTING_BODY * sizeOf(restingTree)) moveIdleToRestingTree()

  const sortedSlots = load<u32>(world, WORLD_SORTED_SLOTS)
  const unsortedSteps = load<u32>(world, WORLD_UNSORTED_STEPS) + 1
  store<u32>(world, unsortedSteps, WORLD_UNSORTED_STEPS)
  const hasGrown = load<u32>(movingTree, TREE_SLOTS) > sortedSlots + sortedSlots / GROWTH_DIVISOR
  const hasShrunk = load<u32>(movingTree, TREE_HOLES) > sizeOf(movingTree)
  const mayStayUnsorted = unsortedSteps < MAX_UNSORTED_STEPS && !hasGrown && !hasShrunk
  if (mayStayUnsorted && refit(movingTree) <= load<f32>(world, WORLD_SORTED_COST) * MAX_COST_GROWTH) return
  sort(movingTree)
  store<f32>(world, refit(movingTree), WORLD_SORTED_COST)
  store<u32>(world, sizeOf(movingTree), WORLD_SORTED_SLOTS)
  store<u32>(world, 0, WORLD_UNSORTED_STEPS)
}
