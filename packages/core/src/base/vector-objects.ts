// Core works on arrays. These carry three.js vectors and quaternions in and out, on the paths that must create no objects.
// `name` is the public function that asks.

import { hasXyz, isList, isUsableVector, isVectorObject, MAX_MAGNITUDE, refuse, rotation, vector } from './checks.js'
import type { Pose } from './math/pose.js'
import type {
  Filled,
  Numbers,
  PoseInput,
  Quat,
  QuatInput,
  QuatOutput,
  Vec3,
  Vec3Input,
  Vec3Output,
} from './math/types.js'
import { vec3 } from './math/vector.js'

/** Core only indexes what it is given, so a typed array does for a tuple. */
function isIndexed<T extends Numbers>(value: unknown): value is T {
  return isList(value)
}

/** A list as it is, unchecked, or else `scratch` with the checked numbers of a `Vector3`. */
export function asVector(scratch: Vec3, value: Vec3Input, name: string, parameter: string): Vec3 {
  const given: unknown = value
  if (isIndexed<Vec3>(given)) return given
  if (isVectorObject(given)) {
    const { x, y, z } = given
    // A fraction that is passed to `isUsable` would be garbage wherever V8 does not inline the call.
    if (typeof x === 'number' && typeof y === 'number' && typeof z === 'number') {
      scratch[0] = x
      scratch[1] = y
      scratch[2] = z
      if (isUsableVector(scratch)) return scratch
    }
  }
  return vector(value, `${name}: ${parameter}`)
}

function asQuat(scratch: Quat, value: QuatInput, name: string): Quat {
  const given: unknown = value
  if (isIndexed<Quat>(given)) return given
  if (hasXyz(given)) {
    const { x, y, z, w } = given
    if (typeof x === 'number' && typeof y === 'number' && typeof z === 'number' && typeof w === 'number') {
      scratch[0] = x
      scratch[1] = y
      scratch[2] = z
      scratch[3] = w
      if (Math.abs(x) + Math.abs(y) + Math.abs(z) + Math.abs(w) <= MAX_MAGNITUDE) return scratch
    }
  }
  return rotation(value, `${name}: rotation`)
}

function isPose(pose: PoseInput): pose is Pose {
  return isList(pose.position) && isList(pose.rotation)
}

/** As `asVector`, for a position and a rotation. */
export function asPose(scratch: Pose, pose: PoseInput, name: string): Pose {
  if (isPose(pose)) return pose
  const position = asVector(scratch.position, pose.position, name, 'position')
  const turn = asQuat(scratch.rotation, pose.rotation, name)
  for (let axis = 0; axis < 3; axis++) scratch.position[axis] = position[axis]
  for (let part = 0; part < 4; part++) scratch.rotation[part] = turn[part]
  return scratch
}

/** Copies a result into the game's `out`, or without one into a new array. */
export function fillVector<Out extends Vec3Output>(out: Out, from: Vec3, field: string): Out
export function fillVector<Out extends Vec3Output | undefined>(
  out: Out | undefined,
  from: Vec3,
  field: string,
): Filled<Out>
export function fillVector(given: unknown, from: Vec3, field: string): unknown {
  const out = given ?? vec3()
  if (isIndexed<Vec3>(out)) {
    for (let axis = 0; axis < 3; axis++) out[axis] = from[axis]
  } else if (isVectorObject(out)) {
    out.x = from[0]
    out.y = from[1]
    out.z = from[2]
  } else refuse(field, 'an array or a Vector3 to fill', out)
  return out
}

export function fillQuat(given: QuatOutput, from: Quat, field: string): void {
  const out: unknown = given
  if (isIndexed<Quat>(out)) {
    for (let part = 0; part < 4; part++) out[part] = from[part]
  } else if (hasXyz(out) && 'w' in out) {
    out.x = from[0]
    out.y = from[1]
    out.z = from[2]
    out.w = from[3]
  } else refuse(field, 'an array or a Quaternion to fill', out)
}
