// Changes the solver's iterations during a step, as its contacts are found. src/effort.ts sets them between steps.
// A body's count only rises here and the system's only falls, so the order of the contacts does not matter.

import {
  BODY_MOTION,
  MOTION_ANGULAR,
  MOTION_INVERSE_MASS,
  MOTION_LINEAR,
  MOTION_POSITION_ITERATIONS,
  MOTION_VELOCITY_ITERATIONS,
  RECORD_EFFORT_LIMIT,
  RECORD_ITERATIONS,
  WORLD_EFFORT_LOCK,
  WORLD_SECONDS,
  WORLD_SYSTEM_ITERATIONS,
} from '../src/layout'
import { dot, lengthOf, lock, recordOf, unlock, x, y, z } from './heap'
import {
  HEAVY_IMPACT_SPEED,
  HEAVY_MASS_RATIO,
  IMPACT_SHARE_OF_LIMIT,
  ITERATIONS_PER_MASS_RATIO,
  OVERLAP_SHARE_OF_EFFORT,
  world,
} from './imports'

const MAX_OVERRIDE: u32 = 255
/** A body with this count takes the system's. */
const SYSTEM_COUNT: u32 = 0
/** A wheel that turns by more radians in a step gets these iterations, in an island that can afford this many. */
const FAST_WHEEL_ANGLE: f32 = 0.5
const WHEEL_ITERATIONS: u32 = 32
const SMALL_ISLAND_LIMIT: u32 = 256

function raise(motion: usize, iterations: u32): void {
  lock(world + WORLD_EFFORT_LOCK)
  const old = u32(load<u8>(motion, MOTION_VELOCITY_ITERATIONS))
  const count = old === SYSTEM_COUNT || iterations > MAX_OVERRIDE ? SYSTEM_COUNT : max(old, iterations)
  const overlaps = min(u32(f32(iterations) * OVERLAP_SHARE_OF_EFFORT), MAX_OVERRIDE)
  store<u8>(motion, count, MOTION_VELOCITY_ITERATIONS)
  store<u8>(motion, max(overlaps, u32(load<u8>(motion, MOTION_POSITION_ITERATIONS))), MOTION_POSITION_ITERATIONS)
  unlock(world + WORLD_EFFORT_LOCK)
}

/** An island that takes the system's count has met one that cannot afford it. */
function lowerSystemCount(limit: u32): void {
  const count = load<usize>(world, WORLD_SYSTEM_ITERATIONS)
  lock(world + WORLD_EFFORT_LOCK)
  store<u32>(count, min(load<u32>(count), limit))
  unlock(world + WORLD_EFFORT_LOCK)
}

/** For a contact between two dynamic bodies. `normal` is from the first toward the second. */
export function fitEffort(body1: usize, body2: usize, normal: usize): void {
  const record1 = recordOf(body1)
  const record2 = recordOf(body2)
  const limit1 = u32(load<u16>(record1, RECORD_EFFORT_LIMIT))
  const limit2 = u32(load<u16>(record2, RECORD_EFFORT_LIMIT))
  const limit = min(limit1, limit2)
  if (limit1 !== limit2 && u32(load<u8>(limit1 > limit2 ? record1 : record2, RECORD_ITERATIONS)) === SYSTEM_COUNT) {
    lowerSystemCount(limit)
  }

  const motion1 = load<usize>(body1, BODY_MOTION)
  const motion2 = load<usize>(body2, BODY_MOTION)
  const lightest = max(load<f32>(motion1, MOTION_INVERSE_MASS), load<f32>(motion2, MOTION_INVERSE_MASS))
  const heaviest = min(load<f32>(motion1, MOTION_INVERSE_MASS), load<f32>(motion2, MOTION_INVERSE_MASS))
  if (heaviest === 0 || lightest <= heaviest * HEAVY_MASS_RATIO) return
  const speed1 = dot(motion1 + MOTION_LINEAR, x(normal), y(normal), z(normal))
  if (speed1 - dot(motion2 + MOTION_LINEAR, x(normal), y(normal), z(normal)) < HEAVY_IMPACT_SPEED) return
  raise(motion1, u32(min((lightest / heaviest) * ITERATIONS_PER_MASS_RATIO, f32(limit) * IMPACT_SHARE_OF_LIMIT)))
}

/** After a step: takes back what an impact has added. */
export function resetEffort(record: usize, motion: usize): void {
  store<u16>(motion, load<u16>(record, RECORD_ITERATIONS), MOTION_VELOCITY_ITERATIONS)
}

/** Follows `resetEffort`, for a wheel on an axle that rolls on a line. With too few iterations it rocks, and its car veers. */
export function fitWheelEffort(record: usize, motion: usize): void {
  const count = u32(load<u8>(motion, MOTION_VELOCITY_ITERATIONS))
  const isFast = lengthOf(motion + MOTION_ANGULAR) * load<f32>(world, WORLD_SECONDS) > FAST_WHEEL_ANGLE
  if (!isFast || count === SYSTEM_COUNT || u32(load<u16>(record, RECORD_EFFORT_LIMIT)) < SMALL_ISLAND_LIMIT) return
  store<u8>(motion, max(count, WHEEL_ITERATIONS), MOTION_VELOCITY_ITERATIONS)
}
