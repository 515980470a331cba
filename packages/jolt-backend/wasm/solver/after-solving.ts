// What Jolt does for each awake body once it has its new pose: its bounds, its test for sleep, and the end of its forces.
// Every sum and product is taken in Jolt's order, and so gives its bits.

import {
  BODY_BOUNDS,
  BODY_MOTION,
  BODY_POSITION,
  BODY_ROTATION,
  BODY_SHAPE,
  BOX_HALF_EXTENTS,
  BROAD_PHASE_BOUNDS_CHANGED,
  CAPSULE_HALF_HEIGHT,
  CAPSULE_RADIUS,
  ISLANDS_BODY_LIST,
  MATRIX_POSITION,
  MOTION_CAN_SLEEP,
  MOTION_FORCE,
  MOTION_SLEEP_SPHERES,
  MOTION_SLEEP_TIMER,
  PHYSICS_SLEEP_SPEED,
  PHYSICS_SLEEP_TIME,
  SCRATCH_POLYGONS,
  SHAPE_BOX,
  SHAPE_CAPSULE,
  SHAPE_LOCAL_BOUNDS,
  SHAPE_SPHERE,
  SHAPE_TYPE,
  SHAPE_WORLD_BOUNDS,
  SPHERE_RADIUS,
  SYSTEM_BODY_LIST,
  VECTOR_BYTES,
  WORLD_SECONDS,
} from '../../src/layout'
import { bodyAt, fetchAdd, methodOf, x, y, z } from '../heap'
import { broadPhase, joltDeactivateBodies, system, world } from '../imports'
import { scratchAt } from '../scratch'
import { FOURTH, settingAt } from './constraints'
import { islandCount, startIn } from './islands'
import { add, mul, sub } from './lanes'
import { dot3, storeAxes, withZ } from './vectors'

const ISLANDS_AT_A_TIME: u32 = 64

// Scratch space begins with the body's transform.
const SCALE: usize = MATRIX_POSITION + VECTOR_BYTES
const BOX: usize = SCALE + VECTOR_BYTES

/** One of three axes, times the number at an address. */
function scaledAxis(axes: usize, axis: usize, length: usize): v128 {
  return mul(v128.load(axes + axis * VECTOR_BYTES), v128.load32_splat(length))
}

function storeBounds(body: usize, least: v128, most: v128): void {
  v128.store(body, withZ(least), BODY_BOUNDS)
  v128.store(body, withZ(most), BODY_BOUNDS + VECTOR_BYTES)
}

function updateBounds(body: usize, shape: usize, scratch: usize): void {
  const center = v128.load(body, BODY_POSITION)
  const type = load<u8>(shape, SHAPE_TYPE)
  if (type === SHAPE_SPHERE) {
    const radius = v128.load32_splat(shape, SPHERE_RADIUS)
    storeBounds(body, sub(center, radius), add(center, radius))
    return
  }
  inline.always(storeAxes(scratch, v128.load(body, BODY_ROTATION)))
  if (type === SHAPE_BOX) {
    const half = shape + BOX_HALF_EXTENTS
    const flat = add(f32x4.abs(scaledAxis(scratch, 0, half)), f32x4.abs(scaledAxis(scratch, 1, half + 4)))
    const reach = add(flat, f32x4.abs(scaledAxis(scratch, 2, half + 8)))
    storeBounds(body, sub(center, reach), add(center, reach))
  } else if (type === SHAPE_CAPSULE) {
    const shaft = f32x4.abs(scaledAxis(scratch, 1, shape + CAPSULE_HALF_HEIGHT))
    const radius = v128.load32_splat(shape, CAPSULE_RADIUS)
    storeBounds(body, sub(sub(center, shaft), radius), add(add(center, shaft), radius))
  } else {
    v128.store(scratch, f32x4.replace_lane(center, 3, 1), MATRIX_POSITION)
    v128.store(scratch, f32x4.splat(1), SCALE)
    call_indirect<void>(methodOf(shape, SHAPE_WORLD_BOUNDS), scratch + BOX, shape, scratch, scratch + SCALE)
    storeBounds(body, v128.load(scratch, BOX), v128.load(scratch, BOX + VECTOR_BYTES))
  }
}

