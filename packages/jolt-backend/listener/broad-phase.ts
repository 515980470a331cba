// Keeps the bodies for Jolt's `BroadPhase`, whose own tree is built for queries during a step, which core never makes.
// The loose tree has all that is awake or has lately changed, and is refitted for each step. The resting tree has the
// others, and costs nothing until bodies move in.

import {
  BODY_FLAGS,
  BODY_JOLT_ID,
  FLAG_IN_BROAD_PHASE,
  RECORD_PART_COUNT,
  TREE_HOLES,
  TREE_SLOTS,
  WORLD_AWAKE_COUNT,
} from '../src/layout'
import { copyBounds } from './boxes'
import { firstLeaf, looseTree, restingTree, world } from './imports'
import { awakeIndexOf, bodyAt, NOT_AWAKE, recordOf } from './memory'
import { append, bodyOf, boxAt, endOf, isResting, placeOf, refit, sizeOf, sort, takeOut } from './tree'

/** Idle bodies move once they have spent this many steps in the loose tree for each body of the resting one. */
const IDLE_STEPS_PER_RESTING_BODY: u32 = 4
/** The loose tree is sorted again when its cost has grown by this factor, and at least this often. */
const MAX_DECAY: f32 = 1.15
const MAX_UNSORTED_STEPS: u32 = 64
/** And when it has grown by more than one in this many, since a far stray can hide any decay in the cost. */
const MAX_GROWTH: u32 = 8

// Only the calling thread uses these.
let idleSteps: u32 = 0
let unsortedSteps: u32 = 0
let sortedSlots: u32 = 0
let sortedCost: f32 = 0

export function prepareAddition(_broadPhase: usize, _joltIds: usize, _count: u32): usize {
  return 0
}

export function addBodies(_broadPhase: usize, joltIds: usize, count: u32, _prepared: usize): void {
  for (let index: u32 = 0; index < count; index++) {
    const body = bodyAt(joltIds + index * 4)
    store<u8>(body, load<u8>(body, BODY_FLAGS) | u8(FLAG_IN_BROAD_PHASE), BODY_FLAGS)
    if (load<u32>(recordOf(body), RECORD_PART_COUNT) !== 0) append(looseTree, body)
  }
}

export function removeBodies(_broadPhase: usize, joltIds: usize, count: u32): void {
  for (let index: u32 = 0; index < count; index++) {
    const body = bodyAt(joltIds + index * 4)
    store<u8>(body, load<u8>(body, BODY_FLAGS) & ~u8(FLAG_IN_BROAD_PHASE), BODY_FLAGS)
    takeOut(load<u32>(body, BODY_JOLT_ID))
  }
}

/** Takes in a body's bounds. No step may be running. */
export function follow(body: usize): void {
  const joltId = load<u32>(body, BODY_JOLT_ID)
  const place = placeOf(joltId)
  if (isResting(place)) {
    takeOut(joltId)
    append(looseTree, body)
  } else if (place !== 0) copyBounds(boxAt(place), body)
}

/** The bodies that a step moves are followed when it has ended. */
export function onBoundsChanged(_broadPhase: usize, joltIds: usize, count: u32, isBetweenSteps: bool): void {
  if (isBetweenSteps) for (let index: u32 = 0; index < count; index++) follow(bodyAt(joltIds + index * 4))
}

function putIdleToRest(): void {
  for (let item = firstLeaf, end = endOf(looseTree); item < end; item++) {
    const body = bodyOf(looseTree, item)
    if (body === 0 || awakeIndexOf(body) !== NOT_AWAKE) continue
    takeOut(load<u32>(body, BODY_JOLT_ID))
    append(restingTree, body)
  }
  sort(restingTree)
  refit(restingTree)
  idleSteps = 0
}

/** Makes both trees ready to be searched, with every awake body in the loose one. */
export function prepareTrees(awake: usize, count: u32): void {
  store<u32>(world, count, WORLD_AWAKE_COUNT)
  if (count === 0) return
  let busy: u32 = 0
  for (let index: u32 = 0; index < count; index++) {
    const place = placeOf(load<u32>(awake + index * 4))
    if (isResting(place)) follow(bodyAt(awake + index * 4))
    if (place !== 0) busy++
  }
  idleSteps += sizeOf(looseTree) - busy
  if (idleSteps > IDLE_STEPS_PER_RESTING_BODY * sizeOf(restingTree)) putIdleToRest()

  const hasGrown = load<u32>(looseTree, TREE_SLOTS) > sortedSlots + sortedSlots / MAX_GROWTH
  const hasShrunk = load<u32>(looseTree, TREE_HOLES) > sizeOf(looseTree)
  const mayServe = ++unsortedSteps < MAX_UNSORTED_STEPS && !hasGrown && !hasShrunk
  if (mayServe && refit(looseTree) <= sortedCost * MAX_DECAY) return
  sort(looseTree)
  sortedCost = refit(looseTree)
  sortedSlots = sizeOf(looseTree)
  unsortedSteps = 0
}
