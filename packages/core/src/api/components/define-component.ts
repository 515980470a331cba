import type { Component, ComponentDefinition } from '../../state/components/registry.js'
import { type Physics, simulationOf } from '../physics.js'

/**
 * Makes a component that behaves like core's own: it has a checked `with`, bitECS's `set` and `getComponent` work on it,
 * `instantiate` copies it, and `dispose` removes it.
 */
export function defineComponent<Live extends object, Settings extends object, Checked>(
  physics: Physics,
  definition: ComponentDefinition<Live, Settings, Checked>,
): Component<Live, Settings, keyof Settings> {
  const { registry, slots } = simulationOf(physics)
  return registry.define({
    name: definition.name,
    live: definition.live,
    check: (value, field) => definition.check(value, field),
    add: (slot) => definition.add(slots.idOf(slot)),
    set: (slot, settings) => definition.set(slots.idOf(slot), settings),
    get: (slot) => definition.get(slots.idOf(slot)),
    copy: (slot, remap) => definition.copy?.(slots.idOf(slot), remap) ?? definition.get(slots.idOf(slot)),
    remove: (slot) => definition.remove(slots.idOf(slot)),
  })
}

/** Whether an entity is a prefab or lies below one, and so is never simulated. */
export function isInPrefab(physics: Physics, entity: number): boolean {
  const { entities, changes } = simulationOf(physics)
  return changes.isInPrefab(entities.check(entity, 'isInPrefab: entity'))
}
