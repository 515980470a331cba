// One step of gravity moves a body further than a coin is thick, so a stack of thin bodies is easily pressed together. Jolt's
// two passes over overlaps would leave it so until it fell asleep.

import { BODY_MOTION, MOTION_POSITION_ITERATIONS, RECORD_EFFORT_LIMIT, WORLD_EFFORT_LOCK } from '../src/layout'
import { lock, recordOf, unlock } from './heap'
import { OVERLAP_SHARE_OF_EFFORT, world } from './imports'

/** An overlap of more than this many slops asks for this many passes. Jolt ends them early once nothing overlaps. */
const DEEP_SLOPS: f32 = 3
const PASSES: f32 = 64

/** For a contact between two dynamic bodies, of which one is thin. As in effort.ts, the count only rises during a step. */
export function fitOverlapPasses(body1: usize, body2: usize, depth: f32, slop: f32): void {
  if (depth <= slop * DEEP_SLOPS) return
  const limit = min(load<u16>(recordOf(body1), RECORD_EFFORT_LIMIT), load<u16>(recordOf(body2), RECORD_EFFORT_LIMIT))
  const passes = u8(min(PASSES, f32(limit) * OVERLAP_SHARE_OF_EFFORT))
  const motion = load<usize>(body1, BODY_MOTION)
  lock(world + WORLD_EFFORT_LOCK)
  store<u8>(motion, max(passes, load<u8>(motion, MOTION_POSITION_ITERATIONS)), MOTION_POSITION_ITERATIONS)
  unlock(world + WORLD_EFFORT_LOCK)
}
