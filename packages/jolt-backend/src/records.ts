// A record holds the data of a body that the step module needs and Jolt does not keep.

import type { BodyDescription, BodyPart } from '@bitphys/core/backend'
import type { Colliders } from './colliders.js'
import type { Heap } from './heap.js'
import {
  PART_BYTES,
  PART_CENTER,
  PART_COLLIDER,
  PART_HALF_EXTENTS,
  PART_ROLLING_RADIUS,
  PART_ROTATION,
  RECORD_ANGULAR_DAMPING,
  RECORD_COLLIDER_SPAN,
  RECORD_FILTERED,
  RECORD_LINEAR_DAMPING,
  RECORD_PART_COUNT,
  RECORD_PART_MASK,
  RECORD_PARTS,
  RECORD_SLOP,
} from './layout.js'
import { PENETRATION_SLOP, slopOf } from './slop.js'

/** How many parts, from the first, must be looked at to see every collider. More than one if there are several. */
export function colliderSpan(parts: readonly BodyPart[]): number {
  let span = parts.length
  while (span > 1 && parts[span - 1].collider === parts[span - 2].collider) span--
  return span
}

function writePart(heap: Heap, address: number, { collider, geometry, position, rotation }: BodyPart): void {
  const { bounds } = geometry
  const { floats } = heap
  heap.ints[(address + PART_COLLIDER) >> 2] = collider
  floats[(address + PART_ROLLING_RADIUS) >> 2] = 'radius' in geometry ? geometry.radius : 0
  heap.writeFloats(address + PART_ROTATION, rotation, 0, 4)
  for (let axis = 0; axis < 3; axis++) {
    floats[((address + PART_HALF_EXTENTS) >> 2) + axis] = (bounds[axis + 3] - bounds[axis]) / 2
  }

  // The middle of the bounds, turned by the part's rotation.
  const x = (bounds[0] + bounds[3]) / 2
  const y = (bounds[1] + bounds[4]) / 2
  const z = (bounds[2] + bounds[5]) / 2
  const crossX = 2 * (rotation[1] * z - rotation[2] * y)
  const crossY = 2 * (rotation[2] * x - rotation[0] * z)
  const crossZ = 2 * (rotation[0] * y - rotation[1] * x)
  const center = (address + PART_CENTER) >> 2
  floats[center] = position[0] + x + rotation[3] * crossX + rotation[1] * crossZ - rotation[2] * crossY
  floats[center + 1] = position[1] + y + rotation[3] * crossY + rotation[2] * crossX - rotation[0] * crossZ
  floats[center + 2] = position[2] + z + rotation[3] * crossZ + rotation[0] * crossY - rotation[1] * crossX
}

/** Returns the address of a block that the caller must free. */
export function createRecord(heap: Heap, { parts, motion, linearDamping, angularDamping }: BodyDescription): number {
  const record = heap.allocate(RECORD_PARTS + parts.length * PART_BYTES, 'a body')
  const { ints, floats } = heap
  ints.fill(0, record >> 2, (record + RECORD_PARTS) >> 2)
  ints[(record + RECORD_PART_COUNT) >> 2] = parts.length
  ints[(record + RECORD_PART_MASK) >> 2] = parts.length < 2 ? 0 : -1 >>> Math.clz32(parts.length - 1)
  ints[(record + RECORD_COLLIDER_SPAN) >> 2] = colliderSpan(parts)
  floats[(record + RECORD_LINEAR_DAMPING) >> 2] = motion === 'dynamic' ? linearDamping : 0
  floats[(record + RECORD_ANGULAR_DAMPING) >> 2] = motion === 'dynamic' ? angularDamping : 0
  let slop = PENETRATION_SLOP
  for (let index = 0; index < parts.length; index++) {
    if (motion === 'dynamic') slop = Math.min(slop, slopOf(parts[index].geometry))
    writePart(heap, record + RECORD_PARTS + index * PART_BYTES, parts[index])
  }
  floats[(record + RECORD_SLOP) >> 2] = slop
  return record
}

/** Notes in a record whether any collider of its body has a filter. Bodies that refuse nothing are not checked. */
export function markFiltered(heap: Heap, record: number, colliders: Colliders): void {
  const { ints } = heap
  const span = ints[(record + RECORD_COLLIDER_SPAN) >> 2]
  let filtered = false
  for (let index = 0; index < span && !filtered; index++) {
    filtered = colliders.isFiltered(ints[(record + RECORD_PARTS + index * PART_BYTES + PART_COLLIDER) >> 2])
  }
  ints[(record + RECORD_FILTERED) >> 2] = filtered ? 1 : 0
}
