import { addComponent, addEntity, hasComponent, removeEntity } from 'bitecs'
import * as check from '../../base/checks.js'
import { PhysicsError } from '../../base/errors.js'
import { createScaledPose } from '../../base/math/pose.js'
import type { QuatInput, Vec3ListInput } from '../../base/math/types.js'
import { POSITION, ROTATION, SCALE } from '../../base/roles.js'
import { ANGULAR, LINEAR } from '../../state/bodies/velocities.js'
import { checkScale } from '../../state/hierarchy/transforms.js'
import { type Physics, simulationOf } from '../physics.js'

/** What differs between the entities of `spawnMany`, as flat lists with one item after another, or as lists of vectors. */
export interface SpawnArrays {
  /** x, y, z in metres, local to the parent. Its length says how many entities there are. */
  positions: Vec3ListInput
  /** x, y, z, w. */
  rotations?: ArrayLike<number> | readonly QuatInput[]
  scales?: Vec3ListInput
  /** m/s and rad/s, in world space. They need a `Rigidbody` among the components. */
  linearVelocities?: Vec3ListInput
  angularVelocities?: Vec3ListInput
}

const IDENTITY = createScaledPose()

/** Takes a flat list or a list of items, and returns its items of `width` numbers each. */
function itemsOf<T>(width: number, checkItem: check.Check<T>): check.Check<T[]> {
  return (value, field) => {
    if (check.isList(value) && typeof value[0] === 'object') return check.listOf(checkItem)(value, field)
    if (!check.isList(value) || value.length % width !== 0) {
      return check.refuse(field, `a flat list with ${width} numbers for each entity`, value)
    }
    const item: unknown[] = []
    const items: T[] = []
    for (let start = 0; start < value.length; start += width) {
      for (let at = 0; at < width; at++) item[at] = value[start + at]
      try {
        items.push(checkItem(item, field))
      } catch {
        // A name for each item would take as long as its check.
        checkItem(item, `${field}: item ${items.length}`)
      }
    }
    return items
  }
}

const checkArrays = check.settings({
  positions: itemsOf(3, check.vector),
  rotations: itemsOf(4, check.rotation),
  scales: itemsOf(3, checkScale),
  linearVelocities: itemsOf(3, check.vector),
  angularVelocities: itemsOf(3, check.vector),
})

const checkComponents = check.listOf((value, field): object =>
  typeof value === 'object' && value !== null ? value : check.refuse(field, 'a component or a setter', value),
)

/**
 * Adds an entity for each position, with a `Transform` and all of `components`: stores and setters as `addEntity` takes
 * them, the game's own too. Returns them in order. If it throws, none is left.
 */
export function spawnMany(physics: Physics, components: readonly object[], arrays: SpawnArrays): number[] {
  const { world, transforms, velocities } = simulationOf(physics)
  const { Transform, Rigidbody } = physics.components
  const shared = checkComponents(components, 'spawnMany: components')
  const lists = checkArrays(arrays, 'spawnMany')
  const { rotations, scales, linearVelocities, angularVelocities } = lists
  const positions = check.required(lists.positions, 'spawnMany.positions')
  for (const [key, { length }] of Object.entries(lists)) {
    if (length === positions.length) continue
    const message = `spawnMany.${key} has ${length} items, but there are ${positions.length} positions`
    throw new PhysicsError('invalid-value', message, { field: `spawnMany.${key}`, value: length })
  }

  const parts = POSITION | (rotations ? ROTATION : 0) | (scales ? SCALE : 0)
  const entities: number[] = []
  try {
    for (let index = 0; index < positions.length; index++) {
      const entity = addEntity(world)
      entities.push(entity)
      addComponent(world, entity, Transform)
      const slot = physics.slotOf(entity)
      const rotation = rotations?.[index] ?? IDENTITY.rotation
      const pose = { position: positions[index], rotation, scale: scales?.[index] ?? IDENTITY.scale }
      // The pose comes first, since a setter may depend on it, as a Joint's does. It also overrides a Transform's setter.
      transforms.setLocal(slot, pose, parts)
      for (const component of shared) {
        addComponent(world, entity, component)
        if ('component' in component && component.component === Transform) transforms.setLocal(slot, pose, parts)
      }
      if (!linearVelocities && !angularVelocities) continue
      if (!hasComponent(world, entity, Rigidbody)) {
        throw new PhysicsError('no-body', 'spawnMany needs a Rigidbody among the components to give them velocities')
      }
      if (linearVelocities) velocities.set(slot, LINEAR, linearVelocities[index])
      if (angularVelocities) velocities.set(slot, ANGULAR, angularVelocities[index])
    }
  } catch (thrown) {
    // bitECS reuses the id that was removed last, which must not be one past `maxEntities`.
    for (const entity of entities.reverse()) removeEntity(world, entity)
    throw thrown
  }
  return entities
}
