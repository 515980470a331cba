// Bullet's algorithms take collision objects. There are only a few, which stand for one piece after another.

import type { Piece } from '../body.js'
import type { Heap } from '../heap.js'
import { OBJECT_BASIS, OBJECT_SHAPE } from '../layout.js'
import { BODY_BASIS, BODY_POSE_WORDS } from '../records.js'

/** Where a new object is, which has this shape and is not turned. */
export function createObject(heap: Heap, shape: number): number {
  const template = heap.call('btRigidBodyConstructionInfo_btRigidBodyConstructionInfo_3', 0, 0, shape)
  return heap.call('btRigidBody_btRigidBody_1', template) >> 2
}

/** Gives the object the shape and the pose of a piece. */
export function standFor({ ints }: Heap, object: number, { at, shape }: Piece): void {
  ints[object + OBJECT_SHAPE] = shape
  for (let word = 0; word < BODY_POSE_WORDS; word++) ints[object + OBJECT_BASIS + word] = ints[at + BODY_BASIS + word]
}
