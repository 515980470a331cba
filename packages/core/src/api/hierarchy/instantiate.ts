import { addComponent, addEntity, removeEntity } from 'bitecs'
import * as check from '../../base/checks.js'
import { createScaledPose, type Pose } from '../../base/math/pose.js'
import { JUMP, WHOLE } from '../../base/roles.js'
import { checkParent } from '../components/parent.js'
import { copyJoint } from '../joints/component.js'
import { type Physics, simulationOf } from '../physics.js'
import { POSE_CHECKS, type WorldPose } from './operations.js'

/** `position` and `rotation` are those of the copy's root, in world space. They default to the source's. */
export interface InstantiateOptions extends WorldPose {
  /** The copy's parent. By default it has none. */
  parent?: number
  /**
   * Called for each entity, parents first, once all copies exist: copy your own components and meshes here. `remap` gives
   * the copy of any entity of the subtree, and returns every other entity as it is.
   */
  onCopy?: (source: number, copy: number, remap: (entity: number) => number) => void
}

/** Copies an entity and its descendants with their physics components, and returns the copy. It is never a prefab. */
export function instantiate(physics: Physics, source: number, options: InstantiateOptions = {}): number {
  const simulation = simulationOf(physics)
  const { world, entities, registry, tree, transforms, filter, slots } = simulation
  const { Transform, Parent } = physics.components
  const { slotOf } = physics
  const top = entities.check(source, 'instantiate: source')
  const { parent, onCopy, ...pose } = check.settings<Omit<InstantiateOptions, keyof Pose> & Pose>({
    ...POSE_CHECKS,
    parent: (value, field) => slots.idOf(checkParent(entities, value, field)),
    onCopy: check.callback<NonNullable<InstantiateOptions['onCopy']>>,
  })(options, 'instantiate')

  entities.adopt(top)
  const copies = new Map<number, number>()
  tree.walk(top, (entity) => {
    registry.reconcile(entity)
    transforms.notice(entity)
    copies.set(slots.idOf(entity), addEntity(world))
  })
  const remap = (entity: number): number => copies.get(entity) ?? entity
  const remapSlot = (slot: number): number => slotOf(remap(slots.idOf(slot)))
  const root = remap(source)
  try {
    for (const [entity, copy] of copies) {
      entities.adopt(entities.check(copy, 'A copy made by instantiate'))
      const copyParent = entity === source ? parent : remap(slots.idOf(tree.parent[slotOf(entity)]))
      if (copyParent !== undefined) addComponent(world, copy, Parent.with({ entity: copyParent }))
    }
    for (const component of registry.all)
      for (const [entity, copy] of copies) component.copy(slotOf(entity), copy, remap)
    for (const [entity, copy] of copies) {
      for (const partner of [...filter.ignored.partnersOf(slotOf(entity))]) {
        filter.exclude(slotOf(copy), remapSlot(partner), true)
      }
    }
    addComponent(world, root, Transform.with())
    transforms.setWorld(slotOf(root), { ...transforms.readWorld(top, createScaledPose()), ...pose }, WHOLE | JUMP)
    for (const entity of copies.keys()) copyJoint(simulation, slotOf(entity), remapSlot)
    if (onCopy) for (const [entity, copy] of copies) onCopy(entity, copy, remap)
  } catch (thrown) {
    // bitECS reuses the id that was removed last, which must not be one past `maxEntities`.
    for (const copy of [...copies.values()].reverse()) removeEntity(world, copy)
    throw thrown
  }
  return root
}
