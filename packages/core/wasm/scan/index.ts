// Finds where the game has written to live fields. JavaScript takes three times as long, and this is most of the frame of
// a level at rest.

const LINE_BYTES: usize = 64

/** The first cache line from `first` to `last` that differs from the line `distance` further on, or else one past `last`. */
export function findDifference(first: u32, last: u32, distance: u32): u32 {
  let line = first
  for (; line <= last; line++) {
    const a = line * LINE_BYTES
    const b = (line + distance) * LINE_BYTES
    const low = (load<i64>(a) ^ load<i64>(b)) | (load<i64>(a, 8) ^ load<i64>(b, 8))
    const lowMiddle = (load<i64>(a, 16) ^ load<i64>(b, 16)) | (load<i64>(a, 24) ^ load<i64>(b, 24))
    const highMiddle = (load<i64>(a, 32) ^ load<i64>(b, 32)) | (load<i64>(a, 40) ^ load<i64>(b, 40))
    const high = (load<i64>(a, 48) ^ load<i64>(b, 48)) | (load<i64>(a, 56) ^ load<i64>(b, 56))
    if ((low | lowMiddle | highMiddle | high) !== 0) break
  }
  return line
}