/** Grows a sphere to hold a point, and returns its radius. */
function enclose(sphere: usize, point: v128): f32 {
  const center = v128.load(sphere)
  const radius = load<f32>(sphere, FOURTH)
  const away = sub(point, center)
  const squared = dot3(away, away)
  if (!(squared > radius * radius)) return radius
  const distance = sqrt(squared)
  const grown = (radius + distance) * 0.5
  v128.store(sphere, f32x4.replace_lane(add(center, mul(away, f32x4.splat((grown - radius) / distance))), 3, grown))
  return grown
}

/** Whether three points of a body have stayed put for long enough: its centre, and the ends of its two longest axes. */
function hasRested(body: usize, shape: usize, motion: usize, scratch: usize): bool {
  const half = scratch + BOX
  call_indirect<void>(methodOf(shape, SHAPE_LOCAL_BOUNDS), half, shape)
  v128.store(half, mul(sub(v128.load(half, VECTOR_BYTES), v128.load(half)), f32x4.splat(0.5)))
  inline.always(storeAxes(scratch, v128.load(body, BODY_ROTATION)))
  const shortest = min(x(half), y(half)) > z(half) ? 2 : x(half) < y(half) ? 0 : 1
  const firstAxis: usize = shortest === 0 ? 1 : 0
  const secondAxis: usize = shortest === 2 ? 1 : 2
  const center = v128.load(body, BODY_POSITION)
  const first = add(center, scaledAxis(scratch, firstAxis, half + firstAxis * 4))
  const second = add(center, scaledAxis(scratch, secondAxis, half + secondAxis * 4))

  const sleepTime = load<f32>(settingAt(PHYSICS_SLEEP_TIME))
  const limit = sleepTime * load<f32>(settingAt(PHYSICS_SLEEP_SPEED))
  const spheres = motion + MOTION_SLEEP_SPHERES
  if (
    enclose(spheres, center) > limit ||
    enclose(spheres + VECTOR_BYTES, first) > limit ||
    enclose(spheres + 2 * VECTOR_BYTES, second) > limit
  ) {
    v128.store(spheres, f32x4.replace_lane(center, 3, 0))
    v128.store(spheres, f32x4.replace_lane(first, 3, 0), VECTOR_BYTES)
    v128.store(spheres, f32x4.replace_lane(second, 3, 0), 2 * VECTOR_BYTES)
    store<f32>(motion, 0, MOTION_SLEEP_TIMER)
    return false
  }
  const rested = load<f32>(motion, MOTION_SLEEP_TIMER) + load<f32>(world, WORLD_SECONDS)
  store<f32>(motion, rested, MOTION_SLEEP_TIMER)
  return rested >= sleepTime
}

/** Takes islands from a counter until none is left. Here they count in the order of their bodies, not by size. */
export function finishIslands(counter: usize): void {
  const scratch = scratchAt(SCRATCH_POLYGONS)
  const count = islandCount()
  for (let first = fetchAdd(counter, ISLANDS_AT_A_TIME); first < count; first = fetchAdd(counter, ISLANDS_AT_A_TIME)) {
    const start = startIn(ISLANDS_BODY_LIST, first)
    let joltId = start
    for (let island = first, last = min(first + ISLANDS_AT_A_TIME, count); island < last; island++) {
      const joltIds = joltId
      let isAtRest = true
      for (const end = startIn(ISLANDS_BODY_LIST, island + 1); joltId < end; joltId += 4) {
        const body = bodyAt(joltId)
        const shape = load<usize>(body, BODY_SHAPE)
        const motion = load<usize>(body, BODY_MOTION)
        updateBounds(body, shape, scratch)
        if (!load<bool>(motion, MOTION_CAN_SLEEP) || !hasRested(body, shape, motion, scratch)) isAtRest = false
        // The torque follows the force.
        v128.store(motion, f32x4.splat(0), MOTION_FORCE)
        store<u64>(motion, 0, MOTION_FORCE + VECTOR_BYTES)
      }
      if (isAtRest) joltDeactivateBodies(system + SYSTEM_BODY_LIST, joltIds, u32(joltId - joltIds) / 4)
    }
    call_indirect<void>(
      methodOf(broadPhase, BROAD_PHASE_BOUNDS_CHANGED),
      broadPhase,
      start,
      (joltId - start) / 4,
      false,
    )
  }
}
