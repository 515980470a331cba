import { addScaled, dot, type Vec3, vec3 } from '@bitphys/core/backend'
import type { WorldPart } from '../body.js'
import type { Colliders } from '../colliders.js'
import { directionToWorld } from '../pose.js'

const belt = vec3()

/** Adds to `velocity` how A's surface slips over B's, if either is a conveyor. Returns whether one is. */
export function addSlip(
  velocity: Vec3,
  floats: Float32Array,
  colliders: Colliders,
  a: WorldPart,
  b: WorldPart,
  normal: Vec3,
): boolean {
  let isConveyed = false
  for (let sign = 1; sign >= -1; sign -= 2) {
    const { collider, body } = sign > 0 ? a : b
    const own = colliders.surfaceVelocities.get(collider)
    if (!own) continue
    directionToWorld(belt, floats, body.at, own)
    addScaled(velocity, velocity, addScaled(belt, belt, normal, -dot(belt, normal)), sign)
    isConveyed = true
  }
  return isConveyed
}
