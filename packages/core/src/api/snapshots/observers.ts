// For what lives outside snapshots and must follow a restore, such as meshes and sounds.

import { contextOf } from '../../state/components/bitecs-internals.js'
import { type Physics, simulationOf } from '../physics.js'

/** Whether a restore is what runs the present bitECS observer. */
export function isRestoring(physics: Physics): boolean {
  return simulationOf(physics).entities.isRestoring
}

/** Whether a snapshot has ever been taken. Until then, nothing that is removed can come back. */
export function hasSnapshots(physics: Physics): boolean {
  return simulationOf(physics).entities.hasSnapshots
}

/**
 * An object that stands for the entity that has this id now, or `undefined` if none has. An entity that a restore brings
 * back has its old one. As the key of a `WeakMap`, it keeps a value for as long as the entity exists or can come back.
 */
export function getIdentity(physics: Physics, entity: number): object | undefined {
  return contextOf(physics.world).entityComponents.get(entity)
}
