import { check, findFeature, type Physics, PhysicsError, type Vec3Input } from '../../api/index.js'
import { CHARACTERS } from './install.js'
import type { CharacterState } from './state.js'

/** Changes a character, unless it is disabled. `name` is the caller's, for the error. */
function editEnabled(
  physics: Physics,
  entity: number,
  name: string,
  change: (character: CharacterState) => void,
): void {
  const table = findFeature(physics, CHARACTERS)?.table
  if (!table?.find(entity)) throw new PhysicsError('no-body', `${name} needs an entity with a Character`, { entity })
  table.edit(entity, (character) => {
    if (character.values.enabled) change(character)
  })
}

/**
 * Makes a character jump `height` metres on the next tick. In the air that works within its `coyoteTime` of leaving the
 * ground, while it has `airJumps` left, or if it lands within its `jumpBuffer`.
 */
export function jump(physics: Physics, entity: number, height: number): void {
  const checked = check.positive(height, 'jump: height')
  editEnabled(physics, entity, 'jump', (character) => {
    character.jumpHeight = checked
    character.jumpBufferLeft = character.values.jumpBuffer
  })
}

/**
 * Gives a character `velocity` m/s on top of its own move, for a dash, a jump pad or knock-back. That fades by its
 * `groundDrag` and `airDrag`, and loses the part that runs into a wall. Given on every tick it acts as a force,
 * which lifts the character if it is more than its weight.
 */
export function addExternalVelocity(physics: Physics, entity: number, velocity: Vec3Input): void {
  const checked = check.vector(velocity, 'addExternalVelocity: velocity')
  editEnabled(physics, entity, 'addExternalVelocity', (character) => character.addVelocity(checked, 1))
}
