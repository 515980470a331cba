// Vectors that are given in a collider's space, which is its entity's, turned by the collider's own `rotation`.

import { createPose } from '../../base/math/pose.js'
import { rotate, rotateBack } from '../../base/math/quaternion.js'
import type { Vec3 } from '../../base/math/types.js'
import { addScaled, dot, setVector } from '../../base/math/vector.js'
import type { BodyTable } from '../bodies/body-table.js'
import type { ColliderTable } from './collider-table.js'

/** The cosine of the angle from its direction within which a one-way collider is solid, which is 60°. */
export const ONE_WAY_COSINE = 0.5

const pose = createPose()

export interface DirectionParts {
  bodies: BodyTable
  colliders: ColliderTable
}

/** For a simulated collider. A scale can mirror the vector, but never changes its length. */
export function toBodyFrame(out: Vec3, { bodies, colliders }: DirectionParts, collider: number, local: Vec3): Vec3 {
  const { values, offset, madeFor } = colliders.get(collider)
  rotate(out, values.rotation, local)
  for (let axis = 0; madeFor && axis < 3; axis++) if (madeFor.scale[axis] < 0) out[axis] = -out[axis]
  return rotateBack(out, bodies.get(colliders.body[collider]).frame.rotation, rotate(out, offset.rotation, out))
}

export function toWorld(out: Vec3, parts: DirectionParts, collider: number, local: Vec3): Vec3 {
  const { rotation } = parts.bodies.readPose(pose, parts.colliders.body[collider])
  return rotate(out, rotation, toBodyFrame(out, parts, collider, local))
}

/** Sets `out` to the world direction in which a collider is solid, if it is one-way and simulated. */
export function readOneWay(out: Vec3, parts: DirectionParts, collider: number): boolean {
  const { colliders } = parts
  const local =
    colliders.oneWay.has(collider) && colliders.body[collider] !== 0 && colliders.get(collider).values.oneWay
  if (local) toWorld(out, parts, collider, local)
  return Boolean(local)
}

/** The world velocity of a collider's surface over its body, where that has the unit `normal`. */
export function readSurfaceVelocity(out: Vec3, parts: DirectionParts, collider: number, normal: Vec3): Vec3 {
  const { colliders } = parts
  if (!colliders.conveyors.has(collider) || colliders.body[collider] === 0) return setVector(out, 0, 0, 0)
  toWorld(out, parts, collider, colliders.get(collider).values.surfaceVelocity)
  return addScaled(out, out, normal, -dot(out, normal))
}
