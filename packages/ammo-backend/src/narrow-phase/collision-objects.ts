// Bullet's algorithms take collision objects. There are only a few, which are reused for one part after another.

import type { WorldPart } from '../body.js'
import type { Heap } from '../heap.js'
import { OBJECT_BASIS, OBJECT_SHAPE } from '../layout.js'
import { BODY_BASIS, BODY_POSE_WORDS } from '../records.js'

/** Creates an object with this shape and no rotation, and returns its index in the heap's views. */
export function createObject(heap: Heap, shape: number): number {
  const template = heap.call('btRigidBodyConstructionInfo_btRigidBodyConstructionInfo_3', 0, 0, shape)
  return heap.call('btRigidBody_btRigidBody_1', template) >> 2
}

/** Gives the object the shape and the pose of a part. */
export function copyToObject({ ints }: Heap, object: number, { at, shape }: WorldPart): void {
  ints[object + OBJECT_SHAPE] = shape
  for (let word = 0; word < BODY_POSE_WORDS; word++) ints[object + OBJECT_BASIS + word] = ints[at + BODY_BASIS + word]
}
