import { addComponent, hasComponent, removeComponent } from 'bitecs'
import * as check from '../../base/checks.js'
import { PhysicsError } from '../../base/errors.js'
import { createScaledPose, type Pose } from '../../base/math/pose.js'
import type { Filled, Quat, QuatInput, QuatOutput, Vec3, Vec3Input, Vec3Output } from '../../base/math/types.js'
import { JUMP } from '../../base/roles.js'
import { fillQuat, fillVector } from '../../base/vector-objects.js'
import type { Simulation } from '../../tick/simulation.js'
import { checkParent } from '../components/parent.js'
import { partsOf } from '../components/transform.js'
import { type Physics, simulationOf } from '../physics.js'

/** A place in world space. What is left out stays as it is. */
export interface WorldPose {
  /** Metres. */
  position?: Vec3Input
  rotation?: QuatInput
}

/** An exact pose in world space. The position is in metres. */
export interface WorldTransform<Vector extends Vec3Output = Vec3, Rotation extends QuatOutput = Quat> {
  position: Vector
  rotation: Rotation
  scale: Vector
}

const worldPose = createScaledPose()

export const POSE_CHECKS: check.Checks<Pose> = { position: check.vector, rotation: check.rotation }
export const checkPose = check.settings(POSE_CHECKS)

/** Checks that an entity has a pose, and takes in the writes that it depends on. Returns its slot. */
function locate(
  physics: Physics,
  { entities, transforms }: Simulation,
  entity: number,
  name: string,
  field = `${name}: entity`,
): number {
  const slot = entities.check(entity, field)
  if (entities.known[slot]) transforms.notice(slot)
  // Core has forgotten an entity by the time that the game's own onRemove observers ask where it was.
  else if (!hasComponent(physics.world, entity, physics.components.Transform)) {
    throw new PhysicsError('no-body', `${name} needs an entity with a Transform`, { entity })
  }
  return slot
}

/** An entity's pose in world space as its `Transform` and those above it say: exact, not interpolated. It fills `out` if given. */
export function getWorldTransform<Out extends WorldTransform<Vec3Output, QuatOutput> | undefined = undefined>(
  physics: Physics,
  entity: number,
  out?: Out,
): Filled<Out, WorldTransform>
export function getWorldTransform(
  physics: Physics,
  entity: number,
  out: WorldTransform<Vec3Output, QuatOutput> = createScaledPose(),
): WorldTransform<Vec3Output, QuatOutput> {
  const simulation = simulationOf(physics)
  const slot = locate(physics, simulation, entity, 'getWorldTransform', 'getWorldTransform: entity')
  const { position, rotation, scale } = simulation.transforms.readWorld(slot, worldPose)
  fillQuat(out.rotation, rotation, 'getWorldTransform: out.rotation')
  fillVector(out.position, position, 'getWorldTransform: out.position')
  fillVector(out.scale, scale, 'getWorldTransform: out.scale')
  return out
}

function moveTo(physics: Physics, entity: number, pose: WorldPose, name: string, jump: number): void {
  const simulation = simulationOf(physics)
  const { transforms, entities } = simulation
  const checked = checkPose(pose, name)
  const slot = locate(physics, simulation, entity, name)
  if (!entities.known[slot]) return
  const target = { ...transforms.readWorld(slot, createScaledPose()), ...checked }
  transforms.setWorld(slot, target, partsOf(checked) | jump)
}

/** Writes the local `Transform` that gives this world pose. Like any such write, it sets a kinematic body's target. */
export function setWorldTransform(physics: Physics, entity: number, pose: WorldPose): void {
  moveTo(physics, entity, pose, 'setWorldTransform', 0)
}

/**
 * Puts an entity at a world pose at once, with all that is below it, dynamic bodies too. Velocities are kept, nothing is
 * drawn between, and nothing on the way is hit.
 */
export function teleport(physics: Physics, entity: number, pose: WorldPose): void {
  moveTo(physics, entity, pose, 'teleport', JUMP)
}

/** An entity's children, in the order in which they became that. */
export function getChildren(physics: Physics, entity: number): number[] {
  const { entities, tree, slots } = simulationOf(physics)
  return tree.childrenOf(entities.check(entity, 'getChildren: entity')).map((child) => slots.idOf(child))
}

/** An entity's parent, or `null` if it has none. */
export function getParent(physics: Physics, entity: number): number | null {
  const { entities, tree, slots } = simulationOf(physics)
  return slots.idOf(tree.parent[entities.check(entity, 'getParent: entity')]) || null
}

/** Moves an entity under `parent`, or with `null` to the root, keeping its world pose and its velocity. */
export function setParent(physics: Physics, entity: number, parent: number | null): void {
  const { world, entities, tree, transforms, changes } = simulationOf(physics)
  const { Transform, Parent } = physics.components
  const slot = entities.check(entity, 'setParent: entity')
  const parentSlot = parent === null ? 0 : checkParent(entities, parent, 'setParent: parent')
  if (parent !== null) {
    tree.checkLink(slot, parentSlot, 'setParent: parent')
    entities.adopt(parentSlot)
  }
  if (tree.parent[slot] === parentSlot) return
  addComponent(world, entity, Transform.with())
  transforms.reparent(slot, parentSlot, true)
  changes.markSubtree(slot)
  if (parent === null) removeComponent(world, entity, Parent)
  else addComponent(world, entity, Parent.with({ entity: parent }))
}
