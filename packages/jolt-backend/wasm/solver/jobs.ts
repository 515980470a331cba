// Jolt's jobs that solve the islands of a step, of which any number may run at once. Threads share the batches of a large
// island. Small islands are solved several at a time, since those that have a contact or two can fill quads only together.

import {
  CONSTRAINT_SOLVE_POSITION,
  CONSTRAINT_SOLVE_VELOCITY,
  CONSTRAINT_WARM_START,
  JOB_STEP,
  JOB_UPDATE,
  PHYSICS_BAUMGARTE,
  STEP_JOBS_AFTER_TAGGING,
  STEP_NEXT_ISLAND,
  STEP_NEXT_SOLVED_ISLAND,
  UPDATE_JOINTS,
  UPDATE_WARM_START_RATIO,
  WORLD_SECONDS,
  WORLD_SPLIT_PLAN_COUNT,
  WORLD_SPLIT_PLANS,
  WORLD_WHOLE_PLAN_COUNT,
  WORLD_WHOLE_PLANS,
} from '../../src/layout'
import { fetchAdd, isShared, methodOf, pushFront, threadCount } from '../heap'
import { joltReleaseJobs, joltSolvePositions, joltSolveVelocities, joltYield, world } from '../imports'
import { allocateForStep } from '../room'
import { threadNumber } from '../scratch'
import { finishIslands } from './after-solving'
import { settingAt } from './constraints'
import {
  contactCountOf,
  ITEM_BYTES,
  islandCount,
  jointCountOf,
  positionIterations,
  readIsland,
  velocityIterations,
} from './islands'
import { Batch, batchOf, createPlan, LARGE_ISLAND, Plan } from './plans'
import { correctQuad } from './positions'
import { NUMBER, ROWS_END } from './quad'
import { buildQuad, storeQuad } from './rows'
import { solveQuads, warmStartQuad } from './velocities'

/** A thread takes small islands until it has this many contacts, for which a group of joints counts as several. */
const SHARE: u32 = 64
const CONTACTS_PER_JOINT: u32 = 16

// What a pass does.
const WARM_START = 0
const SOLVE = 1
const STORE = 2
const CORRECT = 4

/** Scales the impulses of the last step to the length of this one. Wasm globals belong to one thread. */
let warmStartRatio: f32 = 0

function runJoint(joint: usize, work: i32): bool {
  const seconds = load<f32>(world, WORLD_SECONDS)
  if (work & SOLVE) return call_indirect<bool>(methodOf(joint, CONSTRAINT_SOLVE_VELOCITY), joint, seconds)
  if (work === WARM_START) call_indirect<void>(methodOf(joint, CONSTRAINT_WARM_START), joint, warmStartRatio)
  if (work !== CORRECT) return false
  const baumgarte = load<f32>(settingAt(PHYSICS_BAUMGARTE))
  return call_indirect<bool>(methodOf(joint, CONSTRAINT_SOLVE_POSITION), joint, seconds, baumgarte)
}

/** Returns whether it has changed anything. */
function runBatch(plan: Plan, batch: Batch, work: i32): bool {
  if (batch.joint !== 0) return runJoint(batch.joint, work)
  let changes = 0
  let quad = plan.quads + batch.offset
  if (work & SOLVE) changes = i32(solveQuads(quad, plan.quads + batch.offsetEnd))
  if (work === SOLVE) return changes !== 0
  for (let lanes = batch.lanes; lanes < batch.lanesEnd; lanes += NUMBER, quad = load<usize>(quad, ROWS_END)) {
    if (work === WARM_START) {
      buildQuad(quad, lanes, warmStartRatio)
      warmStartQuad(quad)
    }
    if (work & STORE) storeQuad(quad)
    if (work & CORRECT) changes |= i32(correctQuad(quad))
  }
  return changes !== 0
}

