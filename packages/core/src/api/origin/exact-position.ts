import { POSE_STRIDE } from '../../base/math/pose.js'
import type { Vec3 } from '../../base/math/types.js'
import { readVector, subtract, vec3 } from '../../base/math/vector.js'
import { DYNAMIC } from '../../base/roles.js'
import type { Simulation } from '../../tick/simulation.js'

/**
 * Takes the rounding of its `Transform` out of the world position of an entity that has just been put at `position`. Far from
 * the origin that is millimetres, which would stay when the origin comes near.
 */
export function keepExactPosition({ transforms, tree }: Simulation, slot: number, position: Vec3): void {
  const { world, roles } = transforms
  const error = subtract(vec3(), readVector(vec3(), world, slot * POSE_STRIDE), position)
  tree.walk(slot, (below) => {
    if (below !== slot && roles[below] === DYNAMIC) return false
    for (let axis = 0; axis < 3; axis++) world[below * POSE_STRIDE + axis] -= error[axis]
    return true
  })
}
