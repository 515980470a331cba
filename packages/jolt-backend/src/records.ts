// A record holds the data of a body that the step module needs and Jolt does not keep.

import { type BodyDescription, type BodyPart, isSurface, length } from '@bitphys/core/backend'
import { type Colliders, NO_COLLIDER } from './colliders.js'
import type { Heap } from './heap.js'
import {
  PART_BYTES,
  PART_COLLIDER,
  PART_IS_TWO_SIDED,
  PART_POSITION,
  PART_ROLLING_RADIUS,
  RECORD_ANGULAR_DAMPING,
  RECORD_COLLIDER_SPAN,
  RECORD_FILTERED,
  RECORD_KEEPS_SIMPLICES,
  RECORD_LINEAR_DAMPING,
  RECORD_PART_COUNT,
  RECORD_PART_MASK,
  RECORD_PARTS,
  RECORD_RADIUS,
  RECORD_SHAFT,
  RECORD_SLOP,
  SIMPLEX_LIST_BYTES,
} from './layout.js'
import { PENETRATION_SLOP, slopOf } from './slop.js'

/** How many parts, from the first, must be looked at to see every collider. More than one if there are several. */
function colliderSpan(parts: readonly BodyPart[]): number {
  let span = parts.length
  while (span > 1 && parts[span - 1].collider === parts[span - 2].collider) span--
  return span
}

function writePart(heap: Heap, address: number, { collider, geometry, position }: BodyPart): void {
  heap.ints[(address + PART_COLLIDER) >> 2] = collider
  heap.writeFloats(address + PART_POSITION, position, 0, 3)
  heap.floats[(address + PART_ROLLING_RADIUS) >> 2] = 'radius' in geometry ? geometry.radius : 0
  heap.bytes[address + PART_IS_TWO_SIDED] = Number(isSurface(geometry) && geometry.isTwoSided)
}

function writeBoundingCapsule({ floats }: Heap, record: number, parts: readonly BodyPart[]): void {
  let radius = 0
  for (const { geometry, position, rotation } of parts) {
    const isShaft = parts.length === 1 && geometry.type === 'capsule'
    radius = Math.max(radius, length(position) + (isShaft ? geometry.radius : geometry.outerRadius))
    if (!isShaft) continue
    const [x, y, z, w] = rotation
    const at = (record + RECORD_SHAFT) >> 2
    floats[at] = geometry.halfHeight * 2 * (x * y - z * w)
    floats[at + 1] = geometry.halfHeight * (1 - 2 * (x * x + z * z))
    floats[at + 2] = geometry.halfHeight * 2 * (y * z + x * w)
  }
  floats[(record + RECORD_RADIUS) >> 2] = radius
}

/** Returns the address of a block that the caller must free. */
export function createRecord(heap: Heap, { parts, motion, linearDamping, angularDamping }: BodyDescription): number {
  const keepsSimplices = motion === 'dynamic' && parts.length === 1 && parts[0].geometry.type === 'hull'
  const bytes = RECORD_PARTS + parts.length * PART_BYTES + (keepsSimplices ? 2 * SIMPLEX_LIST_BYTES : 0)
  const record = heap.allocate(bytes, 'a body')
  const { ints, floats } = heap
  ints.fill(0, record >> 2, (record + bytes) >> 2)
  heap.bytes[record + RECORD_KEEPS_SIMPLICES] = Number(keepsSimplices)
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
  writeBoundingCapsule(heap, record, parts)
  return record
}

/** Gives the parts of these colliders to the one that meets nothing. */
export function switchOffParts({ ints }: Heap, record: number, colliders: ReadonlySet<number>): void {
  for (let index = 0, count = ints[(record + RECORD_PART_COUNT) >> 2]; index < count; index++) {
    const at = (record + RECORD_PARTS + index * PART_BYTES + PART_COLLIDER) >> 2
    if (colliders.has(ints[at])) ints[at] = NO_COLLIDER
  }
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