/** Repeats a pass until one changes nothing. */
function runWhole(plan: Plan, work: i32, passes: u32): void {
  for (let pass: u32 = 0, changes = 1; pass < passes && changes !== 0; pass++) {
    changes = 0
    for (let index: u32 = 0; index < plan.batchCount; index++)
      changes |= i32(runBatch(plan, batchOf(plan, index), work))
  }
}

/** Returns what the counter has reached. Spins, since a page's own thread may not sleep. Yielding is how that thread hears of a worker that has trapped. */
function waitFor(counter: usize, count: u32): u32 {
  let reached = atomic.load<u32>(counter)
  for (; reached < count; reached = atomic.load<u32>(counter)) joltYield()
  return reached
}

/** Returns false if another thread has taken it in this pass. */
function take(batch: Batch, pass: u32): bool {
  if (isShared())
    return atomic.cmpxchg<u32>(changetype<usize>(batch), pass, pass + 1, offsetof<Batch>('turns')) === pass
  batch.turns = pass + 1
  return true
}

/**
 * Returns how many batches of a stage it has run. A thread begins at the same one in every pass, which keeps their quads and
 * bodies in its cache. It goes forward until it meets another thread's, and then backward, so it needs no other to come.
 */
function runStage(plan: Plan, first: u32, count: u32, pass: u32, work: i32): u32 {
  const home = (threadNumber() * count) / threadCount()
  let ahead: u32 = 0
  for (; ahead < count; ahead++) {
    const batch = batchOf(plan, first + ((home + ahead) % count))
    if (!take(batch, pass)) break
    runBatch(plan, batch, work)
  }
  let behind: u32 = 0
  for (; ahead + behind < count; behind++) {
    const batch = batchOf(plan, first + ((home + count - 1 - behind) % count))
    if (!take(batch, pass)) break
    runBatch(plan, batch, work)
  }
  return ahead + behind
}

/** The first is the warm start, and the last are for the positions. */
function passCountOf(plan: Plan): u32 {
  return 1 + plan.velocityIterations + plan.positionIterations
}

/** Takes batches of a plan until none is left. Others may then still be at theirs. */
function runShared(plan: Plan, isForPositions: bool): void {
  const last = plan.velocityIterations
  const passes = isForPositions ? passCountOf(plan) : last + 1
  for (let pass = isForPositions ? last + 1 : 0; pass < passes; pass++) {
    const work = isForPositions ? CORRECT : pass === 0 ? WARM_START : pass === last ? SOLVE | STORE : SOLVE
    for (let first: u32 = 0, end: u32 = 0; first < plan.batchCount; first = end) {
      end = batchOf(plan, first).stageEnd
      const before = pass * plan.batchCount
      if (waitFor(plan.done, before + first) >= before + end) continue
      const count = runStage(plan, first, end - first, pass, work)
      if (count !== 0) fetchAdd(plan.done, count)
    }
  }
}

function sizeOf(island: u32): u32 {
  return island < islandCount() ? contactCountOf(island) + jointCountOf(island) : 0
}

/** Solves the velocities of the items of one or more islands, and keeps their plan for the positions. */
function solve(items: usize, end: usize, island: u32, joints: usize, velocities: u32, positions: u32): void {
  const isSplit = sizeOf(island) >= LARGE_ISLAND
  const plan = createPlan(items, end, island, joints, isSplit)
  plan.velocityIterations = velocities
  plan.positionIterations = positions
  const address = changetype<usize>(plan)
  pushFront(world + (isSplit ? WORLD_SPLIT_PLANS : WORLD_WHOLE_PLANS), u32(address), address + offsetof<Plan>('next'))
  fetchAdd(world + (isSplit ? WORLD_SPLIT_PLAN_COUNT : WORLD_WHOLE_PLAN_COUNT))
  if (isSplit) {
    runShared(plan, false)
    return
  }
  runWhole(plan, WARM_START, 1)
  runWhole(plan, SOLVE, velocities)
  runWhole(plan, STORE, 1)
}

