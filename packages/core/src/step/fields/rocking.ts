// A face that tips on a flat floor slaps down, and loses its energy. On a ball it rolls from side to side and loses none,
// so a crate on a small planet would never come to rest.

import { STATE_ANGULAR, STATE_STRIDE } from '../../backend/engine.js'
import { createPose } from '../../base/math/pose.js'
import { rotate, rotateBack } from '../../base/math/quaternion.js'
import type { Vec3 } from '../../base/math/types.js'
import {
  addScaled,
  clampLength,
  dot,
  length,
  multiply,
  readVector,
  scale,
  setVector,
  subtract,
  vec3,
} from '../../base/math/vector.js'
import { DYNAMIC } from '../../base/roles.js'
import type { BodyTable } from '../../state/bodies/body-table.js'
import type { ColliderTable } from '../../state/colliders/collider-table.js'
import { IS_SENSOR, IS_SUBMITTED, type PairTable } from '../../state/contacts/pair-table.js'
import type { Paths } from '../../state/paths.js'

/** The share of its spin that a rocking body loses in a second, and the most that it loses in a slice. */
const DAMPING = 8
const MAX_SHARE = 0.5
/** The torque is no more than its weight has on this share of its reach, so that it still topples. */
const MAX_LEVER = 0.03

const UP = vec3(0, 1, 0)
const pose = createPose()
const spare = vec3()

export interface RockingParts {
  bodies: BodyTable
  colliders: ColliderTable
  pairs: PairTable
  paths: Paths
}

function isRound({ colliders }: RockingParts, collider: number): boolean {
  const { parts } = colliders.get(collider)
  for (let i = 0; i < parts.length; i++) if ('radius' in parts[i].geometry) return true
  return false
}

/** The lowest round collider of a heavier body that a body touches, or 0. */
function findRoundGround(parts: RockingParts, body: number): number {
  const { bodies, colliders, pairs } = parts
  const members = bodies.get(body).colliders
  let ground = 0
  for (let i = 0; i < members.length; i++) {
    for (let end = pairs.firstEnd[members[i]]; end !== 0; end = pairs.nextEnd(end)) {
      const other = pairs.colliderAt(end ^ 1)
      if (pairs.hasFlag(end >> 1, IS_SENSOR | IS_SUBMITTED) || (ground !== 0 && other > ground)) continue
      const holder = colliders.body[other]
      const isHeavier = bodies.motion[holder] !== DYNAMIC || bodies.mass[holder] > bodies.mass[body]
      if (isHeavier && isRound(parts, other)) ground = other
    }
  }
  return ground
}

/** Sets `out` to the torque that damps a body's rocking. It leaves a ball, a barrel or a log to roll. */
export function brakeRocking(out: Vec3, parts: RockingParts, body: number, gravity: Vec3): Vec3 {
  const { bodies, colliders, paths } = parts
  const { inertia, description } = bodies.get(body)
  const solids = description?.parts
  const only = solids?.length === 1 ? solids[0] : undefined
  const ground = only?.geometry.type === 'sphere' ? 0 : findRoundGround(parts, body)
  if (ground === 0) return setVector(out, 0, 0, 0)
  const { rotation } = bodies.readPose(pose, body)
  readVector(out, bodies.states, body * STATE_STRIDE + STATE_ANGULAR)
  subtract(out, out, readVector(spare, bodies.states, colliders.body[ground] * STATE_STRIDE + STATE_ANGULAR))
  rotateBack(out, rotation, out)
  if (only && 'radius' in only.geometry) addScaled(out, out, rotate(spare, only.rotation, UP), -dot(out, spare))
  rotate(out, rotation, multiply(out, out, inertia.moments))
  const weight = inertia.mass * length(gravity) * Math.abs(bodies.gravityScale[body])
  scale(out, out, -Math.min(DAMPING, MAX_SHARE / paths.seconds))
  return clampLength(out, MAX_LEVER * weight * bodies.turnReach[body])
}
