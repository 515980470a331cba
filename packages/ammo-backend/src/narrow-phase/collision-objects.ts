// Bullet's algorithms take collision objects. There are only a few, which are reused for one part after another.

import { vec3 } from '@bitphys/core/backend'
import type { WorldPart } from '../body.js'
import { type Heap, load, store } from '../heap.js'
import { OBJECT_BASIS, OBJECT_ORIGIN, OBJECT_SHAPE, VECTOR_WORDS } from '../layout.js'
import { directionToLocal, pointToLocal } from '../pose.js'
import { BODY_BASIS, BODY_POSE_WORDS } from '../records.js'

const vector = vec3()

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

/** Gives `object` the shape of `source`, and its pose as seen from the object `frame`. */
export function copyRelative({ floats, ints }: Heap, object: number, source: number, frame: number): void {
  ints[object + OBJECT_SHAPE] = ints[source + OBJECT_SHAPE]
  for (let column = OBJECT_BASIS; column < OBJECT_BASIS + 3; column++) {
    for (let row = 0; row < 3; row++) vector[row] = floats[source + column + row * VECTOR_WORDS]
    directionToLocal(vector, floats, frame + OBJECT_BASIS, vector)
    for (let row = 0; row < 3; row++) floats[object + column + row * VECTOR_WORDS] = vector[row]
  }
  load(vector, floats, source + OBJECT_ORIGIN)
  store(floats, object + OBJECT_ORIGIN, pointToLocal(vector, floats, frame + OBJECT_BASIS, vector))
}
