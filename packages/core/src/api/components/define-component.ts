import type { Component, ComponentDefinition } from '../../state/components/registry.js'
import { type Physics, simulationOf } from '../physics.js'

/**
 * Makes a component that behaves like core's own: it has a checked `with`, bitECS's `set` and `getComponent` work on it,
 * `instantiate` copies it, and `dispose` removes it.
 */
export function defineComponent<Live extends object, Settings extends object, Checked>(
  physics: Physics,
  definition: ComponentDefinition<Live, Settings, Checked>,
): Component<Live, Settings> {
  return simulationOf(physics).registry.define(definition)
}

/** Whether an entity is a prefab or lies below one, and so is never simulated. */
export function isInPrefab(physics: Physics, entity: number): boolean {
  const { entities, changes } = simulationOf(physics)
  return changes.isInPrefab(entities.check(entity, 'isInPrefab: entity'))
}
