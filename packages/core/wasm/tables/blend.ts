// Writes `RenderTransform` between an entity's poses at the last two ticks, by lerp and slerp.

import { ALPHA, FIELD_BYTES, FROM, LIST, OUTPUT, SCALED_POSE_LENGTH, TO } from '../../src/kernel/table-layout'

/** Above this cosine of half the angle, a normalised lerp is within 2e-7 rad of the slerp and much cheaper. */
const NEARLY_PARALLEL: f64 = 0.99985
/** Below the rounding of `RenderTransform`. */
const SLERP_PRECISION: f64 = 1e-7

/** Measured from `to`, so that a number which has not changed comes out exactly. */
function lerp(from: usize, to: usize, fromShare: f64): f32 {
  const end = f64(load<f32>(to))
  return f32(end + (f64(load<f32>(from)) - end) * fromShare)
}

/** An entity that has not moved in the last tick comes with its bits inverted. */
export function blend(entry: i32): void {
  const entity = entry < 0 ? ~entry : entry
  const from = load<usize>(FROM) + entity * SCALED_POSE_LENGTH * 4
  const to = load<usize>(TO) + entity * SCALED_POSE_LENGTH * 4
  const output = load<usize>(OUTPUT) + 4 * entity
  const fieldBytes = load<usize>(FIELD_BYTES)
  let toShare = entry < 0 ? 1 : load<f64>(ALPHA)
  let fromShare = 1 - toShare
  store<f32>(output, lerp(from, to, fromShare))
  store<f32>(output + fieldBytes, lerp(from + 4, to + 4, fromShare))
  store<f32>(output + 2 * fieldBytes, lerp(from + 8, to + 8, fromShare))
  store<f32>(output + 7 * fieldBytes, lerp(from + 28, to + 28, fromShare))
  store<f32>(output + 8 * fieldBytes, lerp(from + 32, to + 32, fromShare))
  store<f32>(output + 9 * fieldBytes, lerp(from + 36, to + 36, fromShare))

  const fromX = f64(load<f32>(from, 12))
  const fromY = f64(load<f32>(from, 16))
  const fromZ = f64(load<f32>(from, 20))
  const fromW = f64(load<f32>(from, 24))
  const toX = f64(load<f32>(to, 12))
  const toY = f64(load<f32>(to, 16))
  const toZ = f64(load<f32>(to, 20))
  const toW = f64(load<f32>(to, 24))
  const dot = fromX * toX + fromY * toY + fromZ * toZ + fromW * toW
  if (abs(dot) < NEARLY_PARALLEL) {
    // A slerp weighs each end by sin(share × angle) / sin(angle), which is this series in cos(angle) − 1.
    const fromSquared = fromShare * fromShare
    const toSquared = toShare * toShare
    for (let n: f64 = 1, fromTerm = fromShare, toTerm = toShare; fromTerm + toTerm > SLERP_PRECISION; n++) {
      const factor = (1 - abs(dot)) / (n * (2 * n + 1))
      fromTerm *= (n * n - fromSquared) * factor
      toTerm *= (n * n - toSquared) * factor
      fromShare += fromTerm
      toShare += toTerm
    }
  }
  if (dot < 0) fromShare = -fromShare
  const x = fromX * fromShare + toX * toShare
  const y = fromY * fromShare + toY * toShare
  const z = fromZ * fromShare + toZ * toShare
  const w = fromW * fromShare + toW * toShare
  const factor = 1 / sqrt(x * x + y * y + z * z + w * w)
  store<f32>(output + 3 * fieldBytes, f32(x * factor))
  store<f32>(output + 4 * fieldBytes, f32(y * factor))
  store<f32>(output + 5 * fieldBytes, f32(z * factor))
  store<f32>(output + 6 * fieldBytes, f32(w * factor))
}

/** Blends the entries of the list. */
export function blendAll(count: u32): void {
  for (let entry = load<usize>(LIST), end = entry + 4 * count; entry < end; entry += 4) {
    inline.always(blend(load<i32>(entry)))
  }
}
