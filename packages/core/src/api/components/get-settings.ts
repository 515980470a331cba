import { getComponent } from 'bitecs'
import * as check from '../../base/checks.js'
import type { Quat, Vec3 } from '../../base/math/types.js'
import type { Plain } from '../../state/components/plain.js'
import type { Component } from '../../state/components/registry.js'
import type { WorldTransform } from '../hierarchy/operations.js'
import { type Physics, simulationOf } from '../physics.js'
import type { RenderTransformComponent } from './transform.js'

/** Settings as they are read back: with tuples for vectors and rotations, and complete but for the `Optional` ones. */
export type StoredSettings<Settings, Optional = never> = Settings extends unknown
  ? Plain<Required<Omit<Settings, Optional & PropertyKey>> & Pick<Settings, Optional & keyof Settings>, Vec3, Quat>
  : never

/** bitECS's `getComponent`, typed: the settings that an entity has of a component, or `undefined` if it lacks that. */
export function getSettings<Settings, Optional>(
  physics: Physics,
  entity: number,
  component: Component<object, Settings, Optional>,
): StoredSettings<Settings, Optional> | undefined
export function getSettings(
  physics: Physics,
  entity: number,
  component: RenderTransformComponent,
): WorldTransform | undefined
export function getSettings(physics: Physics, entity: number, component: object): unknown {
  if (!check.isRecord(component)) check.refuse('getSettings: component', 'a component', component)
  return getComponent(simulationOf(physics).world, check.entity(entity, 'getSettings: entity'), component)
}
