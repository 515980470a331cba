// Reads Jolt's islands, which are numbered from the large to the small. Its constraints here are always groups of joints.

import {
  ARENA_BASE,
  BODY_MOTION,
  CONSTRAINT_ITERATIONS,
  ISLANDS_BY_SIZE,
  ISLANDS_CONTACT_COUNT,
  ISLANDS_CONTACT_LIST,
  ISLANDS_COUNT,
  ISLANDS_JOINT_COUNT,
  ISLANDS_JOINT_LIST,
  MOTION_AWAKE_INDEX,
  MOTION_VELOCITY_ITERATIONS,
  PHYSICS_POSITION_ITERATIONS,
  PHYSICS_VELOCITY_ITERATIONS,
  SYSTEM_CONSTRAINT_OFFSETS,
  SYSTEM_ISLANDS,
  TYPE_DYNAMIC,
} from '../../src/layout'
import { typeOf } from '../heap'
import { marks, system } from '../imports'
import {
  ARM_2_AND_IMPULSE,
  BODY_2,
  FIRST_POINT,
  FOURTH,
  FRICTION_IMPULSES_AND_COUNT,
  POINT_BYTES,
  SORT_KEY,
  settingAt,
} from './constraints'
import { MAX_POINTS } from './quad'

/** What planning needs of a constraint. */
@unmanaged
export class Item {
  sortKey: u64
  constraint: usize
  /** The address of the mark of each dynamic body. With only one, both are its. */
  mark1: usize
  mark2: usize
  /** Its number of points less one, plus `MAX_POINTS` if it starts with no load. Alike contacts make cheaper quads. */
  kind: u32
  level: u32
}

export const ITEM_BYTES: usize = 32
export const KINDS: u32 = 2 * MAX_POINTS

/** The iterations of the island that was last read. Wasm globals belong to one thread. */
export let velocityIterations: u32 = 0
export let positionIterations: u32 = 0

/** Where an island's part of a list begins. `index` is the island's place in the lists, which are not sorted by size. */
export function startIn(list: usize, index: u32): usize {
  const start = load<usize>(system + SYSTEM_ISLANDS + list)
  return index === 0 ? start : start + load<u32>(load<usize>(system + SYSTEM_ISLANDS + list, 4) + index * 4 - 4) * 4
}

/** Where an island's part of a list begins, or with `side` 1, where it ends. */
function boundOf(list: usize, island: u32, side: u32): usize {
  return startIn(list, load<u32>(load<usize>(system, SYSTEM_ISLANDS + ISLANDS_BY_SIZE) + island * 4) + side)
}

function lengthIn(list: usize, island: u32): u32 {
  return u32(boundOf(list, island, 1) - boundOf(list, island, 0)) / 4
}

export function islandCount(): u32 {
  return load<u32>(system, SYSTEM_ISLANDS + ISLANDS_COUNT)
}

export function contactCountOf(island: u32): u32 {
  return load<u32>(system, SYSTEM_ISLANDS + ISLANDS_CONTACT_COUNT) === 0 ? 0 : lengthIn(ISLANDS_CONTACT_LIST, island)
}

export function jointCountOf(island: u32): u32 {
  return load<u32>(system, SYSTEM_ISLANDS + ISLANDS_JOINT_COUNT) === 0 ? 0 : lengthIn(ISLANDS_JOINT_LIST, island)
}

/** `joints` is Jolt's list of the awake ones. */
export function jointOf(joints: usize, island: u32, index: u32): usize {
  return load<usize>(joints + load<u32>(boundOf(ISLANDS_JOINT_LIST, island, 0) + index * 4) * 4)
}

/** Raises the iterations to the two that a body or a joint asks for. With 0, it asks for the system's. */
function askFor(counts: usize): void {
  const velocities = u32(load<u8>(counts))
  const positions = u32(load<u8>(counts, 1))
  velocityIterations = max(velocityIterations, velocities || load<u32>(settingAt(PHYSICS_VELOCITY_ITERATIONS)))
  positionIterations = max(positionIterations, positions || load<u32>(settingAt(PHYSICS_POSITION_ITERATIONS)))
}

function markOf(body: usize): usize {
  const motion = load<usize>(body, BODY_MOTION)
  askFor(motion + MOTION_VELOCITY_ITERATIONS)
  return marks + load<u32>(motion, MOTION_AWAKE_INDEX) * 4
}

function kindOf(constraint: usize): u32 {
  const count = load<u32>(constraint, FRICTION_IMPULSES_AND_COUNT + FOURTH)
  let impulseBits: u32 = 0
  for (let point = constraint; point < constraint + count * POINT_BYTES; point += POINT_BYTES) {
    impulseBits |= load<u32>(point, FIRST_POINT + ARM_2_AND_IMPULSE + FOURTH)
  }
  return count - 1 + MAX_POINTS * u32(impulseBits === 0)
}

/** Writes an item for each contact of an island, and finds its iterations. Returns the address after the last item. */
export function readIsland(island: u32, joints: usize, items: usize): usize {
  velocityIterations = 0
  positionIterations = 0
  for (let index: u32 = 0, count = jointCountOf(island); index < count; index++) {
    askFor(jointOf(joints, island, index) + CONSTRAINT_ITERATIONS)
  }
  const end = items + contactCountOf(island) * ITEM_BYTES
  if (end === items) return end
  const offsets = load<usize>(system, SYSTEM_CONSTRAINT_OFFSETS)
  for (let entry = boundOf(ISLANDS_CONTACT_LIST, island, 0); items < end; entry += 4, items += ITEM_BYTES) {
    const constraint = ARENA_BASE + load<u32>(offsets + load<u32>(entry) * 4)
    const body1 = load<usize>(constraint)
    const body2 = load<usize>(constraint, BODY_2)
    const item = changetype<Item>(items)
    item.sortKey = load<u64>(constraint, SORT_KEY)
    item.constraint = constraint
    item.mark1 = inline.always(markOf(typeOf(body1) === TYPE_DYNAMIC ? body1 : body2))
    item.mark2 = inline.always(markOf(typeOf(body2) === TYPE_DYNAMIC ? body2 : body1))
    item.kind = kindOf(constraint)
  }
  return end
}
