import { addComponent, addComponents, getComponent, hasComponent, removeComponent } from 'bitecs'
import { type Physics, PhysicsError, type Setter } from '../../api/index.js'
import type { CharacterValues } from './character.js'
import type { CharacterState, MoveContext } from './state.js'

// A character is a kinematic body with a capsule, made of core's own components on the same entity.

export function capsuleOf(physics: Physics, values: CharacterValues, height: number): Setter {
  const { radius, enabled, layer, collidesWith, ignores } = values
  const shape = { type: 'capsule', radius, halfHeight: height / 2 - radius } as const
  return physics.components.Collider.with({ shape, center: [0, height / 2, 0], enabled, layer, collidesWith, ignores })
}

export function bodyOf(physics: Physics, { mass }: CharacterValues): Setter {
  return physics.components.Rigidbody.with({ motion: 'kinematic', mass })
}

/** The error to report, if the entity has a `Rigidbody` that a character cannot use. */
export function findConflict({ world, components }: Physics, entity: number): PhysicsError | undefined {
  if (!hasComponent(world, entity, components.Rigidbody)) return undefined
  const { motion } = getComponent(world, entity, components.Rigidbody)
  if (motion === 'kinematic') return undefined
  const message = `Rigidbody.motion must be 'kinematic' on a Character, which moves itself, but is '${motion}'`
  return new PhysicsError('invalid-value', message, { field: 'Rigidbody.motion', value: motion, entity })
}

export function addBody(physics: Physics, { entity, values, height }: CharacterState): void {
  addComponents(physics.world, entity, bodyOf(physics, values), capsuleOf(physics, values, height))
}

export function removeBody({ world, components }: Physics, entity: number): void {
  removeComponent(world, entity, components.Collider, components.Rigidbody)
}

/** Lets a crouching character take its full height, if there is room above it. */
export function standUp({ physics, around }: MoveContext, character: CharacterState): void {
  const { entity, values } = character
  const rise = ((values.height - character.height) * around.moverRadius) / values.radius
  if (around.cast(character.position, character.up, rise)) return
  character.height = values.height
  addComponent(physics.world, entity, capsuleOf(physics, values, values.height))
  character.look(around)
}
