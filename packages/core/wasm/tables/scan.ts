// Finds where the game has written to live fields, which is most of the frame of a level at rest.

import { FIELD_BYTES, LINE_BYTES, LIST } from '../../src/kernel/table-layout'

const FLOATS_PER_LINE = LINE_BYTES / 4

function linesDiffer(a: usize, b: usize): bool {
  if (ASC_FEATURE_SIMD) {
    const front = v128.or(v128.xor(v128.load(a), v128.load(b)), v128.xor(v128.load(a, 16), v128.load(b, 16)))
    const back = v128.or(v128.xor(v128.load(a, 32), v128.load(b, 32)), v128.xor(v128.load(a, 48), v128.load(b, 48)))
    return v128.any_true(v128.or(front, back))
  }
  const low = (load<i64>(a) ^ load<i64>(b)) | (load<i64>(a, 8) ^ load<i64>(b, 8))
  const lowMiddle = (load<i64>(a, 16) ^ load<i64>(b, 16)) | (load<i64>(a, 24) ^ load<i64>(b, 24))
  const highMiddle = (load<i64>(a, 32) ^ load<i64>(b, 32)) | (load<i64>(a, 40) ^ load<i64>(b, 40))
  const high = (load<i64>(a, 48) ^ load<i64>(b, 48)) | (load<i64>(a, 56) ^ load<i64>(b, 56))
  return (low | lowMiddle | highMiddle | high) !== 0
}

/** A bit for each float of a line that differs. */
function findFloats(a: usize, b: usize): u32 {
  let bits: u32 = 0
  for (let index = 0; index < FLOATS_PER_LINE; index++) {
    bits |= u32(load<f32>(a + 4 * index) !== load<f32>(b + 4 * index)) << index
  }
  return bits
}

/** Lists, in rising order, the entities up to `highest` with a field that differs from its copy, and returns how many. */
export function findWrites(fields: usize, fieldCount: u32, highest: u32): u32 {
  const fieldBytes = load<usize>(FIELD_BYTES)
  const toCopy = fieldCount * fieldBytes
  const lineCount = highest / FLOATS_PER_LINE + 1
  const list = load<usize>(LIST)
  // The bits of each line wait beyond the longest list that there can be.
  const marks = list + 4 * (highest + 1)
  for (let line: u32 = 0; line < lineCount; line++) store<u16>(marks + 2 * line, 0)
  for (let field = fields; field < fields + toCopy; field += fieldBytes) {
    for (let at = field, end = field + lineCount * LINE_BYTES; at < end; at += LINE_BYTES) {
      if (!linesDiffer(at, at + toCopy)) continue
      const mark = marks + 2 * ((at - field) / LINE_BYTES)
      if (load<u16>(mark) !== 0xffff) store<u16>(mark, load<u16>(mark) | findFloats(at, at + toCopy))
    }
  }
  let count: u32 = 0
  for (let line: u32 = 0; line < lineCount; line++) {
    for (let bits = u32(load<u16>(marks + 2 * line)); bits !== 0; bits &= bits - 1) {
      const entity = line * FLOATS_PER_LINE + ctz(bits)
      if (entity <= highest) store<u32>(list + 4 * count++, entity)
    }
  }
  return count
}
