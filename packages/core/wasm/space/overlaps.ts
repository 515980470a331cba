// Settles most of a sensor's pairs by where the centre of the smaller shape lies.

import { APART, HULL, LEEWAY, OVERLAPPING, TRIANGLE, UNSURE } from '../../src/kernel/space-layout'
import { TOUCH_DEPTH, TOUCH_GAP } from '../../src/kernel/tolerances'
import { least } from '../math'
import { Vector } from '../vector'
import { Collider, colliderAt, findAxes, findPosition, position, toLocal } from './parts'
import { distanceFrom } from './point-distance'
import { findWithin, foundAt } from './search'
import { Tree } from './tree'

/** With more pairs of parts than this, it is left to the exact test. */
const MAX_PAIRS = 64

const centre = changetype<Vector>(memory.data(24, 8))
/** The metres by which either could move and leave the last verdict as it is, unless that is `UNSURE`. */
let margin: f64 = 0

function judgeParts(small: Collider, smallIndex: i32, large: Collider, largeIndex: i32): i32 {
  const ball = small.partAt(smallIndex)
  const solid = large.partAt(largeIndex)
  if (ball.kind >= TRIANGLE || solid.kind >= TRIANGLE) return UNSURE
  findPosition(small, ball)
  centre.copy(position)
  findPosition(large, solid)
  findAxes(large, solid)
  toLocal(centre, centre)
  const distance = distanceFrom(solid, centre)
  margin = distance - (ball.outerRadius + 2 * TOUCH_GAP)
  if (margin > 0) return APART
  margin = (solid.kind === HULL ? 0 : ball.innerRadius) - TOUCH_DEPTH - distance
  return margin > 0 ? OVERLAPPING : UNSURE
}

function judge(a: Collider, b: Collider): i32 {
  if (a.partCount * b.partCount > MAX_PAIRS) return UNSURE
  let verdict = APART
  let leastMargin = Infinity
  for (let i = 0; i < a.partCount; i++) {
    for (let k = 0; k < b.partCount; k++) {
      const isSmaller = a.partAt(i).outerRadius <= b.partAt(k).outerRadius
      const found = isSmaller ? judgeParts(a, i, b, k) : judgeParts(b, k, a, i)
      if (found === OVERLAPPING) return found
      if (found === UNSURE) verdict = found
      leastMargin = least(leastMargin, margin)
    }
  }
  margin = leastMargin
  return verdict
}

/**
 * As `findWithin`, and leaves beside each collider whether it overlaps `id`, or is more than a touch away. It lowers `LEEWAY`
 * to how far `id` can move without changing any of that.
 */
export function findOverlaps(tree: Tree, table: usize, id: i32): i32 {
  const count = findWithin(tree)
  for (let index = 0; index < count; index++) {
    const other = load<i32>(foundAt(index))
    const verdict = other === id ? APART : judge(colliderAt(table, id), colliderAt(table, other))
    store<i32>(foundAt(index), verdict, 4)
    if (other !== id) store<f64>(LEEWAY, verdict === UNSURE ? 0 : least(load<f64>(LEEWAY), margin))
  }
  return count
}
