// The joints module: the methods of a Jolt constraint that stands for a whole group of joints. It passes the solver's on to
// core's kernel, and tells Jolt about all the group's bodies, where a constraint of its own has only two.

import {
  BODY_MOTION,
  BODY_RECORD,
  CONSTRAINT_BODY_2,
  CONSTRAINT_GROUP,
  GROUP_BODIES,
  GROUP_BODY_COUNT,
  GROUP_IS_SPLIT,
  GROUP_SOLVER,
  MOTION_AWAKE_INDEX,
  NON_PARALLEL_SPLIT,
  RECORD_IS_JOINTED,
  SPLITTER_MASKS,
} from '../src/layout'
import { advanceSpin } from './spin/spin'

declare function kernelBegin(group: usize, seconds: f64): void
declare function kernelWarmStart(group: usize): void
declare function kernelSolve(group: usize): bool
declare function kernelCorrect(group: usize): bool
/** `TwoBodyConstraint::BuildIslands`, which wakes both bodies and puts them in one island with the constraint. */
declare function joltBuildIslands(constraint: usize, index: u32, builder: usize, bodies: usize): void

const NOT_AWAKE = u32.MAX_VALUE
const GROUPS_SPLIT: u32 = NON_PARALLEL_SPLIT - 1

function solverOf(constraint: usize): usize {
  return load<usize>(load<usize>(constraint, CONSTRAINT_GROUP), GROUP_SOLVER)
}

function bodyCountOf(constraint: usize): u32 {
  return load<u32>(load<usize>(constraint, CONSTRAINT_GROUP), GROUP_BODY_COUNT)
}

function bodyOf(constraint: usize, index: u32): usize {
  return load<usize>(load<usize>(constraint, CONSTRAINT_GROUP) + index * 4, GROUP_BODIES)
}

export function isActive(constraint: usize): bool {
  for (let index: u32 = 0; index < bodyCountOf(constraint); index++) {
    if (load<u32>(load<usize>(bodyOf(constraint, index), BODY_MOTION), MOTION_AWAKE_INDEX) !== NOT_AWAKE) return true
  }
  return false
}

/** Jolt may still be applying gravity on another thread, so the kernel reads no velocity before its first pass. */
export function setUp(constraint: usize, seconds: f32): void {
  store<bool>(load<usize>(constraint, CONSTRAINT_GROUP), false, GROUP_IS_SPLIT)
  kernelBegin(solverOf(constraint), seconds)
}

/** Only in a large island do contacts come before joints in each pass. */
export function warmStart(constraint: usize, _ratio: f32): void {
  if (load<bool>(load<usize>(constraint, CONSTRAINT_GROUP), GROUP_IS_SPLIT)) kernelWarmStart(solverOf(constraint))
}

export function solve(constraint: usize, _seconds: f32): bool {
  return kernelSolve(solverOf(constraint))
}

/** The gaps are closed at the poses that the bodies keep, so their spins are advanced here and not after the step. */
export function correct(constraint: usize, seconds: f32, _baumgarte: f32): bool {
  for (let index: u32 = 0; index < bodyCountOf(constraint); index++) {
    const body = bodyOf(constraint, index)
    const record = load<usize>(body, BODY_RECORD)
    if (load<bool>(record, RECORD_IS_JOINTED)) break
    store<bool>(record, true, RECORD_IS_JOINTED)
    advanceSpin(body, load<usize>(body, BODY_MOTION), seconds)
  }
  return kernelCorrect(solverOf(constraint))
}

/** The constraint is between the first body and the world. It takes each of the others in the world's place in turn. */
export function buildIslands(constraint: usize, index: u32, builder: usize, bodies: usize): void {
  const world = load<usize>(constraint, CONSTRAINT_BODY_2)
  for (let other: u32 = 1; other < bodyCountOf(constraint); other++) {
    store<usize>(constraint, bodyOf(constraint, other), CONSTRAINT_BODY_2)
    joltBuildIslands(constraint, index, builder, bodies)
  }
  store<usize>(constraint, world, CONSTRAINT_BODY_2)
  if (bodyCountOf(constraint) === 1) joltBuildIslands(constraint, index, builder, bodies)
}

/**
 * Threads share the constraints of one split of a large island, so no two may have a body in common. No two groups do,
 * and they take the last split, which contacts reach only on a body that has very many.
 */
export function chooseSplit(constraint: usize, splitter: usize): u32 {
  store<bool>(load<usize>(constraint, CONSTRAINT_GROUP), true, GROUP_IS_SPLIT)
  for (let index: u32 = 0; index < bodyCountOf(constraint); index++) {
    const awakeIndex = load<u32>(load<usize>(bodyOf(constraint, index), BODY_MOTION), MOTION_AWAKE_INDEX)
    if (load<u32>(load<usize>(splitter, SPLITTER_MASKS) + awakeIndex * 4) & (1 << GROUPS_SPLIT))
      return NON_PARALLEL_SPLIT
  }
  return GROUPS_SPLIT
}
