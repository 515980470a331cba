import { conjugate, mirrorQuat, multiplyQuats, quat, readQuat, rotate, rotateBack, writeQuat } from './quaternion.js'
import type { Numbers, Quat, Vec3 } from './types.js'
import { add, multiply, readVector, setVector, subtract, vec3, writeVector } from './vector.js'

/** A position and a rotation. */
export interface Pose {
  position: Vec3
  rotation: Quat
}

/** A pose with a scale, which applies first. */
export interface ScaledPose extends Pose {
  scale: Vec3
}

/** A scaled pose in a flat array: position, rotation, scale. */
export const POSE_STRIDE = 10
export const POSE_ROTATION = 3
export const POSE_SCALE = 7

/** A new pose at the origin, unturned. */
export function createPose(): Pose {
  return { position: vec3(), rotation: quat() }
}

/** Never change it. */
export const ORIGIN = createPose()

/** A new identity pose, with a scale of 1. */
export function createScaledPose(): ScaledPose {
  return { position: vec3(), rotation: quat(), scale: vec3(1, 1, 1) }
}

/** Copies a position and a rotation from seven numbers of a flat array. */
export function readPose(out: Pose, from: ArrayLike<number>, at: number): Pose {
  readVector(out.position, from, at)
  readQuat(out.rotation, from, at + POSE_ROTATION)
  return out
}

export function writePose(to: Numbers, at: number, pose: Pose): void {
  writeVector(to, at, pose.position)
  writeQuat(to, at + POSE_ROTATION, pose.rotation)
}

export function readScaledPose(out: ScaledPose, from: ArrayLike<number>, at: number): ScaledPose {
  readPose(out, from, at)
  readVector(out.scale, from, at + POSE_SCALE)
  return out
}

export function writeScaledPose(to: Numbers, at: number, pose: ScaledPose): void {
  writePose(to, at, pose)
  writeVector(to, at + POSE_SCALE, pose.scale)
}

const offset = vec3()
const turn = quat()

// Below, `out` may be the same object as either input.

/** `local`, which is given in the frame `parent`, in the space that `parent` is given in. */
export function composePoses(out: Pose, parent: Readonly<Pose>, local: Readonly<Pose>): Pose {
  add(out.position, parent.position, rotate(offset, parent.rotation, local.position))
  multiplyQuats(out.rotation, parent.rotation, local.rotation)
  return out
}

/** `pose` as seen from the frame `parent`. */
export function relativePose(out: Pose, parent: Pose, pose: Pose): Pose {
  rotateBack(out.position, parent.rotation, subtract(offset, pose.position, parent.position))
  multiplyQuats(out.rotation, conjugate(turn, parent.rotation), pose.rotation)
  return out
}

/** As {@link composePoses}. The scale is the product per axis, so there is no shear. `out` must not be `parent`. */
export function composeScaledPoses(out: ScaledPose, parent: ScaledPose, local: ScaledPose): ScaledPose {
  multiply(out.position, local.position, parent.scale)
  mirrorQuat(out.rotation, local.rotation, parent.scale)
  multiply(out.scale, local.scale, parent.scale)
  composePoses(out, parent, out)
  return out
}

function divide(out: Vec3, a: Vec3, b: Vec3): void {
  setVector(out, a[0] / b[0], a[1] / b[1], a[2] / b[2])
}

/** The inverse of {@link composeScaledPoses}. `out` must not be `parent`. */
export function relativeScaledPose(out: ScaledPose, parent: ScaledPose, pose: ScaledPose): ScaledPose {
  relativePose(out, parent, pose)
  divide(out.position, out.position, parent.scale)
  mirrorQuat(out.rotation, out.rotation, parent.scale)
  divide(out.scale, pose.scale, parent.scale)
  return out
}

/** Numbers that differ by less than this differ only by the rounding of a change of frame. */
const ROUNDING = 1e-9

export function nearlyEqual(a: ArrayLike<number>, b: ArrayLike<number>): boolean {
  for (let i = 0; i < a.length; i++) if (Math.abs(a[i] - b[i]) > ROUNDING) return false
  return true
}

export function samePose(a: Readonly<Pose>, b: Readonly<Pose>): boolean {
  return nearlyEqual(a.position, b.position) && nearlyEqual(a.rotation, b.rotation)
}

/** Whether two lists of the same length are equal to the bit. */
export function areIdentical(a: readonly number[], b: readonly number[]): boolean {
  for (let i = 0; i < a.length; i++) if (!Object.is(a[i], b[i])) return false
  return true
}
