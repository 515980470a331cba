import type { TransformSettings } from '@bitphys/core'
import { Group, Matrix4, type Object3D, Quaternion, Vector3 } from 'three'

/** Matrices whose axes differ by less than this share of their size are the same. */
const SAME_MATRIX = 1e-5

/** An object with a world matrix that a `Transform` can hold. */
export interface PosedObject {
  object: Object3D
  pose: TransformSettings
}

/**
 * The object to bind to an entity, and its world pose. A `Transform` cannot hold shear, so a sheared object (one turned
 * under an uneven scale) is wrapped in a group without shear, and that group is returned.
 */
export function posedObjectOf(object: Object3D): PosedObject {
  object.updateWorldMatrix(true, true)
  const world = object.matrixWorld.clone()
  const [position, rotation, scale] = [new Vector3(), new Quaternion(), new Vector3()]
  world.decompose(position, rotation, scale)
  rotation.normalize()
  const pose = { position: position.toArray(), rotation: rotation.toArray(), scale: scale.toArray() }
  const plain = new Matrix4().compose(position, rotation, scale)
  const tolerance = SAME_MATRIX * world.getMaxScaleOnAxis()
  const { parent } = object
  if (!parent || plain.elements.every((value, index) => Math.abs(value - world.elements[index]) <= tolerance)) {
    return { object, pose }
  }
  const holder = new Group()
  holder.name = object.name
  holder.matrixAutoUpdate = false
  holder.matrix.copy(parent.matrixWorld).invert().multiply(plain)
  object.matrixAutoUpdate = false
  object.matrix.copy(plain).invert().multiply(world)
  parent.add(holder.add(object))
  return { object: holder, pose }
}
