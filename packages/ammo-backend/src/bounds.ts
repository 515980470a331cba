// The bounds of a part, in its record.

import { CONTACT_RANGE } from '@bitphys/core/backend'
import type { WorldPart } from './body.js'
import * as layout from './layout.js'
import * as records from './records.js'

const { VECTOR_WORDS } = layout
const { BODY_BASIS, BODY_ORIGIN, PART_BOX, PART_LEAF_BOX, PART_RADIUS } = records

const MARGIN = CONTACT_RANGE / 2

/** Writes the box of a part at its pose, with half the contact range around it. */
export function writeBounds(floats: Float32Array, { at, type, bounds }: WorldPart): void {
  const isRound = type === 'sphere' || type === 'capsule'
  for (let axis = 0; axis < 3; axis++) {
    const row = at + BODY_BASIS + axis * VECTOR_WORDS
    let middle = floats[at + BODY_ORIGIN + axis]
    let reach = MARGIN
    if (isRound) {
      reach += bounds[3] + (bounds[4] - bounds[3]) * Math.abs(floats[row + 1])
    } else {
      for (let local = 0; local < 3; local++) {
        const share = floats[row + local] / 2
        middle += share * (bounds[local + 3] + bounds[local])
        reach += Math.abs(share) * (bounds[local + 3] - bounds[local])
      }
    }
    floats[at + PART_BOX + axis] = middle - reach
    floats[at + PART_BOX + 3 + axis] = middle + reach
  }
}

export function isWithinLeaf(floats: Float32Array, at: number): boolean {
  const box = at + PART_BOX
  const leaf = at + PART_LEAF_BOX
  return (
    floats[box] >= floats[leaf] &&
    floats[box + 1] >= floats[leaf + 1] &&
    floats[box + 2] >= floats[leaf + 2] &&
    floats[box + 3] <= floats[leaf + 3] &&
    floats[box + 4] <= floats[leaf + 4] &&
    floats[box + 5] <= floats[leaf + 5]
  )
}

/** Has no branches: they would often be mispredicted, which delays the loads of the next pair's boxes. */
export function boxesOverlap(floats: Float32Array, atA: number, atB: number): boolean {
  const a = atA + PART_BOX
  const b = atB + PART_BOX
  const x = Number(floats[a] <= floats[b + 3]) & Number(floats[b] <= floats[a + 3])
  const y = Number(floats[a + 1] <= floats[b + 4]) & Number(floats[b + 1] <= floats[a + 4])
  const z = Number(floats[a + 2] <= floats[b + 5]) & Number(floats[b + 2] <= floats[a + 5])
  return (x & y & z) === 1
}

/** Whether the spheres around two parts are within the contact range. */
export function spheresMeet(floats: Float32Array, a: number, b: number): boolean {
  const x = floats[a + BODY_ORIGIN] - floats[b + BODY_ORIGIN]
  const y = floats[a + BODY_ORIGIN + 1] - floats[b + BODY_ORIGIN + 1]
  const z = floats[a + BODY_ORIGIN + 2] - floats[b + BODY_ORIGIN + 2]
  const reach = floats[a + PART_RADIUS] + floats[b + PART_RADIUS] + CONTACT_RANGE
  return x * x + y * y + z * z <= reach * reach
}
