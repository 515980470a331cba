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
  const { world, entities, registry, tree, transforms, filter } = simulation
  const { Transform, Parent } = physics.components
  entities.check(source, 'instantiate: source')
  const { parent, onCopy, ...pose } = check.settings<Omit<InstantiateOptions, keyof Pose> & Pose>({
    ...POSE_CHECKS,
    parent: (value, field) => checkParent(entities, value, field),
    onCopy: check.callback<NonNullable<InstantiateOptions['onCopy']>>,
  })(options, 'instantiate')

  entities.adopt(source)
  const copies = new Map<number, number>()
  tree.walk(source, (entity) => {
    registry.reconcile(entity)
    transforms.notice(entity)
    copies.set(entity, addEntity(world))
  })
  const remap = (entity: number): number => copies.get(entity) ?? entity
  const root = remap(source)
  try {
    for (const [entity, copy] of copies) {
      entities.adopt(entities.check(copy, 'A copy made by instantiate'))
      const copyParent = entity === source ? parent : remap(tree.parent[entity])
      if (copyParent !== undefined) addComponent(world, copy, Parent.with({ entity: copyParent }))
    }
    for (const component of registry.all) for (const [entity, copy] of copies) component.copy(entity, copy, remap)
    for (const [entity, copy] of copies) {
      for (const partner of [...filter.ignored.partnersOf(entity)]) filter.exclude(copy, remap(partner), true)
    }
    addComponent(world, root, Transform.with())
    transforms.setWorld(root, { ...transforms.readWorld(source, createScaledPose()), ...pose }, WHOLE | JUMP)
    for (const entity of copies.keys()) copyJoint(simulation, entity, remap)
    if (onCopy) for (const [entity, copy] of copies) onCopy(entity, copy, remap)
  } catch (thrown) {
    // bitECS reuses the id that was removed last, which must not be one past `maxEntities`.
    for (const copy of [...copies.values()].reverse()) removeEntity(world, copy)
    throw thrown
  }
  return root
}