/** Islands share a plan if they take the same iterations and have no joints, for which an idle pass is not nothing. */
function solveIslands(first: u32, last: u32, contacts: u32, joints: usize): void {
  let start = allocateForStep(u32(contacts * ITEM_BYTES))
  let end = readIsland(first, joints, start)
  for (let island = first + 1; island <= last; island++) {
    const velocities = velocityIterations
    const positions = positionIterations
    const next = island < last ? readIsland(island, joints, end) : end
    const isAlike = island < last && velocityIterations === velocities && positionIterations === positions
    if (!isAlike || jointCountOf(first) + jointCountOf(island) !== 0) {
      solve(start, end, first, joints, velocities, positions)
      first = island
      start = end
    }
    end = next
  }
}

/** Takes islands from Jolt's counter, and leaves it past the last. */
function takeIslands(counter: usize, joints: usize): void {
  for (let first = atomic.load<u32>(counter); sizeOf(first) !== 0; first = atomic.load<u32>(counter)) {
    let last = first
    let contacts: u32 = 0
    for (let work: u32 = 0; work < SHARE && sizeOf(last) !== 0; last++) {
      contacts += contactCountOf(last)
      work += contactCountOf(last) + CONTACTS_PER_JOINT * jointCountOf(last)
    }
    if (atomic.cmpxchg<u32>(counter, first, last) === first) solveIslands(first, last, contacts, joints)
  }
  atomic.store<u32>(counter, islandCount())
}

function runSplitPlans(isForPositions: bool): void {
  for (let plan = atomic.load<usize>(world, WORLD_SPLIT_PLANS); plan !== 0; plan = changetype<Plan>(plan).next) {
    runShared(changetype<Plan>(plan), isForPositions)
  }
}

/** Jolt's own job then finds no island left, and starts the next. */
export function solveVelocities(job: usize): void {
  const update = load<usize>(job, JOB_UPDATE)
  warmStartRatio = load<f32>(update, UPDATE_WARM_START_RATIO)
  takeIslands(load<usize>(job, JOB_STEP) + STEP_NEXT_ISLAND, load<usize>(update, UPDATE_JOINTS))
  for (let island: u32 = 0; sizeOf(island) >= LARGE_ISLAND; island++) {
    waitFor(world + WORLD_SPLIT_PLAN_COUNT, island + 1)
    runSplitPlans(false)
  }
  joltSolveVelocities(job)
}

/** Here too, Jolt's own job finds no island left. */
export function solvePositions(job: usize): void {
  runSplitPlans(true)
  const head = world + WORLD_WHOLE_PLANS
  for (let address = atomic.load<usize>(head); address !== 0; address = atomic.load<usize>(head)) {
    const plan = changetype<Plan>(address)
    if (atomic.cmpxchg<usize>(head, address, plan.next) !== address) continue
    runWhole(plan, CORRECT, plan.positionIterations)
    fetchAdd(world + WORLD_WHOLE_PLAN_COUNT, -1)
  }
  while (atomic.load<u32>(world, WORLD_WHOLE_PLAN_COUNT) !== 0) joltYield()
  for (let address = load<usize>(world, WORLD_SPLIT_PLANS); address !== 0; address = changetype<Plan>(address).next) {
    const plan = changetype<Plan>(address)
    waitFor(plan.done, passCountOf(plan) * plan.batchCount)
  }
  finishIslands(load<usize>(job, JOB_STEP) + STEP_NEXT_SOLVED_ISLAND)
  joltSolvePositions(job)
}

/** Jolt's job writes each island's number into its bodies, which only its debug drawing reads. This just starts the next. */
export function tagBodies(job: usize): void {
  const jobs = load<usize>(job, JOB_STEP) + STEP_JOBS_AFTER_TAGGING
  joltReleaseJobs(jobs + 4, load<u32>(jobs))
}
