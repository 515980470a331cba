// A plan is the order in which the contacts and joints of one or more islands are solved. Each body meets its contacts in
// Jolt's order, which is all that the result depends on. Within that, contacts are put in levels that share no dynamic body,
// and each level is cut into quads. Levels in a row that have one contact each share serial quads.

import { CONSTRAINT_CHOOSE_SPLIT, NON_PARALLEL_SPLIT, SCRATCH_POLYGONS, SPLITTER_MASKS } from '../../src/layout'
import { methodOf, threadCount } from '../heap'
import { marks } from '../imports'
import { allocateForStep } from '../room'
import { scratchAt } from '../scratch'
import { ITEM_BYTES, Item, jointCountOf, jointOf, KINDS } from './islands'
import { LANES, MAX_POINTS, NUMBER, POINTS, ROW } from './quad'
import { allocateZeros, itemAt, sortItems } from './sort'

/** Jolt splits an island with this many contacts and joints, and keeps each split that has this many. */
export const LARGE_ISLAND: u32 = 128
const MIN_SPLIT: u32 = 32
const QUADS_PER_BATCH: u32 = 8

/** What one thread does at a time in one pass: a group of joints, or a run of quads. */
@unmanaged
export class Batch {
  joint: usize
  /** The addresses of the constraints of each lane, and their end. */
  lanes: usize
  lanesEnd: usize
  /** The offset of its first quad, and that past its last. */
  offset: usize
  offsetEnd: usize
  /** The batches of a stage share no dynamic body. Its first has the index past its last. */
  stageEnd: u32
  /** In how many passes threads have taken it. */
  turns: u32
}

@unmanaged
export class Plan {
  next: usize
  quads: usize
  batchCount: u32
  velocityIterations: u32
  positionIterations: u32
  /** If threads share it: the address of a count of the batches that they have done, over all passes. */
  done: usize
}

export function batchOf(plan: Plan, index: u32): Batch {
  return changetype<Batch>(changetype<usize>(plan) + offsetof<Plan>() + index * offsetof<Batch>())
}

const UNSPLIT = u32.MAX_VALUE

function clearMarks(items: usize, end: usize): void {
  for (let at = items; at < end; at += ITEM_BYTES) {
    store<u32>(changetype<Item>(at).mark1, 0)
    store<u32>(changetype<Item>(at).mark2, 0)
  }
}

function countIn(counts: usize, index: u32): void {
  store<u32>(counts + index * 4, load<u32>(counts + index * 4) + 1)
}

/**
 * Gives each contact a level within Jolt's split, or `UNSPLIT`, and returns the number of those levels. A split has one for
 * each thread. Contacts are found region by region, so a thread mostly meets the same bodies in every split.
 */
function split(items: usize, sorted: usize, count: u32, island: u32, joints: usize): u32 {
  const sizes = allocateZeros(NON_PARALLEL_SPLIT + 1)
  for (let entry = sorted; entry < sorted + count * 4; entry += 4) {
    const item = itemAt(entry)
    const index = ctz(~(load<u32>(item.mark1) | load<u32>(item.mark2)) | (1 << NON_PARALLEL_SPLIT))
    store<u32>(item.mark1, load<u32>(item.mark1) | (1 << index))
    store<u32>(item.mark2, load<u32>(item.mark2) | (1 << index))
    item.level = index
    countIn(sizes, index)
  }
  const splitter = scratchAt(SCRATCH_POLYGONS)
  store<usize>(splitter, marks, SPLITTER_MASKS)
  for (let index: u32 = 0; index < jointCountOf(island); index++) {
    const joint = jointOf(joints, island, index)
    countIn(sizes, call_indirect<u32>(methodOf(joint, CONSTRAINT_CHOOSE_SPLIT), joint, splitter))
  }
  // Each size becomes a level.
  let kept: u32 = 0
  for (let index: u32 = 0; index <= u32(NON_PARALLEL_SPLIT); index++) {
    const isKept = index < u32(NON_PARALLEL_SPLIT) && load<u32>(sizes + index * 4) >= MIN_SPLIT
    store<u32>(sizes + index * 4, isKept ? kept++ : UNSPLIT)
  }
  const end = items + count * ITEM_BYTES
  const threads = threadCount()
  const regionBytes = u32(end - items) / threads + 1
  for (let at = items; at < end; at += ITEM_BYTES) {
    const index = load<u32>(sizes + changetype<Item>(at).level * 4)
    const region = u32(at - items) / regionBytes
    changetype<Item>(at).level = index === UNSPLIT ? UNSPLIT : index * threads + region
  }
  clearMarks(items, end)
  return kept * threads
}

/** Gives each contact that is in no split the lowest level after the splits and its bodies' earlier contacts. */
function stack(sorted: usize, count: u32, splits: u32, isSplit: bool): u32 {
  let height: u32 = 0
  for (let entry = sorted; entry < sorted + count * 4; entry += 4) {
    const item = itemAt(entry)
    if (isSplit && item.level !== UNSPLIT) continue
    const below = max(load<u32>(item.mark1), load<u32>(item.mark2))
    store<u32>(item.mark1, below + 1)
    store<u32>(item.mark2, below + 1)
    item.level = splits + below
    height = max(height, below + 1)
  }
  return splits + height
}

