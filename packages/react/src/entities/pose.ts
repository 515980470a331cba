import { check, type Quat, type QuatInput, type Vec3, type Vec3Input } from '@bitphys/core'
import { Euler, type EulerOrder, Quaternion } from 'three'
import { isList } from '../values.js'

/** Where an element is put within its three.js parent. A change moves it there, and otherwise the simulation moves it. */
export interface PoseProps {
  position?: Vec3Input
  /** Euler angles in radians, as on any three.js element, or a quaternion. */
  rotation?: readonly [x: number, y: number, z: number, order?: EulerOrder] | Euler | QuatInput
  /** In place of `rotation`. */
  quaternion?: QuatInput
  scale?: number | Vec3Input
}

export interface Pose {
  position: Vec3
  rotation: Quat
  scale: Vec3
}

export const isPoseProp = (key: string): boolean => ['position', 'rotation', 'quaternion', 'scale'].includes(key)

const checkOrder = /* @__PURE__ */ check.oneOf<EulerOrder>(['XYZ', 'XZY', 'YXZ', 'YZX', 'ZXY', 'ZYX'])

function rotationOf(value: unknown, field: string): Quat {
  const isEuler = typeof value === 'object' && value !== null && 'isEuler' in value
  const list = isEuler ? (value as Euler).toArray() : value
  if (!isList(list) || typeof list[3] === 'number') return check.rotation(list, field)
  const angles = check.vector(Array.from(list).slice(0, 3), field)
  const euler = new Euler(...angles, checkOrder(list[3] ?? 'XYZ', `${field}[3]`))
  const { x, y, z, w } = new Quaternion().setFromEuler(euler)
  return [x, y, z, w]
}

/** Checks the props of the element `name`, and copies them. */
export function poseOf({ position, rotation, quaternion, scale = 1 }: PoseProps, name: string): Pose {
  return {
    position: check.vector(position ?? [0, 0, 0], `${name}.position`),
    rotation: quaternion
      ? check.rotation(quaternion, `${name}.quaternion`)
      : rotationOf(rotation ?? [0, 0, 0, 1], `${name}.rotation`),
    scale: check.vector(typeof scale === 'number' ? [scale, scale, scale] : scale, `${name}.scale`),
  }
}
