// A step comes to each group once for its velocities and once for its poses, and finds it out of the cache both times.
// Loads that nothing waits for are fetched many at a time, where the solver's own would be fetched one by one.

import { Group, Joint } from './records'

const LINE_BYTES: usize = 64

function touch(from: usize, to: usize): u32 {
  let sum: u32 = 0
  for (let at = from; at < to; at += LINE_BYTES) sum += load<u8>(at)
  return sum
}

export function prefetch(group: Group): void {
  let sum = touch(group.bodies, group.jointsEnd)
  for (let at = group.joints; at < group.jointsEnd; at += 4) {
    const joint = load<Joint>(at)
    sum += touch(changetype<usize>(joint), changetype<usize>(joint.axis(0)))
    sum += touch(changetype<usize>(joint.block(0)), changetype<usize>(joint.block(joint.blockCount)))
  }
  // The compiler would drop loads whose result is not kept.
  group.prefetched = u8(sum)
}