/** The bytes of the quad that begins at each entry of a list of lanes, by the list of points that runs beside it. */
function bytesOfQuad(pointCounts: usize): usize {
  const first = max(load<u32>(pointCounts), load<u32>(pointCounts, 4))
  return POINTS + ROW * max(first, max(load<u32>(pointCounts, 8), load<u32>(pointCounts, 12)))
}

/** `stage` is the index of the first batch of its stage. */
function addBatch(plan: Plan, stage: u32): Batch {
  batchOf(plan, stage).stageEnd = ++plan.batchCount
  return batchOf(plan, plan.batchCount - 1)
}

/** Gives a batch some lanes, whose quads begin at `offset`. Returns the offset past them. */
function fillBatch(batch: Batch, lanes: usize, lanesEnd: usize, laneBytes: u32, offset: usize): usize {
  batch.lanes = lanes
  batch.lanesEnd = lanesEnd
  batch.offset = offset
  for (; lanes < lanesEnd; lanes += NUMBER) offset += bytesOfQuad(lanes + laneBytes)
  batch.offsetEnd = offset
  return offset
}

/** Turns the number of contacts of each kind in each level into the offset of its first lane. Returns the bytes of all. */
function placeLevels(places: usize, levels: u32, splits: u32): u32 {
  let bytes: u32 = 0
  let wasSingle = false
  for (let level: u32 = 0; level < levels; level++, places += KINDS * 4) {
    let count: u32 = 0
    for (let place = places; place < places + KINDS * 4; place += 4) count += load<u32>(place)
    const isSingle = count === 1 && level >= splits
    if (!isSingle || !wasSingle) bytes = wholeQuads(bytes)
    wasSingle = isSingle
    for (let place = places; place < places + KINDS * 4; place += 4) {
      const size = load<u32>(place)
      store<u32>(place, bytes)
      bytes += size * 4
    }
  }
  return wholeQuads(bytes)
}

/** Only `island`, which is the first of them, may have joints. `joints` is Jolt's list of the awake ones. */
export function createPlan(items: usize, end: usize, island: u32, joints: usize, isSplit: bool): Plan {
  const count = u32((end - items) / ITEM_BYTES)
  const sorted = count === 0 ? 0 : sortItems(items, count)
  const splits = isSplit ? split(items, sorted, count, island, joints) : 0
  const levels = stack(sorted, count, splits, isSplit)
  clearMarks(items, end)

  // The number of each kind in each level becomes the offset of its next lane, and so at last that of its end.
  const places = allocateZeros(levels * KINDS)
  for (let at = items; at < end; at += ITEM_BYTES) {
    countIn(places, changetype<Item>(at).level * KINDS + changetype<Item>(at).kind)
  }
  const laneBytes = placeLevels(places, levels, splits)
  // The number of points of each lane lies `laneBytes` after its constraint.
  const lanes = allocateZeros(laneBytes / 2)
  for (let at = items; at < end; at += ITEM_BYTES) {
    const item = changetype<Item>(at)
    const place = places + (item.level * KINDS + item.kind) * 4
    store<usize>(lanes + load<u32>(place), item.constraint)
    store<u32>(lanes + load<u32>(place) + laneBytes, (item.kind % MAX_POINTS) + 1)
    store<u32>(place, load<u32>(place) + 4)
  }

  const jointCount = jointCountOf(island)
  const mostBatches = count / (LANES * QUADS_PER_BATCH) + splits + jointCount + 1
  const plan = changetype<Plan>(allocateZeros((offsetof<Plan>() + mostBatches * offsetof<Batch>()) / 4))
  let lane = lanes
  let bytes: usize = 0
  for (let level: u32 = 0, stage: u32 = 0; level < splits; level++) {
    if (level % threadCount() === 0) stage = plan.batchCount
    const levelEnd = lanes + wholeQuads(load<u32>(places + ((level + 1) * KINDS - 1) * 4))
    while (lane < levelEnd) {
      const stop = min(lane + QUADS_PER_BATCH * NUMBER, levelEnd)
      bytes = fillBatch(addBatch(plan, stage), lane, stop, laneBytes, bytes)
      lane = stop
    }
  }
  // No two groups of joints share a body. They follow the splits that Jolt keeps, and come before the other contacts.
  for (let index: u32 = 0, stage = plan.batchCount; index < jointCount; index++) {
    addBatch(plan, stage).joint = jointOf(joints, island, index)
  }
  if (lane < lanes + laneBytes)
    bytes = fillBatch(addBatch(plan, plan.batchCount), lane, lanes + laneBytes, laneBytes, bytes)
  plan.quads = allocateForStep(u32(bytes))
  if (isSplit) plan.done = allocateZeros(1)
  return plan
}

/** Rounds up the bytes of a list of lanes. */
function wholeQuads(bytes: u32): u32 {
  return (bytes + u32(NUMBER) - 1) & ~(u32(NUMBER) - 1)
}
