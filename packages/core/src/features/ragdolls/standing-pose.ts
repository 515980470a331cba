import { getGravityOn, getWorldTransform, math, type Physics, type Quat, raycast, type Vec3 } from '../../api/index.js'
import type { RagdollFilter } from './ragdoll.js'
import type { Rig } from './rig.js'

const UP = math.vec3(0, 1, 0)
const DOWN = math.vec3(0, -1, 0)

/** The shortest turn that takes +Y against the gravity at its hip. */
function findUpright(physics: Physics, rig: Rig): Quat {
  const down = getGravityOn(physics, rig.parts[0])
  math.normalize(down)
  if (down[0] === 0 && down[2] === 0) return down[1] > 0 ? math.quat(0, 0, 1, 0) : math.quat()
  return math.normalizeQuat(math.quat(), [-down[2], 0, down[0], 1 - down[1]])
}

/** Where an axis of the rest pose points now that the hip has turned, in the space whose Y is against gravity. */
function findAxis(physics: Physics, rig: Rig, axis: Vec3): Vec3 {
  const onHip = math.rotateBack(math.vec3(), rig.blueprint.definition.parts[0].rotation, axis)
  math.rotate(onHip, getWorldTransform(physics, rig.parts[0]).rotation, onHip)
  return math.rotateBack(onHip, findUpright(physics, rig), onHip)
}

/** Whether its belly points above the horizon. */
export function isFaceUp(physics: Physics, rig: Rig): boolean {
  return findAxis(physics, rig, rig.blueprint.definition.forward)[1] > 0
}

/**
 * Where a limp ragdoll's entity is to stand: on the ground under its hip, and facing the way that it would after the
 * shortest turn upright. That is toward its feet if it lies on its back, and toward its head if on its belly.
 */
export function findStandingPose(
  physics: Physics,
  rig: Rig,
  filter: RagdollFilter,
): { position: Vec3; rotation: Quat } {
  const { parts, forward } = rig.blueprint.definition
  const belly = findAxis(physics, rig, forward)
  const head = findAxis(physics, rig, UP)
  const heading = math.addScaled(math.vec3(), math.scale(math.vec3(), belly, 1 + head[1]), head, -belly[1])
  const yaw = math.atan2(heading[0], heading[2]) - math.atan2(forward[0], forward[2])

  const upright = findUpright(physics, rig)
  const down = math.rotate(math.vec3(), upright, DOWN)
  const hip = getWorldTransform(physics, rig.parts[0])
  const standingHeight = Math.max(parts[0].position[1] * hip.scale[1], 0)
  const ground = raycast(physics, {
    origin: hip.position,
    direction: down,
    maxDistance: standingHeight,
    exclude: [rig.entity],
    layers: filter.collidesWith ?? undefined,
    ignoreLayers: filter.ignores,
  })
  return {
    position: ground?.point ?? math.addScaled(hip.position, hip.position, down, standingHeight),
    rotation: math.multiplyQuats(upright, upright, math.quat(0, math.sin(yaw / 2), 0, math.cos(yaw / 2))),
  }
}
