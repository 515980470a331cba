import type { TransformSettings } from '@bitphys/core'
import { Group, Matrix4, type Object3D, Quaternion, Vector3 } from 'three'

/** Matrices whose axes differ by less than this share of their size are the same. */
const SAME_MATRIX = 1e-5

/** An object with a world matrix that a `Transform` can hold. */
export interface Frame {
  object: Object3D
  pose: TransformSettings
}

/**
 * An object as an entity can draw it. One that is turned under an uneven scale is sheared, which no `Transform` is, so it
 * is put in a group that takes its place and leaves the shear to it.
 */
export function frameOf(object: Object3D): Frame {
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
