// Bullet's searches have tolerances of a centimetre built in, at which the normal between two coins is anything at all.
// So each pair is enlarged for its test. A power of two changes no bit of a shape once it is undone.

import type { WorldPart } from '../body.js'
import type { Heap } from '../heap.js'
import * as layout from '../layout.js'
import { MAX_SKIN, MAX_SKIN_SHARE } from '../shapes.js'

const { BOX_CORE, HULL_TYPE, SHAPE_MARGIN, SHAPE_SCALE, SHAPE_TYPE, TRIANGLE_CORNERS, TRIANGLE_TYPE, VECTOR_WORDS } =
  layout

/** Metres. While the cores are this far apart, Bullet trusts its first search, which is the faster and the more exact. */
const LEAST_SKIN = 0.0125
const MAX_MAGNIFICATION = 256

/** The power of two by which to enlarge a pair whose thinner part is this one. */
export function magnificationFor({ innerRadius }: WorldPart): number {
  const skin = Math.min(MAX_SKIN, MAX_SKIN_SHARE * innerRadius)
  let factor = 1
  while (skin * factor < LEAST_SKIN && factor < MAX_MAGNIFICATION) factor *= 2
  return factor
}

/** Enlarges the convex shape at `at` by a whole `factor`, or with `undo` shrinks it again. */
export function magnifyShape({ floats, ints }: Heap, at: number, factor: number, undo: boolean): void {
  const scale = undo ? 1 / factor : factor
  const type = ints[at + SHAPE_TYPE]
  // The sizes of a sphere, a capsule and a cylinder lie where those of a box do.
  const first = at + (type === TRIANGLE_TYPE ? TRIANGLE_CORNERS : type === HULL_TYPE ? SHAPE_SCALE : BOX_CORE)
  const end = first + (type === TRIANGLE_TYPE ? 3 * VECTOR_WORDS : 3)
  for (let word = first; word < end; word++) floats[word] *= scale
  floats[at + SHAPE_MARGIN] *= scale
}
