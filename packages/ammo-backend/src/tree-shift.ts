// Moves Bullet's trees with the origin. Taking each entry out and putting it back would cost several times as much.

import { CONTACT_RANGE, type Vec3 } from '@bitphys/core/backend'
import type { WorldPart } from './body.js'
import { writeBounds } from './bounds.js'
import type { Heap } from './heap.js'
import {
  BROAD_PHASE_MOVING_ROOT,
  BROAD_PHASE_RESTING_ROOT,
  NODE_CHILDREN,
  PROXY_BOX,
  PROXY_LEAF,
  VECTOR_WORDS,
} from './layout.js'
import { PART_BOX, PART_LEAF_BOX } from './records.js'

/** Metres. A box that reaches no further out of its leaf has only been rounded otherwise, and meets nothing new. */
const ROUNDING = CONTACT_RANGE / 4

/** For a part that has its new pose. Returns false if it has also moved, and so must be placed once the trees are refitted. */
export function shiftLeaf({ floats, ints }: Heap, part: WorldPart, offset: Vec3): boolean {
  const leaf = ints[(part.proxy >> 2) + PROXY_LEAF] >> 2
  const given = (part.proxy >> 2) + PROXY_BOX
  const box = part.at + PART_BOX
  const copy = part.at + PART_LEAF_BOX
  const isSettled = floats[copy] === Infinity
  writeBounds(floats, part)
  let fits = true
  for (let axis = 0; axis < 3; axis++) {
    floats[leaf + axis] -= offset[axis]
    floats[leaf + VECTOR_WORDS + axis] -= offset[axis]
    fits &&= floats[box + axis] > floats[leaf + axis] - ROUNDING
    fits &&= floats[box + 3 + axis] < floats[leaf + VECTOR_WORDS + axis] + ROUNDING
  }
  for (let axis = 0; axis < 3 && fits; axis++) {
    floats[leaf + axis] = floats[given + axis] = floats[copy + axis] = floats[box + axis]
    floats[copy + 3 + axis] = floats[box + 3 + axis]
    floats[leaf + VECTOR_WORDS + axis] = floats[given + VECTOR_WORDS + axis] = floats[box + 3 + axis]
  }
  if (isSettled || !fits) floats[copy] = Infinity
  return fits
}

/** Fits each node of a broad phase around its children. */
export function refitTrees({ floats, ints }: Heap, broadPhase: number): void {
  const roots = [BROAD_PHASE_MOVING_ROOT, BROAD_PHASE_RESTING_ROOT].map((root) => ints[(broadPhase >> 2) + root] >> 2)
  const isInner = (node: number): boolean => node !== 0 && ints[node + NODE_CHILDREN + 1] !== 0
  const parentsFirst = roots.filter(isInner)
  for (const node of parentsFirst) {
    for (let side = 0; side < 2; side++) {
      const child = ints[node + NODE_CHILDREN + side] >> 2
      if (isInner(child)) parentsFirst.push(child)
    }
  }
  for (const node of parentsFirst.reverse()) {
    const a = ints[node + NODE_CHILDREN] >> 2
    const b = ints[node + NODE_CHILDREN + 1] >> 2
    for (let low = 0, high = VECTOR_WORDS; low < 3; low++, high++) {
      floats[node + low] = Math.min(floats[a + low], floats[b + low])
      floats[node + high] = Math.max(floats[a + high], floats[b + high])
    }
  }
}
