// Takes an engine's results into the bodies' states, and from there into the components.

import {
  BEFORE,
  BEGINS_MOVE,
  ENTITY_MASK,
  FIELD_BYTES,
  FROM,
  HAS_FRAME,
  INVERSE_FRAMES,
  IS_DYNAMIC,
  IS_ROOT,
  LIST,
  POSE_FIELDS,
  POSE_LENGTH,
  RESULTS,
  SCALED_POSE_LENGTH,
  STATE_LENGTH,
  STATES,
  TO,
  VELOCITY_FIELDS,
  VELOCITY_LENGTH,
  WORLD,
} from '../../src/kernel/table-layout'

/** Each entry of the list is two integers, of which the first is a body. */
const ENTRY_BYTES = 8

/** Keeps three numbers of a state, and takes those of a result. The compiler unrolls no loop. */
function takeThree(before: usize, state: usize, result: usize): void {
  store<u64>(before, load<u64>(state))
  store<u64>(before, load<u64>(state, 8), 8)
  store<u64>(before, load<u64>(state, 16), 16)
  store<f64>(state, load<f32>(result))
  store<f64>(state, load<f32>(result, 4), 8)
  store<f64>(state, load<f32>(result, 8), 16)
}

/** Gives each body of the list the result whose index follows it. Returns whether all their poses are finite. */
export function takeResults(count: u32): bool {
  const states = load<usize>(STATES)
  const toBefore = load<usize>(BEFORE) - states
  const results = load<usize>(RESULTS)
  let sum: f64 = 0
  for (let entry = load<usize>(LIST), end = entry + count * ENTRY_BYTES; entry < end; entry += ENTRY_BYTES) {
    const state = states + load<u32>(entry) * STATE_LENGTH * 8
    const before = state + toBefore
    const result = results + load<u32>(entry, 4) * STATE_LENGTH * 4
    takeThree(before, state, result)
    takeThree(before + 24, state + 24, result + 12)
    takeThree(before + 48, state + 48, result + 24)
    takeThree(before + 72, state + 72, result + 36)
    store<u64>(before, load<u64>(state, 96), 96)
    store<f64>(state, load<f32>(result, 48), 96)
    sum += load<f64>(state) + load<f64>(state, 8) + (load<f64>(state, 16) + load<f64>(state, 48))
  }
  return isFinite(sum)
}

/** Writes three live fields and their copies, and returns the address of the next. */
function writeFields(first: usize, fieldBytes: usize, toCopy: usize, x: f64, y: f64, z: f64): usize {
  store<f32>(first, f32(x))
  store<f32>(first + toCopy, f32(x))
  store<f32>(first + fieldBytes, f32(y))
  store<f32>(first + fieldBytes + toCopy, f32(y))
  store<f32>(first + 2 * fieldBytes, f32(z))
  store<f32>(first + 2 * fieldBytes + toCopy, f32(z))
  return first + 3 * fieldBytes
}

function landPose(state: usize, body: u32, entity: u32, flags: u32): void {
  let x = load<f64>(state)
  let y = load<f64>(state, 8)
  let z = load<f64>(state, 16)
  let turnX = load<f64>(state, 24)
  let turnY = load<f64>(state, 32)
  let turnZ = load<f64>(state, 40)
  let turnW = load<f64>(state, 48)
  if (flags & HAS_FRAME) {
    // The arithmetic of `composePoses`, to the bit.
    const frame = load<usize>(INVERSE_FRAMES) + body * POSE_LENGTH * 8
    const armX = load<f64>(frame)
    const armY = load<f64>(frame, 8)
    const armZ = load<f64>(frame, 16)
    const crossX = 2 * (turnY * armZ - turnZ * armY)
    const crossY = 2 * (turnZ * armX - turnX * armZ)
    const crossZ = 2 * (turnX * armY - turnY * armX)
    x += armX + turnW * crossX + turnY * crossZ - turnZ * crossY
    y += armY + turnW * crossY + turnZ * crossX - turnX * crossZ
    z += armZ + turnW * crossZ + turnX * crossY - turnY * crossX
    const ownX = load<f64>(frame, 24)
    const ownY = load<f64>(frame, 32)
    const ownZ = load<f64>(frame, 40)
    const ownW = load<f64>(frame, 48)
    const nextX = turnW * ownX + turnX * ownW + turnY * ownZ - turnZ * ownY
    const nextY = turnW * ownY - turnX * ownZ + turnY * ownW + turnZ * ownX
    const nextZ = turnW * ownZ + turnX * ownY - turnY * ownX + turnZ * ownW
    turnW = turnW * ownW - turnX * ownX - turnY * ownY - turnZ * ownZ
    turnX = nextX
    turnY = nextY
    turnZ = nextZ
  }

  const to = load<usize>(TO) + entity * SCALED_POSE_LENGTH * 4
  if (flags & BEGINS_MOVE) {
    const from = load<usize>(FROM) + entity * SCALED_POSE_LENGTH * 4
    store<u64>(from, load<u64>(to))
    store<u64>(from, load<u64>(to, 8), 8)
    store<u64>(from, load<u64>(to, 16), 16)
    store<u32>(from, load<u32>(to, 24), 24)
  }
  store<f32>(to, f32(x))
  store<f32>(to, f32(y), 4)
  store<f32>(to, f32(z), 8)
  store<f32>(to, f32(turnX), 12)
  store<f32>(to, f32(turnY), 16)
  store<f32>(to, f32(turnZ), 20)
  store<f32>(to, f32(turnW), 24)
  if (!(flags & IS_DYNAMIC)) return

  const world = load<usize>(WORLD) + entity * SCALED_POSE_LENGTH * 8
  store<f64>(world, x)
  store<f64>(world, y, 8)
  store<f64>(world, z, 16)
  store<f64>(world, turnX, 24)
  store<f64>(world, turnY, 32)
  store<f64>(world, turnZ, 40)
  store<f64>(world, turnW, 48)
  if (!(flags & IS_ROOT)) return

  const fieldBytes = load<usize>(FIELD_BYTES)
  const toCopy = SCALED_POSE_LENGTH * fieldBytes
  let field = writeFields(load<usize>(POSE_FIELDS) + 4 * entity, fieldBytes, toCopy, x, y, z)
  field = writeFields(field, fieldBytes, toCopy, turnX, turnY, turnZ)
  store<f32>(field, f32(turnW))
  store<f32>(field + toCopy, f32(turnW))
}

function landVelocity(state: usize, entity: u32): void {
  const fieldBytes = load<usize>(FIELD_BYTES)
  const toCopy = VELOCITY_LENGTH * fieldBytes
  let field = load<usize>(VELOCITY_FIELDS) + 4 * entity
  field = writeFields(field, fieldBytes, toCopy, load<f64>(state, 56), load<f64>(state, 64), load<f64>(state, 72))
  writeFields(field, fieldBytes, toCopy, load<f64>(state, 80), load<f64>(state, 88), load<f64>(state, 96))
}

/** Shows the state of each body of the list on the entity that follows it, as the bits above that say. */
export function land(count: u32): void {
  const states = load<usize>(STATES)
  for (let entry = load<usize>(LIST), end = entry + count * ENTRY_BYTES; entry < end; entry += ENTRY_BYTES) {
    const body = load<u32>(entry)
    const flags = load<u32>(entry, 4)
    const state = states + body * STATE_LENGTH * 8
    inline.always(landPose(state, body, flags & ENTITY_MASK, flags))
    if (flags & IS_DYNAMIC) inline.always(landVelocity(state, flags & ENTITY_MASK))
  }
}
